//! Stamps: nanoseconds since the monitor started, nudged so that their order is causal.
//!
//! The processor may read its counter before an earlier lock is acquired, and two readings may tie.
//! So the rarer records take an *ordered* stamp, which is above every stamp of their past and below
//! every stamp of their future. That leaves a receipt and its send, which the merge checks.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crossbeam_utils::CachePadded;

/// Plain stamps have these bits clear and ordered stamps have them set, which settles ties.
/// The merge uses the values between to put a receipt just behind its send.
const RANK: u64 = 0b111;

pub(super) struct Clock {
    counter: quanta::Clock,
    start: u64,
    /// The length of 2^32 ticks, which makes scaling one multiplication.
    scale_ns: u64,
    last_ordered: CachePadded<AtomicU64>,
}

impl Clock {
    pub fn start() -> Self {
        let counter = quanta::Clock::new();
        Self {
            start: counter.raw(),
            scale_ns: counter.delta_as_nanos(0, 1 << 32),
            counter,
            last_ordered: AtomicU64::new(RANK).into(),
        }
    }

    #[inline]
    fn now_ns(&self) -> u64 {
        let ticks = self.counter.raw().saturating_sub(self.start);
        ((u128::from(ticks) * u128::from(self.scale_ns)) >> 32) as u64
    }

    #[inline]
    pub fn plain(&self) -> u64 {
        (self.now_ns() & !RANK).max(self.last_ordered.load(Relaxed) + 1)
    }

    #[inline(never)]
    pub fn ordered(&self) -> u64 {
        // The system's clock waits for earlier instructions: the one such fence in safe Rust.
        black_box(Instant::now());
        let now = self.now_ns();
        let after = |last: u64| now.max(last + 1) | RANK;
        after(self.last_ordered.update(Relaxed, Relaxed, after))
    }
}
