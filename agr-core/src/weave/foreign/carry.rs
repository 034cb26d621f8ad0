//! Keeps an agent answerable for the code that it hands to other tasks, and for what that sends.

use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll};

use pin_project_lite::pin_project;
use tracing::Span;
use tracing::span::Id;

use crate::weave::Scope;
use crate::{AgentId, MessageId};

/// Under `ractor`, so that a filter that lets ractor's spans through lets this one through too.
pub const CARRIER_TARGET: &str = "ractor::agr";

static SENDERS_FOLLOW_SPANS: AtomicBool = AtomicBool::new(false);

/// Says that a monitor reads the span that kameo and ractor attach to each message.
pub fn senders_follow_spans() {
    SENDERS_FOLLOW_SPANS.store(true, Relaxed);
}

/// A span for messages to carry. The monitor notes which agent was running when it was made.
pub fn carrier(parent: Option<Id>) -> Span {
    tracing::info_span!(target: CARRIER_TARGET, parent: parent, "agr")
}

/// Runs one poll of a task as the agent of `scope`, whose cause then is the last message received.
#[inline]
pub(super) fn poll_as<T>(scope: &mut Scope, keeps_cause: bool, poll: impl FnOnce() -> T) -> T {
    let carrier = SENDERS_FOLLOW_SPANS.load(Relaxed).then(|| {
        // A span cannot follow a cause that changes during the poll.
        let cause = if keeps_cause {
            scope.cause
        } else {
            MessageId::NONE
        };
        let _scope = Scope { cause, ..*scope }.enter();
        carrier(Span::current().id())
    });
    let _scope = scope.enter();
    let _carrier = carrier.map(Span::entered);
    let polled = poll();
    scope.cause = Scope::current().cause;
    polled
}

/// Makes the running agent answerable for an `async` block, wherever that is polled.
#[inline(always)]
pub fn carried<F: Future>(body: F) -> Carried<F> {
    Carried {
        body,
        scope: Scope::current(),
    }
}

pin_project! {
    /// See [`carried`].
    pub struct Carried<F> {
        #[pin]
        body: F,
        scope: Scope,
    }
}

// It only ever reports, so it is as unwind-safe as the plain block.
impl<F: std::panic::UnwindSafe> std::panic::UnwindSafe for Carried<F> {}

impl<F: Future> Future for Carried<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        let running = Scope::current().agent;
        // An agent that awaits the block is the one that does the work.
        if running != AgentId::HOST || this.scope.agent == AgentId::HOST {
            return this.body.poll(cx);
        }
        poll_as(this.scope, true, || this.body.poll(cx))
    }
}
