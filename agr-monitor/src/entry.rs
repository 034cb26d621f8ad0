//! A record as the collector and a recording hand it on: in order, with its time.

use std::sync::Arc;

use agr_core::{
    AgentId, Family, Group, KernelId, Kind, MessageId, Name, Origin, Outcome, Record, Via,
};

/// One record of a run. Its fields mean what those of [`Record`] do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// Real time since the monitor started. It never goes back, and is a multiple of 10.
    pub real_ns: u64,
    /// Time on tokio's paused clock, if the kernel ran on it.
    pub simulated_ns: Option<u64>,
    /// The agent answerable.
    pub agent: AgentId,
    /// The other agent.
    pub peer: AgentId,
    /// The message concerned.
    pub message: MessageId,
    /// The first message of its conversation.
    pub conversation: MessageId,
    /// The message that it replies to.
    pub answers: MessageId,
    /// The last message that `agent` had received.
    pub cause: MessageId,
    /// How long `agent` will wait.
    pub timeout_ms: Option<u32>,
    /// What happened, where in the source, and with what outcome.
    pub shape: &'a Arc<Shape>,
    /// The community or group concerned.
    pub place: Option<&'a Arc<Place>>,
    /// What the user chose to show.
    pub text: Option<&'a str>,
}

impl Entry<'_> {
    /// The time as the agents saw it: simulated if there is one, else real.
    #[inline]
    pub fn time_ns(&self) -> u64 {
        self.simulated_ns.unwrap_or(self.real_ns)
    }

    /// The group concerned.
    #[inline]
    pub fn group(&self) -> Option<&Group> {
        match self.place.map(Arc::as_ref)? {
            Place::Group(group) => Some(group),
            Place::Community(_) => None,
        }
    }
}

/// The fields of a [`Record`] that repeat from one call to the next, and so are stored once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// What happened.
    pub kind: Kind,
    /// How it ended.
    pub outcome: Outcome,
    /// How the receiver was chosen.
    pub via: Option<Via>,
    /// Whether the agent launched is internal.
    pub origin: Option<Origin>,
    /// The kernel on which it happened.
    pub kernel: KernelId,
    /// The type of the message or agent, or a word that the kind defines.
    pub label: Option<Name>,
    /// The role that `agent` sends or receives under, or that it asks about.
    pub role: Option<Name>,
    /// The role in which `peer` is addressed.
    pub peer_role: Option<Name>,
    /// The [id](agr_core::weave::Site::id) of the woven function.
    pub site: Option<u64>,
    /// The woven function's name.
    pub function: Option<Name>,
    /// The source file.
    pub file: Option<Name>,
    /// The line in that file.
    pub line: Option<u32>,
}

impl Shape {
    pub(crate) fn of(record: &Record<'_>) -> Self {
        Self {
            kind: record.kind,
            outcome: record.outcome,
            via: record.via,
            origin: record.origin,
            kernel: record.kernel,
            label: record.label.cloned(),
            role: record.role.cloned(),
            peer_role: record.peer_role.cloned(),
            site: record.site.map(|site| site.id()),
            function: record.function.cloned(),
            file: record.file.cloned(),
            line: record.line,
        }
    }
}

/// Where in the organisation something happened.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A whole community.
    Community(Name),
    /// One group.
    Group(Group),
}

impl Place {
    pub(crate) fn of(record: &Record<'_>) -> Option<Self> {
        match (record.community, record.group) {
            (None, None) => None,
            (Some(community), None) => Some(Self::Community(community.clone())),
            // Some platforms have groups and no communities.
            (community, Some(group)) => Some(Self::Group(Group::named(
                community.unwrap_or(&Name::new("")),
                group,
            ))),
        }
    }
}

/// What a run says about itself, between its entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// Records are missing here.
    Gap {
        /// How many, or zero if that is not known.
        records: u64,
    },
    /// The program was built without this family of join points.
    NotWoven(Family),
    /// What agents logged may be missing: a subscriber lacks the monitor's layer, or a global filter hides `INFO`.
    EventsUnseen,
    /// The program's platform does not tell this.
    Unseen(agr_core::Unseen),
    /// The run ended in good order. Nothing follows.
    Sealed,
}

/// Takes a run in causal order. The collector and a recording drive it alike.
pub trait Fold {
    /// Takes the next record.
    fn entry(&mut self, entry: &Entry<'_>);
    /// Takes the next notice.
    fn notice(&mut self, notice: Notice);
}
