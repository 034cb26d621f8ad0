//! How woven spans nest, and that they say what the sink hears.

use std::sync::{Arc, Mutex};

use agr_core::{Family, Outcome, OwnedRecord, action, agent, pointcut};
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::NoSubscriber;
use tracing::{Dispatch, Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, Registry, SpanRef};

use crate::harness::{finish, pause, poll_once, records};

#[derive(Default)]
struct Seen {
    /// Each span as it opens and each event, after its ancestors; and each receipt as it closes.
    outline: Vec<String>,
    records: Vec<OwnedRecord>,
}

struct Reader(Arc<Mutex<Seen>>);

fn path<S: for<'a> LookupSpan<'a>>(span: &SpanRef<'_, S>) -> String {
    span.scope()
        .from_root()
        .map(|span| span.name())
        .collect::<Vec<_>>()
        .join("/")
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Reader {
    fn on_new_span(&self, fields: &Attributes<'_>, id: &Id, cx: Context<'_, S>) {
        let (span, mut seen) = (cx.span(id).unwrap(), self.0.lock().unwrap());
        let mut record = OwnedRecord::for_span(fields.metadata()).unwrap();
        fields.record(&mut record);
        seen.outline.push(path(&span));
        seen.records.push(record.clone());
        record.text = None;
        span.extensions_mut().insert(record);
    }

    fn on_record(&self, id: &Id, fields: &Record<'_>, cx: Context<'_, S>) {
        let span = cx.span(id).unwrap();
        let mut extensions = span.extensions_mut();
        let record = extensions.get_mut::<OwnedRecord>().unwrap();
        fields.record(record);
        if record.outcome != Outcome::Begun {
            self.0.lock().unwrap().records.push(record.clone());
        }
    }

    fn on_event(&self, event: &Event<'_>, cx: Context<'_, S>) {
        let within = cx.event_span(event).as_ref().map(path).unwrap_or_default();
        self.0.lock().unwrap().outline.push(format!("{within}/log"));
    }

    fn on_close(&self, id: Id, cx: Context<'_, S>) {
        if cx.span(&id).unwrap().name() == "receive" {
            self.0.lock().unwrap().outline.push("handled".into());
        }
    }
}

#[pointcut(receive, message = *result)]
fn receive(id: Option<u64>) -> Option<u64> {
    id
}

#[pointcut(send, peer = 2_u64)]
fn send() {}

#[action(args, result)]
async fn work(hours: u8) -> u8 {
    pause().await;
    send();
    hours + 1
}

struct Clerk;

#[agent]
impl Clerk {
    async fn live() {
        send();
        for id in [1, 2] {
            receive(Some(id));
            pause().await;
            tracing::info!("handling");
            work(3).await;
        }
        receive(None);
    }
}

#[test]
fn a_handled_message_is_a_root_and_spans_match_the_sink() {
    // With a lone subscriber, tracing would ask whichever test's thread met a call site first.
    let _second = Dispatch::new(NoSubscriber::new());
    let seen = Arc::<Mutex<Seen>>::default();
    let _subscriber =
        tracing::subscriber::set_default(Registry::default().with(Reader(seen.clone())));
    let heard = records(|| {
        let mut live = Box::pin(Clerk::live());
        assert!(poll_once(live.as_mut()).is_pending());
        tracing::info!("between polls");
        finish(live);
    });
    let seen = seen.lock().unwrap();
    assert_eq!(seen.records, heard);
    if [Family::Lifecycle, Family::Messaging, Family::Action]
        .iter()
        .all(|family| family.is_woven())
    {
        let expected = [
            "live",
            "live/send",
            "receive",
            "/log",
            "receive/log",
            "receive/action",
            "receive/action/send",
            "handled",
            "receive",
            "receive/log",
            "receive/action",
            "receive/action/send",
            "receive/receive",
            "handled",
            "handled",
        ];
        assert_eq!(seen.outline, expected);
    } else if !agr_core::weave::WOVEN {
        assert_eq!(seen.outline, ["/log"; 3]);
    }
}
