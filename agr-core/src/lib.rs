//! The vocabulary of agr, its attributes and, behind `runtime`, an Agent/Group/Role kernel on tokio.

// Lets the attributes, which name this crate by its absolute path, weave the kernel too.
extern crate self as agr_core;

pub mod aspect;
mod id;
mod kind;
mod message;
mod name;
pub mod organization;
mod outcome;
pub mod prelude;
mod record;
#[cfg(feature = "runtime")]
mod runtime;
#[cfg(feature = "tokio")]
pub mod sync;
mod unseen;
pub mod weave;

pub use agr_macros::{Message, action, agent, aspect, pointcut};
pub use id::{AgentId, KernelId, MessageId};
pub use kind::{Family, Kind, Origin, Via};
pub use message::Message;
pub use name::{Group, Name, Role};
pub use outcome::{Outcome, Refusal};
pub use record::{OwnedRecord, Record, TEXT_LIMIT_BYTES, Text};
#[cfg(feature = "runtime")]
pub use runtime::*;
pub use unseen::Unseen;
pub use weave::foreign::Stamp;
#[doc(hidden)]
pub use weave::support as __private;
