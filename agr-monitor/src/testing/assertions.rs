//! Assertions on a conversation. Each failure says what is wrong, and marks it in the conversation.

use super::line::Line;
use super::{Conversation, TestMonitor};
use crate::render::phrases::count;
use crate::{Ending, Fate};

/// Defines each assertion on a conversation, and on a monitor for all of its own.
macro_rules! assertions {
    ($($(#[$doc:meta])* fn $name:ident($this:ident $(, $argument:ident: $of:ty)?) $body:block)*) => {
        impl Conversation {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name(&$this $(, $argument: $of)?) $body
        )*}

        impl TestMonitor {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name(&self $(, $argument: $of)?) {
                self.conversation().$name($($argument)?);
            }
        )*}
    };
}

assertions! {
    /// Panics unless every request was answered in time. One that is still waiting was not.
    fn assert_all_answered(self) {
        let requests = self.messages().filter(|row| row.status.ending.is_some()).count();
        self.assert_none(requests, "request", "not answered", |line| {
            line.row.status.ending.is_some_and(|ending| ending != Ending::Answered)
        });
    }

    /// Panics if a message was refused, or left a mailbox unread, or cannot be accounted for.
    /// One that still waits in a mailbox is not lost.
    fn assert_nothing_lost(self) {
        self.assert_none(self.len(), "message", "lost, refused or untracked", |line| {
            !matches!(line.row.status.fate, Fate::Received | Fate::Pending)
        });
    }

    /// Panics unless every message was taken by its receiver.
    fn assert_all_received(self) {
        self.assert_none(self.len(), "message", "not received", |line| line.receipt.is_none());
    }

    /// Panics unless messages that fit these patterns were sent in this order. Others may come between.
    fn assert_sent_in_order(self, patterns: &[&str]) {
        self.assert_order(patterns, "sent", "the conversation");
    }

    /// Panics unless messages that fit these patterns were received in this order. Others may come between.
    fn assert_received_in_order(self, patterns: &[&str]) {
        let mut by_receipt = self.clone();
        by_receipt.lines.sort_by_key(|line| line.receipt.unwrap_or(usize::MAX));
        by_receipt.assert_order(patterns, "received", "the conversation, in the order of receipt");
    }

    /// Panics unless the conversation displays as this text, but for indentation and blank lines.
    fn assert_text(self, expected: &str) {
        let expected: Vec<_> = expected.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let found: Vec<_> = self.lines.iter().map(Line::to_string).collect();
        let found = |at: usize| found.get(at).map(|line| line.trim());
        let mut places = 0..expected.len().max(self.len());
        if let Some(at) = places.find(|&at| expected.get(at).copied() != found(at)) {
            let [expected, found] = [expected.get(at).copied(), found(at)].map(|line| line.unwrap_or("(the end)"));
            let number = at + 1;
            self.fail(&format!("message {number} differs\n  expected: {expected}\n     found: {found}"), &[at]);
        }
    }
}

impl Conversation {
    #[track_caller]
    fn assert_none(
        &self,
        total: usize,
        noun: &str,
        fault: &str,
        is_at_fault: impl Fn(&Line) -> bool,
    ) {
        let marked: Vec<_> = (0..self.len())
            .filter(|&at| is_at_fault(&self.lines[at]))
            .collect();
        if !marked.is_empty() {
            let verb = if marked.len() == 1 { "was" } else { "were" };
            let total = count(total as u64, noun);
            self.fail(
                &format!("{} of {total} {verb} {fault}", marked.len()),
                &marked,
            );
        } else if self.has_gaps {
            self.fail(&format!("cannot tell whether a {noun} was {fault}"), &[]);
        }
    }

    #[track_caller]
    fn assert_order(&self, patterns: &[&str], verb: &str, title: &str) {
        let counts = |line: &Line| verb == "sent" || line.receipt.is_some();
        let mut matched = Vec::<usize>::new();
        for pattern in patterns {
            let fitting: Vec<_> = (0..self.len())
                .filter(|&at| self.lines[at].fits(pattern))
                .collect();
            let counted = || {
                fitting
                    .iter()
                    .copied()
                    .filter(|&at| counts(&self.lines[at]))
            };
            let last = matched.last().copied();
            if let Some(at) = counted().find(|&at| Some(at) > last) {
                matched.push(at);
                continue;
            }
            let fault = match last.zip(counted().next_back()) {
                Some((last, early)) => format!(
                    "no `{pattern}` was {verb} after `{}` (message {}); the last was message {}",
                    patterns[matched.len() - 1],
                    last + 1,
                    early + 1,
                ),
                None if fitting.is_empty() => format!("no message fits `{pattern}`"),
                None => format!("`{pattern}` was sent, but not {verb}"),
            };
            let mut headline = format!("{fault}\n\nexpected, in this order:");
            for (step, pattern) in patterns.iter().enumerate() {
                let place = match matched.get(step) {
                    Some(at) => format!("  (message {})", at + 1),
                    None if step == matched.len() => "  (missing here)".into(),
                    None => String::new(),
                };
                headline += &format!("\n  {pattern}{place}");
            }
            let marked: Vec<_> = last.into_iter().chain(fitting.last().copied()).collect();
            self.fail(&format!("{headline}\n\n{title}:"), &marked);
        }
    }

    #[track_caller]
    fn fail(&self, headline: &str, marked: &[usize]) -> ! {
        super::HAS_TOLD.set(true);
        panic!("{}", self.explain(headline, marked));
    }
}
