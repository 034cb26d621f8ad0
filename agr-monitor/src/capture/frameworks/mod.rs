//! Reads the spans that kameo and ractor emit, and makes agents and messages of them.
//!
//! Both attach to each message the span that was current at its send. So each span that an agent
//! makes is tagged with that agent, and a message's sender is the tag of the span that it carries.
//! While an actor's span is entered, its agent is the thread's.

mod fields;
mod frame;
mod kameo;
mod ractor;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use agr_core::weave::foreign::{self, Actor, CARRIER_TARGET, Source};
use agr_core::weave::{Observer, Scope, Sink, WOVEN};
use agr_core::{AgentId, Unseen};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id};
use tracing::subscriber::Interest;
use tracing::{Dispatch, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Filter, Layer};
use tracing_subscriber::registry::LookupSpan;

use super::hub::{Hub, Mute};
use super::probe;

pub(super) fn layer<S>(hub: &'static Hub) -> impl Layer<S> + Send + Sync + use<S>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    let is_active = Arc::new(AtomicBool::new(false));
    let reader = Reader {
        hub,
        is_active: is_active.clone(),
        failed_starts: ractor::Starts::default(),
    };
    reader.with_filter(Wanted { is_active })
}

/// The spans that are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    KameoLife,
    KameoHandler,
    RactorActor,
    /// One of ours, made to be carried by messages.
    Carrier,
}

impl Part {
    #[inline]
    pub fn of(site: &Metadata<'_>) -> Option<Self> {
        let (part, target) = match site.name() {
            "actor.lifecycle" => (Self::KameoLife, "kameo::"),
            "actor.handle_message" => (Self::KameoHandler, "kameo::"),
            "Actor" => (Self::RactorActor, "ractor::"),
            "agr" => (Self::Carrier, CARRIER_TARGET),
            _ => return None,
        };
        (WOVEN && site.target().starts_with(target)).then_some(part)
    }
}

/// Asks for the frameworks' spans alone, but looks at any span that another layer has asked for,
/// since a message may carry that.
struct Wanted {
    is_active: Arc<AtomicBool>,
}

impl<S> Filter<S> for Wanted {
    fn callsite_enabled(&self, site: &'static Metadata<'static>) -> Interest {
        Part::of(site).map_or(Interest::never(), |_| Interest::always())
    }

    fn enabled(&self, site: &Metadata<'_>, _: &Context<'_, S>) -> bool {
        site.is_span() && (self.is_active.load(Relaxed) || Part::of(site).is_some())
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::INFO)
    }
}

/// What a span means to us.
struct Tag {
    /// The sender of a message that carries the span.
    source: Source,
    /// Its actor, if it is ractor's: one that may not have been launched yet.
    actor: Option<Arc<Actor>>,
    role: Role,
}

enum Role {
    KameoLife(kameo::Life),
    KameoHandler(kameo::Handling),
    RactorStart,
    RactorLoop(ractor::Senders),
    Carrier,
    /// Any other span that an agent made.
    Other,
}

struct Reader {
    hub: &'static Hub,
    /// Whether it has met a framework. Until then it costs the program's spans nothing.
    is_active: Arc<AtomicBool>,
    failed_starts: ractor::Starts,
}

impl Reader {
    fn observer(&self) -> Observer {
        let sink: &'static dyn Sink = if self.hub.settings.from_spans {
            &Mute
        } else {
            self.hub
        };
        Observer::default().with_sink(sink)
    }

    fn tag(&self, span: &Attributes<'_>) -> Option<Tag> {
        let role = match Part::of(span.metadata()) {
            Some(Part::KameoLife) => return kameo::life(span, self.observer()),
            Some(Part::KameoHandler) => return kameo::handler(span, self.observer()),
            Some(Part::RactorActor) => return ractor::actor(span, self.observer()),
            Some(Part::Carrier) => Role::Carrier,
            None => Role::Other,
        };
        let Scope { agent, cause, .. } = Scope::current();
        (agent != AgentId::HOST).then(|| Tag {
            source: Source::of(agent, cause),
            actor: frame::starting(),
            role,
        })
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Reader {
    fn on_register_dispatch(&self, subscriber: &Dispatch) {
        if WOVEN && probe::hides_frameworks(subscriber) {
            self.hub.unseen(Unseen::Filtered);
        }
    }

    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, cx: Context<'_, S>) {
        let Some(span) = cx.span(id).filter(|_| !self.hub.is_closed()) else {
            return;
        };
        if !self.is_active.load(Relaxed) {
            // Of two monitors in one subscriber, the first reads the spans.
            if span.extensions().get::<Tag>().is_some() {
                return;
            }
            self.is_active.store(true, Relaxed);
            foreign::senders_follow_spans();
        }
        if let Some(tag) = self.tag(attributes) {
            span.extensions_mut().replace(tag);
        }
    }

    fn on_follows_from(&self, id: &Id, earlier: &Id, cx: Context<'_, S>) {
        if self.is_active.load(Relaxed)
            && let (Some(span), Some(earlier)) = (cx.span(id), cx.span(earlier))
        {
            let source = earlier
                .extensions()
                .get::<Tag>()
                .map_or(Source::HOST, |tag| tag.source);
            if let Some(Tag {
                role: Role::KameoHandler(handling),
                ..
            }) = span.extensions_mut().get_mut()
            {
                handling.follows(source);
            }
        }
    }

    fn on_enter(&self, id: &Id, cx: Context<'_, S>) {
        if self.is_active.load(Relaxed)
            && let Some(span) = cx.span(id)
        {
            frame::enter(&span, &cx);
        }
    }

    fn on_exit(&self, id: &Id, _: Context<'_, S>) {
        if self.is_active.load(Relaxed) {
            frame::exit(id);
        }
    }

    fn on_close(&self, id: Id, cx: Context<'_, S>) {
        let Some(span) = cx.span(&id).filter(|_| self.is_active.load(Relaxed)) else {
            return;
        };
        if !matches!(
            Part::of(span.metadata()),
            Some(Part::KameoLife | Part::RactorActor)
        ) {
            return;
        }
        let tag = span.extensions_mut().remove::<Tag>();
        match tag.map(|tag| (tag.role, tag.actor)) {
            Some((Role::KameoLife(life), _)) => life.actor.exit(),
            Some((Role::RactorLoop(_), Some(actor))) => actor.exit(),
            Some((Role::RactorStart, Some(actor))) => self.failed_starts.note(actor),
            _ => {}
        }
    }
}
