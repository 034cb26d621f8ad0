//! The choices that a monitor is started with.

use std::time::Duration;

use tracing::level_filters::LevelFilter;

/// What agents do when they record faster than the monitor can keep up.
///
/// Whatever is dropped is counted, shown as a gap and reported on stderr.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pressure {
    /// They wait, unless the disk has failed or has made no progress for 5 s.
    #[default]
    Wait,
    /// They wait for a stalled disk too, however long it takes. So does [`finish`](super::Monitor::finish).
    AlwaysWait,
    /// They never wait: a record that does not fit is dropped.
    NeverWait,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub pressure: Pressure,
    /// How long a disk or a view may stall before the application goes on without it.
    pub patience: Duration,
    pub from_spans: bool,
    pub event_level: LevelFilter,
    /// Whether to set a global subscriber when the first agent appears.
    pub subscribes_late: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            pressure: Pressure::default(),
            patience: Duration::from_secs(5),
            from_spans: false,
            event_level: LevelFilter::INFO,
            subscribes_late: false,
        }
    }
}
