//! One message in the ledger, and the words for what became of it.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use agr_core::{AgentId, Group, MessageId, Outcome};

use crate::{Place, Shape};

macro_rules! words {
    ($($(#[$meta:meta])* $name:ident $noun:literal { $($(#[$doc:meta])* $variant:ident = $text:literal,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in output.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                match name {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(format!("unknown {} {name:?}: use one of {}", $noun, [$($text),*].join(", "))),
                }
            }
        }
    )*};
}

words! {
    /// What became of a message.
    Fate "fate" {
        /// Its receiver took it.
        Received = "received",
        /// It never reached a mailbox.
        Refused = "refused",
        /// It left a mailbox unread.
        Lost = "lost",
        /// It is in a mailbox, or on its way.
        Pending = "pending",
        /// The recording has a gap, or the platform does not say.
        Untracked = "untracked",
    }

    /// How a request ended.
    Ending "ending" {
        /// Its sender took the reply.
        Answered = "answered",
        /// Its sender's time ran out.
        TimedOut = "timed_out",
        /// It was refused, or its receiver died.
        Failed = "failed",
        /// Its sender stopped waiting.
        Cancelled = "cancelled",
        /// Its sender is waiting.
        Pending = "pending",
        /// The recording has a gap, or the platform does not say.
        Untracked = "untracked",
    }

    /// Why a request timed out.
    Why "cause of a time-out" {
        /// Its receiver had purged it.
        Purged = "purged",
        /// Its receiver had not taken it.
        Unread = "unread",
        /// Its receiver had taken it, and no reply came.
        Unanswered = "unanswered",
        /// A reply was sent, too late.
        AnsweredLate = "answered_late",
    }
}

/// A message, and what is known of it so far.
#[derive(Clone, Debug)]
pub struct Tracked {
    /// How many messages the society had seen before it. Unlike `id`, this is always set and never repeats.
    pub number: u64,
    /// Its id, or zero if the platform gave none.
    pub id: MessageId,
    /// When it was sent.
    pub time_ns: u64,
    /// Who sent it.
    pub sender: AgentId,
    /// The first message of its conversation.
    pub conversation: MessageId,
    /// The message that it replies to, or zero.
    pub answers: MessageId,
    /// What became of it.
    pub fate: Fate,
    /// The code of its refusal, or the reason for its loss.
    pub reason: Option<Outcome>,
    /// How it ended, if it is a request.
    pub ending: Option<Ending>,
    /// Why it timed out, if it did.
    pub why: Option<Why>,
    pub(crate) peer: AgentId,
    pub(crate) has_receiver: bool,
    pub(crate) settled_ns: u64,
    pub(crate) ended_ns: u64,
    pub(crate) late_ns: u64,
    /// Replies that are on their way while its sender waits.
    pub(crate) replies: u8,
    /// It timed out, and a reply would still be tied to it.
    pub(crate) remembered: bool,
    pub(crate) shape: Option<Arc<Shape>>,
    pub(crate) place: Option<Arc<Place>>,
}

impl Tracked {
    /// No message at all.
    pub(super) const VACANT: Self = Self {
        number: 0,
        id: MessageId::NONE,
        time_ns: 0,
        sender: AgentId::HOST,
        conversation: MessageId::NONE,
        answers: MessageId::NONE,
        fate: Fate::Pending,
        reason: None,
        ending: None,
        why: None,
        peer: AgentId::HOST,
        has_receiver: true,
        settled_ns: 0,
        ended_ns: 0,
        late_ns: 0,
        replies: 0,
        remembered: false,
        shape: None,
        place: None,
    };

    /// Whom it was for; nobody if it was refused before a receiver was found, or the platform does not say.
    #[inline]
    pub fn receiver(&self) -> Option<AgentId> {
        self.has_receiver.then_some(self.peer)
    }

    /// Its label, roles, primitive and source line, unless no view [read messages](super::View::reads_messages) when it was sent.
    #[inline]
    pub fn shape(&self) -> Option<&Arc<Shape>> {
        self.shape.as_ref()
    }

    /// The group in which it was sent, if any; kept as the shape is.
    #[inline]
    pub fn group(&self) -> Option<&Group> {
        match self.place.as_deref()? {
            Place::Group(group) => Some(group),
            Place::Community(_) => None,
        }
    }

    /// When it was received, refused or lost.
    pub fn settled_ns(&self) -> Option<u64> {
        (!matches!(self.fate, Fate::Pending | Fate::Untracked)).then_some(self.settled_ns)
    }

    /// When its sender stopped waiting for a reply.
    pub fn ended_ns(&self) -> Option<u64> {
        (!matches!(self.ending?, Ending::Pending | Ending::Untracked)).then_some(self.ended_ns)
    }

    /// The time from sending a request to taking its reply.
    pub fn latency_ns(&self) -> Option<u64> {
        (self.ending == Some(Ending::Answered)).then(|| self.ended_ns.saturating_sub(self.time_ns))
    }

    /// The time from its time-out to the sending of its reply; zero if the two crossed.
    pub fn late_ns(&self) -> Option<u64> {
        (self.why == Some(Why::AnsweredLate)).then_some(self.late_ns)
    }

    #[inline]
    pub(super) fn is_awaited(&self) -> bool {
        self.ending == Some(Ending::Pending)
    }

    /// Whether no record can change it any more.
    #[inline]
    pub(super) fn is_final(&self) -> bool {
        self.fate != Fate::Pending && !self.is_awaited() && !self.remembered
    }
}
