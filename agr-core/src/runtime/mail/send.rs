//! Sending without waiting for a reply, and the posting that requests share.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::Mail;
use super::payload::{Payload, Shareable};
use super::route::{Recipient, Route, Routes, Target, To};
use crate::runtime::cell::Cell;
use crate::weave::JoinPoint;
use crate::{
    AgentId, Caller, Context, Kernel, Kind, Message, MessageId, Name, Outcome, Refusal, Role, Text,
    Via, commit, pointcut,
};

/// A refused send. It holds the message.
pub struct SendError<M> {
    refusal: Refusal,
    message: Box<Shareable<M>>,
}

impl<M> SendError<M> {
    #[cold]
    fn new(refusal: Refusal, message: M) -> Self {
        Self {
            refusal,
            message: Box::new(Shareable::new(message)),
        }
    }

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
    #[inline]
    #[pointcut(send as point)]
    pub fn send<'a, R: Recipient + 'a, M: Message>(
        &mut self,
        to: impl Into<To<'a, R>>,
        message: M,
    ) -> Result<MessageId, SendError<M>> {
        self.post(point, &to.into(), Posting::new(point, &message), message)
    }

    /// Answers a message, in its conversation. One message may be answered many times; the first
    /// answer ends its sender's request.
    ///
    /// # Errors
    /// Those of a send to the sender's address; `CANT_REPLY` if the host sent it and is not waiting.
    #[inline]
    #[pointcut(send as point)]
    pub fn reply<'a, M: Message>(
        &mut self,
        to: impl Into<To<'a, Mail>>,
        message: M,
    ) -> Result<MessageId, SendError<M>> {
        self.post(point, &to.into(), Posting::new(point, &message), message)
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
            let mut called_by: Option<Arc<Cell>> = None;
            loop {
                let route = self.routes.reach_one(&self.caller, target, sender_role);
                let receiver = route.as_ref().ok().map(|route| route.receiver.id);
                if let Some(other) = called_by.take().filter(|cell| Some(cell.id) != receiver) {
                    other.pass_turn();
                }
                let mut posting = Posting::new(point, &message).in_reply_to(target);
                let route = match route {
                    Ok(route) => route,
                    Err(refusal) => {
                        return Err(posting.refuse(point, &self.caller, &to, refusal, message));
                    }
                };
                let Err(turn) = route.receiver.reserve(posting.answers) else {
                    posting.reserved = true;
                    return posting.post(point, &route, message);
                };
                called_by = Some(route.receiver.into_owned());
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

    #[inline]
    pub(super) fn post<R: Recipient, M: Message>(
        &mut self,
        point: JoinPoint,
        to: &To<'_, R>,
        posting: Posting,
        message: M,
    ) -> Result<MessageId, SendError<M>> {
        let id = self
            .routes
            .post(point, &self.caller, to, posting, message)?;
        if let Target::Reply(mail) = to.recipient.target() {
            self.inbox.debts.settle(mail.id);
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
        Routes::default().post(
            point,
            self,
            &to.into(),
            Posting::new(point, &message),
            message,
        )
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

/// A sender remembers the holders of a role up to this many.
const REMEMBERED_HOLDERS: usize = 4096;

impl Routes {
    #[inline]
    pub(super) fn post<R: Recipient, M: Message>(
        &mut self,
        point: JoinPoint,
        sender: &Caller,
        to: &To<'_, R>,
        posting: Posting,
        message: M,
    ) -> Result<MessageId, SendError<M>> {
        let target = to.recipient.target();
        match self.reach_one(sender, target, to.sender_role.as_ref()) {
            Ok(route) => posting.in_reply_to(target).post(point, &route, message),
            Err(refusal) => Err(posting.refuse(point, sender, to, refusal, message)),
        }
    }

    fn broadcast<M: Message + Clone>(
        &mut self,
        point: JoinPoint,
        sender: &Caller,
        to: &To<'_, Role>,
        message: M,
    ) -> Result<Delivered, SendError<M>> {
        let posting = Posting::new(point, &message);
        self.post_to_all(
            point,
            sender,
            to,
            posting,
            message,
            |posting, route, copy| posting.post(point, route, copy).is_ok(),
        )
    }

    /// Has `post` send each holder its copy, and say whether it was accepted.
    pub(super) fn post_to_all<M: Message + Clone>(
        &mut self,
        point: JoinPoint,
        sender: &Caller,
        to: &To<'_, Role>,
        mut posting: Posting,
        message: M,
        mut post: impl FnMut(&Posting, &Route<'_>, M) -> bool,
    ) -> Result<Delivered, SendError<M>> {
        posting.via = Some(Via::Broadcast);
        let known = match self.reach_all(sender, to.recipient, to.sender_role.as_ref()) {
            Ok(known) => known,
            Err(refusal) => return Err(posting.refuse(point, sender, to, refusal, message)),
        };
        let mut refused = 0;
        let copies = std::iter::repeat_n(message, known.holders.len());
        for (position, (receiver, copy)) in known.holders.iter().zip(copies).enumerate() {
            if position > 0 {
                posting.id = MessageId::fresh();
            }
            let receiver = std::borrow::Cow::Borrowed(receiver);
            let accepted = post(
                &posting,
                &Route {
                    receiver,
                    stamp: &known.stamp,
                    role: known.role.as_deref(),
                    via: Via::Broadcast,
                },
                copy,
            );
            refused += usize::from(!accepted);
        }
        let copies = known.holders.len() - refused;
        if known.holders.len() > REMEMBERED_HOLDERS {
            known.holders = Vec::new();
        }
        Ok(Delivered {
            conversation: posting.conversation,
            copies,
            refused,
        })
    }
}

/// All that a message carries, or its record says, besides its content and its route.
pub(super) struct Posting {
    pub id: MessageId,
    conversation: MessageId,
    answers: MessageId,
    label: &'static str,
    text: Text,
    /// Set for a request; within, its time-out.
    waits: Option<Option<Duration>>,
    via: Option<Via>,
    reserved: bool,
}

impl Posting {
    #[inline]
    pub fn new(point: JoinPoint, message: &impl Message) -> Self {
        let mut text = Text::default();
        if point.is_heard() {
            message.show(&mut text);
        }
        let id = MessageId::fresh();
        Self {
            id,
            conversation: id,
            answers: MessageId::NONE,
            label: message.label(),
            text,
            waits: None,
            via: None,
            reserved: false,
        }
    }

    #[inline]
    pub fn waiting(self, timeout: Option<Duration>) -> Self {
        Self {
            waits: Some(timeout),
            ..self
        }
    }

    #[inline]
    fn in_reply_to(self, target: Target<'_>) -> Self {
        match target {
            Target::Reply(mail) => Self {
                conversation: mail.conversation,
                answers: mail.id,
                ..self
            },
            _ => self,
        }
    }

    /// The record comes first, so that no receipt can precede it; it is made outside the mailbox's
    /// lock, so a refusal there takes a second record.
    #[inline]
    pub fn post<M: Message>(
        &self,
        point: JoinPoint,
        route: &Route<'_>,
        message: M,
    ) -> Result<MessageId, SendError<M>> {
        let (sender, receiver) = (&*route.stamp.sender, &**route.receiver);
        let sender_role = route
            .stamp
            .sender_address
            .as_ref()
            .map(|address| &address.role().name);
        self.record(
            point,
            Parties {
                sender,
                sender_role,
                receiver: receiver.id,
                role: route.role,
                via: route.via,
            },
            Outcome::Ok,
        );
        let mail = Mail {
            id: self.id,
            conversation: self.conversation,
            answers: self.answers,
            stamp: route.stamp.clone(),
            label: self.label,
            payload: Payload::new(message),
            is_request: self.waits.is_some(),
            was_received: false,
        };
        receiver
            .deliver(mail, self.reserved)
            .map(|()| self.id)
            .map_err(|(refusal, mut mail)| {
                commit!(
                    point.also(Kind::Refuse) => sender.observer(),
                    agent = sender.id,
                    peer = receiver.id,
                    message = self.id,
                    outcome = refusal,
                );
                SendError::new(
                    refusal,
                    mail.take().expect("the mail holds what was put in it"),
                )
            })
    }

    #[cold]
    fn refuse<R: Recipient, M>(
        self,
        point: JoinPoint,
        sender: &Caller,
        to: &To<'_, R>,
        refusal: Refusal,
        message: M,
    ) -> SendError<M> {
        let target = to.recipient.target();
        let parties = Parties {
            sender: &sender.cell,
            sender_role: to.sender_role.as_ref(),
            receiver: target.cell().map_or(AgentId::HOST, |cell| cell.id),
            role: target.role(),
            via: self.via.unwrap_or(target.via()),
        };
        self.in_reply_to(target)
            .record(point, parties, refusal.into());
        SendError::new(refusal, message)
    }

    #[inline]
    fn record(&self, point: JoinPoint, parties: Parties<'_>, outcome: Outcome) {
        let group = parties.role.map(|role| &role.group);
        commit!(
            point => parties.sender.observer(),
            agent = parties.sender.id,
            peer = parties.receiver,
            message = self.id,
            conversation = self.conversation,
            answers = self.answers,
            label = &Name::new(self.label),
            text = self.text.get(),
            community = group.map(|group| &group.community),
            group = group.map(|group| &group.name),
            role = parties.sender_role,
            peer_role = parties.role.map(|role| &role.name),
            via = parties.via,
            timeout_ms = self.waits.flatten().map(whole_ms),
            outcome = outcome,
        );
    }
}

struct Parties<'a> {
    sender: &'a Cell,
    sender_role: Option<&'a Name>,
    receiver: AgentId,
    role: Option<&'a Role>,
    via: Via,
}

#[inline]
fn whole_ms(timeout: Duration) -> u32 {
    let ms = timeout
        .as_secs()
        .saturating_mul(1000)
        .saturating_add(timeout.subsec_nanos().div_ceil(1_000_000).into());
    ms.try_into().unwrap_or(u32::MAX)
}
