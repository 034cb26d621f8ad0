//! What most agent code needs: `use agr_core::prelude::*;`.

#[cfg(feature = "runtime")]
pub use crate::{
    Address, Agent, AgentHandle, Context, Kernel, Mail, RequestError, Result, Shutdown,
};
pub use crate::{Group, Message, Refusal, Role, action, agent};
