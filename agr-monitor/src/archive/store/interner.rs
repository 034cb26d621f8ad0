//! Numbers the shapes and places of a table's latest rows.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::recording::Glossary;
use crate::{Place, Shape};

/// Far below what a packed glossary can hold.
const FULL_NAME_BYTES: usize = 2 << 20;
const ADDRESS_LIMIT: usize = 7_000;

#[derive(Default)]
pub(super) struct Interner {
    shapes: Items<Shape>,
    places: Items<Place>,
    name_bytes: usize,
}

struct Items<T> {
    items: IndexSet<Arc<T>, RandomState>,
    /// Spares hashing the names. Holding each item keeps its address from being used again.
    by_address: HashMap<usize, (u64, Arc<T>)>,
}

impl<T> Default for Items<T> {
    fn default() -> Self {
        Self {
            items: IndexSet::default(),
            by_address: HashMap::default(),
        }
    }
}

impl<T: Hash + Eq> Items<T> {
    #[inline]
    fn number(&mut self, item: &Arc<T>, if_new: impl FnOnce()) -> u64 {
        let address = Arc::as_ptr(item).addr();
        if let Some((number, _)) = self.by_address.get(&address) {
            return *number;
        }
        let (number, is_new) = self.items.insert_full(item.clone());
        if is_new {
            if_new();
        }
        if self.by_address.len() == ADDRESS_LIMIT {
            self.by_address.clear();
        }
        let number = number as u64;
        self.by_address.insert(address, (number, item.clone()));
        number
    }
}

impl Interner {
    #[inline]
    pub fn shape(&mut self, shape: &Arc<Shape>) -> u64 {
        let if_new = || self.name_bytes += Glossary::name_bytes(Some(shape), None);
        self.shapes.number(shape, if_new)
    }

    #[inline]
    pub fn place(&mut self, place: Option<&Arc<Place>>) -> u64 {
        place.map_or(0, |place| {
            let if_new = || self.name_bytes += Glossary::name_bytes(None, Some(place));
            self.places.number(place, if_new) + 1
        })
    }

    #[inline]
    pub fn is_full(&self, item_limit: usize) -> bool {
        self.shapes.items.len() + self.places.items.len() >= item_limit
            || self.name_bytes >= FULL_NAME_BYTES
    }

    pub fn glossary(&self) -> Glossary {
        Glossary {
            shapes: self.shapes.items.iter().cloned().collect(),
            places: self.places.items.iter().cloned().collect(),
        }
    }
}
