//! What another platform kept from the monitor, and what to do about it.

use agr_core::Unseen;

use crate::views::Notices;

/// A sentence for each thing that is missing from the run's messages.
pub(super) fn remarks(notices: &Notices) -> impl Iterator<Item = &'static str> {
    let has = |what| notices.unseen.contains(&what);
    notices.unseen.iter().filter_map(move |what| match what {
        Unseen::Spans => Some(
            "the spans of kameo or ractor did not reach the monitor, so actors, messages or senders are missing. \
             Add `monitor.layer()` to your subscriber, put log filters on your own layers only, \
             and keep kameo's feature `tracing` on",
        ),
        Unseen::Senders if !has(Unseen::Spans) => Some(
            "some messages name no sender. Give them a field of type `agr_core::Stamp` and derive `agr_core::Message`; \
             or turn ractor's feature `message_span_propogation` on, or kameo's `otel` off",
        ),
        Unseen::Counts => Some(
            "ractor's spans say which actors wrote to which, if its feature `message_span_propogation` is on, \
             but not how often, nor what the host sent. Put `#[agent]` on each `impl Actor` to count messages",
        ),
        Unseen::Undelivered if !has(Unseen::Counts) => Some(
            "on this platform a message is recorded when it is taken, so mail that is still waiting is not counted; \
             nor, on kameo, ractor and actix, are replies and mail that never arrived",
        ),
        _ => None,
    })
}

/// Why a run may have no messages, unless a [remark](remarks) says so.
pub(super) fn why_empty(notices: &Notices) -> Option<&'static str> {
    if remarks(notices).next().is_some() || !notices.not_woven.is_empty() {
        None
    } else if notices.unseen.contains(&Unseen::Filtered) {
        Some(
            "A filter on the whole subscriber, or a `max_level_*` feature of tracing, hides the spans of kameo and ractor. \
             Put the filter on your own layer: `fmt::layer().with_filter(..)`",
        )
    } else {
        Some(
            "If you expected some, start the monitor before the agents, and see that they have `#[agent]`; \
             kameo needs its feature `tracing`, and kameo and ractor need `#[agr_monitor::main]` or `monitor.layer()`",
        )
    }
}
