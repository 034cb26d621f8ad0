//! The actors' spans that this thread is in.

use std::cell::RefCell;
use std::sync::Arc;

use agr_core::weave::ScopeGuard;
use agr_core::weave::foreign::Actor;
use tracing::Subscriber;
use tracing::span::{EnteredSpan, Id};
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::{LookupSpan, SpanRef};

use super::{Role, Tag, kameo, ractor};

/// A span that is entered, and what must be undone when it is left.
pub struct Frame {
    pub span: Id,
    pub actor: Arc<Actor>,
    pub doing: Doing,
    pub carrier: Option<EnteredSpan>,
    pub _scope: Option<ScopeGuard>,
}

#[derive(Clone)]
pub enum Doing {
    KameoLife,
    /// With the label of a message that was left to a woven handler to record.
    KameoHandler(Option<kameo::Delivery>),
    RactorStart,
    /// Waiting for mail: the next span to be entered is that of a message.
    RactorLoop,
    RactorMessage,
}

thread_local!(static FRAMES: RefCell<Vec<Frame>> = const { RefCell::new(Vec::new()) });

/// Looks at the innermost frame. `look` must not enter or leave a span.
#[inline]
pub fn top<T>(look: impl FnOnce(&mut Frame) -> Option<T>) -> Option<T> {
    FRAMES
        .try_with(|frames| look(frames.borrow_mut().last_mut()?))
        .ok()?
}

pub fn push(frame: Frame) {
    let _ = FRAMES.try_with(|frames| frames.borrow_mut().push(frame));
}

/// The ractor actor that this thread is starting.
pub fn starting() -> Option<Arc<Actor>> {
    top(|frame| matches!(frame.doing, Doing::RactorStart).then(|| frame.actor.clone()))
}

pub fn enter<S: Subscriber + for<'a> LookupSpan<'a>>(span: &SpanRef<'_, S>, cx: &Context<'_, S>) {
    let looping = top(|it| {
        matches!(it.doing, Doing::RactorLoop).then(|| (it.span.clone(), it.actor.clone()))
    });
    let is_ractors = looping.is_some();
    if !is_ractors
        && matches!(
            super::Part::of(span.metadata()),
            None | Some(super::Part::Carrier)
        )
    {
        return;
    }
    // The tag is let go of before anything is recorded, since a subscriber may look at the span.
    let mut extensions = span.extensions_mut();
    match (extensions.get_mut::<Tag>(), looping) {
        (
            Some(Tag {
                role: Role::KameoLife(life),
                ..
            }),
            _,
        ) => {
            let life = life.clone();
            drop(extensions);
            life.enter(span.id());
        }
        (
            Some(Tag {
                role: Role::KameoHandler(handling),
                source,
                ..
            }),
            None,
        ) => {
            let entering = handling.entering(source.cause);
            drop(extensions);
            entering.enter(span.id());
        }
        (
            Some(Tag {
                role: Role::RactorStart,
                actor: Some(actor),
                ..
            }),
            _,
        ) => {
            let actor = actor.clone();
            drop(extensions);
            ractor::enter_start(span.id(), actor);
        }
        (
            Some(Tag {
                role: Role::RactorLoop(_),
                actor: Some(actor),
                ..
            }),
            None,
        ) => {
            let actor = actor.clone();
            drop(extensions);
            ractor::enter_loop(span.id(), actor);
        }
        (_, Some((own_span, actor))) => {
            drop(extensions);
            ractor::enter_message(span, cx.span(&own_span), &actor);
        }
        _ => {}
    }
}

/// Leaves the frame of `span`, and any that a guard held across an `await` left above it.
pub fn exit(span: &Id) {
    let pop = |frames: &RefCell<Vec<Frame>>| {
        let mut frames = frames.borrow_mut();
        frames
            .iter()
            .rposition(|frame| frame.span == *span)
            .and_then(|_| frames.pop())
    };
    while let Ok(Some(frame)) = FRAMES.try_with(pop) {
        match &frame.doing {
            Doing::KameoHandler(Some(delivery)) => delivery.record_if_left(&frame.actor),
            Doing::RactorMessage => _ = frame.actor.offer(None),
            _ => {}
        }
        if frame.span == *span {
            break;
        }
    }
}
