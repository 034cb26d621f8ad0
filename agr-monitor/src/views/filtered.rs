//! Any view, on the part of a run that a filter keeps.

use agr_core::AgentId;
use foldhash::{HashMap, HashSet};

use super::subject::Subject;
use super::{Filter, Matcher, Unmatched};
use crate::{Ending, Entry, Fact, Fate, Society, Tracked, View};

/// Shows a view only what a [`Filter`] keeps, and every notice.
///
/// A message's facts come all or not at all, so counts balance. Under a `fate` they come once the
/// fate is known, which for `pending` is at [`finish`](View::finish). An agent enters when it is first
/// [kept](Matcher::keeps_agent).
#[derive(Clone, Debug)]
pub struct Filtered<V> {
    view: V,
    matcher: Matcher,
    entered: HashSet<AgentId>,
    /// The text of messages whose fate is awaited, by number.
    texts: HashMap<u64, Box<str>>,
}

impl<V: View> Filtered<V> {
    /// Puts `filter` before `view`.
    pub fn new(filter: Filter, view: V) -> Self {
        Self {
            view,
            matcher: Matcher::new(filter),
            entered: HashSet::default(),
            texts: HashMap::default(),
        }
    }

    /// The view.
    pub fn view(&self) -> &V {
        &self.view
    }

    /// The view.
    pub fn into_view(self) -> V {
        self.view
    }

    /// The filter's names that nothing has had so far.
    pub fn unmatched(&self) -> Vec<Unmatched> {
        self.matcher.unmatched()
    }

    fn introduce(&mut self, agents: [Option<AgentId>; 2], society: &Society) {
        for id in agents.into_iter().flatten() {
            if self.matcher.keeps_agent(id)
                && let Some(agent) = society.agent(id)
                && self.entered.insert(id)
            {
                self.view.fact(&Fact::AgentEntered(agent), society);
                if let Some(outcome) = agent.exit {
                    self.view.fact(&Fact::AgentLeft { agent, outcome }, society);
                }
            }
        }
    }

    fn pass(&mut self, fact: &Fact<'_>, society: &Society) {
        if let Some(subject) = Subject::of_fact(fact, society) {
            self.introduce(subject.agents, society);
        }
        self.view.fact(fact, society);
    }

    /// Holds back what is known of a pending message, since its fate decides whether it is kept.
    fn await_fate(&mut self, fact: &Fact<'_>, message: &Tracked, society: &Society) {
        let open = society.message(message.id);
        match *fact {
            Fact::Sent { text, .. } => {
                if let Some(text) = text.filter(|_| self.matcher.may_keep(message)) {
                    self.texts.insert(message.number, text.into());
                }
            }
            Fact::Settled(_) => self.catch_up(message, society),
            // `catch_up` will tell of it, or has: a request that never opened ends as it is sent.
            _ if message.fate == Fate::Pending
                || open.is_none_or(|it| it.number != message.number) => {}
            _ if self.matcher.keeps_message(message) => self.view.fact(fact, society),
            _ => {}
        }
    }

    fn catch_up(&mut self, message: &Tracked, society: &Society) {
        let text = self.texts.remove(&message.number);
        if !self.matcher.keeps_message(message) {
            return;
        }
        let text = text.as_deref();
        self.pass(&Fact::Sent { message, text }, society);
        if message.fate != Fate::Pending {
            self.view.fact(&Fact::Settled(message), society);
        }
        if message.ending.is_some_and(|it| it != Ending::Pending) {
            self.view.fact(&Fact::Ended(message), society);
        }
    }
}

impl<V: View> View for Filtered<V> {
    #[inline]
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        if self.matcher.is_empty() {
            return self.view.entry(entry, society);
        }
        self.matcher.entry(entry, society);
        if self.matcher.keeps_entry(entry, society) {
            self.view.entry(entry, society);
            self.introduce(Subject::of_entry(entry, society).agents, society);
        }
    }

    #[inline]
    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        if self.matcher.is_empty() {
            return self.view.fact(fact, society);
        }
        self.matcher.fact(fact, society);
        match (fact, fact.message()) {
            (Fact::AgentEntered(_), _) => {}
            (Fact::AgentLeft { agent, .. }, _) if !self.entered.contains(&agent.id) => {}
            (_, Some(message)) if self.matcher.filter().fate.is_some() => {
                self.await_fate(fact, message, society);
            }
            _ if self.matcher.keeps_fact(fact, society) => self.pass(fact, society),
            _ => {}
        }
    }

    fn finish(&mut self, society: &Society) {
        self.matcher.finish(society);
        if self.matcher.filter().fate == Some(Fate::Pending) {
            let mut open: Vec<_> = society.open_messages().collect();
            open.sort_unstable_by_key(|message| message.number);
            for message in open {
                self.catch_up(message, society);
            }
        }
        self.view.finish(society);
    }

    fn reads_messages(&self) -> bool {
        self.matcher.reads_messages() || self.view.reads_messages()
    }

    fn needs(&self) -> Option<&Filter> {
        Some(self.matcher.filter())
    }
}
