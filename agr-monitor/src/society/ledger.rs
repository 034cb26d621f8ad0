//! The fate of each message, and the ending of each request.
//!
//! A message is settled once and a request ends once, so a record that repeats itself, or names a
//! message that is not open, changes nothing: that is why the counts balance whatever comes.

use std::collections::VecDeque;

use agr_core::{Kind, MessageId, Outcome};

use super::open::OpenMessages;
use super::{Ending, Fact, Fate, Society, Tracked, View, Why, tell, took_effect, was_refused};
use crate::Entry;

/// A late reply is tied to its request unless this many others have timed out since.
pub const TIME_OUTS_REMEMBERED: usize = 20_000;

#[derive(Debug, Default)]
pub(super) struct Ledger {
    pub open: OpenMessages,
    /// Oldest first.
    timed_out: VecDeque<MessageId>,
}

/// Tells a fact about an open message, and forgets the message if that was the last.
macro_rules! tell_of {
    ($society:ident, $view:ident, $slot:expr, $fact:expr) => {{
        let message = &$society.ledger.open[$slot];
        let is_final = message.is_final();
        tell!($society, $view, $fact(message));
        if is_final {
            $society.ledger.open.close($slot);
        }
    }};
}

impl Society {
    #[inline(always)]
    pub(super) fn send<V: View + ?Sized>(
        &mut self,
        entry: &Entry<'_>,
        keeps_details: bool,
        view: &mut V,
    ) {
        let (id, text) = (entry.message, entry.text);
        let accepted = took_effect(entry.shape.outcome);
        let opens = accepted && id != MessageId::NONE && !self.is_open(id);
        if opens {
            let number = self.summary.messages.sent;
            let open = &mut self.ledger.open;
            let slot = open.insert(id, || track(entry, number, keeps_details));
            let message = &self.ledger.open[slot];
            tell!(self, view, Fact::Sent { message, text });
        } else {
            self.send_in_vain(entry, view);
        }
        if entry.answers != MessageId::NONE {
            self.reply(entry.answers, opens, view);
        }
    }

    /// A send that was refused, or that no later record could be tied to.
    #[inline(never)]
    fn send_in_vain<V: View + ?Sized>(&mut self, entry: &Entry<'_>, view: &mut V) {
        let outcome = entry.shape.outcome;
        let (fate, reason, ending) = match was_refused(outcome) {
            true => (Fate::Refused, Some(outcome), Ending::Failed),
            false => (Fate::Untracked, None, Ending::Untracked),
        };
        let pending = track(entry, self.summary.messages.sent, view.reads_messages());
        let message = &Tracked {
            fate,
            reason,
            ending: pending.ending.and(Some(ending)),
            // Here a zero means that there was none, rather than the host.
            has_receiver: entry.peer.some().is_some(),
            ..pending
        };
        let text = entry.text;
        tell!(self, view, Fact::Sent { message, text });
        tell!(self, view, Fact::Settled(message));
        if message.ending.is_some() {
            tell!(self, view, Fact::Ended(message));
        }
    }

    #[inline(always)]
    fn reply<V: View + ?Sized>(&mut self, id: MessageId, is_on_its_way: bool, view: &mut V) {
        let Some(slot) = self.ledger.open.find(id) else {
            return;
        };
        let request = &mut self.ledger.open[slot];
        if !request.remembered {
            request.replies = request.replies.saturating_add(is_on_its_way.into());
        } else if let Some(was) = request.why.replace(Why::AnsweredLate) {
            request.remembered = false;
            request.late_ns = self.now_ns.saturating_sub(request.ended_ns);
            tell_of!(self, view, slot, |request| Fact::LateReply { request, was });
        }
    }

    #[inline(always)]
    pub(super) fn receive<V: View + ?Sized>(&mut self, entry: &Entry<'_>, view: &mut V) {
        if !took_effect(entry.shape.outcome) {
            return;
        }
        self.settle(entry.message, Fate::Received, None, view);
        if entry.answers != MessageId::NONE {
            self.end(entry.answers, Ending::Answered, view);
        }
    }

    #[inline(never)]
    pub(super) fn refuse<V: View + ?Sized>(&mut self, entry: &Entry<'_>, view: &mut V) {
        if self.miscarry(entry, Fate::Refused, view) {
            self.end(entry.message, Ending::Failed, view);
        }
    }

    #[inline(never)]
    pub(super) fn discard<V: View + ?Sized>(&mut self, entry: &Entry<'_>, view: &mut V) {
        self.miscarry(entry, Fate::Lost, view);
    }

    /// Settles a message that will not be read. Says whether it was pending.
    fn miscarry<V: View + ?Sized>(&mut self, entry: &Entry<'_>, fate: Fate, view: &mut V) -> bool {
        let message = self.message(entry.message);
        let Some(message) = message.filter(|message| message.fate == Fate::Pending) else {
            return false;
        };
        if let Some(request) = self.ledger.open.get_mut(message.answers) {
            request.replies = request.replies.saturating_sub(1);
        }
        self.settle(entry.message, fate, Some(entry.shape.outcome), view);
        true
    }

    #[inline(never)]
    pub(super) fn give_up<V: View + ?Sized>(&mut self, entry: &Entry<'_>, view: &mut V) {
        let ending = match entry.shape.outcome {
            Outcome::TimedOut => return self.time_out(entry.message, view),
            Outcome::Cancelled | Outcome::Killed => Ending::Cancelled,
            outcome if was_refused(outcome) => Ending::Failed,
            _ => Ending::Untracked,
        };
        self.end(entry.message, ending, view);
    }

    fn time_out<V: View + ?Sized>(&mut self, id: MessageId, view: &mut V) {
        let request = self.ledger.open.get_mut(id);
        let Some(request) = request.filter(|request| request.is_awaited()) else {
            return;
        };
        request.why = Some(match request.fate {
            _ if request.replies > 0 => Why::AnsweredLate,
            Fate::Received => Why::Unanswered,
            _ if request.reason == Some(Outcome::Purged) => Why::Purged,
            _ => Why::Unread,
        });
        request.remembered = request.replies == 0;
        self.end(id, Ending::TimedOut, view);
        self.ledger.remember(id);
    }

    #[inline(always)]
    fn settle<V: View + ?Sized>(
        &mut self,
        id: MessageId,
        fate: Fate,
        reason: Option<Outcome>,
        view: &mut V,
    ) {
        if let Some(slot) = self.ledger.open.find(id)
            && let message = &mut self.ledger.open[slot]
            && message.fate == Fate::Pending
        {
            (message.fate, message.reason, message.settled_ns) = (fate, reason, self.now_ns);
            tell_of!(self, view, slot, Fact::Settled);
        }
    }

    #[inline(always)]
    fn end<V: View + ?Sized>(&mut self, id: MessageId, ending: Ending, view: &mut V) {
        if let Some(slot) = self.ledger.open.find(id)
            && let request = &mut self.ledger.open[slot]
            && request.is_awaited()
        {
            (request.ending, request.ended_ns) = (Some(ending), self.now_ns);
            tell_of!(self, view, slot, Fact::Ended);
        }
    }

    /// After a gap, anything may have happened to what was open.
    pub(super) fn lose_track<V: View + ?Sized>(&mut self, view: &mut V) {
        let open = self.open_messages().map(|it| (it.number, it.id));
        let mut open: Vec<_> = open.collect();
        open.sort_unstable();
        for (_, id) in open {
            self.settle(id, Fate::Untracked, None, view);
            self.end(id, Ending::Untracked, view);
            self.ledger.open.remove(id);
        }
        self.ledger.timed_out.clear();
    }
}

impl Ledger {
    fn remember(&mut self, id: MessageId) {
        if self.timed_out.len() == TIME_OUTS_REMEMBERED
            && let Some(oldest) = self.timed_out.pop_front()
            && let Some(request) = self.open.get_mut(oldest)
        {
            request.remembered = false;
            if request.is_final() {
                self.open.remove(oldest);
            }
        }
        self.timed_out.push_back(id);
    }
}

#[inline(always)]
fn track(entry: &Entry<'_>, number: u64, keeps_details: bool) -> Tracked {
    let time_ns = entry.time_ns();
    Tracked {
        number,
        id: entry.message,
        time_ns,
        sender: entry.agent,
        conversation: entry.conversation,
        answers: entry.answers,
        ending: (entry.shape.kind == Kind::Request).then_some(Ending::Pending),
        peer: entry.peer,
        settled_ns: time_ns,
        ended_ns: time_ns,
        shape: keeps_details.then(|| entry.shape.clone()),
        place: entry.place.filter(|_| keeps_details).cloned(),
        ..Tracked::VACANT
    }
}
