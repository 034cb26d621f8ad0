//! The messages of a test, and their text.

use std::fmt::{self, Display, Write};

use indexmap::IndexMap;

use super::line::Line;
use crate::views::MessageRow;

/// A failure shows every line of a conversation up to this long.
const SHOWN_WHOLE: usize = 60;
/// Of a longer one, it shows so many of the lines at fault, with so many on each side, and of the last.
const SHOWN_MARKS: usize = 10;
const SHOWN_AROUND: usize = 3;
const SHOWN_LAST: usize = 20;
/// Sources line up after lines of this width at most.
const ALIGNED_WIDTH: usize = 90;

/// Some messages, in the order of sending. It displays as one line for each, with no id, time or
/// source line, so it is fit for a snapshot.
#[derive(Clone)]
pub struct Conversation {
    pub(super) lines: Vec<Line>,
    pub(super) has_gaps: bool,
}

impl Conversation {
    /// The messages.
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &MessageRow> + ExactSizeIterator {
        self.lines.iter().map(|line| &line.row)
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Those that fit a pattern such as `Order` or `Buyer -> Seller: Order`.
    #[must_use]
    pub fn matching(mut self, pattern: &str) -> Self {
        self.lines.retain(|line| line.fits(pattern));
        self
    }

    /// Those from or to an agent, given by its name, type or role.
    #[must_use]
    pub fn involving(mut self, agent: &str) -> Self {
        (self.lines)
            .retain(|line| line.sender.is(agent) || line.receiver.iter().any(|it| it.is(agent)));
        self
    }

    /// In an order that does not depend on which thread ran first: each message with the replies
    /// that follow from it, and those exchanges by their text.
    #[must_use]
    pub fn sorted(mut self) -> Self {
        // The copies of a broadcast share a conversation, so replies are followed instead.
        let mut roots = foldhash::HashMap::default();
        let mut exchanges = IndexMap::<usize, Vec<Line>>::new();
        for (at, line) in self.lines.into_iter().enumerate() {
            let root = line
                .row
                .reply_to
                .and_then(|id| roots.get(&id).copied())
                .unwrap_or(at);
            roots.extend(line.row.id.map(|id| (id, root)));
            exchanges.entry(root).or_default().push(line);
        }
        exchanges
            .sort_by_cached_key(|_, lines| lines.iter().map(Line::to_string).collect::<Vec<_>>());
        self.lines = exchanges.into_values().flatten().collect();
        self
    }

    /// `headline`, then the numbered lines with their sources, and a `>` before those `marked`.
    pub(super) fn explain(&self, headline: &str, marked: &[usize]) -> String {
        let is_shown = |&at: &usize| {
            self.len() <= SHOWN_WHOLE
                || at + SHOWN_LAST >= self.len()
                || (marked.iter().take(SHOWN_MARKS)).any(|mark| mark.abs_diff(at) <= SHOWN_AROUND)
        };
        let shown: Vec<_> = (0..self.len())
            .filter(is_shown)
            .map(|at| (at, self.lines[at].to_string()))
            .collect();
        let widths = shown.iter().map(|(_, text)| text.chars().count());
        let width = widths
            .filter(|&width| width <= ALIGNED_WIDTH)
            .max()
            .unwrap_or(0);
        let digits = self.len().to_string().len();
        let (mut out, mut next) = (format!("{headline}\n\n"), 0);
        for (at, text) in shown {
            if at > next {
                let _ = writeln!(out, "  {:digits$}  ... {} more", "", at - next);
            }
            next = at + 1;
            let mark = if marked.contains(&at) { '>' } else { ' ' };
            let source = self.lines[at].source().unwrap_or_default();
            let line = format!("{mark} {next:digits$}  {text:width$}  {source}");
            let _ = writeln!(out, "{}", line.trim_end());
        }
        if self.is_empty() {
            out.push_str("  (no messages)\n");
        }
        if self.has_gaps {
            out.push_str("\nthe monitor dropped records, so messages may be missing\n");
        }
        out
    }
}

impl Display for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

/// As it displays, so that `dbg!` and `assert!` show something that can be read.
impl fmt::Debug for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
