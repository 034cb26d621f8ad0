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
    #[inline]
    pub(super) fn sink(&self) -> Option<&'static dyn Sink> {
        self.sink
            .or_else(|| CURRENT.get().observer.sink)
            .or_else(sink::process_sink)
    }

    /// Settles on the sink that it would use here and now.
    #[inline]
    pub(super) fn keep_sink(&mut self) {
        self.sink = self.sink();
    }

    /// The sink that it has settled on.
    #[inline]
    pub(super) fn kept_sink(&self) -> Option<&'static dyn Sink> {
        self.sink
    }

    #[inline]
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

thread_local! {
    static CURRENT: Cell<Scope> = const {
        Cell::new(Scope {
            agent: AgentId::HOST,
            cause: MessageId::NONE,
            observer: Observer { sink: None, kernel: KernelId(0), simulated_since: None },
        })
    };
}

impl Scope {
    /// This thread's scope: the host's, outside any agent.
    #[inline]
    pub fn current() -> Self {
        if WOVEN {
            CURRENT.get()
        } else {
            Self::default()
        }
    }

    /// Makes this the thread's scope until the guard drops.
    #[inline]
    pub fn enter(self) -> ScopeGuard {
        let outer = WOVEN.then(|| {
            let mut scope = self;
            scope.observer.sink = scope.observer.sink.or(CURRENT.get().observer.sink);
            CURRENT.replace(scope)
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
    #[inline]
    pub(super) fn set_cause(agent: AgentId, message: MessageId) {
        let scope = CURRENT.get();
        // The host's tasks share threads, so one's receipt says nothing of what the next does.
        if scope.agent == agent && agent != AgentId::HOST {
            CURRENT.set(Self {
                cause: message,
                ..scope
            });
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
    #[inline]
    fn drop(&mut self) {
        if let Some(outer) = self.outer {
            CURRENT.set(outer);
        }
    }
}
