//! Sets a job up, times it and checks it. Once per process: nothing is torn down.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{Barrier, mpsc};

use crate::agents::MARKED;
use crate::part::Cast;
use crate::{Contender, Job, Link, Part, Recorder, Relay, Sample, Work, Workload};

/// The runtime that every contender gets.
pub fn runtime(job: Job) -> Result<Runtime> {
    Ok(match job.threads {
        1 => Builder::new_current_thread().enable_time().build()?,
        workers => Builder::new_multi_thread()
            .worker_threads(workers)
            .enable_time()
            .build()?,
    })
}

/// [Measures](measure) a contender that is made on, and runs on, a plain tokio runtime.
pub fn measure_on_tokio<C: Contender>(
    job: Job,
    contender: impl FnOnce() -> C,
    recorder: &mut dyn Recorder,
) -> Result<Sample> {
    let runtime = Box::leak(Box::new(runtime(job)?));
    runtime.block_on(async { measure(job, contender(), recorder).await })
}

/// Times the job from the drivers' start until the recorder has written everything.
pub async fn measure<C: Contender>(
    job: Job,
    mut contender: C,
    recorder: &mut dyn Recorder,
) -> Result<Sample> {
    let resident_before = resident_bytes()?;
    let casts = set_up(job, &mut contender).await;
    let drivers = casts.len();
    let gate = Arc::new(Barrier::new(drivers + 1));
    let (done, mut reports) = mpsc::unbounded_channel();
    for cast in casts {
        contender
            .drive(Part {
                job,
                cast,
                gate: gate.clone(),
                done: done.clone(),
            })
            .await;
    }
    // The drivers were started last, so every agent has started once they are here.
    gate.wait().await;
    recorder.settle()?;

    let (wall, cpu) = (Instant::now(), ProcessTime::now());
    gate.wait().await;
    let mut work = Work::default();
    for _ in 0..drivers {
        let part = reports.recv().await.context("a driver was lost")?;
        work.operations += part.operations;
        work.messages += part.messages;
        work.others += part.others;
    }
    recorder.finish()?;
    let (wall, cpu) = (wall.elapsed(), cpu.elapsed());

    let resident = resident_bytes()?.saturating_sub(resident_before);
    check(job, &contender, work)?;
    recorder.check(work)?;
    let operations = work.operations as f64;
    Ok(Sample {
        wall_ns: wall.as_nanos() as f64 / operations,
        cpu_ns: cpu.as_nanos() as f64 / operations,
        resident_bytes: resident as f64 / operations,
    })
}

/// Starts the agents, and gives one cast for each driver.
async fn set_up<C: Contender>(job: Job, contender: &mut C) -> Vec<Cast<C>> {
    let (counters, drivers) = match job.workload {
        Workload::Ring => return vec![ring(job, contender).await],
        Workload::FanIn => (1, job.agents),
        Workload::Launch | Workload::Action | Workload::Idle => (0, 1),
        _ => (job.agents, 1),
    };
    let counters: Arc<[_]> = contender.counters(counters).await.into();
    (0..drivers)
        .map(|_| Cast::Counters(counters.clone()))
        .collect()
}

async fn ring<C: Contender>(job: Job, contender: &mut C) -> Cast<C> {
    let (done, arrivals) = mpsc::unbounded_channel();
    let links: Vec<_> = (0..job.agents).map(|_| Link::default()).collect();
    let relays = (1..)
        .zip(&links)
        .map(|(position, link)| Relay::new(position, link.clone(), done.clone()));
    let relays = contender.relays(relays.collect()).await;
    for (link, next) in links.iter().zip(relays.iter().cycle().skip(1)) {
        link.get_or_init(|| next.clone());
    }
    Cast::Ring(relays[0].clone(), arrivals)
}

/// The results that no single driver can check.
fn check(job: Job, contender: &impl Contender, work: Work) -> Result<()> {
    let (found, expected) = match job.workload {
        Workload::FanIn | Workload::RoleSend => (MARKED.load(Relaxed), work.operations),
        Workload::JoinLeave => (contender.holders() as u64, job.agents + 1),
        _ => return Ok(()),
    };
    ensure!(found == expected, "the result is {found}, not {expected}");
    Ok(())
}

fn resident_bytes() -> Result<usize> {
    let memory = memory_stats::memory_stats().context("cannot read this process's memory use")?;
    Ok(memory.physical_mem)
}
