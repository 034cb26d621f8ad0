//! The short way to a monitor, which no log filter can silence.

use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::Record;

/// Takes each record, typed, on the thread where it happened and before its effect is visible.
///
/// It may be called under a kernel's lock, so it must not call the kernel, and must not panic.
pub trait Sink: Sync {
    /// Takes one record.
    fn record(&self, record: &Record<'_>);
}

/// Spares a program that has never had a sink the search for one.
static ANY_SINK: AtomicBool = AtomicBool::new(false);
static PROCESS_SINK: RwLock<Option<&'static dyn Sink>> = RwLock::new(None);

/// Sets the sink of last resort, for code whose kernel and thread have none.
pub fn set_process_sink(sink: Option<&'static dyn Sink>) {
    announce();
    if let Ok(mut slot) = PROCESS_SINK.write() {
        *slot = sink;
    }
}

pub(super) fn process_sink() -> Option<&'static dyn Sink> {
    any().then(|| *PROCESS_SINK.read().ok()?).flatten()
}

pub(super) fn announce() {
    ANY_SINK.store(true, Relaxed);
}

#[inline]
pub(super) fn any() -> bool {
    ANY_SINK.load(Relaxed)
}
