//! The thread that builds the index, and follows the file for as long as anyone is asking.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{panic, thread};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::index::{Index, Limits};
use super::{Error, Progress};
use crate::recording::{Follower, Recording};

/// With a block flushed every 200 ms, an event is indexed within a quarter of a second.
const POLL: Duration = Duration::from_millis(40);
/// It rests once nobody has asked for so long.
pub const IDLE: Duration = Duration::from_secs(30);
/// Less than this is indexed too soon to call it being behind.
const BACKLOG_BYTES: u64 = 8 << 20;

/// Dropping it ends the thread.
pub struct Indexer(Arc<Shared>);

struct Shared {
    index: Mutex<Index>,
    pace: Mutex<Pace>,
    changed: Condvar,
    idle: Duration,
}

struct Pace {
    progress: Progress,
    asked: Instant,
    /// The looks at the file's length that were begun, those that are indexed, and those awaited.
    looks: u64,
    looks_done: u64,
    looks_wanted: u64,
    is_resting: bool,
    /// The thread has ended, or should.
    is_over: bool,
}

impl Indexer {
    pub fn start(recording: Recording, limits: Limits, idle: Duration) -> Result<Self, Error> {
        let shared = Arc::new(Shared {
            index: Mutex::new(Index::new(recording.clone(), limits)),
            pace: Mutex::new(Pace {
                progress: Progress::default(),
                asked: Instant::now(),
                looks: 1,
                looks_done: 0,
                looks_wanted: 0,
                is_resting: false,
                is_over: false,
            }),
            changed: Condvar::new(),
            idle,
        });
        let indexer = Self(shared.clone());
        let work = move || {
            let follow = panic::AssertUnwindSafe(|| shared.follow(&recording));
            let failure = match panic::catch_unwind(follow) {
                Ok(result) => result.err().map(|error| error.to_string()),
                Err(_) => Some("the indexer panicked".into()),
            };
            let mut pace = shared.pace.lock();
            (pace.progress.failure, pace.is_over) = (failure, true);
            shared.changed.notify_all();
        };
        thread::Builder::new()
            .name("agr-archive".into())
            .spawn(work)?;
        Ok(indexer)
    }

    /// The index. Indexing waits while it is held.
    pub fn index(&self) -> MutexGuard<'_, Index> {
        drop(self.ask());
        self.0.index.lock()
    }

    pub fn progress(&self) -> Progress {
        self.ask().progress.clone()
    }

    pub fn wait(&self, timeout: Duration) -> Progress {
        let started = Instant::now();
        let mut pace = self.ask();
        let wanted = pace.looks + 1;
        pace.looks_wanted = wanted;
        self.0.changed.notify_all();
        while pace.looks_done < wanted
            && !pace.is_over
            && let Some(left) = timeout.checked_sub(started.elapsed())
        {
            self.0
                .changed
                .wait_for(&mut pace, left.min(self.0.idle / 2));
            self.0.wake(&mut pace);
        }
        pace.progress.clone()
    }

    fn ask(&self) -> MutexGuard<'_, Pace> {
        let mut pace = self.0.pace.lock();
        self.0.wake(&mut pace);
        pace
    }

    #[cfg(test)]
    pub fn is_resting(&self) -> bool {
        self.0.pace.lock().is_resting
    }
}

impl Drop for Indexer {
    fn drop(&mut self) {
        self.0.pace.lock().is_over = true;
        self.0.changed.notify_all();
    }
}

impl Shared {
    fn wake(&self, pace: &mut Pace) {
        pace.asked = Instant::now();
        if std::mem::take(&mut pace.is_resting) {
            self.changed.notify_all();
        }
    }

    fn follow(&self, recording: &Recording) -> Result<(), Error> {
        let mut follower = Follower::new(recording)?;
        let mut has_grown = true;
        loop {
            if has_grown && !self.catch_up(&mut follower)? {
                return Ok(());
            }
            let mut pace = self.pace.lock();
            (pace.progress.fraction, pace.progress.caught_up) = (1.0, true);
            pace.looks_done = pace.looks;
            self.changed.notify_all();
            if pace.progress.sealed {
                return Ok(());
            }
            if pace.looks_wanted <= pace.looks && !pace.is_over {
                self.changed.wait_for(&mut pace, POLL);
            }
            if !self.rest(&mut pace) {
                return Ok(());
            }
            pace.looks += 1;
            drop(pace);
            has_grown = follower.grow()?;
        }
    }

    /// Indexes what the follower can see. Says whether to go on.
    fn catch_up(&self, follower: &mut Follower) -> Result<bool, Error> {
        let bytes = follower.recording().bytes();
        self.index.lock().recording = follower.recording().clone();
        while let Some(frame) = follower.advance()? {
            let mut index = self.index.lock();
            index.add(frame, |index| follower.feed(index));
            if let Some(error) = index.tables.spill.failure.take() {
                return Err(error.into());
            }
            let mut pace = self.report(index);
            pace.progress.fraction = frame.offset as f64 / bytes as f64;
            pace.progress.caught_up &= bytes - frame.offset < BACKLOG_BYTES;
            if !self.rest(&mut pace) {
                return Ok(false);
            }
        }
        let mut index = self.index.lock();
        let damage = follower.pause(&mut *index)?;
        let sealed = index.society.counts().notices.sealed;
        let progress = &mut self.report(index).progress;
        (progress.damage, progress.sealed) = (damage, sealed);
        (progress.fraction, progress.caught_up) = (1.0, true);
        Ok(true)
    }

    /// Brings the progress up to date, and lets waiting queries have the index first.
    fn report(&self, index: MutexGuard<'_, Index>) -> MutexGuard<'_, Pace> {
        let mut pace = self.pace.lock();
        let progress = &mut pace.progress;
        (progress.records, progress.end_ns) = (index.records(), index.rates.end_ns);
        (progress.gaps, progress.forgotten) = (index.society.counts().gaps, index.forgotten());
        MutexGuard::unlock_fair(index);
        pace
    }

    /// Waits while nobody is asking. Says whether to go on.
    fn rest(&self, pace: &mut MutexGuard<'_, Pace>) -> bool {
        if pace.asked.elapsed() > self.idle {
            (pace.is_resting, pace.progress.caught_up) = (true, false);
            self.changed
                .wait_while(pace, |pace| pace.is_resting && !pace.is_over);
        }
        !pace.is_over
    }
}
