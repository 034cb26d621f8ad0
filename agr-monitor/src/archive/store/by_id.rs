//! A value for each of some ids, quick enough to look up for every row of a table.

use foldhash::HashMap;

/// Most runs count their agents from 1, and stay below this.
const DIRECT_IDS: u64 = 1 << 19;

/// Gives the default for an id that was not set.
#[derive(Default)]
pub struct ById<T> {
    low: Vec<T>,
    high: HashMap<u64, T>,
}

impl<T: Copy + Default> ById<T> {
    pub fn set(&mut self, id: u64, value: T) {
        if id >= DIRECT_IDS {
            self.high.insert(id, value);
            return;
        }
        let length = self.low.len().max(id as usize + 1);
        self.low.resize(length, T::default());
        self.low[id as usize] = value;
    }

    #[inline(always)]
    pub fn get(&self, id: u64) -> T {
        match self.low.get(id as usize) {
            Some(value) if id < DIRECT_IDS => *value,
            _ => self.get_high(id),
        }
    }

    #[inline(never)]
    fn get_high(&self, id: u64) -> T {
        self.high.get(&id).copied().unwrap_or_default()
    }

    /// Makes lookups up to `id` take the quick way.
    pub fn cover(&mut self, id: u64) {
        let id = id.min(DIRECT_IDS - 1);
        self.set(id, self.get(id));
    }
}
