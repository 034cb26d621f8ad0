//! Gives the shapes and places that a thread has used lately a number, without reading their text.

use std::sync::Arc;

use agr_core::weave::Site;
use agr_core::{KernelId, Name, Outcome, Record};

/// Up to four hot keys can share a set without evicting each other.
const WAYS: usize = 4;

/// Recognises a value by the addresses of its names.
pub(super) trait Key: Copy + Eq {
    /// A cheap digest, which need not be well mixed.
    fn digest(&self) -> u64;
}

/// A table of at most `CAPACITY` values, which grows only as it is used.
pub(super) struct Cache<K, V, const CAPACITY: usize> {
    sets: Box<[Set]>,
    /// Each value holds clones of its key's names, so no other text can take their addresses.
    entries: Vec<(K, Arc<V>)>,
}

#[derive(Clone, Copy, Default)]
struct Set {
    /// A part of each key's hash, or zero if the way is free. The newest comes first.
    marks: [u16; WAYS],
    numbers: [u16; WAYS],
}

impl<K: Key, V, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    const SETS: usize = CAPACITY / WAYS;

    pub fn new() -> Self {
        Self {
            sets: vec![Set::default(); Self::SETS].into(),
            entries: Vec::new(),
        }
    }

    #[inline]
    fn locate(key: &K) -> (usize, u16) {
        let product = u128::from(key.digest()) * 0x9e37_79b9_7f4a_7c15;
        let hash = product as u64 ^ (product >> 64) as u64;
        ((hash >> 32) as usize % Self::SETS, (hash >> 48) as u16 | 1)
    }

    #[inline(always)]
    pub fn find(&self, key: &K) -> Option<u16> {
        let (set, mark) = Self::locate(key);
        let set = &self.sets[set];
        for (&its_mark, &number) in set.marks.iter().zip(&set.numbers) {
            if its_mark == mark && self.entries[usize::from(number)].0 == *key {
                return Some(number);
            }
        }
        None
    }

    /// Numbers a value: with the next number unused, or that of the oldest value in its set.
    pub fn insert(&mut self, key: K, value: Arc<V>) -> u16 {
        let (set, mark) = Self::locate(&key);
        let set = &mut self.sets[set];
        set.marks.rotate_right(1);
        set.numbers.rotate_right(1);
        if set.marks[0] == 0 {
            set.numbers[0] = self.entries.len() as u16;
            self.entries.push((key, value));
        } else {
            self.entries[usize::from(set.numbers[0])] = (key, value);
        }
        set.marks[0] = mark;
        set.numbers[0]
    }
}

/// Where a name's text lies; zeros for no name.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Address {
    start: usize,
    length: usize,
}

impl Address {
    #[inline]
    fn of(name: Option<&Name>) -> Self {
        name.map_or_else(Self::default, |name| Self {
            start: name.as_ptr().addr(),
            length: name.len(),
        })
    }
}

#[inline]
fn digest(seed: u64, names: &[Address]) -> u64 {
    let mix = |digest: u64, name: &Address| digest.rotate_left(11) ^ name.start as u64;
    names.iter().fold(seed, mix)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ShapeKey {
    names: [Address; 5],
    site: Option<&'static Site>,
    kernel: KernelId,
    /// The line, kind, via and origin, packed so that one comparison does for all.
    small: u64,
    outcome: Outcome,
}

impl ShapeKey {
    #[inline]
    pub fn of(record: &Record<'_>) -> Self {
        Self {
            names: [
                Address::of(record.label),
                Address::of(record.role),
                Address::of(record.peer_role),
                Address::of(record.function),
                Address::of(record.file),
            ],
            site: record.site,
            kernel: record.kernel,
            small: record.line.map_or(0, |line| u64::from(line) + 1) << 24
                | record.origin.map_or(0, |origin| origin as u64 + 1) << 16
                | record.via.map_or(0, |via| via as u64 + 1) << 8
                | record.kind as u64,
            outcome: record.outcome,
        }
    }
}

impl Key for ShapeKey {
    #[inline]
    fn digest(&self) -> u64 {
        let outcome = match self.outcome {
            Outcome::Ok => 0,
            other => other.name().as_ptr().addr() as u64,
        };
        let seed = self.small ^ (self.kernel.0 << 44) ^ outcome;
        digest(seed, &self.names)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PlaceKey([Address; 2]);

impl PlaceKey {
    #[inline]
    pub fn of(record: &Record<'_>) -> Self {
        Self([Address::of(record.community), Address::of(record.group)])
    }
}

impl Key for PlaceKey {
    #[inline]
    fn digest(&self) -> u64 {
        digest(0, &self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Colliding(u32);

    impl Key for Colliding {
        fn digest(&self) -> u64 {
            7
        }
    }

    #[test]
    fn four_colliding_keys_stay_and_a_fifth_takes_the_oldest_number() {
        let mut cache = Cache::<Colliding, (), 64>::new();
        for key in 0..5 {
            cache.insert(Colliding(key), Arc::new(()));
        }
        let found = [0, 1, 2, 3, 4].map(|key| cache.find(&Colliding(key)));
        assert_eq!(found, [None, Some(1), Some(2), Some(3), Some(0)]);
    }
}
