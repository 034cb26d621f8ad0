//! Runs advice around a body: one that blocks, one that is awaited, or a future that is returned.

use std::panic::UnwindSafe;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::thread;

use pin_project_lite::pin_project;
use tracing::Span;
use tracing::span::EnteredSpan;

use super::verdict::{Tried, Verdict};
use crate::Outcome;

/// Advice for one call, whose body has not started.
pub trait Plan: Sized {
    /// The advice once it has.
    type Running: Running;

    /// Whether anyone may be listening.
    fn is_heard(&self) -> bool;

    /// Advice that records nothing, for [`Self::begin_in`].
    fn idle(&self) -> Self::Running;

    /// Says that the body starts. Moving the advice afterwards would cost more than the record does.
    fn begin_in(self, running: &mut Self::Running);

    /// Both in one.
    #[inline(always)]
    fn begin(self) -> Self::Running {
        let mut running = self.idle();
        self.begin_in(&mut running);
        running
    }
}

/// Advice whose body has started. It records the end when it drops, wherever that is.
pub trait Running {
    /// Notes what the body returned.
    fn conclude(&mut self, verdict: Verdict);

    /// Notes how the body ends if nothing more is heard of it.
    fn presume(&mut self, outcome: Outcome);

    /// The span to be in while the body runs.
    fn span(&self) -> Option<&Span> {
        None
    }

    /// Runs one poll of the body.
    fn resume<T>(&mut self, poll: impl FnOnce() -> T) -> T {
        poll()
    }
}

/// Calls `inspect`, whose parameters take their types from here.
#[inline(always)]
pub fn conclude<R, T>(running: &mut R, value: &T, inspect: impl FnOnce(&mut R, &T)) {
    inspect(running, value);
}

/// A value for a `return` that never runs.
pub fn never<T>() -> T {
    unreachable!()
}

/// Runs a body. Only a closure known to be `FnOnce` may return a borrow of what it captures.
#[inline(always)]
pub fn run<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// Advice around a body that runs to its end in one go.
pub struct Blocking<R: Running> {
    // Before `running`, so that the span is left before it finishes.
    entered: Option<EnteredSpan>,
    /// The advice.
    pub running: R,
    /// A destructor may call the function during another's panic.
    was_panicking: bool,
}

impl<R: Running> Blocking<R> {
    /// Records nothing until it begins.
    #[inline(always)]
    pub fn idle(plan: &impl Plan<Running = R>) -> Self {
        // Asked first, so that the advice is built in place.
        let was_panicking = thread::panicking();
        Self {
            entered: None,
            running: plan.idle(),
            was_panicking,
        }
    }

    /// Says that the body starts.
    #[inline(always)]
    pub fn begin(&mut self, plan: impl Plan<Running = R>) {
        plan.begin_in(&mut self.running);
        if let Some(span) = self.running.span() {
            self.entered = Some(span.clone().entered());
        }
    }
}

/// Looks at the operand of a `?`.
#[inline(always)]
pub fn tried<T: Tried>(operand: T, call: &mut Blocking<impl Running>) -> T {
    if let Some(verdict) = operand.exit() {
        call.running.conclude(verdict);
    }
    operand
}

/// Says whether a way out that a macro hides is a failure, from here on.
#[inline(always)]
pub fn failing(call: &mut Blocking<impl Running>, is_failing: bool) {
    call.running.presume(if is_failing {
        Outcome::Failed
    } else {
        Outcome::Returned
    });
}

impl<R: Running> Drop for Blocking<R> {
    #[inline(always)]
    fn drop(&mut self) {
        if thread::panicking() && !self.was_panicking {
            self.running.presume(Outcome::Panicked);
        }
    }
}

#[inline(always)]
fn poll<F: Future>(
    running: &mut impl Running,
    body: Pin<&mut F>,
    cx: &mut Context<'_>,
) -> Poll<F::Output> {
    // `thread::panicking` would not tell this body's panic from its being dropped by another's.
    running.presume(Outcome::Panicked);
    let polled = running.resume(|| body.poll(cx));
    running.presume(Outcome::Cancelled);
    polled
}

/// Advice around the body of an `async fn`. That function owns both.
pub struct Driven<'a, R, F> {
    running: &'a mut R,
    body: Pin<&'a mut F>,
}

impl<'a, R, F> Driven<'a, R, F> {
    /// Joins the two.
    #[inline(always)]
    pub fn new(running: &'a mut R, body: Pin<&'a mut F>) -> Self {
        Self { running, body }
    }
}

impl<R: Running, F: Future> Future for Driven<'_, R, F> {
    type Output = F::Output;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.get_mut();
        poll(this.running, this.body.as_mut(), cx)
    }
}

// The borrows never leave the woven future, which must be as unwind-safe as the plain one.
impl<R, F: UnwindSafe> UnwindSafe for Driven<'_, R, F> {}

pin_project! {
    /// Advice around a future that a function returns. It begins at the first poll.
    pub struct Deferred<F, P: Plan, I> {
        // First, so that whatever the body holds finishes before the body does.
        #[pin]
        body: F,
        stage: Stage<P>,
        inspect: Option<I>,
    }
}

enum Stage<P: Plan> {
    Planned(P),
    Running(P::Running),
    Finished,
}

impl<F: Future, P: Plan, I: FnOnce(&mut P::Running, &F::Output)> Deferred<F, P, I> {
    /// `inspect` will get the future's output.
    #[inline(always)]
    pub fn new(body: F, plan: P, inspect: I) -> Self {
        Self {
            body,
            stage: Stage::Planned(plan),
            inspect: Some(inspect),
        }
    }

    /// On the heap, to stand in for a boxed future.
    pub fn boxed(self) -> Pin<Box<Self>> {
        Box::pin(self)
    }
}

impl<F: Future, P: Plan, I: FnOnce(&mut P::Running, &F::Output)> Future for Deferred<F, P, I> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        if matches!(this.stage, Stage::Planned(_))
            && let Stage::Planned(plan) = std::mem::replace(this.stage, Stage::Finished)
        {
            *this.stage = Stage::Running(plan.begin());
        }
        let Stage::Running(running) = this.stage else {
            return this.body.poll(cx);
        };
        let output = ready!(poll(running, this.body, cx));
        if let Some(inspect) = this.inspect.take() {
            inspect(running, &output);
        }
        *this.stage = Stage::Finished;
        Poll::Ready(output)
    }
}
