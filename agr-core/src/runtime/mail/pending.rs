//! One request, from the place made for its reply to the record of how it ended.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, Waker, ready};
use std::time::Duration;

use tokio::time::Instant;

use super::alarm::{Alarm, deadline_after};
use super::inbox::{record_giving_up, record_loss, record_receipt};
use super::waits::{Debts, Wait};
use super::{Mail, Request, SendError};
use crate::runtime::cell::Cell;
use crate::weave::JoinPoint;
use crate::{Kind, MessageId, Outcome};

/// The place for a reply, made before the request is sent.
pub(super) struct Opened {
    request: MessageId,
    deadline: Option<Instant>,
    alarm: Alarm,
    endings: u32,
}

impl Opened {
    #[inline(always)]
    pub fn new(cell: &Cell, request: &Mail, timeout: Option<Duration>, debts: &mut Debts) -> Self {
        let (request, deadline) = (request.id(), deadline_after(timeout));
        let (endings, alarm) = cell.open_wait(request, deadline.is_some(), debts);
        Self {
            request,
            deadline,
            alarm,
            endings,
        }
    }

    #[inline(always)]
    pub fn after<M>(
        self,
        sent: Result<MessageId, SendError<M>>,
        point: JoinPoint,
        cell: &Arc<Cell>,
    ) -> Request<M> {
        Request {
            pending: self.pending(sent.is_ok(), point, cell),
            refused: sent.err(),
        }
    }

    /// A request that was refused has ended already, as its own record says.
    #[inline(always)]
    pub fn pending(self, was_sent: bool, point: JoinPoint, cell: &Arc<Cell>) -> Pending {
        if !was_sent {
            withdraw(cell, self.request);
        }
        Pending {
            cell: cell.clone(),
            request: if was_sent {
                self.request
            } else {
                MessageId::NONE
            },
            deadline: self.deadline,
            alarm: self.alarm,
            endings_at_start: Some(self.endings),
            point,
        }
    }
}

#[cold]
fn withdraw(cell: &Cell, request: MessageId) {
    cell.close_wait(request, None, &mut Alarm::default());
}

/// One open request. Each way that it can end leaves one record.
pub(super) struct Pending {
    cell: Arc<Cell>,
    /// None once it has ended.
    request: MessageId,
    deadline: Option<Instant>,
    alarm: Alarm,
    /// Until its first poll.
    endings_at_start: Option<u32>,
    point: JoinPoint,
}

impl Pending {
    /// How the request has ended. With no waker to leave, time is up.
    #[inline(always)]
    fn end(&mut self, waker: Option<&Waker>) -> Option<Result<Mail, Outcome>> {
        let wait = self.cell.close_wait(self.request, waker, &mut self.alarm)?;
        let request = std::mem::take(&mut self.request);
        Some(match wait {
            Wait::Answered(reply) => {
                record_receipt(self.point.also(Kind::Receive), &self.cell, &reply, request);
                Ok(reply)
            }
            Wait::Open(_) => Err(self.give_up(request, Outcome::TimedOut)),
            Wait::Broken => Err(self.give_up(request, Outcome::Died)),
            Wait::Abandoned => Err(Outcome::Cancelled),
        })
    }

    #[cold]
    pub fn time_out(&mut self) -> Option<Result<Mail, Outcome>> {
        self.end(None)
    }

    fn give_up(&self, request: MessageId, why: Outcome) -> Outcome {
        record_giving_up(self.point, &self.cell, request, why);
        why
    }

    #[cold]
    fn cancel(&mut self) {
        let wait = self.cell.close_wait(self.request, None, &mut self.alarm);
        if !matches!(wait, Some(Wait::Abandoned)) {
            self.give_up(self.request, Outcome::Cancelled);
        }
        if let Some(Wait::Answered(reply)) = wait
            && let Err(reply) = self.cell.put_back(reply)
        {
            let why = if self.cell.is_host() {
                Outcome::Cancelled
            } else {
                Outcome::Died
            };
            record_loss(self.point.also(Kind::Discard), &self.cell, &reply, why);
        }
    }
}

impl Future for Pending {
    type Output = Result<Mail, Outcome>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        let this = self.get_mut();
        let is_as_opened = this.endings_at_start.take() == Some(this.cell.endings())
            && this.cell.is_task(cx.waker());
        if !is_as_opened && let Some(ended) = this.end(Some(cx.waker())) {
            return Poll::Ready(ended);
        }
        ready!(this.alarm.poll(&this.deadline, &this.cell, cx));
        this.time_out().map_or(Poll::Pending, Poll::Ready)
    }
}

impl Drop for Pending {
    #[inline]
    fn drop(&mut self) {
        if self.request != MessageId::NONE {
            self.cancel();
        }
    }
}
