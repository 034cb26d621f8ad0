//! The state that every view rests on.

mod agents;
mod file;
mod ledger;
mod names;
mod open;
mod organizations;
#[cfg(test)]
pub(crate) mod script;
mod stage;
#[cfg(test)]
pub(crate) mod tests;
mod tracked;
mod view;

use agr_core::organization::Organization;
use agr_core::{AgentId, Family, KernelId, Kind, MessageId, Name, Outcome};

pub use agents::{AgentInfo, Phase};
pub use ledger::TIME_OUTS_REMEMBERED;
pub use tracked::{Ending, Fate, Tracked, Why};
pub use view::{Fact, Grant, View};

use crate::views::Summary;
use crate::{Entry, Fold, Notice};

/// Counts a fact and shows it to the view. A method could not take a fact that borrows the society.
macro_rules! tell {
    ($society:ident, $view:ident, $fact:expr) => {{
        let fact = $fact;
        $society.summary.count_fact(&fact);
        $view.fact(&fact, $society);
    }};
}
use tell;

/// A run as it stands: who is alive, who holds which role, which messages are open.
///
/// Its memory follows what is alive, however long the run. What happened earlier is for a [`View`] to keep.
#[derive(Debug, Default)]
pub struct Society {
    now_ns: u64,
    summary: Summary,
    agents: agents::Agents,
    organizations: organizations::Organizations,
    ledger: ledger::Ledger,
}

impl Society {
    /// A society to which nothing has happened.
    pub fn new() -> Self {
        Self::default()
    }

    /// A fold that updates this society and shows each step to `view`.
    pub fn feeding<'a, V: View + ?Sized>(&'a mut self, view: &'a mut V) -> impl Fold + 'a {
        Feeding {
            keeps_details: view.reads_messages(),
            society: self,
            view,
        }
    }

    /// The counts so far.
    pub fn summary(&self) -> Summary {
        self.summary.clone()
    }

    /// The [time](Entry::time_ns) of the latest entry.
    pub fn now_ns(&self) -> u64 {
        self.now_ns
    }

    /// An agent whose launch was seen, while it lives and for as long after as any [`Fact`] can name it.
    pub fn agent(&self, id: AgentId) -> Option<&AgentInfo> {
        self.agents.get(id)
    }

    /// The name of [an agent](Self::agent); else `host` or `agent#ID`.
    pub fn name(&self, id: AgentId) -> Name {
        self.agents.name(id)
    }

    /// The living agents, in no order.
    pub fn agents(&self) -> impl Iterator<Item = &AgentInfo> {
        self.agents.alive()
    }

    /// The organisation of each kernel that has a group. A seat is the time at which its role was granted.
    pub fn organizations(&self) -> impl Iterator<Item = (KernelId, &Organization<u64>)> {
        self.organizations.iter()
    }

    /// The organisation of one kernel, if it has a group.
    pub fn organization(&self, kernel: KernelId) -> Option<&Organization<u64>> {
        self.organizations.get(kernel)
    }

    /// A message that is open: it is pending, or a request that is pending or timed out lately.
    #[inline]
    pub fn message(&self, id: MessageId) -> Option<&Tracked> {
        self.ledger.open.get(id)
    }

    /// Whether [`message`](Self::message) has it.
    #[inline]
    pub fn is_open(&self, id: MessageId) -> bool {
        self.message(id).is_some()
    }

    /// The open messages, in no order.
    pub fn open_messages(&self) -> impl Iterator<Item = &Tracked> {
        self.ledger.open.iter()
    }
}

struct Feeding<'a, V: ?Sized> {
    society: &'a mut Society,
    view: &'a mut V,
    keeps_details: bool,
}

impl Society {
    #[inline(always)]
    fn follow<V: View + ?Sized>(&mut self, entry: &Entry<'_>, keeps_details: bool, view: &mut V) {
        self.now_ns = entry.time_ns();
        self.summary.count_entry(entry);
        let has_ended = entry.shape.outcome != Outcome::Begun;
        // Nearly all entries are of these kinds, and a comparison is quicker than a table of jumps.
        match entry.shape.kind {
            Kind::Receive if has_ended => {
                view.entry(entry, self);
                self.receive(entry, view);
            }
            Kind::Send | Kind::Request if has_ended => {
                view.entry(entry, self);
                self.send(entry, keeps_details, view);
            }
            _ => self.follow_rarer(entry, view),
        }
    }

    #[inline(never)]
    fn follow_rarer<V: View + ?Sized>(&mut self, entry: &Entry<'_>, view: &mut V) {
        let kind = entry.shape.kind;
        if kind.family() == Family::Lifecycle {
            return self.follow_life_cycle(entry, view);
        }
        view.entry(entry, self);
        match kind {
            _ if entry.shape.outcome == Outcome::Begun => {}
            Kind::Refuse => self.refuse(entry, view),
            Kind::Discard => self.discard(entry, view),
            Kind::GiveUp => self.give_up(entry, view),
            _ if kind.family() == Family::Organization => self.reorganize(entry, view),
            _ => {}
        }
    }
}

impl<V: View + ?Sized> Fold for Feeding<'_, V> {
    #[inline(always)]
    fn entry(&mut self, entry: &Entry<'_>) {
        self.society.follow(entry, self.keeps_details, self.view);
    }

    fn notice(&mut self, notice: Notice) {
        let (society, view) = (&mut *self.society, &mut *self.view);
        tell!(society, view, Fact::Notice(notice));
        if let Notice::Gap { .. } = notice {
            society.lose_track(view);
        }
    }
}

/// With no view.
impl Fold for Society {
    #[inline]
    fn entry(&mut self, entry: &Entry<'_>) {
        self.feeding(&mut ()).entry(entry);
    }

    fn notice(&mut self, notice: Notice) {
        self.feeding(&mut ()).notice(notice);
    }
}

/// Whether an operation took effect, as far as its record says.
pub(crate) fn took_effect(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Ok | Outcome::Returned)
}

/// Whether the platform turned an operation down.
pub(crate) fn was_refused(outcome: Outcome) -> bool {
    use Outcome::{Died, Failed, Refused, TimedOut};
    matches!(outcome, Refused(_) | Failed | TimedOut | Died)
}
