//! One page of the message table in the order of a column, without sorting the table.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use agr_core::Name;

use super::selection::Selection;
use crate::Society;
use crate::archive::index::messages::{ANSWERED, DELAY, ENDING, FATE, RECEIVER, SENDER};
use crate::archive::index::{agent_in, cell_of};
use crate::archive::store::{ById, Chunk, SHAPE};
use crate::archive::{Archive, MessageQuery, MessageSort, Page, Paging};
use crate::recording::Glossary;

/// A row's key and number. Pages are in the order of these.
type Item = (u64, u64);

/// The key of a row with nothing in the column.
const BLANK: u64 = u64::MAX;
const LAST: Item = (u64::MAX, u64::MAX);
/// Up to this offset, one pass keeps all the rows before the page.
const SHALLOW_ROWS: u64 = if cfg!(test) { 20 } else { 100_000 };

struct Sorter<'a> {
    selection: &'a mut Selection,
    sort: MessageSort,
    descending: bool,
    /// The agents' names or the labels, in order. A position among them is a key.
    names: Vec<Name>,
    /// Keys, counted from 1, by agent's cell.
    agents: ById<u64>,
    /// Keys by shape.
    labels: (Arc<Glossary>, Vec<u64>),
    keys: Vec<u64>,
}

/// What one pass found.
#[derive(Default)]
struct Stretch {
    total: u64,
    /// The rows before it.
    before: u64,
    items: Vec<Item>,
}

impl Archive {
    /// The numbers of the messages on a page that is not sorted by time.
    pub(super) fn sorted(
        &self,
        selection: &mut Selection,
        query: &MessageQuery,
    ) -> io::Result<Page<u64>> {
        let (mut names, mut agents) = (Vec::new(), ById::default());
        if matches!(query.sort, MessageSort::Sender | MessageSort::Receiver) {
            let mut named: Vec<_> = {
                let index = self.indexer.index();
                let rows = index.tables.agents.rows.all().values();
                rows.map(|it| (it.name.clone(), it.id)).collect()
            };
            named.sort_unstable();
            for (name, id) in named {
                agents.set(cell_of(id), 2 * names.len() as u64 + 2);
                names.push(name);
            }
            agents.set(0, BLANK);
        } else if query.sort == MessageSort::Label {
            names = labels(selection)?;
        }
        let mut sorter = Sorter {
            selection,
            sort: query.sort,
            descending: query.descending,
            names,
            agents,
            labels: Default::default(),
            keys: Vec::new(),
        };
        sorter.page(query.paging)
    }
}

fn labels(selection: &mut Selection) -> io::Result<Vec<Name>> {
    let (mut labels, mut last) = (BTreeSet::new(), Arc::default());
    for chunk in selection.reader.chunks() {
        let glossary = selection.reader.glossary(&chunk)?;
        if !Arc::ptr_eq(&glossary, &last) {
            labels.extend(glossary.shapes.iter().filter_map(|it| it.label.clone()));
            last = glossary;
        }
    }
    Ok(labels.into_iter().collect())
}

impl Sorter<'_> {
    fn page(&mut self, paging: Paging) -> io::Result<Page<u64>> {
        let end = paging.offset.saturating_add(paging.rows() as u64);
        let mut stretch = match paging.offset <= SHALLOW_ROWS {
            true => self.stretch((0, 0), LAST, end as usize)?,
            false => self.stretch_around(paging.offset, end)?,
        };
        keep_least(&mut stretch.items, end - stretch.before);
        let skipped = (paging.offset - stretch.before).min(stretch.items.len() as u64) as usize;
        if skipped < stretch.items.len() {
            stretch.items.select_nth_unstable(skipped);
        }
        let page = &mut stretch.items[skipped..];
        page.sort_unstable();
        Ok(Page {
            rows: page.iter().map(|(_, number)| *number).collect(),
            total: stretch.total,
        })
    }

    /// A sample tells about where a deep page lies, and a second pass takes what is near.
    fn stretch_around(&mut self, start: u64, end: u64) -> io::Result<Stretch> {
        let chunks = self.selection.reader.chunks();
        let rows: usize = chunks.iter().map(|chunk| chunk.rows).sum();
        let stride = (rows as f64).cbrt() as usize + 1;
        let (mut random, mut sample) = (fastrand::Rng::with_seed(0), Vec::new());
        for chunk in &chunks {
            if self.selection.mark(chunk)? > 0 {
                self.load(chunk)?;
                let rows = (0..chunk.rows).step_by(stride);
                let rows = rows.map(|row| row + random.usize(..stride));
                let rows = rows.filter(|row| self.selection.marks.get(*row) == Some(&true));
                sample.extend(rows.map(|row| (self.keys[row], chunk.first + row as u64)));
            }
        }
        sample.sort_unstable();
        let near = |position: u64| (position / stride as u64).min(sample.len() as u64) as usize;
        let mut margin = 2 * sample.len().isqrt() + 1;
        loop {
            let floor = near(start)
                .checked_sub(margin)
                .map_or((0, 0), |at| sample[at]);
            let ceiling = sample.get(near(end) + margin).copied().unwrap_or(LAST);
            let stretch = self.stretch(floor, ceiling, usize::MAX)?;
            let reach = stretch.before + stretch.items.len() as u64;
            if stretch.before <= start && reach >= end.min(stretch.total) {
                return Ok(stretch);
            }
            margin *= 4;
        }
    }

    /// The rows from `floor` up to `ceiling`, or at least the first `wanted` of those.
    fn stretch(&mut self, floor: Item, mut ceiling: Item, wanted: usize) -> io::Result<Stretch> {
        let mut stretch = Stretch::default();
        for chunk in self.selection.reader.chunks() {
            let kept = self.selection.mark(&chunk)?;
            stretch.total += kept;
            if kept == 0 {
                continue;
            }
            self.load(&chunk)?;
            // As one number, an item is compared without a branch.
            let wide = |(key, number): Item| u128::from(key) << 64 | u128::from(number);
            let (least, span) = (wide(floor), wide(ceiling) - wide(floor));
            let (keys, mut before) = (&self.keys[..], 0);
            for (row, (mark, key)) in self.selection.marks.iter().zip(keys).enumerate() {
                let item = (*key, chunk.first + row as u64);
                let (distance, is_before) = wide(item).overflowing_sub(least);
                before += u64::from(mark & is_before);
                if distance < span && *mark {
                    stretch.items.push(item);
                }
            }
            stretch.before += before;
            if stretch.items.len() / 2 > wanted {
                ceiling = keep_least(&mut stretch.items, wanted as u64).unwrap_or(ceiling);
            }
        }
        Ok(stretch)
    }

    /// Works out the keys of a chunk's rows.
    fn load(&mut self, chunk: &Chunk) -> io::Result<()> {
        let flip = if self.descending { BLANK >> 1 } else { 0 };
        let turn = move |key: u64| {
            if key == BLANK {
                key
            } else {
                key.min(BLANK >> 1) ^ flip
            }
        };
        let reader = &mut self.selection.reader;
        self.keys.resize(chunk.rows, 0);
        let keys = &mut self.keys[..];
        match self.sort {
            MessageSort::Time | MessageSort::Fate => {
                chunk.zip(FATE, keys, &mut reader.buffer, |key, fate| {
                    *key = fate ^ flip
                })
            }
            MessageSort::Latency => {
                let buffer = &mut reader.buffer;
                chunk.zip(DELAY, keys, buffer, |key, ns| {
                    *key = (ns & BLANK >> 1) ^ flip
                })?;
                chunk.zip(ENDING, keys, buffer, |key, ending| {
                    *key |= u64::from(ending != ANSWERED).wrapping_neg();
                })
            }
            MessageSort::Sender | MessageSort::Receiver => {
                let is_sender = self.sort == MessageSort::Sender;
                let side = if is_sender { SENDER } else { RECEIVER };
                let (agents, names) = (&self.agents, &self.names);
                chunk.zip(side, keys, &mut reader.buffer, |key, cell| {
                    *key = turn(match agents.get(cell) {
                        0 => key_of_stranger(cell, names),
                        known => known,
                    });
                })
            }
            MessageSort::Label => {
                let glossary = reader.glossary(chunk)?;
                if !Arc::ptr_eq(&glossary, &self.labels.0) {
                    let key = |label| self.names.partition_point(|it| it < label) as u64;
                    let labels = glossary.shapes.iter().map(|it| it.label.as_ref());
                    let keys = labels.map(|it| turn(it.map_or(BLANK, key))).collect();
                    self.labels = (glossary, keys);
                }
                let labels = &self.labels.1[..];
                chunk.zip(SHAPE, keys, &mut reader.buffer, |key, at| {
                    *key = labels[at as usize]
                })
            }
        }
    }
}

/// An odd key, between those of the agents that have rows.
#[cold]
fn key_of_stranger(cell: u64, names: &[Name]) -> u64 {
    let name = Society::name_of_stranger(agent_in(cell));
    2 * names.partition_point(|it| *it < name) as u64 + 1
}

/// Drops all but the least `count` items, and returns the least of those dropped.
fn keep_least(items: &mut Vec<Item>, count: u64) -> Option<Item> {
    let count = usize::try_from(count).ok().filter(|it| *it < items.len())?;
    let next = *items.select_nth_unstable(count).1;
    items.truncate(count);
    Some(next)
}
