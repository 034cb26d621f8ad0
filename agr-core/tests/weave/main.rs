//! The attributes, as a user meets them. Run with and without `--features monitor`.

// Woven code must add no warning, even here.
#![deny(warnings, clippy::pedantic)]

mod actions;
mod aspects;
mod entry_point;
mod harness;
mod messages;
mod pointcuts;
mod reference;
mod spans;
mod twins_async;
mod twins_sync;
