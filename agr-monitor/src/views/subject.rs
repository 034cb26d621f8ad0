//! What a filter looks at.

use agr_core::{AgentId, Group, Kind, MessageId, Name};

use crate::society::{took_effect, was_refused};
use crate::{Entry, Fact, Fate, Society, Tracked};

/// What an entry, a message or a fact is about.
#[derive(Default)]
pub(super) struct Subject<'a> {
    pub time_ns: u64,
    pub agents: [Option<AgentId>; 2],
    pub group: Option<&'a Group>,
    pub roles: [Option<&'a Name>; 2],
    /// Set for messages alone.
    pub conversation: Option<MessageId>,
    pub fate: Option<Fate>,
}

impl<'a> Subject<'a> {
    pub fn of_message(message: &'a Tracked) -> Self {
        let shape = message.shape();
        Self {
            time_ns: message.time_ns,
            agents: [Some(message.sender), message.receiver()],
            group: message.group(),
            roles: shape.map_or([None; 2], |it| [it.role.as_ref(), it.peer_role.as_ref()]),
            conversation: Some(message.conversation),
            fate: Some(message.fate),
        }
    }

    pub fn of_entry(entry: &'a Entry<'_>, society: &'a Society) -> Self {
        let (shape, time_ns) = (entry.shape, entry.time_ns());
        let is_send = matches!(shape.kind, Kind::Send | Kind::Request);
        let fate = match shape.kind {
            Kind::Receive if took_effect(shape.outcome) => Some(Fate::Received),
            Kind::Discard => Some(Fate::Lost),
            Kind::Refuse => Some(Fate::Refused),
            _ => (is_send && was_refused(shape.outcome)).then_some(Fate::Refused),
        };
        // What follows a send names little more than the message.
        if !is_send && let Some(message) = society.message(entry.message) {
            return Self {
                time_ns,
                fate,
                ..Self::of_message(message)
            };
        }
        let is_to_host = is_send && took_effect(shape.outcome) && entry.message.some().is_some();
        Self {
            time_ns,
            agents: [
                Some(entry.agent),
                entry.peer.some().or(is_to_host.then_some(AgentId::HOST)),
            ],
            group: entry.group(),
            roles: [shape.role.as_ref(), shape.peer_role.as_ref()],
            conversation: is_send.then_some(entry.conversation),
            fate,
        }
    }

    /// Nothing for an agent's entry or exit, or a notice.
    pub fn of_fact(fact: &Fact<'a>, society: &Society) -> Option<Self> {
        let (agent, group, role) = match *fact {
            Fact::GroupCreated { group, by, .. } | Fact::GroupDissolved { group, by, .. } => {
                (by, group, None)
            }
            Fact::RoleGranted { agent, role, .. } | Fact::RoleReleased { agent, role, .. } => {
                (agent, &role.group, Some(&role.name))
            }
            _ => return fact.message().map(Self::of_message),
        };
        Some(Self {
            time_ns: society.now_ns(),
            agents: [Some(agent), None],
            group: Some(group),
            roles: [role, None],
            ..Self::default()
        })
    }
}
