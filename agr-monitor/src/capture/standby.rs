//! The subscriber of `#[agr_monitor::main]`, set as late as can be so that the program may set its own.
//!
//! It is due at the first woven launch, or at the first span of kameo or ractor. With no subscriber
//! such a span is never made, but its call site is shown to every `Dispatch` that exists, even one
//! that is nobody's default. A lookout of that kind sets ours, just in time for the span.

use agr_core::Unseen;
use agr_core::weave::Sink;
use parking_lot::Mutex;
use tracing::level_filters::LevelFilter;
use tracing::subscriber::{Interest, NoSubscriber};
use tracing::{Dispatch, Event, Metadata, Subscriber, dispatcher, span};
use tracing_subscriber::Registry;
use tracing_subscriber::layer::SubscriberExt;

use super::hub::Hub;
use super::{frameworks, layer, route};

/// Ours and the lookout. Ours is made beforehand, as none can be while a call site registers.
static WAITING: Mutex<Option<[Dispatch; 2]>> = Mutex::new(None);

pub(super) fn start(hub: &'static Hub) {
    let ours = Dispatch::new(Registry::default().with(layer::new(hub)));
    let lookout = Dispatch::new(Lookout {
        hub,
        ours: ours.clone(),
    });
    *WAITING.lock() = Some([ours, lookout]);
}

/// Sets our subscriber unless the program has one, and stops looking out.
pub(super) fn settle() {
    let mut waiting = WAITING.lock();
    let Some([ours, lookout]) = waiting.take() else {
        return;
    };
    // Under the lock, so that another thread's first launch waits for it.
    subscribe_if_nobody_has(ours);
    drop((lookout, waiting));
    tracing::callsite::rebuild_interest_cache();
}

fn subscribe_if_nobody_has(ours: Dispatch) {
    if dispatcher::get_default(Dispatch::is::<NoSubscriber>) {
        // Losing a race to the program's own subscriber is as good as coming second.
        let _ = dispatcher::set_global_default(ours);
    }
}

struct Lookout {
    hub: &'static Hub,
    ours: Dispatch,
}

impl Subscriber for Lookout {
    fn register_callsite(&self, site: &'static Metadata<'static>) -> Interest {
        if frameworks::Part::of(site).is_some() {
            subscribe_if_nobody_has(self.ours.clone());
            if !route::reaches(self.hub) {
                self.hub.unseen(Unseen::Spans);
            }
        }
        Interest::never()
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::INFO)
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        false
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
