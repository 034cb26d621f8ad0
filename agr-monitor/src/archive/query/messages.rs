//! Pages of the message table, and windows for the sequence diagram.

use std::collections::BTreeSet;
use std::io;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use agr_core::MessageId;

use super::selection::Selection;
use crate::archive::index::messages::{ID, TIME};
use crate::archive::store::Chunk;
use crate::archive::{Anchor, Archive, Error, MessageQuery, MessageSort, Page, Paging, Window};
use crate::views::{Filter, Matcher, MessageRow, Unmatched};

/// The messages that a selection keeps, in the order of sending.
pub(super) struct Listing {
    pub selection: Selection,
    /// The chunks that have any, each with the positions of those.
    chunks: Vec<(Arc<Chunk>, Range<u64>)>,
    pub total: u64,
}

impl Listing {
    pub fn new(mut selection: Selection) -> io::Result<Self> {
        let (mut chunks, mut total) = (Vec::new(), 0);
        for chunk in selection.reader.chunks() {
            let kept = selection.mark(&chunk)?;
            if kept > 0 {
                chunks.push((chunk, total..total + kept));
                total += kept;
            }
        }
        Ok(Self {
            selection,
            chunks,
            total,
        })
    }

    fn rows(&mut self, positions: Range<u64>) -> io::Result<Vec<MessageRow>> {
        let mut numbers = Vec::new();
        for (chunk, here) in &self.chunks {
            let (start, end) = (here.start.max(positions.start), here.end.min(positions.end));
            if start < end {
                self.selection.mark(chunk)?;
                let kept = chunk.marked(&self.selection.marks);
                let skipped = (start - here.start) as usize;
                numbers.extend(kept.skip(skipped).take((end - start) as usize));
            }
        }
        self.selection.rows(&numbers)
    }

    pub fn page(&mut self, paging: Paging, descending: bool) -> io::Result<Page<MessageRow>> {
        let total = self.total;
        let start = paging.offset.min(total);
        let end = (start + paging.rows() as u64).min(total);
        let mut rows = match descending {
            true => self.rows(total - end..total - start)?,
            false => self.rows(start..end)?,
        };
        if descending {
            rows.reverse();
        }
        Ok(Page { rows, total })
    }

    /// The position of the first message whose value in `column` is in `range`.
    fn position(&mut self, column: usize, range: RangeInclusive<u64>) -> io::Result<Option<u64>> {
        let selection = &mut self.selection;
        for (chunk, here) in &self.chunks {
            if chunk.may_have(column, &range) {
                selection.mark(chunk)?;
                let mut hits = selection.marks.clone();
                selection.reader.narrow(chunk, column, &range, &mut hits)?;
                if let Some(row) = hits.iter().position(|hit| *hit) {
                    let before = chunk.marked(&selection.marks[..row]).count();
                    return Ok(Some(here.start + before as u64));
                }
            }
        }
        Ok(None)
    }
}

impl Archive {
    /// A page of the message table.
    pub fn messages(&self, query: &MessageQuery) -> Result<Page<MessageRow>, Error> {
        let mut selection = self.select(&query.filter, &query.search);
        if query.sort == MessageSort::Time {
            return Ok(Listing::new(selection)?.page(query.paging, query.descending)?);
        }
        let Page { rows, total } = self.sorted(&mut selection, query)?;
        let rows = selection.rows(&rows)?;
        Ok(Page { rows, total })
    }

    /// The first message with that id.
    pub fn message(&self, id: MessageId) -> Result<Option<MessageRow>, Error> {
        let mut selection = self.select(&Filter::default(), "");
        selection.ranges.push((ID, id.0..=id.0));
        let row = Listing::new(selection)?.rows(0..1)?.pop();
        Ok(row.filter(|row| row.id.is_some()))
    }

    /// The messages of one conversation, in the order of sending.
    pub fn conversation(&self, id: MessageId, paging: Paging) -> Result<Page<MessageRow>, Error> {
        let mut query = MessageQuery::default();
        (query.filter.conversation, query.paging) = (Some(id), paging);
        self.messages(&query)
    }

    /// `limit` consecutive messages of those that `filter` keeps, with their agents.
    pub fn window(&self, filter: &Filter, anchor: Anchor, limit: usize) -> Result<Window, Error> {
        let limit = Paging::first(limit).rows() as u64;
        let mut listing = Listing::new(self.select(filter, ""))?;
        let start = match anchor {
            Anchor::Position(position) => position,
            Anchor::Time(ns) => listing.position(TIME, ns..=u64::MAX)?.unwrap_or(u64::MAX),
            Anchor::Message(id) => {
                let middle = listing.position(ID, id.0..=id.0)?;
                middle.unwrap_or(0).saturating_sub(limit / 2)
            }
            Anchor::Tail => u64::MAX,
        };
        let before = start.min(listing.total.saturating_sub(limit));
        let rows = listing.rows(before..before + limit)?;
        let agents = rows
            .iter()
            .flat_map(|it| [Some(it.sender_id), it.receiver_id]);
        let agents: BTreeSet<_> = agents.flatten().collect();
        let times = || rows.iter().map(|it| it.time_ns);
        let times = times().min().unwrap_or(0)..=times().max().unwrap_or(0);
        Ok(Window {
            agents: self.lifelines(&agents, times)?,
            after: listing.total - before - rows.len() as u64,
            before,
            rows,
        })
    }

    /// The names in `filter` that no agent, group, role or message has had so far.
    pub fn unmatched(&self, filter: &Filter) -> Result<Vec<Unmatched>, Error> {
        let index = self.indexer.index();
        let (agents, groups) = (&index.tables.agents, &index.tables.groups);
        let (matcher, rows) = (agents.cast.matcher(filter), agents.rows.all());
        let has_agent = matcher.named().iter().any(|id| rows.contains_key(id));
        let has_group = groups.has_group(filter);
        let mut held = rows.values().flat_map(|row| &row.roles);
        let has_role = groups.has_role(filter)
            || matcher.typecast().next().is_some()
            || held.any(|role| filter.names_role(role));
        drop(index);

        let mut alone = [(); 4].map(|()| Filter::default());
        alone[0].agent.clone_from(&filter.agent);
        alone[1].group.clone_from(&filter.group);
        alone[2].role.clone_from(&filter.role);
        alone[3].conversation = filter.conversation;
        let mut unmatched = Vec::new();
        for (filter, is_known) in alone.iter().zip([has_agent, has_group, has_role, false]) {
            if !is_known && !filter.is_empty() && Listing::new(self.select(filter, ""))?.total == 0
            {
                unmatched.extend(Matcher::new(filter.clone()).unmatched());
            }
        }
        Ok(unmatched)
    }
}
