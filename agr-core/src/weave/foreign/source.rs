//! Where a message comes from, and the records of its journey.

use std::hash::{Hash, Hasher};
use std::panic::Location;

use super::{emit, report};
use crate::weave::Scope;
use crate::{AgentId, Family, Kind, MessageId, Name, Outcome, Record, Unseen, Via};

/// Who sent a message, why, and from which line.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// The sender.
    pub agent: AgentId,
    /// The message that it was handling.
    pub cause: MessageId,
    pub(super) location: Option<&'static Location<'static>>,
}

impl Source {
    /// Code outside any agent.
    pub const HOST: Self = Self::of(AgentId::HOST, MessageId::NONE);
    /// The platform does not say.
    pub const UNKNOWN: Self = Self::of(AgentId::UNKNOWN, MessageId::NONE);

    /// A sender whose line is not known.
    pub const fn of(agent: AgentId, cause: MessageId) -> Self {
        Self {
            agent,
            cause,
            location: None,
        }
    }

    /// Records that `message` was sent to `peer`, or refused.
    pub(crate) fn record_send(
        self,
        to: &Scope,
        message: MessageId,
        content: Content<'_>,
        outcome: Outcome,
    ) {
        let file = self.location.map(|at| Name::new(at.file()));
        let record = Record {
            agent: self.agent,
            cause: self.cause,
            peer: to.agent,
            message,
            conversation: message,
            label: Some(content.0),
            text: content.1,
            via: Some(Via::Agent),
            file: file.as_ref(),
            line: self.location.map(Location::line),
            outcome,
            ..Record::new(Kind::Send)
        };
        emit(&record, &to.observer);
    }

    /// Records that `message` was sent to the agent of the scope, which takes it now.
    pub fn deliver(self, to: &Scope, message: MessageId, label: &Name, text: Option<&str>) {
        if self.agent == AgentId::UNKNOWN {
            report(Unseen::Senders, &to.observer);
        }
        self.record_send(to, message, (label, text), Outcome::Ok);
        let receipt = Record {
            agent: to.agent,
            cause: to.cause,
            message,
            label: Some(label),
            ..Record::new(Kind::Receive)
        };
        emit(&receipt, &to.observer);
    }
}

/// A message's label, and what is shown of it.
type Content<'a> = (&'a Name, Option<&'a str>);

/// A field that tells a message's receiver who sent it, on a platform that does not.
///
/// Make it where the message is sent, and derive [`Message`](crate::Message) for the type that
/// holds it. A message that is cloned, or passed on by its handler, is stamped anew.
///
/// With monitoring off it has no size. All stamps are equal.
#[derive(Debug)]
pub struct Stamp([Source; Family::Messaging.is_woven() as usize]);

impl Stamp {
    /// Names the running agent, and the caller's line.
    #[inline]
    #[track_caller]
    pub fn here() -> Self {
        let Scope { agent, cause, .. } = Scope::current();
        let location = Some(Location::caller());
        Self(
            [Source {
                agent,
                cause,
                location,
            }; _],
        )
    }

    #[cfg(feature = "tokio")]
    #[inline]
    pub(crate) fn source(&self) -> Option<Source> {
        self.0.first().copied()
    }

    /// Names `holder` from now on, and gives whom it named.
    #[inline]
    pub(super) fn replace(&mut self, holder: Source) -> Option<Source> {
        Some(std::mem::replace(self.0.first_mut()?, holder))
    }
}

impl Default for Stamp {
    #[inline]
    #[track_caller]
    fn default() -> Self {
        Self::here()
    }
}

impl Clone for Stamp {
    #[inline]
    fn clone(&self) -> Self {
        let Scope { agent, cause, .. } = Scope::current();
        Self([Source::of(agent, cause); _])
    }
}

impl PartialEq for Stamp {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Stamp {}

impl Hash for Stamp {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
