//! Ten agents, one script, every platform: the conversation graph is the same.

mod actix_cast;
mod homemade_cast;
mod kameo_cast;
#[cfg(feature = "kernel")]
mod kernel_cast;
mod ractor_cast;
mod tokio_cast;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use agr_core::action;
use agr_monitor::views::Graph;
use tokio::sync::Semaphore;

use crate::harness::{self, Run, Wiring};

const NAMES: [&str; 10] = [
    "Client-1",
    "Client-2",
    "Broker-1",
    "Broker-2",
    "Broker-3",
    "Provider-1",
    "Provider-2",
    "Provider-3",
    "Provider-4",
    "Bank-1",
];
const BANK: usize = 9;
/// What the host sends, and to whom.
const OPENING: [(usize, Note); 3] = [(0, Note::Start), (1, Note::Start), (0, Note::Start)];

#[derive(Clone, Copy, agr_core::Message)]
pub enum Note {
    Start,
    Wanted { client: usize },
    Call { client: usize, broker: usize },
    Offer { client: usize },
    Proposal,
    Pay,
}

fn script(me: usize, note: Note) -> Vec<(usize, Note)> {
    match note {
        Note::Start => (2..5)
            .map(|broker| (broker, Note::Wanted { client: me }))
            .collect(),
        Note::Wanted { client } => [me + 3, me + 4]
            .map(|it| (it, Note::Call { client, broker: me }))
            .into(),
        Note::Call { client, broker } => vec![(broker, Note::Offer { client })],
        Note::Offer { client } => vec![(client, Note::Proposal)],
        Note::Proposal => vec![(BANK, Note::Pay)],
        Note::Pay => Vec::new(),
    }
}

/// Every message, by playing the script on no platform at all.
fn expected() -> Vec<(&'static str, &'static str)> {
    let mut post: VecDeque<_> = OPENING.map(|(to, note)| ("host", to, note)).into();
    let mut all = Vec::new();
    while let Some((from, to, note)) = post.pop_front() {
        all.push((from, NAMES[to]));
        post.extend(
            script(to, note)
                .into_iter()
                .map(|(next, note)| (NAMES[to], next, note)),
        );
    }
    all
}

/// One agent's part, with the addresses of all.
pub struct Part<A> {
    me: usize,
    stage: Arc<Stage<A>>,
}

pub struct Stage<A> {
    cast: std::sync::OnceLock<Vec<A>>,
    handled: Semaphore,
}

impl<A: Clone> Part<A> {
    #[action]
    fn play(&self, note: Note) -> Vec<(A, Note)> {
        self.stage.handled.add_permits(1);
        self.stage.address(script(self.me, note))
    }
}

impl<A: Clone> Stage<A> {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            cast: std::sync::OnceLock::new(),
            handled: Semaphore::new(0),
        })
    }

    fn part(self: &Arc<Self>, me: usize) -> Part<A> {
        Part {
            me,
            stage: self.clone(),
        }
    }

    fn address(&self, notes: impl IntoIterator<Item = (usize, Note)>) -> Vec<(A, Note)> {
        let cast = self.cast.get().unwrap();
        notes
            .into_iter()
            .map(|(to, note)| (cast[to].clone(), note))
            .collect()
    }

    fn open(&self, cast: Vec<A>) -> Vec<(A, Note)> {
        self.cast.get_or_init(|| cast);
        self.address(OPENING)
    }

    async fn finished(&self) {
        self.handled
            .acquire_many(expected().len() as u32)
            .await
            .unwrap()
            .forget();
    }
}

/// Hands `$then!` each type of agent with its places in the cast.
macro_rules! each_type {
    ($then:ident) => {
        $then! { Client 0..2, Broker 2..5, Provider 5..9, Bank 9..10 }
    };
}
use each_type;

fn tally(name: fn(&'static str) -> &'static str) -> Vec<String> {
    let mut counts = BTreeMap::new();
    for (from, to) in expected() {
        *counts
            .entry(format!("{} -> {}", name(from), name(to)))
            .or_insert(0) += 1;
    }
    counts
        .iter()
        .map(|(ends, count)| format!("{ends}: {count}"))
        .collect()
}

fn check(run: &Run) {
    assert_eq!(run.arrows(), tally(|name| name));
    let by_role = run.recording.view(Graph::by_role()).unwrap();
    assert_eq!(
        harness::arrows(&by_role),
        tally(|name| name.split('-').next().unwrap())
    );
    let (messages, total) = (run.summary.messages, expected().len());
    assert_eq!(
        (messages.sent, messages.received),
        (total as u64, total as u64)
    );
    assert_eq!(run.summary.agents.total, 10);

    // Each message led to one action, of its receiver; and each send but the host's had a cause.
    let actor = |line: &String| line.split_once(" after ").expect(line).0.to_owned();
    let mut actors: Vec<_> = run.actions().iter().map(actor).collect();
    let mut receivers: Vec<_> = expected().into_iter().map(|(_, to)| to).collect();
    actors.sort();
    receivers.sort();
    assert_eq!(actors, receivers);
    let uncaused = run
        .sends()
        .into_iter()
        .filter(|line| !line.contains(" after "));
    assert_eq!(uncaused.collect::<Vec<_>>(), ["host"; 3]);
}

fn check_on_tokio<F: Future<Output = ()>>(play: impl Fn() -> F) {
    for (wiring, workers) in [
        (Wiring::Layer, 0),
        (Wiring::Layer, 3),
        (Wiring::BesideFmt, 3),
    ] {
        check(&harness::on_tokio(wiring, workers, play()));
    }
}

#[test]
fn on_tokio() {
    check_on_tokio(tokio_cast::play);
}

#[test]
fn on_kameo() {
    check_on_tokio(kameo_cast::woven::play);
}

#[test]
fn on_kameo_with_no_attribute() {
    check_on_tokio(kameo_cast::plain::play);
}

#[test]
fn on_ractor() {
    check_on_tokio(ractor_cast::woven::play);
}

#[test]
fn on_ractor_with_no_attribute_the_edges_are_the_same_and_have_no_counts() {
    let among_agents = tally(|name| name)
        .into_iter()
        .filter(|arrow| !arrow.starts_with("host"));
    let edges: Vec<_> = among_agents
        .map(|arrow| format!("{}: ?", arrow.split(':').next().unwrap()))
        .collect();
    for (wiring, workers) in [
        (Wiring::Layer, 0),
        (Wiring::Layer, 3),
        (Wiring::BesideFmt, 3),
    ] {
        let run = harness::on_tokio(wiring, workers, ractor_cast::plain::play());
        let unnumbered = run
            .arrows()
            .iter()
            .map(|it| it.replace('_', "-"))
            .collect::<Vec<_>>();
        assert_eq!(unnumbered, edges);
        assert_eq!(run.summary.messages.sent, 0);
        let mut actors: Vec<_> = run
            .actions()
            .iter()
            .map(|it| it.replace('_', "-"))
            .collect();
        let mut receivers: Vec<_> = expected().into_iter().map(|(_, to)| to).collect();
        actors.sort();
        receivers.sort();
        assert_eq!(actors, receivers);
    }
}

#[test]
fn on_actix() {
    check(&harness::on_actix(actix_cast::play()));
}

#[test]
fn on_a_homemade_platform() {
    check(&harness::monitored(Wiring::Layer, |_| {
        homemade_cast::play()
    }));
}

#[cfg(feature = "kernel")]
#[test]
fn on_our_kernel() {
    check_on_tokio(kernel_cast::play);
}
