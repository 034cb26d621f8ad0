//! A running monitor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use agr_core::weave::{ScopeGuard, Sink};
use tracing::Subscriber;
use tracing_subscriber::Layer;
use tracing_subscriber::registry::LookupSpan;

use super::collector::Link;
use super::hub::{Mute, attach};
use super::{MonitorBuilder, MonitorError, layer, route, say};
#[cfg(feature = "dashboard")]
use crate::dashboard::{self, Dashboard};
use crate::recording::Recording;
use crate::views::Summary;

/// Collects what agents do, keeps live views of it, and records it.
///
/// Woven code finds a monitor through its kernel, else its thread ([`attach`](Self::attach)), else
/// the process ([`install`](Self::install)), else the thread's subscriber ([`layer`](Self::layer)).
/// Dropping the monitor [finishes](Self::finish) it.
///
/// ```
/// let monitor = agr_monitor::Monitor::builder().start()?;
/// let attached = monitor.attach();
/// // Make a kernel here, and run it.
/// drop(attached);
/// assert!(monitor.finish()?.complete);
/// # Ok::<(), agr_monitor::MonitorError>(())
/// ```
#[must_use = "the monitor finishes when it drops"]
pub struct Monitor {
    pub(super) link: Arc<Link>,
    path: Option<PathBuf>,
    is_finished: bool,
}

impl Monitor {
    /// Begins to set up a monitor.
    pub fn builder() -> MonitorBuilder {
        MonitorBuilder::default()
    }

    pub(super) fn new(link: Arc<Link>, path: Option<PathBuf>) -> Self {
        Self {
            link,
            path,
            is_finished: false,
        }
    }

    /// Monitors this thread until the guard drops, and every kernel made meanwhile, on any thread, for good.
    pub fn attach(&self) -> AttachGuard {
        let hub = self.link.hub;
        let sink: &'static dyn Sink = if hub.settings.from_spans { &Mute } else { hub };
        AttachGuard {
            _scope: attach(sink),
        }
    }

    /// Monitors all of the process that is not attached to a monitor, until this one finishes.
    pub fn install(&self) {
        if !self.link.hub.settings.from_spans {
            route::install(self.link.hub);
        }
    }

    /// The layer for a subscriber built on [`Registry`](tracing_subscriber::Registry).
    ///
    /// Wherever that subscriber is the default, the monitor gets the records of woven code, whatever
    /// the filters; and, if no global filter hides them, hand-made agr spans and the events that
    /// agents log. The layer has a filter of its own, which does not affect the other layers.
    pub fn layer<S>(&self) -> impl Layer<S> + Send + Sync + use<S>
    where
        S: Subscriber + for<'a> LookupSpan<'a>,
    {
        layer::new(self.link.hub)
    }

    /// The counts of everything recorded before this call.
    ///
    /// While a view or its reader holds up the collector, they are those of the latest read.
    pub fn summary(&self) -> Summary {
        let _ = self.link.catch_up();
        self.link.summary()
    }

    /// The file that it records to.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Flushes the file and opens it, with everything recorded before this call.
    ///
    /// # Errors
    ///
    /// If there is no file, or it cannot be written or read.
    pub fn recording(&self) -> Result<Recording, MonitorError> {
        let path = self.path().ok_or(MonitorError::NoRecording)?;
        self.link.flush()?;
        Ok(Recording::open(path)?)
    }

    /// Serves the dashboard of this run until the result drops. It reads nothing until a browser asks.
    ///
    /// `address` is a port, or a loopback address with one; by default, the next free port.
    ///
    /// # Errors
    ///
    /// If there is no file, or the address is wrong or taken.
    #[cfg(feature = "dashboard")]
    pub fn dashboard(&self, address: Option<&str>) -> Result<Dashboard, dashboard::Error> {
        Dashboard::in_host(self.path().ok_or(dashboard::Error::NoRecording)?, address)
    }

    /// Takes in what is still on its way, seals the file and gives the final counts.
    ///
    /// # Errors
    ///
    /// If the file could not be sealed, because the disk failed or stalled or a view is stuck.
    pub fn finish(mut self) -> Result<Summary, MonitorError> {
        self.stop()?;
        Ok(self.link.summary())
    }

    fn stop(&mut self) -> Result<(), MonitorError> {
        self.is_finished = true;
        route::remove_monitor(self.link.hub);
        let ending = self.link.finish();
        self.link.hub.release();
        ending
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        if !self.is_finished
            && let Err(error) = self.stop()
        {
            say(error);
        }
    }
}

impl std::fmt::Debug for Monitor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Monitor")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

/// Keeps a thread [attached](Monitor::attach) to a monitor.
#[must_use = "the thread is attached only until this guard drops"]
pub struct AttachGuard {
    _scope: ScopeGuard,
}
