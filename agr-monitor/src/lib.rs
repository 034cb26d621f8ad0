//! Records what a society of agents did, and turns it into graphs, statistics and logs.

pub mod archive;
mod capture;
#[cfg(feature = "dashboard")]
pub mod dashboard;
mod entry;
pub mod picture;
pub mod recording;
pub mod render;
mod society;
pub mod testing;
pub mod views;

pub use agr_macros::{main, test};
pub use capture::*;
pub use entry::{Entry, Fold, Notice, Place, Shape};
pub use society::*;
