//! What the drivers do inside the time.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::sync::Barrier;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::task::yield_now;

use crate::agents::MARKED;
use crate::{Contender, Job, Payload, Token, Work, Workload};

/// How far a sender runs ahead of its receivers.
const WINDOW: u64 = 128;
const BURST: u64 = 64;
const TIMEOUT: Duration = Duration::from_secs(1);

/// The agents that a driver works with.
pub(crate) enum Cast<C: Contender> {
    Counters(Arc<[C::Counter]>),
    Ring(C::Relay, UnboundedReceiver<u64>),
}

/// One driver's share of a job.
pub struct Part<C: Contender> {
    pub(crate) job: Job,
    pub(crate) cast: Cast<C>,
    /// Passed twice: when all are ready, and when the time starts.
    pub(crate) gate: Arc<Barrier>,
    pub(crate) done: UnboundedSender<Work>,
}

impl<C: Contender> Part<C> {
    /// Waits for the start, does the work, checks its results, and then stays idle for ever.
    pub async fn play(mut self, driver: &mut C::Driver) {
        self.gate.wait().await;
        self.gate.wait().await;
        let job = self.job;
        let mut kept = Vec::new();
        let work = match &mut self.cast {
            Cast::Ring(first, arrivals) => ring::<C>(driver, job, first, arrivals).await,
            Cast::Counters(all) => match job.workload {
                Workload::Request => request::<C, false>(driver, job, all).await,
                Workload::RequestTimeout => request::<C, true>(driver, job, all).await,
                Workload::FanIn => fan_in::<C>(driver, job, &all[0]).await,
                Workload::Broadcast => broadcast::<C>(driver, job, all).await,
                Workload::Launch => launch::<C>(driver, job).await,
                Workload::JoinLeave => join_leave::<C>(driver, job).await,
                Workload::RoleSend => role_send::<C>(driver, job, all).await,
                Workload::Action => action::<C>(driver, job),
                Workload::Idle => idle::<C>(driver, job, &mut kept).await,
                Workload::IdleInRole => work(job.agents, 0, 0),
                Workload::Ring => unreachable!("a ring has relays"),
            },
        };
        self.done.send(work).expect("the host waits");
        // Tearing down is no part of the job.
        std::future::pending().await
    }
}

fn work(operations: u64, messages: u64, others: u64) -> Work {
    Work {
        operations,
        messages,
        others,
    }
}

/// A request that adds nothing, to wait for a counter and learn its sum.
fn sum<C: Contender>(driver: &mut C::Driver, of: &C::Counter) -> impl Future<Output = u64> + Send {
    C::ask(driver, of, Payload::new(0, Payload::SMALL))
}

async fn request<C: Contender, const TIMED: bool>(
    driver: &mut C::Driver,
    job: Job,
    all: &[C::Counter],
) -> Work {
    let laps = job.operations.div_ceil(job.agents);
    for lap in 1..=laps {
        for counter in all {
            let payload = Payload::new(1, job.payload_bytes);
            let sum = if TIMED {
                C::ask_within(driver, counter, payload, TIMEOUT).await
            } else {
                C::ask(driver, counter, payload).await
            };
            assert_eq!(sum, lap);
        }
    }
    work(laps * job.agents, 2 * laps * job.agents, 0)
}

async fn fan_in<C: Contender>(driver: &mut C::Driver, job: Job, to: &C::Counter) -> Work {
    let windows = job.operations.div_ceil(job.agents * WINDOW);
    let mut seen = 0;
    for _ in 0..windows {
        for _ in 0..WINDOW {
            C::tell(driver, to, Payload::new(1, job.payload_bytes)).await;
        }
        let before = std::mem::replace(&mut seen, sum::<C>(driver, to).await);
        assert!(seen >= before + WINDOW);
    }
    // The last sender to be answered sees every message; the host checks that one did.
    MARKED.fetch_max(seen, Relaxed);
    work(windows * WINDOW, windows * (WINDOW + 2), 0)
}

async fn ring<C: Contender>(
    driver: &mut C::Driver,
    job: Job,
    first: &C::Relay,
    arrivals: &mut UnboundedReceiver<u64>,
) -> Work {
    let laps = job.operations.div_ceil(job.agents);
    let hops = laps * job.agents;
    let token = Token {
        hops_left: hops,
        payload: Payload::new(0, job.payload_bytes),
    };
    C::inject(driver, first, token).await;
    let positions = job.agents * (job.agents + 1) / 2;
    assert_eq!(arrivals.recv().await, Some(laps * positions));
    work(hops, hops, 0)
}

async fn broadcast<C: Contender>(driver: &mut C::Driver, job: Job, all: &[C::Counter]) -> Work {
    let burst = (job.operations / job.agents).clamp(1, BURST);
    let bursts = job.operations.div_ceil(burst * job.agents);
    for done in 1..=bursts {
        for _ in 0..burst {
            C::broadcast(driver, all, Payload::new(1, job.payload_bytes)).await;
        }
        for counter in all {
            assert_eq!(sum::<C>(driver, counter).await, done * burst);
        }
    }
    work(
        bursts * burst * job.agents,
        bursts * (burst + 2) * job.agents,
        0,
    )
}

async fn launch<C: Contender>(driver: &mut C::Driver, job: Job) -> Work {
    for _ in 0..job.operations {
        let launched = C::launch(driver).await;
        C::stop(driver, launched).await;
    }
    work(job.operations, job.operations, 2 * job.operations)
}

async fn join_leave<C: Contender>(driver: &mut C::Driver, job: Job) -> Work {
    for _ in 0..job.operations {
        C::hold_role(driver, true).await;
        C::hold_role(driver, false).await;
    }
    // One more join, so that the host can see that joining has an effect.
    C::hold_role(driver, true).await;
    work(job.operations, 0, 2 * job.operations)
}

async fn role_send<C: Contender>(driver: &mut C::Driver, job: Job, all: &[C::Counter]) -> Work {
    let windows = job.operations.div_ceil(WINDOW);
    for done in 1..=windows {
        for _ in 0..WINDOW {
            C::tell_any(driver, all, Payload::new(1, job.payload_bytes));
        }
        while MARKED.load(Relaxed) < done * WINDOW {
            yield_now().await;
        }
    }
    work(windows * WINDOW, windows * WINDOW, 0)
}

fn action<C: Contender>(driver: &mut C::Driver, job: Job) -> Work {
    let count = (0..job.operations).fold(0, |count, _| C::act(driver, black_box(count)));
    assert_eq!(count, job.operations);
    work(job.operations, 0, job.operations)
}

async fn idle<C: Contender>(driver: &mut C::Driver, job: Job, kept: &mut Vec<C::Launched>) -> Work {
    kept.reserve_exact(job.agents as usize);
    for _ in 0..job.agents {
        kept.push(C::launch(driver).await);
    }
    // Tasks start in order, so all have run once a later one has stopped.
    let last = C::launch(driver).await;
    C::stop(driver, last).await;
    work(job.agents, 1, job.agents)
}
