//! The other runtimes and recorders, each in its fastest ordinary form: its own tracing off, and
//! mailboxes unbounded.

pub mod actix;
pub mod dial9;
pub mod kameo;
pub mod opentelemetry;
pub mod ractor;
pub mod tokio;
pub mod xtra;
