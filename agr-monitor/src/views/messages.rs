//! The message table.

use std::collections::BTreeMap;

use agr_core::{AgentId, MessageId, Name, Outcome, Via};
use serde::{Serialize, Serializer};

use crate::{Ending, Fact, Fate, Society, Tracked, View, Why};

/// Every message of a run, in memory. For a large file, stream the rows with
/// [`Recording::messages`](crate::recording::Recording::messages).
#[derive(Clone, Debug, Default)]
pub struct Messages {
    /// By message number, since a filter by fate tells of messages out of order.
    rows: BTreeMap<u64, MessageRow>,
}

/// One message to one receiver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MessageRow {
    /// Its id, if the platform gave one.
    pub id: Option<MessageId>,
    /// When it was sent.
    pub time_ns: u64,
    /// The first message of its conversation.
    pub conversation: Option<MessageId>,
    /// The message that it replies to.
    pub reply_to: Option<MessageId>,
    /// The sender's name.
    pub sender: Name,
    /// The sender's id.
    pub sender_id: AgentId,
    /// The role under which it was sent.
    pub sender_role: Option<Name>,
    /// The receiver's name; none if it was refused before one was found.
    pub receiver: Option<Name>,
    /// The receiver's id.
    pub receiver_id: Option<AgentId>,
    /// The role that was addressed.
    pub receiver_role: Option<Name>,
    /// The community of its group.
    pub community: Option<Name>,
    /// The group in which it was sent.
    pub group: Option<Name>,
    /// Its type.
    pub label: Option<Name>,
    /// What the user chose to show of it.
    pub content: Option<String>,
    /// The function that sent it.
    pub primitive: Option<Name>,
    /// How the receiver was chosen.
    pub via: Option<Via>,
    /// The source file of the primitive's caller.
    pub file: Option<Name>,
    /// The line in that file.
    pub line: Option<u32>,
    /// What became of it.
    #[serde(flatten)]
    pub status: MessageStatus,
}

/// What became of a message. The fields are those of [`Tracked`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MessageStatus {
    /// Its fate.
    pub fate: Fate,
    /// The code of its refusal, or the reason for its loss.
    pub reason: Option<Outcome>,
    /// When it was received, refused or lost.
    pub settled_ns: Option<u64>,
    /// How it ended, if it is a request.
    pub ending: Option<Ending>,
    /// Why it timed out.
    pub why: Option<Why>,
    /// The time from sending it to taking its reply.
    pub latency_ns: Option<u64>,
    /// The time from its time-out to the sending of its reply.
    pub late_ns: Option<u64>,
}

impl Messages {
    /// The rows, in the order of sending.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &MessageRow> + ExactSizeIterator {
        self.rows.values()
    }
}

impl View for Messages {
    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        if let Fact::Sent { message, text } = *fact {
            let row = MessageRow::new(message, text, society);
            self.rows.insert(message.number, row);
        } else if let Some(message) = fact.message()
            && let Some(row) = self.rows.get_mut(&message.number)
        {
            row.status = MessageStatus::of(message);
        }
    }
}

// Not derived: message numbers depend on how much of a file was skipped.
impl PartialEq for Messages {
    fn eq(&self, other: &Self) -> bool {
        self.rows().eq(other.rows())
    }
}

/// As the list of its rows.
impl Serialize for Messages {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl MessageRow {
    pub(crate) fn new(message: &Tracked, text: Option<&str>, society: &Society) -> Self {
        let (shape, group) = (message.shape(), message.group());
        Self {
            id: message.id.some(),
            time_ns: message.time_ns,
            conversation: message.conversation.some(),
            reply_to: message.answers.some(),
            sender: society.name(message.sender),
            sender_id: message.sender,
            sender_role: shape.and_then(|it| it.role.clone()),
            receiver: message.receiver().map(|id| society.name(id)),
            receiver_id: message.receiver(),
            receiver_role: shape.and_then(|it| it.peer_role.clone()),
            community: group.map(|it| it.community.clone()),
            group: group.map(|it| it.name.clone()),
            label: shape.and_then(|it| it.label.clone()),
            content: text.map(str::to_owned),
            primitive: shape.and_then(|it| it.function.clone()),
            via: shape.and_then(|it| it.via),
            file: shape.and_then(|it| it.file.clone()),
            line: shape.and_then(|it| it.line),
            status: MessageStatus::of(message),
        }
    }
}

impl MessageStatus {
    pub(super) fn of(message: &Tracked) -> Self {
        Self {
            fate: message.fate,
            reason: message.reason,
            settled_ns: message.settled_ns(),
            ending: message.ending,
            why: message.why,
            latency_ns: message.latency_ns(),
            late_ns: message.late_ns(),
        }
    }

    /// Whether no later record can change it.
    pub(super) fn is_final(&self) -> bool {
        let may_be_answered = self.why.is_some_and(|why| why != Why::AnsweredLate);
        self.fate != Fate::Pending && self.ending != Some(Ending::Pending) && !may_be_answered
    }
}
