//! Puts a message on its route, on record: what every kind of send shares.

use std::time::Duration;

use super::route::{Known, Recipient, Route, Routes, Target, To};
use super::{Delivered, Mail, SendError};
use crate::runtime::cell::Cell;
use crate::weave::JoinPoint;
use crate::{
    AgentId, Caller, Kind, Message, MessageId, Name, Outcome, Refusal, Role, Text, Via, commit,
};

/// A sender remembers the holders of a role up to this many.
const REMEMBERED_HOLDERS: usize = 4096;

impl Routes {
    #[inline(always)]
    pub(super) fn post<R: Recipient, M: Message>(
        &mut self,
        point: JoinPoint,
        sender: &Caller,
        to: &To<'_, R>,
        posting: &Posting,
        mut mail: Mail,
    ) -> Result<MessageId, SendError<M>> {
        let target = to.recipient.target();
        mail.address_to(target);
        match self.reach_one(sender, target, to.sender_role.as_ref()) {
            Ok(route) => posting
                .post(point, route, mail, false)
                .map_err(SendError::from_mail),
            Err(refusal) => Err(posting.refuse(point, sender, to, target.via(), refusal, mail)),
        }
    }

    /// Has `post` send each holder its copy, and say whether it was accepted.
    #[inline(always)]
    pub(super) fn post_to_all<M: Message + Clone>(
        &mut self,
        point: JoinPoint,
        sender: &Caller,
        to: &To<'_, Role>,
        posting: &Posting,
        message: M,
        mut post: impl FnMut(Route<'_>, Mail) -> bool,
    ) -> Result<Delivered, SendError<M>> {
        let known = match self.reach_all(sender, to.recipient, to.sender_role.as_ref()) {
            Ok(known) => known,
            Err(refusal) => {
                let mail = Mail::new(message, posting.is_request);
                return Err(posting.refuse(point, sender, to, Via::Broadcast, refusal, mail));
            }
        };
        let (mut conversation, mut copies) = (MessageId::NONE, 0);
        for (receiver, copy) in known
            .holders
            .iter()
            .zip(std::iter::repeat_n(message, known.holders.len()))
        {
            let mut mail = Mail::new(copy, posting.is_request);
            conversation = conversation.some().unwrap_or(mail.id());
            mail.envelope_mut().conversation = conversation;
            copies += usize::from(post(
                Route {
                    receiver,
                    known,
                    via: Via::Broadcast,
                },
                mail,
            ));
        }
        let refused = known.holders.len() - copies;
        if known.holders.len() > REMEMBERED_HOLDERS {
            (known.holders, known.has_all_holders) = (Vec::new(), false);
        }
        Ok(Delivered {
            conversation,
            copies,
            refused,
        })
    }
}

impl Mail {
    /// Puts a reply in the conversation of the message that it answers.
    #[inline(always)]
    pub(super) fn address_to(&mut self, target: Target<'_>) {
        if let Target::Reply(original) = target {
            let (reply, original) = (self.envelope_mut(), original.envelope());
            (reply.conversation, reply.answers) = (original.conversation, original.id);
        }
    }
}

/// What a send's record says besides the mail and its route.
pub(super) struct Posting {
    text: Text,
    is_request: bool,
    timeout_ms: Option<u32>,
}

impl Posting {
    /// `waits` is set for a request, and holds its time-out.
    #[inline(always)]
    pub fn new(point: JoinPoint, message: &impl Message, waits: Option<Option<Duration>>) -> Self {
        let mut posting = Self {
            text: Text::default(),
            is_request: waits.is_some(),
            timeout_ms: None,
        };
        if point.is_heard() {
            message.show(&mut posting.text);
            posting.timeout_ms = waits.flatten().map(whole_ms);
        }
        posting
    }

    /// The record comes first, so that no receipt can precede it; it is made outside the mailbox's
    /// lock, so a refusal there takes a second record.
    #[inline(always)]
    pub fn post(
        &self,
        point: JoinPoint,
        route: Route<'_>,
        mut mail: Mail,
        reserved: bool,
    ) -> Result<MessageId, (Refusal, Mail)> {
        let id = mail.id();
        mail.envelope_mut().stamp = Some(route.known.stamp.clone());
        if point.is_heard() {
            self.record(&point, route.known, route.receiver.id, route.via, &mail);
        }
        match route.receiver.deliver(mail, reserved) {
            Ok(()) => Ok(id),
            Err((refusal, mail)) => {
                record_late_refusal(point, &mail, route.receiver.id, refusal);
                Err((refusal, mail))
            }
        }
    }

    #[inline(never)]
    fn record(&self, point: &JoinPoint, known: &Known, receiver: AgentId, via: Via, mail: &Mail) {
        let stamp = &known.stamp;
        let sender_role = stamp
            .sender_address
            .as_ref()
            .map(|address| &address.role().name);
        let parties = Parties {
            sender: &stamp.sender,
            sender_role,
            receiver,
            role: known.role.as_deref(),
            via,
        };
        // Said again so that the compiler knows the family, and drops the checks for the others.
        let point = point.also(if mail.is_request() {
            Kind::Request
        } else {
            Kind::Send
        });
        self.commit(point, parties, mail, Outcome::Ok);
    }

    #[cold]
    pub fn refuse<R: Recipient, M: Message>(
        &self,
        point: JoinPoint,
        sender: &Caller,
        to: &To<'_, R>,
        via: Via,
        refusal: Refusal,
        mail: Mail,
    ) -> SendError<M> {
        let target = to.recipient.target();
        let parties = Parties {
            sender: &sender.cell,
            sender_role: to.sender_role.as_ref(),
            receiver: target.cell().map_or(AgentId::HOST, |cell| cell.id),
            role: target.role(),
            via,
        };
        self.record_refusal(point, parties, &mail, refusal);
        SendError::from_mail((refusal, mail))
    }

    /// Apart from `refuse`, so that it is not compiled anew for each type of message.
    fn record_refusal(
        &self,
        point: JoinPoint,
        parties: Parties<'_>,
        mail: &Mail,
        refusal: Refusal,
    ) {
        self.commit(point, parties, mail, refusal.into());
    }

    #[inline(always)]
    fn commit(&self, point: JoinPoint, parties: Parties<'_>, mail: &Mail, outcome: Outcome) {
        let (envelope, group) = (mail.envelope(), parties.role.map(|role| &role.group));
        commit!(
            point => parties.sender.observer(),
            agent = parties.sender.id,
            peer = parties.receiver,
            message = envelope.id,
            conversation = envelope.conversation,
            answers = envelope.answers,
            label = &Name::new(envelope.label),
            text = self.text.get(),
            community = group.map(|group| &group.community),
            group = group.map(|group| &group.name),
            role = parties.sender_role,
            peer_role = parties.role.map(|role| &role.name),
            via = parties.via,
            timeout_ms = self.timeout_ms,
            outcome = outcome,
        );
    }
}

#[cold]
fn record_late_refusal(point: JoinPoint, mail: &Mail, receiver: AgentId, refusal: Refusal) {
    let sender = &mail.stamp().sender;
    commit!(
        point.also(Kind::Refuse) => sender.observer(),
        agent = sender.id,
        peer = receiver,
        message = mail.id(),
        outcome = refusal,
    );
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
