//! What each arrow says.

use agr_core::{MessageId, Via};
use foldhash::{HashMap, HashSet};

use super::lanes::Lane;
use crate::picture::style::{BAD, MUTED, Tone, WARN};
use crate::picture::text::{number, quoted};
use crate::render::phrases::{join, party, place};
use crate::render::{duration, time};
use crate::views::MessageRow;
use crate::{Ending, Fate, Why};

/// Agent UML's threads of interaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    /// A copy of a broadcast.
    And,
    /// A reply that a broadcast collected.
    Or,
    /// A send to one of several holders of a role.
    Xor,
}

impl Branch {
    pub fn name(self) -> &'static str {
        match self {
            Self::And => "AND",
            Self::Or => "OR",
            Self::Xor => "XOR",
        }
    }
}

#[derive(Debug)]
pub struct Arrow<'a> {
    pub row: &'a MessageRow,
    /// The row's place in the window.
    pub index: usize,
    /// How many rows it stands for: between shared lifelines, like copies of a broadcast are one arrow.
    pub count: usize,
    pub from: usize,
    pub to: Option<usize>,
    pub branch: Option<Branch>,
    /// Whether the arrow above is a copy of the same broadcast.
    pub continues: bool,
    /// Whether a lifeline at either end is shared, and so does not name the agent.
    is_shared: bool,
}

pub fn arrows<'a>(
    rows: &'a [MessageRow],
    earlier: &[MessageRow],
    ends: &[(usize, Option<usize>)],
    lanes: &[Lane<'_>],
) -> Vec<Arrow<'a>> {
    let mut collected = Collected::new(earlier.iter().chain(rows));
    let mut arrows: Vec<Arrow<'a>> = Vec::with_capacity(rows.len());
    for (index, (row, &(from, to))) in rows.iter().zip(ends).enumerate() {
        let branch = match row.via {
            _ if collected.takes(row) => Some(Branch::Or),
            // Refused before it found the holders, it did not branch.
            _ if to.is_none() => None,
            Some(Via::Broadcast) => Some(Branch::And),
            Some(Via::AnyOf) => Some(Branch::Xor),
            _ => None,
        };
        let is_shared =
            |lane: usize| lanes[lane].members.len() > 1 || lanes[lane].agent().is_none();
        let mut arrow = Arrow {
            row,
            index,
            count: 1,
            from,
            to,
            branch,
            continues: false,
            is_shared: is_shared(from) || to.is_some_and(is_shared),
        };
        if let Some(last) = arrows.last_mut().filter(|last| last.is_copy_of(&arrow)) {
            if to.is_some_and(is_shared) && last.to == to && last.trouble() == arrow.trouble() {
                last.count += 1;
                continue;
            }
            arrow.continues = true;
        }
        arrows.push(arrow);
    }
    arrows
}

/// The copies of broadcasts whose senders took a reply.
struct Collected<'a> {
    requests: HashMap<MessageId, &'a MessageRow>,
    taken: HashSet<MessageId>,
}

impl<'a> Collected<'a> {
    fn new(rows: impl Iterator<Item = &'a MessageRow>) -> Self {
        let answered = rows.filter(|row| {
            row.via == Some(Via::Broadcast) && row.status.ending == Some(Ending::Answered)
        });
        Self {
            requests: answered.filter_map(|row| Some((row.id?, row))).collect(),
            taken: HashSet::default(),
        }
    }

    /// Whether the receipt of this reply is what ended its request. A late or second reply is ordinary mail.
    fn takes(&mut self, reply: &MessageRow) -> bool {
        let Some((id, request)) = reply
            .reply_to
            .and_then(|id| self.requests.get_key_value(&id))
        else {
            return false;
        };
        let ended_ns = request
            .status
            .latency_ns
            .map(|ns| request.time_ns.saturating_add(ns));
        reply.status.fate == Fate::Received
            && reply.status.settled_ns == ended_ns
            && self.taken.insert(*id)
    }
}

impl Arrow<'_> {
    fn is_copy_of(&self, other: &Self) -> bool {
        let key = |it: &Self| {
            (
                it.branch,
                it.from,
                it.row.sender_id,
                it.row.conversation,
                it.row.line,
            )
        };
        self.branch == Some(Branch::And)
            && self.row.conversation.is_some()
            && key(self) == key(other)
            && (&self.row.label, &self.row.content) == (&other.row.label, &other.row.content)
    }

    /// `#12`.
    pub fn conversation(&self) -> Option<String> {
        self.row.conversation.map(|id| format!("#{id}"))
    }

    /// The message's type, and what the user chose to show.
    pub fn content(&self) -> String {
        let label = self.row.label.as_deref();
        let content = self.row.content.as_deref();
        join(" ", [label.map(str::to_owned), content.map(str::to_owned)])
    }

    /// Who it went between, where the lifelines do not say or are far apart.
    pub fn parties(&self, is_far: bool) -> Option<String> {
        let row = self.row;
        match (&row.receiver, &row.receiver_role) {
            _ if self.count > 1 => Some(format!(
                "{} → {} agents",
                row.sender,
                number(self.count as u64)
            )),
            (Some(receiver), _) => {
                (self.is_shared || is_far).then(|| format!("{} → {receiver}", row.sender))
            }
            (None, role) => {
                let sender = self.is_shared.then(|| row.sender.to_string());
                let to = match role {
                    Some(role) => Some(format!("→ :{role}")),
                    None if row.status.fate == Fate::Refused => None,
                    None => Some("→ receiver not recorded".into()),
                };
                Some(join(" ", [sender, to])).filter(|it| !it.is_empty())
            }
        }
    }

    /// What went wrong or is not over: first with the message, then with the wait for its reply.
    pub fn trouble(&self) -> Vec<(Tone, String)> {
        let status = self.row.status;
        let with_reason = |fate: Fate| match status.reason {
            Some(reason) => format!("{fate}: {}", reason.name()),
            None => fate.to_string(),
        };
        let fate = match status.fate {
            Fate::Received => None,
            fate @ (Fate::Refused | Fate::Lost) => Some((BAD, with_reason(fate))),
            fate @ (Fate::Pending | Fate::Untracked) => Some((MUTED, fate.to_string())),
        };
        let ending = match (status.ending, status.why) {
            (Some(Ending::TimedOut), Some(Why::AnsweredLate)) => {
                Some((WARN, "timed out: answered late"))
            }
            (Some(Ending::TimedOut), Some(Why::Unread)) => Some((WARN, "timed out: unread")),
            (Some(Ending::TimedOut), Some(Why::Unanswered)) => {
                Some((WARN, "timed out: unanswered"))
            }
            (Some(Ending::TimedOut), _) => Some((WARN, "timed out")),
            (Some(Ending::Failed), _) if status.fate != Fate::Refused => {
                Some((BAD, "request failed"))
            }
            (Some(Ending::Cancelled), _) => Some((MUTED, "cancelled")),
            (Some(Ending::Pending), _) if fate.is_none() => Some((MUTED, "awaiting reply")),
            (Some(Ending::Untracked), _) if fate.is_none() => Some((MUTED, "reply untracked")),
            _ => None,
        };
        let ending = ending.map(|(tone, text)| (tone, text.to_owned()));
        fate.into_iter().chain(ending).collect()
    }

    /// The tooltip.
    pub fn title(&self) -> String {
        let (row, status) = (self.row, self.row.status);
        let group = place(row.community.as_ref(), row.group.as_ref());
        let lines = [
            Some(self.content()),
            (self.count > 1).then(|| format!("the first of {} like copies:", self.count)),
            Some(format!(
                "from {}",
                party(Some(&row.sender), row.sender_role.as_ref())
            )),
            (row.receiver.is_some() || row.receiver_role.is_some()).then(|| {
                format!(
                    "to {}",
                    party(row.receiver.as_ref(), row.receiver_role.as_ref())
                )
            }),
            (!group.is_empty()).then(|| format!("in {group}")),
            Some(join(
                ", ",
                [
                    row.id.map(|id| format!("message {id}")),
                    row.conversation.map(|id| format!("conversation {id}")),
                    row.reply_to.map(|id| format!("reply to {id}")),
                ],
            )),
            Some(format!("sent at {}", time(row.time_ns))),
            (status.settled_ns.filter(|_| status.fate != Fate::Refused)).map(|ns| {
                format!(
                    "{} after {}",
                    status.fate,
                    duration(ns.saturating_sub(row.time_ns))
                )
            }),
            status
                .latency_ns
                .map(|ns| format!("answered after {}", duration(ns))),
            Some(join(", ", self.trouble().into_iter().map(|it| Some(it.1)))),
            status
                .late_ns
                .map(|ns| format!("the reply was {} late", duration(ns))),
            row.file.as_ref().map(|file| {
                join(
                    ":",
                    [Some(file.to_string()), row.line.map(|it| it.to_string())],
                )
            }),
        ];
        join("\n", lines.map(|line| line.as_deref().map(quoted)))
    }
}
