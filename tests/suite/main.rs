//! The one test binary for everything that crosses crates: one module per subject.
mod hosting;
mod layers;

mod kernel;
mod examples;
mod programs;
mod replay;
mod random_societies;
