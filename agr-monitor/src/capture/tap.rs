//! The collector's end of a ring: where a slot becomes an entry.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rtrb::Consumer;

use super::slot::{Extra, Slot, Tags};
use crate::recording::Memo;
use crate::{Entry, Place, Shape};

/// Takes what the rings held, in causal order.
pub(super) trait Output {
    /// Takes an entry, with the encoder's memos for its shape and its place.
    fn entry(&mut self, entry: &Entry<'_>, shape: &mut Memo, place: &mut Memo);
    /// Learns that records were dropped here.
    fn gap(&mut self, records: u64);
}

pub(super) struct Tap {
    pub slots: Consumer<Slot>,
    pub mirror: Mirror,
    dropped: Arc<AtomicU64>,
}

impl Tap {
    pub fn new(slots: Consumer<Slot>, extras: Consumer<Extra>, dropped: Arc<AtomicU64>) -> Self {
        let mirror = Mirror {
            extras,
            shapes: Vec::new(),
            places: Vec::new(),
            simulated_ns: 0,
            text: Box::default(),
        };
        Self {
            slots,
            mirror,
            dropped,
        }
    }

    /// Reports drops that no record has followed. Says whether more may come.
    pub fn settle(&mut self, output: &mut impl Output) -> bool {
        // The count of owners is read first: once the lane is gone, nothing below can change.
        let has_lane = Arc::get_mut(&mut self.dropped).is_none();
        if !self.slots.is_empty() {
            return true;
        }
        match self.dropped.swap(0, Relaxed) {
            0 => {}
            records => output.gap(records),
        }
        has_lane
    }
}

/// The latest times handed on, over all rings.
#[derive(Default)]
pub(super) struct Times {
    stamp: u64,
    simulated_ns: Option<u64>,
}

/// What the numbers in one lane's caches mean, and the latest of its other extras.
pub(super) struct Mirror {
    extras: Consumer<Extra>,
    shapes: Vec<(Arc<Shape>, Memo)>,
    places: Vec<(Arc<Place>, Memo)>,
    simulated_ns: u64,
    text: Box<str>,
}

impl Mirror {
    /// Hands on the ring's next slots.
    #[inline(never)]
    pub fn emit(&mut self, slots: &[Slot], times: &mut Times, output: &mut impl Output) {
        let mut nowhere = Memo::default();
        for slot in slots {
            let tags = slot.tags;
            if tags.extras() > 0 {
                self.take_extras(tags, output);
            }
            let (shape, shape_memo) = &mut self.shapes[tags.shape()];
            let (place, place_memo) = if tags.has(Tags::HAS_PLACE) {
                let (place, memo) = &mut self.places[tags.place()];
                (Some(&*place), memo)
            } else {
                (None, &mut nowhere)
            };
            let simulated_ns = if tags.has(Tags::IS_SIMULATED) {
                times.simulated_ns = Some(self.simulated_ns);
                Some(self.simulated_ns)
            } else {
                // An event or a host's action knows no kernel, and so no paused clock.
                times.simulated_ns.filter(|_| shape.kernel.some().is_none())
            };
            times.stamp = times.stamp.max(slot.stamp);
            let entry = Entry {
                real_ns: times.stamp / 10 * 10,
                simulated_ns,
                agent: slot.agent,
                peer: slot.peer,
                message: slot.message,
                conversation: slot.conversation,
                answers: slot.answers,
                cause: slot.cause,
                timeout_ms: tags.has(Tags::HAS_TIMEOUT).then_some(slot.timeout_ms),
                shape,
                place,
                text: tags.has(Tags::HAS_TEXT).then_some(&self.text),
            };
            output.entry(&entry, shape_memo, place_memo);
        }
    }

    #[cold]
    fn take_extras(&mut self, tags: Tags, output: &mut impl Output) {
        for _ in 0..tags.extras() {
            match self.extras.pop().expect("extras precede their slot") {
                Extra::Gap(records) => output.gap(records),
                Extra::Shape(shape) => define(&mut self.shapes, tags.shape(), shape),
                Extra::Place(place) => define(&mut self.places, tags.place(), place),
                Extra::SimulatedNs(ns) => self.simulated_ns = ns,
                Extra::Text(text) => self.text = text,
            }
        }
    }
}

fn define<T>(table: &mut Vec<(Arc<T>, Memo)>, number: usize, value: Arc<T>) {
    let row = (value, Memo::default());
    match table.get_mut(number) {
        Some(old) => *old = row,
        None => table.push(row),
    }
}
