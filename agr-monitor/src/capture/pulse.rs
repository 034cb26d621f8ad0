//! Waiting for the collector, for as long as it shows signs of life.
//!
//! The collector runs users' views, and shares them with readers. Either may wait for a kernel's
//! lock whose holder waits for room in a ring. Only giving up can break such a cycle.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use crossbeam_utils::CachePadded;
use parking_lot::{Condvar, Mutex};

/// Patience is counted in this many waits, so that time spent suspended does not use it up.
pub(super) const WAITS: u32 = 50;

thread_local! {
    /// The address of the pulse that cannot beat until this thread goes on.
    static HELD: Cell<usize> = const { Cell::new(0) };
}

#[derive(Default)]
pub(super) struct Pulse {
    patience: Duration,
    beats: CachePadded<AtomicU64>,
    /// One more than the beat at which somebody gave up. Nobody waits again until the next beat.
    given_up_at: AtomicU64,
    stopped: AtomicBool,
    waiters: Mutex<()>,
    moved: Condvar,
}

impl Pulse {
    pub fn new(patience: Duration) -> Self {
        Self {
            patience,
            ..Self::default()
        }
    }

    /// How long a stall may last.
    pub fn patience(&self) -> Duration {
        self.patience
    }

    /// Shows that the collector is alive. Only it may call this.
    #[inline]
    pub fn beat(&self) {
        self.beats.store(self.beats.load(Relaxed) + 1, Relaxed);
    }

    /// Has every waiter look again.
    pub fn wake_waiters(&self) {
        self.beat();
        drop(self.waiters.lock());
        self.moved.notify_all();
    }

    /// Says that the collector has ended.
    pub fn stop(&self) {
        self.stopped.store(true, Release);
        self.wake_waiters();
    }

    pub fn has_stopped(&self) -> bool {
        self.stopped.load(Acquire)
    }

    /// Waits until `is_ready`. False if the collector has ended, is stuck, or waits for this thread.
    pub fn wait_until(&self, mut is_ready: impl FnMut() -> bool) -> bool {
        let mut waiters = self.waiters.lock();
        let (mut seen, mut silent_waits) = (self.beats.load(Relaxed), 0);
        loop {
            let is_hopeless = self.has_stopped()
                || HELD.get() == self.address()
                || self.given_up_at.load(Relaxed) == seen + 1;
            if is_ready() {
                return true;
            } else if is_hopeless {
                return false;
            }
            self.moved.wait_for(&mut waiters, self.patience / WAITS);
            let beats = self.beats.load(Relaxed);
            silent_waits = if beats == seen { silent_waits + 1 } else { 0 };
            seen = beats;
            if silent_waits == WAITS {
                self.given_up_at.store(seen + 1, Relaxed);
            }
        }
    }

    /// Has the next waiter wait in full, even if another has just given up.
    pub fn renew_patience(&self) {
        self.given_up_at.store(0, Relaxed);
    }

    /// Notes that the collector cannot go on without this thread, until the guard drops.
    pub fn hold(&self) -> HoldGuard {
        HoldGuard(HELD.replace(self.address()))
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

pub(super) struct HoldGuard(usize);

impl Drop for HoldGuard {
    fn drop(&mut self) {
        HELD.set(self.0);
    }
}
