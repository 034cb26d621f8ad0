//! The monitor that `#[agr_monitor::main]` starts with a program.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io, process};

use agr_core::weave::WOVEN;

use super::{Monitor, MonitorBuilder, MonitorError, say};
use crate::render::{self, Screen};

const DEFAULT_DIRECTORY: &str = "agr-recordings";
/// How many numbered names to try beside one that is taken.
const OTHER_NAMES: u32 = 10_000;

/// Finishes the program's monitor when it drops.
#[must_use = "the monitor finishes when this guard drops"]
pub struct MainGuard {
    /// Opaque, so that a program with nothing woven does not even link the code that drops it.
    _program: Option<Box<dyn Any + Send>>,
}

/// Starts the program's monitor as `AGR_RECORD` and `AGR_DASHBOARD` say. Nothing that goes wrong stops the program.
#[inline(always)]
pub fn start_main(summary: bool) -> MainGuard {
    MainGuard {
        _program: if WOVEN { start(summary) } else { None },
    }
}

fn start(prints_summary: bool) -> Option<Box<dyn Any + Send>> {
    let recording = match env::var_os("AGR_RECORD").filter(|value| !value.is_empty()) {
        Some(value) if value.eq_ignore_ascii_case("off") => None,
        Some(path) => record_to(Path::new(&path)).or_else(record_by_default),
        None => record_by_default(),
    };
    let dashboard = start_dashboard(recording.as_ref());
    let monitor = match recording {
        Some(monitor) => monitor,
        None if prints_summary => builder().start().map_err(say).ok()?,
        None => return None,
    };
    monitor.install();
    super::standby::start(monitor.link.hub);
    Some(Box::new(Program {
        monitor: Some(monitor),
        prints_summary,
        _dashboard: dashboard,
    }))
}

fn start_dashboard(monitor: Option<&Monitor>) -> Option<Box<dyn Any + Send>> {
    let asked = env::var_os("AGR_DASHBOARD").filter(|value| !value.is_empty());
    let asked = asked.as_ref().map(|value| value.to_string_lossy());
    match (monitor, asked.as_deref()) {
        (_, Some(value)) if value.eq_ignore_ascii_case("off") => None,
        #[cfg(feature = "dashboard")]
        (Some(monitor), address) => {
            let mut dashboard = monitor.dashboard(address).map_err(say);
            if dashboard.is_err() && address.is_some() {
                dashboard = monitor.dashboard(None).map_err(say);
            }
            let dashboard = dashboard.ok()?;
            say(format_args!("dashboard at {}", dashboard.url()));
            Some(Box::new(dashboard))
        }
        (_, None) => None,
        (_, Some(_)) => {
            say(match cfg!(feature = "dashboard") {
                true => {
                    "no dashboard: it reads the recording, and this run has none (see AGR_RECORD)"
                }
                false => "no dashboard: agr-monitor was built without its `dashboard` feature",
            });
            None
        }
    }
}

fn builder() -> MonitorBuilder {
    let mut builder = Monitor::builder();
    builder.settings.subscribes_late = true;
    builder
}

fn record_by_default() -> Option<Monitor> {
    let executable = env::current_exe().unwrap_or_default();
    let program = executable.file_stem().unwrap_or("program".as_ref());
    // Colons are not allowed in every file system.
    let time = humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH));
    let time = time.to_string().replace([':', '-'], "");
    let name = format!("{}-{time}-{}.agr", program.display(), process::id());
    let monitor = match fs::create_dir_all(DEFAULT_DIRECTORY) {
        Ok(()) => record_to(&Path::new(DEFAULT_DIRECTORY).join(name)),
        Err(error) => {
            say(format_args!("cannot make {DEFAULT_DIRECTORY}: {error}"));
            None
        }
    };
    if monitor.is_none() {
        say("this run is not recorded; set AGR_RECORD to a path that can be written");
    }
    monitor
}

/// Records to `path` or, if that is taken, to the first free numbered name beside it.
fn record_to(path: &Path) -> Option<Monitor> {
    let others = (2..OTHER_NAMES).map(|number| numbered(path, number));
    for candidate in std::iter::once(path.to_owned()).chain(others) {
        match builder().record(&candidate).start() {
            Ok(monitor) => {
                say(format_args!("recording to {}", candidate.display()));
                return Some(monitor);
            }
            Err(MonitorError::Exists(_)) if candidate != path => {}
            Err(error @ MonitorError::Exists(_)) if path.is_file() => say(error),
            Err(error) => {
                say(error);
                break;
            }
        }
    }
    None
}

fn numbered(path: &Path, number: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}"));
    let extension = path.extension().unwrap_or_default();
    path.with_file_name(name).with_added_extension(extension)
}

struct Program {
    monitor: Option<Monitor>,
    prints_summary: bool,
    _dashboard: Option<Box<dyn Any + Send>>,
}

impl Drop for Program {
    fn drop(&mut self) {
        match self.monitor.take().map(Monitor::finish) {
            Some(Ok(summary)) if self.prints_summary => {
                let _ = render::summary(&mut io::stderr().lock(), &summary, Screen::default());
            }
            Some(Err(error)) => say(error),
            _ => {}
        }
    }
}
