//! One message as one line of text, with nothing in it that differs from run to run.

use std::fmt::{self, Display};

use agr_core::{Name, Outcome};

use crate::render::safe;
use crate::views::MessageRow;
use crate::{Ending, Fate, Why};

#[derive(Clone, Debug)]
pub(super) struct Party {
    pub name: Name,
    pub type_name: Option<Name>,
    pub role: Option<Name>,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub sender: Party,
    pub receiver: Option<Party>,
    /// The label of the message that it replies to.
    pub answers: Option<Name>,
    /// How many messages were received before it, if it was.
    pub receipt: Option<usize>,
    pub row: MessageRow,
}

impl Line {
    /// Its label, and what is shown of it.
    pub fn message(&self) -> String {
        let label = self.row.label.as_deref().unwrap_or("message");
        match &self.row.content {
            Some(content) => format!("{label} {content}"),
            None => label.to_owned(),
        }
    }

    /// The file and line that sent it.
    pub fn source(&self) -> Option<String> {
        Some(format!(
            "{}:{}",
            safe(self.row.file.as_ref()?),
            self.row.line?
        ))
    }

    fn notes(&self) -> impl Iterator<Item = String> {
        let status = self.row.status;
        let reply = self.row.reply_to.map(|_| match &self.answers {
            Some(label) => format!("reply to {label}"),
            None => "reply".into(),
        });
        let fate = match (status.fate, status.reason) {
            (Fate::Received, _) => None,
            (Fate::Pending, _) => Some("unread".into()),
            (Fate::Lost, Some(Outcome::Died)) => {
                Some("lost: unread when its receiver ended".into())
            }
            (fate, Some(reason)) => Some(format!("{fate}: {reason}")),
            (fate, None) => Some(fate.to_string()),
        };
        let ending = status
            .ending
            .map(|ending| match (ending, status.why, status.fate) {
                (Ending::Answered, ..) => "request answered",
                (Ending::TimedOut, Some(Why::AnsweredLate), _) => {
                    "request timed out, answered late"
                }
                (Ending::TimedOut, Some(Why::Unanswered), _) => {
                    "request timed out, read but not answered"
                }
                (Ending::TimedOut, Some(_), Fate::Received) => "request timed out, read too late",
                (Ending::TimedOut, ..) => "request timed out",
                (Ending::Failed, _, Fate::Received) => {
                    "request failed, its receiver ended without answering"
                }
                (Ending::Failed, ..) => "request failed",
                (Ending::Cancelled, ..) => "request cancelled",
                (Ending::Pending, ..) => "request still waiting",
                (Ending::Untracked, ..) => "request untracked",
            });
        [reply, ending.map(String::from), fate]
            .into_iter()
            .flatten()
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let receiver = match (&self.receiver, &self.row.receiver_role) {
            (Some(receiver), _) => receiver.name.to_string(),
            (None, Some(role)) => format!("any {role}"),
            (None, None) => "nobody".into(),
        };
        let mut text = format!("{} -> {receiver}: {}", self.sender.name, self.message());
        let notes: Vec<_> = self.notes().collect();
        if !notes.is_empty() {
            text = format!("{text} ({})", notes.join("; "));
        }
        f.pad(&safe(&text))
    }
}
