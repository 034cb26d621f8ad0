//! Why an archive cannot answer.

use std::io;

use crate::recording;

/// The most agents and groups, together, in a run whose [state](super::Archive::state) an archive gives.
pub const STATE_LIMIT: u64 = 200_000;

/// Why an [`Archive`](super::Archive) cannot answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The recording cannot be read.
    #[error(transparent)]
    Recording(#[from] recording::Error),
    /// The index's thread or temporary file failed.
    #[error("cannot keep the index of the recording: {0}")]
    Index(#[from] io::Error),
    /// The state was asked for, and would take too much memory.
    #[error(
        "the run has {0} agents and groups, over the limit of {STATE_LIMIT} for its state: use `agr state`"
    )]
    StateTooLarge(u64),
}
