//! Reads a snapshot: by column, to choose rows, and then the rows chosen.

use std::collections::BTreeSet;
use std::io;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::{Chunk, Extent, PLACE, SHAPE, Snapshot, TEXT_END};
use crate::recording::Glossary;
use crate::{Place, Shape};

pub struct Reader {
    snapshot: Snapshot,
    /// The spilled glossary that was read last.
    spilled: Option<(Arc<OnceLock<Extent>>, Arc<Glossary>)>,
    pub buffer: Vec<u8>,
}

/// One whole row.
pub struct Fetched<const N: usize> {
    pub number: u64,
    pub cells: [u64; N],
    pub shape: Arc<Shape>,
    pub place: Option<Arc<Place>>,
    pub text: Option<String>,
}

impl Reader {
    pub fn new(snapshot: Snapshot) -> Self {
        Self {
            snapshot,
            spilled: None,
            buffer: Vec::new(),
        }
    }

    pub fn chunks(&self) -> Vec<Arc<Chunk>> {
        self.snapshot.chunks.clone()
    }

    /// Consecutive chunks that share a glossary get the same `Arc`.
    pub fn glossary(&mut self, chunk: &Chunk) -> io::Result<Arc<Glossary>> {
        let Some(extent) = chunk.glossary.get() else {
            return Ok(self.snapshot.glossary.clone());
        };
        match &self.spilled {
            Some((slot, glossary)) if Arc::ptr_eq(slot, &chunk.glossary) => Ok(glossary.clone()),
            _ => {
                let glossary = Glossary::unpack(extent.read(0..extent.len(), &mut self.buffer)?);
                let glossary = Arc::new(glossary.ok_or(io::ErrorKind::InvalidData)?);
                self.spilled = Some((chunk.glossary.clone(), glossary.clone()));
                Ok(glossary)
            }
        }
    }

    /// Clears the mark of each row whose value is outside `range`. Reads nothing if the bounds decide.
    pub fn narrow(
        &mut self,
        chunk: &Chunk,
        column: usize,
        range: &RangeInclusive<u64>,
        marks: &mut [bool],
    ) -> io::Result<()> {
        let bounds = chunk.bounds(column);
        if !chunk.may_have(column, range) {
            marks.fill(false);
        } else if !(range.contains(bounds.start()) && range.contains(bounds.end())) {
            let (least, span) = (*range.start(), range.end() - range.start());
            chunk.zip(column, marks, &mut self.buffer, |mark, value| {
                *mark &= value.wrapping_sub(least) <= span;
            })?;
        }
        Ok(())
    }

    /// Hands `each`, chunk by chunk, the numbers of the rows whose values are within `ranges` and, in `column`, pass `test`.
    pub fn find(
        &mut self,
        ranges: &[(usize, RangeInclusive<u64>)],
        (column, test): (usize, impl Fn(u64) -> bool),
        mut each: impl FnMut(&mut Self, &[u64]) -> io::Result<()>,
    ) -> io::Result<()> {
        for chunk in self.chunks() {
            if ranges.iter().all(|(at, range)| chunk.may_have(*at, range)) {
                let mut marks = vec![false; chunk.rows];
                let mark = |mark: &mut bool, value| *mark = test(value);
                chunk.zip(column, &mut marks, &mut self.buffer, mark)?;
                for (column, range) in ranges {
                    self.narrow(&chunk, *column, range, &mut marks)?;
                }
                each(self, &chunk.marked(&marks).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }

    /// The rows whose value in `column` is one of `wanted`.
    pub fn look_up<const N: usize>(
        &mut self,
        column: usize,
        wanted: &BTreeSet<u64>,
    ) -> io::Result<Vec<Fetched<N>>> {
        let mut numbers = Vec::new();
        for chunk in self.chunks() {
            let here: HashSet<_> = wanted.range(chunk.bounds(column)).copied().collect();
            if !here.is_empty() {
                let mut marks = vec![false; chunk.rows];
                let mark = |mark: &mut bool, value| *mark = here.contains(&value);
                chunk.zip(column, &mut marks, &mut self.buffer, mark)?;
                numbers.extend(chunk.marked(&marks));
            }
        }
        self.fetch(&numbers)
    }

    /// One column of the rows with these numbers, which are in order and all in one chunk.
    pub fn values(&mut self, column: usize, numbers: &[u64]) -> io::Result<Vec<u64>> {
        let Some(chunk) = numbers.first().map(|first| self.chunk_of(*first)) else {
            return Ok(Vec::new());
        };
        chunk.pick(column, &chunk.rows_of(numbers), &mut self.buffer)
    }

    fn chunk_of(&self, number: u64) -> Arc<Chunk> {
        let chunks = &self.snapshot.chunks;
        chunks[chunks.partition_point(|it| it.first <= number) - 1].clone()
    }

    /// The rows with these numbers, which are in order and all in the snapshot.
    pub fn fetch<const N: usize>(&mut self, mut numbers: &[u64]) -> io::Result<Vec<Fetched<N>>> {
        let mut fetched = Vec::with_capacity(numbers.len());
        while let Some(&first) = numbers.first() {
            let chunk = self.chunk_of(first);
            let within = numbers.partition_point(|it| *it < chunk.first + chunk.rows as u64);
            let (here, rest) = numbers.split_at(within);
            self.fetch_from(&chunk, here, &mut fetched)?;
            numbers = rest;
        }
        Ok(fetched)
    }

    fn fetch_from<const N: usize>(
        &mut self,
        chunk: &Chunk,
        numbers: &[u64],
        fetched: &mut Vec<Fetched<N>>,
    ) -> io::Result<()> {
        let glossary = self.glossary(chunk)?;
        let buffer = &mut self.buffer;
        let rows = chunk.rows_of(numbers);
        let columns = (0..N).map(|column| chunk.pick(column, &rows, buffer));
        let columns = columns.collect::<io::Result<Vec<_>>>()?;
        let previous: Vec<_> = rows.iter().map(|row| row.saturating_sub(1)).collect();
        let starts = chunk.pick(TEXT_END, &previous, buffer)?;
        for (at, &number) in numbers.iter().enumerate() {
            let cells: [u64; N] = std::array::from_fn(|column| columns[column][at]);
            let start = if rows[at] == 0 { 0 } else { starts[at] };
            let text = match cells[TEXT_END] as usize {
                end if end as u64 == start => None,
                end => Some(chunk.text.read(start as usize..end - 1, buffer)?),
            };
            let place = (cells[PLACE] as usize).checked_sub(1);
            fetched.push(Fetched {
                number,
                cells,
                shape: glossary.shapes[cells[SHAPE] as usize].clone(),
                place: place.map(|at| glossary.places[at].clone()),
                text: text.map(|bytes| String::from_utf8_lossy(bytes).into_owned()),
            });
        }
        Ok(())
    }
}

impl Chunk {
    fn rows_of(&self, numbers: &[u64]) -> Vec<usize> {
        numbers
            .iter()
            .map(|it| (it - self.first) as usize)
            .collect()
    }

    /// The numbers in the table of the rows that are marked.
    pub fn marked(&self, marks: &[bool]) -> impl Iterator<Item = u64> {
        // Marks are often few, and a stretch of them can be tested at once.
        let stretches = marks.chunks(32).zip((self.first..).step_by(32));
        stretches
            .filter(|(marks, _)| marks.iter().fold(false, |any, mark| any | mark))
            .flat_map(|(marks, first)| marks.iter().zip(first..))
            .filter_map(|(mark, number)| mark.then_some(number))
    }
}
