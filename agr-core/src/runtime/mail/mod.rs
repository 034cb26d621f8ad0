//! Messaging: addressing, sending, waiting for replies, and reading.

mod alarm;
mod envelope;
mod inbox;
mod mailbox;
mod payload;
mod pending;
mod pool;
mod post;
mod receive;
mod request;
mod route;
mod send;
mod waits;

pub(super) use alarm::{Alarm, deadline_after};
pub use envelope::Mail;
pub(super) use inbox::Inbox;
pub(super) use mailbox::Mailbox;
pub use request::{Replies, Request, RequestError};
pub(super) use route::Routes;
pub use route::{Recipient, To};
pub use send::{Delivered, SendError};
