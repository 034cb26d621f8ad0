//! Finds out whether a subscriber's filters keep events from all its layers, ours among them.

use tracing::callsite::{DefaultCallsite, Identifier};
use tracing::field::FieldSet;
use tracing::level_filters::STATIC_MAX_LEVEL;
use tracing::metadata::Kind;
use tracing::{Dispatch, Level, Metadata};

/// A call site at `INFO` that is never reached.
macro_rules! site {
    ($target:literal, $name:literal, $kind:ident) => {{
        static SITE: DefaultCallsite = DefaultCallsite::new(&METADATA);
        static METADATA: Metadata<'static> = Metadata::new(
            $name,
            $target,
            Level::INFO,
            None,
            None,
            None,
            FieldSet::new(&[], Identifier(&SITE)),
            Kind::$kind,
        );
        &METADATA
    }};
}

fn hides(subscriber: &Dispatch, site: &'static Metadata<'static>) -> bool {
    STATIC_MAX_LEVEL < Level::INFO || subscriber.register_callsite(site).is_never()
}

/// Whether events at `INFO` are turned away before they reach a layer that wants them.
pub(super) fn hides_info(subscriber: &Dispatch) -> bool {
    // No filter names this target, so it stands for any library that an agent may call.
    hides(subscriber, site!("(any)", "event", EVENT))
}

/// Whether the spans of kameo or ractor are.
pub(super) fn hides_frameworks(subscriber: &Dispatch) -> bool {
    hides(
        subscriber,
        site!("kameo::actor::kind", "actor.handle_message", SPAN),
    ) || hides(subscriber, site!("ractor::actor", "Actor", SPAN))
}
