//! Requests in flight: those that an agent waits on, and those that it has yet to answer.

use std::sync::Arc;

use foldhash::HashMap;
use tokio::sync::Notify;

use super::Mail;
use super::alarm::Alarm;
use super::envelope::Stamp;
use crate::MessageId;
use crate::runtime::cell::Sleeper;

/// Where one request stands.
pub(super) enum Wait {
    Open(Option<Sleeper>),
    Answered(Mail),
    /// The receiver died.
    Broken,
    /// The requester exited, and accounted for the request as it did.
    Abandoned,
}

/// An agent's requests. A reply goes straight to its request, past the rest of the mail.
#[derive(Default)]
pub(super) struct Waits {
    /// Most agents make one request at a time, which then needs no hashing.
    first: Option<(MessageId, Wait)>,
    others: HashMap<MessageId, Wait>,
    /// The timer, between the waits that borrow it.
    pub alarm: Alarm,
    /// Answers that were requests in their turn, on their way to the agent's [`Debts`].
    pub new_debts: Vec<Debt>,
    /// Senders that wait for room. It is here because most mailboxes never need it.
    pub line: Option<Arc<Notify>>,
}

impl Waits {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first.is_none() && self.others.is_empty()
    }

    #[inline(always)]
    pub fn open(&mut self, request: MessageId) {
        match self.first {
            None => self.first = Some((request, Wait::Open(Some(Sleeper::Task)))),
            Some(_) => drop(self.others.insert(request, Wait::Open(Some(Sleeper::Task)))),
        }
    }

    #[inline(always)]
    pub fn get(&mut self, request: MessageId) -> Option<&mut Wait> {
        match &mut self.first {
            Some((id, wait)) if *id == request => Some(wait),
            _ => self.others.get_mut(&request),
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, request: MessageId) -> Option<Wait> {
        match self.first {
            Some((id, _)) if id == request => self.first.take().map(|(_, wait)| wait),
            _ => self.others.remove(&request),
        }
    }

    /// Takes every request out, in an order that a replay repeats.
    pub fn take_all(&mut self) -> Vec<(MessageId, Wait)> {
        let mut all: Vec<_> = self.others.drain().chain(self.first.take()).collect();
        all.sort_unstable_by_key(|(request, _)| *request);
        all
    }
}

impl Wait {
    /// Ends an open wait, and gives whom to wake.
    #[inline(always)]
    pub fn end(&mut self, ending: Wait) -> Option<Sleeper> {
        let Self::Open(sleeper) = self else {
            return None;
        };
        let sleeper = sleeper.take();
        *self = ending;
        sleeper
    }
}

/// A request that an agent has read.
pub(super) struct Debt {
    request: MessageId,
    stamp: Arc<Stamp>,
}

impl Debt {
    #[inline]
    pub fn for_request(mail: &Mail) -> Option<Self> {
        mail.envelope().is_request.then(|| Self {
            request: mail.envelope().id,
            stamp: mail.stamp().clone(),
        })
    }

    /// Tells the requester that no answer will come.
    pub fn default_on(self) {
        self.stamp.sender.break_wait(self.request);
    }
}

/// The requests that an agent has read and not answered, so that its death can fail them.
#[derive(Default)]
pub(super) struct Debts(pub Vec<Debt>);

impl Debts {
    #[inline]
    pub fn add(&mut self, debt: Debt) {
        if self.0.len() == self.0.capacity() {
            self.sweep();
        }
        self.0.push(debt);
    }

    #[cold]
    fn sweep(&mut self) {
        self.0.retain(|debt| debt.stamp.sender.awaits(debt.request));
        self.0.reserve_exact(self.0.len().max(1));
    }

    /// Looks only at the newest: any other is swept out when the list is full.
    #[inline]
    pub fn settle(&mut self, request: MessageId) {
        self.0.pop_if(|debt| debt.request == request);
    }
}
