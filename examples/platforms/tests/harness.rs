//! Runs a future under a monitor of its own, and reads the file back.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use agr_core::{Kind, MessageId, Outcome, Unseen};
use agr_monitor::recording::Recording;
use agr_monitor::views::{Agents, Graph, Summary};
use agr_monitor::{Entry, Monitor, Society, View};
use tracing::Dispatch;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt, registry};

/// The program's subscriber.
#[derive(Clone, Copy, Debug)]
pub enum Wiring {
    /// The monitor's layer alone.
    Layer,
    /// Beside a layer that wants every span.
    BesideFmt,
    /// Under a filter on the whole subscriber.
    Filtered(&'static str),
}

pub struct Run {
    pub recording: Recording,
    pub summary: Summary,
    _directory: tempfile::TempDir,
}

/// Runs `program` on this thread. It gets the subscriber, for its other threads.
pub fn monitored(wiring: Wiring, program: impl FnOnce(Dispatch)) -> Run {
    // With one dispatcher alive, tracing asks only the calling thread's about a new call site.
    static SECOND: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(registry()));
    LazyLock::force(&SECOND);

    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run.agr");
    let monitor = Monitor::builder().record(&path).start().unwrap();
    let console = fmt::layer().with_writer(std::io::sink);
    let subscriber = match wiring {
        Wiring::Layer => Dispatch::new(registry().with(monitor.layer())),
        Wiring::BesideFmt => Dispatch::new(registry().with(console).with(monitor.layer())),
        Wiring::Filtered(filter) => Dispatch::new(
            registry()
                .with(monitor.layer())
                .with(EnvFilter::new(filter)),
        ),
    };
    tracing::dispatcher::with_default(&subscriber, || program(subscriber.clone()));
    let summary = monitor.finish().unwrap();
    assert!(summary.complete);
    Run {
        recording: Recording::open(path).unwrap(),
        summary,
        _directory: directory,
    }
}

/// On tokio's current-thread runtime if `workers` is 0.
pub fn on_tokio(wiring: Wiring, workers: usize, program: impl Future<Output = ()>) -> Run {
    monitored(wiring, |subscriber| {
        let mut builder = match workers {
            0 => tokio::runtime::Builder::new_current_thread(),
            _ => tokio::runtime::Builder::new_multi_thread(),
        };
        let subscribe = move || std::mem::forget(tracing::dispatcher::set_default(&subscriber));
        builder
            .worker_threads(workers.max(1))
            .enable_time()
            .on_thread_start(subscribe);
        builder.build().unwrap().block_on(program);
    })
}

pub fn on_actix(program: impl Future<Output = ()>) -> Run {
    monitored(Wiring::Layer, |_| actix::System::new().block_on(program))
}

/// Each as `sender -> receiver: count`, sorted.
pub fn arrows(graph: &Graph) -> Vec<String> {
    let arrows = graph.edges().map(|it| {
        format!(
            "{} -> {}: {}",
            it.sender,
            it.receiver,
            it.count(it.messages.sent)
        )
    });
    let mut arrows: Vec<_> = arrows.collect();
    arrows.sort();
    arrows
}

impl Run {
    pub fn arrows(&self) -> Vec<String> {
        arrows(&self.recording.view(Graph::by_agent()).unwrap())
    }

    pub fn labels(&self) -> Vec<String> {
        let graph = self.recording.view(Graph::by_agent()).unwrap();
        let labels: BTreeMap<_, _> = graph.edges().flat_map(|edge| edge.labels).collect();
        labels.keys().map(ToString::to_string).collect()
    }

    pub fn unseen(&self) -> Vec<Unseen> {
        self.summary.notices.unseen.iter().copied().collect()
    }

    /// How the agent of this name exited.
    pub fn exit(&self, name: &str) -> Option<Outcome> {
        let rows = self.recording.view(Agents::default()).unwrap().rows();
        rows.into_iter()
            .find(|row| row.name == name)
            .expect(name)
            .exit
    }

    /// Each action as `agent after Label`, where that is the message that caused it, if the agent took it.
    pub fn actions(&self) -> Vec<String> {
        self.recording
            .view(Causes::new(Kind::Action))
            .unwrap()
            .lines
    }

    /// Each send in the same way.
    pub fn sends(&self) -> Vec<String> {
        self.recording.view(Causes::new(Kind::Send)).unwrap().lines
    }
}

struct Causes {
    kind: Kind,
    receipts: HashMap<MessageId, (agr_core::AgentId, String)>,
    lines: Vec<String>,
}

impl Causes {
    fn new(kind: Kind) -> Self {
        Self {
            kind,
            receipts: HashMap::new(),
            lines: Vec::new(),
        }
    }
}

impl View for Causes {
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        let shape = entry.shape;
        if let (Kind::Receive, Some(label)) = (shape.kind, &shape.label) {
            self.receipts
                .insert(entry.message, (entry.agent, label.to_string()));
        } else if shape.kind == self.kind && shape.outcome != Outcome::Begun {
            let name = society.name(entry.agent);
            self.lines.push(match self.receipts.get(&entry.cause) {
                Some((agent, label)) if *agent == entry.agent => format!("{name} after {label}"),
                Some(_) => panic!("{name} acted on another's message"),
                None => name.to_string(),
            });
        }
    }
}
