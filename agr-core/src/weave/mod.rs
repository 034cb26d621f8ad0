//! What woven code calls, and what a platform or a monitor plugs into.
//!
//! A [`JoinPoint`] is one call of a woven function. It commits [`Record`](crate::Record)s, each of
//! which goes to a [`Sink`] and, if a subscriber wants it, into a span. The [`Scope`] of the
//! thread says which agent is running.

#[doc(hidden)]
pub mod foreign;
mod join_point;
mod receipt;
mod scope;
mod sink;
pub(crate) mod site;
#[doc(hidden)]
pub mod support;

pub use join_point::JoinPoint;
pub use scope::{Observer, Scope, ScopeGuard};
pub use sink::{Sink, set_process_sink};
pub use site::Site;

use crate::Family;

/// Whether this build weaves anything in.
pub const WOVEN: bool = Family::Lifecycle.is_woven()
    || Family::Messaging.is_woven()
    || Family::Organization.is_woven()
    || Family::Action.is_woven();
