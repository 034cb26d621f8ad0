//! The sink: the small part of a monitor that woven code holds on to, for ever.

use std::cell::RefCell;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::Sender;
use std::thread::{self, Thread};

use agr_core::weave::{Scope, ScopeGuard, Sink};
use agr_core::{AgentId, Family, Kind, Record};
use parking_lot::{Mutex, ReentrantMutex};

use super::clock::Clock;
use super::lane::Lane;
use super::pulse::Pulse;
use super::tap::Tap;
use super::{Pressure, route, say, settings::Settings, standby};

/// A thread's lanes, one for each monitor that it has recorded to.
type Lanes = RefCell<Vec<(&'static Hub, Lane)>>;

thread_local!(static LANES: Lanes = const { RefCell::new(Vec::new()) });

pub(super) struct Hub {
    pub settings: Settings,
    pub pulse: Pulse,
    pub collector: OnceLock<Thread>,
    /// Records dropped outside any lane, and not yet reported.
    pub strays: AtomicU64,
    /// Whether an agent has run under a subscriber without our layer, or a filter hides events from it.
    pub events_unseen: AtomicBool,
    /// A bit for each thing that the platform does not tell.
    pub unseen: AtomicU64,
    clock: Clock,
    closed: AtomicBool,
    reported_late: AtomicBool,
    arrivals: Mutex<Option<Sender<Tap>>>,
    /// For a thread whose own lanes are destroyed, or in use further up its stack.
    spare: ReentrantMutex<Lanes>,
    /// A sink is called through a plain reference, and a lane must remember its hub.
    this: OnceLock<&'static Self>,
}

impl Hub {
    pub fn leak(settings: Settings, arrivals: Sender<Tap>) -> &'static Self {
        let hub: &'static Self = Box::leak(Box::new(Self {
            pulse: Pulse::new(settings.patience),
            settings,
            collector: OnceLock::new(),
            strays: AtomicU64::new(0),
            events_unseen: AtomicBool::new(false),
            unseen: AtomicU64::new(0),
            clock: Clock::start(),
            closed: AtomicBool::new(false),
            reported_late: AtomicBool::new(false),
            arrivals: Mutex::new(Some(arrivals)),
            spare: ReentrantMutex::default(),
            this: OnceLock::new(),
        }));
        hub.this.get_or_init(|| hub)
    }

    pub fn wake_collector(&self) {
        if let Some(collector) = self.collector.get() {
            collector.unpark();
        }
    }

    pub fn is_collecting_here(&self) -> bool {
        (self.collector.get()).is_some_and(|collector| collector.id() == thread::current().id())
    }

    /// Takes no more records. The collector drains the rings and ends.
    pub fn close(&self) {
        self.closed.store(true, SeqCst);
        self.wake_collector();
    }

    #[inline]
    pub fn is_closed(&self) -> bool {
        self.closed.load(SeqCst)
    }

    /// Frees what a closed monitor leaves within this thread's reach.
    pub fn release(&self) {
        self.arrivals.lock().take();
        let _ = LANES.try_with(forget_closed);
        if let Some(spare) = self.spare.try_lock() {
            forget_closed(&spare);
        }
    }

    /// Takes a record, from woven code or the layer. Says whether its shape was new on this thread.
    pub fn take(&self, record: &Record<'_>) -> bool {
        let written = LANES.try_with(|lanes| self.write(lanes, record));
        let is_new = written.ok().flatten().unwrap_or_else(|| {
            self.write_to_spare(record);
            false
        });
        // After the push, so that a record either is in the last round or is reported.
        if self.is_closed() {
            self.report_late();
        }
        is_new
    }

    /// Writes a record to our lane among `lanes`, unless they are in use. Says whether its shape was new.
    #[inline(always)]
    fn write(&self, lanes: &Lanes, record: &Record<'_>) -> Option<bool> {
        let mut lanes = lanes.try_borrow_mut().ok()?;
        let lane = match lanes.iter_mut().find(|(hub, _)| ptr::eq(*hub, self)) {
            Some((_, lane)) => lane,
            None => self.open_lane(&mut lanes)?,
        };
        if !lane.has_room() && !self.make_room(lane) {
            lane.count_drop();
            return Some(false);
        }
        let stamp = || match needs_ordered_stamp(record.kind) {
            true => self.clock.ordered(),
            false => self.clock.plain(),
        };
        Some(lane.push(record, stamp))
    }

    #[cold]
    fn open_lane<'a>(&self, lanes: &'a mut Vec<(&'static Self, Lane)>) -> Option<&'a mut Lane> {
        lanes.retain(|(hub, _)| !hub.is_closed());
        if self.is_closed() {
            return None;
        }
        let arrivals = self.arrivals.lock().clone()?;
        let (lane, tap) = Lane::new();
        arrivals.send(tap).ok()?;
        // Short-lived threads fill no ring, so nothing else would have theirs freed soon.
        self.wake_collector();
        Some(&mut lanes.push_mut((self.this.get()?, lane)).1)
    }

    #[cold]
    fn make_room(&self, lane: &mut Lane) -> bool {
        let has_room = lane.find_room();
        if lane.is_filling() {
            self.wake_collector();
        }
        has_room
            || self.settings.pressure != Pressure::NeverWait
                && self.pulse.wait_until(|| lane.find_room())
    }

    #[cold]
    fn write_to_spare(&self, record: &Record<'_>) {
        if !self.is_closed() && self.write(&self.spare.lock(), record).is_none() {
            self.strays.fetch_add(1, Relaxed);
        }
    }

    /// Sees to it that what agents log is collected, or that the recording says it was not.
    #[cold]
    fn look_for_layer(&self, record: &Record<'_>) {
        let agent_runs = record.agent != AgentId::HOST && record.agent != AgentId::UNKNOWN;
        if self.settings.subscribes_late && (agent_runs || record.kind == Kind::Launch) {
            standby::settle();
        }
        if agent_runs && !route::reaches(self) {
            self.events_unseen.store(true, Relaxed);
        }
    }

    #[cold]
    fn report_late(&self) {
        let _ = LANES.try_with(forget_closed);
        if !self.reported_late.swap(true, Relaxed) {
            say("the monitor has finished; what agents still do is not recorded");
        }
    }
}

impl Sink for Hub {
    fn record(&self, record: &Record<'_>) {
        // Every thread and call site starts with a new shape, so checking only then misses none.
        if self.take(record) {
            self.look_for_layer(record);
        }
    }

    fn unseen(&self, what: agr_core::Unseen) {
        let bit = 1 << what as u64;
        if self.unseen.load(Relaxed) & bit == 0 {
            self.unseen.fetch_or(bit, Relaxed);
        }
    }
}

fn forget_closed(lanes: &Lanes) {
    if let Ok(mut lanes) = lanes.try_borrow_mut() {
        lanes.retain(|(hub, _)| !hub.is_closed());
    }
}

#[inline]
fn needs_ordered_stamp(kind: Kind) -> bool {
    let is_frequent = matches!(
        kind,
        Kind::Send | Kind::Request | Kind::Receive | Kind::Query
    );
    !is_frequent && kind.family() != Family::Action
}

/// Makes `sink` this thread's, until the guard drops.
pub(super) fn attach(sink: &'static dyn Sink) -> ScopeGuard {
    let mut scope = Scope::current();
    scope.observer = scope.observer.with_sink(sink);
    scope.enter()
}

/// The sink of a thread whose records no monitor is to get the short way.
pub(super) struct Mute;

impl Sink for Mute {
    fn record(&self, _: &Record<'_>) {}
}
