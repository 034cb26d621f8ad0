//! agr on the real kameo, ractor, actix and tokio, and on a home-made platform.

#[cfg(feature = "monitor")]
mod actix_actors;
#[cfg(feature = "monitor")]
mod channels;
#[cfg(feature = "monitor")]
mod harness;
#[cfg(feature = "monitor")]
mod kameo_actors;
mod programs;
#[cfg(feature = "monitor")]
mod ractor_actors;
#[cfg(feature = "monitor")]
mod scenario;
