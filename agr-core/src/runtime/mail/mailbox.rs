//! The side of a mailbox that senders share. It needs no task.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::task::Waker;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::sync::futures::OwnedNotified;

use super::Mail;
use super::alarm::Alarm;
use super::waits::{Debt, Debts, Wait, Waits};
use crate::runtime::cell::{Cell, Sleeper};
use crate::{MessageId, Refusal};

/// A buffer that a burst grew past this many messages is freed once its agent has nothing to read.
const KEPT_CAPACITY: usize = 8192;

pub(in crate::runtime) struct Mailbox {
    queue: Mutex<Queue>,
    endings: AtomicU32,
}

#[derive(Default)]
struct Queue {
    mail: VecDeque<Mail>,
    sleeper: Option<Sleeper>,
    waits: Option<Box<Waits>>,
    capacity: u32,
    /// How much the reader had yet to read of what it took, when it last said.
    taken: u32,
    /// Room promised to senders that waited for it.
    reserved: u32,
    /// Counts the times that the reader has found work.
    turn: u32,
    /// The reader got a message when it last asked for one.
    busy: bool,
    /// Some sender may be waiting for room.
    crowded: bool,
    closed: bool,
}

impl Queue {
    #[inline]
    fn len(&self) -> usize {
        self.mail.len() + self.taken as usize
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.len() + self.reserved as usize >= self.capacity as usize
    }

    #[inline]
    fn wait(&mut self, request: MessageId) -> Option<&mut Wait> {
        self.waits.as_mut()?.get(request.some()?)
    }

    /// The line of waiting senders, if there is room for one of them.
    #[inline]
    fn line_to_call(&mut self) -> Option<Arc<Notify>> {
        if !self.crowded || self.is_full() {
            return None;
        }
        let line = self.waits.as_ref()?.line.as_ref()?;
        self.crowded = Arc::strong_count(line) > 1;
        self.crowded.then(|| line.clone())
    }
}

/// Wakes one sender, who calls the next if room is left. Waking all would take quadratic time.
#[inline]
fn call_next(line: Option<Arc<Notify>>) {
    if let Some(line) = line {
        line.notify_one();
    }
}

impl Mailbox {
    pub fn new(capacity: u32) -> Self {
        Self {
            endings: AtomicU32::new(0),
            queue: Mutex::new(Queue {
                capacity: capacity.max(1),
                ..Queue::default()
            }),
        }
    }

    /// The host reads no mail; it only waits for replies.
    pub fn for_host() -> Self {
        Self {
            endings: AtomicU32::new(0),
            queue: Mutex::new(Queue {
                closed: true,
                ..Queue::default()
            }),
        }
    }

    pub fn capacity(&self) -> u32 {
        self.queue.lock().capacity
    }

    pub(super) fn untaken(&self) -> usize {
        self.queue.lock().mail.len()
    }

    /// The reader's turn, if it has nothing to read, to handle or to wait for.
    pub fn idle_at_turn(&self) -> Option<u32> {
        let queue = self.queue.lock();
        let read_all = queue.mail.is_empty() && (queue.taken == 0 || queue.sleeper.is_some());
        (read_all && !queue.busy && queue.waits.as_ref().is_none_or(|waits| waits.is_empty()))
            .then_some(queue.turn)
    }
}

/// Sending.
impl Cell {
    /// Hands the mail to the request that it answers, or else queues it.
    #[inline]
    pub(super) fn deliver(
        self: &Arc<Self>,
        mail: Mail,
        reserved: bool,
    ) -> Result<(), (Refusal, Mail)> {
        let mut queue = self.mailbox.queue.lock();
        queue.reserved -= u32::from(reserved);
        let sleeper = if let Some(wait @ Wait::Open(_)) = queue.wait(mail.envelope().answers) {
            self.count_ending();
            wait.end(Wait::Answered(mail))
        } else if queue.closed {
            return Err((
                if self.is_host() {
                    Refusal::CantReply
                } else {
                    Refusal::InvalidAgentAddress
                },
                mail,
            ));
        } else if !reserved && queue.is_full() {
            return Err((Refusal::MailboxFull, mail));
        } else {
            queue.mail.push_back(mail);
            queue.sleeper.take()
        };
        let line = reserved.then(|| queue.line_to_call()).flatten();
        drop(queue);
        call_next(line);
        if let Some(sleeper) = sleeper {
            self.wake_for_mail(sleeper);
        }
        Ok(())
    }

    /// Promises room for one delivery, or gives a place in the line of waiting senders.
    pub(super) fn reserve(&self, answers: MessageId) -> Result<(), OwnedNotified> {
        let mut queue = self.mailbox.queue.lock();
        let needs_no_room = queue.closed || matches!(queue.wait(answers), Some(Wait::Open(_)));
        if needs_no_room || !queue.is_full() {
            queue.reserved += 1;
            return Ok(());
        }
        queue.crowded = true;
        let line = &mut queue.waits.get_or_insert_default().line;
        Err(line.get_or_insert_default().clone().notified_owned())
    }

    /// For a sender that was called and needs the room no more.
    pub(super) fn pass_turn(&self) {
        let line = self.mailbox.queue.lock().line_to_call();
        call_next(line);
    }
}

/// Reading.
impl Cell {
    /// Moves all queued mail to the end of `taken`, under one lock. With none, leaves `waker` to be woken.
    #[inline]
    pub(super) fn refill(&self, taken: &mut VecDeque<Mail>, waker: Option<&Waker>) -> Option<u32> {
        let mut queue = self.mailbox.queue.lock();
        let found = !queue.mail.is_empty();
        queue.busy = found;
        if !found {
            queue.sleeper = waker.map(|waker| self.sleeper(waker));
            for buffer in [&mut queue.mail, &mut *taken] {
                if buffer.capacity() > KEPT_CAPACITY && buffer.is_empty() {
                    *buffer = VecDeque::new();
                }
            }
        } else if taken.is_empty() {
            mem::swap(taken, &mut queue.mail);
        } else {
            taken.append(&mut queue.mail);
        }
        queue.turn = queue.turn.wrapping_add(u32::from(found));
        queue.taken = taken.len() as u32;
        let (capacity, line) = (queue.capacity, queue.line_to_call());
        drop(queue);
        call_next(line);
        found.then_some(capacity)
    }

    /// Says that the reader has a message in hand, and how many more of those it took are unread.
    pub(super) fn report_unread(&self, unread: usize) {
        let mut queue = self.mailbox.queue.lock();
        queue.taken = unread as u32;
        queue.busy = true;
        queue.turn = queue.turn.wrapping_add(1);
        let line = queue.line_to_call();
        drop(queue);
        call_next(line);
    }

    /// Refuses all further mail, and gives up what is left: the mail to `taken`, and the waits.
    pub(super) fn close(&self, taken: &mut VecDeque<Mail>) -> Option<Box<Waits>> {
        let mut queue = self.mailbox.queue.lock();
        queue.closed = true;
        taken.append(&mut mem::take(&mut queue.mail));
        queue.waits.take()
    }
}

/// Waiting for replies.
impl Cell {
    /// Makes a place for the reply to `request`, before it is sent, to wake the agent's task.
    /// Gives the count of [endings](Self::endings) so far, and lends the timer if it is wanted.
    #[inline(always)]
    pub(super) fn open_wait(
        &self,
        request: MessageId,
        wants_alarm: bool,
        debts: &mut Debts,
    ) -> (u32, Alarm) {
        let mut queue = self.mailbox.queue.lock();
        let endings = self.endings();
        let waits = queue.waits.get_or_insert_default();
        waits.open(request);
        let alarm = if wants_alarm {
            mem::take(&mut waits.alarm)
        } else {
            Alarm::default()
        };
        if !waits.new_debts.is_empty() {
            let new_debts = mem::take(&mut waits.new_debts);
            drop(queue);
            new_debts.into_iter().for_each(|debt| debts.add(debt));
        }
        (endings, alarm)
    }

    /// Counts the waits that others have ended. While it stands, a waiter need not take the lock.
    #[inline]
    pub(super) fn endings(&self) -> u32 {
        self.mailbox.endings.load(Acquire)
    }

    /// Only under the queue's lock.
    #[inline]
    fn count_ending(&self) {
        self.mailbox
            .endings
            .store(self.endings().wrapping_add(1), Release);
    }

    /// Takes the wait out if it has ended. Otherwise leaves `waker` to be woken when it does or,
    /// with no waker, takes it out all the same.
    #[inline(always)]
    pub(super) fn close_wait(
        &self,
        request: MessageId,
        waker: Option<&Waker>,
        alarm: &mut Alarm,
    ) -> Option<Wait> {
        let mut queue = self.mailbox.queue.lock();
        let closed = queue.closed;
        let Some(waits) = &mut queue.waits else {
            return request.some().map(|_| Wait::Abandoned);
        };
        if let (Wait::Open(sleeper), Some(waker)) = (waits.get(request)?, waker) {
            *sleeper = Some(self.sleeper(waker));
            return None;
        }
        if alarm.is_made() && !closed {
            mem::swap(alarm, &mut waits.alarm);
        }
        let wait = waits.remove(request)?;
        if let (Wait::Answered(reply), false) = (&wait, closed)
            && let Some(debt) = Debt::for_request(reply)
        {
            waits.new_debts.push(debt);
        }
        Some(wait)
    }

    /// Queues a reply that a cancelled wait had got, even past the mailbox's bound.
    pub(super) fn put_back(self: &Arc<Self>, reply: Mail) -> Result<(), Mail> {
        self.mailbox.queue.lock().reserved += 1;
        self.deliver(reply, true).map_err(|(_, reply)| reply)
    }

    pub(super) fn awaits(&self, request: MessageId) -> bool {
        matches!(self.mailbox.queue.lock().wait(request), Some(Wait::Open(_)))
    }

    pub(super) fn break_wait(&self, request: MessageId) {
        let mut queue = self.mailbox.queue.lock();
        self.count_ending();
        let sleeper = queue.wait(request).and_then(|wait| wait.end(Wait::Broken));
        drop(queue);
        if let Some(sleeper) = sleeper {
            self.wake(sleeper);
        }
    }
}
