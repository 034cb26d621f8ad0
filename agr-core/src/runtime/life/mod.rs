//! The life cycle: launching, running, killing and shutting down.

mod agent;
mod kill;
mod launch;
mod shutdown;
mod task;

use std::sync::Arc;

use slab::Slab;

pub use agent::{Agent, Death, Error, Result};
pub use kill::KillError;
pub use launch::{Launch, LaunchError, LaunchManyError};
pub use shutdown::Shutdown;

use super::cell::Cell;

/// A kernel's living agents.
#[derive(Default)]
pub(super) struct Roster {
    agents: Slab<Arc<Cell>>,
    started: bool,
    shutting_down: bool,
    first_crash: Option<Death>,
}
