//! The ways in which agr is monitored.

use std::io;
use std::path::{Path, PathBuf};

use agr_monitor::Monitor;
use agr_monitor::recording::Recording;
use anyhow::{Context, Result, ensure};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::prelude::*;
use workloads::{Job, Recorder, Sample, Unrecorded, Work, measure_on_tokio};

use crate::society::Agr;

/// How the monitor hears of the run.
#[derive(Clone, Copy)]
pub enum Wiring {
    /// The short way, with no subscriber.
    Default,
    /// Through spans alone.
    Spans,
    /// The short way, in a subscriber that also formats everything at `info`.
    BesideFmt,
}

/// Runs the job with nobody listening.
pub fn unmonitored(job: Job) -> Result<Sample> {
    measure_on_tokio(job, Agr::new, &mut Unrecorded)
}

/// Runs the job under a monitor that records to a file in `directory`.
pub fn monitored(job: Job, directory: &Path, wiring: Wiring) -> Result<Sample> {
    let path = directory.join("run.agr");
    let builder = Monitor::builder().record(&path);
    let monitor = match wiring {
        Wiring::Spans => builder.from_spans().start()?,
        Wiring::Default | Wiring::BesideFmt => builder.start()?,
    };
    monitor.install();
    let subscriber = || tracing_subscriber::registry().with(monitor.layer());
    match wiring {
        Wiring::Default => {}
        Wiring::Spans => subscriber().try_init()?,
        Wiring::BesideFmt => {
            let fmt = tracing_subscriber::fmt::layer().with_writer(io::sink);
            subscriber()
                .with(fmt.with_filter(LevelFilter::INFO))
                .try_init()?;
        }
    }
    let mut recorder = Monitored {
        monitor: Some(monitor),
        path,
        set_up_records: 0,
    };
    measure_on_tokio(job, Agr::new, &mut recorder)
}

struct Monitored {
    monitor: Option<Monitor>,
    path: PathBuf,
    set_up_records: u64,
}

impl Recorder for Monitored {
    fn settle(&mut self) -> Result<()> {
        let monitor = self.monitor.as_ref().context("the monitor has finished")?;
        // Opening the recording flushes it.
        monitor.recording()?;
        self.set_up_records = monitor.summary().records;
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.monitor
            .take()
            .context("the monitor has finished")?
            .finish()?;
        Ok(())
    }

    fn check(&self, work: Work) -> Result<()> {
        let summary = Recording::open(&self.path)?.summary()?;
        let messages = summary.messages;
        ensure!(
            summary.complete
                && (messages.sent, messages.received) == (work.messages, work.messages)
                && summary.records >= self.set_up_records + 2 * work.messages + work.others,
            "the recording does not hold {work:?}: {summary:?}"
        );
        Ok(())
    }
}
