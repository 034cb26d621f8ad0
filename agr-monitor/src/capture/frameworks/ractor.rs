//! ractor has a span for an actor's start and one for its loop, and none for a message: each poll
//! of a handler enters the sender's span. That tells who wrote, but not how often.
//!
//! What the handler sends would carry that same span, and so pass for the first sender's. A carrier
//! span on top of it puts that right, and keeps the user's trace under the parent that it had.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use agr_core::weave::foreign::{self, Actor, Framework, Offer, Source};
use agr_core::weave::{Observer, Scope};
use agr_core::{AgentId, Kind, MessageId, Record, Unseen};
use foldhash::HashSet;
use parking_lot::Mutex;
use tracing::Subscriber;
use tracing::span::{Attributes, Id};
use tracing_subscriber::registry::{LookupSpan, SpanRef};

use super::frame::{self, Doing, Frame};
use super::{Part, Role, Tag, fields};

/// An actor with more senders than this has some of its edges recorded again.
const SENDERS_REMEMBERED: usize = 1024;
/// An actor whose loop has not begun after so many more starts has failed to start.
const STARTS_AWAITED: usize = 100_000;

/// Those who are known to have written to an actor.
#[derive(Default)]
pub struct Senders(HashSet<AgentId>);

impl Senders {
    fn is_new(&mut self, sender: AgentId) -> bool {
        if self.0.len() == SENDERS_REMEMBERED {
            self.0.clear();
        }
        self.0.insert(sender)
    }
}

/// The latest actors whose starts have ended. No span says whether one succeeded.
#[derive(Default)]
pub struct Starts(Mutex<VecDeque<Weak<Actor>>>);

impl Starts {
    pub fn note(&self, actor: Arc<Actor>) {
        let mut starts = self.0.lock();
        starts.push_back(Arc::downgrade(&actor));
        let oldest = (starts.len() > STARTS_AWAITED).then(|| starts.pop_front());
        drop(starts);
        // Only the list of actors holds one that has no loop.
        if let Some(oldest) = oldest.flatten().filter(|it| it.strong_count() == 1)
            && let Some(actor) = oldest.upgrade()
        {
            actor.exit();
        }
    }
}

/// From a span whose `id` is `0.7`. An actor's first is its start.
pub fn actor(span: &Attributes<'_>, observer: Observer) -> Option<Tag> {
    let number = |id: &str| {
        let (node, process) = id.split_once('.')?;
        Some(node.parse::<u64>().ok()?.rotate_right(24) ^ process.parse::<u64>().ok()?)
    };
    let id = fields::with(span, "id", number)??;
    let (actor, role) = match Actor::find(Framework::Ractor, id) {
        Some(actor) => (actor, Role::RactorLoop(Senders::default())),
        None => {
            let (actor, spawner) = (
                Actor::admit(Framework::Ractor, id, observer),
                Scope::current(),
            );
            let name = fields::with(span, "name", str::to_owned);
            actor.introduce(Source::of(spawner.agent, spawner.cause), name);
            (actor, Role::RactorStart)
        }
    };
    actor.offer(None);
    let source = Source::of(actor.scope.agent, MessageId::NONE);
    Some(Tag {
        source,
        actor: Some(actor),
        role,
    })
}

/// Launches an actor that no attribute has, which would have named its type.
fn launch(actor: &Actor) {
    actor.launch(|| None);
}

fn push(span: Id, actor: Arc<Actor>, doing: Doing) {
    // A message is handled in its loop's scope, where a woven handler may have set the cause.
    let scope = (!matches!(doing, Doing::RactorMessage)).then(|| actor.scope.enter());
    frame::push(Frame {
        span,
        actor,
        doing,
        carrier: None,
        _scope: scope,
    });
}

/// Has what is sent from the innermost frame carry a span of its actor's. Says whether it will.
fn carry(parent: Option<Id>) -> bool {
    let carrier = foreign::carrier(parent);
    let is_enabled = !carrier.is_disabled();
    let mut entered = Some(carrier.entered());
    frame::top(|frame| frame.carrier.replace(entered.take()?));
    is_enabled
}

pub fn enter_start(span: Id, actor: Arc<Actor>) {
    if let Some(spawner) = frame::starting() {
        launch(&spawner);
    }
    push(span.clone(), actor, Doing::RactorStart);
    // So that entering this span always means starting, and never handling a message from it.
    carry(Some(span));
}

pub fn enter_loop(span: Id, actor: Arc<Actor>) {
    if !actor.is_woven() {
        launch(&actor);
        foreign::report(Unseen::Counts, &actor.scope.observer);
    }
    push(span, actor, Doing::RactorLoop);
}

pub fn enter_message<S>(span: &SpanRef<'_, S>, own_span: Option<SpanRef<'_, S>>, actor: &Arc<Actor>)
where
    S: Subscriber + for<'b> LookupSpan<'b>,
{
    push(span.id(), actor.clone(), Doing::RactorMessage);
    let (source, sender, is_ours) = match span.extensions().get::<Tag>() {
        Some(tag) => (
            tag.source,
            tag.actor.clone(),
            !matches!(tag.role, Role::Other),
        ),
        None => (Source::HOST, None, false),
    };
    if let Some(sender) = sender.filter(|_| source.agent != actor.scope.agent) {
        launch(&sender);
    }
    // Past agr's own spans, or each message of a chain would add to the depth of the next.
    let is_users = |span: &SpanRef<'_, S>| {
        Part::of(span.metadata()) != Some(Part::Carrier)
            && !span.metadata().target().starts_with("agr::")
    };
    let context = span.scope().find(is_users).map(|span| span.id());
    if actor.is_woven() {
        actor.offer(Some(Offer {
            source,
            is_recorded: false,
            context,
        }));
    } else if source.agent == actor.scope.agent && !is_ours {
        // The actor has made this span itself, in a handler that came with none.
    } else if !carry(context) {
        foreign::report(Unseen::Spans, &actor.scope.observer);
    } else if source.agent != AgentId::HOST
        && own_span.is_some_and(|own| is_first_from(&own, source.agent))
    {
        let mut contact = Record::new(Kind::Contact);
        (contact.agent, contact.peer) = (source.agent, actor.scope.agent);
        foreign::emit(&contact, &actor.scope.observer);
    }
}

fn is_first_from<S: for<'a> LookupSpan<'a>>(own_span: &SpanRef<'_, S>, sender: AgentId) -> bool {
    match own_span.extensions_mut().get_mut() {
        Some(Tag {
            role: Role::RactorLoop(senders),
            ..
        }) => senders.is_new(sender),
        _ => false,
    }
}
