//! The side of a mailbox that only its agent touches: mail is taken over in bulk and read unlocked.

use std::collections::VecDeque;
use std::task::Waker;

use super::Mail;
use super::waits::{Debt, Debts};
use crate::runtime::cell::Cell;
use crate::weave::JoinPoint;
use crate::{Kind, MessageId, Name, Outcome, commit};

/// Up to this capacity, each read frees its room at once. Above it, reads are reported in bulk.
const EXACT_CAPACITY: u32 = 4096;

#[derive(Default)]
pub(in crate::runtime) struct Inbox {
    pub(super) mail: VecDeque<Mail>,
    pub(super) debts: Debts,
    /// How many more messages may be read before senders are told.
    unreported_reads: u8,
    reports_in_bulk: bool,
}

impl Inbox {
    /// Takes over the queued mail, and says whether there was any.
    #[inline]
    pub(super) fn refill(&mut self, cell: &Cell, waker: Option<&Waker>) -> bool {
        let capacity = cell.refill(&mut self.mail, waker);
        self.reports_in_bulk =
            capacity.map_or(self.reports_in_bulk, |capacity| capacity > EXACT_CAPACITY);
        // After finding nothing the reader counts as idle, so its next read must be reported.
        self.unreported_reads = if capacity.is_some() {
            self.allowance()
        } else {
            0
        };
        capacity.is_some()
    }

    #[inline]
    fn allowance(&self) -> u8 {
        if self.reports_in_bulk { u8::MAX } else { 0 }
    }

    /// The oldest message.
    #[inline(always)]
    pub(super) fn next(&mut self, cell: &Cell, waker: Option<&Waker>) -> Option<Mail> {
        if self.mail.is_empty() && !self.refill(cell, waker) {
            return None;
        }
        let mail = self.mail.pop_front();
        self.note_read(cell);
        mail
    }

    /// The oldest match past the `seen` messages, which keep their order.
    pub(super) fn next_matching(
        &mut self,
        cell: &Cell,
        waker: Option<&Waker>,
        seen: &mut usize,
        filter: &mut impl FnMut(&Mail) -> bool,
    ) -> Option<Mail> {
        loop {
            if let Some(offset) = self.mail.range(*seen..).position(&mut *filter) {
                let mail = self.mail.remove(*seen + offset);
                self.note_read(cell);
                return mail;
            }
            *seen = self.mail.len();
            if !self.refill(cell, waker) {
                return None;
            }
        }
    }

    #[inline]
    fn note_read(&mut self, cell: &Cell) {
        match self.unreported_reads.checked_sub(1) {
            Some(left) => self.unreported_reads = left,
            None => self.report(cell),
        }
    }

    pub(super) fn report(&mut self, cell: &Cell) {
        cell.report_unread(self.mail.len());
        self.unreported_reads = self.allowance();
    }

    /// Gives a message to the agent, on record.
    #[inline(always)]
    pub(super) fn hand_over(&mut self, point: JoinPoint, cell: &Cell, mail: Mail) -> Mail {
        if let Some(debt) = Debt::for_request(&mail) {
            self.debts.add(debt);
        }
        if !mail.envelope().was_received {
            record_receipt(point, cell, &mail, MessageId::NONE);
        }
        mail
    }
}

/// `request` is the one that this receipt ends, if any.
#[inline(always)]
pub(super) fn record_receipt(point: JoinPoint, cell: &Cell, mail: &Mail, request: MessageId) {
    if point.also(Kind::Receive).is_heard() {
        commit_receipt(&point, cell, mail, request);
    }
}

#[inline(never)]
fn commit_receipt(point: &JoinPoint, cell: &Cell, mail: &Mail, request: MessageId) {
    commit!(
        point.also(Kind::Receive) => cell.observer(),
        agent = cell.id,
        message = mail.envelope().id,
        answers = request,
        label = &Name::new(mail.envelope().label),
        role = mail.stamp().receiver_role.as_ref(),
    );
}

pub(super) fn record_giving_up(point: JoinPoint, cell: &Cell, request: MessageId, why: Outcome) {
    commit!(point.also(Kind::GiveUp) => cell.observer(), agent = cell.id, message = request, outcome = why);
}

pub(super) fn record_loss(point: JoinPoint, cell: &Cell, mail: &Mail, why: Outcome) {
    if !mail.envelope().was_received {
        commit!(
            point => cell.observer(),
            agent = cell.id,
            message = mail.envelope().id,
            label = &Name::new(mail.envelope().label),
            role = mail.stamp().receiver_role.as_ref(),
            outcome = why,
        );
    }
}
