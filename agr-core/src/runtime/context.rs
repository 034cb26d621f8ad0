//! An agent's way to the kernel. Its primitives are in `life`, `org` and `mail`.

use std::future::poll_fn;
use std::ops::Deref;
use std::pin::pin;
use std::sync::Arc;

use tokio::task::{AbortHandle, JoinHandle};

use super::AgentHandle;
use super::cell::Cell;
use super::mail::{Alarm, Inbox, Routes};
use crate::AgentId;
use crate::weave::Scope;

/// The primitives that an agent and the host share. [`Context`] and [`Kernel`](super::Kernel) both
/// dereference to it.
///
/// A clone that outlives its agent can still query; to launch, kill or destroy is `ACCESS_DENIED`.
#[derive(Clone)]
pub struct Caller {
    pub(super) cell: Arc<Cell>,
}

impl Caller {
    /// The caller's id; [`AgentId::HOST`] for the host.
    #[inline]
    pub fn id(&self) -> AgentId {
        self.cell.id
    }

    /// Whom records name. An agent that was handed the host's powers answers for using them.
    pub(super) fn answerable(&self) -> AgentId {
        self.id().some().unwrap_or_else(|| Scope::current().agent)
    }
}

/// An agent's way to the kernel: its mailbox, its roles, and the agents it launches.
pub struct Context {
    pub(super) caller: Caller,
    pub(super) inbox: Inbox,
    pub(super) routes: Routes,
    pub(super) extras: Option<Box<Extras>>,
}

/// What most agents never need, kept apart so that an idle agent is small.
#[derive(Default)]
pub(super) struct Extras {
    pub alarm: Alarm,
    tasks: Vec<AbortHandle>,
}

impl Context {
    pub(super) fn new(cell: Arc<Cell>) -> Self {
        Self {
            caller: Caller { cell },
            inbox: Inbox::default(),
            routes: Routes::default(),
            extras: None,
        }
    }

    /// This agent's handle, to give to those who should write to it directly.
    pub fn handle(&self) -> AgentHandle {
        AgentHandle(self.cell.clone())
    }

    /// Runs a task on this agent's behalf: its actions and events are the agent's, and it is
    /// aborted when the agent exits.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        let mut scope = Scope {
            agent: self.id(),
            observer: *self.cell.observer(),
            ..Scope::current()
        };
        let handle = self.cell.kernel.runtime.spawn(async move {
            let mut task = pin!(task);
            poll_fn(|cx| {
                let _entered = scope.enter();
                let polled = task.as_mut().poll(cx);
                scope.cause = Scope::current().cause;
                polled
            })
            .await
        });
        let tasks = &mut self.extras.get_or_insert_default().tasks;
        if tasks.len() == tasks.capacity() {
            tasks.retain(|task| !task.is_finished());
            tasks.reserve(tasks.len());
        }
        tasks.push(handle.abort_handle());
        handle
    }

    pub(super) fn abort_tasks(&self) {
        self.extras
            .iter()
            .flat_map(|extras| &extras.tasks)
            .for_each(AbortHandle::abort);
    }
}

impl Deref for Context {
    type Target = Caller;

    #[inline]
    fn deref(&self) -> &Caller {
        &self.caller
    }
}
