//! What an [`Archive`](super::Archive) answers.

use std::collections::BTreeMap;

use agr_core::{AgentId, KernelId, Name};
use serde::Serialize;

use crate::Grant;
use crate::recording::Finding;
use crate::views::{AgentRow, Edge, Gaps, LogLine, MessageRow, Node, Verdicts};

/// How much of the file the answers cover.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The part of the file that is indexed, from 0 to 1.
    pub fraction: f64,
    /// Whether all was indexed when the file was last looked at.
    pub caught_up: bool,
    /// Whether the seal was reached: no answer will change again.
    pub sealed: bool,
    /// The records indexed.
    pub records: u64,
    /// The latest time among them. A run starts at zero.
    pub end_ns: u64,
    /// What is missing from the run.
    pub gaps: Gaps,
    /// What is wrong with the file, for the first 100 findings. An unsealed or cut end is not among
    /// them, since the file may be growing.
    pub damage: Vec<Finding>,
    /// What no longer fits in the index.
    pub forgotten: Forgotten,
    /// Why indexing stopped for good, if it did.
    pub failure: Option<String>,
}

/// The oldest things of a very long run, which the summary still counts and the file still holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Forgotten {
    /// Messages.
    pub messages: u64,
    /// Agents that have exited. They go by `agent#ID`.
    pub agents: u64,
    /// Groups that are gone. They still count in their pattern's statistics.
    pub groups: u64,
}

/// A stretch of a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Page<T> {
    /// Its rows.
    pub rows: Vec<T>,
    /// The rows of the whole list.
    pub total: u64,
}

// Not derived, which would ask for a default row.
impl<T> Default for Page<T> {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            total: 0,
        }
    }
}

/// What happened in each of some equal stretches of time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rates {
    /// The length of each stretch: 1, 2 or 5 times a power of ten.
    pub width_ns: u64,
    /// The stretches, in order and with none left out. The last may not be over.
    pub buckets: Vec<Bucket>,
}

/// What happened in one stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Bucket {
    /// When it starts.
    pub start_ns: u64,
    /// Messages sent.
    pub sent: u64,
    /// Messages taken.
    pub received: u64,
    /// Messages that left a mailbox unread.
    pub lost: u64,
    /// Messages refused.
    pub refused: u64,
    /// Requests that timed out.
    pub timed_out: u64,
    /// Role requests granted.
    pub roles_accepted: u64,
    /// Role requests refused.
    pub roles_rejected: u64,
    /// Agents alive at its end.
    pub agents_alive: u64,
}

/// A page of the log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Events {
    /// Its lines, oldest first.
    pub lines: Vec<LogLine>,
    /// What to give as [`before`](super::EventQuery::before) for the page before it, if there may be one.
    pub earlier: Option<u64>,
}

/// Consecutive messages and their agents, for a sequence diagram.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Window {
    /// The messages, in the order of sending.
    pub rows: Vec<MessageRow>,
    /// How many that the filter keeps come before them: the window's [position](super::Anchor::Position).
    pub before: u64,
    /// How many come after them.
    pub after: u64,
    /// Their senders and receivers, by id. The host is one if it took part.
    pub agents: Vec<Lifeline>,
}

/// An agent in a [`Window`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Lifeline {
    /// Its name, type, origin, entry and exit.
    pub agent: AgentRow,
    /// The first 100 roles that it held between the window's first and last sending, as they were granted.
    pub roles: Page<Tenure>,
}

/// One role, for as long as one agent held it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tenure {
    /// The group's kernel.
    pub kernel: KernelId,
    /// The group's community.
    pub community: Name,
    /// The group.
    pub group: Name,
    /// The role.
    pub role: Name,
    /// On what grounds it was granted.
    pub how: Grant,
    /// When.
    pub since_ns: u64,
    /// When it was released, if it was.
    pub until_ns: Option<u64>,
}

/// A group at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GroupAt {
    /// Its kernel.
    pub kernel: KernelId,
    /// Its community.
    pub community: Name,
    /// Its name.
    pub name: Name,
    /// How many agents hold a role in it.
    pub members: u64,
    /// The first 100 holders of each role, longest-standing first.
    pub roles: BTreeMap<Name, Page<Holder>>,
}

/// An agent in a role.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Holder {
    /// Its id.
    pub id: AgentId,
    /// Its name.
    pub name: Name,
    /// When it was granted the role.
    pub since_ns: u64,
}

/// The role requests of one group's name, or of all the names of one pattern, on any kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GroupStatistics {
    /// The community.
    pub community: Name,
    /// The group's name; the pattern if groups are rolled up and several have it.
    pub name: Name,
    /// The name with `*` for each number in it.
    pub pattern: Name,
    /// How many names the row stands for.
    pub groups: u64,
    /// Times that one was made.
    pub created: u64,
    /// Times that one was destroyed or left empty.
    pub destroyed: u64,
    /// The requests for all roles.
    #[serde(flatten)]
    pub verdicts: Verdicts,
    /// The requests for each of the first 64 roles asked for.
    pub roles: BTreeMap<Name, Verdicts>,
}

/// The heaviest part of the conversation graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Network {
    /// The ends of its edges.
    pub nodes: Vec<Node>,
    /// The edges with the most messages, in the order of their senders and then their receivers.
    pub edges: Vec<Edge>,
    /// The other edges. If `is_exact` is not set, there are at least so many.
    pub edges_left_out: u64,
    /// The messages on those.
    pub messages_left_out: u64,
    /// Whether every edge was weighed. If there were too many, one that is left out may be heavier
    /// than one that is shown. The figures on an edge are always exact.
    pub is_exact: bool,
}

/// All about one agent but its log, which [`Archive::events`](super::Archive::events) gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AgentPage {
    /// Its facts, over the whole run.
    pub agent: AgentRow,
    /// The last 100 roles that it was granted, in that order.
    pub roles: Page<Tenure>,
    /// The moment of `mailbox`. A message's age is this less its `time_ns`.
    pub at_ns: u64,
    /// The oldest 100 messages that were unread then. Those that a gap made untracked are left out.
    pub mailbox: Page<MessageRow>,
    /// The 100 agents with which it exchanged the most messages, most first.
    pub partners: Page<Partner>,
    /// The latest value of each of the first 64 keys that it published.
    pub published: Vec<Published>,
}

/// An agent with which another exchanged messages, whatever their fate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Partner {
    /// Its id.
    pub id: AgentId,
    /// Its name.
    pub name: Name,
    /// Messages sent to it.
    pub sent: u64,
    /// Messages that it sent.
    pub received: u64,
}

/// A value that an agent published about itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Published {
    /// Its key.
    pub key: Name,
    /// The value.
    pub value: String,
    /// When it was published.
    pub time_ns: u64,
}
