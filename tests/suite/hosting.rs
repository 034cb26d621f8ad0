//! Whole programs under `#[agr_monitor::main]` or a global subscriber.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use agr_monitor::recording::Recording;
use agr_monitor::views::Summary;
use tempfile::TempDir;

/// The woven records of `hosts`: launch, started, two of `live`, a group, three sends and their
/// receipts, retire and exit.
const WOVEN_RECORDS: u64 = 13;

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, host: &str, variables: &[(&str, &str)]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hosts"));
        command.arg(host).current_dir(&self.0);
        command.env_remove("AGR_RECORD").env_remove("RUST_LOG");
        command.env("AGR_DASHBOARD", "off");
        command.envs(variables.iter().copied());
        command
    }

    fn run(&self, host: &str, variables: &[(&str, &str)]) -> Run {
        let output = self.command(host, variables).output().unwrap();
        Run {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn summary(&self, name: impl AsRef<Path>) -> Summary {
        let recording = Recording::open(self.0.path().join(name)).unwrap();
        recording.view(Summary::default()).unwrap()
    }
}

const TO_RUN_AGR: (&str, &str) = ("AGR_RECORD", "run.agr");

fn named_file(run: &Run) -> &str {
    let mut lines = run.stderr.lines();
    (lines.find_map(|line| line.strip_prefix("agr: recording to "))).expect(&run.stderr)
}

#[test]
fn a_return_an_error_and_a_panic_each_seal_everything() {
    for (host, code) in [("return", 0), ("error", 1), ("panic", 101)] {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.run(host, &[TO_RUN_AGR]).code, Some(code));
        let summary = sandbox.summary("run.agr");
        assert!(summary.complete && !summary.notices.events_unseen, "{host}");
        // The agent's event, and the one that its `Debug` impl logs.
        assert_eq!(summary.records, WOVEN_RECORDS + 2, "{host}");
    }
}

#[test]
fn a_process_that_exits_leaves_a_file_that_says_it_is_incomplete() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("exit", &[TO_RUN_AGR]).code, Some(3));
    assert!(!sandbox.summary("run.agr").notices.sealed);
}

#[test]
fn each_run_names_a_new_file_by_default() {
    let sandbox = Sandbox::new();
    let runs = [(); 2].map(|()| sandbox.run("return", &[]));
    assert_ne!(named_file(&runs[0]), named_file(&runs[1]));
    for run in &runs {
        assert!(Path::new(named_file(run)).starts_with("agr-recordings"));
        assert_eq!(sandbox.summary(named_file(run)).messages.received, 3);
        assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("", 1));
    }
}

#[test]
fn off_writes_nothing_and_can_still_print_the_summary() {
    let sandbox = Sandbox::new();
    let off = [("AGR_RECORD", "off")];
    assert_eq!(sandbox.run("return", &off).stderr, "");
    let run = sandbox.run("summary", &off);
    let says_received = |line: &str| line.split_whitespace().eq(["received", "3"]);
    assert!(run.stderr.lines().any(says_received), "{}", run.stderr);
    assert_eq!(fs::read_dir(&sandbox.0).unwrap().count(), 0);
}

#[test]
fn an_existing_file_is_kept_and_the_run_goes_beside_it() {
    let sandbox = Sandbox::new();
    for taken in ["run.agr", "run-2.agr"] {
        fs::write(sandbox.path(taken), "precious").unwrap();
    }
    let run = sandbox.run("return", &[TO_RUN_AGR]);
    assert!(run.stderr.contains("run.agr exists"), "{}", run.stderr);
    assert_eq!(named_file(&run), "run-3.agr");
    assert!(sandbox.summary("run-3.agr").complete);
    assert_eq!(fs::read(sandbox.path("run.agr")).unwrap(), b"precious");
}

#[test]
fn a_path_that_cannot_be_made_does_not_stop_the_program() {
    let nowhere = [("AGR_RECORD", "missing/run.agr")];
    let sandbox = Sandbox::new();
    let run = sandbox.run("return", &nowhere);
    assert!(run.stderr.contains("cannot write missing/run.agr"));
    assert!(sandbox.summary(named_file(&run)).complete);

    let sandbox = Sandbox::new();
    fs::write(sandbox.path("agr-recordings"), "").unwrap();
    let run = sandbox.run("return", &nowhere);
    assert_eq!(run.code, Some(0));
    assert!(run.stderr.contains("this run is not recorded"));
}

#[test]
fn a_closed_stderr_harms_nothing() {
    let sandbox = Sandbox::new();
    let (_, unread) = std::io::pipe().unwrap();
    let mut command = sandbox.command("summary", &[TO_RUN_AGR]);
    assert!(command.stderr(unread).status().unwrap().success());
    assert!(sandbox.summary("run.agr").complete);
}

#[test]
fn fmt_init_keeps_its_console_and_the_recording_says_what_it_missed() {
    for (level, shows_event) in [("info", true), ("off", false)] {
        let sandbox = Sandbox::new();
        let run = sandbox.run("fmt_init", &[TO_RUN_AGR, ("RUST_LOG", level)]);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        assert_eq!(run.stdout.contains("talking"), shows_event);
        let summary = sandbox.summary("run.agr");
        assert_eq!(summary.records, WOVEN_RECORDS);
        assert!(summary.complete && summary.notices.events_unseen);
    }
}

#[test]
fn a_global_filter_hides_no_woven_record_and_the_console_is_the_same() {
    for (level, events) in [
        ("off", 0),
        ("warn", 0),
        ("hosts=info", 3),
        ("hosts=trace", 3),
    ] {
        let (with, without) = (Sandbox::new(), Sandbox::new());
        let filter = [("RUST_LOG", level)];
        let run = with.run("global_filter", &filter);
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
        // Each layer formats the event, and each time its `Debug` impl logs another.
        assert_eq!(with.summary("run.agr").records, WOVEN_RECORDS + events);
        let console = |run: &Run| -> Vec<String> {
            let lines = run.stdout.lines().map(str::to_owned);
            lines.filter(|line| !line.contains("formatting")).collect()
        };
        let alone = without.run("global_filter_alone", &filter);
        assert_eq!(console(&run), console(&alone), "{level}");
        assert_eq!(console(&run).is_empty(), events == 0);
    }
}

#[test]
fn a_views_own_actions_are_not_recorded() {
    for host in ["busy_view", "busy_view_from_spans"] {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.run(host, &[]).code, Some(0));
        assert_eq!(sandbox.summary("run.agr").records, WOVEN_RECORDS + 2);
    }
}
