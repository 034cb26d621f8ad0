//! Reading mail. Every wait is cancel-safe: a message leaves the mailbox only as it is returned.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::{Poll, Waker, ready};
use std::time::Duration;

use tokio::task::coop::poll_proceed;

use super::Mail;
use super::alarm::deadline_after;
use super::inbox::{record_giving_up, record_loss};
use super::waits::{Debt, Wait};
use crate::weave::JoinPoint;
use crate::{Context, Kind, Outcome, commit, pointcut};

impl Context {
    /// Waits for the oldest message.
    #[inline]
    #[pointcut(receive as point)]
    pub fn receive(&mut self) -> impl Future<Output = Mail> + Send {
        poll_fn(
            #[inline(always)]
            move |cx| {
                let progress = ready!(poll_proceed(cx));
                let cell = &*self.caller.cell;
                let Some(mail) = self.inbox.next(cell, Some(cx.waker())) else {
                    return Poll::Pending;
                };
                progress.made_progress();
                Poll::Ready(self.inbox.hand_over(point, cell, mail))
            },
        )
    }

    /// Waits for the oldest message, for `timeout` at most.
    #[pointcut(receive as point)]
    pub fn receive_within(
        &mut self,
        timeout: Duration,
    ) -> impl Future<Output = Option<Mail>> + Send {
        self.wait_for(point, |_| true, Some(timeout))
    }

    /// Waits for the oldest message that passes the filter. The rest keep their order.
    #[pointcut(receive as point)]
    pub fn receive_matching(
        &mut self,
        filter: impl FnMut(&Mail) -> bool + Send,
    ) -> impl Future<Output = Mail> + Send {
        let waiting = self.wait_for(point, filter, None);
        async {
            waiting
                .await
                .expect("only a time-out ends a wait with nothing")
        }
    }

    /// Waits for the oldest message that passes the filter, for `timeout` at most.
    #[pointcut(receive as point)]
    pub fn receive_matching_within(
        &mut self,
        filter: impl FnMut(&Mail) -> bool + Send,
        timeout: Duration,
    ) -> impl Future<Output = Option<Mail>> + Send {
        self.wait_for(point, filter, Some(timeout))
    }

    /// The oldest message, without waiting.
    #[inline]
    #[pointcut(receive as point)]
    pub fn try_receive(&mut self) -> Option<Mail> {
        let mail = self.inbox.next(&self.caller.cell, None);
        self.found(point, mail, Outcome::Empty)
    }

    /// The oldest message that passes the filter, without waiting.
    #[pointcut(receive as point)]
    pub fn try_receive_matching(&mut self, mut filter: impl FnMut(&Mail) -> bool) -> Option<Mail> {
        let mail = self
            .inbox
            .next_matching(&self.caller.cell, None, &mut 0, &mut filter);
        self.found(point, mail, Outcome::Empty)
    }

    /// The newest message that passes the filter, without waiting. The rest stay.
    #[pointcut(receive as point)]
    pub fn try_receive_newest(&mut self, filter: impl FnMut(&Mail) -> bool) -> Option<Mail> {
        self.inbox.refill(&self.caller.cell, None);
        let position = self.inbox.mail.iter().rposition(filter);
        let mail = position.and_then(|position| self.inbox.mail.remove(position));
        self.took_out_of_turn(point, mail)
    }

    /// Every message that passes the filter, oldest first, without waiting.
    #[pointcut(receive as point)]
    pub fn try_receive_all(&mut self, filter: impl FnMut(&Mail) -> bool) -> Vec<Mail> {
        self.inbox.refill(&self.caller.cell, None);
        // Decided before anything moves, so that a filter that panics loses nothing.
        let mut wanted = self
            .inbox
            .mail
            .iter()
            .map(filter)
            .collect::<Vec<_>>()
            .into_iter();
        let (taken, left): (VecDeque<_>, _) = self
            .inbox
            .mail
            .drain(..)
            .partition(|_| wanted.next() == Some(true));
        self.inbox.mail = left;
        let mut taken = taken.into_iter();
        let first = self.took_out_of_turn(point, taken.next());
        first
            .into_iter()
            .chain(taken.map(|mail| self.inbox.hand_over(point, &self.caller.cell, mail)))
            .collect()
    }

    /// Empties the mailbox and gives the newest message. The others are lost, and recorded so;
    /// their senders are not told.
    #[pointcut(receive as point)]
    pub fn purge(&mut self) -> Option<Mail> {
        self.inbox.refill(&self.caller.cell, None);
        let newest = self.inbox.mail.pop_back();
        for mail in &self.inbox.mail {
            record_loss(
                point.also(Kind::Discard),
                &self.caller.cell,
                mail,
                Outcome::Purged,
            );
            Debt::for_request(mail)
                .into_iter()
                .for_each(|debt| self.inbox.debts.add(debt));
        }
        let _dropped_last = std::mem::take(&mut self.inbox.mail);
        self.took_out_of_turn(point, newest)
    }

    /// How many messages are unread.
    pub fn mailbox_len(&self) -> usize {
        self.inbox.mail.len() + self.cell.mailbox.untaken()
    }

    /// Accounts for a dead agent's requests and mail, and lets go of all who wait on it.
    pub(in crate::runtime) fn close_mailbox(&mut self, exit: JoinPoint) -> VecDeque<Mail> {
        let waits = self.caller.cell.close(&mut self.inbox.mail);
        // Only now, or a task that holds a request would cancel it after the exit is on record.
        self.abort_tasks();
        let (cell, inbox) = (&*self.caller.cell, &mut self.inbox);
        if let Some(mut waits) = waits {
            inbox.debts.0.append(&mut waits.new_debts);
            waits.line.iter().for_each(|line| line.notify_waiters());
            for (request, wait) in waits.take_all() {
                record_giving_up(exit, cell, request, Outcome::Cancelled);
                match wait {
                    Wait::Open(Some(sleeper)) => cell.wake(sleeper),
                    Wait::Answered(reply) => inbox.mail.push_back(reply),
                    _ => {}
                }
            }
        }
        for mail in &inbox.mail {
            record_loss(exit.also(Kind::Discard), cell, mail, Outcome::Died);
        }
        let unread = inbox.mail.iter().filter_map(Debt::for_request);
        let debts = inbox.debts.0.drain(..).chain(unread);
        debts.for_each(Debt::default_on);
        std::mem::take(&mut inbox.mail)
    }

    fn wait_for(
        &mut self,
        point: JoinPoint,
        mut filter: impl FnMut(&Mail) -> bool + Send,
        timeout: Option<Duration>,
    ) -> impl Future<Output = Option<Mail>> + Send {
        let (deadline, mut seen) = (deadline_after(timeout), 0);
        poll_fn(move |cx| {
            let progress = ready!(poll_proceed(cx));
            let cell = &*self.caller.cell;
            let waker: &Waker = cx.waker();
            let mail = self
                .inbox
                .next_matching(cell, Some(waker), &mut seen, &mut filter);
            if mail.is_none() {
                ready!(
                    self.extras
                        .get_or_insert_default()
                        .alarm
                        .poll(&deadline, cell, cx)
                );
            }
            progress.made_progress();
            Poll::Ready(self.found(point, mail, Outcome::TimedOut))
        })
    }

    fn took_out_of_turn(&mut self, point: JoinPoint, mail: Option<Mail>) -> Option<Mail> {
        if mail.is_some() {
            self.inbox.report(&self.caller.cell);
        }
        self.found(point, mail, Outcome::Empty)
    }

    #[inline]
    fn found(&mut self, point: JoinPoint, mail: Option<Mail>, if_none: Outcome) -> Option<Mail> {
        if mail.is_none() {
            commit!(point => self.cell.observer(), agent = self.id(), outcome = if_none);
        }
        Some(self.inbox.hand_over(point, &self.caller.cell, mail?))
    }
}
