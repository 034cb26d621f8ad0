//! A page of the log: finds its records in the recording, and what the index knows about them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use agr_core::{AgentId, Family};

use super::cells_of;
use super::retell::{BEFORE_THE_FIRST, Context, Kept};
use crate::archive::index::{cell_of, messages, remarks, tenures};
use crate::archive::store::{Fetched, Reader};
use crate::archive::{Archive, Error, EventQuery, Events, Paging};

/// How many blocks are looked up each time that the index is held.
const BLOCKS_AT_ONCE: usize = 256;

impl Archive {
    /// A page of the log: the latest events, those up to a time, or one agent's.
    pub fn events(&self, query: &EventQuery) -> Result<Events, Error> {
        let mut index = self.indexer.index();
        let before = query.before.unwrap_or(u64::MAX).min(index.records() + 1);
        let tables = &mut index.tables;
        let mut remarks = Reader::new(tables.remarks.table.snapshot());
        let mut tenures = Reader::new(tables.tenures.table.snapshot());
        let mut messages = Reader::new(tables.messages.table.snapshot());
        let (cast, reasons) = (tables.agents.cast.clone(), tables.messages.reasons.clone());
        drop(index);

        let limit = Paging::first(query.limit).rows();
        let records = self.records(query, before, limit, &mut remarks)?;
        let [first, last] =
            [records.first(), records.last()].map(|it| it.map_or(BEFORE_THE_FIRST, |it| it.number));
        let earlier = (records.len() == limit && first > 1).then_some(first);
        let context = Context {
            remarks: remarks_on(&records, earlier.is_none(), &mut remarks)?,
            messages: messages_in(&records, &mut messages)?,
            tenures: tenures_of(&records, [first, last], &mut tenures)?,
            cast,
            reasons,
        };
        Ok(Events {
            lines: context.retell(&records, query.agent),
            earlier,
        })
    }

    /// The last `limit` records of the log before that number, in order.
    fn records(
        &self,
        query: &EventQuery,
        mut before: u64,
        limit: usize,
        remarks: &mut Reader,
    ) -> Result<Vec<Kept>, Error> {
        let until_ns = query.until_ns.unwrap_or(u64::MAX);
        let others = match query.agent {
            Some(agent) => others_about(agent, before, until_ns, limit, remarks)?,
            None => BTreeSet::new(),
        };
        let (mut rereader, mut records) = (self.rereader.lock(), Vec::new());
        'search: while records.len() < limit {
            let index = self.indexer.index();
            let blocks = index.tables.blocks.before(before, until_ns, BLOCKS_AT_ONCE);
            let recording = index.recording.clone();
            drop(index);
            if blocks.is_empty() {
                break;
            }
            for block in blocks {
                let end = std::mem::replace(&mut before, block.records.start);
                let has_others = others.range(block.records.clone()).next().is_some();
                if !has_others && !query.agent.map_or(Ok(true), |it| block.may_have(it))? {
                    continue;
                }
                let entries = rereader.entries(&recording, block.offset)?.rev();
                let mut others = others.range(block.records.clone()).rev().peekable();
                for (entry, number) in entries.zip(block.records.rev()) {
                    let is_wanted = others.next_if_eq(&&number).is_some()
                        || query.agent.is_none_or(|it| it == entry.agent);
                    if is_wanted && number < end && entry.time_ns() <= until_ns {
                        records.push(Kept::new(number, &entry));
                        if records.len() == limit {
                            break 'search;
                        }
                    }
                }
            }
        }
        records.reverse();
        Ok(records)
    }
}

/// The last records that belong in an agent's log whoever made them.
fn others_about(
    agent: AgentId,
    before: u64,
    until_ns: u64,
    limit: usize,
    reader: &mut Reader,
) -> io::Result<BTreeSet<u64>> {
    let (cell, gap) = (cell_of(agent), remarks::Remark::Gap as u64);
    let mut records = BTreeSet::new();
    for about in [(remarks::AGENT, cell..=cell), (remarks::WHAT, gap..=gap)] {
        let earlier = (remarks::RECORD, 0..=before.saturating_sub(1));
        let ranges = [about, earlier, (remarks::TIME, 0..=until_ns)];
        reader.find(&ranges, (remarks::WHAT, |_| true), |reader, numbers| {
            records.extend(reader.values(remarks::RECORD, numbers)?);
            while records.len() > limit {
                records.pop_first();
            }
            Ok(())
        })?;
    }
    Ok(records)
}

/// By record.
fn remarks_on(
    records: &[Kept],
    is_first_page: bool,
    reader: &mut Reader,
) -> io::Result<BTreeMap<u64, Vec<Fetched<{ remarks::COLUMNS }>>>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    let numbers = records
        .iter()
        .map(|it| it.number)
        .chain(is_first_page.then_some(BEFORE_THE_FIRST))
        .collect();
    for row in reader.look_up(remarks::RECORD, &numbers)? {
        found
            .entry(row.cells[remarks::RECORD])
            .or_default()
            .push(row);
    }
    Ok(found)
}

/// By id.
fn messages_in(
    records: &[Kept],
    reader: &mut Reader,
) -> io::Result<BTreeMap<u64, Fetched<{ messages::COLUMNS }>>> {
    let ids = records.iter().flat_map(Kept::messages).map(|id| id.0);
    let rows = reader.look_up(messages::ID, &ids.collect())?;
    Ok(rows
        .into_iter()
        .map(|it| (it.cells[messages::ID], it))
        .collect())
}

/// Those of the agents that act in these records, which are between those numbers.
fn tenures_of(
    records: &[Kept],
    [first, last]: [u64; 2],
    reader: &mut Reader,
) -> io::Result<Vec<Fetched<{ tenures::COLUMNS }>>> {
    let entries = records.iter().map(Kept::entry);
    let actions = entries.filter(|it| it.shape.kind.family() == Family::Action);
    let mut rows = Vec::new();
    if let Some(cells) = cells_of(actions.map(|it| it.agent)) {
        let granted = (tenures::SINCE_RECORD, 0..=last);
        reader.find(
            &[granted, (tenures::UNTIL_RECORD, first..=tenures::HELD)],
            (tenures::AGENT, |cell| cells.get(cell)),
            |reader, numbers| reader.fetch(numbers).map(|found| rows.extend(found)),
        )?;
    }
    Ok(rows)
}
