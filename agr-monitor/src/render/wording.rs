//! The tables' wording, for the dashboard to say the same.

pub(crate) use super::log::what;
pub(crate) use super::remarks::not_woven;
use super::table::{BAD, Cell, FAINT, WARNING};
use super::{agents, log, messages};
use crate::views::{AgentRow, LogLine, MessageStatus};

/// Text that has been made safe, and the CSS class that stands for its style.
pub struct Phrase {
    pub text: String,
    pub tone: Option<&'static str>,
}

impl Phrase {
    pub fn outcome(line: &LogLine) -> Self {
        Self::of(log::outcome(line))
    }

    pub fn fate(status: &MessageStatus) -> Self {
        Self::of(messages::fate(status))
    }

    pub fn exit(row: &AgentRow) -> Self {
        Self::of(agents::exit(row))
    }

    fn of(Cell { text, style }: Cell) -> Self {
        let tones = [(BAD, "bad"), (WARNING, "warning"), (FAINT, "faint")];
        let tone = tones.into_iter().find(|(it, _)| *it == style);
        Self {
            text,
            tone: tone.map(|(_, class)| class),
        }
    }
}
