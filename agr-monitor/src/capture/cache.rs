//! Gives the shapes and places that a thread has used lately a number, without reading their text.

use std::hash::Hash;
use std::sync::Arc;

use agr_core::weave::Site;
use agr_core::{KernelId, Kind, Name, Origin, Outcome, Record, Via};
use indexmap::IndexMap;

const HINT_BITS: u32 = 12;

/// Recognises a part of a record by the addresses of its names.
pub(super) trait Key: Eq + Hash {
    fn of(record: &Record<'_>) -> Self;

    /// Whether it equals the key [`of`](Self::of) `record`, which is quicker to tell than to build.
    fn fits(&self, record: &Record<'_>) -> bool;

    /// A number that tells most keys apart.
    fn digest(record: &Record<'_>) -> u64;
}

/// A table of at most `CAPACITY` values, which grows only as it is used.
pub(super) struct Cache<K, V, const CAPACITY: usize> {
    /// Each value holds clones of its key's names, so no other text can take their addresses.
    entries: IndexMap<K, Arc<V>, foldhash::fast::RandomState>,
    /// The number last found for each digest: far quicker than a lookup in `entries`.
    hints: Box<[u16; 1 << HINT_BITS]>,
    oldest: usize,
}

impl<K: Key, V, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    pub fn new() -> Self {
        Self {
            entries: IndexMap::default(),
            hints: Box::new([0; _]),
            oldest: 0,
        }
    }

    #[inline(always)]
    pub fn find(&mut self, record: &Record<'_>) -> Option<u16> {
        let hint = K::digest(record).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - HINT_BITS);
        let number = self.hints[hint as usize];
        match self.entries.get_index(number.into()) {
            Some((key, _)) if key.fits(record) => Some(number),
            _ => self.look_up(record, hint as usize),
        }
    }

    #[cold]
    fn look_up(&mut self, record: &Record<'_>, hint: usize) -> Option<u16> {
        self.hints[hint] = self.entries.get_index_of(&K::of(record))? as u16;
        Some(self.hints[hint])
    }

    /// Numbers a value that was not found: with the next number unused, or that of the oldest value.
    pub fn insert(&mut self, record: &Record<'_>, value: Arc<V>) -> u16 {
        if self.entries.len() == CAPACITY {
            let _ = self.entries.replace_index(self.oldest, K::of(record));
            self.oldest = (self.oldest + 1) % CAPACITY;
        }
        self.entries.insert_full(K::of(record), value).0 as u16
    }
}

/// Where a name's text lies; zeros for no name.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Address {
    start: usize,
    length: usize,
}

impl Address {
    #[inline(always)]
    fn of(name: Option<&Name>) -> Self {
        name.map_or_else(Self::default, |name| Self {
            start: name.as_ptr().addr(),
            length: name.len(),
        })
    }

    #[inline(always)]
    fn fits(&self, name: Option<&Name>) -> bool {
        match name {
            Some(_) => *self == Self::of(name),
            None => self.start == 0,
        }
    }
}

#[inline(always)]
fn start(name: Option<&Name>) -> u64 {
    Address::of(name).start as u64
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct ShapeKey {
    label: Address,
    role: Address,
    peer_role: Address,
    function: Address,
    file: Address,
    site: usize,
    kernel: KernelId,
    line: Option<u32>,
    kind: Kind,
    outcome: Outcome,
    via: Option<Via>,
    origin: Option<Origin>,
}

#[inline(always)]
fn site_address(site: Option<&Site>) -> usize {
    site.map_or(0, |site| std::ptr::from_ref(site).addr())
}

impl Key for ShapeKey {
    fn of(record: &Record<'_>) -> Self {
        Self {
            label: Address::of(record.label),
            role: Address::of(record.role),
            peer_role: Address::of(record.peer_role),
            function: Address::of(record.function),
            file: Address::of(record.file),
            site: site_address(record.site),
            kernel: record.kernel,
            line: record.line,
            kind: record.kind,
            outcome: record.outcome,
            via: record.via,
            origin: record.origin,
        }
    }

    #[inline(always)]
    fn fits(&self, record: &Record<'_>) -> bool {
        self.label.fits(record.label)
            && self.role.fits(record.role)
            && self.peer_role.fits(record.peer_role)
            && self.function.fits(record.function)
            && self.file.fits(record.file)
            && self.site == site_address(record.site)
            && self.kernel == record.kernel
            && self.line == record.line
            && self.kind == record.kind
            && self.via == record.via
            && self.origin == record.origin
            && (matches!((self.outcome, record.outcome), (Outcome::Ok, Outcome::Ok))
                || self.outcome == record.outcome)
    }

    #[inline(always)]
    fn digest(record: &Record<'_>) -> u64 {
        let call = u64::from(record.line.unwrap_or(0)) << 6
            | (record.kind as u64) << 1
            | u64::from(record.outcome == Outcome::Begun);
        (call << 20)
            ^ start(record.label)
            ^ (start(record.role) << 5)
            ^ (start(record.peer_role) << 10)
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct PlaceKey {
    community: Address,
    group: Address,
}

impl Key for PlaceKey {
    fn of(record: &Record<'_>) -> Self {
        Self {
            community: Address::of(record.community),
            group: Address::of(record.group),
        }
    }

    #[inline(always)]
    fn fits(&self, record: &Record<'_>) -> bool {
        self.group.fits(record.group) && self.community.fits(record.community)
    }

    #[inline(always)]
    fn digest(record: &Record<'_>) -> u64 {
        start(record.group) ^ (start(record.community) << 5)
    }
}

#[cfg(test)]
mod tests {
    use agr_core::Refusal;

    use super::*;

    #[test]
    fn keys_of_one_digest_stay_apart_and_one_too_many_takes_the_oldest_number() {
        let records = [0, 1, 2, 3, 4].map(|kernel| {
            let mut record = Record::new(Kind::Send);
            record.kernel = KernelId(kernel);
            record
        });
        let mut cache = Cache::<ShapeKey, (), 4>::new();
        for record in &records {
            assert_eq!(cache.find(record), None);
            let number = cache.insert(record, Arc::new(()));
            assert_eq!(cache.find(record), Some(number));
        }
        let found = records.map(|record| cache.find(&record));
        assert_eq!(found, [None, Some(1), Some(2), Some(3), Some(0)]);
    }

    #[test]
    fn a_key_fits_exactly_the_records_that_have_it() {
        const TEXT: &str = "broker";
        let names = [Name::new(TEXT), Name::new(&TEXT[..3]), Name::copied(TEXT)];
        let blank = Record::new(Kind::Send);
        let mut records = vec![blank, Record::new(Kind::Receive)];
        let mut add = |record| records.push(record);
        macro_rules! vary {
            ($($field:ident),+ = $value:expr) => {{$(
                let mut record = blank;
                record.$field = $value;
                add(record);
            )+}};
        }
        for name in &names {
            vary!(
                label,
                role,
                peer_role,
                function,
                file,
                community,
                group = Some(name)
            );
        }
        vary!(kernel = KernelId(1));
        vary!(line = Some(0));
        vary!(via = Some(Via::ALL[0]));
        vary!(origin = Some(Origin::Internal));
        vary!(outcome = Refusal::NotRole.into());
        vary!(outcome = Refusal::NotGroup.into());
        for (at, one) in records.iter().enumerate() {
            let (shape, place) = (ShapeKey::of(one), PlaceKey::of(one));
            for (other_at, other) in records.iter().enumerate() {
                assert_eq!(shape.fits(other) && place.fits(other), at == other_at);
            }
        }
    }
}
