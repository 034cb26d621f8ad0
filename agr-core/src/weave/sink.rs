//! The short way to a monitor, which no log filter can silence.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::Record;

/// Takes each record, typed, on the thread where it happened and before its effect is visible.
///
/// It may be called under a kernel's lock, so it must not call the kernel, and must not panic.
pub trait Sink: Sync {
    /// Takes one record.
    fn record(&self, record: &Record<'_>);

    /// Learns what the platform does not tell. The same may be said many times.
    fn unseen(&self, _what: crate::Unseen) {}

    /// The sink that a kernel made on this thread is to keep, if not this one. It is for a sink
    /// that chooses by the thread, since the kernel's agents run on others.
    fn for_kernel(&self) -> Option<&'static dyn Sink> {
        None
    }
}

/// Spares a program that has never had a sink the search for one.
static ANY_SINK: AtomicBool = AtomicBool::new(false);
static PROCESS_SINK: Mutex<Option<&'static dyn Sink>> = Mutex::new(None);
/// How often the process's sink was set. Threads keep a copy, and take the lock only after a change.
static CHANGES: AtomicU64 = AtomicU64::new(0);

/// Sets the sink of last resort, for code whose kernel and thread have none.
pub fn set_process_sink(sink: Option<&'static dyn Sink>) {
    announce();
    let mut slot = PROCESS_SINK.lock().unwrap_or_else(PoisonError::into_inner);
    *slot = sink;
    CHANGES.fetch_add(1, Relaxed);
}

#[inline]
pub(super) fn process_sink() -> Option<&'static dyn Sink> {
    thread_local!(static COPY: Cell<(u64, Option<&'static dyn Sink>)> = const { Cell::new((0, None)) });

    if COPY.get().0 != CHANGES.load(Relaxed) {
        let slot = PROCESS_SINK.lock().unwrap_or_else(PoisonError::into_inner);
        COPY.set((CHANGES.load(Relaxed), *slot));
    }
    COPY.get().1
}

pub(super) fn announce() {
    ANY_SINK.store(true, Relaxed);
}

#[inline]
pub(super) fn any() -> bool {
    ANY_SINK.load(Relaxed)
}
