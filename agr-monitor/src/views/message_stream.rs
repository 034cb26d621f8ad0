//! The message table of a file, in the order of sending and in bounded memory.
//!
//! A row waits in a window until it is final. If the window fills behind one that is not, the rest
//! of the pass only notes what becomes of such stragglers, and another pass goes on from there.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::ControlFlow;

use super::{Filter, Filtered, MessageRow, MessageStatus, Notices, Unmatched};
use crate::recording::{Error, Integrity, Recording};
use crate::{Entry, Fact, Fate, Fold, Notice, Society, Tracked, View};

/// About 10 MiB of rows without their content, and 60 MiB of stragglers.
const LIMITS: Limits = Limits {
    window: 20_000,
    stragglers: 500_000,
};

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub window: usize,
    pub stragglers: usize,
}

/// What [`Recording::messages`] found besides the rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Streamed {
    /// The report on the file.
    pub integrity: Integrity,
    /// What the run said about itself.
    pub notices: Notices,
    /// The filter's names that nothing in the run had.
    pub unmatched: Vec<Unmatched>,
}

impl Recording {
    /// Hands `each` the finished row of every message that `filter` keeps, in the order of sending,
    /// until it breaks. Memory does not grow with the number of rows.
    pub fn messages(
        &self,
        filter: &Filter,
        each: impl FnMut(MessageRow) -> ControlFlow<()>,
    ) -> Result<Streamed, Error> {
        self.stream(filter, LIMITS, each)
    }

    pub(crate) fn stream(
        &self,
        filter: &Filter,
        limits: Limits,
        mut each: impl FnMut(MessageRow) -> ControlFlow<()>,
    ) -> Result<Streamed, Error> {
        let selection = self.selection(filter)?;
        // A fate is tested on the finished row, since `Filtered` would tell of messages out of order.
        let any_fate = Filter {
            fate: None,
            ..filter.clone()
        };
        let is_done = &Cell::new(false);
        let mut resume = Resume::default();
        loop {
            let pass = Pass {
                limits,
                fate: filter.fate,
                each: &mut each,
                is_done,
                resume,
                next: None,
                numbers: VecDeque::new(),
                rows: VecDeque::new(),
            };
            let (mut view, mut society) = (Filtered::new(any_fate.clone(), pass), Society::new());
            let integrity = self.replay_some(
                selection.as_ref(),
                &mut Until {
                    fold: society.feeding(&mut view),
                    is_done,
                },
            )?;
            view.finish(&society);
            let unmatched = view.unmatched();
            let Some(next) = view.into_view().next else {
                let notices = society.summary().notices;
                return Ok(Streamed {
                    integrity,
                    notices,
                    unmatched,
                });
            };
            resume = next;
        }
    }
}

/// Where a pass starts, and what the one before found out for it. All keys are message numbers.
#[derive(Default)]
struct Resume {
    /// Rows before this have been handed out.
    start: u64,
    /// The last word on each message that changed after it left the window.
    stragglers: BTreeMap<u64, MessageStatus>,
    /// From this one on, `stragglers` cannot be relied on.
    horizon: u64,
}

struct Pass<'a, F> {
    limits: Limits,
    fate: Option<Fate>,
    each: &'a mut F,
    is_done: &'a Cell<bool>,
    resume: Resume,
    /// Set once this pass is stuck.
    next: Option<Resume>,
    /// The window. A pass that is stuck keeps its numbers alone.
    numbers: VecDeque<u64>,
    rows: VecDeque<MessageRow>,
}

impl<F: FnMut(MessageRow) -> ControlFlow<()>> Pass<'_, F> {
    fn add(&mut self, message: &Tracked, text: Option<&str>, society: &Society) {
        self.numbers.push_back(message.number);
        if self.next.is_none() {
            self.rows.push_back(MessageRow::new(message, text, society));
        }
        if self.numbers.len() <= self.limits.window {
            return;
        }
        let oldest = self.numbers[0];
        if self.next.is_none() && oldest >= self.resume.horizon {
            self.rows.clear();
            self.resume.stragglers.clear();
            self.next = Some(Resume {
                start: oldest,
                horizon: u64::MAX,
                ..Resume::default()
            });
        }
        self.hand_out();
    }

    fn update(&mut self, message: &Tracked) {
        let (number, status) = (message.number, MessageStatus::of(message));
        let has_left = self.numbers.front().is_none_or(|oldest| number < *oldest);
        if let Some(next) = &mut self.next {
            if has_left && (next.start..next.horizon).contains(&number) {
                next.stragglers.insert(number, status);
                if next.stragglers.len() > self.limits.stragglers
                    && let Some((dropped, _)) = next.stragglers.pop_last()
                {
                    next.horizon = dropped;
                }
            }
        } else if let Ok(index) = self.numbers.binary_search(&number) {
            self.rows[index].status = status;
        }
    }

    /// Takes the oldest row out of the window.
    fn hand_out(&mut self) {
        if let (Some(number), Some(mut row)) = (self.numbers.pop_front(), self.rows.pop_front()) {
            row.status = self.resume.stragglers.remove(&number).unwrap_or(row.status);
            if !self.is_done.get() && self.fate.is_none_or(|fate| fate == row.status.fate) {
                self.is_done.set((self.each)(row).is_break());
            }
        }
    }
}

impl<F: FnMut(MessageRow) -> ControlFlow<()>> View for Pass<'_, F> {
    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        match (
            fact,
            fact.message().filter(|it| it.number >= self.resume.start),
        ) {
            (_, None) => return,
            (Fact::Sent { text, .. }, Some(message)) => self.add(message, *text, society),
            (_, Some(message)) => self.update(message),
        }
        while self.rows.front().is_some_and(|row| row.status.is_final()) {
            self.hand_out();
        }
    }

    fn finish(&mut self, _: &Society) {
        while !self.rows.is_empty() {
            self.hand_out();
        }
        if self.is_done.get() {
            self.next = None;
        }
    }
}

/// Spares a fold the entries that come after the last row wanted.
struct Until<'a, F> {
    fold: F,
    is_done: &'a Cell<bool>,
}

impl<F: Fold> Fold for Until<'_, F> {
    #[inline]
    fn entry(&mut self, entry: &Entry<'_>) {
        if !self.is_done.get() {
            self.fold.entry(entry);
        }
    }

    fn notice(&mut self, notice: Notice) {
        self.fold.notice(notice);
    }
}
