//! The decisions of a filter.

use agr_core::{AgentId, Group, Kind};
use foldhash::HashSet;

use super::subject::Subject;
use super::{Filter, Unmatched};
use crate::{AgentInfo, Entry, Fact, Fate, Society, Tracked, View};

/// A [`Filter`] at work on one run.
///
/// It is a view, and must see each entry and fact before it is asked about them.
/// [`Filtered`](super::Filtered) does that for any view.
#[derive(Clone, Debug, Default)]
pub struct Matcher {
    filter: Filter,
    is_empty: bool,
    /// The agent that the filter names by id.
    by_id: Option<AgentId>,
    /// Those that it names by name or type.
    named: HashSet<AgentId>,
    /// Those whose type is its role.
    typecast: HashSet<AgentId>,
    /// The agents and groups in something that was kept.
    agents: HashSet<AgentId>,
    groups: HashSet<Group>,
    seen: Seen,
}

#[derive(Clone, Debug, Default)]
struct Seen {
    agent: bool,
    group: bool,
    role: bool,
    conversation: bool,
}

impl Matcher {
    /// A matcher that has seen nothing.
    pub fn new(filter: Filter) -> Self {
        let by_id = filter.agent.as_deref().and_then(|name| match name {
            "host" => Some(AgentId::HOST),
            _ => name
                .strip_prefix("agent#")
                .unwrap_or(name)
                .parse()
                .ok()
                .map(AgentId),
        });
        let is_empty = filter.is_empty();
        Self {
            filter,
            is_empty,
            by_id,
            ..Self::default()
        }
    }

    /// Its filter.
    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// Whether an agent meets the `agent` condition.
    pub fn names_agent(&self, id: AgentId) -> bool {
        self.filter.agent.is_none() || self.by_id == Some(id) || self.named.contains(&id)
    }

    /// Whether to keep an entry. Of a message's entries, a `fate` keeps the one that says it was received, refused or lost.
    pub fn keeps_entry(&self, entry: &Entry<'_>, society: &Society) -> bool {
        self.is_empty || self.keeps(&Subject::of_entry(entry, society))
    }

    /// Whether to keep a message, with the fate that it has now.
    pub fn keeps_message(&self, message: &Tracked) -> bool {
        self.is_empty || self.keeps(&Subject::of_message(message))
    }

    /// Whether to keep a fact. Notices are always kept.
    pub fn keeps_fact(&self, fact: &Fact<'_>, society: &Society) -> bool {
        match fact {
            Fact::AgentEntered(agent) | Fact::AgentLeft { agent, .. } => self.keeps_agent(agent.id),
            _ => self.is_empty || Subject::of_fact(fact, society).is_none_or(|it| self.keeps(&it)),
        }
    }

    /// Whether an agent is named and, if there are other conditions, has had a part in something kept.
    /// Ask at the end: a no can still become a yes.
    pub fn keeps_agent(&self, id: AgentId) -> bool {
        self.names_agent(id) && (!self.filter.narrows_agents() || self.agents.contains(&id))
    }

    /// Whether a group is named and, if there are other conditions, has had a part in something kept.
    /// Ask at the end: a no can still become a yes.
    pub fn keeps_group(&self, group: &Group) -> bool {
        self.filter.names_group(group)
            && (!self.filter.narrows_groups() || self.groups.contains(group))
    }

    /// The filter's names that nothing has had so far, whatever the other conditions.
    pub fn unmatched(&self) -> Vec<Unmatched> {
        let (filter, seen) = (&self.filter, &self.seen);
        let conversation = filter.conversation.map(|id| id.to_string());
        [
            ("agent", filter.agent.clone(), seen.agent),
            ("group", filter.group.clone(), seen.group),
            ("role", filter.role.clone(), seen.role),
            ("conversation", conversation, seen.conversation),
        ]
        .into_iter()
        .filter(|(.., was_seen)| !was_seen)
        .filter_map(|(what, name, _)| Some(Unmatched { what, name: name? }))
        .collect()
    }

    /// The agents that meet the `agent` condition, if there is one.
    pub(crate) fn named(&self) -> Vec<AgentId> {
        self.named.iter().copied().chain(self.by_id).collect()
    }

    /// The agents whose type stands in for the `role` where a message names none.
    pub(crate) fn typecast(&self) -> impl Iterator<Item = AgentId> {
        self.typecast.iter().copied()
    }

    /// Learns of an agent's name and type.
    pub(crate) fn meet(&mut self, agent: &AgentInfo) {
        let type_name = agent.type_name.as_deref();
        let wanted = self.filter.agent.as_deref();
        if wanted.is_some_and(|it| agent.name == it || type_name == Some(it)) {
            self.named.insert(agent.id);
        }
        if type_name.is_some() && type_name == self.filter.role.as_deref() {
            self.typecast.insert(agent.id);
            self.seen.role = true;
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Whether a message would be kept if it met the right fate.
    pub(super) fn may_keep(&self, message: &Tracked) -> bool {
        let fate = self.filter.fate;
        self.is_empty
            || self.keeps(&Subject {
                fate,
                ..Subject::of_message(message)
            })
    }

    fn keeps(&self, subject: &Subject<'_>) -> bool {
        let filter = &self.filter;
        filter.covers(subject.time_ns)
            && (filter.fate.is_none() || filter.fate == subject.fate)
            && (filter.conversation.is_none() || filter.conversation == subject.conversation)
            && (filter.agent.is_none() || self.has_agent(subject))
            && (filter.group.is_none() || self.has_group(subject))
            && (filter.role.is_none() || self.has_role(subject))
    }

    fn has_agent(&self, subject: &Subject<'_>) -> bool {
        subject
            .agents
            .iter()
            .flatten()
            .any(|id| self.names_agent(*id))
    }

    fn has_group(&self, subject: &Subject<'_>) -> bool {
        subject.group.is_some_and(|it| self.filter.names_group(it))
    }

    fn has_role(&self, subject: &Subject<'_>) -> bool {
        self.plays_role(subject, 0) || self.plays_role(subject, 1)
    }

    fn plays_role(&self, subject: &Subject<'_>, side: usize) -> bool {
        match (subject.roles[side], subject.agents[side]) {
            (Some(role), _) => self.filter.names_role(role),
            (None, Some(id)) => subject.conversation.is_some() && self.typecast.contains(&id),
            (None, None) => false,
        }
    }

    fn observe(&mut self, subject: &Subject<'_>) {
        self.seen.agent = self.seen.agent || self.has_agent(subject);
        self.seen.group = self.seen.group || self.has_group(subject);
        self.seen.role = self.seen.role || self.has_role(subject);
        self.seen.conversation |= subject.conversation == self.filter.conversation;
        if !self.keeps(subject) {
            return;
        }
        if self.filter.narrows_agents() {
            for (side, id) in subject.agents.into_iter().enumerate() {
                // Writing to a role's holder is not playing the role.
                if self.filter.role.is_none() || self.plays_role(subject, side) {
                    self.agents.extend(id);
                }
            }
        }
        let group = subject.group.filter(|_| self.filter.narrows_groups());
        if let Some(group) = group.filter(|group| !self.groups.contains(*group)) {
            self.groups.insert(group.clone());
        }
    }
}

impl View for Matcher {
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        if self.is_empty {
            return;
        }
        if entry.shape.kind == Kind::Launch
            && let Some(agent) = society.agent(entry.peer)
        {
            self.meet(agent);
        }
        self.observe(&Subject::of_entry(entry, society));
    }

    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        // A message counts once its fate is known; `finish` sees to those that stay pending.
        let is_early = fact.message().is_some_and(|it| it.fate == Fate::Pending);
        if !self.is_empty
            && !is_early
            && let Some(subject) = Subject::of_fact(fact, society)
        {
            self.observe(&subject);
        }
    }

    fn finish(&mut self, society: &Society) {
        if self.filter.fate == Some(Fate::Pending) {
            for message in society.open_messages() {
                self.observe(&Subject::of_message(message));
            }
        }
    }

    fn reads_messages(&self) -> bool {
        !self.is_empty
    }
}
