//! `#[agent]` on the methods of a kameo, ractor or actix actor.

use std::any::type_name;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use tracing::Span;

use super::{Actor, Framework, Letter, Source, carrier, is_anything_heard, report, short_type};
use crate::weave::support::{Plan, Running, Verdict};
use crate::weave::{Scope, ScopeGuard};
use crate::{MessageId, Name, Outcome, Unseen};

/// What a method is to its actor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The first that it runs.
    Start,
    /// It handles a message.
    Handle,
    /// The last that it runs.
    Stop,
    /// Any other.
    Other,
}

/// One call of an actor's method. It is empty if nobody is listening.
pub struct Hook(Option<Visit>);

struct Visit {
    framework: Framework,
    actor: Arc<Actor>,
    step: Step,
    scope: Scope,
    letter: Option<Letter>,
    /// The sender of a message that came with no span.
    spanless: Source,
    carrier: Option<Span>,
    /// Nothing until the body starts.
    outcome: Option<Outcome>,
}

// It only ever reports, so a woven future is as unwind-safe as the plain one.
impl UnwindSafe for Hook {}
impl RefUnwindSafe for Hook {}

impl Hook {
    /// A step of the actor of type `A` that has this id.
    #[inline]
    pub fn new<A: ?Sized>(framework: Framework, id: u64, step: Step) -> Self {
        Self(is_anything_heard().then(|| Visit::new(framework, id, step, type_name::<A>())))
    }

    /// Has `open` read the message, which is the given source's from now on.
    #[inline]
    pub fn opening(mut self, open: impl FnOnce(Source) -> Letter) -> Self {
        if let Some(visit) = &mut self.0 {
            visit.letter = Some(open(Source::of(visit.scope.agent, visit.scope.cause)));
        }
        self
    }

    /// Looks at the size of ractor's `BoxedMessage`, which has no room for a span if ractor was
    /// built without `message_span_propogation`.
    #[inline]
    pub fn boxed_as<B>(mut self) -> Self {
        if let Some(visit) = &mut self.0
            && size_of::<B>() < size_of::<Span>()
        {
            visit.spanless = Source::UNKNOWN;
        }
        self
    }

    /// For a method that is not async.
    #[inline]
    pub fn at_once(self) -> AtOnce {
        AtOnce {
            _scope: None,
            hook: self,
        }
    }
}

impl Visit {
    fn new(framework: Framework, id: u64, step: Step, of_type: &'static str) -> Self {
        // Its context may be where that of an actor was whose runtime was dropped.
        if (framework, step) == (Framework::Actix, Step::Start)
            && let Some(former) = Actor::find(framework, id)
        {
            former.exit();
        }
        let outer = Scope::current();
        let actor = Actor::admit(framework, id, outer.observer);
        let mut label = None;
        actor.launch(|| Some(label.insert(Name::new(short_type(of_type)))));
        let is_inside = outer.agent == actor.scope.agent && framework != Framework::Ractor;
        let cause = match step {
            // Its handler's span has the id already, or one handler has called another.
            _ if is_inside => outer.cause,
            Step::Handle => MessageId::fresh(),
            _ => MessageId::NONE,
        };
        if step == Step::Start {
            actor.state().is_woven = true;
        }
        Self {
            framework,
            step,
            scope: Scope {
                cause,
                ..actor.scope
            },
            actor,
            letter: None,
            spanless: Source::HOST,
            carrier: None,
            outcome: None,
        }
    }

    fn receive(&mut self, letter: &Letter) {
        let (is_watched, offer) = {
            let mut state = self.actor.state();
            (state.is_woven, state.mishap) = (true, None);
            (state.is_watched, state.offer.take())
        };
        let is_ractor = self.framework == Framework::Ractor;
        if is_ractor && is_watched {
            let context = offer.as_ref().map(|offer| offer.context.clone());
            let _scope = self.scope.enter();
            self.carrier = Some(carrier(context.unwrap_or_else(|| Span::current().id())));
        }
        let told = match offer {
            Some(offer) if offer.is_recorded => return,
            Some(offer) => offer.source,
            None if is_ractor && is_watched => self.spanless,
            // One handler has called another, which is no message.
            None if Scope::current().agent == self.scope.agent => return,
            None => Source::UNKNOWN,
        };
        if !is_watched && letter.stamp.is_none() && self.framework != Framework::Actix {
            report(Unseen::Spans, &self.scope.observer);
        }
        let source = letter.stamp.unwrap_or(told);
        source.deliver(
            &self.actor.scope,
            self.scope.cause,
            &letter.label,
            letter.text.get(),
        );
    }

    fn finish(&self, outcome: Outcome) {
        use Framework::{Actix, Kameo, Ractor};
        // Whether the actor dies of it; kameo may go on after a handler's panic, and says so itself.
        let (mishap, is_fatal) = match (self.framework, self.step, outcome) {
            (_, _, Outcome::Ok | Outcome::Returned) => (None, false),
            (Kameo, Step::Handle | Step::Other, Outcome::Failed) | (Actix, _, Outcome::Failed) => {
                (None, false)
            }
            (Kameo, step, _) => (Some(outcome), step == Step::Start),
            (Ractor | Actix, ..) => (Some(outcome), true),
        };
        if mishap.is_some() {
            self.actor.state().mishap = mishap;
        }
        if is_fatal || self.step == Step::Stop {
            self.actor.exit();
        }
    }
}

impl Plan for Hook {
    type Running = Self;

    #[inline]
    fn is_heard(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    fn idle(&self) -> Self {
        Self(None)
    }

    #[inline]
    fn begin_in(self, running: &mut Self) {
        *running = self;
        if let Some(visit) = &mut running.0 {
            visit.outcome = Some(Outcome::Returned);
            if let Some(letter) = visit.letter.take() {
                visit.receive(&letter);
            }
        }
    }
}

impl Running for Hook {
    #[inline]
    fn conclude(&mut self, verdict: Verdict) {
        let has_failed = matches!(verdict, Verdict::Result(outcome) if outcome != Outcome::Ok);
        self.presume(if has_failed {
            Outcome::Failed
        } else {
            Outcome::Returned
        });
    }

    #[inline]
    fn presume(&mut self, outcome: Outcome) {
        if let Some(visit) = &mut self.0 {
            visit.outcome = Some(outcome);
        }
    }

    #[inline]
    fn resume<T>(&mut self, poll: impl FnOnce() -> T) -> T {
        let Some(visit) = &self.0 else { return poll() };
        let _scope = visit.scope.enter();
        let _carrier = visit.carrier.as_ref().map(Span::enter);
        poll()
    }
}

impl Drop for Hook {
    #[inline]
    fn drop(&mut self) {
        if let Some(visit) = &self.0
            && let Some(outcome) = visit.outcome
        {
            visit.finish(outcome);
        }
    }
}

/// A [`Hook`] around a body that runs to its end in one go.
pub struct AtOnce {
    _scope: Option<ScopeGuard>,
    hook: Hook,
}

impl Plan for AtOnce {
    type Running = Self;

    #[inline]
    fn is_heard(&self) -> bool {
        self.hook.is_heard()
    }

    #[inline]
    fn idle(&self) -> Self {
        Hook(None).at_once()
    }

    #[inline]
    fn begin_in(self, running: &mut Self) {
        self.hook.begin_in(&mut running.hook);
        running._scope = running.hook.0.as_ref().map(|visit| visit.scope.enter());
    }
}

impl Running for AtOnce {
    #[inline]
    fn conclude(&mut self, verdict: Verdict) {
        self.hook.conclude(verdict);
    }

    #[inline]
    fn presume(&mut self, outcome: Outcome) {
        self.hook.presume(outcome);
    }
}

/// Runs a closure that actix calls later as the actor that has this context.
pub fn enter_context<C: ?Sized>(context: &C) -> Option<ScopeGuard> {
    let id = std::ptr::from_ref(context).addr() as u64;
    let actor = is_anything_heard().then(|| Actor::find(Framework::Actix, id))??;
    Some(actor.scope.enter())
}

/// An actix actor whose start and stop are seen. Without them, two actors could pass for one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has a handler under `#[agent]`, but its `impl Actor` is not",
    note = "put `#[agent]` on `impl Actor for {Self}` too"
)]
pub trait WovenActor {}

/// Fails to compile unless `A` is woven.
pub const fn require_woven<A: WovenActor + ?Sized>() {}
