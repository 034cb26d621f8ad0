//! Where each block of the recording is, and who may have a record in it.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;

use agr_core::AgentId;

use crate::Entry;
use crate::archive::store::{Extent, Spill};

#[derive(Clone)]
pub struct Block {
    pub offset: u64,
    /// The numbers of its records.
    pub records: Range<u64>,
    pub earliest_ns: u64,
    /// A bit for each agent's id, modulo their number.
    agents: Extent,
}

pub struct Blocks {
    limit: usize,
    blocks: VecDeque<Block>,
    /// Of the block that is being read. Its length is a power of two.
    agents: Vec<u8>,
    earliest_ns: u64,
}

/// The byte and the bit of an agent among so many bytes.
#[inline]
fn bit_of(agent: AgentId, bytes: usize) -> (usize, u8) {
    ((agent.0 / 8) as usize & (bytes - 1), 1 << (agent.0 % 8))
}

impl Block {
    pub fn may_have(&self, agent: AgentId) -> io::Result<bool> {
        let (byte, bit) = bit_of(agent, self.agents.len());
        Ok(self.agents.read(byte..byte + 1, &mut Vec::new())?[0] & bit != 0)
    }
}

impl Blocks {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            blocks: VecDeque::new(),
            agents: vec![0],
            earliest_ns: u64::MAX,
        }
    }

    pub fn begin(&mut self, entries: usize) {
        self.agents.clear();
        self.agents
            .resize((entries / 4).next_power_of_two().max(32), 0);
        self.earliest_ns = u64::MAX;
    }

    #[inline]
    pub fn note(&mut self, entry: &Entry<'_>) {
        let (byte, bit) = bit_of(entry.agent, self.agents.len());
        self.agents[byte] |= bit;
        self.earliest_ns = self.earliest_ns.min(entry.time_ns());
    }

    pub fn end(&mut self, offset: u64, records: Range<u64>, spill: &mut Spill) {
        if records.is_empty() {
            return;
        }
        if self.blocks.len() == self.limit {
            self.blocks.pop_front();
        }
        self.blocks.push_back(Block {
            offset,
            records,
            earliest_ns: self.earliest_ns,
            agents: spill.keep(&self.agents),
        });
    }

    /// The latest blocks, latest first, that have a record before that number and by that time.
    pub fn before(&self, record: u64, until_ns: u64, limit: usize) -> Vec<Block> {
        let end = self.blocks.partition_point(|it| it.records.start < record);
        let blocks = self.blocks.range(..end).rev();
        let blocks = blocks.filter(|it| it.earliest_ns <= until_ns);
        blocks.take(limit).cloned().collect()
    }
}
