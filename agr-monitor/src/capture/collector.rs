//! The thread that drains the rings, folds what they held and encodes it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use agr_core::Family;
use parking_lot::Mutex;

use super::disk::Disk;
use super::hub::{Hub, Mute, attach};
use super::live::Watched;
use super::merge::Merge;
use super::pulse::Pulse;
use super::tap::{Output, Tap};
use super::{MonitorError, say};
use crate::recording::Memo;
use crate::views::Summary;
use crate::{Entry, Fact, Fold, Notice, Society, View};

/// How long the collector sleeps if nobody wakes it.
const IDLE: Duration = Duration::from_millis(50);
/// The least time between two reports of dropped records.
const REPORT_PAUSE: Duration = Duration::from_secs(10);

struct Request {
    flush: bool,
    done: Sender<Result<(), MonitorError>>,
}

/// How other threads talk to the collector.
pub(super) struct Link {
    pub hub: &'static Hub,
    requests: Sender<Request>,
    /// As of the latest request, so that reading it never waits for a view.
    summary: Mutex<Summary>,
    /// How the recording ended.
    ending: Mutex<Option<Result<(), MonitorError>>>,
}

impl Link {
    /// Waits until the views have seen everything recorded so far.
    pub fn catch_up(&self) -> Result<(), MonitorError> {
        self.ask(false)
    }

    /// Waits until the file has everything recorded so far.
    pub fn flush(&self) -> Result<(), MonitorError> {
        self.ask(true)
    }

    fn ask(&self, flush: bool) -> Result<(), MonitorError> {
        let (done, answers) = mpsc::channel();
        // If the collector has ended, there is nothing left to wait for.
        let _ = self.requests.send(Request { flush, done });
        self.hub.wake_collector();
        let mut answer = None;
        self.hub.pulse.wait_until(|| {
            answer = answers.try_recv().ok();
            answer.is_some()
        });
        match answer {
            Some(answer) => answer,
            None if self.hub.pulse.has_stopped() => Ok(()),
            None => Err(MonitorError::HeldUp),
        }
    }

    pub fn summary(&self) -> Summary {
        self.summary.lock().clone()
    }

    /// Has the collector drain the rings, seal the file and end.
    pub fn finish(&self) -> Result<(), MonitorError> {
        let pulse = &self.hub.pulse;
        self.hub.close();
        pulse.renew_patience();
        if !pulse.wait_until(|| pulse.has_stopped()) {
            return Err(MonitorError::HeldUp);
        }
        let ending = self.ending.lock().take();
        ending.unwrap_or(Err(MonitorError::CollectorPanicked))
    }
}

pub(super) fn spawn(
    hub: &'static Hub,
    arrivals: Receiver<Tap>,
    watched: Arc<Watched>,
    disk: Option<Disk>,
) -> Result<Arc<Link>, MonitorError> {
    let (requests, inbox) = mpsc::channel();
    let link = Arc::new(Link {
        hub,
        requests,
        summary: Mutex::default(),
        ending: Mutex::default(),
    });
    let mut collector = Collector {
        link: link.clone(),
        inbox,
        merge: Merge::new(arrivals),
        society: Society::new(),
        watched,
        disk,
        notices: (Family::ALL.iter())
            .filter(|family| !family.is_woven())
            .map(|&family| Notice::NotWoven(family))
            .collect(),
        noted_events_unseen: false,
        noted_unseen: 0,
        drops: DropReports::default(),
    };
    let thread = thread::Builder::new()
        .name("agr-collector".into())
        .spawn(move || {
            let stop = StopGuard(hub);
            let _hold = hub.pulse.hold();
            // A view's own actions, if recorded, would feed the view for ever.
            let _muted = attach(&Mute);
            collector.run();
            // The rings are gone when `finish` returns, but nobody need wait while the society is freed.
            drop(collector.merge);
            drop(stop);
        })
        .map_err(MonitorError::Thread)?;
    hub.collector.get_or_init(|| thread.thread().clone());
    Ok(link)
}

/// Lets every waiter go when the collector ends, however it does.
struct StopGuard(&'static Hub);

impl Drop for StopGuard {
    fn drop(&mut self) {
        self.0.close();
        self.0.pulse.stop();
    }
}

struct Collector {
    link: Arc<Link>,
    inbox: Receiver<Request>,
    merge: Merge,
    society: Society,
    watched: Arc<Watched>,
    disk: Option<Disk>,
    /// For the start of the next round.
    notices: Vec<Notice>,
    noted_events_unseen: bool,
    noted_unseen: u64,
    drops: DropReports,
}

impl Collector {
    fn run(&mut self) {
        let hub = self.link.hub;
        while !hub.is_closed() {
            // Taken before the round, which then holds all that their senders had recorded.
            let requests: Vec<_> = self.inbox.try_iter().collect();
            self.round();
            hub.pulse.wake_waiters();
            if let Some(disk) = &mut self.disk {
                disk.send_if_old();
            }
            self.answer(requests);
            self.drops.report_if_due();
            thread::park_timeout(IDLE);
        }
        // The second round takes what was pushed just as the monitor closed.
        self.round();
        self.round();
        self.drops.report();
        self.seal();
    }

    fn round(&mut self) {
        let hub = self.link.hub;
        if !self.noted_events_unseen && hub.events_unseen.load(Relaxed) {
            self.noted_events_unseen = true;
            self.notices.push(Notice::EventsUnseen);
        }
        let news = hub.unseen.load(Relaxed) & !self.noted_unseen;
        self.noted_unseen |= news;
        let unseen = agr_core::Unseen::ALL
            .iter()
            .filter(|&&what| news >> what as u64 & 1 == 1);
        self.notices
            .extend(unseen.map(|&what| Notice::Unseen(what)));
        let watched = self.watched.clone();
        let views = watched.views.lock();
        let mut views = views.borrow_mut();
        // The society folds much faster when the compiler knows that nobody looks on.
        match views.is_empty() {
            true => self.drain(&mut ()),
            false => self.drain(&mut *views),
        }
    }

    fn drain(&mut self, views: &mut impl View) {
        let hub = self.link.hub;
        let mut tee = Tee {
            fold: self.society.feeding(views),
            disk: self.disk.as_mut(),
            pulse: &hub.pulse,
            drops: &mut self.drops,
        };
        for notice in self.notices.drain(..) {
            tee.notice(notice);
        }
        let strays = hub.strays.swap(0, Relaxed);
        self.merge.round(&mut tee);
        if strays > 0 {
            tee.gap(strays);
        }
    }

    fn answer(&mut self, requests: Vec<Request>) {
        if requests.is_empty() {
            return;
        }
        *self.link.summary.lock() = self.society.summary();
        for request in requests {
            let disk = self.disk.as_mut().filter(|_| request.flush);
            let _ = request.done.send(disk.map_or(Ok(()), Disk::flush));
        }
        self.link.hub.pulse.wake_waiters();
    }

    fn seal(&mut self) {
        // The file comes first: a view may be stuck.
        let ending = self.disk.take().map_or(Ok(None), Disk::seal);
        let views = self.watched.views.lock();
        let mut views = views.borrow_mut();
        self.society.feeding(&mut *views).notice(Notice::Sealed);
        views.finish(&self.society);
        let mut summary = self.society.summary();
        if let Ok(Some(records)) = ending {
            // The counts are whole, but must not vouch for a file that is not.
            summary.count_fact(&Fact::Notice(Notice::Gap { records }));
        }
        *self.link.summary.lock() = summary;
        *self.link.ending.lock() = Some(ending.map(drop));
    }
}

/// Gives the views and the file the same run.
struct Tee<'a, F> {
    fold: F,
    disk: Option<&'a mut Disk>,
    pulse: &'a Pulse,
    drops: &'a mut DropReports,
}

impl<F: Fold> Tee<'_, F> {
    fn notice(&mut self, notice: Notice) {
        if let Some(disk) = &mut self.disk {
            disk.notice(notice);
        }
        self.fold.notice(notice);
    }
}

impl<F: Fold> Output for Tee<'_, F> {
    #[inline(always)]
    fn entry(&mut self, entry: &Entry<'_>, shape: &mut Memo, place: &mut Memo) {
        if let Some(disk) = &mut self.disk {
            disk.entry(entry, shape, place);
        }
        self.fold.entry(entry);
        self.pulse.beat();
    }

    fn gap(&mut self, records: u64) {
        self.drops.unreported += records;
        self.notice(Notice::Gap { records });
    }
}

/// Reports dropped records on stderr without flooding it.
#[derive(Default)]
struct DropReports {
    unreported: u64,
    reported_at: Option<Instant>,
}

impl DropReports {
    fn report_if_due(&mut self) {
        if self
            .reported_at
            .is_none_or(|at| at.elapsed() > REPORT_PAUSE)
        {
            self.report();
        }
    }

    fn report(&mut self) {
        let records = std::mem::take(&mut self.unreported);
        if records > 0 {
            say(format_args!(
                "dropped {records} records, because the monitor could not keep up"
            ));
            self.reported_at = Some(Instant::now());
        }
    }
}
