//! How an operation ended.

use std::fmt;

use crate::kind::vocabulary;

vocabulary! {
    /// Why the kernel said no, by MaDKit's code where it has one. A refused operation changes nothing.
    Refusal {
        /// There is no such community.
        NotCommunity = "NOT_COMMUNITY",
        /// The community has no such group.
        NotGroup = "NOT_GROUP",
        /// Nobody in the group holds the role.
        NotRole = "NOT_ROLE",
        /// The caller holds no role in the group.
        NotInGroup = "NOT_IN_GROUP",
        /// The caller holds the role already.
        RoleAlreadyHandled = "ROLE_ALREADY_HANDLED",
        /// A gatekeeper said no, the role is reserved, or the caller may not kill or destroy that.
        AccessDenied = "ACCESS_DENIED",
        /// The caller does not hold the role that it named.
        RoleNotHandled = "ROLE_NOT_HANDLED",
        /// The group exists already.
        AlreadyGroup = "ALREADY_GROUP",
        /// Only the sender holds the role.
        NoRecipientFound = "NO_RECIPIENT_FOUND",
        /// The address is stale, or its agent is dead.
        InvalidAgentAddress = "INVALID_AGENT_ADDRESS",
        /// The message came from the host, which is not waiting for a reply.
        CantReply = "CANT_REPLY",
        /// The agent is dead, or is being killed.
        AlreadyKilled = "ALREADY_KILLED",
        /// The receiver's mailbox is full.
        MailboxFull = "MAILBOX_FULL",
        /// The kernel launches no more agents.
        ShuttingDown = "SHUTTING_DOWN",
    }
}

impl std::error::Error for Refusal {}

macro_rules! outcomes {
    ($($(#[$doc:meta])* $variant:ident = $text:literal,)*) => {
        /// How a join point ended.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Outcome {
            $($(#[$doc])* $variant,)*
            /// The platform said no.
            Refused(Refusal),
        }

        impl Outcome {
            /// Its name in spans, recordings and output; a refusal goes by its code.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                    Self::Refused(refusal) => refusal.name(),
                }
            }

            /// The outcome with that name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => Refusal::from_name(name).map(Self::Refused),
                }
            }
        }
    };
}

outcomes! {
    /// It has not ended: a second record, from the same agent and function, will say how it does.
    Begun = "begun",
    /// It succeeded.
    #[default]
    Ok = "ok",
    /// It returned a value that says nothing of success.
    Returned = "returned",
    /// It returned an error.
    Failed = "failed",
    /// It panicked.
    Panicked = "panicked",
    /// Its future was dropped first.
    Cancelled = "cancelled",
    /// The agent was killed.
    Killed = "killed",
    /// There was nothing to take or to do.
    Empty = "empty",
    /// Time ran out.
    TimedOut = "timed_out",
    /// The receiver died first.
    Died = "died",
    /// The receiver purged its mailbox.
    Purged = "purged",
}

impl From<Refusal> for Outcome {
    #[inline]
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl<T> From<&Result<T, Refusal>> for Outcome {
    #[inline]
    fn from(result: &Result<T, Refusal>) -> Self {
        match result {
            Ok(_) => Self::Ok,
            Err(refusal) => Self::Refused(*refusal),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl serde::Serialize for Outcome {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
