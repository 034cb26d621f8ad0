//! The open messages, by id.

use std::mem;

use agr_core::MessageId;
use foldhash::HashMap;

use super::Tracked;

/// Small enough to stay in the cache.
const FEWEST_SLOTS: usize = 256;

/// A thread's ids are consecutive and most messages close soon, so most live and die in the slot
/// that their id names, with no hashing. One that is still open when its slot is needed moves to a map.
#[derive(Debug)]
pub(super) struct OpenMessages {
    /// A power of two of them, about as many as there are open messages.
    slots: Vec<Option<Tracked>>,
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
            slots: vec![None; slots],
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
            Some(message) if message.id == id => Some(message),
            _ if id > self.highest_older => None,
            _ => self.older.get(&id),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: MessageId) -> Option<&mut Tracked> {
        let slot = self.slot_of(id);
        match &mut self.slots[slot] {
            Some(message) if message.id == id => Some(message),
            _ => self.older.get_mut(&id),
        }
    }

    /// The empty slot for an id that is not open. The caller fills it, which saves copying the message.
    #[inline(always)]
    pub fn reserve(&mut self, id: MessageId) -> &mut Option<Tracked> {
        let slots = self.slots.len();
        let is_slack = slots > FEWEST_SLOTS && self.count < slots / 8;
        self.slack = if is_slack { self.slack + 1 } else { 0 };
        if self.count > slots || self.slack > slots / 4 {
            self.resize();
        }
        self.clear_slot(id)
    }

    #[inline(always)]
    fn clear_slot(&mut self, id: MessageId) -> &mut Option<Tracked> {
        let slot = self.slot_of(id);
        if self.slots[slot].is_some() {
            self.evict(slot);
        }
        self.count += 1;
        &mut self.slots[slot]
    }

    #[cold]
    fn resize(&mut self) {
        let slots = self.count.next_power_of_two().max(FEWEST_SLOTS);
        let old = mem::replace(self, Self::with_slots(slots));
        for message in old
            .older
            .into_values()
            .chain(old.slots.into_iter().flatten())
        {
            let slot = self.clear_slot(message.id);
            *slot = Some(message);
        }
    }

    #[inline(never)]
    fn evict(&mut self, slot: usize) {
        if let Some(message) = self.slots[slot].take() {
            self.highest_older = self.highest_older.max(message.id);
            self.older.insert(message.id, message);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, id: MessageId) {
        let slot = self.slot_of(id);
        match &mut self.slots[slot] {
            slot if slot.as_ref().is_some_and(|message| message.id == id) => {
                *slot = None;
                self.count -= 1;
            }
            _ => self.remove_older(id),
        }
    }

    #[inline(never)]
    fn remove_older(&mut self, id: MessageId) {
        self.count -= usize::from(self.older.remove(&id).is_some());
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tracked> {
        self.slots.iter().flatten().chain(self.older.values())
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
