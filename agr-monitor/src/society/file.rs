//! Views of a recording.

use agr_core::AgentId;

use super::{Society, View};
use crate::Fold;
use crate::recording::{Error, Integrity, Recording, Selection};
use crate::views::{Filter, Matcher, Summary};

/// With more agents than this, little would be skipped, and a selection remembers each message that it keeps.
const AGENTS_WORTH_SELECTING: usize = 64;

impl Recording {
    /// Folds the file into `view`, and gives it back. Damage reaches it as a [gap](crate::Notice::Gap).
    pub fn view<V: View>(&self, mut view: V) -> Result<V, Error> {
        self.feed(&mut view)?;
        Ok(view)
    }

    /// Like [`view`](Self::view), and also reports on the file.
    pub fn feed<V: View + ?Sized>(&self, view: &mut V) -> Result<Integrity, Error> {
        let selection = view
            .needs()
            .map(|it| self.selection(it))
            .transpose()?
            .flatten();
        let mut society = Society::new();
        let integrity = self.replay_some(selection.as_ref(), &mut society.feeding(view))?;
        view.finish(&society);
        Ok(integrity)
    }

    /// The society at the end of the file, and the report on the file.
    pub fn society(&self) -> Result<(Society, Integrity), Error> {
        let mut society = Society::new();
        let integrity = self.replay(&mut society)?;
        Ok((society, integrity))
    }

    /// The counts of the whole file.
    pub fn summary(&self) -> Result<Summary, Error> {
        Ok(self.society()?.0.summary)
    }

    pub(crate) fn replay_some(
        &self,
        selection: Option<&Selection>,
        fold: &mut impl Fold,
    ) -> Result<Integrity, Error> {
        match selection {
            Some(selection) => self.replay_only(selection, fold),
            None => self.replay(fold),
        }
    }

    /// A selection that holds all that `filter` keeps, if one would be quicker than the whole.
    pub(crate) fn selection(&self, filter: &Filter) -> Result<Option<Selection>, Error> {
        if filter.conversation.is_some() || filter.agent.is_none() {
            return Ok(filter.conversation.map(Selection::Conversation));
        }
        // The file knows agents by id alone, so their names take a first, light pass.
        let mut matcher = Matcher::new(Filter {
            agent: filter.agent.clone(),
            ..Filter::default()
        });
        if !matcher.names_agent(AgentId::HOST) {
            self.replay_only(
                &Selection::Lifecycle,
                &mut Society::new().feeding(&mut matcher),
            )?;
        }
        let agents = matcher.named();
        // A selection cannot tell a message to the host from one to nobody.
        let is_quicker = agents.len() <= AGENTS_WORTH_SELECTING && !agents.contains(&AgentId::HOST);
        Ok(is_quicker.then_some(Selection::Agents(agents)))
    }
}
