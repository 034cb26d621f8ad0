//! The nodes of the conversation graph.

use agr_core::{AgentId, Group, Name, Origin};
use serde::Serializer;

use crate::Society;

const GROUPS_PER_NODE: usize = 3;

/// One end of an edge.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Node {
    /// What to call it.
    pub name: Name,
    /// What it stands for.
    pub kind: NodeKind,
    /// An agent's id.
    pub agent: Option<AgentId>,
    /// An agent's type.
    #[serde(rename = "type")]
    pub type_name: Option<Name>,
    /// Whether an agent is internal.
    pub origin: Option<Origin>,
    /// The first three groups in which a role was used.
    #[serde(serialize_with = "as_texts")]
    pub groups: Vec<Group>,
    /// Whether it was used in others too.
    pub more_groups: bool,
}

/// What a [`Node`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    /// The program around the agents.
    Host,
    /// One agent.
    Agent,
    /// A role of that name in any group, or an agent type where a message names no role.
    Role,
    /// The agents whose first group has this name, or this [pattern](super::group_pattern).
    Group,
    /// The far end of sends that were refused before a receiver was found.
    Nobody,
    /// Whoever the run does not tell of.
    Unknown,
}

/// In the order of output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    Agent(AgentId),
    Role(Name),
    /// Nothing for the agents that have joined none.
    Group(Option<Name>),
    /// With the role that was addressed.
    Nobody(Option<Name>),
    Unknown,
}

impl Node {
    pub(super) fn new(key: &Key, society: &Society) -> Self {
        let (kind, name, agent) = match key {
            Key::Agent(AgentId::HOST) => (NodeKind::Host, society.name(AgentId::HOST), None),
            Key::Agent(id) => (NodeKind::Agent, society.name(*id), Some(*id)),
            Key::Role(role) => (NodeKind::Role, role.clone(), None),
            Key::Group(Some(group)) => (NodeKind::Group, group.clone(), None),
            Key::Group(None) => (NodeKind::Group, "(no group)".into(), None),
            Key::Nobody(None) => (NodeKind::Nobody, "(nobody)".into(), None),
            Key::Nobody(Some(role)) => {
                (NodeKind::Nobody, format!("(nobody as {role})").into(), None)
            }
            Key::Unknown => (NodeKind::Unknown, "(unknown)".into(), None),
        };
        let info = agent.and_then(|id| society.agent(id));
        Self {
            name,
            kind,
            agent,
            type_name: info.and_then(|it| it.type_name.clone()),
            origin: info.and_then(|it| it.origin),
            groups: Vec::new(),
            more_groups: false,
        }
    }

    pub(super) fn note(&mut self, group: &Group) {
        if !self.more_groups && !self.groups.contains(group) {
            match self.groups.len() {
                GROUPS_PER_NODE => self.more_groups = true,
                _ => self.groups.push(group.clone()),
            }
        }
    }
}

fn as_texts<S: Serializer>(groups: &[Group], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(groups.iter().map(Group::to_string))
}
