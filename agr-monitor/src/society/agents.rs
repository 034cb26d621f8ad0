//! Who is alive, under what name, in which phase.

use std::collections::VecDeque;

use agr_core::{AgentId, Group, KernelId, Kind, Name, Origin, Outcome};
use foldhash::{HashMap, HashSet};

use super::names::Names;
use super::open::OpenMessages;
use super::{Fact, Society, View, tell, took_effect};
use crate::Entry;

/// So many of the latest to exit keep their names, for the sends that are refused because they did.
const DEPARTED_KEPT: usize = 4096;

/// A phase of an agent's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The first.
    Activate,
    /// The main one.
    Live,
    /// The last.
    End,
}

impl Phase {
    /// The phase that records of this kind begin and finish.
    pub fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Activate => Some(Self::Activate),
            Kind::Live => Some(Self::Live),
            Kind::End => Some(Self::End),
            _ => None,
        }
    }

    /// Its name in output.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Activate => Kind::Activate.name(),
            Self::Live => Kind::Live.name(),
            Self::End => Kind::End.name(),
        }
    }
}

/// An agent whose launch was seen. Cloning it allocates nothing.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct AgentInfo {
    /// Its id.
    pub id: AgentId,
    /// Its given name, else `Type-N`; with `#ID` added if that is taken. No other agent of the run has it.
    pub name: Name,
    /// Its type.
    #[serde(rename = "type")]
    pub type_name: Option<Name>,
    /// Whether it is internal, if the platform says.
    pub origin: Option<Origin>,
    /// Its kernel.
    pub kernel: KernelId,
    /// Who launched it.
    pub launcher: AgentId,
    /// When.
    pub entered_ns: u64,
    /// The woven phase that it is in.
    pub phase: Option<Phase>,
    /// Why it is gone, if it is.
    pub exit: Option<Outcome>,
    /// The first group that it joined.
    #[serde(skip)]
    pub home: Option<Group>,
}

#[derive(Debug, Default)]
pub(super) struct Agents {
    known: HashMap<AgentId, AgentInfo>,
    /// Those of `known` that have exited, oldest first.
    departed: VecDeque<AgentId>,
    /// How many more may depart before the next sweep.
    until_sweep: usize,
    names: Names,
}

impl Agents {
    pub fn get(&self, id: AgentId) -> Option<&AgentInfo> {
        self.known.get(&id)
    }

    pub fn name(&self, id: AgentId) -> Name {
        let agent = self.get(id);
        agent.map_or_else(|| Names::of_stranger(id), |agent| agent.name.clone())
    }

    pub fn alive(&self) -> impl Iterator<Item = &AgentInfo> {
        self.known.values().filter(|agent| agent.exit.is_none())
    }

    fn living(&mut self, id: AgentId) -> Option<&mut AgentInfo> {
        self.known.get_mut(&id).filter(|agent| agent.exit.is_none())
    }

    pub fn replace(&mut self, agents: impl IntoIterator<Item = AgentInfo>) {
        self.known.clear();
        self.known.extend(agents.into_iter().map(|it| (it.id, it)));
    }

    pub fn note_joining(&mut self, id: AgentId, group: &Group) {
        if let Some(agent) = self.living(id) {
            agent.home.get_or_insert_with(|| group.clone());
        }
    }

    fn set_phase(&mut self, id: AgentId, phase: Option<Phase>) {
        if let Some(agent) = self.living(id) {
            agent.phase = phase;
        }
    }

    /// Says whether the launch brought a new agent.
    fn admit(&mut self, launch: &Entry<'_>) -> bool {
        let (id, shape) = (launch.peer, launch.shape);
        if !took_effect(shape.outcome) || id == AgentId::HOST || self.known.contains_key(&id) {
            return false;
        }
        let given = launch.text.filter(|name| !name.is_empty());
        let agent = AgentInfo {
            id,
            name: self.names.assign(id, shape.label.as_deref(), given),
            type_name: shape.label.clone(),
            origin: shape.origin,
            kernel: shape.kernel,
            launcher: launch.agent,
            entered_ns: launch.time_ns(),
            phase: None,
            exit: None,
            home: None,
        };
        self.known.insert(id, agent);
        true
    }

    /// Notes an exit, and now and then forgets those who left long ago and have no open message.
    fn bury(&mut self, id: AgentId, open: &OpenMessages) {
        self.departed.push_back(id);
        if self.until_sweep > 0 {
            self.until_sweep -= 1;
            return;
        }
        let mut named = HashSet::default();
        let mut messages = 0;
        for message in open.iter() {
            named.extend([message.sender, message.peer]);
            messages += 1;
        }
        let mut old = self.departed.len().saturating_sub(DEPARTED_KEPT);
        self.departed.retain(|id| {
            let is_kept = old == 0 || named.contains(id);
            old = old.saturating_sub(1);
            if !is_kept {
                self.known.remove(id);
            }
            is_kept
        });
        // The wait pays for the sweep.
        self.until_sweep = DEPARTED_KEPT.max(messages / 4);
        self.known.shrink_to(4 * self.known.len());
    }
}

impl Society {
    #[inline(never)]
    pub(super) fn follow_life_cycle<V: View + ?Sized>(&mut self, entry: &Entry<'_>, view: &mut V) {
        let (kind, outcome) = (entry.shape.kind, entry.shape.outcome);
        let phase = Phase::of(kind);
        let has_entered = kind == Kind::Launch && self.agents.admit(entry);
        if phase.is_some() && outcome == Outcome::Begun {
            self.agents.set_phase(entry.agent, phase);
        }
        view.entry(entry, self);
        if has_entered && let Some(agent) = self.agents.get(entry.peer) {
            tell!(self, view, Fact::AgentEntered(agent));
        } else if phase.is_some() && outcome != Outcome::Begun {
            self.agents.set_phase(entry.agent, None);
        } else if kind == Kind::Exit && outcome != Outcome::Begun {
            self.exit(entry, view);
        }
    }

    fn exit<V: View + ?Sized>(&mut self, entry: &Entry<'_>, view: &mut V) {
        // In case its `retire` fell into a gap, or its platform has none.
        self.reorganize(entry, view);
        let Some(agent) = self.agents.living(entry.agent) else {
            return;
        };
        let outcome = entry.shape.outcome;
        (agent.phase, agent.exit) = (None, Some(outcome));
        if let Some(agent) = self.agents.get(entry.agent) {
            tell!(self, view, Fact::AgentLeft { agent, outcome });
        }
        self.agents.bury(entry.agent, &self.ledger.open);
    }
}
