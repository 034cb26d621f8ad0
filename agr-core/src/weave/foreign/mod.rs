//! Weaving on platforms that are not ours: tokio's tasks and channels, kameo, ractor and actix.
//!
//! None of them says at a send which agent will take the message. So a message carries its
//! `source`, and its send is recorded with its receipt, when both ends are known. The `actor`s are
//! shared by the attributes (`hook`) and by the monitor's reader of the frameworks' own spans, which
//! is how the two never count anything twice.

mod actor;
mod carry;
mod hook;
mod letter;
mod source;
mod task;

pub use actor::{Actor, Framework, Offer};
pub use carry::{CARRIER_TARGET, carried, carrier, senders_follow_spans};
pub use hook::{Hook, Step, WovenActor, enter_context, require_woven};
pub use letter::{Letter, Opener, announce_handler, may_have_handler, short_type};
pub use source::{Source, Stamp};
pub use task::Task;

use super::join_point::may_be_traced;
use super::{JoinPoint, Observer, sink};
use crate::{Kind, Record, Unseen};

/// Whether anyone may be listening for records of `kind`.
#[inline(always)]
pub(crate) fn is_heard(kind: Kind) -> bool {
    kind.family().is_woven() && (sink::any() || may_be_traced(kind))
}

/// `observer`, with the sink that a new agent is to keep on whatever thread it runs.
fn settled(observer: Observer) -> Observer {
    let sink = observer.sink();
    sink.map_or(observer, |sink| {
        observer.with_sink(sink.for_kernel().unwrap_or(sink))
    })
}

/// Whether anyone may be listening for anything that an agent does.
#[inline(always)]
fn is_anything_heard() -> bool {
    is_heard(Kind::Launch) || is_heard(Kind::Send) || is_heard(Kind::Action)
}

/// Commits a record, if its family is woven.
#[inline]
pub fn emit(record: &Record<'_>, observer: &Observer) {
    // The constant keeps the spans out of even a debug build.
    if super::WOVEN && is_heard(record.kind) {
        JoinPoint::emit(record, observer);
    }
}

/// Tells the monitor what the platform keeps from it.
pub fn report(unseen: Unseen, observer: &Observer) {
    if is_heard(Kind::Send)
        && let Some(sink) = observer.sink()
    {
        sink.unseen(unseen);
    }
}
