//! The way from woven code to the views and the recording.
//!
//! A thread hands a record to the monitor's `hub`, which stamps it (`clock`) and writes it to the
//! thread's `lane`, a ring of `slot`s. The `collector` thread reads each ring through a `tap`,
//! `merge`s them in causal order, feeds the `live` views, and passes blocks to the `disk` thread.
//! Spans and events come in through the `layer`.

mod builder;
mod cache;
mod clock;
mod collector;
mod disk;
mod error;
mod event;
mod frameworks;
mod hub;
mod lane;
mod layer;
mod live;
mod merge;
mod monitor;
mod probe;
mod program;
mod pulse;
mod route;
mod settings;
mod slot;
mod standby;
mod tap;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::io::Write;

pub use builder::MonitorBuilder;
pub use error::MonitorError;
pub use live::Live;
pub use monitor::{AttachGuard, Monitor};
pub use settings::Pressure;

/// Support for `#[agr_monitor::main]`.
#[doc(hidden)]
pub mod __private {
    pub use super::program::{MainGuard, start_main};
}

/// Tells the operator, in one write. Unlike `eprintln!`, it does not panic if stderr is closed.
pub(crate) fn say(news: impl Display) {
    let _ = std::io::stderr().write_all(format!("agr: {news}\n").as_bytes());
}
