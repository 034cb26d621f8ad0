//! Which agent a thread is running, and who observes it.

use std::cell::Cell;
use std::marker::PhantomData;
use std::time::Instant;

use super::{Sink, WOVEN, sink};
use crate::{AgentId, KernelId, Kind, MessageId, Record};

/// Where a kernel's records go, and what they say of the kernel.
#[derive(Clone, Copy, Default)]
pub struct Observer {
    sink: Option<&'static dyn Sink>,
    pub(crate) kernel: KernelId,
    /// When the kernel was made, if it runs on tokio's paused clock.
    pub(crate) simulated_since: Option<Instant>,
}

impl Observer {
    /// The observer for a new kernel: it keeps the sink of this thread, else of the process.
    pub fn for_kernel(kernel: KernelId) -> Self {
        Self {
            sink: (Self::default().sink()).map(|sink| sink.for_kernel().unwrap_or(sink)),
            kernel,
            simulated_since: None,
        }
    }

    /// The same, with its records going to `sink`.
    pub fn with_sink(self, sink: &'static dyn Sink) -> Self {
        sink::announce();
        Self {
            sink: Some(sink),
            ..self
        }
    }

    /// The kernel's sink, else the thread's, else the process's.
    #[inline(always)]
    pub(super) fn sink(&self) -> Option<&'static dyn Sink> {
        self.sink
            .or_else(|| CURRENT.with(|current| current.sink.get()))
            .or_else(sink::process_sink)
    }

    /// Settles on the sink that it would use here and now.
    #[inline(always)]
    pub(super) fn keep_sink(&mut self) {
        self.sink = self.sink();
    }

    /// The sink that it has settled on.
    #[inline(always)]
    pub(super) fn kept_sink(&self) -> Option<&'static dyn Sink> {
        self.sink
    }

    #[inline(always)]
    fn simulated_ns(&self) -> Option<u64> {
        #[cfg(feature = "runtime")]
        let now = || tokio::time::Instant::now().into_std();
        #[cfg(not(feature = "runtime"))]
        let now = Instant::now;
        self.simulated_since
            .map(|since| now().saturating_duration_since(since).as_nanos() as u64)
    }
}

/// What woven code knows of its surroundings. A platform enters one for each poll or step of an agent.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// The agent that is running.
    pub agent: AgentId,
    /// The last message that it received.
    pub cause: MessageId,
    /// Who observes it.
    pub observer: Observer,
}

/// A [`Scope`] field by field: copying it whole, just after a write to one field, stalls the processor.
struct Current {
    agent: Cell<AgentId>,
    cause: Cell<MessageId>,
    sink: Cell<Option<&'static dyn Sink>>,
    kernel: Cell<KernelId>,
    simulated_since: Cell<Option<Instant>>,
}

thread_local! {
    static CURRENT: Current = const {
        Current {
            agent: Cell::new(AgentId::HOST),
            cause: Cell::new(MessageId::NONE),
            sink: Cell::new(None),
            kernel: Cell::new(KernelId(0)),
            simulated_since: Cell::new(None),
        }
    };
}

impl Current {
    #[inline(always)]
    fn get(&self) -> Scope {
        Scope {
            agent: self.agent.get(),
            cause: self.cause.get(),
            observer: Observer {
                sink: self.sink.get(),
                kernel: self.kernel.get(),
                simulated_since: self.simulated_since.get(),
            },
        }
    }

    #[inline(always)]
    fn set(&self, scope: Scope) {
        self.agent.set(scope.agent);
        self.cause.set(scope.cause);
        self.sink.set(scope.observer.sink);
        self.kernel.set(scope.observer.kernel);
        self.simulated_since.set(scope.observer.simulated_since);
    }
}

impl Scope {
    /// This thread's scope: the host's, outside any agent.
    #[inline(always)]
    pub fn current() -> Self {
        if WOVEN {
            CURRENT.with(Current::get)
        } else {
            Self::default()
        }
    }

    /// Makes this the thread's scope until the guard drops.
    #[inline(always)]
    pub fn enter(self) -> ScopeGuard {
        let outer = WOVEN.then(|| {
            let mut scope = self;
            scope.observer.sink = scope
                .observer
                .sink
                .or(CURRENT.with(|current| current.sink.get()));
            let outer = Self::current();
            CURRENT.with(|current| current.set(scope));
            outer
        });
        ScopeGuard {
            outer,
            stays_on_its_thread: PhantomData,
        }
    }

    /// A record with the fields that the scope knows.
    #[inline(always)]
    pub(super) fn draft<'a>(&self, kind: Kind) -> Record<'a> {
        Record {
            agent: self.agent,
            cause: self.cause,
            kernel: self.observer.kernel,
            simulated_ns: self.observer.simulated_ns(),
            ..Record::new(kind)
        }
    }

    /// Makes `message` the cause of what `agent` does next, if that is who is running.
    #[inline(always)]
    pub(super) fn set_cause(agent: AgentId, message: MessageId) {
        // The host's tasks share threads, so one's receipt says nothing of what the next does.
        if Self::current().agent == agent && agent != AgentId::HOST {
            CURRENT.with(|current| current.cause.set(message));
        }
    }
}

/// Restores the thread's earlier [`Scope`] when it drops.
#[must_use = "the scope ends when this guard drops"]
pub struct ScopeGuard {
    outer: Option<Scope>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Drop for ScopeGuard {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(outer) = self.outer {
            CURRENT.with(|current| current.set(outer));
        }
    }
}
