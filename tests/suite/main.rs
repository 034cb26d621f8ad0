//! The one test binary for everything that crosses crates: one module per subject.
mod hosting;
mod layers;

mod examples;
mod kernel;
mod programs;
mod random_societies;
mod replay;
