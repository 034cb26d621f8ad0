//! What agr and tracing-opentelemetry each add to one message, on platforms other than agr's.
//!
//! A token goes round a ring of actors on one thread. Each sample is a fresh process, and its time
//! runs until the recorder has written everything. OpenTelemetry gets one span for each message:
//! kameo's own, and elsewhere one with no fields and no link to the sender.

mod recorders;
mod rings;

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;

use recorders::Recorder;
use rings::{HOPS, PLATFORMS};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SAMPLES: usize = 5;
const MODES: [&str; 3] = ["plain", "agr", "otel"];

fn main() -> Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => table(),
        [platform, mode] => sample(platform, mode),
        _ => anyhow::bail!("give no argument, or a platform and one of {MODES:?} for one sample"),
    }
}

/// Prints the nanoseconds of one message: on the clock, and of all threads' CPU time.
fn sample(name: &str, mode: &str) -> Result<()> {
    let platform = PLATFORMS
        .iter()
        .find(|it| it.name == name)
        .context("no such platform")?;
    let (recorder, ring) = match mode {
        "plain" => (Recorder::None, platform.plain),
        "agr" => (Recorder::agr(platform.counts)?, platform.woven),
        "otel" => (Recorder::opentelemetry()?, platform.traced),
        _ => anyhow::bail!("no such mode"),
    };
    let (wall, cpu) = (Instant::now(), ProcessTime::now());
    ring();
    recorder.finish()?;
    let [wall, cpu] =
        [wall.elapsed(), cpu.elapsed()].map(|time| time.as_nanos() / u128::from(HOPS));
    println!("{wall} {cpu}");
    Ok(())
}

fn table() -> Result<()> {
    println!(
        "ns per message, wall / CPU; medians of {SAMPLES}. The target for the ratio is 0.50 at most.\n"
    );
    let line = |name: &str, [plain, agr, otel, ratio]: [String; 4]| {
        println!("{name:<14}{plain:>13}{agr:>13}{otel:>13}{ratio:>13}");
    };
    line(
        "PLATFORM",
        ["PLAIN", "AGR ADDS", "OTEL ADDS", "RATIO"].map(String::from),
    );
    for platform in &PLATFORMS {
        let mut samples = MODES.map(|_| Vec::new());
        for _ in 0..SAMPLES {
            for (mode, taken) in MODES.iter().zip(&mut samples) {
                taken.push(sample_apart(platform.name, mode)?);
            }
        }
        let [plain, agr, otel] =
            samples.map(|taken| [0, 1].map(|at| median(taken.iter().map(|it| it[at]))));
        let [agr, otel] = [agr, otel].map(|with| [with[0] - plain[0], with[1] - plain[1]]);
        let [plain_ns, agr_ns, otel_ns] =
            [plain, agr, otel].map(|[wall, cpu]| format!("{wall} / {cpu}"));
        let ratio = format!("{:.2} / {:.2}", agr[0] / otel[0], agr[1] / otel[1]);
        line(platform.name, [plain_ns, agr_ns, otel_ns, ratio]);
    }
    Ok(())
}

fn sample_apart(platform: &str, mode: &str) -> Result<[f64; 2]> {
    let output = Command::new(std::env::current_exe()?)
        .args([platform, mode])
        .output()?;
    ensure!(
        output.status.success(),
        "{platform} {mode}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let printed = String::from_utf8(output.stdout)?;
    let (wall, cpu) = printed
        .trim()
        .split_once(' ')
        .context("a sample printed no times")?;
    Ok([wall.parse()?, cpu.parse()?])
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
