//! The kernel's shared state, and the host's handle to it.

use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Notify;

use super::cell::Cell;
use super::handoff::Mode;
use super::life::Roster;
use super::mail::Mailbox;
use super::org::Registry;
use super::{Agent, Caller, Result};
use crate::weave::{Observer, WOVEN};
use crate::{AgentId, KernelId, Origin};

pub(super) struct Shared {
    pub observer: Observer,
    pub runtime: Handle,
    pub settings: KernelBuilder,
    pub hand_off: Mode,
    pub registry: Registry,
    pub roster: Mutex<Roster>,
    /// Notified when the last agent exits.
    pub emptied: Notify,
}

/// The host's handle to a kernel. It may kill any agent, destroy any group and write to anyone.
///
/// Clones are the same kernel. Agents live on when it is dropped.
#[derive(Clone)]
pub struct Kernel(pub(super) Caller);

impl Kernel {
    /// A kernel with the default settings, on the current tokio runtime.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    #[expect(clippy::new_without_default, reason = "it needs a runtime")]
    #[track_caller]
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// Settings for a new kernel.
    pub fn builder() -> KernelBuilder {
        KernelBuilder {
            seed: 0,

            mailbox_capacity: 1 << 20,
            grace: Duration::from_secs(10),
        }
    }
}

impl Deref for Kernel {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

/// Settings for a new [`Kernel`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct KernelBuilder {
    seed: u64,

    pub(super) mailbox_capacity: u32,
    pub(super) grace: Duration,
}

impl KernelBuilder {
    /// Seeds the choice among a role's holders. Default: 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many unread messages a mailbox holds, at least one. Default: 1,048,576.
    ///
    /// A bound up to 4,096 is exact. Above that, a sender may be refused up to 255 messages early.
    pub fn mailbox_capacity(self, mailbox_capacity: u32) -> Self {
        Self {
            mailbox_capacity,
            ..self
        }
    }

    /// How long a shutdown lets agents' `end` run before cutting it short. Default: 10 s.
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// Makes the kernel, on the current tokio runtime. It reports to this thread's monitor, if
    /// there is one, wherever its agents run.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    #[track_caller]
    pub fn build(self) -> Kernel {
        let mut observer = Observer::for_kernel(KernelId::fresh());
        observer.simulated_since = WOVEN.then(paused_at).flatten();
        let shared = Shared {
            observer,
            runtime: Handle::current(),
            hand_off: Mode::new(&Handle::current()),
            settings: self,
            registry: Registry::new(self.seed),
            roster: Mutex::default(),
            emptied: Notify::new(),
        };
        let host = Cell::new(
            AgentId::HOST,
            Arc::new(shared),
            Origin::Internal,
            Mailbox::for_host(),
            None,
        );
        Kernel(Caller {
            cell: Arc::new(host),
        })
    }
}

/// The time on tokio's clock, if it stands still while the real one moves.
fn paused_at() -> Option<Instant> {
    let before = tokio::time::Instant::now();
    let real = Instant::now();
    while Instant::now() == real {
        std::hint::spin_loop();
    }
    (tokio::time::Instant::now() == before).then(|| before.into_std())
}

/// Launches one agent on a new kernel, and waits until it and all that it launched have ended.
///
/// # Errors
/// The first crash among them.
///
/// # Panics
/// Outside a tokio runtime.
#[track_caller]
pub fn run(agent: impl Agent) -> impl Future<Output = Result<()>> + Send {
    let kernel = Kernel::new();
    let launched = kernel.launch(agent).start();
    let finished = kernel.run();
    async move {
        launched?;
        Ok(finished.await?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Context, Role};

    /// Each agent's cell holds the kernel, so this counts those not yet freed, the host's among them.
    fn cells(kernel: &Kernel) -> usize {
        Arc::strong_count(&kernel.cell.kernel)
    }

    /// Launches an heir, asks it something, and ends with mail unread.
    struct Heir {
        left: u32,
        kernel: Kernel,
    }

    impl Agent for Heir {
        async fn live(&mut self, cx: &mut Context) -> Result<()> {
            const ROLE: Role = Role::new("line", "heirs", "heir");
            assert!(cells(&self.kernel) <= 5, "{} cells", cells(&self.kernel));
            if let Some(left) = self.left.checked_sub(1) {
                let kernel = self.kernel.clone();
                let heir = cx.launch(Heir { left, kernel }).role(&ROLE).start()?;
                cx.send(&cx.handle(), ())?;
                drop(cx.request(&heir, (), Duration::from_secs(1)));
            }
            Ok(())
        }
    }

    #[tokio::test]
    async fn an_endless_line_of_heirs_stays_flat_and_leaves_nothing_behind() {
        let kernel = Kernel::new();
        let first = Heir {
            left: 1000,
            kernel: kernel.clone(),
        };
        kernel.launch(first).await.unwrap();
        kernel.run().await.unwrap();
        assert_eq!(cells(&kernel), 1);
    }
}
