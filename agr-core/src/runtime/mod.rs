//! The Agent/Group/Role kernel on tokio, modelled on MaDKit.
//!
//! Every primitive carries `#[pointcut]` and commits its records as any other platform would.

mod cell;
mod context;
mod handoff;
mod kernel;
mod life;
mod mail;
mod org;
mod publish;

pub use cell::AgentHandle;
pub use context::{Caller, Context};
pub use kernel::{Kernel, KernelBuilder, run};
pub use life::{
    Agent, Death, Error, KillError, Launch, LaunchError, LaunchManyError, Result, Shutdown,
};
pub use mail::{Delivered, Mail, Recipient, Replies, Request, RequestError, SendError, To};
pub use org::{Address, Applicant};
