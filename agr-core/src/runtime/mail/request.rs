//! Sending and waiting for the reply.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, ready};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::task::coop::poll_proceed;
use tokio::time::Instant;

use super::alarm::{Alarm, deadline_after};
use super::pending::{Opened, Pending};
use super::post::Posting;
use super::route::{Recipient, Routes, To};
use super::waits::Debts;
use super::{Delivered, Mail, SendError};
use crate::runtime::cell::Cell;
use crate::{Context, Kernel, Message, Outcome, Role, pointcut};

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
    #[inline(always)]
    #[pointcut(request as point)]
    pub fn request<'a, R: Recipient + 'a, M: Message>(
        &mut self,
        to: impl Into<To<'a, R>>,
        message: M,
        timeout: impl Into<Option<Duration>>,
    ) -> Request<M> {
        let timeout = timeout.into();
        let (posting, mail) = (
            Posting::new(point, &message, Some(timeout)),
            Mail::new(message, true),
        );
        let opened = Opened::new(&self.caller.cell, &mail, timeout, &mut self.inbox.debts);
        let sent = self.post(point, &to.into(), &posting, mail);
        opened.after(sent, point, &self.caller.cell)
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
        let posting = Posting::new(point, &message, Some(timeout));
        let sent = self.routes.post_to_all(
            point,
            &self.caller,
            &to.into(),
            &posting,
            message,
            |route, mail| {
                let opened = Opened::new(cell, &mail, None, &mut self.inbox.debts);
                let accepted = posting.post(point, route, mail, false).is_ok();
                let pending = opened.pending(accepted, point, cell);
                if accepted {
                    waits.push(pending);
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
        let (posting, mail) = (
            Posting::new(point, &message, Some(timeout)),
            Mail::new(message, true),
        );
        let opened = Opened::new(&self.cell, &mail, timeout, &mut Debts::default());
        let sent = Routes::default().post(point, self, &to.into(), &posting, mail);
        opened.after(sent, point, &self.cell)
    }
}

/// The wait for a reply. Dropping it cancels the request, and the reply arrives as ordinary mail.
#[must_use = "the message is sent, but dropping this cancels the wait for its reply"]
pub struct Request<M> {
    pub(super) pending: Pending,
    pub(super) refused: Option<SendError<M>>,
}

impl<M> Future for Request<M> {
    type Output = Result<Mail, RequestError<M>>;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        if self.refused.is_some() {
            // An agent that retries a refused request in a loop must not starve the rest.
            ready!(poll_proceed(cx)).made_progress();
            return self.refused.take().map_or(Poll::Pending, |refused| {
                Poll::Ready(Err(RequestError::Refused(refused)))
            });
        }
        Pin::new(&mut self.pending)
            .poll(cx)
            .map_err(|why| match why {
                Outcome::TimedOut => RequestError::TimedOut,
                Outcome::Died => RequestError::ReceiverDied,
                _ => RequestError::RequesterDied,
            })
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
            ready!(this.alarm.poll(&this.deadline, &this.cell, cx));
            let last = std::mem::take(&mut this.waits)
                .into_iter()
                .filter_map(|mut wait| wait.time_out()?.ok());
            this.replies.extend(last);
        }
        Poll::Ready(Ok(std::mem::take(&mut this.replies)))
    }
}

impl<M> Drop for Replies<M> {
    fn drop(&mut self) {
        for mut reply in self.replies.drain(..) {
            reply.envelope_mut().was_received = true;
            let _ = self.cell.put_back(reply);
        }
    }
}
