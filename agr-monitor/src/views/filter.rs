//! Which part of a run a query is about.

use std::fmt;

use agr_core::{Group, MessageId};

use crate::Fate;

/// Which part of a run to look at. A thing must meet every condition that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// An agent's name, type or id. It may be on either side of a message.
    pub agent: Option<String>,
    /// A group's `name` or `community/name`.
    pub group: Option<String>,
    /// A role. Where a message names none, its agents' types stand in.
    pub role: Option<String>,
    /// The id of a conversation's first message.
    pub conversation: Option<MessageId>,
    /// The fate of a message.
    pub fate: Option<Fate>,
    /// The earliest time. A message's time is that of its sending.
    pub since_ns: Option<u64>,
    /// The latest time, included.
    pub until_ns: Option<u64>,
}

impl Filter {
    /// Whether it lets everything through.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a group meets the `group` condition.
    pub fn names_group(&self, group: &Group) -> bool {
        self.group.as_deref().is_none_or(|wanted| {
            let within = wanted.strip_prefix(group.community.as_str());
            group.name == wanted || within.and_then(|it| it.strip_prefix('/')) == Some(&group.name)
        })
    }

    /// Whether a role meets the `role` condition.
    pub fn names_role(&self, role: &str) -> bool {
        self.role.as_deref().is_none_or(|wanted| wanted == role)
    }

    /// Whether a time is in range.
    pub fn covers(&self, time_ns: u64) -> bool {
        (self.since_ns.unwrap_or(0)..=self.until_ns.unwrap_or(u64::MAX)).contains(&time_ns)
    }

    /// Whether it asks more of an agent than its name.
    pub(super) fn narrows_agents(&self) -> bool {
        self.group.is_some() || self.narrows_both()
    }

    pub(super) fn narrows_groups(&self) -> bool {
        self.agent.is_some() || self.narrows_both()
    }

    fn narrows_both(&self) -> bool {
        let is_timed = self.since_ns.is_some() || self.until_ns.is_some();
        is_timed || self.role.is_some() || self.conversation.is_some() || self.fate.is_some()
    }
}

/// A name in a [`Filter`] that nothing in the run had: most likely a typing mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmatched {
    /// `agent`, `group`, `role` or `conversation`.
    pub what: &'static str,
    /// The name as given.
    pub name: String,
}

impl fmt::Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no {} {:?} in this run", self.what, self.name)
    }
}
