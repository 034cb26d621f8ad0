//! The agents of a run: all that live, and the latest to have left.

use std::collections::VecDeque;
use std::sync::Arc;

use agr_core::{AgentId, Kind, MessageId, Outcome};
use foldhash::{HashMap, HashSet};
use parking_lot::RwLock;

use crate::archive::Published;
use crate::views::{Agents, Filter, Matcher};
use crate::{AgentInfo, Entry, Fact, Phase, Society, View};

const KEYS_PER_AGENT: usize = 64;
const ROLES_PER_AGENT: usize = 64;
/// Three phases that begin and end, an exit, and one to spare.
const TURNS_PER_AGENT: usize = 8;

/// Who the agents are. It has its own lock, which the indexer takes only when an agent's life takes
/// a turn, so that a long query can look names up as it goes.
#[derive(Clone, Default)]
pub struct Cast(Arc<RwLock<HashMap<AgentId, Life>>>);

struct Life {
    info: AgentInfo,
    /// How many messages had been sent when it joined its first group.
    home_since: u64,
    turns: Vec<Turn>,
}

/// The beginning or the end of a phase.
#[derive(Clone, Copy)]
pub struct Turn {
    /// The first record that it holds for.
    record: u64,
    pub phase: Option<Phase>,
    /// The last message received before it, which is not being handled after it.
    pub cause: MessageId,
}

impl Cast {
    /// The agent, with the group that it joined first, if its launch was seen.
    pub fn info(&self, id: AgentId) -> Option<AgentInfo> {
        Some(self.0.read().get(&id)?.info.clone())
    }

    /// The number of the first message that it could send from its first group.
    pub fn home_since(&self, id: AgentId) -> u64 {
        self.0.read().get(&id).map_or(0, |life| life.home_since)
    }

    /// The agent's latest turn as of that record.
    pub fn turn(&self, id: AgentId, record: u64) -> Option<Turn> {
        let lives = self.0.read();
        let mut turns = lives.get(&id)?.turns.iter();
        turns.rfind(|turn| turn.record <= record).copied()
    }

    /// A matcher that has met every agent.
    pub fn matcher(&self, filter: &Filter) -> Matcher {
        let mut matcher = Matcher::new(filter.clone());
        if filter.agent.is_some() || filter.role.is_some() {
            let lives = self.0.read();
            lives.values().for_each(|life| matcher.meet(&life.info));
        }
        matcher
    }

    fn change(&self, id: AgentId, change: impl FnOnce(&mut Life)) {
        if let Some(life) = self.0.write().get_mut(&id) {
            change(life);
        }
    }
}

pub struct Directory {
    pub rows: Agents,
    pub cast: Cast,
    pub published: HashMap<AgentId, Vec<Published>>,
    pub forgotten: u64,
    /// Oldest first.
    departed: VecDeque<AgentId>,
    departed_limit: usize,
}

impl Directory {
    pub fn new(departed_limit: usize) -> Self {
        Self {
            rows: Agents::default(),
            cast: Cast::default(),
            published: HashMap::default(),
            forgotten: 0,
            departed: VecDeque::new(),
            departed_limit,
        }
    }

    #[inline]
    pub fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        self.rows.entry(entry, society);
        match entry.shape.kind {
            Kind::Publish => self.publish(entry),
            Kind::Activate | Kind::Live | Kind::End | Kind::Exit => self.turn(entry, society),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        match *fact {
            Fact::AgentEntered(agent) => self.admit(agent),
            Fact::RoleGranted { agent, .. } if !self.join(agent, society) => return,
            _ => {}
        }
        self.rows.fact(fact, society);
    }

    fn admit(&mut self, agent: &AgentInfo) {
        let life = Life {
            info: agent.clone(),
            home_since: u64::MAX,
            turns: Vec::new(),
        };
        self.cast.0.write().insert(agent.id, life);
    }

    /// Says whether the agent's row has room for another role.
    fn join(&mut self, agent: AgentId, society: &Society) -> bool {
        self.cast.change(agent, |life| {
            if life.info.home.is_none() {
                life.info.home = society.agent(agent).and_then(|it| it.home.clone());
                life.home_since = society.counts().messages.sent;
            }
        });
        let row = self.rows.all().get(&agent);
        row.is_none_or(|row| row.roles.len() < ROLES_PER_AGENT)
    }

    fn turn(&mut self, entry: &Entry<'_>, society: &Society) {
        let begins = entry.shape.outcome == Outcome::Begun;
        let turn = Turn {
            record: society.counts().records + u64::from(!begins),
            phase: Phase::of(entry.shape.kind).filter(|_| begins),
            cause: entry.cause,
        };
        self.cast.change(entry.agent, |life| {
            life.turns.truncate(TURNS_PER_AGENT - 1);
            life.turns.push(turn);
        });
        if entry.shape.kind == Kind::Exit && !begins {
            self.bury(entry.agent);
        }
    }

    fn bury(&mut self, id: AgentId) {
        self.departed.push_back(id);
        // The wait pays for the sweep.
        let excess = self.departed.len().saturating_sub(self.departed_limit);
        if excess <= self.rows.all().len() / 8 {
            return;
        }
        let oldest: HashSet<_> = self.departed.drain(..excess).collect();
        self.forgotten += oldest.len() as u64;
        self.rows.retain(|row| !oldest.contains(&row.id));
        self.published.retain(|id, _| !oldest.contains(id));
        self.cast.0.write().retain(|id, _| !oldest.contains(id));
    }

    fn publish(&mut self, entry: &Entry<'_>) {
        let Some(key) = &entry.shape.label else {
            return;
        };
        let latest = Published {
            key: key.clone(),
            value: entry.text.unwrap_or_default().into(),
            time_ns: entry.time_ns(),
        };
        let values = self.published.entry(entry.agent).or_default();
        match values.iter().position(|it| it.key == *key) {
            Some(at) => values[at] = latest,
            None if values.len() < KEYS_PER_AGENT => values.push(latest),
            None => {}
        }
    }
}
