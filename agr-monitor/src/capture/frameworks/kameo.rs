//! kameo has a span for each actor's life, and one for each message that it handles. The latter
//! follows from the sender's span, if there was one, and then from the actor's own.

use std::sync::Arc;

use agr_core::weave::foreign::{Actor, Framework, Offer, Source, may_have_handler};
use agr_core::weave::{Observer, Scope};
use agr_core::{MessageId, Name};
use tracing::span::{Attributes, Id};

use super::frame::{self, Doing, Frame};
use super::{Role, Tag, fields};

#[derive(Clone)]
pub struct Life {
    pub actor: Arc<Actor>,
    /// Until its launch is recorded.
    type_name: Option<Name>,
}

impl Life {
    /// From a span whose `actor.id` is `#7`, or `#7@peer`.
    fn of(span: &Attributes<'_>, observer: Observer) -> Option<Self> {
        let number = |id: &str| id.trim_start_matches('#').split('@').next()?.parse().ok();
        let id = fields::with(span, "actor.id", number)??;
        Some(Self {
            actor: Actor::admit(Framework::Kameo, id, observer),
            type_name: fields::with(span, "actor.name", fields::type_label),
        })
    }

    pub fn enter(self, span: Id) {
        self.actor.launch(|| self.type_name.as_ref());
        let scope = Some(self.actor.scope.enter());
        frame::push(Frame {
            span,
            actor: self.actor,
            doing: Doing::KameoLife,
            carrier: None,
            _scope: scope,
        });
    }
}

pub fn life(span: &Attributes<'_>, observer: Observer) -> Option<Tag> {
    let life = Life::of(span, observer)?;
    let source = Source::of(life.actor.scope.agent, MessageId::NONE);
    Some(Tag {
        source,
        actor: None,
        role: Role::KameoLife(life),
    })
}

/// A message being handled.
pub struct Handling {
    life: Life,
    /// Until it is first entered.
    label: Option<Name>,
    is_left_to_handler: bool,
    /// How many spans it follows from if it was sent from none.
    own_links: u8,
    links: u8,
    first_link: Source,
}

pub fn handler(span: &Attributes<'_>, observer: Observer) -> Option<Tag> {
    let running = frame::top(|it| matches!(it.doing, Doing::KameoLife).then(|| it.actor.clone()));
    let own_links = running.is_some().into();
    let life = match running {
        Some(actor) => Life {
            actor,
            type_name: None,
        },
        // It began before the subscriber did.
        None => Life::of(span, observer)?,
    };
    let read = |path: &str| (fields::type_label(path), may_have_handler(path));
    let (label, is_left_to_handler) = fields::with(span, "message", read)?;
    let source = Source::of(life.actor.scope.agent, MessageId::fresh());
    let handling = Handling {
        life,
        label: Some(label),
        is_left_to_handler,
        own_links,
        links: 0,
        first_link: Source::UNKNOWN,
    };
    Some(Tag {
        source,
        actor: None,
        role: Role::KameoHandler(handling),
    })
}

impl Handling {
    pub fn follows(&mut self, source: Source) {
        if self.links == 0 {
            self.first_link = source;
        }
        self.links = self.links.saturating_add(1);
    }

    fn sender(&self) -> Source {
        match self.links {
            // With its feature `otel`, kameo links spans where we cannot see.
            0 => Source::UNKNOWN,
            links if links == self.own_links => Source::HOST,
            _ => self.first_link,
        }
    }

    pub fn entering(&mut self, message: MessageId) -> Entering {
        Entering {
            life: self.life.clone(),
            message,
            news: self
                .label
                .take()
                .map(|label| (label, self.sender(), self.is_left_to_handler)),
        }
    }
}

/// One poll of a handler.
pub struct Entering {
    life: Life,
    message: MessageId,
    /// On the first: the label, the sender, and whether to leave the receipt to a woven handler.
    news: Option<(Name, Source, bool)>,
}

impl Entering {
    pub fn enter(self, span: Id) {
        let Self {
            life: Life { actor, type_name },
            message,
            news,
        } = self;
        let mut left = None;
        if let Some((label, source, is_left)) = news {
            if type_name.is_some() {
                actor.launch(|| type_name.as_ref());
            }
            actor.offer(Some(Offer {
                source,
                is_recorded: !is_left,
                context: None,
            }));
            if is_left {
                left = Some(Delivery { message, label });
            } else {
                source.deliver(&actor.scope, message, &label, None);
            }
        }
        let scope = Some(
            Scope {
                cause: message,
                ..actor.scope
            }
            .enter(),
        );
        frame::push(Frame {
            span,
            actor,
            doing: Doing::KameoHandler(left),
            carrier: None,
            _scope: scope,
        });
    }
}

/// A message whose receipt was left to its handler.
#[derive(Clone)]
pub struct Delivery {
    message: MessageId,
    label: Name,
}

impl Delivery {
    /// This actor's handler may not be woven, though another's for the same type is.
    pub fn record_if_left(&self, actor: &Actor) {
        if let Some(Offer { source, .. }) = actor.offer(None) {
            source.deliver(&actor.scope, self.message, &self.label, None);
        }
    }
}
