//! Runs the receiver of a message on its sender's thread, as soon as the sender waits.
//!
//! A trip through tokio's scheduler costs more than all the rest of a message. So if a running agent
//! wakes just one other, that one is *handed* the thread: it is polled next, with its own task's
//! waker. tokio's workers hold back the last task woken in the same way, but release it in
//! `block_in_place`, which we cannot see; so a watchdog wakes a receiver that is kept waiting.
//! While the receiver runs, tokio cannot poll the sender's task; so the watchdog also has a sender
//! polled elsewhere if its task is kept.

use std::cell::Cell as Local;
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock, Weak};
use std::task::{Context, Poll};
use std::thread::{self, Thread};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::task::JoinHandle;
use tokio::task::coop::has_budget_remaining;

use super::cell::{Cell, Sleeper};

/// The most agents that one poll of a task runs, so that other tasks get their turn.
const HOPS: usize = 128;
/// A receiver waits for a busy sender between one and two of these.
const WATCH_PERIOD: Duration = Duration::from_millis(1);

/// How a kernel's agents hand a thread on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// The watchdog could not be started.
    Never,
    /// On one thread nobody else could run the receiver, and a watchdog would spoil replays.
    Unwatched,
    Watched,
}

impl Mode {
    pub fn new(runtime: &Handle) -> Self {
        match runtime.runtime_flavor() {
            RuntimeFlavor::CurrentThread => Self::Unwatched,
            _ if WATCHDOG.is_some() => Self::Watched,
            _ => Self::Never,
        }
    }
}

/// An agent's future, where any worker can poll it.
#[derive(Default)]
pub(super) struct Body {
    future: Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>,
    /// Someone came to poll it while another did.
    missed: AtomicBool,
}

thread_local! {
    /// The address of the kernel whose agents may be handed this thread now, or zero.
    static OFFERED_TO: Local<usize> = const { Local::new(0) };
    static IS_HANDED: Local<bool> = const { Local::new(false) };
    static UNWATCHED: Local<Option<Arc<Cell>>> = const { Local::new(None) };
    static WATCHED: Arc<Mutex<Watched>> = {
        let slot = Arc::default();
        SLOTS.lock().push(Arc::downgrade(&slot));
        slot
    };
}

/// Spawns the task that owns an agent's future.
pub(super) fn spawn(cell: Arc<Cell>, future: Pin<Box<dyn Future<Output = ()> + Send>>) {
    *cell.body.future.lock() = Some(future);
    let kernel = cell.kernel.clone();
    kernel.runtime.spawn(Task(cell));
}

/// Wakes an agent that sleeps in its own task.
#[inline]
pub(super) fn wake(agent: &Arc<Cell>) {
    if OFFERED_TO.get() != Arc::as_ptr(&agent.kernel).addr() {
        return agent.wake(Sleeper::Task);
    }
    let mode = agent.kernel.hand_off;
    if let Some(first) = take_handed(mode) {
        // Two have work now, so other workers should share it.
        OFFERED_TO.set(0);
        first.wake(Sleeper::Task);
        return agent.wake(Sleeper::Task);
    }
    IS_HANDED.set(true);
    match mode {
        Mode::Watched => WATCHED.with(|slot| slot.lock().fill(agent.clone())),
        _ => UNWATCHED.set(Some(agent.clone())),
    }
}

#[inline(always)]
fn take_handed(mode: Mode) -> Option<Arc<Cell>> {
    match mode {
        _ if !IS_HANDED.replace(false) => None,
        Mode::Watched => WATCHED.with(|slot| slot.lock().agent.take()),
        _ => UNWATCHED.take(),
    }
}

struct Task(Arc<Cell>);

impl Future for Task {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.0.bind(cx.waker());
        // In a runtime nested in an agent's poll, that agent's offer ends here.
        if OFFERED_TO.replace(0) != 0 {
            let outer = take_handed(Mode::Watched).or_else(|| UNWATCHED.take());
            outer.iter().for_each(|agent| agent.wake(Sleeper::Task));
        }
        let (polled, mut next) = step(&self.0, true);
        let is_lent = next.is_some() && self.0.kernel.hand_off == Mode::Watched;
        let _loan = (is_lent && polled.is_pending()).then(|| Loan::new(&self.0));
        for hop in 1..=HOPS {
            let Some(agent) = next else { break };
            if !has_budget_remaining() {
                agent.wake(Sleeper::Task);
                break;
            }
            let (polled, after) = step(&agent, hop < HOPS);
            if polled.is_ready() {
                agent.wake(Sleeper::Task);
            }
            next = after;
        }
        polled
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        let _dropped_unlocked = self.0.body.future.lock().take();
    }
}

/// Tells the watchdog, while it lives, that an agent's task is running other agents.
struct Loan;

impl Loan {
    #[inline]
    fn new(lender: &Arc<Cell>) -> Self {
        WATCHED.with(|slot| slot.lock().lend(lender.clone()));
        Self
    }
}

impl Drop for Loan {
    #[inline]
    fn drop(&mut self) {
        WATCHED.with(|slot| slot.lock().lender.take());
    }
}

/// Polls an agent once, and gives whom it handed the thread to.
#[inline(always)]
fn step(agent: &Cell, may_hand_on: bool) -> (Poll<()>, Option<Arc<Cell>>) {
    let body = &agent.body;
    let locked = body.future.try_lock().or_else(|| {
        body.missed.store(true, SeqCst);
        std::sync::atomic::fence(SeqCst);
        body.future.try_lock()
    });
    let (Some(mut locked), Some(waker)) = (locked, agent.task_waker()) else {
        return (Poll::Pending, None);
    };
    let Some(future) = locked.as_mut() else {
        return (Poll::Ready(()), None);
    };
    let mode = agent.kernel.hand_off;
    if may_hand_on && mode != Mode::Never {
        OFFERED_TO.set(Arc::as_ptr(&agent.kernel).addr());
    }
    let polled = future.as_mut().poll(&mut Context::from_waker(waker));
    if polled.is_ready() {
        *locked = None;
    }
    OFFERED_TO.set(0);
    let next = take_handed(mode);
    drop(locked);
    // The unlock above is a read-modify-write, which keeps this load after it.
    if body.missed.load(SeqCst) && body.missed.swap(false, SeqCst) {
        waker.wake_by_ref();
    }
    (polled, next)
}

/// The agents that wait for one thread, where the watchdog can reach them.
#[derive(Default)]
struct Watched {
    agent: Option<Arc<Cell>>,
    /// It was filled since the watchdog last looked.
    is_fresh: bool,
    /// Whose task the thread is in, if it runs another agent.
    lender: Option<Arc<Cell>>,
    /// The loan began since the watchdog last looked.
    is_loan_fresh: bool,
    /// The task that last polled a lender in place of its own.
    stand_in: Option<JoinHandle<()>>,
    /// The watchdog will look again without being woken.
    is_watched: bool,
}

impl Watched {
    #[inline]
    fn fill(&mut self, agent: Arc<Cell>) {
        self.agent = Some(agent);
        self.is_fresh = true;
        self.call_watchdog();
    }

    #[inline]
    fn lend(&mut self, lender: Arc<Cell>) {
        self.lender = Some(lender);
        self.is_loan_fresh = true;
        self.call_watchdog();
    }

    #[inline]
    fn call_watchdog(&mut self) {
        if !std::mem::replace(&mut self.is_watched, true) {
            WATCHDOG.iter().for_each(Thread::unpark);
        }
    }

    /// A lender's wake-ups go to a task that cannot run, so it is polled whether it had one or not.
    fn relieve_lender(&mut self) {
        if !std::mem::take(&mut self.is_loan_fresh)
            && self.stand_in.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.stand_in = self.lender.as_ref().map(|lender| {
                let agent = lender.clone();
                lender.kernel.runtime.spawn(async move {
                    if step(&agent, false).0.is_ready() {
                        agent.wake(Sleeper::Task);
                    }
                })
            });
        }
    }
}

static SLOTS: Mutex<Vec<Weak<Mutex<Watched>>>> = Mutex::new(Vec::new());

/// A thread, because tokio's timers can stall behind the very worker that is busy.
static WATCHDOG: LazyLock<Option<Thread>> = LazyLock::new(|| {
    let watchdog = thread::Builder::new()
        .name("agr-watchdog".into())
        .spawn(|| {
            loop {
                if look() {
                    thread::sleep(WATCH_PERIOD)
                } else {
                    thread::park()
                }
            }
        });
    Some(watchdog.ok()?.thread().clone())
});

/// Gives a turn to the agents that have waited a whole period. Says whether to look again.
fn look() -> bool {
    let (mut overdue, mut is_busy) = (Vec::new(), false);
    SLOTS.lock().retain(|slot| {
        let Some(slot) = slot.upgrade() else {
            return false;
        };
        let mut slot = slot.lock();
        let was_filled = std::mem::take(&mut slot.is_fresh);
        if !was_filled {
            overdue.extend(slot.agent.take());
        }
        slot.relieve_lender();
        slot.is_watched = was_filled || slot.lender.is_some();
        is_busy |= slot.is_watched;
        true
    });
    overdue.iter().for_each(|agent| agent.wake(Sleeper::Task));
    is_busy
}
