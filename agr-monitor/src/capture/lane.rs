//! A thread's end of its ring: where a record becomes a slot.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use agr_core::{Kind, Record};
use rtrb::{Producer, RingBuffer};

use super::cache::{Cache, PlaceKey, ShapeKey};
use super::slot::{Extra, Slot, Tags};
use super::tap::Tap;
use crate::{Place, Shape};

/// The records that a thread can be ahead of the collector.
pub(super) const SLOTS: usize = 16 * 1024;
const EXTRAS: usize = 8 * 1024;
const CLAIMED: usize = 32;

pub(super) struct Lane {
    slots: Producer<Slot>,
    extras: Producer<Extra>,
    /// How many more records are sure to fit, whatever their extras.
    room: usize,
    shapes: Cache<ShapeKey, Shape, { Tags::SHAPES }>,
    places: Cache<PlaceKey, Place, { Tags::PLACES }>,
    /// Drops not yet reported. The next record takes them along, or the collector does if none comes.
    dropped: Arc<AtomicU64>,
    follows_drop: bool,
    /// The simulated time that the collector was last told.
    simulated_ns: u64,
}

impl Lane {
    pub fn new() -> (Self, Tap) {
        let (slots, slot_reader) = RingBuffer::new(SLOTS);
        let (extras, extra_reader) = RingBuffer::new(EXTRAS);
        let dropped = Arc::default();
        let tap = Tap::new(slot_reader, extra_reader, Arc::clone(&dropped));
        let lane = Self {
            slots,
            extras,
            room: 0,
            shapes: Cache::new(),
            places: Cache::new(),
            dropped,
            follows_drop: false,
            simulated_ns: 0,
        };
        (lane, tap)
    }

    #[inline]
    pub fn has_room(&self) -> bool {
        self.room > 0
    }

    /// Looks at how far the collector has come, and says whether a record fits now.
    pub fn find_room(&mut self) -> bool {
        let by_extras = self.extras.slots() / Extra::MOST_PER_RECORD;
        self.room = self.slots.slots().min(by_extras);
        self.has_room()
    }

    /// Whether, at the last look, enough had piled up to be worth waking the collector.
    pub fn is_filling(&self) -> bool {
        self.slots.cached_slots() < SLOTS / 4 * 3 || self.extras.cached_slots() < EXTRAS / 4 * 3
    }

    pub fn count_drop(&mut self) {
        self.dropped.fetch_add(1, Relaxed);
        self.follows_drop = true;
    }

    /// Writes a record, for which there must be room. Says whether its shape was new here.
    #[inline(always)]
    pub fn push(&mut self, record: &Record<'_>, stamp: impl FnOnce() -> u64) -> bool {
        let mut tags = Tags::default();
        let known_shape = self.shapes.find(record);
        match known_shape {
            Some(number) => tags.set_shape(number),
            None => tags = self.push_shape(record, tags),
        }
        if record.community.is_some() || record.group.is_some() {
            match self.places.find(record) {
                Some(number) => tags.set_place(number),
                None => tags = self.push_place(record, tags),
            }
        }
        if self.follows_drop || record.simulated_ns.is_some() || record.text.is_some() {
            tags = self.push_rarities(record, tags);
        }
        let is_send = matches!(record.kind, Kind::Send | Kind::Request);
        tags.set(Tags::IS_SEND, is_send);
        tags.set(Tags::IS_RECEIPT, record.kind == Kind::Receive);
        tags.set(Tags::HAS_TIMEOUT, record.timeout_ms.is_some());
        // Last, since the processor finishes the work above while it reads its counter, but starts none.
        let stamp = stamp();
        let pushed = self.slots.push(Slot {
            stamp,
            agent: record.agent,
            peer: record.peer,
            message: record.message,
            conversation: record.conversation,
            answers: record.answers,
            cause: record.cause,
            timeout_ms: record.timeout_ms.unwrap_or(0),
            tags,
        });
        debug_assert!(pushed.is_ok());
        self.room -= 1;
        if self.room.is_multiple_of(CLAIMED) {
            self.claim_ahead();
        }
        known_shape.is_none()
    }

    /// Writes blanks to the next slots, so that their cache lines come back from the collector
    /// together. One by one, each would hold up the sender's next lock.
    #[inline(never)]
    fn claim_ahead(&mut self) {
        let _uncommitted = self.slots.write_chunk(self.room.min(CLAIMED));
    }

    fn push_extra(&mut self, extra: Extra, tags: &mut Tags) {
        let pushed = self.extras.push(extra);
        debug_assert!(pushed.is_ok());
        tags.count_extra();
    }

    #[inline(never)]
    fn push_rarities(&mut self, record: &Record<'_>, mut tags: Tags) -> Tags {
        if mem::take(&mut self.follows_drop)
            && let records @ 1.. = self.dropped.swap(0, Relaxed)
        {
            self.push_extra(Extra::Gap(records), &mut tags);
        }
        if let Some(simulated_ns) = record.simulated_ns {
            tags.set(Tags::IS_SIMULATED, true);
            if mem::replace(&mut self.simulated_ns, simulated_ns) != simulated_ns {
                self.push_extra(Extra::SimulatedNs(simulated_ns), &mut tags);
            }
        }
        if let Some(text) = record.text {
            tags.set(Tags::HAS_TEXT, true);
            self.push_extra(Extra::Text(text.into()), &mut tags);
        }
        tags
    }

    #[cold]
    fn push_shape(&mut self, record: &Record<'_>, mut tags: Tags) -> Tags {
        let shape = Arc::new(Shape::of(record));
        tags.set_shape(self.shapes.insert(record, shape.clone()));
        self.push_extra(Extra::Shape(shape), &mut tags);
        tags
    }

    #[cold]
    fn push_place(&mut self, record: &Record<'_>, mut tags: Tags) -> Tags {
        if let Some(place) = Place::of(record).map(Arc::new) {
            tags.set_place(self.places.insert(record, place.clone()));
            self.push_extra(Extra::Place(place), &mut tags);
        }
        tags
    }
}
