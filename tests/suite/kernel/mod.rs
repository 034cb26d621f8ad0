//! The kernel through its public API, in all that MaDKit's scripts do not reach.

#[macro_use]
pub mod support;

mod backpressure;
mod groups;
mod hand_off;
mod launching;
mod limits;
mod organization_model;
mod requests;
mod stopping;
mod waits;
