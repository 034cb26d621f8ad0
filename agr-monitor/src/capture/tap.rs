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

/// What the numbers in one lane's caches mean.
pub(super) struct Mirror {
    extras: Consumer<Extra>,
    shapes: Vec<(Arc<Shape>, Memo)>,
    places: Vec<(Arc<Place>, Memo)>,
}

impl Mirror {
    /// Hands on the ring's next slot.
    #[inline]
    pub fn emit(&mut self, slot: &Slot, times: &mut Times, output: &mut impl Output) {
        let tags = slot.tags;
        let (mut simulated_ns, mut text) = (None, None);
        for _ in 0..tags.extras() {
            match self.extras.pop().expect("extras precede their slot") {
                Extra::Gap(records) => output.gap(records),
                Extra::Shape(shape) => define(&mut self.shapes, tags.shape(), shape),
                Extra::Place(place) => define(&mut self.places, tags.place(), place),
                Extra::SimulatedNs(ns) => simulated_ns = Some(ns),
                Extra::Text(shown) => text = Some(shown),
            }
        }
        let (shape, shape_memo) = &mut self.shapes[tags.shape()];
        let (place, place_memo) = if tags.has(Tags::HAS_PLACE) {
            let (place, memo) = &mut self.places[tags.place()];
            (Some(&*place), memo)
        } else {
            (None, &mut Memo::default())
        };
        if simulated_ns.is_some() {
            times.simulated_ns = simulated_ns;
        } else if shape.kernel.some().is_none() {
            // An event or a host's action knows no kernel, and so no paused clock.
            simulated_ns = times.simulated_ns;
        }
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
            text: text.as_deref(),
        };
        output.entry(&entry, shape_memo, place_memo);
    }
}

fn define<T>(table: &mut Vec<(Arc<T>, Memo)>, number: usize, value: Arc<T>) {
    let row = (value, Memo::default());
    match table.get_mut(number) {
        Some(old) => *old = row,
        None => table.push(row),
    }
}
