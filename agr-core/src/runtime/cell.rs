//! What the rest of the kernel shares with one agent, and the public handle to it.

use std::fmt;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU8};
use std::sync::{Arc, OnceLock};
use std::task::Waker;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Death;
use super::handoff::{self, Body};
use super::kernel::Shared;
use super::mail::Mailbox;
use crate::weave::Observer;
use crate::{AgentId, Message, Origin};

/// How far an agent has come. It only goes forward.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Activating,
    Living,
    Ending,
    /// `end` is over, and mail is refused.
    Gone,
}

/// How firmly an agent has been told to stop.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    /// Leave `activate` or `live`, and run `end`.
    Kill = 1,
    /// Leave `end` too.
    CutShort,
}

pub(super) struct Cell {
    pub id: AgentId,
    pub kernel: Arc<Shared>,
    pub origin: Origin,
    pub mailbox: Mailbox,
    pub body: Body,
    /// Notified when the agent has activated, and when it has exited.
    pub changed: Notify,
    pub activated: AtomicBool,
    /// Claimed by the first killer, who records the kill before it sets `stop`.
    pub doomed: AtomicBool,
    /// Set once the agent is wholly accounted for.
    pub exit: OnceLock<Result<(), Box<Death>>>,
    stage: AtomicU8,
    stop: AtomicU8,
    task: OnceLock<Waker>,
    /// Its launcher, or the nearest ancestor that was alive when this was last looked at.
    elder: Mutex<Option<Arc<Cell>>>,
}

/// Whom to wake. Nearly always that is the agent's task, whose waker then needs no cloning.
pub(super) enum Sleeper {
    Task,
    Other(Box<Waker>),
}

impl Cell {
    pub fn new(
        id: AgentId,
        kernel: Arc<Shared>,
        origin: Origin,
        mailbox: Mailbox,
        launcher: Option<Arc<Cell>>,
    ) -> Self {
        Self {
            id,
            kernel,
            origin,
            mailbox,
            body: Body::default(),
            changed: Notify::new(),
            activated: AtomicBool::new(false),
            doomed: AtomicBool::new(false),
            exit: OnceLock::new(),
            stage: AtomicU8::new(Stage::Activating as u8),
            stop: AtomicU8::new(0),
            task: OnceLock::new(),
            elder: Mutex::new(launcher),
        }
    }

    #[inline]
    pub fn is_host(&self) -> bool {
        self.id == AgentId::HOST
    }

    #[inline]
    pub fn observer(&self) -> &Observer {
        &self.kernel.observer
    }

    #[inline]
    pub fn shares_kernel_with(&self, other: &Cell) -> bool {
        Arc::ptr_eq(&self.kernel, &other.kernel)
    }

    #[inline]
    pub fn has_reached(&self, stage: Stage) -> bool {
        self.stage.load(Acquire) >= stage as u8
    }

    #[inline]
    pub fn is_gone(&self) -> bool {
        self.has_reached(Stage::Gone)
    }

    pub fn reach(&self, stage: Stage) {
        self.stage.store(stage as u8, Release);
    }

    #[inline]
    pub fn must(&self, stop: Stop) -> bool {
        self.stop.load(Acquire) >= stop as u8
    }

    pub fn stop(&self, stop: Stop) {
        // Under the lock that `bind` takes, so that a task starting now sees the flag or is woken.
        let _ordered = self.elder.lock();
        self.stop.fetch_max(stop as u8, Release);
        self.wake(Sleeper::Task);
    }

    /// Notes the waker of the agent's task, at its first poll.
    #[inline]
    pub fn bind(&self, task: &Waker) {
        if self.task.get().is_none() {
            let _ordered = self.elder.lock();
            self.task.get_or_init(|| task.clone());
        }
    }

    #[inline]
    pub fn task_waker(&self) -> Option<&Waker> {
        self.task.get()
    }

    #[inline]
    pub fn is_task(&self, waker: &Waker) -> bool {
        self.task.get().is_some_and(|task| task.will_wake(waker))
    }

    #[inline]
    pub fn sleeper(&self, waker: &Waker) -> Sleeper {
        if self.is_task(waker) {
            Sleeper::Task
        } else {
            Sleeper::Other(Box::new(waker.clone()))
        }
    }

    #[inline]
    pub fn wake(&self, sleeper: Sleeper) {
        match (sleeper, self.task.get()) {
            (Sleeper::Task, Some(task)) => task.wake_by_ref(),
            (Sleeper::Task, None) => {}
            (Sleeper::Other(waker), _) => waker.wake(),
        }
    }

    /// Wakes a reader, on the sender's thread if that is free.
    #[inline]
    pub fn wake_for_mail(self: &Arc<Self>, sleeper: Sleeper) {
        match sleeper {
            Sleeper::Task => handoff::wake(self),
            other => self.wake(other),
        }
    }

    /// Waits until `ready` gives something; it is asked again after each change.
    pub async fn until<T>(&self, mut ready: impl FnMut(&Self) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(value) = ready(self) {
                return value;
            }
            changed.await;
        }
    }

    pub async fn exited(&self) -> Result<(), Death> {
        self.until(|cell| cell.exit.get().cloned())
            .await
            .map_err(|death| *death)
    }

    /// Whether this is `ancestor`, or was launched by it, directly or not.
    pub fn descends_from(&self, ancestor: AgentId) -> bool {
        let mut line = std::iter::successors(self.elder(), |cell| cell.elder());
        self.id == ancestor || line.any(|cell| cell.id == ancestor)
    }

    /// Skips dead ancestors, so that an endless line of agents that launch their heirs stays short.
    pub fn forget_dead_elders(&self) {
        if self
            .elder
            .lock()
            .as_ref()
            .is_none_or(|elder| !elder.is_gone())
        {
            return;
        }
        let mut line = std::iter::successors(self.elder(), |cell| cell.elder());
        let living = line.find(|cell| !cell.is_gone());
        let _dropped_unlocked = std::mem::replace(&mut *self.elder.lock(), living);
    }

    fn elder(&self) -> Option<Arc<Cell>> {
        self.elder.lock().clone()
    }
}

impl Drop for Cell {
    /// Frees a long line of ancestors in a loop; recursion would overflow the stack.
    fn drop(&mut self) {
        let mut next = self.elder.get_mut().take();
        while let Some(mut cell) = next.and_then(Arc::into_inner) {
            next = cell.elder.get_mut().take();
        }
    }
}

/// One agent, whatever roles it holds. Whoever has its handle may write to it, outside any group.
#[derive(Clone)]
pub struct AgentHandle(pub(super) Arc<Cell>);

impl AgentHandle {
    /// The agent's id, as records give it.
    pub fn id(&self) -> AgentId {
        self.0.id
    }

    /// Whether it has yet to finish `end`.
    pub fn is_alive(&self) -> bool {
        !self.0.is_gone()
    }

    /// Waits until the agent has ended, released its roles and closed its mailbox.
    pub async fn join(&self) -> Result<(), Death> {
        self.0.exited().await
    }
}

impl PartialEq for AgentHandle {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for AgentHandle {}

impl std::hash::Hash for AgentHandle {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for AgentHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AgentHandle({})", self.id())
    }
}

impl Message for AgentHandle {
    fn label(&self) -> &'static str {
        "AgentHandle"
    }
}
