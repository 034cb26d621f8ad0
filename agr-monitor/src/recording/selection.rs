//! Leaves out the traffic that cannot concern some agents or one conversation.

use std::sync::Arc;

use agr_core::{AgentId, Family, Kind, MessageId};
use foldhash::HashSet;

use super::model::{Row, SLOTS, slot, table};
use crate::Shape;

/// The part of a run that [`Recording::replay_only`](super::Recording::replay_only) keeps, besides
/// all notices and, unless it says otherwise, all life-cycle and organisation entries.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// The entries with one of these as `agent` or `peer`, and those whose `message` or `answers`
    /// is a message that one of them sent or was sent. With no agents, no traffic is kept.
    Agents(Vec<AgentId>),
    /// The sends of this conversation, and the entries whose `message` or `answers` is one of them.
    Conversation(MessageId),
    /// The life-cycle entries alone. A block with none is checked against its hash, but not decoded.
    Lifecycle,
}

impl Selection {
    /// Orders it for [`Self::names`].
    pub(super) fn sorted(mut self) -> Self {
        if let Self::Agents(agents) = &mut self {
            agents.sort_unstable();
        }
        self
    }

    #[inline(always)]
    fn names(&self, row: &Row) -> bool {
        match self {
            Self::Agents(agents) => {
                let has = |agent| match agents[..] {
                    [only] => only.0 == agent,
                    _ => agents.binary_search(&AgentId(agent)).is_ok(),
                };
                // A peer of zero is no peer, not the host.
                has(row.agent) | (has(row.peer) & (row.peer != 0))
            }
            Self::Conversation(conversation) => row.conversation == conversation.0,
            Self::Lifecycle => false,
        }
    }

    #[inline]
    fn keeps_all(&self, kind: Kind) -> bool {
        match kind.family() {
            Family::Lifecycle => true,
            Family::Organization => *self != Self::Lifecycle,
            _ => false,
        }
    }
}

#[inline]
fn is_send(kind: Kind) -> bool {
    matches!(kind, Kind::Send | Kind::Request)
}

/// The first, rough pass, which any thread can make over any block: it drops only what it is sure of.
pub(super) struct Sieve<'a> {
    selection: &'a Selection,
    /// Messages seen sent, and not selected.
    unselected: Box<[u64; SLOTS]>,
}

impl<'a> Sieve<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        Self {
            selection,
            unselected: table(),
        }
    }

    /// Whether it goes by kind alone, so that a block's shapes tell if any entry is wanted.
    pub fn may_skip_blocks(&self) -> bool {
        *self.selection == Selection::Lifecycle
    }

    pub fn wants_none_of(&self, shapes: &[Option<Arc<Shape>>]) -> bool {
        let is_unwanted = |shape: &Shape| !self.selection.keeps_all(shape.kind);
        (shapes.iter()).all(|shape| shape.as_deref().is_some_and(is_unwanted))
    }

    #[inline(always)]
    pub fn may_concern(&mut self, kind: Kind, row: &Row) -> bool {
        if self.selection.keeps_all(kind) || self.selection.names(row) {
            return true;
        }
        if is_send(kind) {
            self.unselected[slot(row.message)] = row.message;
        }
        let in_doubt = |id| (id != 0) & (self.unselected[slot(id)] != id);
        in_doubt(row.message) | in_doubt(row.answers)
    }
}

/// The exact pass, in order, over what the [`Sieve`] let through.
pub(super) struct Tracker<'a> {
    selection: &'a Selection,
    selected: HashSet<u64>,
}

impl<'a> Tracker<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        Self {
            selection,
            selected: HashSet::default(),
        }
    }

    pub fn concerns(&mut self, kind: Kind, row: &Row) -> bool {
        let is_named = self.selection.names(row);
        if is_named && is_send(kind) && row.message != 0 {
            self.selected.insert(row.message);
        }
        is_named
            || self.selection.keeps_all(kind)
            || self.selected.contains(&row.message)
            || self.selected.contains(&row.answers)
    }
}
