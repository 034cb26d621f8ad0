//! Why a file cannot be read as a recording at all.

use std::io;
use std::path::{Path, PathBuf};

use super::FORMAT_VERSION;

/// A file that cannot be read as a recording. Damage after the header is no error:
/// see [`Integrity`](super::Integrity).
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct Error {
    path: PathBuf,
    kind: ErrorKind,
}

impl Error {
    pub(super) fn new(path: &Path, kind: impl Into<ErrorKind>) -> Self {
        Self {
            path: path.into(),
            kind: kind.into(),
        }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What is wrong with it.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }
}

/// What is wrong with the file that an [`Error`] names.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such file.
    #[error("no such file")]
    Missing,
    /// The operating system would not read it.
    #[error("cannot read the file: {0}")]
    Unreadable(#[source] io::Error),
    /// It is a directory.
    #[error("is a directory, not a recording")]
    Directory,
    /// It has no bytes.
    #[error("the file is empty")]
    Empty,
    /// It is some other kind of file.
    #[error("not an agr recording")]
    Foreign,
    /// It ends before its header does.
    #[error("the recording is cut short inside its header")]
    CutInHeader,
    /// A later release wrote it, in this version of the format.
    #[error(
        "the recording has format version {0}, newer than this agr reads ({FORMAT_VERSION}); upgrade agr"
    )]
    NewerVersion(u32),
}

impl From<io::Error> for ErrorKind {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            _ => Self::Unreadable(error),
        }
    }
}
