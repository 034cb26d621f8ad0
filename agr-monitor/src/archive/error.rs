//! Why an archive cannot answer.

use std::io;

use crate::recording;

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
}
