//! The list of agents, and one agent's page.

use std::cmp::Reverse;
use std::io;

use agr_core::AgentId;
use foldhash::HashMap;

use super::name_of;
use super::organization::INNER_ROWS;
use super::selection::Selection;
use crate::Fate;
use crate::archive::index::messages::{FATE, RECEIVER, SENDER, SETTLED, TIME};
use crate::archive::index::{agent_in, cell_of};
use crate::archive::search::Needle;
use crate::archive::{AgentPage, AgentQuery, AgentSort, Archive, Error, Page, Partner};
use crate::views::{AgentRow, Filter, MessageRow};

impl Archive {
    /// A page of the list of agents.
    pub fn agents(&self, query: &AgentQuery) -> Page<AgentRow> {
        let index = self.indexer.index();
        let mut rows: Vec<_> = index
            .tables
            .agents
            .rows
            .all()
            .values()
            .zip(0usize..)
            .collect();
        if let Some(mut needle) = Needle::new(&query.search) {
            rows.retain(|(row, _)| {
                let names = [&row.name].into_iter().chain(&row.type_name);
                names.chain(&row.roles).any(|name| needle.is_in(name))
            });
        }
        let order = |(a, a_at): &(&AgentRow, usize), (b, b_at): &(&AgentRow, usize)| {
            let order = match query.sort {
                AgentSort::Entered => a_at.cmp(b_at),
                AgentSort::Name => a.name.cmp(&b.name),
                AgentSort::Sent => a.sent.cmp(&b.sent),
                AgentSort::Received => a.received.cmp(&b.received),
                AgentSort::Lost => a.lost.cmp(&b.lost),
            };
            let order = if query.descending {
                order.reverse()
            } else {
                order
            };
            order.then(a_at.cmp(b_at))
        };
        // The indexer is waiting, so sort no more than the page needs.
        let total = rows.len() as u64;
        let end = query
            .paging
            .offset
            .saturating_add(query.paging.rows() as u64);
        if end < total {
            rows.select_nth_unstable_by(end as usize, order);
            rows.truncate(end as usize);
        }
        rows.sort_unstable_by(order);
        let rows = query.paging.of(rows).map(|(row, _)| row.clone()).collect();
        Page { rows, total }
    }

    /// One agent's page, with its mailbox as it was at `at_ns`, by default the latest time.
    pub fn agent(&self, id: AgentId, at_ns: Option<u64>) -> Result<Option<AgentPage>, Error> {
        let index = self.indexer.index();
        let agents = &index.tables.agents;
        let Some(agent) = agents.rows.all().get(&id).cloned() else {
            return Ok(None);
        };
        let published = agents.published.get(&id).cloned().unwrap_or_default();
        let at_ns = at_ns.unwrap_or(index.rates.end_ns);
        drop(index);
        let mut selection = self.select(&Filter::default(), "");
        Ok(Some(AgentPage {
            agent,
            roles: self.roles_of(id)?,
            at_ns,
            mailbox: mailbox(&mut selection, cell_of(id), at_ns)?,
            partners: partners(&mut selection, cell_of(id))?,
            published,
        }))
    }
}

fn mailbox(selection: &mut Selection, cell: u64, at_ns: u64) -> io::Result<Page<MessageRow>> {
    const PENDING: u64 = Fate::Pending as u64;
    let (reader, mut numbers, mut total) = (&mut selection.reader, Vec::new(), 0);
    for chunk in reader.chunks() {
        let may_wait =
            chunk.may_have(FATE, &(PENDING..=PENDING)) || *chunk.bounds(SETTLED).end() > at_ns;
        if !may_wait || !chunk.may_have(TIME, &(0..=at_ns)) {
            continue;
        }
        let mut marks = vec![true; chunk.rows];
        reader.narrow(&chunk, RECEIVER, &(cell..=cell), &mut marks)?;
        reader.narrow(&chunk, TIME, &(0..=at_ns), &mut marks)?;
        let sent: Vec<_> = chunk.marked(&marks).collect();
        let (fates, times) = (reader.values(FATE, &sent)?, reader.values(SETTLED, &sent)?);
        for ((number, fate), settled_ns) in sent.into_iter().zip(fates).zip(times) {
            if fate == PENDING || (fate != Fate::Untracked as u64 && settled_ns > at_ns) {
                total += 1;
                numbers.extend((numbers.len() < INNER_ROWS).then_some(number));
            }
        }
    }
    let rows = selection.rows(&numbers)?;
    Ok(Page { rows, total })
}

fn partners(selection: &mut Selection, cell: u64) -> io::Result<Page<Partner>> {
    let mut counts = HashMap::<u64, [u64; 2]>::default();
    let (reader, mut senders) = (&mut selection.reader, Vec::new());
    for chunk in reader.chunks() {
        senders.resize(chunk.rows, 0);
        let buffer = &mut reader.buffer;
        chunk.zip(SENDER, &mut senders, buffer, |slot, it| *slot = it)?;
        let mut count = |partner, side: usize| counts.entry(partner).or_default()[side] += 1;
        chunk.zip(RECEIVER, &mut senders, buffer, |&mut sender, receiver| {
            if sender == cell && receiver != 0 {
                count(receiver, 0);
            }
            if receiver == cell {
                count(sender, 1);
            }
        })?;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|(cell, [sent, received])| (Reverse(sent + received), *cell));
    let partner = |&(cell, [sent, received]): &(u64, [u64; 2])| Partner {
        id: agent_in(cell),
        name: name_of(agent_in(cell), &selection.cast),
        sent,
        received,
    };
    Ok(Page {
        rows: counts.iter().take(INNER_ROWS).map(partner).collect(),
        total: counts.len() as u64,
    })
}
