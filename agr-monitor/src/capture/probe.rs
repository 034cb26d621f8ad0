//! Finds out whether a subscriber's filters keep events from all its layers, ours among them.

use tracing::callsite::{DefaultCallsite, Identifier};
use tracing::field::FieldSet;
use tracing::level_filters::STATIC_MAX_LEVEL;
use tracing::metadata::Kind;
use tracing::{Dispatch, Level, Metadata};

static SITE: DefaultCallsite = DefaultCallsite::new(&ANY_EVENT);
/// Never logged. No filter names its target, so it stands for any library that an agent may call.
static ANY_EVENT: Metadata<'static> = Metadata::new(
    "event",
    "(any)",
    Level::INFO,
    None,
    None,
    None,
    FieldSet::new(&[], Identifier(&SITE)),
    Kind::EVENT,
);

/// Whether events at `INFO` are turned away before they reach a layer that wants them.
pub(super) fn hides_info(subscriber: &Dispatch) -> bool {
    STATIC_MAX_LEVEL < Level::INFO || subscriber.register_callsite(&ANY_EVENT).is_never()
}
