//! Bare tokio with dial9's typed events: its inline fast path, numbers for names, and one reading
//! of the clock for a send or a receipt.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dial9_core::buffer::DiskBuffer;
use dial9_core::clock::clock_monotonic_ns;
use dial9_core::handle::Dial9Handle;
use dial9_trace_format::TraceEvent;
use dial9_trace_format::decoder::Decoder;
use workloads::{Job, Recorder, Sample, Work};

use crate::tokio::{Label, Tracer, fresh_id, sample_traced};

static HANDLE: OnceLock<Dial9Handle> = OnceLock::new();

/// Runs the job, recording to a file in `directory`.
pub fn sample(job: Job, directory: &Path) -> Result<Sample> {
    let file = DiskBuffer::single_file(directory.join("trace.bin"))?;
    let recorder = dial9_core::recorder::recorder(file).build();
    HANDLE.get_or_init(|| recorder.handle().clone());
    let mut dial9 = Dial9 {
        recorder: Some(recorder),
        sealed: directory.join("trace.0.bin"),
    };
    sample_traced::<Dial9>(job, &mut dial9)
}

#[derive(TraceEvent)]
#[traceevent(wire_slot)]
struct Sent {
    #[traceevent(timestamp)]
    timestamp_ns: u64,
    agent: u64,
    peer: u64,
    message: u64,
    conversation: u64,
    label: u8,
    role: u8,
}

#[derive(TraceEvent)]
#[traceevent(wire_slot)]
struct Received {
    #[traceevent(timestamp)]
    timestamp_ns: u64,
    agent: u64,
    message: u64,
    label: u8,
    role: u8,
}

#[derive(TraceEvent)]
#[traceevent(wire_slot)]
struct Acted {
    #[traceevent(timestamp)]
    timestamp_ns: u64,
    duration_ns: u64,
    agent: u64,
    cause: u64,
    function: u8,
    file: u8,
    line: u16,
    outcome: u8,
}

#[inline]
fn record(event: impl TraceEvent) {
    HANDLE.wait().record_event(event);
}

struct Dial9 {
    recorder: Option<dial9_core::recording::Recorder>,
    sealed: PathBuf,
}

impl Tracer for Dial9 {
    type Id = u64;

    #[inline]
    fn sent(agent: u64, peer: u64, label: Label, answers: Option<u64>) -> u64 {
        let message = fresh_id();
        record(Sent {
            timestamp_ns: clock_monotonic_ns(),
            agent,
            peer,
            message,
            conversation: answers.unwrap_or(message),
            label: label as u8,
            role: 1,
        });
        message
    }

    #[inline]
    fn received(agent: u64, message: u64, label: Label) {
        record(Received {
            timestamp_ns: clock_monotonic_ns(),
            agent,
            message,
            label: label as u8,
            role: 1,
        });
    }

    #[inline]
    fn act(agent: u64, value: u64) -> u64 {
        let timestamp_ns = clock_monotonic_ns();
        let result = value + 1;
        record(Acted {
            timestamp_ns,
            duration_ns: clock_monotonic_ns() - timestamp_ns,
            agent,
            cause: 0,
            function: 1,
            file: 1,
            line: line!() as u16,
            outcome: 0,
        });
        result
    }
}

impl Recorder for Dial9 {
    fn finish(&mut self) -> Result<()> {
        let recorder = self.recorder.take().context("dial9 has finished already")?;
        recorder.graceful_shutdown(Duration::from_secs(60));
        Ok(())
    }

    fn check(&self, work: Work) -> Result<()> {
        let bytes = fs::read(&self.sealed).context("dial9 sealed no file")?;
        let mut found = 0;
        Decoder::new(&bytes)
            .context("dial9's file has no header")?
            .for_each_event(|event| {
                found += u64::from(matches!(event.name, "Sent" | "Received" | "Acted"))
            })?;
        let expected = 2 * work.messages + work.others;
        ensure!(
            found == expected,
            "dial9 wrote {found} of {expected} events"
        );
        Ok(())
    }
}
