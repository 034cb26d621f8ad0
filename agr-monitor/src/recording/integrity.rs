//! The report on whether a recording is whole and as it was written.

use std::fmt;

use serde::Serialize;

/// What reading a recording to its end showed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Integrity {
    /// The good blocks, not counting the header or the seal.
    pub blocks: u64,
    /// The records in them.
    pub records: u64,
    /// The hash of the last good frame, in hexadecimal. With no findings it stands for the whole
    /// file: keep it elsewhere to detect a rewrite of the entire chain.
    pub head_hash: String,
    /// Whether the seal is there and good.
    pub sealed: bool,
    /// All that is wrong, by block.
    pub findings: Vec<Finding>,
}

impl Integrity {
    /// Whether it is sealed, unchanged and without gaps.
    pub fn is_intact(&self) -> bool {
        self.findings.is_empty()
    }
}

/// One thing wrong with a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The block, numbered as it was written: the header is 0, and the seal follows the last block.
    pub block: u64,
    /// The last block of a run of removed or changed ones; otherwise `block`.
    pub last_block: u64,
    /// Where in the file it shows, in bytes.
    pub offset: u64,
    /// What is wrong.
    #[serde(flatten)]
    pub problem: Problem,
}

impl Finding {
    pub(super) fn new(block: u64, offset: u64, problem: Problem) -> Self {
        Self {
            block,
            last_block: block,
            offset,
            problem,
        }
    }
}

/// What a [`Finding`] says of its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "problem", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Problem {
    /// The header does not match its hash.
    HeaderChanged,
    /// It does not match its hash, or the one that the next block holds.
    Changed,
    /// It is not in the file.
    Removed,
    /// It is in the wrong place.
    Reordered,
    /// It is there more than once.
    Duplicated,
    /// It matches its hash but breaks the format's rules.
    Malformed,
    /// Bytes that are no block come before it: a write failed half-way, or they were put there.
    StrayBytes,
    /// The file ends inside it.
    Cut,
    /// It is the last good one, and no seal follows.
    NoSeal,
    /// It is the seal, and the file goes on.
    BytesAfterSeal,
    /// It says that the monitor dropped records.
    Gap {
        /// How many, or zero if that is not known.
        records: u64,
    },
    /// It holds records in words that only a later release knows.
    UnknownRecords {
        /// How many.
        records: u64,
    },
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (block, was) = match (self.block, self.last_block) {
            (0, _) => ("the header".into(), "was"),
            (first, last) if first == last => (format!("block {first}"), "was"),
            (first, last) => (format!("blocks {first} to {last}"), "were"),
        };
        match self.problem {
            Problem::HeaderChanged | Problem::Changed => write!(f, "{block} {was} changed"),
            Problem::Removed => write!(f, "{block} {was} removed"),
            Problem::Reordered => write!(f, "{block} was reordered"),
            Problem::Duplicated => write!(f, "{block} was duplicated"),
            Problem::Malformed => write!(f, "{block} is malformed"),
            Problem::StrayBytes => write!(f, "stray bytes come before {block}"),
            Problem::Cut => write!(f, "the file is cut short inside {block}"),
            Problem::NoSeal => write!(f, "no seal after {block}: the recording is incomplete"),
            Problem::BytesAfterSeal => write!(f, "bytes follow the seal ({block})"),
            Problem::Gap { records: 0 } => write!(f, "{block} notes a gap of unknown size"),
            Problem::Gap { records } => {
                write!(f, "{block} notes a gap (records dropped: {records})")
            }
            Problem::UnknownRecords { records } => {
                write!(
                    f,
                    "{block} needs a newer agr (records not understood: {records})"
                )
            }
        }
    }
}
