//! Sending without waiting for a reply.

use std::fmt;
use std::sync::Arc;

use super::Mail;
use super::payload::Shareable;
use super::post::Posting;
use super::route::{Recipient, Routes, Target, To};
use crate::runtime::cell::Cell;
use crate::weave::JoinPoint;
use crate::{Caller, Context, Kernel, Message, MessageId, Refusal, Role, pointcut};

/// A refused send. It holds the message.
pub struct SendError<M> {
    refusal: Refusal,
    message: Box<Shareable<M>>,
}

impl<M: Message> SendError<M> {
    #[cold]
    pub(super) fn from_mail((refusal, mut mail): (Refusal, Mail)) -> Self {
        let message = mail.take().expect("the mail holds what was put in it");
        Self {
            refusal,
            message: Box::new(Shareable::new(message)),
        }
    }
}

impl<M> SendError<M> {
    /// Why it was refused.
    pub fn refusal(&self) -> Refusal {
        self.refusal
    }

    /// The message, to send again or elsewhere.
    pub fn into_message(self) -> M {
        self.message.into_inner()
    }
}

impl<M> fmt::Debug for SendError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SendError({})", self.refusal)
    }
}

impl<M> fmt::Display for SendError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the send was refused: {}", self.refusal)
    }
}

impl<M> std::error::Error for SendError<M> {}

/// What became of a broadcast's copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivered {
    /// The conversation that they began.
    pub conversation: MessageId,
    /// How many are in a mailbox.
    pub copies: usize,
    /// How many met a mailbox that was full, or had just closed.
    pub refused: usize,
}

impl Context {
    /// Sends a message, and gives its id. It is in the receiver's mailbox when this returns.
    ///
    /// # Errors
    /// To an address: `INVALID_AGENT_ADDRESS` if it is stale. To a role: `NOT_COMMUNITY`,
    /// `NOT_GROUP`, `NOT_ROLE`, `NO_RECIPIENT_FOUND`. Then `NOT_IN_GROUP` or `ROLE_NOT_HANDLED` for
    /// the sender's role, and `MAILBOX_FULL`.
    #[inline(always)]
    #[pointcut(send as point)]
    pub fn send<'a, R: Recipient + 'a, M: Message>(
        &mut self,
        to: impl Into<To<'a, R>>,
        message: M,
    ) -> Result<MessageId, SendError<M>> {
        let posting = Posting::new(point, &message, None);
        self.post(point, &to.into(), &posting, Mail::new(message, false))
    }

    /// Answers a message, in its conversation. One message may be answered many times; the first
    /// answer ends its sender's request.
    ///
    /// # Errors
    /// Those of a send to the sender's address; `CANT_REPLY` if the host sent it and is not waiting.
    #[inline(always)]
    #[pointcut(send as point)]
    pub fn reply<'a, M: Message>(
        &mut self,
        to: impl Into<To<'a, Mail>>,
        message: M,
    ) -> Result<MessageId, SendError<M>> {
        let posting = Posting::new(point, &message, None);
        self.post(point, &to.into(), &posting, Mail::new(message, false))
    }

    /// As [`send`](Self::send), but waits for room in a full mailbox. Cancelled, it sends nothing.
    #[pointcut(send as point)]
    pub fn send_when_room<'a, R: Recipient + 'a, M: Message>(
        &mut self,
        to: impl Into<To<'a, R>>,
        message: M,
    ) -> impl Future<Output = Result<MessageId, SendError<M>>> + Send {
        let to = to.into();
        async move {
            tokio::task::coop::consume_budget().await;
            let (target, sender_role) = (to.recipient.target(), to.sender_role.as_ref());
            let (posting, mut mail) = (
                Posting::new(point, &message, None),
                Mail::new(message, false),
            );
            mail.address_to(target);
            let mut called_by: Option<Arc<Cell>> = None;
            loop {
                let route = self.routes.reach_one(&self.caller, target, sender_role);
                let receiver = route.ok().map(|route| route.receiver.id);
                if let Some(other) = called_by.take().filter(|cell| Some(cell.id) != receiver) {
                    other.pass_turn();
                }
                let route = match route {
                    Ok(route) => route,
                    Err(refusal) => {
                        return Err(posting.refuse(
                            point,
                            &self.caller,
                            &to,
                            target.via(),
                            refusal,
                            mail,
                        ));
                    }
                };
                let Err(turn) = route.receiver.reserve(mail.envelope().answers) else {
                    return posting
                        .post(point, route, mail, true)
                        .map_err(SendError::from_mail);
                };
                called_by = Some(route.receiver.clone());
                turn.await;
            }
        }
    }

    /// Sends a copy to each holder of a role other than the caller, all in one conversation.
    ///
    /// # Errors
    /// Those of a send to a role. A full mailbox refuses its own copy only.
    #[pointcut(send as point)]
    pub fn broadcast<'a, M: Message + Clone>(
        &mut self,
        to: impl Into<To<'a, Role>>,
        message: M,
    ) -> Result<Delivered, SendError<M>> {
        self.routes
            .broadcast(point, &self.caller, &to.into(), message)
    }

    #[inline(always)]
    pub(super) fn post<R: Recipient, M: Message>(
        &mut self,
        point: JoinPoint,
        to: &To<'_, R>,
        posting: &Posting,
        mail: Mail,
    ) -> Result<MessageId, SendError<M>> {
        let id = self.routes.post(point, &self.caller, to, posting, mail)?;
        if let Target::Reply(mail) = to.recipient.target() {
            self.inbox.debts.settle(mail.id());
        }
        Ok(id)
    }
}

impl Kernel {
    /// Sends a message from the host, which needs no role. Its receiver cannot reply.
    #[pointcut(send as point)]
    pub fn send<R: Recipient, M: Message>(
        &self,
        to: &R,
        message: M,
    ) -> Result<MessageId, SendError<M>> {
        let posting = Posting::new(point, &message, None);
        Routes::default().post(point, self, &to.into(), &posting, Mail::new(message, false))
    }

    /// Sends a copy from the host to each holder of a role.
    #[pointcut(send as point)]
    pub fn broadcast<M: Message + Clone>(
        &self,
        to: &Role,
        message: M,
    ) -> Result<Delivered, SendError<M>> {
        Routes::default().broadcast(point, self, &to.into(), message)
    }
}

impl Routes {
    #[inline(always)]
    fn broadcast<M: Message + Clone>(
        &mut self,
        point: JoinPoint,
        sender: &Caller,
        to: &To<'_, Role>,
        message: M,
    ) -> Result<Delivered, SendError<M>> {
        let posting = Posting::new(point, &message, None);
        self.post_to_all(point, sender, to, &posting, message, |route, mail| {
            posting.post(point, route, mail, false).is_ok()
        })
    }
}
