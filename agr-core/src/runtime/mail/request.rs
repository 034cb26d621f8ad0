//! Sending and waiting for the reply.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, Waker, ready};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::task::coop::poll_proceed;
use tokio::time::Instant;

use super::alarm::{Alarm, deadline_after};
use super::inbox::{record_giving_up, record_loss, record_receipt};
use super::route::{Recipient, Routes, To};
use super::send::Posting;
use super::waits::{Debts, Wait};
use super::{Delivered, Mail, SendError};
use crate::runtime::cell::Cell;
use crate::weave::JoinPoint;
use crate::{Context, Kernel, Kind, Message, MessageId, Outcome, Role, pointcut};

/// Why a request has no answer.
#[non_exhaustive]
pub enum RequestError<M> {
    /// It was not sent.
    Refused(SendError<M>),
    /// Time ran out. A later reply arrives as ordinary mail.
    TimedOut,
    /// The receiver died without answering.
    ReceiverDied,
    /// The agent that made the request has exited, and this wait outlived it.
    RequesterDied,
}

impl<M> fmt::Debug for RequestError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => write!(f, "Refused({})", error.refusal()),
            Self::TimedOut => f.write_str("TimedOut"),
            Self::ReceiverDied => f.write_str("ReceiverDied"),
            Self::RequesterDied => f.write_str("RequesterDied"),
        }
    }
}

impl<M> fmt::Display for RequestError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => write!(f, "the request was refused: {}", error.refusal()),
            Self::TimedOut => f.write_str("the request timed out"),
            Self::ReceiverDied => f.write_str("the receiver died before it answered"),
            Self::RequesterDied => f.write_str("the agent that made the request has exited"),
        }
    }
}

impl<M> std::error::Error for RequestError<M> {}

impl Context {
    /// Sends a message now, and gives the wait for its reply. `timeout` is a `Duration` or `None`.
    ///
    /// The wait borrows nothing, so an agent can have many at once, or read mail meanwhile. To a
    /// [`Mail`], the request is a reply that waits for a further one.
    #[inline]
    #[pointcut(request as point)]
    pub fn request<'a, R: Recipient + 'a, M: Message>(
        &mut self,
        to: impl Into<To<'a, R>>,
        message: M,
        timeout: impl Into<Option<Duration>>,
    ) -> Request<M> {
        let timeout = timeout.into();
        let posting = Posting::new(point, &message).waiting(timeout);
        let pending = Pending::open(
            point,
            &self.caller.cell,
            posting.id,
            deadline_after(timeout),
            &mut self.inbox.debts,
        );
        Request::new(pending, self.post(point, &to.into(), posting, message))
    }

    /// Sends a request to each holder of a role other than the caller, and gives the wait for their
    /// replies. It ends when each has answered, refused or died, or at the time-out.
    #[pointcut(request as point)]
    pub fn broadcast_request<'a, M: Message + Clone>(
        &mut self,
        to: impl Into<To<'a, Role>>,
        message: M,
        timeout: impl Into<Option<Duration>>,
    ) -> Replies<M> {
        let timeout = timeout.into();
        let (cell, deadline, waits) = (
            &self.caller.cell,
            deadline_after(timeout),
            FuturesUnordered::new(),
        );
        let posting = Posting::new(point, &message).waiting(timeout);
        let sent = self.routes.post_to_all(
            point,
            &self.caller,
            &to.into(),
            posting,
            message,
            |posting, route, copy| {
                let mut pending =
                    Pending::open(point, cell, posting.id, None, &mut self.inbox.debts);
                let accepted = posting.post(point, route, copy).is_ok();
                if accepted {
                    waits.push(pending)
                } else {
                    pending.withdraw()
                }
                accepted
            },
        );
        Replies {
            delivered: sent.as_ref().ok().copied(),
            refused: sent.err(),
            waits,
            replies: Vec::new(),
            cell: cell.clone(),
            deadline,
            alarm: Alarm::default(),
        }
    }
}

impl Kernel {
    /// Sends a request from the host, which needs no role, and gives the wait for its reply.
    #[pointcut(request as point)]
    pub fn request<R: Recipient, M: Message>(
        &self,
        to: &R,
        message: M,
        timeout: impl Into<Option<Duration>>,
    ) -> Request<M> {
        let timeout = timeout.into();
        let posting = Posting::new(point, &message).waiting(timeout);
        let pending = Pending::open(
            point,
            &self.cell,
            posting.id,
            deadline_after(timeout),
            &mut Debts::default(),
        );
        Request::new(
            pending,
            Routes::default().post(point, self, &to.into(), posting, message),
        )
    }
}

/// The wait for a reply. Dropping it cancels the request, and the reply arrives as ordinary mail.
#[must_use = "the message is sent, but dropping this cancels the wait for its reply"]
pub struct Request<M> {
    pending: Pending,
    refused: Option<SendError<M>>,
}

impl<M> Request<M> {
    #[inline]
    fn new(mut pending: Pending, sent: Result<MessageId, SendError<M>>) -> Self {
        if sent.is_err() {
            pending.withdraw();
        }
        Self {
            pending,
            refused: sent.err(),
        }
    }
}

impl<M> Future for Request<M> {
    type Output = Result<Mail, RequestError<M>>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        if self.refused.is_some() {
            // An agent that retries a refused request in a loop must not starve the rest.
            ready!(poll_proceed(cx)).made_progress();
        }
        match self.refused.take() {
            Some(refused) => Poll::Ready(Err(RequestError::Refused(refused))),
            None => Pin::new(&mut self.pending)
                .poll(cx)
                .map_err(|why| match why {
                    Outcome::TimedOut => RequestError::TimedOut,
                    Outcome::Died => RequestError::ReceiverDied,
                    _ => RequestError::RequesterDied,
                }),
        }
    }
}

/// The wait for a broadcast's replies, one at most from each receiver. Dropping it
/// cancels the requests, and all replies arrive as ordinary mail.
#[must_use = "the messages are sent, but dropping this cancels the wait for their replies"]
pub struct Replies<M> {
    delivered: Option<Delivered>,
    refused: Option<SendError<M>>,
    waits: FuturesUnordered<Pending>,
    replies: Vec<Mail>,
    cell: Arc<Cell>,
    deadline: Option<Instant>,
    alarm: Alarm,
}

impl<M> Replies<M> {
    /// What became of the copies, and so how many replies to hope for; none if the broadcast was refused.
    pub fn delivered(&self) -> Option<Delivered> {
        self.delivered
    }
}

// The mail inside is never pinned.
impl<M> Unpin for Replies<M> {}

impl<M> Future for Replies<M> {
    type Output = Result<Vec<Mail>, SendError<M>>;

    fn poll(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        let this = self.get_mut();
        ready!(poll_proceed(cx)).made_progress();
        if let Some(refused) = this.refused.take() {
            return Poll::Ready(Err(refused));
        }
        while let Poll::Ready(Some(ended)) = this.waits.poll_next_unpin(cx) {
            this.replies.extend(ended.ok());
        }
        if !this.waits.is_empty() {
            ready!(this.alarm.poll(this.deadline, &this.cell, cx));
            let last = std::mem::take(&mut this.waits)
                .into_iter()
                .filter_map(|mut wait| wait.end(None)?.ok());
            this.replies.extend(last);
        }
        Poll::Ready(Ok(std::mem::take(&mut this.replies)))
    }
}

impl<M> Drop for Replies<M> {
    fn drop(&mut self) {
        for reply in self.replies.drain(..) {
            let _ = self.cell.put_back(Mail {
                was_received: true,
                ..reply
            });
        }
    }
}

/// One open request. Each way that it can end leaves one record.
struct Pending {
    cell: Arc<Cell>,
    /// None once it has ended.
    request: MessageId,
    deadline: Option<Instant>,
    alarm: Alarm,
    point: JoinPoint,
}

impl Pending {
    #[inline]
    fn open(
        point: JoinPoint,
        cell: &Arc<Cell>,
        request: MessageId,
        deadline: Option<Instant>,
        debts: &mut Debts,
    ) -> Self {
        let mut alarm = Alarm::default();
        let new_debts = cell.open_wait(request, deadline.is_some().then_some(&mut alarm));
        new_debts.into_iter().for_each(|debt| debts.add(debt));
        Self {
            cell: cell.clone(),
            request,
            deadline,
            alarm,
            point,
        }
    }

    /// For a request that was refused, which its own record says.
    fn withdraw(&mut self) {
        self.cell
            .close_wait(std::mem::take(&mut self.request), None, &mut self.alarm);
    }

    /// How the request has ended. With no waker to leave, time is up.
    #[inline]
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

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        let this = self.get_mut();
        if let Some(ended) = this.end(Some(cx.waker())) {
            return Poll::Ready(ended);
        }
        ready!(this.alarm.poll(this.deadline, &this.cell, cx));
        this.end(None).map_or(Poll::Pending, Poll::Ready)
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
