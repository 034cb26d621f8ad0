//! What an [`Archive`](super::Archive) can be asked.

use agr_core::{AgentId, MessageId};

use crate::views::Filter;

/// The most rows in one answer. A higher `limit` counts as this.
pub const ROW_LIMIT: usize = 10_000;

/// A stretch of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Paging {
    /// How many rows to skip.
    pub offset: u64,
    /// How many to give, [`ROW_LIMIT`] at most. The default is 100.
    pub limit: usize,
}

impl Default for Paging {
    fn default() -> Self {
        Self::first(100)
    }
}

impl Paging {
    /// The start of a list.
    pub fn first(limit: usize) -> Self {
        Self { offset: 0, limit }
    }

    pub(super) fn rows(self) -> usize {
        self.limit.min(ROW_LIMIT)
    }

    pub(super) fn of<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        let offset = usize::try_from(self.offset).unwrap_or(usize::MAX);
        all.into_iter().skip(offset).take(self.rows())
    }
}

/// A page of the message table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MessageQuery {
    /// Which messages.
    pub filter: Filter,
    /// Text to find in an agent's name, a role, the group's name, the label or the content. The case of ASCII letters is ignored.
    pub search: String,
    /// The column to sort by. Equal rows stay in the order of sending.
    pub sort: MessageSort,
    /// Whether the greatest come first.
    pub descending: bool,
    /// Which rows.
    pub paging: Paging,
}

/// A column of the message table. Rows with nothing in it come last, in either direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MessageSort {
    /// The order of sending.
    #[default]
    Time,
    /// The time from a request to its reply.
    Latency,
    /// The sender's name.
    Sender,
    /// The receiver's name.
    Receiver,
    /// The message's type.
    Label,
    /// The fate, in the order of [`Fate::ALL`](crate::Fate::ALL).
    Fate,
}

/// Where a [`Window`](super::Window) lies among the messages that a filter keeps. One that would
/// pass the last message ends there instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Anchor {
    /// It starts after so many of them.
    Position(u64),
    /// It starts with the first that was sent at this time or later.
    Time(u64),
    /// It has this message in its middle; if there is none, it starts with the first.
    Message(MessageId),
    /// It ends with the last.
    #[default]
    Tail,
}

/// A page of the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventQuery {
    /// Whose log; by default everyone's.
    pub agent: Option<AgentId>,
    /// The time at which the page ends; by default the latest.
    pub until_ns: Option<u64>,
    /// The [`earlier`](super::Events::earlier) of the page that follows this one.
    pub before: Option<u64>,
    /// How many records, [`ROW_LIMIT`] at most. The default is 100. A record may bring several lines.
    pub limit: usize,
}

impl Default for EventQuery {
    fn default() -> Self {
        Self {
            agent: None,
            until_ns: None,
            before: None,
            limit: Paging::default().limit,
        }
    }
}

/// A page of the groups that existed at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OrganizationQuery {
    /// The moment; by default the latest.
    pub at_ns: Option<u64>,
    /// Its `agent`, `group` and `role` choose among the roles held. The rest is ignored.
    pub filter: Filter,
    /// Which groups.
    pub paging: Paging,
}

/// A page of role statistics.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GroupQuery {
    /// Whether groups whose names differ only in their numbers share a row, such as `contract-*`.
    pub roll_up: bool,
    /// Only the groups of this [pattern](super::GroupStatistics::pattern).
    pub pattern: Option<String>,
    /// Text to find in `community/name`. The case of ASCII letters is ignored.
    pub search: String,
    /// Which rows.
    pub paging: Paging,
}

/// A page of the list of agents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AgentQuery {
    /// Text to find in the name, the type or a role. The case of ASCII letters is ignored.
    pub search: String,
    /// The column to sort by. Equal rows stay in the order of appearance.
    pub sort: AgentSort,
    /// Whether the greatest come first.
    pub descending: bool,
    /// Which rows.
    pub paging: Paging,
}

/// A column of the list of agents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AgentSort {
    /// The order of appearance.
    #[default]
    Entered,
    /// The name.
    Name,
    /// Messages sent.
    Sent,
    /// Messages taken.
    Received,
    /// Messages that left its mailbox unread.
    Lost,
}
