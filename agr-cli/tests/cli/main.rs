//! Runs the real `agr` on recordings of the real kernel.

mod awkward;
mod diagram;
mod errors;
mod harness;
mod queries;
mod shop;
mod sites;
mod verify;
mod web;
