//! Fills blocks and passes them to a thread that writes them, so that a bad disk stops nothing else.

use std::io::{self, Write};
use std::mem;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::hub::Hub;
use super::pulse::WAITS;
use super::{MonitorError, Pressure, say};
use crate::recording::{Encoder, Memo, RawBlock, SiteJournal, Writer};
use crate::{Entry, Notice};

/// The blocks that may wait for the disk.
const BACKLOG: usize = 8;
/// With the collector's sleep before and after, no record waits 200 ms for its block to be sent.
const BLOCK_AGE: Duration = Duration::from_millis(75);

enum Job {
    Block(Box<RawBlock>),
    /// This many records never reached the writer.
    Gap(u64),
    Seal,
}

/// The collector's side of the recording.
pub(super) struct Disk {
    hub: &'static Hub,
    path: PathBuf,
    encoder: Encoder,
    sites: SiteJournal,
    sent_at: Instant,
    jobs: Sender<Job>,
    /// One for each job: an error, with the records that it cost.
    replies: Receiver<Result<(), (io::Error, u64)>>,
    unanswered: usize,
    /// Why the latest job failed, if it did.
    failure: Option<io::Error>,
    is_stalled: bool,
    /// Records dropped during a stall, of which the writer has not heard.
    skipped: Option<u64>,
    /// All the records that the file lacks through the disk's fault.
    lost: Option<u64>,
    has_complained: bool,
}

impl Disk {
    pub fn start(
        hub: &'static Hub,
        path: PathBuf,
        file: impl Write + Send + 'static,
    ) -> Result<Self, MonitorError> {
        let writer = match Writer::new(file) {
            Ok(writer) => writer,
            Err(source) => return Err(MonitorError::Write { path, source }),
        };
        let (jobs, inbox) = mpsc::channel();
        let (reply, replies) = mpsc::channel();
        thread::Builder::new()
            .name("agr-writer".into())
            .spawn(move || {
                let mut scribe = Scribe { writer, owed: None };
                for job in inbox {
                    // After a stall the collector may be gone; what it left is still worth writing.
                    let _ = reply.send(scribe.write(job));
                }
            })
            .map_err(MonitorError::Thread)?;
        Ok(Self {
            hub,
            path,
            encoder: Encoder::default(),
            sites: SiteJournal::default(),
            sent_at: Instant::now(),
            jobs,
            replies,
            unanswered: 0,
            failure: None,
            is_stalled: false,
            skipped: None,
            lost: None,
            has_complained: false,
        })
    }

    #[inline]
    pub fn entry(&mut self, entry: &Entry<'_>, shape: &mut Memo, place: &mut Memo) {
        self.encoder.push(entry, shape, place);
        if self.encoder.is_full() {
            self.send_or_skip();
        }
    }

    pub fn notice(&mut self, notice: Notice) {
        self.encoder.notice(notice);
        if self.encoder.is_full() {
            self.send_or_skip();
        }
    }

    /// Keeps the file fresh when blocks fill slowly.
    pub fn send_if_old(&mut self) {
        self.note_sites(false);
        if self.sent_at.elapsed() >= BLOCK_AGE && self.wait_for_backlog(BACKLOG - 1) {
            self.send_block();
        }
    }

    /// Brings the file's table of sites up to date.
    fn note_sites(&mut self, is_urgent: bool) {
        while let Some(lines) = self.sites.news(is_urgent) {
            self.encoder.sites(&lines);
            if self.encoder.is_full() {
                self.send_or_skip();
            }
        }
    }

    /// Waits until the file has every entry so far.
    pub fn flush(&mut self) -> Result<(), MonitorError> {
        self.note_sites(true);
        if !self.encoder.is_empty() {
            self.send_or_skip();
        }
        self.wait_for_all()
    }

    /// Ends the file. If it lacks records that the views had, this says how many.
    pub fn seal(mut self) -> Result<Option<u64>, MonitorError> {
        if self.lost.is_some() {
            self.sites.forget();
        }
        self.note_sites(true);
        self.send_block();
        self.send(Job::Seal);
        let sealed = self.wait_for_all();
        if let Some(records) = self.lost {
            let path = self.path.display();
            say(format_args!("{path} lacks {records} records"));
        }
        sealed.map(|()| self.lost)
    }

    #[cold]
    fn send_or_skip(&mut self) {
        if self.wait_for_backlog(BACKLOG - 1) {
            return self.send_block();
        }
        let records = self.encoder.take().records();
        *self.skipped.get_or_insert(0) += records;
        *self.lost.get_or_insert(0) += records;
    }

    fn send_block(&mut self) {
        if let Some(records) = self.skipped.take() {
            self.send(Job::Gap(records));
        }
        if !self.encoder.is_empty() {
            let block = self.encoder.take();
            self.send(Job::Block(block.into()));
            self.sent_at = Instant::now();
        }
    }

    fn send(&mut self, job: Job) {
        // If the writer is gone, the wait for its reply finds out.
        let _ = self.jobs.send(job);
        self.unanswered += 1;
    }

    fn wait_for_all(&mut self) -> Result<(), MonitorError> {
        let path = self.path.clone();
        if !self.wait_for_backlog(0) {
            return Err(MonitorError::DiskStalled(path));
        }
        match self.failure.take() {
            Some(source) => Err(MonitorError::Write { path, source }),
            None => Ok(()),
        }
    }

    /// Waits until at most `most` jobs are left. False if the disk has stalled.
    fn wait_for_backlog(&mut self, most: usize) -> bool {
        let mut silent_waits = 0;
        loop {
            let must_wait = self.unanswered > most && !self.is_stalled;
            let wait = self.hub.pulse.patience() / WAITS * u32::from(must_wait);
            match self.replies.recv_timeout(wait) {
                Ok(reply) => {
                    silent_waits = 0;
                    self.take_reply(reply);
                }
                Err(RecvTimeoutError::Timeout) if must_wait => silent_waits += 1,
                Err(_) => return self.unanswered <= most,
            }
            // Whoever waits for the collector leaves it to us to judge the disk.
            self.hub.pulse.beat();
            if silent_waits >= WAITS && self.hub.settings.pressure != Pressure::AlwaysWait {
                self.is_stalled = true;
                self.complain(&"the disk makes no progress");
            }
        }
    }

    fn take_reply(&mut self, reply: Result<(), (io::Error, u64)>) {
        self.unanswered -= 1;
        self.is_stalled = false;
        self.failure = reply.err().map(|(error, records)| {
            *self.lost.get_or_insert(0) += records;
            self.complain(&error);
            error
        });
    }

    fn complain(&mut self, why: &dyn std::fmt::Display) {
        if !mem::replace(&mut self.has_complained, true) {
            let path = self.path.display();
            say(format_args!(
                "cannot write {path}: {why}; the program goes on, and the recording may have a gap"
            ));
        }
    }
}

/// The writing thread's side.
struct Scribe<W> {
    writer: Writer<W>,
    /// A gap that must be in the file before anything else is.
    owed: Option<u64>,
}

impl<W: Write> Scribe<W> {
    fn write(&mut self, job: Job) -> Result<(), (io::Error, u64)> {
        match job {
            Job::Block(block) => {
                let records = block.records();
                let written = self.pay().and_then(|()| self.writer.block(*block));
                written.map_err(|error| {
                    *self.owed.get_or_insert(0) += records;
                    (error, records)
                })
            }
            Job::Gap(records) => {
                *self.owed.get_or_insert(0) += records;
                self.pay().map_err(|error| (error, 0))
            }
            Job::Seal => (self.pay().and_then(|()| self.writer.seal())).map_err(|error| (error, 0)),
        }
    }

    fn pay(&mut self) -> io::Result<()> {
        if let Some(records) = self.owed {
            self.writer.gap(records)?;
            self.owed = None;
        }
        Ok(())
    }
}
