//! Makes recordings, and runs `agr` on them.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::{fs, thread};

use agr_core::Kernel;
use agr_monitor::Monitor;
use serde_json::Value;
use tempfile::TempDir;
use tracing_subscriber::layer::SubscriberExt;

/// Every query, in each form other than `--json`.
pub const QUERIES: &[&str] = &[
    "summary",
    "agents",
    "groups",
    "messages",
    "log",
    "state",
    "sites",
    "graph",
    "graph --by role",
];
pub const DRAWINGS: &[&str] = &["graph --format dot", "graph --format mermaid"];

/// A file, which lasts as long as this does.
pub struct File {
    pub path: PathBuf,
    _directory: TempDir,
}

/// How a run of `agr` ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

pub fn agr() -> Command {
    let mut agr = Command::new(env!("CARGO_BIN_EXE_agr"));
    agr.env_remove("NO_COLOR")
        .env_remove("CLICOLOR")
        .env_remove("CLICOLOR_FORCE");
    agr
}

impl File {
    pub fn absent() -> Self {
        let directory = TempDir::new().unwrap();
        Self {
            path: directory.path().join("run.agr"),
            _directory: directory,
        }
    }

    pub fn holding(bytes: &[u8]) -> Self {
        let file = Self::absent();
        fs::write(&file.path, bytes).unwrap();
        file
    }

    /// Records what `host` does with a kernel on a paused clock.
    pub fn recording(host: impl AsyncFnOnce(Kernel, &Monitor)) -> Self {
        let file = Self::absent();
        let monitor = Monitor::builder().record(&file.path).start().unwrap();
        {
            let _attached = monitor.attach();
            let _subscribed = tracing::subscriber::set_default(
                tracing_subscriber::registry().with(monitor.layer()),
            );
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_time()
                .start_paused(true)
                .build();
            runtime
                .unwrap()
                .block_on(async { host(Kernel::new(), &monitor).await });
        }
        monitor.finish().unwrap();
        file
    }

    pub fn bytes(&self) -> Vec<u8> {
        fs::read(&self.path).unwrap()
    }

    /// `agr WORDS FILE`.
    pub fn command(&self, words: &str) -> Command {
        let mut agr = agr();
        agr.args(words.split_whitespace()).arg(&self.path);
        agr
    }

    pub fn run(&self, words: &str) -> Ran {
        self.command(words).output().unwrap().into()
    }

    /// The output of a command that must succeed.
    pub fn text(&self, words: &str) -> String {
        let ran = self.run(words);
        assert_eq!(ran.status, Some(0), "agr {words}: {}", ran.err);
        ran.out
    }

    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{words} --json"))).unwrap()
    }

    /// Some fields of each row, as text; unset ones are left out.
    pub fn fields(&self, words: &str, names: &[&str]) -> Vec<String> {
        let line = |row: &Value| {
            let values = names
                .iter()
                .map(|name| &row[name])
                .filter(|value| !value.is_null());
            values
                .map(Value::to_string)
                .collect::<Vec<_>>()
                .join(" ")
                .replace('"', "")
        };
        self.json(words)
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    /// The output of every command, in every form.
    pub fn all_outputs(&self) -> impl Iterator<Item = (String, Ran)> {
        let both = QUERIES
            .iter()
            .chain(&["verify"])
            .flat_map(|words| [words.to_string(), format!("{words} --json")]);
        both.chain(DRAWINGS.iter().map(ToString::to_string))
            .map(|words| {
                let ran = self.run(&words);
                (words, ran)
            })
    }
}

/// What another program, which must succeed, makes of `input`.
pub fn pipe(input: &str, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    let ran: Ran = thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap().into()
    });
    assert_eq!(ran.status, Some(0), "{program}: {}\n{input}", ran.err);
    ran.out
}
