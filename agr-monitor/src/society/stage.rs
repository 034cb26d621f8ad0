//! A society put together from an index, so that views can tell of a moment without a replay.

use agr_core::{AgentId, Name};

use super::names::Names;
use super::{AgentInfo, Society, Tracked};
use crate::views::Summary;

impl Society {
    /// Makes it know these agents at this time, in place of any others.
    pub(crate) fn stage(&mut self, now_ns: u64, agents: impl IntoIterator<Item = AgentInfo>) {
        self.now_ns = now_ns;
        self.agents.replace(agents);
    }

    /// Makes these the open messages.
    pub(crate) fn stage_messages(&mut self, messages: impl IntoIterator<Item = Tracked>) {
        let open: Vec<_> = self.open_messages().map(|it| it.id).collect();
        open.into_iter().for_each(|id| self.ledger.open.remove(id));
        for message in messages {
            if message.id.some().is_some() && !self.is_open(message.id) {
                self.ledger.open.insert(message.id, || message);
            }
        }
    }

    /// The counts so far, not copied.
    pub(crate) fn counts(&self) -> &Summary {
        &self.summary
    }

    /// The name of an agent that no society knows.
    pub(crate) fn name_of_stranger(id: AgentId) -> Name {
        Names::of_stranger(id)
    }
}
