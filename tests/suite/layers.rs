//! The monitor's layer, in subscribers that each test sets for its own thread.

use std::sync::{Arc, Barrier, LazyLock, Mutex};
use std::time::Duration;

use agr_core::prelude::*;
use agr_core::weave::Scope;
use agr_core::{AgentId, Kind, Outcome, TEXT_LIMIT_BYTES};
use agr_monitor::views::Summary;
use agr_monitor::{Entry, Live, Monitor, MonitorBuilder, Shape, Society, View};
use tracing::field::Empty;
use tracing::level_filters::LevelFilter;
use tracing::subscriber::NoSubscriber;
use tracing::{Dispatch, Subscriber, debug_span, span};
use tracing_subscriber::layer::{Context as LayerContext, Layer};
use tracing_subscriber::{prelude::*, registry, reload};

const SELLER: Role = Role::new("test", "shop", "seller");

fn under<T>(subscriber: impl Subscriber + Send + Sync, run: impl FnOnce() -> T) -> T {
    // While a process has one subscriber, tracing asks only the thread that first reaches a call
    // site whether it is wanted. That could be another test's, so we keep a second one.
    static SECOND: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(NoSubscriber::new()));
    LazyLock::force(&SECOND);
    tracing::subscriber::with_default(subscriber, run)
}

#[derive(Clone, Debug, PartialEq)]
struct Seen {
    agent: u64,
    shape: Arc<Shape>,
    text: Option<String>,
    /// Every field but the real time.
    all: String,
}

#[derive(Default)]
struct Transcript(Vec<Seen>);

impl View for Transcript {
    fn entry(&mut self, entry: &Entry<'_>, _: &Society) {
        let real_ns = 0;
        self.0.push(Seen {
            agent: entry.agent.0,
            shape: entry.shape.clone(),
            text: entry.text.map(str::to_owned),
            all: format!("{:?}", Entry { real_ns, ..*entry }),
        });
    }
}

struct Listener {
    monitor: Monitor,
    transcript: Live<Transcript>,
}

impl Listener {
    fn new(mut builder: MonitorBuilder) -> Self {
        Self {
            transcript: builder.watch(Transcript::default()),
            monitor: builder.start().unwrap(),
        }
    }

    fn seen(&self) -> Vec<Seen> {
        self.transcript.read(|seen| seen.0.clone()).unwrap()
    }
}

#[derive(Message)]
struct Order {
    items: u32,
}

struct Seller;

#[agent]
impl Agent for Seller {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        cx.create_group(&SELLER.group).await?;
        Ok(cx.request_role(&SELLER).await?)
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        while let Some(mail) = cx.receive_within(Duration::from_secs(5)).await {
            let order = mail.get::<Order>().map_or(0, |order| order.items);
            if let Ok(price) = price(order).await {
                cx.reply(&mail, price)?;
            }
        }
        Err("closed for the day".into())
    }
}

#[action(args, result, error)]
async fn price(order: u32) -> Result<u32, &'static str> {
    tokio::time::sleep(Duration::from_millis(10)).await;
    tracing::info!(order, "pricing");
    order.checked_sub(1).ok_or("nothing ordered")
}

struct Buyer(u32);

#[agent]
impl Agent for Buyer {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        cx.launch(Seller).named("shopkeeper").await?;
        cx.request_role(&SELLER.group.role("buyer")).await?;
        for items in 0..self.0 {
            let _ = cx
                .request(&SELLER, Order { items }, Duration::from_secs(1))
                .await;
        }
        Ok(())
    }
}

/// The first order times out, and the others are answered.
#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn shop(orders: u32) {
    agr_core::run(Buyer(orders)).await.unwrap_err();
}

fn assert_saw_shop(summary: &Summary, orders: u32) {
    let (requests, orders) = (summary.requests, u64::from(orders));
    assert_eq!((requests.timed_out, requests.answered), (1, orders - 1));
    assert_eq!(summary.messages.received, 2 * orders - 1);
    assert_eq!((summary.agents.total, summary.agents.alive), (2, 0));
}

#[test]
fn spans_alone_give_the_same_records_as_the_short_way() {
    let short = Listener::new(Monitor::builder());
    let spans = Listener::new(Monitor::builder().from_spans());
    let both = short.monitor.layer().and_then(spans.monitor.layer());
    under(registry().with(both), || shop(4));
    assert_saw_shop(&spans.monitor.summary(), 4);
    let (short, spans) = (short.seen(), spans.seen());
    assert_eq!(short.len(), spans.len());
    for (short, spans) in short.iter().zip(&spans) {
        assert_eq!(short.all, spans.all);
    }
}

#[test]
fn spans_alone_means_that_a_global_filter_hides_everything() {
    let monitor = Monitor::builder().from_spans().start().unwrap();
    let _attached = monitor.attach();
    let subscriber = registry().with(monitor.layer()).with(LevelFilter::OFF);
    under(subscriber, || shop(2));
    assert_eq!(monitor.finish().unwrap().records, 0);
}

#[test]
fn parallel_subscribers_each_see_all_their_records_and_no_others() {
    let together = Barrier::new(4);
    let test = |orders| {
        let monitor = Monitor::builder().start().unwrap();
        under(registry().with(monitor.layer()), || {
            together.wait();
            shop(orders);
        });
        let summary = monitor.finish().unwrap();
        assert_saw_shop(&summary, orders);
        assert!(!summary.notices.events_unseen);
    };
    std::thread::scope(|scope| {
        for orders in [50, 60, 70, 80] {
            scope.spawn(move || test(orders));
        }
    });
}

#[test]
fn the_layer_works_behind_a_reload_handle_and_a_filter_that_hides_parents() {
    let monitor = Monitor::builder().start().unwrap();
    let (layer, _handle) = reload::Layer::new(monitor.layer());
    under(registry().with(layer).with(LevelFilter::WARN), || shop(3));
    assert_saw_shop(&monitor.finish().unwrap(), 3);
}

#[test]
fn without_the_layer_the_run_says_that_events_went_unseen() {
    let monitor = Monitor::builder().start().unwrap();
    let _attached = monitor.attach();
    assert!(!monitor.summary().notices.events_unseen);
    shop(2);
    assert!(monitor.finish().unwrap().notices.events_unseen);
}

#[test]
fn the_run_says_when_a_global_filter_hides_events_wherever_it_stands() {
    for (level, hides) in [(LevelFilter::WARN, true), (LevelFilter::INFO, false)] {
        let [inner, outer, own] = [(); 3].map(|()| Monitor::builder().start().unwrap());
        under(registry().with(level).with(inner.layer()), || shop(1));
        under(registry().with(outer.layer()).with(level), || shop(1));
        let theirs = Names::default().with_filter(level);
        under(registry().with(theirs).with(own.layer()), || shop(1));
        let said = [inner, outer, own].map(|it| it.finish().unwrap().notices.events_unseen);
        assert_eq!(said, [hides, hides, false]);
    }
}

/// Notes the name of each span and event.
#[derive(Clone, Default)]
struct Names(Arc<Mutex<Vec<&'static str>>>);

impl<S: Subscriber> Layer<S> for Names {
    fn on_new_span(&self, span: &span::Attributes<'_>, _: &span::Id, _: LayerContext<'_, S>) {
        self.0.lock().unwrap().push(span.metadata().name());
    }

    fn on_event(&self, event: &tracing::Event<'_>, _: LayerContext<'_, S>) {
        self.0.lock().unwrap().push(event.metadata().name());
    }
}

#[test]
fn another_layer_sees_what_it_saw_alone_and_nothing_is_counted_twice() {
    for level in [LevelFilter::WARN, LevelFilter::INFO, LevelFilter::TRACE] {
        let (alone, beside) = (Names::default(), Names::default());
        under(registry().with(alone.clone().with_filter(level)), || {
            shop(3)
        });
        let monitor = Monitor::builder().start().unwrap();
        let theirs = beside.clone().with_filter(level);
        under(registry().with(monitor.layer()).with(theirs), || shop(3));
        assert_saw_shop(&monitor.finish().unwrap(), 3);
        let alone = alone.0.lock().unwrap();
        assert_eq!(*alone, *beside.0.lock().unwrap());
        assert_eq!(alone.contains(&"request"), level == LevelFilter::TRACE);
    }
}

fn as_agent(id: u64, run: impl FnOnce()) {
    let mut scope = Scope::current();
    scope.agent = AgentId(id);
    let _running = scope.enter();
    run();
}

#[test]
fn an_agents_events_are_kept_from_the_chosen_level_up_and_cut() {
    for (level, kept) in [(None, 2), (Some(LevelFilter::DEBUG), 3)] {
        let builder = level
            .into_iter()
            .fold(Monitor::builder(), |builder, level| {
                builder.event_level(level)
            });
        let listener = Listener::new(builder);
        under(registry().with(listener.monitor.layer()), || {
            tracing::error!("the host's own");
            as_agent(7, || {
                tracing::warn!(target: "till", item = "tea", left = 2, "running {}", "low");
                tracing::info!("{}", "é".repeat(1000));
                tracing::debug!("counting");
            });
        });
        let seen = listener.seen();
        assert_eq!(seen.len(), kept);
        let (first, long) = (&seen[0], seen[1].text.as_deref().unwrap());
        assert_eq!((first.agent, first.shape.kind), (7, Kind::Event));
        assert_eq!(first.shape.label.as_deref(), Some("WARN"));
        assert_eq!(first.shape.function.as_deref(), Some("till"));
        assert_eq!(first.shape.file.as_deref(), Some(file!()));
        assert_eq!(
            first.text.as_deref(),
            Some(r#"running low item="tea" left=2"#)
        );
        assert!(long.len() <= TEXT_LIMIT_BYTES && long.ends_with("é…"));
    }
}

#[test]
fn hand_made_spans_become_records() {
    let listener = Listener::new(Monitor::builder());
    under(registry().with(listener.monitor.layer()), || {
        debug_span!(target: "agr::messaging", "send", agent = 1, message = 9, outcome = "ok");
        let receipt = debug_span!(target: "agr::messaging", "receive", agent = 2, message = Empty);
        receipt.record("message", 9);
        drop(receipt);
        let query = debug_span!(target: "agr::organization", "query", agent = 3, outcome = Empty);
        query.record("outcome", "empty");
        as_agent(4, || {
            let action = debug_span!(target: "agr::action", "action", text = "a", outcome = Empty);
            action.record("outcome", "failed");
            debug_span!(target: "agr::action", "action");
        });
        debug_span!(target: "elsewhere", "send", agent = 5, outcome = "ok");
    });
    let seen = listener.seen();
    let seen: Vec<_> = (seen.iter())
        .map(|it| {
            (
                it.agent,
                it.shape.kind,
                it.shape.outcome,
                it.text.as_deref(),
            )
        })
        .collect();
    let expected = [
        (1, Kind::Send, Outcome::Ok, None),
        (2, Kind::Receive, Outcome::Ok, None),
        (3, Kind::Query, Outcome::Empty, None),
        (4, Kind::Action, Outcome::Begun, Some("a")),
        (4, Kind::Action, Outcome::Failed, None),
        (4, Kind::Action, Outcome::Begun, None),
        (4, Kind::Action, Outcome::Returned, None),
    ];
    assert_eq!(seen, expected);
    assert_eq!(listener.monitor.summary().messages.received, 1);
}

#[test]
fn a_kernel_keeps_the_monitors_of_a_scoped_subscriber_on_every_worker() {
    #[tokio::main(worker_threads = 2)]
    async fn on_workers() {
        let kernel = Kernel::new();
        let seller = kernel.launch(Seller).await.unwrap();
        let order = Order { items: 2 };
        kernel
            .request(&seller, order, Duration::from_secs(60))
            .await
            .unwrap();
        kernel.shutdown(Shutdown::Kill).await;
    }

    let [alone, first, second] = [(); 3].map(|()| Monitor::builder().start().unwrap());
    under(registry().with(alone.layer()), on_workers);
    under(
        registry().with(first.layer()).with(second.layer()),
        on_workers,
    );
    for monitor in [alone, first, second] {
        let summary = monitor.finish().unwrap();
        assert_eq!((summary.messages.sent, summary.messages.received), (2, 2));
        assert_eq!((summary.agents.total, summary.agents.alive), (1, 0));
        assert!(
            summary.notices.events_unseen,
            "the workers have no subscriber"
        );
    }
}
