//! tokio's channels, with each message recorded. Import them in place of `tokio::sync`'s.
//!
//! A channel does not know who will read it, so a message is recorded when it is taken, refused, or
//! dropped with its receiver. With monitoring off these are tokio's channels and nothing more.

pub mod mpsc;
pub mod oneshot;

use crate::weave::Scope;
use crate::weave::foreign::{Source, Stamp, emit, is_heard, report};
use crate::{
    AgentId, Family, Kind, Message, MessageId, Name, Outcome, Record, Refusal, Text, Unseen,
};

/// A message in a channel.
#[derive(Debug)]
struct Envelope<T> {
    value: T,
    stamp: Stamp,
}

impl<T: Message> Envelope<T> {
    #[inline]
    #[track_caller]
    fn new(value: T) -> Self {
        Self {
            value,
            stamp: Stamp::here(),
        }
    }

    /// Has `record` record it, if anyone is listening, and unwraps it.
    #[inline(always)]
    fn open(self, record: impl FnOnce(Source, &Name, Option<&str>)) -> T {
        if let Some(source) = self.stamp.source().filter(|_| is_heard(Kind::Send)) {
            let mut text = Text::default();
            self.value.show(&mut text);
            record(source, &Name::new(self.value.label()), text.get());
        }
        self.value
    }

    fn refused(self, code: Refusal) -> T {
        self.open(|source, label, text| {
            let nobody = Scope {
                agent: AgentId(0),
                ..Scope::current()
            };
            source.record_send(&nobody, MessageId::fresh(), (label, text), code.into());
        })
    }

    fn closed(self) -> T {
        self.refused(Refusal::InvalidAgentAddress)
    }
}

/// The agent that last looked into a channel. With monitoring off it has no size.
#[derive(Debug)]
struct Reader([AgentId; Family::Messaging.is_woven() as usize]);

impl Reader {
    fn new() -> Self {
        report(Unseen::Undelivered, &Scope::current().observer);
        Self([AgentId::UNKNOWN; _])
    }

    #[inline]
    fn looks(&mut self) {
        self.0 = [Scope::current().agent; _];
    }

    #[inline]
    fn take<T: Message>(envelope: Envelope<T>) -> T {
        envelope.open(|source, label, text| {
            source.deliver(&Scope::current(), MessageId::fresh(), label, text);
        })
    }

    /// Records as lost what `close_and_take` finds in a channel whose receiver is dropped.
    #[inline]
    fn abandon<T: Message>(&self, mut close_and_take: impl FnMut() -> Option<Envelope<T>>) {
        let Some(&last) = self.0.first().filter(|_| is_heard(Kind::Discard)) else {
            return;
        };
        let mut scope = Scope::current();
        scope.agent = scope.agent.some().unwrap_or(last);
        while let Some(envelope) = close_and_take() {
            envelope.open(|source, label, text| {
                let (agent, message, outcome) = (scope.agent, MessageId::fresh(), Outcome::Died);
                source.record_send(&scope, message, (label, text), Outcome::Ok);
                let loss = Record {
                    agent,
                    message,
                    outcome,
                    ..Record::new(Kind::Discard)
                };
                emit(&loss, &scope.observer);
            });
        }
    }
}
