//! The state of a whole system, as the paper's summary gives it.

use agr_core::{AgentId, Kind, Name, Outcome};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

use super::{AgentRow, Agents, Filter, Filtered, GroupRow, Groups, Summary};
use crate::{Entry, Fact, Phase, Society, View};

/// The counts, each agent's actions by phase, and each group's members and role requests.
///
/// Repeats are counted, so it grows with the agents and groups of a run, not with its length.
#[derive(Clone, Debug)]
pub struct State {
    time_ns: u64,
    counted: Filtered<(Summary, Deeds)>,
    listed: (Agents, Groups),
}

/// What a [`State`] has seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The time of the latest record.
    pub time_ns: u64,
    /// The counts.
    pub summary: Summary,
    /// The agents, as they appeared.
    pub agents: Vec<AgentState>,
    /// The groups, as they appeared.
    pub groups: Vec<GroupRow>,
}

/// An agent, and what it did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AgentState {
    /// The agent.
    #[serde(flatten)]
    pub agent: AgentRow,
    /// Its phases, in order.
    pub phases: Vec<PhaseState>,
}

/// What an agent did in one phase of its life.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PhaseState {
    /// The phase; none for what happened outside the woven ones.
    pub phase: Option<Phase>,
    /// How it ended, or `begun`.
    pub outcome: Option<Outcome>,
    /// Its actions and primitives, in the order of their first calls.
    pub actions: Vec<ActionCount>,
}

/// The calls of one action or primitive that ended alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ActionCount {
    /// `action`, or the kind of primitive.
    pub kind: Kind,
    /// The function.
    pub function: Option<Name>,
    /// How they ended; `begun` for those still running.
    pub outcome: Outcome,
    /// How many there were.
    pub count: u64,
}

#[derive(Clone, Debug, Default)]
struct Deeds(HashMap<AgentId, Vec<PhaseDeeds>>);

#[derive(Clone, Debug, Default)]
struct PhaseDeeds {
    phase: Option<Phase>,
    outcome: Option<Outcome>,
    counts: IndexMap<(Kind, Option<Name>, Outcome), u64, RandomState>,
}

impl View for Deeds {
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        let (kind, outcome) = (entry.shape.kind, entry.shape.outcome);
        if matches!(kind, Kind::Event | Kind::Exit) {
            return;
        }
        let phase = Phase::of(kind).or_else(|| society.agent(entry.agent)?.phase);
        let phases = self.0.entry(entry.agent).or_default();
        let deeds = match phases.iter().position(|deeds| deeds.phase == phase) {
            Some(at) => &mut phases[at],
            None => phases.push_mut(PhaseDeeds {
                phase,
                ..PhaseDeeds::default()
            }),
        };
        if Phase::of(kind).is_some() {
            deeds.outcome = Some(outcome);
            return;
        }
        let key = |outcome| (kind, entry.shape.function.clone(), outcome);
        *deeds.counts.entry(key(outcome)).or_default() += 1;
        if kind == Kind::Action && outcome != Outcome::Begun {
            // It may have begun in an earlier phase.
            let begun = phases
                .iter_mut()
                .rev()
                .filter_map(|deeds| deeds.counts.get_mut(&key(Outcome::Begun)));
            if let Some(running) = { begun }.find(|running| **running > 0) {
                *running -= 1;
            }
        }
    }

    fn reads_messages(&self) -> bool {
        false
    }
}

impl PhaseDeeds {
    fn state(&self) -> PhaseState {
        let actions = self.counts.iter().filter(|(_, count)| **count > 0);
        let actions = actions.map(|((kind, function, outcome), &count)| ActionCount {
            kind: *kind,
            function: function.clone(),
            outcome: *outcome,
            count,
        });
        PhaseState {
            phase: self.phase,
            outcome: self.outcome,
            actions: actions.collect(),
        }
    }
}

impl Default for State {
    fn default() -> Self {
        Self::new(Filter::default())
    }
}

impl State {
    /// The state of what `filter` keeps. For an earlier moment, see [`Recording::feed_until`](crate::recording::Recording::feed_until).
    pub fn new(filter: Filter) -> Self {
        Self {
            time_ns: 0,
            counted: Filtered::new(filter.clone(), Default::default()),
            listed: (Agents::new(filter.clone()), Groups::new(filter)),
        }
    }

    /// The state so far.
    pub fn snapshot(&self) -> Snapshot {
        let ((summary, deeds), (agents, groups)) = (self.counted.view(), &self.listed);
        let agents = agents.rows().into_iter().map(|agent| {
            let phases = deeds.0.get(&agent.id).into_iter().flatten();
            AgentState {
                phases: phases.map(PhaseDeeds::state).collect(),
                agent,
            }
        });
        Snapshot {
            time_ns: self.time_ns,
            summary: summary.clone(),
            agents: agents.collect(),
            groups: groups.rows(),
        }
    }
}

impl View for State {
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        self.time_ns = self.time_ns.max(entry.time_ns());
        (&mut self.counted, &mut self.listed).entry(entry, society);
    }

    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        (&mut self.counted, &mut self.listed).fact(fact, society);
    }

    fn finish(&mut self, society: &Society) {
        (&mut self.counted, &mut self.listed).finish(society);
    }

    fn reads_messages(&self) -> bool {
        self.counted.reads_messages()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::society::script::Script;

    #[test]
    fn actions_are_counted_by_phase_and_outcome() {
        let mut run = Script::default();
        run.launch(1, "A");
        run.add(Kind::Activate, 1).outcome(Outcome::Begun);
        run.add(Kind::CreateGroup, 1)
            .group("c", "g")
            .function("create_group");
        run.add(Kind::Activate, 1);
        run.add(Kind::Live, 1).outcome(Outcome::Begun);
        for outcome in [Outcome::Ok, Outcome::Failed, Outcome::Ok] {
            run.add(Kind::Action, 1)
                .function("price")
                .outcome(Outcome::Begun);
            run.add(Kind::Action, 1).function("price").outcome(outcome);
        }
        run.add(Kind::Action, 1)
            .function("haggle")
            .outcome(Outcome::Begun);
        let snapshot = run.view(State::default()).snapshot();
        let action = |function, outcome, count| json!({"kind": "action", "function": function, "outcome": outcome, "count": count});
        let expected = json!([
            {"phase": "activate", "outcome": "ok", "actions": [
                {"kind": "create_group", "function": "create_group", "outcome": "ok", "count": 1}]},
            {"phase": "live", "outcome": "begun", "actions": [
                action("price", "ok", 2), action("price", "failed", 1), action("haggle", "begun", 1)]},
        ]);
        assert_eq!(json!(snapshot.agents[0].phases), expected);
        assert_eq!(
            (snapshot.time_ns, snapshot.summary.groups.created),
            (120, 1)
        );
        assert_eq!(snapshot.groups[0].manager.as_deref(), Some("A-1"));
    }
}
