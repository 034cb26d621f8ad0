//! One row for each agent of a run.

use std::collections::BTreeSet;

use agr_core::{AgentId, Kind, Name, Origin, Outcome};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

use super::{Filter, Matcher};
use crate::{Entry, Fact, Fate, Society, View};

/// Every agent, with what it did in numbers. The host is among them if it sent, received or acted.
///
/// A filter chooses the agents and what is counted; the rest of a row is about the whole run.
#[derive(Clone, Debug)]
pub struct Agents {
    matcher: Matcher,
    rows: IndexMap<AgentId, AgentRow, RandomState>,
}

/// One agent. What its launch would say is unset if that was not seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AgentRow {
    /// Its id.
    pub id: AgentId,
    /// Its name.
    pub name: Name,
    /// Its type.
    #[serde(rename = "type")]
    pub type_name: Option<Name>,
    /// Whether it is internal.
    pub origin: Option<Origin>,
    /// Who launched it.
    pub launched_by: Option<Name>,
    /// When.
    pub entered_ns: Option<u64>,
    /// When it left.
    pub left_ns: Option<u64>,
    /// Why.
    pub exit: Option<Outcome>,
    /// Who told it to stop, if anyone did.
    pub killed_by: Option<Name>,
    /// The roles that it has held, in any group.
    pub roles: BTreeSet<Name>,
    /// Messages that it sent, whatever their fate.
    pub sent: u64,
    /// Messages that it took.
    pub received: u64,
    /// Messages that left its mailbox unread.
    pub lost: u64,
    /// Calls of its `#[action]` functions that have ended.
    pub actions: u64,
}

impl Default for Agents {
    fn default() -> Self {
        Self::new(Filter::default())
    }
}

impl Agents {
    /// The agents that `filter` keeps.
    pub fn new(filter: Filter) -> Self {
        Self {
            matcher: Matcher::new(filter),
            rows: IndexMap::default(),
        }
    }

    /// The agents, as they appeared.
    pub fn rows(&self) -> Vec<AgentRow> {
        let rows = self
            .rows
            .values()
            .filter(|row| self.matcher.keeps_agent(row.id));
        rows.cloned().collect()
    }

    /// Every row, whatever the filter.
    pub(crate) fn all(&self) -> &IndexMap<AgentId, AgentRow, RandomState> {
        &self.rows
    }

    pub(crate) fn retain(&mut self, mut keeps: impl FnMut(&AgentRow) -> bool) {
        self.rows.retain(|_, row| keeps(row));
    }

    #[inline]
    fn row(&mut self, id: AgentId, society: &Society) -> &mut AgentRow {
        let row = self.rows.entry(id);
        row.or_insert_with(|| AgentRow::new(id, society))
    }
}

impl AgentRow {
    /// The row of an agent that has done nothing.
    pub(crate) fn new(id: AgentId, society: &Society) -> Self {
        let agent = society.agent(id);
        Self {
            id,
            name: society.name(id),
            type_name: agent.and_then(|agent| agent.type_name.clone()),
            origin: agent.and_then(|agent| agent.origin),
            launched_by: agent.map(|agent| society.name(agent.launcher)),
            entered_ns: agent.map(|agent| agent.entered_ns),
            left_ns: None,
            exit: None,
            killed_by: None,
            roles: BTreeSet::new(),
            sent: 0,
            received: 0,
            lost: 0,
            actions: 0,
        }
    }
}

impl View for Agents {
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        self.matcher.entry(entry, society);
        match (entry.shape.kind, entry.shape.outcome) {
            (_, Outcome::Begun) => {}
            (Kind::Action, _) if self.matcher.keeps_entry(entry, society) => {
                self.row(entry.agent, society).actions += 1;
            }
            (Kind::Kill, Outcome::Ok) if entry.peer != AgentId::HOST => {
                self.row(entry.peer, society).killed_by = Some(society.name(entry.agent));
            }
            (Kind::Exit, outcome) => {
                let row = self.row(entry.agent, society);
                (row.left_ns, row.exit) = (Some(entry.time_ns()), Some(outcome));
            }
            // With no send to tie it to, as after a gap, it never settles a message.
            (Kind::Receive, Outcome::Ok)
                if !society.is_open(entry.message) && self.matcher.keeps_entry(entry, society) =>
            {
                self.row(entry.agent, society).received += 1;
            }
            _ => {}
        }
    }

    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        self.matcher.fact(fact, society);
        // Whether a message is kept may not be known until its fate is.
        let awaits_fate = self.matcher.filter().fate.is_some();
        match *fact {
            Fact::AgentEntered(agent) => _ = self.row(agent.id, society),
            Fact::RoleGranted { agent, role, .. } => {
                self.row(agent, society).roles.insert(role.name.clone());
            }
            Fact::Sent { message, .. } if !awaits_fate && self.matcher.keeps_message(message) => {
                self.row(message.sender, society).sent += 1;
            }
            Fact::Settled(message) if self.matcher.keeps_message(message) => {
                if awaits_fate {
                    self.row(message.sender, society).sent += 1;
                }
                match (message.receiver(), message.fate) {
                    (Some(id), Fate::Received) => self.row(id, society).received += 1,
                    (Some(id), Fate::Lost) => self.row(id, society).lost += 1,
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn finish(&mut self, society: &Society) {
        self.matcher.finish(society);
        if self.matcher.filter().fate == Some(Fate::Pending) {
            let mut open: Vec<_> = society.open_messages().collect();
            open.retain(|message| self.matcher.keeps_message(message));
            open.sort_unstable_by_key(|message| message.number);
            for message in open {
                self.row(message.sender, society).sent += 1;
            }
        }
    }

    fn reads_messages(&self) -> bool {
        self.matcher.reads_messages()
    }

    fn needs(&self) -> Option<&Filter> {
        Some(self.matcher.filter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::society::script::Script;

    /// A boss launches a worker and sends it three messages: one is read, one lost, one still waits.
    fn run() -> Script {
        let mut run = Script::default();
        run.launch(1, "Boss").at(100);
        run.add(Kind::Launch, 1)
            .peer(2)
            .label("Worker")
            .origin(Origin::Unknown)
            .at(200);
        run.add(Kind::CreateGroup, 1).group("c", "g");
        run.add(Kind::RequestRole, 2).group("c", "g").role("hand");
        for message in [10, 11, 12] {
            run.send(1, 2, message);
        }
        run.receive(2, 10);
        run.add(Kind::Action, 2).outcome(Outcome::Begun);
        run.add(Kind::Action, 2).outcome(Outcome::Failed);
        run.close(Kind::Discard, 2, 11, Outcome::Purged);
        run.add(Kind::Kill, 1).peer(2);
        run.add(Kind::Exit, 2).outcome(Outcome::Killed).at(900);
        run
    }

    fn counts(run: &Script, filter: Filter) -> Vec<String> {
        let rows = run.view(Agents::new(filter)).rows();
        let line = |it: &AgentRow| {
            format!(
                "{} {} {} {} {}",
                it.name, it.sent, it.received, it.lost, it.actions
            )
        };
        rows.iter().map(line).collect()
    }

    #[test]
    fn a_row_tells_a_life() {
        let worker = run().view(Agents::default()).rows().remove(1);
        let expected = serde_json::json!({
            "id": 2, "name": "Worker-1", "type": "Worker", "origin": "unknown", "launched_by": "Boss-1",
            "entered_ns": 200, "left_ns": 900, "exit": "killed", "killed_by": "Boss-1", "roles": ["hand"],
            "sent": 0, "received": 1, "lost": 1, "actions": 1,
        });
        assert_eq!(serde_json::to_value(worker).unwrap(), expected);
    }

    #[test]
    fn a_filter_chooses_rows_and_what_is_counted() {
        let by_fate = |fate| {
            counts(
                &run(),
                Filter {
                    fate: Some(fate),
                    ..Filter::default()
                },
            )
        };
        assert_eq!(by_fate(Fate::Lost), ["Boss-1 1 0 0 0", "Worker-1 0 0 1 0"]);
        assert_eq!(
            by_fate(Fate::Pending),
            ["Boss-1 1 0 0 0", "Worker-1 0 0 0 0"]
        );
        let boss = Filter {
            agent: Some("Boss".into()),
            ..Filter::default()
        };
        assert_eq!(counts(&run(), boss), ["Boss-1 3 0 0 0"]);
    }

    #[test]
    fn agents_whose_launch_was_missed_still_appear() {
        let mut run = Script::default();
        run.send(0, 7, 1);
        run.receive(7, 1);
        run.receive(7, 99);
        assert_eq!(
            counts(&run, Filter::default()),
            ["host 1 0 0 0", "agent#7 0 2 0 0"]
        );
    }
}
