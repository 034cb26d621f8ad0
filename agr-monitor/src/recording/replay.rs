//! Feeds a fold from a file, while other threads decode the blocks ahead.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{io, thread};

use super::chain::{Chain, Link};
use super::decoder::{Decoded, Decoder};
use super::frame;
use super::integrity::{Finding, Integrity, Problem};
use super::model::Row;
use super::scanner::Source;
use super::selection::{Selection, Sieve, Tracker};
use super::wire::Malformed;
use crate::{Fold, Notice};

/// More would outrun any fold, and each holds a decoded block.
const WORKER_LIMIT: usize = 3;

/// A frame on its way through a worker.
pub(super) struct Job {
    pub link: Link,
    pub block: Decoded,
    pub result: Result<(), Malformed>,
}

impl Job {
    pub fn new(link: Link, spare: Option<Decoded>) -> Self {
        Self {
            link,
            block: spare.unwrap_or_default(),
            result: Ok(()),
        }
    }

    pub fn decode(&mut self, decoder: &mut Decoder<'_>) {
        if self.link.frame.head.kind == frame::BLOCK {
            self.result = decoder.decode(&self.link.frame, &mut self.block);
        }
    }
}

struct Worker {
    jobs: Sender<Job>,
    done: Receiver<Job>,
}

impl Worker {
    fn spawn<'scope>(
        scope: &'scope thread::Scope<'scope, '_>,
        selection: Option<&'scope Selection>,
    ) -> io::Result<Self> {
        let (jobs, inbox) = channel::<Job>();
        let (outbox, done) = channel();
        let work = move || {
            let mut decoder = Decoder::new(selection.map(Sieve::new));
            inbox.into_iter().try_for_each(|mut job| {
                job.decode(&mut decoder);
                outbox.send(job).ok()
            })
        };
        thread::Builder::new()
            .name("agr-decoder".into())
            .spawn_scoped(scope, work)?;
        Ok(Self { jobs, done })
    }
}

pub(super) fn replay(
    source: &Source,
    selection: Option<&Selection>,
    fold: &mut impl Fold,
) -> io::Result<Integrity> {
    let mut chain = Chain::new(source)?;
    let mut integrity = Integrity::default();
    let mut feeder = Feeder::new(fold, selection, &mut integrity);
    thread::scope(|scope| -> io::Result<()> {
        let count =
            thread::available_parallelism().map_or(1, |cores| cores.get().min(WORKER_LIMIT));
        let workers = (0..count)
            .map(|_| Worker::spawn(scope, selection))
            .collect::<io::Result<Vec<_>>>()?;
        let stopped = || io::Error::other("a decoding thread stopped");
        let mut turns = workers.iter().cycle();
        let mut busy = VecDeque::new();
        let mut spare = None;
        loop {
            while busy.len() <= count
                && let Some((link, worker)) = chain.next()?.zip(turns.next())
            {
                let job = Job::new(link, spare.take());
                worker.jobs.send(job).map_err(|_| stopped())?;
                busy.push_back(worker);
            }
            let Some(worker) = busy.pop_front() else {
                return Ok(());
            };
            let job = worker.done.recv().map_err(|_| stopped())?;
            feeder.frame(&job);
            spare = Some(job.block);
        }
    })?;
    let ending = chain.finish()?;
    if ending.lost_tail {
        feeder.fold.notice(Notice::Gap { records: 0 });
    }
    integrity.findings.extend(ending.findings);
    integrity
        .findings
        .sort_by_key(|finding| (finding.offset, finding.block));
    Ok(integrity)
}

/// Hands decoded frames to the fold, and keeps count.
pub(super) struct Feeder<'a, F> {
    fold: &'a mut F,
    tracker: Option<Tracker<'a>>,
    integrity: &'a mut Integrity,
}

impl<'a, F: Fold> Feeder<'a, F> {
    pub fn new(
        fold: &'a mut F,
        selection: Option<&'a Selection>,
        integrity: &'a mut Integrity,
    ) -> Self {
        let tracker = selection.map(Tracker::new);
        Self {
            fold,
            tracker,
            integrity,
        }
    }

    pub fn frame(&mut self, job: &Job) {
        let frame = &job.link.frame;
        self.integrity.head_hash = frame.hash.to_string();
        if let Some(records) = job.link.lost_before {
            self.fold.notice(Notice::Gap { records });
        }
        let records = frame.head.records.into();
        let problems = match (frame.head.kind, job.result) {
            (frame::BLOCK, Ok(())) => {
                self.integrity.blocks += 1;
                self.integrity.records += records;
                self.block(&job.block)
            }
            (frame::BLOCK, Err(Malformed)) => self.skip(records, Problem::Malformed),
            (frame::SEAL, _) => {
                self.integrity.sealed = true;
                self.fold.notice(Notice::Sealed);
                return;
            }
            // The header, or a kind of frame that a later release added.
            _ if records == 0 => return,
            _ => self.skip(records, Problem::UnknownRecords { records }),
        };
        let finding = |problem| Finding::new(frame.head.number, frame.offset, problem);
        self.integrity
            .findings
            .extend(problems.into_iter().map(finding));
    }

    fn skip(&mut self, records: u64, problem: Problem) -> Vec<Problem> {
        self.fold.notice(Notice::Gap { records });
        vec![problem]
    }

    fn block(&mut self, block: &Decoded) -> Vec<Problem> {
        let mut dropped = None;
        let mut done = 0;
        for &(position, notice) in &block.notices {
            self.rows(block, &block.rows[done..position]);
            done = position;
            self.fold.notice(notice);
            if let Notice::Gap { records } = notice {
                dropped = Some(records.saturating_add(dropped.unwrap_or(0)));
            }
        }
        self.rows(block, &block.rows[done..]);
        let gap = dropped.map(|records| Problem::Gap { records });
        let unknown = (block.unknown > 0).then_some(Problem::UnknownRecords {
            records: block.unknown,
        });
        gap.into_iter().chain(unknown).collect()
    }

    fn rows(&mut self, block: &Decoded, rows: &[Row]) {
        for row in rows {
            let Some(entry) = block.entry(row) else {
                self.fold.notice(Notice::Gap { records: 1 });
                continue;
            };
            if self
                .tracker
                .as_mut()
                .is_none_or(|tracker| tracker.concerns(entry.shape.kind, row))
            {
                self.fold.entry(&entry);
            }
        }
    }
}
