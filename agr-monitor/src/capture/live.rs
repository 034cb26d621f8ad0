//! Views that the collector folds while the program runs.

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use parking_lot::ReentrantMutex;

use super::collector::Link;
use super::{MonitorError, say};
use crate::{Entry, Fact, Society, View};

/// A view that a monitor keeps up to date. It can still be read when the monitor has finished.
pub struct Live<V> {
    watched: Arc<Watched>,
    index: usize,
    view: PhantomData<fn() -> V>,
}

impl<V: View + 'static> Live<V> {
    /// Looks at the view, which has seen everything recorded before this call.
    ///
    /// The collector pauses while `look` runs, so copy out what takes long to process.
    ///
    /// # Errors
    ///
    /// If the view has panicked, or the caller is itself a view of this monitor, or a view is stuck.
    pub fn read<T>(&self, look: impl FnOnce(&V) -> T) -> Result<T, MonitorError> {
        let link = self.watched.link.get();
        let is_nested = self.watched.views.is_owned_by_current_thread();
        if let Some(link) = link.filter(|_| !is_nested) {
            link.catch_up()?;
        }
        let views = self.watched.views.lock();
        let _hold = link.map(|link| link.hub.pulse.hold());
        let views = views.try_borrow().map_err(|_| MonitorError::HeldUp)?;
        let view = views.0[self.index].view.as_deref();
        view.and_then(|view| (view as &dyn Any).downcast_ref())
            .map(look)
            .ok_or(MonitorError::ViewPanicked(type_name::<V>()))
    }
}

impl<V> Clone for Live<V> {
    fn clone(&self) -> Self {
        Self {
            watched: self.watched.clone(),
            ..*self
        }
    }
}

impl<V> std::fmt::Debug for Live<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Live<{}>", type_name::<V>())
    }
}

/// All the views of one monitor.
#[derive(Default)]
pub(super) struct Watched {
    /// One lock for all, and a re-entrant one, so that reads may nest in any order.
    pub views: ReentrantMutex<RefCell<Views>>,
    /// Set when the monitor starts.
    pub link: OnceLock<Arc<Link>>,
}

impl Watched {
    pub fn add<V: View + Send + 'static>(self: &Arc<Self>, view: V) -> Live<V> {
        let views = self.views.lock();
        let views = &mut views.borrow_mut().0;
        views.push(Contained {
            name: type_name::<V>(),
            reads_messages: view.reads_messages(),
            view: Some(Box::new(view)),
        });
        Live {
            watched: self.clone(),
            index: views.len() - 1,
            view: PhantomData,
        }
    }
}

trait AnyView: View + Any + Send {}

impl<V: View + Any + Send> AnyView for V {}

struct Contained {
    name: &'static str,
    reads_messages: bool,
    view: Option<Box<dyn AnyView>>,
}

/// Users' views, as one view that does not panic.
#[derive(Default)]
pub(super) struct Views(Vec<Contained>);

impl Views {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    fn each(&mut self, step: impl Fn(&mut dyn AnyView)) {
        for contained in &mut self.0 {
            if let Some(view) = &mut contained.view
                && catch_unwind(AssertUnwindSafe(|| step(view.as_mut()))).is_err()
            {
                contained.discard();
            }
        }
    }
}

impl Contained {
    #[cold]
    fn discard(&mut self) {
        let view = self.view.take();
        let _ = catch_unwind(AssertUnwindSafe(|| drop(view)));
        let error = MonitorError::ViewPanicked(self.name);
        say(format_args!("{error}; the monitor goes on"));
    }
}

impl View for Views {
    #[inline]
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        self.each(|view| view.entry(entry, society));
    }

    #[inline]
    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        self.each(|view| view.fact(fact, society));
    }

    fn finish(&mut self, society: &Society) {
        self.each(|view| view.finish(society));
    }

    fn reads_messages(&self) -> bool {
        self.0.iter().any(|contained| contained.reads_messages)
    }
}
