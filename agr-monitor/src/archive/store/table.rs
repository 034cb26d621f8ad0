//! A table that grows at its end, and whose cells can be changed.
//!
//! The latest rows, which change the most, stay in memory as they are. Older ones are packed and
//! spilled, and a change to one of those is a patch until there are enough to pack it again.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::{io, mem};

use super::chunk::{Column, Patch};
use super::interner::Interner;
use super::{Chunk, Extent, PLACE, SHAPE, Spill, TEXT_END, TEXT_TERMINATOR};
use crate::recording::Glossary;
use crate::{Place, Shape};

const CHUNK_TEXT_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct TableLimits {
    pub chunk_rows: usize,
    /// Chunks that stay in memory.
    pub drafts: usize,
    /// Spilled chunks. Past this the oldest is forgotten.
    pub chunks: usize,
    pub patches: usize,
    /// Shapes and places in one glossary.
    pub glossary_items: usize,
}

pub struct Table<const N: usize> {
    limits: TableLimits,
    chunks: VecDeque<Arc<Chunk>>,
    /// Oldest first.
    drafts: VecDeque<Draft<N>>,
    /// What follows those, and takes new rows.
    last: Draft<N>,
    interner: Interner,
    patches: usize,
}

#[derive(Default)]
struct Draft<const N: usize> {
    first: u64,
    rows: Vec<[u64; N]>,
    text: Vec<u8>,
    glossary: Arc<OnceLock<Extent>>,
    /// What snapshots share while it does not change.
    packed: Option<Arc<Chunk>>,
}

/// A table as it was at one moment. Reading it needs no lock.
pub struct Snapshot {
    /// None is empty.
    pub chunks: Vec<Arc<Chunk>>,
    pub(super) glossary: Arc<Glossary>,
}

impl<const N: usize> Draft<N> {
    fn pack(&self, mut keep: impl FnMut(&[u8]) -> Extent) -> Arc<Chunk> {
        // Few rows at a time, so that turning them into columns stays within the cache.
        let mut columns = [(); N].map(|()| Vec::with_capacity(self.rows.len()));
        for rows in self.rows.chunks(128) {
            for (at, column) in columns.iter_mut().enumerate() {
                column.extend(rows.iter().map(|row| row[at]));
            }
        }
        Arc::new(Chunk {
            first: self.first,
            rows: self.rows.len(),
            columns: columns
                .iter()
                .map(|it| Column::pack(it, &mut keep))
                .collect(),
            text: keep(&self.text),
            glossary: self.glossary.clone(),
            patches: Vec::new(),
        })
    }
}

impl<const N: usize> Table<N> {
    pub fn new(limits: TableLimits) -> Self {
        Self {
            limits,
            chunks: VecDeque::new(),
            drafts: VecDeque::new(),
            last: Draft::default(),
            interner: Interner::default(),
            patches: 0,
        }
    }

    /// How many rows it has ever had.
    pub fn rows(&self) -> u64 {
        self.last.first + self.last.rows.len() as u64
    }

    /// How many of the first rows it has no more.
    pub fn forgotten(&self) -> u64 {
        self.chunks.front().map_or(0, |chunk| chunk.first)
    }

    /// Adds a row, and returns it for the caller to fill in its own columns.
    #[inline]
    pub fn push(
        &mut self,
        shape: &Arc<Shape>,
        place: Option<&Arc<Place>>,
        text: Option<&str>,
        spill: &mut Spill,
    ) -> &mut [u64; N] {
        if self.last.rows.len() >= self.limits.chunk_rows
            || self.last.text.len() >= CHUNK_TEXT_BYTES
            || self.interner.is_full(self.limits.glossary_items)
        {
            self.start_chunk(spill);
        }
        let draft = &mut self.last;
        if let Some(text) = text {
            draft.text.extend_from_slice(text.as_bytes());
            draft.text.push(TEXT_TERMINATOR);
        }
        draft.packed = None;
        let row = draft.rows.push_mut([0; N]);
        row[SHAPE] = self.interner.shape(shape);
        row[PLACE] = self.interner.place(place);
        row[TEXT_END] = draft.text.len() as u64;
        row
    }

    #[cold]
    fn start_chunk(&mut self, spill: &mut Spill) {
        let mut next = Draft {
            first: self.rows(),
            glossary: self.last.glossary.clone(),
            ..Draft::default()
        };
        if self.interner.is_full(self.limits.glossary_items) {
            let packed = mem::take(&mut self.interner).glossary().pack();
            if packed.is_none() {
                spill.failure = Some(io::Error::other("its names are too long"));
            }
            let full = mem::take(&mut next.glossary);
            full.get_or_init(|| spill.keep(&packed.unwrap_or_default()));
        }
        if self.drafts.len() >= self.limits.drafts
            && let Some(oldest) = self.drafts.pop_front()
        {
            self.chunks
                .push_back(oldest.pack(|bytes| spill.keep(bytes)));
            next.rows = oldest.rows;
            next.rows.clear();
        }
        if self.chunks.len() > self.limits.chunks {
            self.chunks.pop_front();
        }
        self.drafts.push_back(mem::replace(&mut self.last, next));
    }

    /// Changes cells of a row, given as columns and values, unless the row is forgotten.
    #[inline(always)]
    pub fn set(&mut self, row: u64, cells: &[(usize, u64)], spill: &mut Spill) {
        let draft = match row >= self.last.first {
            true => Some(&mut self.last),
            false => self.drafts.iter_mut().rfind(|draft| row >= draft.first),
        };
        let Some(draft) = draft else {
            return self.patch(row, cells, spill);
        };
        draft.packed = None;
        let row = &mut draft.rows[(row - draft.first) as usize];
        for &(column, value) in cells {
            row[column] = value;
        }
    }

    #[inline(never)]
    fn patch(&mut self, row: u64, cells: &[(usize, u64)], spill: &mut Spill) {
        let after = self.chunks.partition_point(|chunk| chunk.first <= row);
        let Some(at) = after.checked_sub(1) else {
            return;
        };
        let chunk = Arc::make_mut(&mut self.chunks[at]);
        let row = (row - chunk.first) as u32;
        for &(column, value) in cells {
            let column = column as u32;
            chunk.patch(Patch { row, column, value });
        }
        self.patches += cells.len();
        if self.patches > self.limits.patches
            && let Err(error) = self.repack(spill)
        {
            spill.failure = Some(error);
        }
    }

    /// Packs the most patched chunks again, until half of the patches are gone.
    fn repack(&mut self, spill: &mut Spill) -> io::Result<()> {
        let mut chunks: Vec<_> = self.chunks.iter_mut().collect();
        chunks.sort_unstable_by_key(|chunk| chunk.patches.len());
        self.patches = 0;
        for chunk in chunks {
            if self.patches + chunk.patches.len() <= self.limits.patches / 2 {
                self.patches += chunk.patches.len();
            } else {
                Arc::make_mut(chunk).repack(spill)?;
            }
        }
        Ok(())
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let mut chunks: Vec<_> = self.chunks.iter().cloned().collect();
        for draft in self.drafts.iter_mut().chain([&mut self.last]) {
            if draft.packed.is_none() && !draft.rows.is_empty() {
                draft.packed = Some(draft.pack(|bytes| Extent::Memory(bytes.into())));
            }
            chunks.extend(draft.packed.clone());
        }
        let glossary = Arc::new(self.interner.glossary());
        Snapshot { chunks, glossary }
    }
}
