//! Reads a recording one block at a time: on as the file grows, or again from any block.

use std::io;

use super::chain::Chain;
use super::decoder::{Decoded, Decoder};
use super::integrity::{Finding, Integrity, Problem};
use super::replay::{Feeder, Job};
use super::scanner::{Probe, Scanner};
use super::{Error, Recording, frame};
use crate::{Entry, Fold, Notice};

/// The findings that a follower keeps.
const FINDING_LIMIT: usize = 100;

/// A replay that can go on when the file has grown.
pub(crate) struct Follower {
    recording: Recording,
    chain: Chain,
    decoder: Decoder<'static>,
    job: Option<Job>,
    integrity: Integrity,
    /// The damage after the latest frame has been told of as a gap.
    has_told_of_tail: bool,
}

/// A frame that is decoded, and ready to be fed.
#[derive(Clone, Copy)]
pub(crate) struct Upcoming {
    pub offset: u64,
    pub entries: usize,
}

impl Follower {
    pub fn new(recording: &Recording) -> Result<Self, Error> {
        Ok(Self {
            chain: Chain::new(&recording.source).map_err(|it| recording.error(it))?,
            recording: recording.clone(),
            decoder: Decoder::new(None),
            job: None,
            integrity: Integrity::default(),
            has_told_of_tail: false,
        })
    }

    /// The file as far as it is being followed.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Takes in what was appended, and says whether anything was. Call it after [`pause`](Self::pause).
    pub fn grow(&mut self) -> Result<bool, Error> {
        let before = self.recording.bytes();
        self.recording = self.recording.grown()?;
        let has_grown = self.recording.bytes() > before;
        if has_grown {
            let resumed = self.chain.resume(&self.recording.source);
            resumed.map_err(|it| self.recording.error(it))?;
        }
        Ok(has_grown)
    }

    /// Decodes the next good frame, if there is one yet.
    pub fn advance(&mut self) -> Result<Option<Upcoming>, Error> {
        let Some(mut link) = self.chain.next().map_err(|it| self.recording.error(it))? else {
            return Ok(None);
        };
        if std::mem::take(&mut self.has_told_of_tail) {
            link.lost_before = None;
        }
        let spare = self.job.take().map(|job| job.block);
        let job = self.job.insert(Job::new(link, spare));
        job.decode(&mut self.decoder);
        let is_block = job.link.frame.head.kind == frame::BLOCK && job.result.is_ok();
        Ok(Some(Upcoming {
            offset: job.link.frame.offset,
            entries: if is_block { job.block.rows.len() } else { 0 },
        }))
    }

    /// Feeds `fold` the frame that [`advance`](Self::advance) found.
    pub fn feed(&mut self, fold: &mut impl Fold) {
        if let Some(job) = &self.job {
            Feeder::new(fold, None, &mut self.integrity).frame(job);
            self.integrity.findings.truncate(FINDING_LIMIT);
        }
    }

    /// Ends a round once `advance` finds no more. Returns what is wrong, other than an end that may yet grow.
    pub fn pause(&mut self, fold: &mut impl Fold) -> Result<Vec<Finding>, Error> {
        let ending = self.chain.clone().finish();
        let ending = ending.map_err(|it| self.recording.error(it))?;
        if ending.lost_tail && !std::mem::replace(&mut self.has_told_of_tail, true) {
            fold.notice(Notice::Gap { records: 0 });
        }
        let mut findings = [&self.integrity.findings[..], &ending.findings].concat();
        findings.retain(|it| !matches!(it.problem, Problem::NoSeal | Problem::Cut));
        findings.sort_by_key(|it| (it.offset, it.block));
        findings.truncate(FINDING_LIMIT);
        Ok(findings)
    }
}

/// Decodes blocks that a [`Follower`] has passed, in any order.
pub(crate) struct Rereader {
    decoder: Decoder<'static>,
    block: Decoded,
}

impl Rereader {
    pub fn new() -> Self {
        Self {
            decoder: Decoder::new(None),
            block: Decoded::default(),
        }
    }

    /// The entries of the block at `offset`.
    pub fn entries(
        &mut self,
        recording: &Recording,
        offset: u64,
    ) -> Result<impl DoubleEndedIterator<Item = Entry<'_>>, Error> {
        let probe = Scanner::new(&recording.source, offset).probe();
        let decoded = match probe.map_err(|it| recording.error(it))? {
            Probe::Frame(frame) => self.decoder.decode(&frame, &mut self.block).ok(),
            Probe::Cut | Probe::Junk => None,
        };
        let changed = || io::Error::other(format!("it has changed at byte {offset}"));
        decoded.ok_or_else(|| recording.error(changed()))?;
        let block = &self.block;
        Ok(block.rows.iter().filter_map(|row| block.entry(row)))
    }
}
