//! What the attributes expand to. It is `agr_core::__private`, and no part of the API.

mod activity;
mod advice;
mod field;
mod primitive;
mod verdict;

pub use super::site::Listed;
pub use activity::ActivityPlan;
pub use advice::{Blocking, Deferred, Driven, Plan, Running, conclude, failing, never, run, tried};
pub use agr_macros::actor_method;
pub use field::set_field;
pub use inventory::submit;
pub use primitive::PrimitivePlan;
pub use verdict::{Verdict, probe, probe_owned};
