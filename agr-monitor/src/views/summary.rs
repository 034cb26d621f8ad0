//! The counts of a run.

use std::collections::{BTreeMap, BTreeSet};

use agr_core::{Family, Kind, Origin, Outcome};
use serde::Serialize;

use crate::society::{took_effect, was_refused};
use crate::{Ending, Entry, Fact, Fate, Notice, Society, View, Why};

/// The counts of a run. A [`Society`] keeps one; as a view, it counts what a [filter](super::Filtered) lets through.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Whether the run is sealed and has no gap.
    pub complete: bool,
    /// Entries.
    pub records: u64,
    /// Real time from the monitor's start to the last entry.
    pub duration_ns: u64,
    /// The furthest that tokio's paused clock got, if a kernel ran on it.
    pub simulated_ns: Option<u64>,
    /// Agents.
    pub agents: AgentCounts,
    /// Groups.
    pub groups: GroupCounts,
    /// Role requests.
    pub roles: RoleCounts,
    /// Messages, by fate.
    pub messages: MessageCounts,
    /// Requests, by ending.
    pub requests: RequestCounts,
    /// Rejected role requests, by code.
    pub rejections: BTreeMap<Outcome, u64>,
    /// Refused messages, by code.
    pub refusals: BTreeMap<Outcome, u64>,
    /// Lost messages, by reason.
    pub losses: BTreeMap<Outcome, u64>,
    /// Requests that timed out, by cause.
    pub time_outs: TimeOutCounts,
    /// What is missing from the run.
    pub gaps: Gaps,
    /// What the run said about itself.
    pub notices: Notices,
}

macro_rules! counts {
    ($($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $field:ident,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
        pub struct $name {
            $($(#[$doc])* pub $field: u64,)*
        }
    )*};
}

counts! {
    /// Agents whose launch was seen.
    AgentCounts {
        /// All of them.
        total,
        /// Those of the start-up.
        internal,
        /// Those launched later.
        unknown,
        /// Those whose exit has not been seen.
        alive,
        /// Those that failed or panicked.
        crashed,
    }
    /// Groups.
    GroupCounts {
        /// Made; a name counts each time.
        created,
        /// Destroyed, or left empty.
        destroyed,
    }
    /// Role requests. A manager's role is not requested.
    RoleCounts {
        /// Granted.
        accepted,
        /// Refused.
        rejected,
    }
    /// Messages, by [`Fate`].
    MessageCounts {
        /// The sum of the others.
        sent,
        /// Taken by their receivers.
        received,
        /// Never in a mailbox.
        refused,
        /// Out of a mailbox unread.
        lost,
        /// In a mailbox, or on their way.
        pending,
        /// Of which the run does not say.
        untracked,
    }
    /// Requests, by [`Ending`].
    RequestCounts {
        /// The sum of the others.
        total,
        /// Whose senders took a reply.
        answered,
        /// Whose senders' time ran out.
        timed_out,
        /// Refused, or whose receivers died.
        failed,
        /// Whose senders stopped waiting.
        cancelled,
        /// Whose senders are waiting.
        pending,
        /// Of which the run does not say.
        untracked,
    }
    /// Requests that timed out, by [`Why`].
    TimeOutCounts {
        /// Purged by their receivers.
        purged,
        /// Not taken in time.
        unread,
        /// Taken, and not answered.
        unanswered,
        /// Answered after the time-out.
        answered_late,
        /// By how much, in all.
        late_total_ns,
        /// By how much, at worst.
        late_max_ns,
    }
    /// Stretches of a run whose records are missing.
    Gaps {
        /// How many stretches.
        count,
        /// How many records they are known to have held.
        records,
    }
}

/// The [`Notice`]s of a run, other than gaps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Notices {
    /// The run ended in good order.
    pub sealed: bool,
    /// The families that the program was built without. Their counts say nothing.
    pub not_woven: BTreeSet<Family>,
    /// What agents logged through `tracing` may be missing from the run.
    pub events_unseen: bool,
    /// What the program's platform does not tell.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unseen: BTreeSet<agr_core::Unseen>,
}

impl MessageCounts {
    #[inline(always)]
    pub(super) fn count(&mut self, fact: &Fact<'_>) {
        match fact {
            Fact::Sent { .. } => {
                self.sent += 1;
                self.pending += 1;
            }
            Fact::Settled(message) => {
                self.pending = self.pending.saturating_sub(1);
                *match message.fate {
                    Fate::Received => &mut self.received,
                    Fate::Refused => &mut self.refused,
                    Fate::Lost => &mut self.lost,
                    Fate::Pending => &mut self.pending,
                    Fate::Untracked => &mut self.untracked,
                } += 1;
            }
            _ => {}
        }
    }
}

impl RequestCounts {
    #[inline(always)]
    pub(super) fn count(&mut self, fact: &Fact<'_>) {
        match fact {
            Fact::Sent { message, .. } if message.ending.is_some() => {
                self.total += 1;
                self.pending += 1;
            }
            Fact::Ended(request) => {
                self.pending = self.pending.saturating_sub(1);
                *match request.ending {
                    Some(Ending::Answered) => &mut self.answered,
                    Some(Ending::TimedOut) => &mut self.timed_out,
                    Some(Ending::Failed) => &mut self.failed,
                    Some(Ending::Cancelled) => &mut self.cancelled,
                    Some(Ending::Pending) => &mut self.pending,
                    Some(Ending::Untracked) | None => &mut self.untracked,
                } += 1;
            }
            _ => {}
        }
    }
}

impl TimeOutCounts {
    fn of(&mut self, why: Why) -> &mut u64 {
        match why {
            Why::Purged => &mut self.purged,
            Why::Unread => &mut self.unread,
            Why::Unanswered => &mut self.unanswered,
            Why::AnsweredLate => &mut self.answered_late,
        }
    }

    fn add(&mut self, why: Why, late_ns: Option<u64>) {
        *self.of(why) += 1;
        self.late_total_ns = self.late_total_ns.saturating_add(late_ns.unwrap_or(0));
        self.late_max_ns = self.late_max_ns.max(late_ns.unwrap_or(0));
    }
}

impl Summary {
    #[inline]
    pub(crate) fn count_entry(&mut self, entry: &Entry<'_>) {
        self.records += 1;
        self.duration_ns = entry.real_ns;
        if entry.simulated_ns.is_some() {
            self.simulated_ns = self.simulated_ns.max(entry.simulated_ns);
        }
        if entry.shape.kind == Kind::RequestRole {
            let outcome = entry.shape.outcome;
            self.roles.accepted += u64::from(took_effect(outcome));
            if was_refused(outcome) {
                self.roles.rejected += 1;
                tally(&mut self.rejections, outcome);
            }
        }
    }

    // Always inlined: each caller knows its fact's variant, so one arm is left.
    #[inline(always)]
    pub(crate) fn count_fact(&mut self, fact: &Fact<'_>) {
        self.messages.count(fact);
        self.requests.count(fact);
        match *fact {
            Fact::Settled(message) => match (message.reason, message.fate) {
                (None, _) => {}
                (Some(code), Fate::Refused) => tally(&mut self.refusals, code),
                (Some(reason), _) => tally(&mut self.losses, reason),
            },
            Fact::Ended(request) => {
                if let Some(why) = request.why {
                    self.time_outs.add(why, request.late_ns());
                }
            }
            Fact::LateReply { request, was } => {
                let before = self.time_outs.of(was);
                *before = before.saturating_sub(1);
                self.time_outs.add(Why::AnsweredLate, request.late_ns());
            }
            Fact::AgentEntered(agent) => {
                self.agents.total += 1;
                self.agents.alive += 1;
                self.agents.internal += u64::from(agent.origin == Some(Origin::Internal));
                self.agents.unknown += u64::from(agent.origin == Some(Origin::Unknown));
            }
            Fact::AgentLeft { outcome, .. } => {
                self.agents.alive = self.agents.alive.saturating_sub(1);
                let crashed = matches!(outcome, Outcome::Failed | Outcome::Panicked);
                self.agents.crashed += u64::from(crashed);
            }
            Fact::GroupCreated { .. } => self.groups.created += 1,
            Fact::GroupDissolved { .. } => self.groups.destroyed += 1,
            Fact::Notice(notice) => self.note(notice),
            Fact::Sent { .. } | Fact::RoleGranted { .. } | Fact::RoleReleased { .. } => {}
        }
    }

    fn note(&mut self, notice: Notice) {
        match notice {
            Notice::Gap { records } => {
                self.gaps.count += 1;
                self.gaps.records = self.gaps.records.saturating_add(records);
            }
            Notice::NotWoven(family) => _ = self.notices.not_woven.insert(family),
            Notice::EventsUnseen => self.notices.events_unseen = true,
            Notice::Unseen(what) => _ = self.notices.unseen.insert(what),
            Notice::Sealed => self.notices.sealed = true,
        }
        self.complete = self.notices.sealed && self.gaps.count == 0;
    }
}

#[inline(never)]
fn tally(counts: &mut BTreeMap<Outcome, u64>, outcome: Outcome) {
    *counts.entry(outcome).or_default() += 1;
}

impl View for Summary {
    fn entry(&mut self, entry: &Entry<'_>, _: &Society) {
        self.count_entry(entry);
    }

    fn fact(&mut self, fact: &Fact<'_>, _: &Society) {
        self.count_fact(fact);
    }

    fn reads_messages(&self) -> bool {
        false
    }
}
