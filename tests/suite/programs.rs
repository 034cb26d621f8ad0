//! Builds and runs whole programs with cargo, as a user would.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Fails the test, showing the program's complaint, unless it succeeds.
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    // Build scripts watch these, so leaving the test's own values in would rebuild everything.
    let inherited = std::env::vars().map(|(name, _)| name);
    for name in inherited
        .filter(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    cargo
}

/// The example's executable, up to date.
pub fn build_example(name: &str, options: &[&str]) -> PathBuf {
    let mut build = cargo();
    build
        .current_dir(root())
        .args(["build", "--message-format=json", "--example", name])
        .args(options);
    let messages = stdout_of(&mut build);
    let mut messages = messages
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    messages
        .find_map(|message| Some(message["executable"].as_str()?.into()))
        .unwrap()
}

/// `cargo run` in a new crate outside the workspace. `ROOT` in `dependencies` is the checkout.
pub fn scratch_crate(name: &str, dependencies: &str, main: &str) -> Command {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch");
    let folder = scratch.join(name);
    std::fs::create_dir_all(folder.join("src")).unwrap();
    let dependencies =
        dependencies.replace("ROOT", &root().display().to_string().replace('\\', "/"));
    let manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n[dependencies]\n{dependencies}"
    );
    std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    std::fs::write(folder.join("src/main.rs"), main).unwrap();
    std::fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut run = cargo();
    run.current_dir(folder)
        .env("CARGO_TARGET_DIR", scratch.join("target"))
        .args(["run", "--quiet"]);
    run
}
