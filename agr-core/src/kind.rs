//! The closed vocabularies of a record: what happened, and in what manner.

/// An enum whose variants have the stable names that spans and recordings use.
macro_rules! vocabulary {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            /// Every variant, in the order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in spans, recordings and output.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The variant with that name.
            pub const fn from_name(name: &str) -> Option<Self> {
                $(if name.eq_ignore_ascii_case($text) {
                    return Some(Self::$variant);
                })*
                None
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    };
}
pub(crate) use vocabulary;

vocabulary! {
    /// A set of join points with one feature and one span target.
    Family {
        /// Launches, phases and ends of agents.
        Lifecycle = "lifecycle",
        /// Messages and their fates.
        Messaging = "messaging",
        /// Groups and roles.
        Organization = "organization",
        /// Functions marked `#[action]`.
        Action = "action",
    }
}

impl Family {
    /// Whether this build weaves the family in.
    #[inline]
    pub const fn is_woven(self) -> bool {
        let woven = [
            cfg!(feature = "monitor-lifecycle"),
            cfg!(feature = "monitor-messaging"),
            cfg!(feature = "monitor-organization"),
            cfg!(feature = "monitor-actions"),
        ];
        woven[self as usize]
    }
}

/// Hands `$then!` every kind of join point: each family with its span target, level and kinds.
macro_rules! with_kinds {
    ($then:ident) => {
        $then! {
            Lifecycle "agr::lifecycle" INFO {
                /// `agent` launched `peer`, of type `label`, named `text` if it was given a name.
                Launch = "launch",
                /// The agent's first phase began or finished.
                Activate = "activate",
                /// The agent's main phase began or finished.
                Live = "live",
                /// The agent's last phase began or finished.
                End = "end",
                /// `agent` told `peer` to stop.
                Kill = "kill",
                /// `agent` has `peer`, launched just before, take its place.
                Restart = "restart",
                /// `agent` is gone; the outcome says why.
                Exit = "exit",
                /// The kernel's start-up ended.
                Started = "started",
                /// The kernel began to shut down; `label` is `drain` or `kill`.
                Shutdown = "shutdown",
            }
            Messaging "agr::messaging" DEBUG {
                /// `agent` sent `message`, of type `label`, to `peer`, or was refused.
                Send = "send",
                /// A send whose sender waits for the reply, for `timeout_ms` at most.
                Request = "request",
                /// `agent` took `message`, which ends its request `answers` if that is set; or found none.
                Receive = "receive",
                /// `agent`'s request `message` ended with no answer.
                GiveUp = "give_up",
                /// `message`, recorded as sent, could not be delivered after all.
                Refuse = "refuse",
                /// `message` left `agent`'s mailbox unread.
                Discard = "discard",
                /// `agent` has written to `peer`; the platform does not say what, or how often.
                Contact = "contact",
            }
            Organization "agr::organization" DEBUG {
                /// `agent` asked to create a group; `label` is `secured` if it has a gatekeeper.
                CreateGroup = "create_group",
                /// `agent` asked for `role`.
                RequestRole = "request_role",
                /// `agent` asked to give up `role`.
                LeaveRole = "leave_role",
                /// `agent` asked to give up its roles in a group.
                LeaveGroup = "leave_group",
                /// `agent`, dying, gave up all its roles.
                Retire = "retire",
                /// `agent` asked to destroy `role`.
                DestroyRole = "destroy_role",
                /// `agent` asked to destroy a group.
                DestroyGroup = "destroy_group",
                /// `agent` asked to destroy a community.
                DestroyCommunity = "destroy_community",
                /// `agent` looked at the organisation; `function` says how.
                Query = "query",
            }
            Action "agr::action" DEBUG {
                /// A function marked `#[action]` began or finished.
                Action = "action",
                /// `agent` logged `text` through `tracing`, at level `label`, with target `function`.
                Event = "event",
                /// `agent` published the value `text` about itself, under the key `label`.
                Publish = "publish",
            }
        }
    };
}
pub(crate) use with_kinds;

macro_rules! kinds {
    ($($family:ident $target:literal $level:ident { $($(#[$doc:meta])* $kind:ident = $name:literal,)* })*) => {
        vocabulary! {
            /// What a record says happened. The names in backquotes are fields of [`Record`](crate::Record).
            Kind { $($($(#[$doc])* $kind = $name,)*)* }
        }

        impl Kind {
            /// The family that it belongs to.
            #[inline]
            pub const fn family(self) -> Family {
                match self {
                    $($(Self::$kind)|* => Family::$family,)*
                }
            }
        }

        impl Family {
            /// The level of its spans.
            #[inline]
            pub const fn level(self) -> tracing::Level {
                match self {
                    $(Self::$family => tracing::Level::$level,)*
                }
            }
        }
    };
}
with_kinds!(kinds);

impl Kind {
    /// Whether it has one record when it begins and another when it finishes.
    #[inline]
    pub const fn lasts(self) -> bool {
        matches!(self, Self::Activate | Self::Live | Self::End | Self::Action)
    }
}

vocabulary! {
    /// How a message's receiver was chosen.
    Via {
        /// By its handle, outside any group.
        Agent = "agent",
        /// By its address in a role.
        Address = "address",
        /// As the only other holder of a role.
        Role = "role",
        /// At random, among several holders of a role.
        AnyOf = "any_of",
        /// As each of a role's holders was. The copies share a conversation.
        Broadcast = "broadcast",
    }
}

vocabulary! {
    /// Whether an agent was part of the system from its start.
    Origin {
        /// Launched during start-up by the host, or by an internal agent while it activated.
        Internal = "internal",
        /// Launched later.
        Unknown = "unknown",
    }
}
