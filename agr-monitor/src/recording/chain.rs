//! Decides which frames stand in their right place in the chain, and names what is wrong with the rest.

use std::collections::BTreeMap;
use std::{io, mem};

use super::frame::{self, Frame};
use super::header::PREAMBLE_BYTES;
use super::integrity::{Finding, Problem};
use super::scanner::{Found, Junk, Scanner, Source};

/// A frame that can be trusted.
pub(super) struct Link {
    pub frame: Frame,
    /// The records of the frames that should have come just before it, if any did not.
    pub lost_before: Option<u64>,
}

/// How a chain ended.
pub(super) struct Ending {
    pub findings: Vec<Finding>,
    /// Whether damage, and not just a cut, follows the last link.
    pub lost_tail: bool,
}

#[derive(Clone)]
pub(super) struct Chain {
    scanner: Scanner,
    /// A frame is judged by the one after it, which holds its hash.
    ahead: Found,
    /// The hash and offset of the last link, if no frame came after it to judge it by.
    unjudged: Option<(blake3::Hash, u64)>,
    file_bytes: u64,
    /// The number after that of the last frame found in its place, good or not.
    expected: u64,
    /// The number of the last link, and the records up to its end.
    linked: (u64, u64),
    /// The first junk since the last frame that was in its place.
    junk: Option<Junk>,
    sealed: bool,
    findings: Vec<Finding>,
    /// Runs of blocks that were not in their place, by the first of each.
    absent: BTreeMap<u64, Finding>,
    /// Number and offset of the blocks that were somewhere else.
    strays: Vec<(u64, u64)>,
}

impl Chain {
    pub fn new(source: &Source) -> io::Result<Self> {
        let mut scanner = Scanner::new(source, PREAMBLE_BYTES as u64);
        Ok(Self {
            ahead: scanner.next()?,
            scanner,
            unjudged: None,
            file_bytes: source.length,
            expected: 0,
            linked: (0, 0),
            junk: None,
            sealed: false,
            findings: Vec::new(),
            absent: BTreeMap::new(),
            strays: Vec::new(),
        })
    }

    /// Goes on in the same file, grown longer, once [`next`](Self::next) has no more.
    pub fn resume(&mut self, source: &Source) -> io::Result<()> {
        // What seemed junk at the end may have been the start of a frame.
        let offset = self.scanner.resume(source);
        self.junk = self.junk.filter(|junk| junk.offset < offset);
        self.file_bytes = source.length;
        self.ahead = self.scanner.next()?;
        if let Some(after) = self.ahead.frame.as_ref().map(|after| after.head)
            && let Some((hash, offset)) = self.unjudged.take()
            && after.number == self.linked.0 + 1
            && after.previous != hash
        {
            self.note(self.linked.0, offset, Problem::Changed);
        }
        Ok(())
    }

    pub fn next(&mut self) -> io::Result<Option<Link>> {
        while !self.sealed {
            let found = mem::replace(&mut self.ahead, self.scanner.next()?);
            self.junk = self.junk.or(found.junk);
            let Some(frame) = found.frame else { break };
            if self.admits(&frame) {
                return Ok(Some(self.link(frame)));
            }
        }
        Ok(None)
    }

    fn admits(&mut self, frame: &Frame) -> bool {
        let (number, offset) = (frame.head.number, frame.offset);
        let after = self.ahead.frame.as_ref().map(|after| after.head);
        let is_early = after.is_some_and(|after| (self.expected..number).contains(&after.number));
        if number < self.expected || is_early {
            self.strays.push((number, offset));
            return false;
        }
        match (self.junk.take(), number > self.expected) {
            (Some(junk), true) => self.note_absent(number - 1, junk.offset, Problem::Changed),
            (None, true) => self.note_absent(number - 1, offset, Problem::Removed),
            (Some(junk), false) => self.note(number, junk.offset, Problem::StrayBytes),
            (None, false) => {}
        }
        self.expected = number + 1;
        // Whoever changes a frame can give it a new hash, but the next frame holds the old one.
        let is_rewritten =
            after.is_some_and(|after| after.number == number + 1 && after.previous != frame.hash);
        if is_rewritten {
            let problem = if number == 0 {
                Problem::HeaderChanged
            } else {
                Problem::Changed
            };
            self.note(number, offset, problem);
        }
        !is_rewritten
    }

    fn link(&mut self, frame: Frame) -> Link {
        let head = frame.head;
        let now_linked = (head.number, head.records_before + u64::from(head.records));
        let (number, records) = mem::replace(&mut self.linked, now_linked);
        let is_last = self.ahead.frame.is_none();
        self.unjudged = is_last.then_some((frame.hash, frame.offset));
        self.sealed = head.kind == frame::SEAL;
        if self.sealed && frame.end() < self.file_bytes {
            self.note(head.number, frame.end(), Problem::BytesAfterSeal);
        }
        let lost_before =
            (head.number > number + 1).then(|| head.records_before.saturating_sub(records));
        Link { frame, lost_before }
    }

    fn note(&mut self, block: u64, offset: u64, problem: Problem) {
        self.findings.push(Finding::new(block, offset, problem));
    }

    /// Notes that the frames from the expected one to `last_block` are not here.
    fn note_absent(&mut self, last_block: u64, offset: u64, problem: Problem) {
        if self.expected == 0 {
            self.note(0, offset, Problem::HeaderChanged);
        }
        let block = self.expected.max(1);
        self.keep_absent(Finding {
            block,
            last_block,
            offset,
            problem,
        });
    }

    fn keep_absent(&mut self, run: Finding) {
        if run.block <= run.last_block {
            self.absent.insert(run.block, run);
        }
    }

    /// Strikes `block` from the absent ones, if it is among them.
    fn turns_up(&mut self, block: u64) -> bool {
        let before = self.absent.range(..=block).next_back().map(|(_, run)| *run);
        let Some(run) = before.filter(|run| block <= run.last_block) else {
            return false;
        };
        self.absent.remove(&run.block);
        self.keep_absent(Finding {
            last_block: block - 1,
            ..run
        });
        self.keep_absent(Finding {
            block: block + 1,
            ..run
        });
        true
    }

    /// Call it once [`next`](Self::next) has no more.
    pub fn finish(mut self) -> io::Result<Ending> {
        let mut lost_tail = self.expected > self.linked.0 + 1;
        if self.sealed {
            // A block that was moved behind the seal was not removed.
            while let Some(frame) = self.ahead.frame.take() {
                self.strays.push((frame.head.number, frame.offset));
                self.ahead = self.scanner.next()?;
            }
        } else {
            match self.junk {
                Some(Junk {
                    offset,
                    is_cut: true,
                }) => self.note(self.expected, offset, Problem::Cut),
                Some(Junk { offset, .. }) => {
                    self.note_absent(self.expected, offset, Problem::Changed);
                    lost_tail = true;
                }
                None => {}
            }
            self.note(self.linked.0, self.file_bytes, Problem::NoSeal);
        }
        for (block, offset) in mem::take(&mut self.strays) {
            let was_moved = self.turns_up(block) || block >= self.expected;
            lost_tail |= !self.sealed && block >= self.expected;
            let problem = if was_moved {
                Problem::Reordered
            } else {
                Problem::Duplicated
            };
            self.note(block, offset, problem);
        }
        self.findings.extend(self.absent.into_values());
        Ok(Ending {
            findings: self.findings,
            lost_tail,
        })
    }
}
