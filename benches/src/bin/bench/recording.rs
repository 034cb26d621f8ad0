//! Recordings of the example `load`: their size, the monitor's memory, and how fast `agr` reads them.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use agr_core::{AgentId, Kind, MessageId, Outcome};
use agr_monitor::recording::Recording;
use agr_monitor::{Entry, Fold, Notice};
use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::cargo;
use crate::report::Finding;
use crate::report::Target::{self, AtMost};
use crate::timing::{SAMPLES, median};

const AGENTS: u64 = 1_000;
const MESSAGES: u64 = 10_000_000;
const MIB: f64 = (1 << 20) as f64;

pub fn findings() -> Result<Vec<Finding>> {
    let load = cargo::build(
        "../Cargo.toml",
        &["-p", "agr-examples", "--example", "load"],
    )?;
    let agr = cargo::build("../Cargo.toml", &["-p", "agr-cli", "--bin", "agr"])?;
    let directory = tempfile::tempdir()?;
    let path = |messages: u64| directory.path().join(format!("{messages}.agr"));
    let mut findings = Vec::new();

    // Two lengths, to show whether memory grows with the messages.
    for messages in [MESSAGES / 10, MESSAGES] {
        let run = |record: &OsStr| {
            let arguments = [
                format!("--agents={AGENTS}"),
                format!("--messages={messages}"),
                "--seed=1".into(),
            ];
            measure(
                Command::new(&load)
                    .args(arguments)
                    .env("AGR_RECORD", record)
                    .env("AGR_DASHBOARD", "off"),
            )
        };
        let (off, on) = (run("off".as_ref())?, run(path(messages).as_ref())?);
        let what = format!("MiB for the monitor, {messages} messages among {AGENTS} agents");
        let remark = format!(
            "`load` takes {:.1} s, or {:.1} s unmonitored",
            on.seconds, off.seconds
        );
        findings.push(Finding::new(what, on.peak_mib - off.peak_mib, AtMost(64.0)).remark(remark));
    }

    let path = path(MESSAGES);
    let (messages, middle) = inspect(&path)?;
    let bytes = fs::metadata(&path)?.len() as f64 / messages as f64;
    findings.push(
        Finding::new("bytes per recorded message", bytes, AtMost(12.0))
            .remark(format!("{messages} messages")),
    );

    let (agent, conversation) = (
        middle.agent.0.to_string(),
        middle.conversation.0.to_string(),
    );
    for (query, seconds, mib) in [
        (&["summary"][..], AtMost(1.0), AtMost(200.0)),
        (&["log", "--agent", &agent], AtMost(0.3), Target::None),
        (
            &["messages", "--conversation", &conversation],
            AtMost(0.3),
            Target::None,
        ),
    ] {
        let run = |_| measure(Command::new(&agr).args(query).arg(&path));
        let runs: Vec<Usage> = (0..SAMPLES).map(run).collect::<Result<_>>()?;
        let query = format!("`agr {}`", query.join(" "));
        let time = Finding::new(
            format!("seconds for {query}"),
            median(runs.iter().map(|run| run.seconds)),
            seconds,
        );
        findings.push(time.remark(format!("prints {} bytes", runs[0].printed_bytes)));
        findings.push(Finding::new(
            format!("MiB for {query}"),
            median(runs.iter().map(|run| run.peak_mib)),
            mib,
        ));
    }
    Ok(findings)
}

struct Usage {
    seconds: f64,
    peak_mib: f64,
    printed_bytes: u64,
}

/// On Linux a child's peak starts from this process's own, so nothing large may be held here.
fn measure(command: &mut Command) -> Result<Usage> {
    let printed: File = tempfile::tempfile()?;
    let began = Instant::now();
    let ended = command
        .stdout(printed.try_clone()?)
        .stderr(Stdio::null())
        .spawn()?
        .wait4()?;
    let seconds = began.elapsed().as_secs_f64();
    ensure!(
        ended.status.success(),
        "{command:?} failed ({})",
        ended.status
    );
    Ok(Usage {
        seconds,
        peak_mib: ended.rusage.maxrss as f64 / MIB,
        printed_bytes: printed.metadata()?.len(),
    })
}

/// A request to look up, and who made it.
struct Lookup {
    agent: AgentId,
    conversation: MessageId,
}

/// Counts the messages, and picks the first request of the second half.
#[derive(Default)]
struct Inspection {
    messages: u64,
    middle: Option<Lookup>,
}

impl Fold for Inspection {
    fn entry(&mut self, entry: &Entry<'_>) {
        let (kind, outcome) = (entry.shape.kind, entry.shape.outcome);
        self.messages += u64::from(matches!(kind, Kind::Send | Kind::Request));
        if self.messages > MESSAGES / 2 && (kind, outcome) == (Kind::Request, Outcome::Ok) {
            self.middle.get_or_insert(Lookup {
                agent: entry.agent,
                conversation: entry.conversation,
            });
        }
    }

    fn notice(&mut self, _notice: Notice) {}
}

fn inspect(path: &Path) -> Result<(u64, Lookup)> {
    let mut inspection = Inspection::default();
    Recording::open(path)?.replay(&mut inspection)?;
    let Inspection { messages, middle } = inspection;
    ensure!(
        messages >= MESSAGES,
        "the recording holds {messages} of {MESSAGES} messages"
    );
    Ok((
        messages,
        middle.context("the recording's second half has no request")?,
    ))
}
