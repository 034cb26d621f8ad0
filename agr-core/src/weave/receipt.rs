//! Keeps the span of a received message open while its agent handles it.
//!
//! That span is a root, so a trace covers one message rather than an agent's whole life. The agent's
//! phase owns it between polls, and lends it to the thread during each.

use std::cell::Cell;

use tracing::Span;
use tracing::span::EnteredSpan;

use super::Scope;
use crate::AgentId;

/// The phase that the thread is polling.
struct Holder {
    agent: AgentId,
    receipt: Option<EnteredSpan>,
}

thread_local!(static HOLDER: Cell<Option<Holder>> = const { Cell::new(None) });

fn replace(holder: Option<Holder>) -> Option<Holder> {
    HOLDER.try_with(|slot| slot.replace(holder)).ok().flatten()
}

/// Runs one poll of a phase within `receipt`, and returns the receipt that is open after it.
#[inline]
pub(super) fn holding<T>(receipt: Option<Span>, poll: impl FnOnce() -> T) -> (T, Option<Span>) {
    struct Restore(Option<Holder>);

    impl Drop for Restore {
        fn drop(&mut self) {
            replace(self.0.take());
        }
    }

    let holder = Holder {
        agent: Scope::current().agent,
        receipt: receipt.map(Span::entered),
    };
    let _outer = Restore(replace(Some(holder)));
    let polled = poll();
    (
        polled,
        replace(None)
            .and_then(|holder| holder.receipt)
            .map(EnteredSpan::exit),
    )
}

/// Ends `agent`'s last receipt and starts the one that `open` makes. Outside a phase of that agent,
/// the span closes at once.
pub(super) fn start(agent: AgentId, open: impl FnOnce() -> Span) {
    // Out of its slot meanwhile, since a subscriber may run woven code.
    let mut holder = replace(None);
    match &mut holder {
        Some(holder) if holder.agent == agent => {
            holder.receipt = None;
            holder.receipt = Some(open())
                .filter(|span| !span.is_disabled())
                .map(Span::entered);
        }
        _ => drop(open()),
    }
    replace(holder);
}
