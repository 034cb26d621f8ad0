//! The aspects of the program, and the decision for each site of which may apply.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use super::census::{CENSUS, Census};
use super::panics::Panics;
use super::{Aspect, Declaration};
use crate::weave::site::Listed;
use crate::weave::{Site, WOVEN};
use crate::{Kind, Record};

/// An aspect that registers itself.
pub struct Submitted(&'static dyn Aspect);

impl Submitted {
    /// For `inventory`.
    pub const fn of(aspect: &'static dyn Aspect) -> Self {
        Self(aspect)
    }
}

inventory::collect!(Submitted);

/// An aspect in force.
pub(super) struct Active {
    pub aspect: Box<dyn Aspect>,
    pub declaration: &'static Declaration,
    pub panics: Panics,
}

impl Active {
    fn new(aspect: Box<dyn Aspect>) -> Arc<Self> {
        Arc::new(Self {
            declaration: aspect.declaration(),
            aspect,
            panics: Panics::default(),
        })
    }
}

struct Manager {
    has_read_inventory: bool,
    /// Outermost first.
    aspects: Vec<Arc<Active>>,
    /// Those that have ever been in force, in the same order.
    declared: Vec<&'static Declaration>,
    /// The sites that have been called, by id. They decide again when the aspects change.
    called: BTreeMap<u64, Vec<&'static Site>>,
}

static GENERATION: AtomicU64 = AtomicU64::new(0);

fn manager() -> MutexGuard<'static, Manager> {
    static MANAGER: Mutex<Manager> = Mutex::new(Manager {
        has_read_inventory: false,
        aspects: Vec::new(),
        declared: Vec::new(),
        called: BTreeMap::new(),
    });
    let mut manager = MANAGER.lock().unwrap_or_else(PoisonError::into_inner);
    if !std::mem::replace(&mut manager.has_read_inventory, true) {
        let submitted = inventory::iter::<Submitted>.into_iter();
        manager.change(|aspects| aspects.extend(submitted.map(|it| Active::new(Box::new(it.0)))));
    }
    manager
}

impl Manager {
    fn change(&mut self, edit: impl FnOnce(&mut Vec<Arc<Active>>)) {
        let kept_census = self.keeps_census();
        edit(&mut self.aspects);
        let rank = |it: &Declaration| (Reverse(it.precedence), it.name, it.module);
        self.aspects.sort_by_key(|active| rank(active.declaration));
        for active in &self.aspects {
            if !self
                .declared
                .iter()
                .any(|known| ptr::eq(*known, active.declaration))
            {
                self.declared.push(active.declaration);
            }
        }
        self.declared.sort_by_key(|declaration| rank(declaration));
        for site in self.called.values().flatten() {
            self.decide(site);
        }
        // Left alone it would go stale, and a record under way may have slipped in after it was emptied.
        if kept_census != self.keeps_census() {
            *CENSUS.write().unwrap_or_else(PoisonError::into_inner) = Census::default();
        }
        GENERATION.fetch_add(1, Relaxed);
    }

    fn keeps_census(&self) -> bool {
        (self.aspects.iter()).any(|active| active.declaration.pointcut.needs_census())
    }

    /// The aspects that may take a record of `kind` from `site`, and whether they take all such.
    fn candidates(&self, site: &Site, kind: Kind) -> impl Iterator<Item = (&Arc<Active>, bool)> {
        self.aspects.iter().filter_map(move |active| {
            match active.declaration.pointcut.takes(site, kind, None) {
                Some(false) => None,
                answer => Some((active, answer.is_some())),
            }
        })
    }

    fn decide(&self, site: &Site) {
        let (mut kinds, mut plan) = (0, Plan::default());
        plan.keeps_census = self.keeps_census();
        for &kind in Kind::ALL {
            let known = plan.candidates.len();
            let candidates = self.candidates(site, kind);
            plan.candidates
                .extend(candidates.map(|(active, always)| (kind, active.clone(), always)));
            if plan.candidates.len() > known || (plan.keeps_census && Census::learns_from(kind)) {
                kinds |= bit(kind);
            }
        }
        *site
            .advice
            .plan
            .write()
            .unwrap_or_else(PoisonError::into_inner) = Some(plan);
        site.advice.kinds.store(kinds, Relaxed);
    }
}

/// What was decided for one site.
pub(crate) struct Decision {
    /// A bit for each kind of record that needs a closer look.
    kinds: AtomicU64,
    plan: RwLock<Option<Plan>>,
}

const UNDECIDED: u64 = u64::MAX;
const _: () = assert!(Kind::ALL.len() < u64::BITS as usize);

#[derive(Default)]
struct Plan {
    /// In the order of kinds, then outermost first; with whether the site alone settles it.
    candidates: Vec<(Kind, Arc<Active>, bool)>,
    keeps_census: bool,
}

impl Decision {
    pub const fn new() -> Self {
        Self {
            kinds: AtomicU64::new(UNDECIDED),
            plan: RwLock::new(None),
        }
    }
}

#[inline(always)]
fn bit(kind: Kind) -> u64 {
    1 << kind as u8
}

impl Site {
    /// Whether an aspect may want a record of `kind` from here. If none does, this is one test of a bit.
    #[inline(always)]
    pub(crate) fn is_advised(&'static self, kind: Kind) -> bool {
        self.advice.kinds.load(Relaxed) & bit(kind) != 0 && self.is_advised_once_decided(kind)
    }

    #[cold]
    #[inline(never)]
    fn is_advised_once_decided(&'static self, kind: Kind) -> bool {
        let is_undecided = || self.advice.kinds.load(Relaxed) == UNDECIDED;
        if is_undecided() {
            let mut manager = manager();
            if is_undecided() {
                manager.called.entry(self.id()).or_default().push(self);
                manager.decide(self);
                GENERATION.fetch_add(1, Relaxed);
            }
        }
        self.advice.kinds.load(Relaxed) & bit(kind) != 0
    }

    /// Its id, after seeing to it that [`Self::called`] finds it.
    pub(crate) fn id_for_span(&'static self) -> u64 {
        self.is_advised(self.kind());
        self.id()
    }

    /// The site with this id, among those that have been called.
    pub(crate) fn called(id: u64) -> Option<&'static Self> {
        manager().called.get(&id)?.first().copied()
    }

    /// The aspects that may apply to its records of `kind`, outermost first: all that have ever been in force.
    pub fn aspects(&self, kind: Kind) -> Vec<Applicable> {
        let applicable = |declaration: &&Declaration| {
            let takes = declaration.pointcut.takes(self, kind, None);
            (takes != Some(false)).then_some(Applicable {
                name: declaration.name,
                always: takes.is_some(),
            })
        };
        manager().declared.iter().filter_map(applicable).collect()
    }
}

/// The aspects that take this record, outermost first. It runs no code of theirs.
pub(super) fn matching(record: &Record<'_>) -> Vec<Arc<Active>> {
    let Some(site) = record.site else {
        return Vec::new();
    };
    let plan = site
        .advice
        .plan
        .read()
        .unwrap_or_else(PoisonError::into_inner);
    let Some(plan) = &*plan else {
        return Vec::new();
    };
    let takes = |active: &Active| {
        let census = CENSUS.read().unwrap_or_else(PoisonError::into_inner);
        (active.declaration.pointcut).takes(site, record.kind, Some((record, &census)))
            == Some(true)
    };
    let candidates = plan.candidates.iter();
    let matched = candidates
        .filter(|(kind, active, always)| *kind == record.kind && (*always || takes(active)))
        .map(|(_, active, _)| active.clone())
        .collect();
    // Afterwards, so that an agent's exit still has its type.
    if plan.keeps_census && Census::learns_from(record.kind) {
        let mut census = CENSUS.write().unwrap_or_else(PoisonError::into_inner);
        census.learn(record);
    }
    matched
}

/// An aspect that may apply at a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Applicable {
    /// The name of its type.
    pub name: &'static str,
    /// Whether it applies to every call. If not, its pointcut asks about the agent or the record.
    pub always: bool,
}

/// Every woven function of the program, called or not, in no order.
pub fn sites() -> Vec<&'static Site> {
    let mut sites: Vec<_> = inventory::iter::<Listed>
        .into_iter()
        .map(|it| it.0)
        .collect();
    sites.extend(manager().called.values().flatten());
    sites.sort_by_cached_key(|site| site.id());
    sites.dedup_by_key(|site| site.id());
    sites
}

/// A number that grows whenever [`sites`] or their [aspects](Site::aspects) may have changed.
pub fn generation() -> u64 {
    GENERATION.load(Relaxed)
}

/// Puts an `explicit` aspect in force throughout the process, until the registration drops.
///
/// Pass an `Arc` of it to keep a handle on its state. With monitoring off, this only drops it.
pub fn register(aspect: impl Aspect) -> Registration {
    Registration(WOVEN.then(|| {
        let active = Active::new(Box::new(aspect));
        manager().change(|aspects| aspects.push(active.clone()));
        active
    }))
}

/// Keeps an aspect in force.
#[must_use = "the aspect applies only until this drops; call `keep` to keep it for good"]
pub struct Registration(Option<Arc<Active>>);

impl Registration {
    /// Leaves the aspect in force until the program ends.
    pub fn keep(mut self) {
        self.0 = None;
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // This handle outlives the locks, so the aspect's destructor runs under none.
        if WOVEN && let Some(ours) = &self.0 {
            manager().change(|aspects| aspects.retain(|active| !Arc::ptr_eq(active, ours)));
        }
    }
}
