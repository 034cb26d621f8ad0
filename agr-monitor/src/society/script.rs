//! Hand-made runs, for this crate's tests.
//!
//! ```text
//! let mut run = Script::default();
//! run.launch(1, "Broker").text("bob");
//! run.send(1, 2, 10).group("travel", "clients").role("broker").at(500);
//! let graph = run.view(Graph::default());
//! ```

use std::sync::Arc;

use agr_core::{AgentId, Group, KernelId, Kind, MessageId, Name, Origin, Outcome, Record, Via};

use crate::recording::{Encoder, Memo, Recording, Writer};
use crate::{Entry, Fold, Notice, Place, Shape, Society, View};

/// A run. Each step is 10 ns after the one before, unless it says otherwise.
#[derive(Default)]
pub struct Script {
    pub steps: Vec<Step>,
}

/// An entry, or a notice if that is set.
#[derive(Clone)]
pub struct Step {
    pub notice: Option<Notice>,
    pub time_ns: u64,
    pub agent: AgentId,
    pub peer: AgentId,
    pub message: MessageId,
    pub conversation: MessageId,
    pub answers: MessageId,
    pub shape: Arc<Shape>,
    pub place: Option<Arc<Place>>,
    pub text: Option<String>,
}

impl Script {
    /// A successful record with no other field set.
    pub fn add(&mut self, kind: Kind, agent: u64) -> &mut Step {
        let time_ns = self.steps.last().map_or(0, |step| step.time_ns) + 10;
        self.steps.push_mut(Step {
            notice: None,
            time_ns,
            agent: AgentId(agent),
            peer: AgentId::HOST,
            message: MessageId::NONE,
            conversation: MessageId::NONE,
            answers: MessageId::NONE,
            shape: Arc::new(Shape::of(&Record::new(kind))),
            place: None,
            text: None,
        })
    }

    pub fn notice(&mut self, notice: Notice) {
        self.add(Kind::Event, 0).notice = Some(notice);
    }

    /// The host launches an internal agent.
    pub fn launch(&mut self, agent: u64, type_name: &str) -> &mut Step {
        let step = self.add(Kind::Launch, 0).peer(agent);
        step.label(type_name).origin(Origin::Internal)
    }

    /// A message that starts its own conversation.
    pub fn send(&mut self, from: u64, to: u64, message: u64) -> &mut Step {
        let step = self.add(Kind::Send, from).peer(to);
        step.message(message).conversation(message)
    }

    pub fn request(&mut self, from: u64, to: u64, message: u64) -> &mut Step {
        let step = self.send(from, to, message);
        step.reshape(|shape| shape.kind = Kind::Request)
    }

    /// A reply to the first message of a conversation.
    pub fn reply(&mut self, from: u64, to: u64, message: u64, answers: u64) -> &mut Step {
        let step = self.send(from, to, message);
        step.answers(answers).conversation(answers)
    }

    pub fn receive(&mut self, agent: u64, message: u64) -> &mut Step {
        self.add(Kind::Receive, agent).message(message)
    }

    /// A `give_up`, `refuse` or `discard`.
    pub fn close(&mut self, kind: Kind, agent: u64, message: u64, outcome: impl Into<Outcome>) {
        self.add(kind, agent).message(message).outcome(outcome);
    }

    pub fn replay(&self, fold: &mut impl Fold) {
        self.steps.iter().for_each(|step| step.feed(fold));
    }

    pub fn society(&self) -> Society {
        let mut society = Society::new();
        self.replay(&mut society);
        society
    }

    /// The run in a real, sealed file, which lasts as long as the path.
    pub fn record(&self) -> (Recording, tempfile::TempPath) {
        struct Encoding(Encoder);
        impl Fold for Encoding {
            fn entry(&mut self, entry: &Entry<'_>) {
                self.0
                    .push(entry, &mut Memo::default(), &mut Memo::default());
            }

            fn notice(&mut self, notice: Notice) {
                self.0.notice(notice);
            }
        }
        let (file, path) = tempfile::NamedTempFile::new().unwrap().into_parts();
        let mut writer = Writer::new(file).unwrap();
        for steps in self.steps.chunks(200) {
            let mut encoding = Encoding(Encoder::default());
            steps.iter().for_each(|step| step.feed(&mut encoding));
            writer.block(encoding.0.take()).unwrap();
        }
        writer.seal().unwrap();
        (Recording::open(&path).unwrap(), path)
    }

    /// The view after the whole run.
    pub fn view<V: View>(&self, mut view: V) -> V {
        let mut society = Society::new();
        self.replay(&mut society.feeding(&mut view));
        view.finish(&society);
        view
    }
}

macro_rules! setters {
    ($($name:ident($($argument:ident: $type:ty),*) |$step:ident| $change:expr;)*) => {$(
        pub fn $name(&mut self, $($argument: $type),*) -> &mut Self {
            let $step = &mut *self;
            $change;
            self
        }
    )*};
}

impl Step {
    setters! {
        reshape(change: impl FnOnce(&mut Shape)) |it| change(Arc::make_mut(&mut it.shape));
        at(time_ns: u64) |it| it.time_ns = time_ns;
        peer(id: u64) |it| it.peer = AgentId(id);
        message(id: u64) |it| it.message = MessageId(id);
        conversation(id: u64) |it| it.conversation = MessageId(id);
        answers(id: u64) |it| it.answers = MessageId(id);
        text(text: &str) |it| it.text = Some(text.into());
        community(name: &str) |it| it.place = Some(Arc::new(Place::Community(Name::copied(name))));
        group(community: &str, name: &str) |it|
            it.place = Some(Arc::new(Place::Group(Group::named(Name::copied(community), Name::copied(name)))));
        outcome(outcome: impl Into<Outcome>) |it| it.reshape(|shape| shape.outcome = outcome.into());
        via(via: Via) |it| it.reshape(|shape| shape.via = Some(via));
        origin(origin: Origin) |it| it.reshape(|shape| shape.origin = Some(origin));
        kernel(id: u64) |it| it.reshape(|shape| shape.kernel = KernelId(id));
        label(name: &str) |it| it.reshape(|shape| shape.label = Some(Name::copied(name)));
        role(name: &str) |it| it.reshape(|shape| shape.role = Some(Name::copied(name)));
        peer_role(name: &str) |it| it.reshape(|shape| shape.peer_role = Some(Name::copied(name)));
        function(name: &str) |it| it.reshape(|shape| shape.function = Some(Name::copied(name)));
        source(file: &str, line: u32) |it| it.reshape(|shape| (shape.file, shape.line) = (Some(Name::copied(file)), Some(line)));
    }

    pub fn feed(&self, fold: &mut impl Fold) {
        if let Some(notice) = self.notice {
            return fold.notice(notice);
        }
        fold.entry(&Entry {
            real_ns: self.time_ns,
            simulated_ns: None,
            agent: self.agent,
            peer: self.peer,
            message: self.message,
            conversation: self.conversation,
            answers: self.answers,
            cause: MessageId::NONE,
            timeout_ms: None,
            shape: &self.shape,
            place: self.place.as_ref(),
            text: self.text.as_deref(),
        });
    }
}
