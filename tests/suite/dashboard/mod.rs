//! The dashboard and the report: over plain HTTP, from a whole program, and in Chromium.

mod browser;
mod guards;
mod hosts;
mod http;
mod live;
mod market;
mod screens;
