//! Fills the process-wide slot, for woven code whose kernel and thread have no sink.
//!
//! An installed monitor takes the slot. Otherwise a router does, which sends each record to the
//! monitors whose layers are in the thread's subscriber: where its span would have gone, but past
//! every filter. A subscriber is known by the address of its `Registry`, because downcasting to our
//! layer would stop at a `reload::Layer`, and at the first of two monitors.

use std::cell::RefCell;
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use agr_core::Record;
use agr_core::weave::{Sink, set_process_sink};
use parking_lot::Mutex;
use tracing::Dispatch;
use tracing_subscriber::Registry;

use super::hub::Hub;

#[derive(Clone)]
struct Routes {
    /// The last one has the slot.
    installed: Vec<&'static Hub>,
    layers: Vec<(SubscriberId, &'static Hub)>,
}

impl Routes {
    const NONE: Self = Self {
        installed: Vec::new(),
        layers: Vec::new(),
    };

    fn deliver(&self, record: &Record<'_>) {
        let mut hubs = self.layers_here().peekable();
        if hubs.peek().is_none()
            && let Some(installed) = self.installed.last()
        {
            installed.record(record);
        }
        for hub in hubs.filter(|hub| !hub.settings.from_spans) {
            hub.take(record);
        }
    }

    fn layers_here(&self) -> impl Iterator<Item = &'static Hub> {
        let here = tracing::dispatcher::get_default(SubscriberId::of);
        (self.layers.iter()).filter_map(move |&(id, hub)| (Some(id) == here).then_some(hub))
    }
}

static ROUTES: Mutex<Routes> = Mutex::new(Routes::NONE);
static VERSION: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// The routes as of a version, so that recording takes no lock.
    static COPY: RefCell<(u64, Routes)> = const { RefCell::new((0, Routes::NONE)) };
}

fn read<T>(look: impl Fn(&Routes) -> T) -> T {
    let copied = COPY.try_with(|copy| {
        let mut copy = copy.try_borrow_mut().ok()?;
        let version = VERSION.load(Acquire);
        if copy.0 != version {
            *copy = (version, ROUTES.lock().clone());
        }
        Some(look(&copy.1))
    });
    copied.ok().flatten().unwrap_or_else(|| {
        let routes = ROUTES.lock().clone();
        look(&routes)
    })
}

fn change(edit: impl FnOnce(&mut Routes)) {
    let mut routes = ROUTES.lock();
    let slot = |routes: &Routes| -> Option<&'static dyn Sink> {
        match routes.installed.last() {
            Some(&hub) => Some(hub),
            None if routes.layers.is_empty() => None,
            None => Some(&Router),
        }
    };
    let was_ours = slot(&routes).is_some();
    edit(&mut routes);
    VERSION.fetch_add(1, Release);
    if was_ours || slot(&routes).is_some() {
        set_process_sink(slot(&routes));
    }
}

struct Router;

impl Sink for Router {
    fn record(&self, record: &Record<'_>) {
        read(|routes| routes.deliver(record));
    }

    fn unseen(&self, what: agr_core::Unseen) {
        read(|routes| routes.layers_here().for_each(|hub| hub.unseen(what)));
    }

    /// A scoped subscriber is not the default on the workers that will run the kernel's agents.
    fn for_kernel(&self) -> Option<&'static dyn Sink> {
        let here = read(|routes| routes.layers_here().collect::<Vec<_>>());
        let hubs = here.into_iter().filter(|hub| !hub.settings.from_spans);
        match hubs.collect::<Vec<_>>()[..] {
            [] => None,
            [hub] => Some(hub),
            ref several => Some(Several::of(several)),
        }
    }
}

/// The monitors that share a subscriber, as one sink.
struct Several(Vec<&'static Hub>);

impl Several {
    /// Like a hub it lives for ever, so there is one for each set, however many kernels ask.
    fn of(hubs: &[&'static Hub]) -> &'static Self {
        static KNOWN: Mutex<Vec<&Several>> = Mutex::new(Vec::new());
        let address = |hub: &&Hub| ptr::from_ref::<Hub>(hub);
        let mut known = KNOWN.lock();
        known.retain(|set| !set.0.iter().any(|hub| hub.is_closed()));
        let is_same = |set: &&Self| set.0.iter().map(address).eq(hubs.iter().map(address));
        let found = known.iter().copied().find(is_same);
        found.unwrap_or_else(|| *known.push_mut(Box::leak(Box::new(Self(hubs.to_vec())))))
    }
}

impl Sink for Several {
    fn record(&self, record: &Record<'_>) {
        let open = self.0.iter().filter(|hub| !hub.is_closed());
        open.for_each(|hub| hub.record(record));
    }

    fn unseen(&self, what: agr_core::Unseen) {
        self.0.iter().for_each(|hub| hub.unseen(what));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SubscriberId(usize);

impl SubscriberId {
    pub fn of(subscriber: &Dispatch) -> Option<Self> {
        let registry: &Registry = subscriber.downcast_ref()?;
        Some(Self(ptr::from_ref(registry).addr()))
    }
}

pub(super) fn install(hub: &'static Hub) {
    change(|routes| routes.installed.push(hub));
}

pub(super) fn add_layer(subscriber: SubscriberId, hub: &'static Hub) {
    if !hub.is_closed() {
        change(|routes| routes.layers.push((subscriber, hub)));
    }
}

pub(super) fn remove_layer(subscriber: SubscriberId, hub: &Hub) {
    change(|routes| (routes.layers).retain(|&(id, ours)| id != subscriber || !ptr::eq(ours, hub)));
}

pub(super) fn remove_monitor(hub: &Hub) {
    change(|routes| {
        routes.installed.retain(|&ours| !ptr::eq(ours, hub));
        routes.layers.retain(|&(_, ours)| !ptr::eq(ours, hub));
    });
}

/// Whether this thread's subscriber has the monitor's layer.
pub(super) fn reaches(hub: &Hub) -> bool {
    read(|routes| routes.layers_here().any(|ours| ptr::eq(ours, hub)))
}
