//! The one test binary for everything that crosses crates: one module per subject.

mod alone;
mod aspects;
mod dashboard;
mod examples;
mod golden;
mod hosting;
mod kernel;
mod layers;
mod programs;
mod random_societies;
mod replay;
mod sites;
mod testing;
mod users_crates;
