//! A primitive of another platform, recorded from outside its body.

use std::panic::{RefUnwindSafe, UnwindSafe};

use super::{Plan, Running, Verdict};
use crate::weave::{JoinPoint, Scope};
use crate::{Kind, MessageId, Outcome, OwnedRecord, Record};

/// A primitive that was called. It is empty if nobody is listening.
pub struct PrimitivePlan(Option<Box<Call>>);

/// A primitive whose body has started.
pub struct Primitive(Option<Box<Call>>);

struct Call {
    point: JoinPoint,
    /// As at the start, since a future may be dropped anywhere.
    scope: Scope,
    /// The user's fields, and the outcome if the body ended now.
    fields: OwnedRecord,
}

// It only ever reports, so a woven future is as unwind-safe as the plain one.
impl UnwindSafe for Call {}
impl RefUnwindSafe for Call {}

impl PrimitivePlan {
    /// Has `fill` set the fields, if anyone is listening.
    #[inline(always)]
    pub fn new(point: JoinPoint, fill: impl FnOnce(&mut OwnedRecord)) -> Self {
        Self(point.heard_kind().map(|kind| {
            let fields = Record::new(kind).into_owned();
            let mut call = Box::new(Call {
                point,
                scope: Scope::default(),
                fields,
            });
            fill(&mut call.fields);
            call
        }))
    }
}

impl Plan for PrimitivePlan {
    type Running = Primitive;

    #[inline(always)]
    fn is_heard(&self) -> bool {
        self.0.is_some()
    }

    #[inline(always)]
    fn idle(&self) -> Primitive {
        Primitive(None)
    }

    #[inline(always)]
    fn begin_in(self, primitive: &mut Primitive) {
        if let Some(call) = self.0 {
            primitive.0.insert(call).begin();
        }
    }
}

impl Primitive {
    /// Has `fill` set the fields that depend on the result, if anyone is listening.
    #[inline(always)]
    pub fn amend(&mut self, fill: impl FnOnce(&mut OwnedRecord)) {
        if let Some(call) = &mut self.0 {
            fill(&mut call.fields);
        }
    }
}

impl Running for Primitive {
    #[inline(always)]
    fn conclude(&mut self, verdict: Verdict) {
        self.amend(|fields| {
            fields.outcome = match verdict {
                Verdict::Result(outcome) => outcome,
                Verdict::None => Outcome::Empty,
                // "No" is a good answer to a question.
                Verdict::False if fields.kind != Kind::Query => Outcome::Failed,
                Verdict::False | Verdict::Value => Outcome::Ok,
            }
        });
    }

    #[inline(always)]
    fn presume(&mut self, outcome: Outcome) {
        self.amend(|fields| fields.outcome = outcome);
    }
}

impl Drop for Primitive {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(call) = &self.0 {
            call.finish();
        }
    }
}

impl Call {
    /// Whether the body hands a message over, after which a record would be too late.
    fn sends(&self) -> bool {
        matches!(self.fields.kind, Kind::Send | Kind::Request)
    }

    fn begin(&mut self) {
        self.scope = Scope::current();
        self.scope.observer.keep_sink();
        if self.sends() {
            self.commit(self.fields.as_record());
        }
        self.fields.outcome = Outcome::Returned;
    }

    fn finish(&self) {
        let OwnedRecord {
            kind,
            agent,
            peer,
            message,
            cause,
            kernel,
            outcome,
            ..
        } = self.fields;
        if !self.sends() {
            return self.commit(self.fields.as_record());
        }
        let sequel = match outcome {
            Outcome::Ok | Outcome::Returned | Outcome::Empty => return,
            Outcome::TimedOut | Outcome::Died | Outcome::Cancelled if kind == Kind::Request => {
                Kind::GiveUp
            }
            _ => Kind::Refuse,
        };
        self.commit(Record {
            agent,
            peer,
            message,
            cause,
            kernel,
            outcome,
            ..Record::new(sequel)
        });
    }

    /// Commits `given`, with the scope's values where it has none.
    fn commit(&self, given: Record<'_>) {
        self.point.draft_in(self.scope, |draft, observer| {
            let agent = given.agent.some().unwrap_or(draft.agent);
            let cause = if agent == draft.agent {
                draft.cause
            } else {
                MessageId::NONE
            };
            let record = Record {
                agent,
                cause: given.cause.some().unwrap_or(cause),
                kernel: given.kernel.some().unwrap_or(draft.kernel),
                simulated_ns: draft.simulated_ns,
                site: draft.site,
                function: draft.function,
                file: draft.file,
                line: draft.line,
                ..given
            };
            JoinPoint::emit(&record, observer);
        });
    }
}
