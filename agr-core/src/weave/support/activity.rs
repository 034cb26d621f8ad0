//! An action or a phase: one record as it begins, one as it finishes, and one span between.

use std::panic::{RefUnwindSafe, UnwindSafe};

use tracing::Span;

use super::{Plan, Running, Verdict};
use crate::aspect::Entered;
use crate::weave::join_point::{is_heard, may_be_traced};
use crate::weave::{Scope, Site, receipt};
use crate::{Kind, Outcome, Record, Text, record};

/// An action or a phase that was called.
pub struct ActivityPlan {
    site: &'static Site,
    /// The site's kind, as a constant: the optimiser cannot read it from a `static` that may change.
    kind: Kind,
    arguments: Text,
}

impl ActivityPlan {
    /// With no arguments shown.
    #[inline(always)]
    pub fn new(kind: Kind, site: &'static Site) -> Self {
        Self {
            site,
            kind,
            arguments: Text::default(),
        }
    }

    /// Has `show` write the arguments, if anyone may be listening.
    #[inline(always)]
    pub fn showing(mut self, show: impl FnOnce(&mut Text)) -> Self {
        if self.is_heard() {
            show(&mut self.arguments);
        }
        self
    }
}

impl Plan for ActivityPlan {
    type Running = Activity;

    #[inline(always)]
    fn is_heard(&self) -> bool {
        is_heard(self.kind, self.site)
    }

    #[inline(always)]
    fn idle(&self) -> Activity {
        Activity {
            site: self.site,
            scope: Scope::default(),
            outcome: None,
            extra: None,
        }
    }

    #[inline(always)]
    fn begin_in(self, activity: &mut Activity) {
        if self.is_heard() {
            activity.record_start(self.arguments.get(), may_be_traced(self.kind));
        }
    }
}

/// An action or a phase that has begun. Every idle agent holds one, so it is small.
pub struct Activity {
    site: &'static Site,
    /// As at the start, with the sink that heard it, since a future may be dropped anywhere.
    scope: Scope,
    /// How it ends if it drops now; `None` if nobody heard it begin.
    outcome: Option<Outcome>,
    extra: Option<Box<Extra>>,
}

/// What only an activity that is traced or advised, or shows its result, needs.
#[derive(Default)]
struct Extra {
    span: Option<Span>,
    /// The span of the message that a phase is handling.
    receipt: Option<Span>,
    shown: Text,
    advice: Option<Entered>,
}

// It only ever reports, so a woven future is as unwind-safe as the plain one.
impl UnwindSafe for Activity {}
impl RefUnwindSafe for Activity {}

impl Activity {
    /// Has `show` write the result or the error, if anyone is listening.
    #[inline]
    pub fn show(&mut self, show: impl FnOnce(&mut Text)) {
        if self.outcome.is_some() {
            let mut shown = Text::default();
            show(&mut shown);
            if shown.get().is_some() {
                self.extra.get_or_insert_default().shown = shown;
            }
        }
    }

    #[inline(always)]
    fn record<'a>(&self, outcome: Outcome, text: Option<&'a str>) -> Record<'a> {
        Record {
            site: Some(self.site),
            function: Some(self.site.function()),
            file: Some(&self.site.file),
            line: Some(self.site.line),
            text,
            outcome,
            ..self.scope.draft(self.site.kind)
        }
    }

    fn record_start(&mut self, arguments: Option<&str>, may_be_traced: bool) {
        self.scope = Scope::current();
        self.scope.observer.keep_sink();
        let record = self.record(Outcome::Begun, arguments);
        if let Some(sink) = self.scope.observer.kept_sink() {
            sink.record(&record);
            self.outcome = Some(Outcome::Returned);
        }
        if may_be_traced {
            let span = record::span(&record, || Span::current().id());
            if !span.is_disabled() {
                self.extra = Some(Box::new(Extra {
                    span: Some(span),
                    ..Extra::default()
                }));
                self.outcome = Some(Outcome::Returned);
            }
        }
        if self.site.is_advised(record.kind)
            && let Some(advice) = Entered::new(&record)
        {
            self.extra.get_or_insert_default().advice = Some(advice);
            self.outcome = Some(Outcome::Returned);
        }
    }

    fn record_finish(&mut self, outcome: Outcome) {
        let extra = self.extra.as_deref();
        let record = self.record(outcome, extra.and_then(|extra| extra.shown.get()));
        if let Some(sink) = self.scope.observer.kept_sink() {
            sink.record(&record);
        }
        let Some(extra) = extra else { return };
        if let Some(span) = &extra.span {
            record::finish_span(span, &record);
        }
        if let Some(advice) = &extra.advice {
            advice.leave(&record);
        }
    }

    fn resume_traced<T>(&mut self, holds_receipts: bool, poll: impl FnOnce() -> T) -> T {
        let _entered = self.span().cloned().map(Span::entered);
        if !holds_receipts {
            return poll();
        }
        let held = self.extra.as_mut().and_then(|extra| extra.receipt.take());
        let (polled, held) = receipt::holding(held, poll);
        if held.is_some() {
            self.extra.get_or_insert_default().receipt = held;
        }
        polled
    }
}

impl Running for Activity {
    #[inline(always)]
    fn conclude(&mut self, verdict: Verdict) {
        self.presume(match verdict {
            Verdict::Result(outcome) => outcome,
            Verdict::None | Verdict::False | Verdict::Value => Outcome::Returned,
        });
    }

    #[inline(always)]
    fn presume(&mut self, outcome: Outcome) {
        if let Some(presumed) = &mut self.outcome {
            *presumed = outcome;
        }
    }

    #[inline(always)]
    fn span(&self) -> Option<&Span> {
        self.extra.as_ref()?.span.as_ref()
    }

    #[inline(always)]
    fn resume<T>(&mut self, poll: impl FnOnce() -> T) -> T {
        let holds_receipts = may_be_traced(Kind::Receive) && self.site.kind != Kind::Action;
        if holds_receipts || self.extra.is_some() {
            self.resume_traced(holds_receipts, poll)
        } else {
            poll()
        }
    }
}

impl Drop for Activity {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(outcome) = self.outcome {
            self.record_finish(outcome);
        }
    }
}
