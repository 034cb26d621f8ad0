//! The living actors of other frameworks, each with the agent that stands for it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tracing::span::Id;

use super::{Source, emit, report};
use crate::weave::{Observer, Scope};
use crate::{AgentId, Kind, MessageId, Name, Outcome, Record, Unseen};

/// An actor framework that agr knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Framework {
    /// Its actors go by their sequence ids.
    Kameo,
    /// Its actors go by their process ids.
    Ractor,
    /// Its actors go by the addresses of their contexts.
    Actix,
}

type Key = (Framework, u64);
type Shard = BTreeMap<Key, Arc<Actor>>;

/// Aligned, so that threads that run different actors seldom share a cache line.
#[repr(align(128))]
struct Padded(Mutex<Shard>);

static ACTORS: [Padded; 61] = [const { Padded(Mutex::new(BTreeMap::new())) }; _];

fn shard(key: Key) -> MutexGuard<'static, Shard> {
    let shard = &ACTORS[key.1 as usize % ACTORS.len()];
    shard.0.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One actor of another framework.
pub struct Actor {
    key: Key,
    /// Its agent, and who observes it.
    pub scope: Scope,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// Who spawned it, if that is known, and the name that it was given.
    introduction: Option<(Source, Option<String>)>,
    is_launched: bool,
    has_exited: bool,
    /// The monitor reads its spans.
    pub is_watched: bool,
    /// Attributes count its messages.
    pub is_woven: bool,
    pub offer: Option<Offer>,
    /// How its latest step went wrong, which is why it exits if it does so next.
    pub mishap: Option<Outcome>,
}

/// What a framework's spans say of the message that an actor is about to handle.
pub struct Offer {
    /// Its sender.
    pub source: Source,
    /// Whether it has been recorded already.
    pub is_recorded: bool,
    /// The span that the user's trace should continue under.
    pub context: Option<Id>,
}

impl Actor {
    /// The actor with this id, which is new if it was not known.
    #[inline]
    pub fn admit(framework: Framework, id: u64, observer: Observer) -> Arc<Self> {
        let key = (framework, id);
        let new = || {
            let observer = super::settled(observer);
            let (agent, cause) = (AgentId::fresh(), MessageId::NONE);
            let scope = Scope {
                agent,
                cause,
                observer,
            };
            Arc::new(Self {
                key,
                scope,
                state: Mutex::default(),
            })
        };
        shard(key).entry(key).or_insert_with(new).clone()
    }

    /// The actor with this id, if it is known.
    pub fn find(framework: Framework, id: u64) -> Option<Arc<Self>> {
        shard((framework, id)).get(&(framework, id)).cloned()
    }

    #[inline]
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes who spawned it and under what name, for its launch.
    pub fn introduce(&self, launcher: Source, name: Option<String>) {
        self.state().introduction = Some((launcher, name));
    }

    /// Records its launch, the first time only.
    #[inline]
    pub fn launch<'a>(&self, type_name: impl FnOnce() -> Option<&'a Name>) {
        let mut state = self.state();
        if std::mem::replace(&mut state.is_launched, true) {
            return;
        }
        let (launcher, name) = state.introduction.take().unwrap_or((Source::UNKNOWN, None));
        // A subscriber may run woven code.
        drop(state);
        let record = Record {
            agent: launcher.agent,
            cause: launcher.cause,
            peer: self.scope.agent,
            label: type_name(),
            text: name.as_deref(),
            ..Record::new(Kind::Launch)
        };
        emit(&record, &self.scope.observer);
        report(Unseen::Undelivered, &self.scope.observer);
    }

    /// Forgets it and, if it was launched, records its exit, the first time only.
    pub fn exit(&self) {
        let mut state = self.state();
        if std::mem::replace(&mut state.has_exited, true) {
            return;
        }
        let outcome = state.mishap.unwrap_or(Outcome::Returned);
        let is_launched = state.is_launched;
        drop(state);
        shard(self.key).remove(&self.key);
        if is_launched {
            let agent = self.scope.agent;
            let record = Record {
                agent,
                outcome,
                ..Record::new(Kind::Exit)
            };
            emit(&record, &self.scope.observer);
        }
    }

    /// Whether attributes count its messages.
    pub fn is_woven(&self) -> bool {
        self.state().is_woven
    }

    /// Says that its spans are being read, and leaves `offer` for its handler. Gives the offer
    /// that no handler took.
    #[inline]
    pub fn offer(&self, offer: Option<Offer>) -> Option<Offer> {
        let mut state = self.state();
        state.is_watched = true;
        std::mem::replace(&mut state.offer, offer)
    }
}
