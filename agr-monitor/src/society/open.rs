//! The open messages, by id.

use agr_core::MessageId;
use foldhash::HashMap;

use super::Tracked;

/// Small enough to stay in the cache.
const SLOTS: usize = 1024;

/// A thread's ids are consecutive and most messages close soon, so most live and die in the slot
/// that their id names, with no hashing. One that is still open when its slot is needed moves to a map.
#[derive(Debug)]
pub(super) struct OpenMessages {
    slots: Box<[Option<Tracked>; SLOTS]>,
    older: HashMap<MessageId, Tracked>,
    /// No id in `older` is higher.
    highest_older: MessageId,
}

impl Default for OpenMessages {
    fn default() -> Self {
        Self {
            slots: vec![None; SLOTS].try_into().expect("the length is right"),
            older: HashMap::default(),
            highest_older: MessageId::NONE,
        }
    }
}

#[inline]
fn slot_of(id: MessageId) -> usize {
    id.0 as usize % SLOTS
}

impl OpenMessages {
    #[inline]
    pub fn get(&self, id: MessageId) -> Option<&Tracked> {
        match &self.slots[slot_of(id)] {
            Some(message) if message.id == id => Some(message),
            _ if id > self.highest_older => None,
            _ => self.older.get(&id),
        }
    }

    #[inline]
    pub fn get_mut(&mut self, id: MessageId) -> Option<&mut Tracked> {
        match &mut self.slots[slot_of(id)] {
            Some(message) if message.id == id => Some(message),
            _ => self.older.get_mut(&id),
        }
    }

    /// Adds a message whose id is not open.
    #[inline]
    pub fn insert(&mut self, message: Tracked) {
        let slot = slot_of(message.id);
        if self.slots[slot].is_some() {
            self.vacate(slot);
        }
        self.slots[slot] = Some(message);
    }

    #[inline(never)]
    fn vacate(&mut self, slot: usize) {
        if let Some(message) = self.slots[slot].take() {
            self.highest_older = self.highest_older.max(message.id);
            self.older.insert(message.id, message);
        }
    }

    #[inline]
    pub fn remove(&mut self, id: MessageId) {
        match &mut self.slots[slot_of(id)] {
            slot if slot.as_ref().is_some_and(|message| message.id == id) => *slot = None,
            _ => self.remove_older(id),
        }
    }

    #[inline(never)]
    fn remove_older(&mut self, id: MessageId) {
        self.older.remove(&id);
        super::release_spare(&mut self.older);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tracked> {
        self.slots.iter().flatten().chain(self.older.values())
    }
}
