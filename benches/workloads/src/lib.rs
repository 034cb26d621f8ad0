//! What every contender must do, written once.
//!
//! A [`Contender`] supplies agents and the ways to reach them. [`measure`] sets a [`Job`] up, times
//! it and checks its results.

mod agents;
mod contender;
mod job;
mod measure;
mod part;

pub use agents::{Counter, Link, Payload, Relay, Token};
pub use contender::{Contender, Recorder, Unrecorded};
pub use job::{Job, Name, Sample, Work, Workload};
pub use measure::{measure, measure_on_tokio, runtime};
pub use part::Part;
