//! A filter and a search, applied to the message table a column at a time.
//!
//! The [`Filter`] judges each agent, shape and place once, and rows look the verdicts up.

use std::io;
use std::ops::RangeInclusive;
use std::sync::Arc;

use agr_core::{Name, Outcome};

use super::cells_of;
use crate::archive::Archive;
use crate::archive::index::Cast;
use crate::archive::index::messages::{self, COLUMNS, CONVERSATION, FATE, RECEIVER, SENDER, TIME};
use crate::archive::search::Needle;
use crate::archive::store::{ById, Chunk, PLACE, Reader, SHAPE, TEXT_END};
use crate::recording::Glossary;
use crate::views::{Filter, MessageRow};
use crate::{Place, Society};

/// Bits of a verdict on a shape or a place.
const NAMED: u8 = 1;
const FOUND: u8 = 2;
const SENDER_HAS_NO_ROLE: u8 = 4;
const RECEIVER_HAS_NO_ROLE: u8 = 8;

pub struct Selection {
    pub reader: Reader,
    pub cast: Cast,
    pub reasons: Vec<Outcome>,
    /// Whether each row of the latest chunk [marked](Self::mark) is kept.
    pub marks: Vec<bool>,
    /// The conditions that are ranges of one column.
    pub ranges: Vec<(usize, RangeInclusive<u64>)>,
    filter: Filter,
    needle: Option<Needle>,
    /// The agents that the filter names, those whose type is its role, and those that the search finds.
    named: Option<ById<bool>>,
    typecast: Option<ById<bool>>,
    found: Option<ById<bool>>,
    verdicts: Verdicts,
    /// For each row, what a condition with several ways to be met has found so far.
    notes: Vec<u8>,
}

#[derive(Default)]
struct Verdicts {
    glossary: Arc<Glossary>,
    shapes: Vec<u8>,
    /// By cell, so that the first is for no place.
    places: Vec<u8>,
}

impl Archive {
    pub(super) fn select(&self, filter: &Filter, search: &str) -> Selection {
        let mut needle = Needle::new(search);
        let mut index = self.indexer.index();
        let tables = &mut index.tables;
        let found = needle.as_mut().and_then(|needle| {
            let agents = tables.agents.rows.all().values();
            cells_of(agents.filter(|it| needle.is_in(&it.name)).map(|it| it.id))
        });
        let reader = Reader::new(tables.messages.table.snapshot());
        let (cast, reasons) = (tables.agents.cast.clone(), tables.messages.reasons.clone());
        drop(index);

        let matcher = cast.matcher(filter);
        let times = filter.since_ns.unwrap_or(0)..=filter.until_ns.unwrap_or(u64::MAX);
        let mut ranges = vec![(TIME, times)];
        ranges.extend(filter.conversation.map(|id| (CONVERSATION, id.0..=id.0)));
        ranges.extend(filter.fate.map(|fate| (FATE, fate as u64..=fate as u64)));
        Selection {
            reader,
            cast,
            reasons,
            marks: Vec::new(),
            ranges,
            filter: filter.clone(),
            needle,
            named: cells_of(matcher.named()),
            typecast: cells_of(matcher.typecast()),
            found,
            verdicts: Verdicts::default(),
            notes: Vec::new(),
        }
    }
}

impl Selection {
    /// Marks the rows of a chunk that are kept, and counts them.
    pub fn mark(&mut self, chunk: &Chunk) -> io::Result<u64> {
        self.marks.clear();
        if !self.ranges.iter().all(|(at, it)| chunk.may_have(*at, it)) {
            return Ok(0);
        }
        self.marks.resize(chunk.rows, true);
        for (column, range) in &self.ranges {
            self.reader.narrow(chunk, *column, range, &mut self.marks)?;
        }
        type Condition = fn(&mut Selection, &Chunk) -> io::Result<u8>;
        let conditions: [(bool, Condition); 4] = [
            (self.filter.group.is_some(), Self::note_group),
            (self.filter.agent.is_some(), Self::note_agent),
            (self.filter.role.is_some(), Self::note_role),
            (self.needle.is_some(), Self::note_search),
        ];
        for (is_set, note) in conditions {
            if is_set && count(&self.marks) > 0 {
                self.notes.clear();
                self.notes.resize(chunk.rows, 0);
                let bit = note(self, chunk)?;
                for (mark, note) in self.marks.iter_mut().zip(&self.notes) {
                    *mark &= note & bit != 0;
                }
            }
        }
        Ok(count(&self.marks))
    }

    fn note_group(&mut self, chunk: &Chunk) -> io::Result<u8> {
        self.note_verdicts(chunk, PLACE, NAMED)?;
        Ok(NAMED)
    }

    fn note_agent(&mut self, chunk: &Chunk) -> io::Result<u8> {
        for side in [SENDER, RECEIVER] {
            let (notes, buffer) = (&mut self.notes, &mut self.reader.buffer);
            note_agents(chunk, side, &mut self.named, notes, buffer, |_| NAMED)?;
        }
        Ok(NAMED)
    }

    fn note_role(&mut self, chunk: &Chunk) -> io::Result<u8> {
        self.note_verdicts(chunk, SHAPE, u8::MAX)?;
        for (side, bit) in [
            (SENDER, SENDER_HAS_NO_ROLE),
            (RECEIVER, RECEIVER_HAS_NO_ROLE),
        ] {
            let (notes, buffer) = (&mut self.notes, &mut self.reader.buffer);
            let stands_in = |note| u8::from(note & bit != 0) * NAMED;
            note_agents(chunk, side, &mut self.typecast, notes, buffer, stands_in)?;
        }
        Ok(NAMED)
    }

    fn note_search(&mut self, chunk: &Chunk) -> io::Result<u8> {
        self.note_verdicts(chunk, SHAPE, FOUND)?;
        self.note_verdicts(chunk, PLACE, FOUND)?;
        let (notes, buffer) = (&mut self.notes, &mut self.reader.buffer);
        for side in [SENDER, RECEIVER] {
            note_agents(chunk, side, &mut self.found, notes, buffer, |_| FOUND)?;
        }
        let Some(needle) = &mut self.needle else {
            return Ok(FOUND);
        };
        needle.load(chunk.text.read(0..chunk.text.len(), buffer)?);
        let mut next = needle.next_from(0);
        if next.is_some() {
            chunk.zip(TEXT_END, notes, buffer, |note, end| {
                if next.is_some_and(|at| at < end as usize) {
                    *note |= FOUND;
                    next = needle.next_from(end as usize);
                }
            })?;
        }
        Ok(FOUND)
    }

    /// Adds the verdict on each row's shape or place to its note, if any has one of `bits`.
    fn note_verdicts(&mut self, chunk: &Chunk, column: usize, bits: u8) -> io::Result<()> {
        let glossary = self.reader.glossary(chunk)?;
        if !Arc::ptr_eq(&glossary, &self.verdicts.glossary) {
            self.judge(glossary);
        }
        let Verdicts { shapes, places, .. } = &self.verdicts;
        let verdicts = if column == SHAPE { &shapes[..] } else { places };
        if verdicts.iter().fold(0, |all, it| all | it) & bits == 0 {
            return Ok(());
        }
        let (notes, buffer) = (&mut self.notes, &mut self.reader.buffer);
        chunk.zip(column, notes, buffer, |note, at| {
            *note |= verdicts[at as usize]
        })
    }

    fn judge(&mut self, glossary: Arc<Glossary>) {
        let filter = &self.filter;
        let mut found = |name: Option<&Name>| {
            let needle = self.needle.as_mut().zip(name);
            u8::from(needle.is_some_and(|(needle, name)| needle.is_in(name))) * FOUND
        };
        let side = |role: &Option<Name>, if_none| match role {
            Some(role) => u8::from(filter.names_role(role)) * NAMED,
            None => if_none,
        };
        let shapes = glossary.shapes.iter().map(|it| {
            side(&it.role, SENDER_HAS_NO_ROLE)
                | side(&it.peer_role, RECEIVER_HAS_NO_ROLE)
                | found(it.role.as_ref())
                | found(it.peer_role.as_ref())
                | found(it.label.as_ref())
        });
        let shapes = shapes.collect();
        let places = glossary.places.iter().map(|place| match &**place {
            Place::Group(it) => (u8::from(filter.names_group(it)) * NAMED) | found(Some(&it.name)),
            Place::Community(_) => 0,
        });
        let places = [0].into_iter().chain(places).collect();
        self.verdicts = Verdicts {
            glossary,
            shapes,
            places,
        };
    }

    /// The messages with these numbers, in the order given.
    pub fn rows(&mut self, numbers: &[u64]) -> io::Result<Vec<MessageRow>> {
        let mut order: Vec<_> = numbers.iter().copied().zip(0usize..).collect();
        order.sort_unstable();
        let (numbers, positions): (Vec<_>, Vec<_>) = order.into_iter().unzip();
        let (mut society, mut rows) = (Society::new(), Vec::new());
        for (row, position) in self
            .reader
            .fetch::<COLUMNS>(&numbers)?
            .iter()
            .zip(positions)
        {
            let message = messages::tracked(row, &self.reasons);
            let agents = [message.sender, message.peer].map(|id| self.cast.info(id));
            society.stage(0, agents.into_iter().flatten());
            rows.push((
                position,
                MessageRow::new(&message, row.text.as_deref(), &society),
            ));
        }
        rows.sort_unstable_by_key(|(position, _)| *position);
        Ok(rows.into_iter().map(|(_, row)| row).collect())
    }
}

/// Adds `bits` of its note to each row whose agent on that side is one of `agents`.
fn note_agents(
    chunk: &Chunk,
    side: usize,
    agents: &mut Option<ById<bool>>,
    notes: &mut [u8],
    buffer: &mut Vec<u8>,
    bits: impl Fn(u8) -> u8,
) -> io::Result<()> {
    let Some(agents) = agents else { return Ok(()) };
    agents.cover(*chunk.bounds(side).end());
    let agents = &*agents;
    chunk.zip(side, notes, buffer, |note, cell| {
        *note |= u8::from(agents.get(cell)) * bits(*note);
    })
}

fn count(marks: &[bool]) -> u64 {
    // Sums of bytes are the quickest, and these cannot overflow.
    let sum = |marks: &[bool]| marks.iter().map(|it| u8::from(*it)).sum::<u8>();
    marks.chunks(128).map(|it| u64::from(sum(it))).sum()
}
