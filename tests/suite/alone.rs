//! Runs a test in a process of its own, for what is global to one: aspects, stderr, memory.

use std::process::{Command, Output};

const CHILD: &str = "AGR_TEST_ALONE";

/// Has a new process run the calling test, where this calls `body` and gives `None`.
pub fn in_child(body: impl FnOnce()) -> Option<Output> {
    if std::env::var_os(CHILD).is_some() {
        body();
        return None;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args([
        "--exact",
        "--nocapture",
        std::thread::current().name().unwrap(),
    ]);
    let output = child
        .env(CHILD, "1")
        .env("RUST_BACKTRACE", "0")
        .output()
        .unwrap();
    assert!(output.stdout.starts_with(b"\nrunning 1 test"), "{output:?}");
    Some(output)
}

/// The same for a `body` that must pass. It gives the child's stderr.
pub fn alone(body: impl FnOnce()) -> Option<String> {
    let output = in_child(body)?;
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    Some(stderr)
}
