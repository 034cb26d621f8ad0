//! The tracing layer: it collects agr's spans, whoever emits them, and the events that agents log.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use agr_core::weave::Scope;
use agr_core::{AgentId, Kind, Outcome, OwnedRecord};
use foldhash::HashMap;
use parking_lot::Mutex;
use tracing::level_filters::LevelFilter;
use tracing::{Dispatch, Event, Metadata, Subscriber, span};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use super::event::Logged;
use super::frameworks;
use super::hub::Hub;
use super::probe;
use super::route::{self, SubscriberId};
use super::settings::Settings;

pub(super) fn new<S>(hub: &'static Hub) -> impl Layer<S> + Send + Sync + use<S>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    let settings = hub.settings;
    // A filter of our own decides for this layer alone, and is asked once for each call site.
    let filter = filter_fn(move |site| wants(&settings, site))
        .with_max_level_hint(settings.event_level.max(LevelFilter::DEBUG));
    let layer = Collect {
        hub,
        subscriber: OnceLock::new(),
        open: Mutex::default(),
    };
    frameworks::layer(hub).and_then(layer.with_filter(filter))
}

fn wants(settings: &Settings, site: &Metadata<'_>) -> bool {
    if site.is_span() {
        *site.level() <= LevelFilter::DEBUG
            && OwnedRecord::for_span(site).is_some()
            && (settings.from_spans || !OwnedRecord::is_woven(site))
    } else {
        *site.level() <= settings.event_level
    }
}

struct Collect {
    hub: &'static Hub,
    subscriber: OnceLock<SubscriberId>,
    /// Spans whose outcome is still to come.
    open: Mutex<HashMap<span::Id, OwnedRecord>>,
}

impl Collect {
    /// Takes a span's record out, so that its values, which are user code, are read under no lock.
    fn take_open(&self, id: &span::Id) -> Option<OwnedRecord> {
        self.open.lock().remove(id)
    }

    fn keep_open(&self, id: &span::Id, record: OwnedRecord) {
        self.open.lock().insert(id.clone(), record);
    }
}

impl<S: Subscriber> Layer<S> for Collect {
    fn on_register_dispatch(&self, subscriber: &Dispatch) {
        if let Some(id) = SubscriberId::of(subscriber)
            && self.subscriber.set(id).is_ok()
        {
            route::add_layer(id, self.hub);
        }
        if self.hub.settings.event_level >= LevelFilter::INFO && probe::hides_info(subscriber) {
            self.hub.events_unseen.store(true, Relaxed);
        }
    }

    fn on_new_span(&self, span: &span::Attributes<'_>, id: &span::Id, _: Context<'_, S>) {
        let site = span.metadata();
        let Some(mut record) = OwnedRecord::for_span(site) else {
            return;
        };
        // Recording a view's own actions would feed the view for ever.
        if self.hub.is_closed() || record.kind == Kind::Action && self.hub.is_collecting_here() {
            return;
        }
        if site.fields().field("agent").is_none() {
            let scope = Scope::current();
            (record.agent, record.cause) = (scope.agent, scope.cause);
        }
        span.record(&mut record);
        if record.outcome != Outcome::Begun {
            self.hub.take(&record.as_record());
            return;
        }
        if record.kind.lasts() {
            self.hub.take(&record.as_record());
            // That was the arguments' text; the result's may follow.
            record.text = None;
        }
        self.keep_open(id, record);
    }

    fn on_record(&self, id: &span::Id, values: &span::Record<'_>, _: Context<'_, S>) {
        let Some(mut record) = self.take_open(id) else {
            return;
        };
        values.record(&mut record);
        if record.outcome == Outcome::Begun {
            self.keep_open(id, record);
        } else {
            self.hub.take(&record.as_record());
        }
    }

    fn on_close(&self, id: span::Id, _: Context<'_, S>) {
        let Some(mut record) = self.take_open(&id) else {
            return;
        };
        record.outcome = if std::thread::panicking() {
            Outcome::Panicked
        } else if record.kind.lasts() {
            Outcome::Returned
        } else {
            Outcome::Ok
        };
        self.hub.take(&record.as_record());
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let scope = Scope::current();
        if scope.agent != AgentId::HOST && !self.hub.is_closed() {
            self.hub.take(&Logged::of(event).as_record(&scope));
        }
    }
}

impl Drop for Collect {
    fn drop(&mut self) {
        if let Some(&id) = self.subscriber.get() {
            route::remove_layer(id, self.hub);
        }
    }
}
