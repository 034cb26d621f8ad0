//! The accountability log: who did what, in which role, and what was done to them.

mod activity;
mod line;
#[cfg(test)]
mod tests;

use agr_core::{AgentId, Group, Kind, Outcome, Role};
use foldhash::HashMap;

pub(crate) use activity::Activity;
pub use line::{Happening, LogLine};

use super::{Filter, Matcher};
use crate::society::{took_effect, was_refused};
use crate::{Ending, Entry, Fact, Grant, Notice, Phase, Place, Society, Tracked, View};

/// Hands each line to `L` as it happens, and itself remembers only what is alive.
///
/// Under a filter's `agent` it also has others' lines that launch, kill or restart that agent, or
/// discard what it sent.
#[derive(Clone, Debug)]
pub struct Log<L = Vec<LogLine>> {
    matcher: Matcher,
    lines: L,
    activities: HashMap<AgentId, Activity>,
    /// A line that ends a request, until the society says how.
    ending: Option<LogLine>,
    /// Who is destroying roles, during the latest entry.
    destroyer: Option<AgentId>,
}

impl Default for Log {
    fn default() -> Self {
        Self::new(Filter::default())
    }
}

impl Log {
    /// Collects the lines that `filter` keeps.
    pub fn new(filter: Filter) -> Self {
        Self::streaming(filter, Vec::new())
    }

    /// The lines so far, in causal order.
    pub fn lines(&self) -> &[LogLine] {
        &self.lines
    }
}

impl<L: Extend<LogLine>> Log<L> {
    /// Hands the lines that `filter` keeps to `lines`, such as a [`RowWriter`](crate::render::RowWriter).
    pub fn streaming(filter: Filter, lines: L) -> Self {
        Self {
            matcher: Matcher::new(filter),
            lines,
            activities: HashMap::default(),
            ending: None,
            destroyer: None,
        }
    }

    /// Gives back what took the lines.
    pub fn into_lines(self) -> L {
        self.lines
    }

    /// The line of an entry, with what only the agent's earlier entries can tell.
    fn line(&mut self, entry: &Entry<'_>, society: &Society) -> LogLine {
        let mut line = line_of(entry, society);
        let kind = entry.shape.kind;
        if kind == Kind::Exit {
            self.activities.remove(&entry.agent);
        } else if self.matcher.names_agent(entry.agent) {
            let activity = self.activities.entry(entry.agent).or_default();
            match kind {
                Kind::Receive if took_effect(entry.shape.outcome) => activity.handle(Some(&line)),
                Kind::Action | Kind::Event | Kind::Publish => activity.place(&mut line, entry),
                _ if Phase::of(kind).is_some() => activity.handle(None),
                _ => {}
            }
            if kind == Kind::Action || Phase::of(kind).is_some() {
                line.duration_ns = activity.time(entry);
            }
        }
        line
    }

    /// An action's role is in no record, so the matcher cannot judge it.
    fn keeps_action(&self, line: &LogLine) -> bool {
        let filter = self.matcher.filter();
        let group = line.community.as_ref().zip(line.group.as_ref());
        filter.covers(line.time_ns)
            && filter.fate.is_none()
            && filter.conversation.is_none()
            && (filter.role.is_none() || line.roles.iter().any(|role| filter.names_role(role)))
            && (filter.group.is_none()
                || group.is_some_and(|(c, g)| filter.names_group(&Group::named(c, g))))
    }

    /// The line of something done to an agent.
    fn line_of_fact(&self, fact: &Fact<'_>, society: &Society) -> Option<LogLine> {
        let in_role = |what, agent, role: &Role| {
            let mut line = LogLine::new(what, agent, society);
            line.roles.push(role.name.clone());
            line.set_group(&role.group);
            line
        };
        Some(match *fact {
            Fact::RoleGranted {
                agent,
                role,
                how: Grant::Succession,
                ..
            } => in_role(Happening::MadeManager, agent, role),
            Fact::RoleReleased { agent, role, .. } => {
                let peer = Some(society.name(self.destroyer?));
                LogLine {
                    peer,
                    ..in_role(Happening::LostRole, agent, role)
                }
            }
            Fact::LateReply { request, .. } => {
                let mut line = LogLine::new(Happening::LateReply, request.sender, society);
                line.join(request, true, society);
                LogLine {
                    duration_ns: request.late_ns(),
                    ..line
                }
            }
            _ => return None,
        })
    }
}

impl<L: Extend<LogLine>> View for Log<L> {
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        self.matcher.entry(entry, society);
        let (kind, outcome) = (entry.shape.kind, entry.shape.outcome);
        self.destroyer = destroys_roles(kind).then_some(entry.agent);
        let affected = affected_by(entry, society);
        if !self.matcher.names_agent(entry.agent)
            && !affected.is_some_and(|id| self.matcher.names_agent(id))
        {
            return;
        }
        let line = self.line(entry, society);
        let is_kept = match kind {
            Kind::Action | Kind::Event | Kind::Publish => self.keeps_action(&line),
            _ => self.matcher.keeps_entry(entry, society),
        };
        let request = match kind {
            Kind::Receive if took_effect(outcome) => society.message(entry.answers),
            Kind::GiveUp if outcome != Outcome::Begun => society.message(entry.message),
            _ => None,
        };
        match request.and_then(|request| request.ending) {
            _ if !is_kept => {}
            Some(Ending::Pending) => self.ending = Some(line),
            _ => self.lines.extend([line]),
        }
    }

    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        self.matcher.fact(fact, society);
        match *fact {
            Fact::RoleGranted { agent, role, .. } if self.matcher.names_agent(agent) => {
                self.activities.entry(agent).or_default().grant(&role.name);
            }
            Fact::RoleReleased { agent, role, .. } => {
                self.activities
                    .entry(agent)
                    .and_modify(|activity| activity.release(&role.name));
            }
            Fact::Ended(request) => self.lines.extend(self.ending.take().map(|line| {
                LogLine {
                    ending: request.ending,
                    why: request.why,
                    duration_ns: request
                        .ended_ns()
                        .map(|ended| ended.saturating_sub(request.time_ns)),
                    ..line
                }
            })),
            Fact::Notice(Notice::Gap { .. }) => {
                self.activities.values_mut().for_each(Activity::lose_track);
                if self.matcher.filter().covers(society.now_ns()) {
                    self.lines
                        .extend([LogLine::new(Happening::Gap, AgentId::HOST, society)]);
                }
            }
            _ => {}
        }
        let line = self.line_of_fact(fact, society);
        let is_kept = |line: &LogLine| {
            self.matcher.names_agent(line.agent_id) && self.matcher.keeps_fact(fact, society)
        };
        self.lines.extend(line.filter(is_kept));
    }

    fn needs(&self) -> Option<&Filter> {
        Some(self.matcher.filter())
    }
}

pub(crate) fn destroys_roles(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::DestroyRole | Kind::DestroyGroup | Kind::DestroyCommunity
    )
}

/// The other agent in whose log an entry's line belongs.
pub(crate) fn affected_by(entry: &Entry<'_>, society: &Society) -> Option<AgentId> {
    match entry.shape.kind {
        Kind::Launch | Kind::Kill | Kind::Restart => entry.peer.some(),
        Kind::Discard => society.message(entry.message).map(|message| message.sender),
        _ => None,
    }
}

fn line_of(entry: &Entry<'_>, society: &Society) -> LogLine {
    let shape = entry.shape;
    let is_send = matches!(shape.kind, Kind::Send | Kind::Request);
    // Zero is the host only where there must be a peer.
    let has_peer = entry.peer.some().is_some()
        || (is_send && took_effect(shape.outcome) && entry.message.some().is_some());
    // No line of the user's calls for an exit, or for the clearing up that is part of it.
    let has_caller = match shape.kind {
        Kind::Exit => false,
        Kind::Retire | Kind::Discard | Kind::GiveUp => {
            shape.function.as_deref() != Some(Kind::Exit.name())
        }
        _ => true,
    };
    let mut line = LogLine {
        roles: shape.role.iter().cloned().collect(),
        function: shape.function.clone(),
        outcome: (shape.kind != Kind::Event).then_some(shape.outcome),
        peer: has_peer.then(|| society.name(entry.peer)),
        peer_role: shape.peer_role.clone(),
        label: shape.label.clone(),
        text: entry.text.map(str::to_owned),
        message: entry.message.some(),
        conversation: entry.conversation.some(),
        answers: entry.answers.some(),
        cause: entry.cause.some(),
        file: shape.file.clone().filter(|_| has_caller),
        line: shape.line.filter(|_| has_caller),
        ..LogLine::new(Happening::Did(shape.kind), entry.agent, society)
    };
    match entry.place.map(AsRef::as_ref) {
        Some(Place::Group(group)) => line.set_group(group),
        Some(Place::Community(community)) => line.community = Some(community.clone()),
        None => {}
    }
    let message = society.message(entry.message).filter(|_| !is_send);
    if let Some(message) = message {
        line.join(
            message,
            matches!(shape.kind, Kind::GiveUp | Kind::Refuse),
            society,
        );
    }
    let is_refused_request = match shape.kind {
        Kind::Request => was_refused(shape.outcome),
        Kind::Refuse => message.is_some_and(|message| message.ending == Some(Ending::Pending)),
        _ => false,
    };
    line.ending = is_refused_request.then_some(Ending::Failed);
    line
}

impl LogLine {
    fn set_group(&mut self, group: &Group) {
        (self.community, self.group) = (Some(group.community.clone()), Some(group.name.clone()));
    }

    /// Fills in what only a message's sending says.
    fn join(&mut self, message: &Tracked, is_sender: bool, society: &Society) {
        let peer = if is_sender {
            message.receiver()
        } else {
            Some(message.sender)
        };
        self.peer = peer.map(|id| society.name(id));
        (self.message, self.conversation) = (message.id.some(), message.conversation.some());
        self.answers = self.answers.or(message.answers.some());
        if let Some(group) = message.group() {
            self.set_group(group);
        }
        if let Some(sent) = message.shape() {
            let (own, other) = if is_sender {
                (&sent.role, &sent.peer_role)
            } else {
                (&sent.peer_role, &sent.role)
            };
            if self.roles.is_empty() {
                self.roles.extend(own.clone());
            }
            self.peer_role.clone_from(other);
            self.label = self.label.take().or_else(|| sent.label.clone());
        }
    }
}
