//! Merges the rings into one causal order.
//!
//! A record is pushed before its effect is visible, so whatever caused it was pushed before it was
//! stamped. A round therefore notes what the rings hold, which is *due*; looks again a moment later,
//! when every cause of anything as old has arrived; and merges by stamp until nothing due is left.
//! No reading of the clock decides what is due, so a clock that jumps cannot hold records back.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use agr_core::MessageId;

use super::slot::{Slot, Tags};
use super::tap::{Mirror, Output, Tap, Times};

/// More than a processor can read its counter ahead of the instructions before it.
const EARLY_NS: u64 = 5_000;
const RECENT_SENDS: usize = 16 * 1024;

pub(super) struct Merge {
    arrivals: Receiver<Tap>,
    taps: Vec<Tap>,
    times: Times,
    /// Sends handed on lately, by id. It spares nearly every receipt the search for its send.
    recent_sends: Box<[MessageId]>,
}

impl Merge {
    pub fn new(arrivals: Receiver<Tap>) -> Self {
        Self {
            arrivals,
            taps: Vec::new(),
            times: Times::default(),
            recent_sends: vec![MessageId::NONE; RECENT_SENDS].into(),
        }
    }

    /// Hands on everything recorded before the call, and lets go of the rings of exited threads.
    pub fn round(&mut self, output: &mut impl Output) {
        self.taps.extend(self.arrivals.try_iter());
        let due: Vec<usize> = self.taps.iter().map(|tap| tap.slots.slots()).collect();
        if due.iter().any(|&records| records > 0) {
            let noted = Instant::now();
            while noted.elapsed() < Duration::from_nanos(EARLY_NS) {
                std::hint::spin_loop();
            }
            self.taps.extend(self.arrivals.try_iter());
            self.drain(&due, output);
        }
        self.taps.retain_mut(|tap| tap.settle(output));
    }

    fn drain(&mut self, due: &[usize], output: &mut impl Output) {
        let (chunks, mirrors): (Vec<_>, Vec<_>) = (self.taps.iter_mut())
            .map(|tap| {
                let chunk = tap.slots.read_chunk(tap.slots.slots());
                (chunk.expect("only we take slots"), &mut tap.mirror)
            })
            .unzip();
        let due = due.iter().copied().chain(std::iter::repeat(0));
        let mut cursors: Vec<_> = (chunks.iter().zip(mirrors).zip(due))
            .map(|((chunk, mirror), due)| Cursor::new(chunk.as_slices(), mirror, due))
            .collect();
        interleave(
            &mut cursors,
            &mut self.recent_sends,
            &mut self.times,
            output,
        );
        let taken: Vec<usize> = cursors.iter().map(|cursor| cursor.taken).collect();
        for (chunk, taken) in chunks.into_iter().zip(taken) {
            chunk.commit(taken);
        }
    }
}

fn interleave(
    cursors: &mut [Cursor<'_>],
    recent_sends: &mut [MessageId],
    times: &mut Times,
    output: &mut impl Output,
) {
    let mut due: usize = cursors.iter().map(|cursor| cursor.due).sum();
    let mut heads: BinaryHeap<_> = (cursors.iter().enumerate())
        .filter_map(|(ring, cursor)| Some(Reverse((cursor.head()?.stamp, ring))))
        .collect();
    while due > 0
        && let Some(Reverse((turn, ring))) = heads.pop()
    {
        let its_due = cursors[ring].due.saturating_sub(cursors[ring].taken);
        let slots = cursors[ring].ahead();
        // Nothing may follow the last record that is due: its causes need not have arrived.
        let slots = slots.get(..due).filter(|_| its_due == due).unwrap_or(slots);
        let run = match heads.peek() {
            None => slots.len(),
            Some(&Reverse(rival)) => {
                if is_in_doubt(&slots[0], recent_sends)
                    && let Some(sent) = turn_of_waiting_send(cursors, ring, &slots[0], turn)
                {
                    cursors[ring].not_before = sent + 1;
                    heads.push(Reverse((sent + 1, ring)));
                    continue;
                }
                let is_next = |slot: &&Slot| {
                    (slot.stamp.max(turn), ring) < rival && !is_in_doubt(slot, recent_sends)
                };
                1 + slots[1..].iter().take_while(is_next).count()
            }
        };
        let cursor = &mut cursors[ring];
        cursor.mirror.emit(&slots[..run], times, output);
        cursor.taken += run;
        due -= run.min(its_due);
        if let Some(next) = cursor.head() {
            heads.push(Reverse((next.stamp.max(cursor.not_before), ring)));
        }
    }
}

/// Whether it is a receipt whose send may be yet to come. If it is a send, this notes it.
#[inline]
fn is_in_doubt(slot: &Slot, recent_sends: &mut [MessageId]) -> bool {
    let recent = &mut recent_sends[slot.message.0 as usize % RECENT_SENDS];
    if slot.tags.has(Tags::IS_SEND) {
        *recent = slot.message;
    }
    slot.tags.has(Tags::IS_RECEIPT) && *recent != slot.message && slot.message != MessageId::NONE
}

/// When the send of a receipt that was stamped early will be handed on, if it is in another ring.
fn turn_of_waiting_send(
    cursors: &[Cursor<'_>],
    ring: usize,
    receipt: &Slot,
    turn: u64,
) -> Option<u64> {
    let latest = receipt.stamp + EARLY_NS;
    // Another platform's records may each claim to follow the other; this ends the chase.
    if turn > latest {
        return None;
    }
    let others = (cursors.iter().enumerate()).filter(|&(other, _)| other != ring);
    others.into_iter().find_map(|(_, cursor)| {
        let send = (cursor.taken..)
            .map_while(|at| cursor.get(at))
            .take_while(|slot| slot.stamp <= latest)
            .find(|slot| slot.message == receipt.message && slot.tags.has(Tags::IS_SEND))?;
        Some(send.stamp.max(cursor.not_before).max(turn))
    })
}

/// How far a round has come in one ring.
struct Cursor<'a> {
    slots: (&'a [Slot], &'a [Slot]),
    mirror: &'a mut Mirror,
    due: usize,
    taken: usize,
    /// Holds the ring back while its head waits for a send.
    not_before: u64,
}

impl<'a> Cursor<'a> {
    fn new(slots: (&'a [Slot], &'a [Slot]), mirror: &'a mut Mirror, due: usize) -> Self {
        Self {
            slots,
            mirror,
            due,
            taken: 0,
            not_before: 0,
        }
    }

    #[inline]
    fn get(&self, at: usize) -> Option<&'a Slot> {
        let (first, wrapped) = self.slots;
        first.get(at).or_else(|| wrapped.get(at - first.len()))
    }

    /// The slots not yet taken, as far as they lie in one piece.
    #[inline]
    fn ahead(&self) -> &'a [Slot] {
        let (first, wrapped) = self.slots;
        match self.taken.checked_sub(first.len()) {
            None => &first[self.taken..],
            Some(taken) => &wrapped[taken..],
        }
    }

    #[inline]
    fn head(&self) -> Option<&'a Slot> {
        self.get(self.taken)
    }
}

#[cfg(test)]
mod tests {
    use agr_core::{Kind, Record};

    use super::*;
    use crate::Entry;
    use crate::capture::lane::Lane;
    use crate::recording::Memo;

    impl Output for Vec<(Kind, u64)> {
        fn entry(&mut self, entry: &Entry<'_>, _: &mut Memo, _: &mut Memo) {
            self.push((entry.shape.kind, entry.message.0));
        }

        fn gap(&mut self, _: u64) {
            unreachable!("nothing was dropped");
        }
    }

    /// Merges rings of (stamp, kind, message), whose threads have exited.
    fn merged(rings: &[Vec<(u64, Kind, u64)>]) -> Vec<(Kind, u64)> {
        let (arrive, arrivals) = std::sync::mpsc::channel();
        for ring in rings {
            let (mut lane, tap) = Lane::new();
            arrive.send(tap).unwrap();
            for &(stamp, kind, message) in ring {
                let mut record = Record::new(kind);
                record.message = MessageId(message);
                assert!(lane.find_room());
                lane.push(&record, || stamp);
            }
        }
        let (mut merge, mut order) = (Merge::new(arrivals), Vec::new());
        merge.round(&mut order);
        assert!(merge.taps.is_empty());
        order
    }

    #[test]
    fn no_receipt_precedes_its_send_however_early_it_was_stamped() {
        for seed in 0..50 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut rings, mut unread) = (vec![Vec::new(); 4], Vec::new());
            for step in 1..400 {
                let (ring, now) = (&mut rings[rng.usize(..4)], 10_000 + step * 8);
                let last = ring.last().map_or(0, |&(stamp, _, _)| stamp);
                let stamp = (now - rng.u64(..100) * 8).max(last);
                if unread.is_empty() || rng.bool() {
                    ring.push((stamp, Kind::Send, step));
                    unread.push(step);
                } else {
                    let message = unread.swap_remove(rng.usize(..unread.len()));
                    ring.push((stamp, Kind::Receive, message));
                }
            }
            let order = merged(&rings);
            assert_eq!(order.len(), 399);
            for (at, &(_, message)) in order.iter().enumerate() {
                assert!(order[..=at].contains(&(Kind::Send, message)), "seed {seed}");
            }
        }
    }

    #[test]
    fn records_that_each_follow_the_other_still_come_out() {
        let order = merged(&[
            vec![(8, Kind::Receive, 1), (16, Kind::Send, 2)],
            vec![(8, Kind::Receive, 2), (16, Kind::Send, 1)],
        ]);
        assert_eq!(order.len(), 4);
    }
}
