//! The open messages, by id.

use std::mem;
use std::ops::{Index, IndexMut};

use agr_core::MessageId;
use foldhash::HashMap;

use super::Tracked;

/// Small enough to stay in the cache.
const FEWEST_SLOTS: usize = 64;

/// A thread's ids are consecutive and most messages close soon, so most live and die in the slot
/// that their id names, with no hashing. One that is still open when its slot is needed moves to a map.
#[derive(Debug)]
pub(super) struct OpenMessages {
    /// A power of two of them, about as many as there are open messages. A vacant one has no id,
    /// since emptying an `Option` copies it whole.
    slots: Vec<Tracked>,
    older: HashMap<MessageId, Tracked>,
    /// No id in `older` is higher.
    highest_older: MessageId,
    count: usize,
    /// How many messages in a row found the slots nearly empty.
    slack: usize,
}

impl Default for OpenMessages {
    fn default() -> Self {
        Self::with_slots(FEWEST_SLOTS)
    }
}

impl OpenMessages {
    fn with_slots(slots: usize) -> Self {
        Self {
            slots: vec![Tracked::VACANT; slots],
            older: HashMap::default(),
            highest_older: MessageId::NONE,
            count: 0,
            slack: 0,
        }
    }

    #[inline(always)]
    fn slot_of(&self, id: MessageId) -> usize {
        id.0 as usize & (self.slots.len() - 1)
    }

    #[inline(always)]
    pub fn get(&self, id: MessageId) -> Option<&Tracked> {
        match &self.slots[self.slot_of(id)] {
            _ if id == MessageId::NONE => None,
            message if message.id == id => Some(message),
            _ if id > self.highest_older => None,
            _ => self.older.get(&id),
        }
    }

    /// The slot of an open message, to which it is brought back if need be.
    #[inline(always)]
    pub fn find(&mut self, id: MessageId) -> Option<Slot> {
        let slot = self.slot_of(id);
        let is_open = id != MessageId::NONE && (self.slots[slot].id == id || self.bring_back(id));
        is_open.then_some(Slot(slot))
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: MessageId) -> Option<&mut Tracked> {
        self.find(id).map(|slot| &mut self[slot])
    }

    #[cold]
    fn bring_back(&mut self, id: MessageId) -> bool {
        let message = self.older.remove(&id);
        message.map(|it| self.place(id, || it)).is_some()
    }

    /// Opens a message whose id is set and not open. It is made in its slot, which saves copying it.
    #[inline(always)]
    pub fn insert(&mut self, id: MessageId, make: impl FnOnce() -> Tracked) -> Slot {
        let slots = self.slots.len();
        let is_slack = slots > FEWEST_SLOTS && self.count < slots / 8;
        self.slack = if is_slack { self.slack + 1 } else { 0 };
        if self.count > slots || self.slack > slots / 4 {
            self.resize();
        }
        self.count += 1;
        self.place(id, make)
    }

    #[inline(always)]
    fn place(&mut self, id: MessageId, make: impl FnOnce() -> Tracked) -> Slot {
        let slot = self.slot_of(id);
        if self.slots[slot].id != MessageId::NONE {
            self.evict(slot);
        }
        self.slots[slot] = make();
        Slot(slot)
    }

    #[cold]
    fn resize(&mut self) {
        let slots = self.count.next_power_of_two().max(FEWEST_SLOTS);
        let old = mem::replace(self, Self::with_slots(slots));
        for message in old
            .older
            .into_values()
            .chain(old.slots.into_iter().filter(|it| it.id != MessageId::NONE))
        {
            self.place(message.id, || message);
        }
        self.count = old.count;
    }

    #[inline(never)]
    fn evict(&mut self, slot: usize) {
        let message = mem::replace(&mut self.slots[slot], Tracked::VACANT);
        self.highest_older = self.highest_older.max(message.id);
        self.older.insert(message.id, message);
    }

    #[inline(always)]
    pub fn close(&mut self, slot: Slot) {
        let message = &mut self[slot];
        (message.id, message.shape, message.place) = (MessageId::NONE, None, None);
        self.count -= 1;
    }

    pub fn remove(&mut self, id: MessageId) {
        if let Some(slot) = self.find(id) {
            self.close(slot);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tracked> {
        let newer = self.slots.iter().filter(|it| it.id != MessageId::NONE);
        newer.chain(self.older.values())
    }
}

/// Where an open message is, until the next change to the others.
#[derive(Clone, Copy)]
pub(super) struct Slot(usize);

impl Index<Slot> for OpenMessages {
    type Output = Tracked;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Tracked {
        &self.slots[slot.0]
    }
}

impl IndexMut<Slot> for OpenMessages {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut Tracked {
        &mut self.slots[slot.0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::society::script::Script;

    #[test]
    fn a_burst_is_held_and_its_memory_given_back() {
        let mut ids: Vec<u64> = (1..=5000).map(|id| id * 3 + (id % 7) * 65_536).collect();
        let mut run = Script::default();
        ids.iter().for_each(|id| _ = run.send(1, 2, *id));
        assert_eq!(run.society().ledger.open.slots.len(), 8192);
        fastrand::Rng::with_seed(1).shuffle(&mut ids);
        ids[1..].iter().for_each(|id| _ = run.receive(2, *id));
        for id in 1_000_000..1_003_000 {
            run.send(1, 2, id);
            run.receive(2, id);
        }
        let society = run.society();
        assert_eq!(society.summary().messages.received, 7999);
        assert!(society.is_open(MessageId(ids[0])));
        let open = &society.ledger.open;
        assert_eq!((open.count, open.slots.len()), (1, FEWEST_SLOTS));
    }
}
