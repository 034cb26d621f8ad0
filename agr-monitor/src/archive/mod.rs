//! Quick answers about a recording of any size, while it grows.
//!
//! An [`Archive`] indexes the file on a thread of its own. `docs/archive.md` says what it keeps.

mod answers;
mod error;
mod index;
mod indexer;
mod queries;
mod query;
mod search;
mod store;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

pub use answers::*;
pub use error::{Error, STATE_LIMIT};
pub use queries::*;

use crate::recording::{Recording, Rereader};
use crate::views::{Filter, Snapshot, State, Summary};
use index::Limits;
use indexer::Indexer;

/// A recording, ready for queries from any thread. Clones share one index.
///
/// Queries answer from what is indexed so far. They read files, so async code should call them where it may block.
///
/// ```no_run
/// use std::time::Duration;
/// use agr_monitor::archive::{Archive, MessageQuery};
///
/// let archive = Archive::open("run.agr")?;
/// archive.wait(Duration::MAX);
/// let query = MessageQuery { search: "ticket".into(), ..Default::default() };
/// println!("{} messages", archive.messages(&query)?.total);
/// # Ok::<(), agr_monitor::archive::Error>(())
/// ```
#[derive(Clone)]
pub struct Archive {
    path: Arc<Path>,
    indexer: Arc<Indexer>,
    /// Shared, since a decoded block is large.
    rereader: Arc<Mutex<Rereader>>,
}

impl Archive {
    /// Opens the file, and returns at once. Indexing rests when nothing has been asked for 30 seconds,
    /// goes on at the next query, and ends with the last clone.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path.as_ref(), Limits::DEFAULT, indexer::IDLE)
    }

    fn open_with(path: &Path, limits: Limits, idle: Duration) -> Result<Self, Error> {
        Ok(Self {
            path: path.into(),
            indexer: Indexer::start(Recording::open(path)?, limits, idle)?.into(),
            rereader: Mutex::new(Rereader::new()).into(),
        })
    }

    /// The path that it was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How much of the file the answers cover. Answers stay the same while this does.
    pub fn progress(&self) -> Progress {
        self.indexer.progress()
    }

    /// Waits until all that the file holds now is indexed, indexing fails, or `timeout` is over.
    pub fn wait(&self, timeout: Duration) -> Progress {
        self.indexer.wait(timeout)
    }

    /// The counts so far.
    pub fn summary(&self) -> Summary {
        self.indexer.index().society.summary()
    }

    /// What happened over time, in `buckets` stretches at most (2 to 1,000). Of each width the latest
    /// 1,000 are kept, so an early part of a long run comes in wider ones.
    pub fn rates(&self, since_ns: Option<u64>, until_ns: Option<u64>, buckets: usize) -> Rates {
        let (since_ns, until_ns) = (since_ns.unwrap_or(0), until_ns.unwrap_or(u64::MAX));
        let index = self.indexer.index();
        let counts = index.society.counts();
        index.rates.rates(since_ns, until_ns, buckets, counts)
    }

    /// Role requests by group, those with the most first.
    pub fn role_statistics(&self, query: &GroupQuery) -> Page<GroupStatistics> {
        self.indexer.index().tables.groups.page(query)
    }

    /// The state at `at_ns`, by default the latest time. Unlike the rest, this reads the whole file.
    /// It is refused past [`STATE_LIMIT`].
    pub fn state(&self, filter: &Filter, at_ns: Option<u64>) -> Result<Snapshot, Error> {
        self.wait(Duration::MAX);
        let index = self.indexer.index();
        let (recording, counts) = (index.recording.clone(), index.society.summary());
        drop(index);
        let size = counts.agents.total + counts.groups.created;
        if size > STATE_LIMIT {
            return Err(Error::StateTooLarge(size));
        }
        let mut state = State::new(filter.clone());
        recording.feed_until(at_ns.unwrap_or(u64::MAX), &mut state)?;
        Ok(state.snapshot())
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Archive").field(&self.path).finish()
    }
}
