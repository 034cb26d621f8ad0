//! An agent's task: its three phases, then the accounting for all that it leaves behind.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Release;
use std::task::{self, Poll};

use pin_project_lite::pin_project;

use super::{Agent, Death, Result};
use crate::runtime::cell::{Cell, Stage, Stop};
use crate::runtime::handoff;
use crate::weave::{Scope, ScopeGuard};
use crate::{Context, Kind, MessageId, Outcome, commit, pointcut};

/// An agent on the roster. However its task ends, dropping this accounts for it.
pub(super) struct Enrolled {
    pub cx: Context,
    roster_key: usize,
    exit: Result<(), Box<Death>>,
}

impl Enrolled {
    pub fn new(cell: Arc<Cell>, roster_key: usize) -> Self {
        Self {
            cx: Context::new(cell),
            roster_key,
            exit: Ok(()),
        }
    }

    /// The first crash is the cause of death, even if a kill came before it.
    pub fn note(&mut self, phase: Result<(), Box<Death>>) {
        if let Err(death) = phase
            && self
                .exit
                .as_ref()
                .err()
                .is_none_or(|first| death.is_crash() && !first.is_crash())
        {
            self.exit = Err(death);
        }
    }

    #[pointcut(exit as point)]
    fn exit(&mut self) {
        let cell = self.cx.cell.clone();
        if !cell.is_gone() {
            self.note(Err(Box::new(Death::Dropped)));
            cell.reach(Stage::Gone);
        } else if std::thread::panicking() {
            // The agent's own destructor did.
            self.note(Err(Box::new(Death::Panicked)));
        }
        // Gatekeepers' and messages' destructors are others' code: a panic there must not stop the exit.
        let _ = catch_unwind(AssertUnwindSafe(|| {
            self.cx.retire(point.also(Kind::Retire))
        }));
        for unread in self.cx.close_mailbox(point) {
            let _ = catch_unwind(AssertUnwindSafe(|| drop(unread)));
        }
        cell.forget_dead_elders();

        let exit = std::mem::replace(&mut self.exit, Ok(()));
        let death = exit.as_ref().err();
        commit!(point => cell.observer(), agent = cell.id, outcome = death.map_or(Outcome::Ok, |death| death.outcome()));
        let mut roster = cell.kernel.roster.lock();
        roster.agents.remove(self.roster_key);
        if roster.first_crash.is_none() {
            roster.first_crash = death
                .filter(|death| death.is_crash())
                .map(|death| Death::clone(death));
        }
        let _ = cell.exit.set(exit);
        let was_last = roster.agents.is_empty();
        drop(roster);
        cell.changed.notify_waiters();
        if was_last {
            cell.kernel.emptied.notify_waiters();
        }
    }
}

impl Drop for Enrolled {
    fn drop(&mut self) {
        self.exit();
    }
}

/// Its fields drop in this order, so that whoever waits for the exit finds the agent's resources freed.
struct Life<A> {
    agent: A,
    enrolled: Enrolled,
}

/// Spawns the agent's task. It activates once its `predecessor`, if it has one, has exited.
pub(super) fn spawn<A: Agent>(agent: A, enrolled: Enrolled, predecessor: Option<Arc<Cell>>) {
    let cell = enrolled.cx.cell.clone();
    let mut pulse = Pulse {
        cell: cell.clone(),
        cause: MessageId::NONE,
    };
    let mut whole = Life { agent, enrolled };
    let future = Box::pin(async move {
        // Borrowing all of it keeps it whole, and stored once, in the task.
        let life = &mut whole;
        if let Some(predecessor) = predecessor {
            let _ = Box::pin(predecessor.exited()).await;
        }

        let activated = pulse
            .phase(Stop::Kill, async {
                life.agent.activate(&mut life.enrolled.cx).await
            })
            .await;
        life.enrolled.note(activated);
        if life.enrolled.exit.is_ok() {
            pulse.cell.reach(Stage::Living);
            pulse.cell.activated.store(true, Release);
            pulse.cell.changed.notify_waiters();
            let lived = match pulse.cell.must(Stop::Kill) {
                true => Err(Box::new(Death::Killed)),
                false => {
                    pulse
                        .phase(Stop::Kill, async {
                            life.agent.live(&mut life.enrolled.cx).await
                        })
                        .await
                }
            };
            life.enrolled.note(lived);
        }
        pulse.cell.reach(Stage::Ending);
        let ended = pulse
            .phase(Stop::CutShort, async {
                life.agent.end(&mut life.enrolled.cx).await
            })
            .await;
        life.enrolled.note(ended);
        pulse.cell.reach(Stage::Gone);
        let _entered = pulse.enter();
        // The task that polls this may be another agent's, which a panic here must spare.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(whole)));
    });
    handoff::spawn(cell, future);
}

/// What each poll of an agent needs.
struct Pulse {
    cell: Arc<Cell>,
    cause: MessageId,
}

impl Pulse {
    #[inline]
    fn enter(&self) -> ScopeGuard {
        let scope = Scope {
            agent: self.cell.id,
            cause: self.cause,
            observer: *self.cell.observer(),
        };
        scope.enter()
    }

    fn phase<F>(&mut self, until: Stop, future: F) -> Phase<'_, F> {
        Phase {
            future: Some(future),
            pulse: self,
            until,
            begun: false,
        }
    }
}

pin_project! {
    /// Runs one phase in the agent's scope, until it returns, panics or is stopped.
    struct Phase<'a, F> {
        #[pin]
        future: Option<F>,
        pulse: &'a mut Pulse,
        until: Stop,
        begun: bool,
    }
}

impl<F: Future<Output = Result<()>>> Future for Phase<'_, F> {
    type Output = Result<(), Box<Death>>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let cell = &*this.pulse.cell;
        let _entered = this.pulse.enter();
        // A phase gets its first poll whatever happens, so `end` never runs without `activate` having begun.
        let begun = std::mem::replace(this.begun, true);
        let polled = catch_unwind(AssertUnwindSafe(|| {
            let polled = match this.future.as_mut().as_pin_mut() {
                Some(future) if !(begun && cell.must(*this.until)) => future.poll(cx),
                _ => Poll::Pending,
            };
            match polled {
                Poll::Ready(result) => {
                    Poll::Ready(result.map_err(|error| Box::new(Death::Failed(error.into()))))
                }
                Poll::Pending if cell.must(*this.until) => {
                    Poll::Ready(Err(Box::new(Death::Killed)))
                }
                Poll::Pending => Poll::Pending,
            }
        }));
        this.pulse.cause = Scope::current().cause;
        let result = match polled {
            Ok(Poll::Pending) => return Poll::Pending,
            Ok(Poll::Ready(result)) => result,
            Err(_) => Err(Box::new(Death::Panicked)),
        };
        // Destructors of a stopped phase are the agent's code too.
        let dropped = catch_unwind(AssertUnwindSafe(|| this.future.set(None)));
        Poll::Ready(dropped.map_err(|_| Box::new(Death::Panicked)).and(result))
    }
}
