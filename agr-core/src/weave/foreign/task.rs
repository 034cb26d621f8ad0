//! `#[agent]` on an `async fn`: each call is an agent, which lives as long as the future.

use std::panic::{Location, RefUnwindSafe, UnwindSafe};

use super::{carry, emit, is_anything_heard};
use crate::weave::Scope;
use crate::weave::support::{Plan, Running, Verdict};
use crate::{AgentId, Kind, MessageId, Name, Outcome, Record};

/// The life of an agent that is a future. It is empty if nobody heard the launch.
pub struct Task(Option<(Scope, Outcome)>);

// It only ever reports, so a woven future is as unwind-safe as the plain one.
impl UnwindSafe for Task {}
impl RefUnwindSafe for Task {}

impl Task {
    /// Launches an agent of this type, from the caller's line.
    #[track_caller]
    pub fn launch(type_name: &'static str) -> Self {
        if !is_anything_heard() {
            return Self(None);
        }
        let (mut scope, caller) = (Scope::current(), Location::caller());
        scope.observer = super::settled(scope.observer);
        let label = Name::new(super::short_type(type_name));
        let (file, agent) = (Name::new(caller.file()), AgentId::fresh());
        let record = Record {
            peer: agent,
            label: Some(&label),
            file: Some(&file),
            line: Some(caller.line()),
            ..scope.draft(Kind::Launch)
        };
        emit(&record, &scope.observer);
        (scope.agent, scope.cause) = (agent, MessageId::NONE);
        Self(Some((scope, Outcome::Cancelled)))
    }
}

impl Plan for Task {
    type Running = Self;

    fn is_heard(&self) -> bool {
        self.0.is_some()
    }

    fn idle(&self) -> Self {
        Self(None)
    }

    fn begin_in(self, running: &mut Self) {
        *running = self;
    }
}

impl Running for Task {
    fn conclude(&mut self, verdict: Verdict) {
        self.presume(match verdict {
            Verdict::Result(Outcome::Ok) | Verdict::None | Verdict::False | Verdict::Value => {
                Outcome::Ok
            }
            Verdict::Result(_) => Outcome::Failed,
        });
    }

    #[inline]
    fn presume(&mut self, outcome: Outcome) {
        if let Some((_, presumed)) = &mut self.0 {
            *presumed = outcome;
        }
    }

    #[inline]
    fn resume<T>(&mut self, poll: impl FnOnce() -> T) -> T {
        match &mut self.0 {
            Some((scope, _)) => carry::poll_as(scope, false, poll),
            None => poll(),
        }
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        if let Some((scope, outcome)) = self.0 {
            emit(
                &Record {
                    outcome,
                    ..scope.draft(Kind::Exit)
                },
                &scope.observer,
            );
        }
    }
}
