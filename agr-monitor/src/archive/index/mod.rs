//! What an archive keeps of a run, and the fold that builds it.

mod blocks;
mod cast;
mod groups;
pub mod messages;
mod rates;
pub mod remarks;
pub mod tenures;

use std::path::PathBuf;

use agr_core::{AgentId, Family, Kind, Outcome};

pub use cast::Cast;

use super::Forgotten;
use super::store::{Spill, TableLimits};
use crate::recording::{Recording, Upcoming};
use crate::{Entry, Fact, Fold, Notice, Society, View};

/// How much an index keeps. `docs/archive.md` states these.
#[derive(Clone, Copy)]
pub struct Limits {
    pub table: TableLimits,
    pub departed_agents: usize,
    pub gone_groups: usize,
    pub blocks: usize,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        table: TableLimits {
            chunk_rows: 1 << 14,
            drafts: 3,
            chunks: 1 << 14,
            patches: 1 << 18,
            glossary_items: 1 << 14,
        },
        departed_agents: 100_000,
        gone_groups: 10_000,
        blocks: 200_000,
    };
}

/// An agent in a table's cell, where zero is nobody.
#[inline]
pub fn cell_of(agent: AgentId) -> u64 {
    agent.0.wrapping_add(1)
}

#[inline]
pub fn agent_in(cell: u64) -> AgentId {
    AgentId(cell.wrapping_sub(1))
}

pub struct Index {
    /// The file, as far as it is indexed or further.
    pub recording: Recording,
    pub society: Society,
    pub rates: rates::Samples,
    pub tables: Tables,
}

/// The part of an index that is a view.
pub struct Tables {
    pub spill: Spill,
    pub blocks: blocks::Blocks,
    pub messages: messages::Messages,
    pub tenures: tenures::Tenures,
    pub remarks: remarks::Remarks,
    pub agents: cast::Directory,
    pub groups: groups::Tallies,
}

impl Index {
    pub fn new(recording: Recording, limits: Limits) -> Self {
        let path = std::path::absolute(recording.path()).unwrap_or_default();
        let tables = Tables {
            spill: Spill::new(path.parent().map(PathBuf::from).unwrap_or_default()),
            blocks: blocks::Blocks::new(limits.blocks),
            messages: messages::Messages::new(limits.table),
            tenures: tenures::Tenures::new(limits.table),
            remarks: remarks::Remarks::new(limits.table),
            agents: cast::Directory::new(limits.departed_agents),
            groups: groups::Tallies::new(limits.gone_groups),
        };
        Self {
            recording,
            society: Society::new(),
            rates: rates::Samples::new(),
            tables,
        }
    }

    /// Takes the frame that `feed` hands it.
    pub fn add(&mut self, frame: Upcoming, feed: impl FnOnce(&mut Self)) {
        self.tables.blocks.begin(frame.entries);
        let before = self.records();
        feed(self);
        let records = before + 1..self.records() + 1;
        let Tables { blocks, spill, .. } = &mut self.tables;
        blocks.end(frame.offset, records, spill);
    }

    /// How many records it has seen. They are numbered from 1.
    pub fn records(&self) -> u64 {
        self.society.counts().records
    }

    pub fn forgotten(&self) -> Forgotten {
        Forgotten {
            messages: self.tables.messages.table.forgotten(),
            agents: self.tables.agents.forgotten,
            groups: self.tables.groups.forgotten,
        }
    }
}

impl Fold for Index {
    #[inline]
    fn entry(&mut self, entry: &Entry<'_>) {
        self.rates.reach(entry.time_ns(), self.society.counts());
        self.society.feeding(&mut self.tables).entry(entry);
    }

    fn notice(&mut self, notice: Notice) {
        self.society.feeding(&mut self.tables).notice(notice);
    }
}

impl View for Tables {
    #[inline]
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        self.blocks.note(entry);
        self.agents.entry(entry, society);
        self.remarks.entry(entry, society, &mut self.spill);
        match entry.shape.kind {
            _ if entry.shape.outcome == Outcome::Begun => {}
            Kind::Send | Kind::Request => self.messages.send(entry, &mut self.spill),
            kind if kind.family() == Family::Organization => self.groups.entry(entry),
            _ => {}
        }
    }

    #[inline(always)]
    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        self.agents.fact(fact, society);
        self.remarks.fact(fact, society, &mut self.spill);
        if fact.message().is_some() {
            self.messages.fact(fact, &mut self.spill);
        } else {
            self.tenures.fact(fact, society, &mut self.spill);
            self.groups.fact(fact);
        }
    }

    // The table takes shapes and places from the entries.
    fn reads_messages(&self) -> bool {
        false
    }
}
