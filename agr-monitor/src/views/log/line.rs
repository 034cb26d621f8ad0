//! One line of the accountability log.

use agr_core::{AgentId, Kind, MessageId, Name, Outcome};
use serde::{Serialize, Serializer};

use crate::{Ending, Phase, Society, Why};

/// What a [`LogLine`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Happening {
    /// A record of the agent's own.
    Did(Kind),
    /// It succeeded a group's manager.
    MadeManager,
    /// `peer` destroyed its role, or the group or community around that.
    LostRole,
    /// `peer` replied to its request, `duration_ns` after the time-out.
    LateReply,
    /// Records are missing here. It is told in the host's name.
    Gap,
}

impl Happening {
    /// Its name in output.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Did(kind) => kind.name(),
            Self::MadeManager => "made_manager",
            Self::LostRole => "lost_role",
            Self::LateReply => "late_reply",
            Self::Gap => "gap",
        }
    }
}

impl Serialize for Happening {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

macro_rules! log_line {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
        /// Something that an agent did, or that was done to it. What is unset is left out of its JSON.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        #[non_exhaustive]
        pub struct LogLine {
            /// When.
            pub time_ns: u64,
            /// The agent.
            pub agent: Name,
            /// Its id.
            pub agent_id: AgentId,
            /// What happened.
            pub what: Happening,
            /// The role that it sent or received under, or asked about. For an action or an event: the one
            /// that the message being handled came to, else the first 16 that it holds.
            /// An action ends in the role that it began in.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub roles: Vec<Name>,
            $($(#[$doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }

        impl LogLine {
            pub(super) fn new(what: Happening, agent: AgentId, society: &Society) -> Self {
                let (time_ns, name) = (society.now_ns(), society.name(agent));
                let blank = Self { time_ns, agent: name, agent_id: agent, what, roles: Vec::new(), $($field: None,)* };
                Self { phase: society.agent(agent).and_then(|agent| agent.phase), ..blank }
            }
        }
    };
}

log_line! {
    /// The phase that the agent was in.
    phase: Phase,
    /// The action or primitive; an event's target.
    function: Name,
    /// How it ended. An action or a phase has a line that says `begun`, and a later one.
    outcome: Outcome,
    /// How long an action or a phase took, or a request waited. Unset if calls of one function overlapped.
    duration_ns: u64,
    /// The other agent: the sender of what it received, the one that it wrote to, launched or killed.
    peer: Name,
    /// The other agent's role.
    peer_role: Name,
    /// The community concerned.
    community: Name,
    /// The group concerned.
    group: Name,
    /// The type of the message or agent; an event's level.
    label: Name,
    /// What the user chose to show.
    text: String,
    /// The message concerned.
    message: MessageId,
    /// Its conversation.
    conversation: MessageId,
    /// The message that it replies to.
    answers: MessageId,
    /// How the agent's request ended, if this line ends one.
    ending: Ending,
    /// Why that request timed out.
    why: Why,
    /// The last message that the agent had received.
    cause: MessageId,
    /// The source file. An exit, and what is cleared up in it, has none.
    file: Name,
    /// The line in it.
    line: u32,
}
