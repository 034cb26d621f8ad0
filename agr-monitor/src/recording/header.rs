//! What a recording says about its run before the first block.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::frame::RunId;

/// The version of the format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

pub(super) const MAGIC: [u8; 8] = *b"\x89AGR\r\n\x1a\n";
/// The magic and the version.
pub(super) const PREAMBLE_BYTES: usize = 12;

/// The facts at the start of a recording.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// When the recording began, in nanoseconds since 1970 UTC.
    pub started_unix_ns: u64,
    /// The file name of the program, or nothing if it could not tell.
    pub program: String,
    /// The node that recorded it; a lone process is node 0.
    pub node: u16,
    /// The library that wrote it, with its release.
    pub writer: String,
    /// The run's random id, as 32 hexadecimal digits.
    pub run_id: String,
}

impl Header {
    /// Describes this process, now.
    pub(super) fn now(run: RunId) -> Self {
        let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let path = std::env::current_exe().unwrap_or_default();
        Self {
            started_unix_ns: since_1970.as_nanos().try_into().unwrap_or(u64::MAX),
            program: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            node: 0,
            writer: concat!("agr-monitor ", env!("CARGO_PKG_VERSION")).into(),
            run_id: format!("{:032x}", u128::from_be_bytes(run)),
        }
    }

    /// When the recording began, by the wall clock.
    pub fn started(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_nanos(self.started_unix_ns)
    }
}

/// An id that is unique, though no secret: std seeds its hashers from the operating system.
pub(super) fn fresh_run_id() -> RunId {
    let half = || u128::from(RandomState::new().hash_one((SystemTime::now(), std::process::id())));
    (half() << 64 | half()).to_be_bytes()
}
