//! Consecutive rows of a table, by column, each in as few bytes as its range needs.

use std::io;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::{Extent, Spill};

/// Runs `$body` with `$width` as a constant, so that its loop is compiled once for each.
macro_rules! with_width {
    ($bytes:expr, $width:ident => $body:expr) => {
        match $bytes {
            1 => {
                const $width: usize = 1;
                $body
            }
            2 => {
                const $width: usize = 2;
                $body
            }
            4 => {
                const $width: usize = 4;
                $body
            }
            _ => {
                const $width: usize = 8;
                $body
            }
        }
    };
}

#[derive(Clone)]
pub struct Chunk {
    /// The number of its first row in the table.
    pub first: u64,
    pub rows: usize,
    pub text: Extent,
    pub(super) columns: Box<[Column]>,
    /// Unset while the glossary is the table's current one.
    pub(super) glossary: Arc<OnceLock<Extent>>,
    /// What has changed since the columns were packed, oldest first.
    pub(super) patches: Vec<Patch>,
}

#[derive(Clone)]
pub(super) struct Column {
    /// What the stored numbers are counted from.
    base: u64,
    /// Bytes for each; none if all are equal.
    width: usize,
    extent: Extent,
    /// No value, packed or patched, is outside these.
    bounds: [u64; 2],
    is_patched: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub row: u32,
    pub column: u32,
    pub value: u64,
}

impl Column {
    pub fn pack(values: &[u64], keep: &mut impl FnMut(&[u8]) -> Extent) -> Self {
        let widen = |[least, greatest]: [u64; 2], it: &u64| [least.min(*it), greatest.max(*it)];
        let bounds @ [base, greatest] = values.iter().fold([u64::MAX, 0], widen);
        let width = match greatest.saturating_sub(base) {
            0 => 0,
            range => (range.ilog2() as usize / 8 + 1).next_power_of_two(),
        };
        let mut bytes = vec![0; values.len() * width];
        with_width!(width, WIDTH => {
            for (slot, value) in bytes.as_chunks_mut::<WIDTH>().0.iter_mut().zip(values) {
                slot.copy_from_slice(&(value - base).to_le_bytes()[..WIDTH]);
            }
        });
        Self {
            base,
            width,
            extent: keep(&bytes),
            bounds,
            is_patched: false,
        }
    }

    #[inline(always)]
    fn zip<T>(
        &self,
        slots: &mut [T],
        buffer: &mut Vec<u8>,
        mut each: impl FnMut(&mut T, u64),
    ) -> io::Result<()> {
        let base = self.base;
        if self.width == 0 {
            slots.iter_mut().for_each(|slot| each(slot, base));
            return Ok(());
        }
        let bytes = self.extent.read(0..self.extent.len(), buffer)?;
        with_width!(self.width, WIDTH => {
            for (slot, bytes) in slots.iter_mut().zip(bytes.as_chunks::<WIDTH>().0) {
                each(slot, base + number(bytes));
            }
        });
        Ok(())
    }
}

#[inline(always)]
fn number(bytes: &[u8]) -> u64 {
    let mut whole = [0; 8];
    whole[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(whole)
}

impl Chunk {
    /// No value of the column is outside these.
    pub fn bounds(&self, column: usize) -> RangeInclusive<u64> {
        let [least, greatest] = self.columns[column].bounds;
        least..=greatest
    }

    /// Whether the column may have a value in `range`.
    pub fn may_have(&self, column: usize, range: &RangeInclusive<u64>) -> bool {
        let bounds = self.bounds(column);
        bounds.start().max(range.start()) <= bounds.end().min(range.end())
    }

    /// Calls `each` with every row's slot and its value in the column.
    #[inline]
    pub fn zip<T>(
        &self,
        column: usize,
        slots: &mut [T],
        buffer: &mut Vec<u8>,
        mut each: impl FnMut(&mut T, u64),
    ) -> io::Result<()> {
        if !self.columns[column].is_patched {
            return self.columns[column].zip(slots, buffer, each);
        }
        for (slot, value) in slots.iter_mut().zip(self.values(column, buffer)?) {
            each(slot, value);
        }
        Ok(())
    }

    fn values(&self, column: usize, buffer: &mut Vec<u8>) -> io::Result<Vec<u64>> {
        let mut values = vec![0; self.rows];
        self.columns[column].zip(&mut values, buffer, |slot, value| *slot = value)?;
        for patch in self.patches_of(column) {
            values[patch.row as usize] = patch.value;
        }
        Ok(values)
    }

    /// The column's values in some rows, which are in order.
    pub(super) fn pick(
        &self,
        column: usize,
        rows: &[usize],
        buffer: &mut Vec<u8>,
    ) -> io::Result<Vec<u64>> {
        let Column { base, width, .. } = self.columns[column];
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
            return Ok(Vec::new());
        };
        let extent = &self.columns[column].extent;
        let bytes = extent.read(first * width..(last + 1) * width, buffer)?;
        let value = |row: &usize| base + number(&bytes[(row - first) * width..][..width]);
        let mut values: Vec<_> = rows.iter().map(value).collect();
        for patch in self.patches_of(column) {
            if let Ok(at) = rows.binary_search(&(patch.row as usize)) {
                values[at] = patch.value;
            }
        }
        Ok(values)
    }

    fn patches_of(&self, column: usize) -> impl Iterator<Item = &Patch> {
        let patches = self.columns[column].is_patched.then_some(&self.patches);
        let patches = patches.into_iter().flatten();
        patches.filter(move |it| it.column as usize == column)
    }

    pub(super) fn patch(&mut self, patch: Patch) {
        let column = &mut self.columns[patch.column as usize];
        let [least, greatest] = column.bounds;
        column.bounds = [least.min(patch.value), greatest.max(patch.value)];
        column.is_patched = true;
        self.patches.push(patch);
    }

    /// Takes the patches into the columns.
    pub(super) fn repack(&mut self, spill: &mut Spill) -> io::Result<()> {
        let mut buffer = Vec::new();
        for column in 0..self.columns.len() {
            if self.columns[column].is_patched {
                let values = self.values(column, &mut buffer)?;
                let keep = &mut |bytes: &[u8]| spill.keep(bytes);
                self.columns[column] = Column::pack(&values, keep);
            }
        }
        self.patches = Vec::new();
        Ok(())
    }
}
