//! What can go wrong with a monitor.

use std::io;
use std::path::PathBuf;

use crate::recording;

/// Why a [`Monitor`](super::Monitor) or a [`Live`](super::Live) view could not do as asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MonitorError {
    /// The file to record to is there already.
    #[error("{} exists, and a recording never overwrites a file", .0.display())]
    Exists(PathBuf),
    /// The file could not be made or written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The recording.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The disk has stopped making progress, so the file lacks the latest records.
    #[error("cannot write {}: the disk makes no progress", .0.display())]
    DiskStalled(PathBuf),
    /// The file could not be read back.
    #[error(transparent)]
    Read(#[from] recording::Error),
    /// The monitor was started without a file.
    #[error("this monitor has no recording; start it with `record(path)`")]
    NoRecording,
    /// The system refused the monitor a thread.
    #[error("cannot start the monitor's thread: {0}")]
    Thread(#[source] io::Error),
    /// A view, or a reader of one, is holding up the collector.
    #[error("the monitor is held up by a view or its reader")]
    HeldUp,
    /// The view panicked earlier, and was dropped.
    #[error("the view `{0}` panicked and was dropped")]
    ViewPanicked(&'static str),
    /// The monitor's own thread panicked.
    #[error("the monitor's collector panicked")]
    CollectorPanicked,
}
