//! A view, with what a reader needs to judge its result.

use super::{Filter, Matcher, Notices, Summary, Unmatched};
use crate::{Entry, Fact, Society, View};

/// Wraps a view that applies `filter`, and notes why its result might be empty or partial.
#[derive(Clone, Debug)]
pub struct Checked<V> {
    /// The view. It is shown everything.
    pub view: V,
    matcher: Matcher,
    /// Is told only the notices.
    noticed: Summary,
}

impl<V: View> Checked<V> {
    /// Wraps `view`, which must need nothing outside `filter`.
    pub fn new(filter: Filter, view: V) -> Self {
        Self {
            view,
            matcher: Matcher::new(filter),
            noticed: Summary::default(),
        }
    }

    /// What the run said about itself.
    pub fn notices(&self) -> &Notices {
        &self.noticed.notices
    }

    /// The filter's names that nothing has had so far.
    pub fn unmatched(&self) -> Vec<Unmatched> {
        self.matcher.unmatched()
    }
}

impl<V: View> View for Checked<V> {
    #[inline]
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        (&mut self.matcher, &mut self.view).entry(entry, society);
    }

    #[inline]
    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        if let Fact::Notice(_) = fact {
            self.noticed.fact(fact, society);
        }
        (&mut self.matcher, &mut self.view).fact(fact, society);
    }

    fn finish(&mut self, society: &Society) {
        (&mut self.matcher, &mut self.view).finish(society);
    }

    fn reads_messages(&self) -> bool {
        self.matcher.reads_messages() || self.view.reads_messages()
    }

    fn needs(&self) -> Option<&Filter> {
        Some(self.matcher.filter())
    }
}
