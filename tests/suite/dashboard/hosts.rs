//! The dashboard that `#[agr_monitor::main]` starts.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Command, Stdio};

use agr_monitor::recording::Recording;
use tempfile::TempDir;

use super::http::Site;
use crate::programs::build_example;

const ANNOUNCEMENT: &str = "agr: dashboard at ";

fn stderr_with(record: &str, dashboard: &str) -> String {
    let folder = TempDir::new().unwrap();
    let mut host = Command::new(env!("CARGO_BIN_EXE_hosts"));
    host.current_dir(&folder)
        .env("AGR_RECORD", record)
        .env("AGR_DASHBOARD", dashboard);
    let output = host.output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_address_is_printed_unless_it_is_off() {
    let said = stderr_with("run.agr", "");
    assert!(
        said.contains("agr: dashboard at http://127.0.0.1:"),
        "{said}"
    );
    assert!(!stderr_with("run.agr", "off").contains("dashboard"));
    assert!(stderr_with("off", "0").contains("no dashboard: it reads the recording"));
}

#[test]
fn a_busy_port_or_a_bad_address_is_reported_and_another_is_used() {
    let busy = TcpListener::bind("127.0.0.1:0").unwrap();
    let busy = busy.local_addr().unwrap().to_string();
    for (address, complaint) in [
        (busy.as_str(), "cannot listen on"),
        ("yes", "is not an address"),
    ] {
        let said = stderr_with("run.agr", address);
        assert!(
            said.contains(complaint) && said.contains(ANNOUNCEMENT),
            "{said}"
        );
    }
}

#[test]
#[ignore = "needs script, for a terminal (Debian: bsdutils)"]
fn on_a_terminal_the_travel_agency_serves_until_ctrl_c_and_then_seals() {
    let (folder, program) = (TempDir::new().unwrap(), build_example("travel_agency", &[]));
    let mut terminal = Command::new("script")
        .args([
            "--quiet",
            "--return",
            "--command",
            "exec \"$PROGRAM\"",
            "/dev/null",
        ])
        .current_dir(&folder)
        .env("PROGRAM", program)
        .envs([
            ("AGR_RECORD", "run.agr"),
            ("AGR_DASHBOARD", "0"),
            ("SHELL", "/bin/sh"),
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(terminal.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let url = lines
        .find_map(|line| Some(line.strip_prefix(ANNOUNCEMENT)?.to_owned()))
        .unwrap();
    assert!(lines.next().unwrap().contains("until Ctrl-C"));
    assert!(lines.next().unwrap().contains("bought"));
    assert!(Site::at(&url).get("agents").body.contains("Broker-1"));
    std::io::Write::write_all(terminal.stdin.as_mut().unwrap(), b"\x03").unwrap();
    assert!(lines.collect::<String>().contains("tickets sold"));
    assert!(terminal.wait().unwrap().success());
    assert!(
        Recording::open(folder.path().join("run.agr"))
            .unwrap()
            .verify()
            .unwrap()
            .is_intact()
    );
}
