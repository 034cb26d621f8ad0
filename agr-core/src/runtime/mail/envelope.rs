//! A message with what its receiver may know about it.

use std::fmt;
use std::sync::Arc;

use super::payload::Payload;
use super::pool;
use crate::runtime::cell::Cell;
use crate::{Address, AgentId, Group, Message, MessageId, Name};

/// A message as it is received. Its sender and roles were fixed when it was sent.
// A pointer, because moving the fields around cost more than all the rest of a send.
pub struct Mail(Option<Box<Envelope>>);

#[derive(Default)]
pub(super) struct Envelope {
    pub id: MessageId,
    pub conversation: MessageId,
    pub answers: MessageId,
    /// Set as it is posted.
    pub stamp: Option<Arc<Stamp>>,
    pub label: &'static str,
    pub payload: Payload,
    /// Its sender waited for a reply.
    pub is_request: bool,
    /// Its receipt is on record already: a cancelled wait put it back.
    pub was_received: bool,
}

/// Who sent a message to which role. Messages on one route share it.
pub(super) struct Stamp {
    pub sender: Arc<Cell>,
    pub sender_address: Option<Address>,
    pub receiver_role: Option<Name>,
}

impl Drop for Mail {
    #[inline]
    fn drop(&mut self) {
        if let Some(mut envelope) = self.0.take() {
            envelope.payload = Payload::default();
            envelope.stamp = None;
            pool::give(envelope);
        }
    }
}

impl Mail {
    /// A message that begins a conversation.
    #[inline(always)]
    pub(super) fn new<M: Message>(message: M, is_request: bool) -> Self {
        let mut envelope = pool::take();
        envelope.id = MessageId::fresh();
        envelope.conversation = envelope.id;
        envelope.answers = MessageId::NONE;
        envelope.label = message.label();
        envelope.payload = Payload::new(message);
        envelope.is_request = is_request;
        envelope.was_received = false;
        Self(Some(envelope))
    }

    #[inline(always)]
    pub(super) fn envelope(&self) -> &Envelope {
        self.0.as_deref().expect("only dropping takes the envelope")
    }

    #[inline(always)]
    pub(super) fn envelope_mut(&mut self) -> &mut Envelope {
        self.0
            .as_deref_mut()
            .expect("only dropping takes the envelope")
    }

    #[inline(always)]
    pub(super) fn stamp(&self) -> &Arc<Stamp> {
        self.envelope()
            .stamp
            .as_ref()
            .expect("mail is stamped before anyone gets it")
    }

    /// The message, if it is an `M`. One that is not `Sync` needs [`get_mut`](Self::get_mut) or
    /// [`take`](Self::take):
    ///
    /// ```compile_fail,E0277
    /// #[derive(agr_core::Message)]
    /// struct Counter(std::cell::Cell<u8>);
    ///
    /// fn peek(mail: &agr_core::Mail) {
    ///     mail.get::<Counter>();
    /// }
    /// ```
    #[inline]
    pub fn get<M: Message + Sync>(&self) -> Option<&M> {
        self.envelope().payload.get()
    }

    /// The message, if it is an `M`.
    #[inline]
    pub fn get_mut<M: Message>(&mut self) -> Option<&mut M> {
        self.envelope_mut().payload.get_mut()
    }

    /// Moves the message out, if it is an `M`. The empty mail can still be replied to.
    #[inline(always)]
    pub fn take<M: Message>(&mut self) -> Option<M> {
        self.envelope_mut().payload.take()
    }

    /// Whether it was sent as an `M`.
    #[inline]
    pub fn is<M: Message>(&self) -> bool {
        self.envelope().payload.is::<M>()
    }

    /// The message's [label](Message::label).
    pub fn label(&self) -> &'static str {
        self.envelope().label
    }

    /// Its id, as records give it.
    #[inline]
    pub fn id(&self) -> MessageId {
        self.envelope().id
    }

    /// The id of the message that began its conversation. Only replies join a conversation.
    pub fn conversation(&self) -> MessageId {
        self.envelope().conversation
    }

    /// The message that it replies to.
    pub fn answers(&self) -> Option<MessageId> {
        self.envelope().answers.some()
    }

    /// Whether its sender waited for a reply. It may have given up since.
    pub fn is_request(&self) -> bool {
        self.envelope().is_request
    }

    /// Who sent it; [`AgentId::HOST`] for the host.
    pub fn sender(&self) -> AgentId {
        self.stamp().sender.id
    }

    /// The sender's address in the receiver's group; none if it came by handle or from the host.
    pub fn sender_address(&self) -> Option<&Address> {
        self.stamp().sender_address.as_ref()
    }

    /// The role that it was sent under, which may be `candidate`.
    pub fn sender_role(&self) -> Option<&str> {
        Some(&self.sender_address()?.role().name)
    }

    /// The role that it was sent to.
    pub fn receiver_role(&self) -> Option<&str> {
        self.stamp().receiver_role.as_deref()
    }

    /// The group in which another agent sent it.
    pub fn group(&self) -> Option<&Group> {
        Some(&self.sender_address()?.role().group)
    }
}

impl Message for Mail {
    fn label(&self) -> &'static str {
        "Mail"
    }
}

/// Leaves the content out, as records do.
impl fmt::Debug for Mail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Mail({} {} from agent {})",
            self.envelope().id,
            self.envelope().label,
            self.sender()
        )
    }
}
