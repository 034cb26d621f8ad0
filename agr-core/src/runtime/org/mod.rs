//! The organisation as agents use it: primitives over the shared state machine.

mod address;
mod primitives;
mod queries;
mod registry;

pub use address::Address;
pub use primitives::Applicant;
pub(super) use registry::{Registry, State};
