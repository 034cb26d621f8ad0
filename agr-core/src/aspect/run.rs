//! Runs advice: in order of precedence, outside locks, and never for what advice itself does.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use super::Sequel;
use super::manager::{Active, matching};
use super::panics::{contain, is_in_advice};
use crate::weave::WOVEN;
use crate::{Outcome, OwnedRecord, Record};

type Aspects = Vec<Arc<Active>>;

/// The aspects whose first half has run for a call. The lock only keeps a woven future `Sync`.
pub(crate) struct Entered(Mutex<Vec<(Arc<Active>, Option<Sequel>)>>);

impl Entered {
    /// Runs the advice for the beginning of an action or a phase, if any applies.
    #[cold]
    pub fn new(record: &Record<'_>) -> Option<Self> {
        Some(Self::enter(applying(record)?, record))
    }

    fn enter(aspects: Aspects, record: &Record<'_>) -> Self {
        let entered = aspects.into_iter().map(|active| {
            contain(&active, "before", || active.aspect.run_before(record));
            let sequel = contain(&active, "around", || active.aspect.run_around(record));
            (active, sequel.flatten())
        });
        Self(Mutex::new(entered.collect()))
    }

    /// Runs the advice for its end, innermost first.
    #[cold]
    pub fn leave(&self, record: &Record<'_>) {
        let entered = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        for (active, sequel) in entered.into_iter().rev() {
            if let Some(sequel) = sequel {
                contain(&active, "around", || sequel(record));
            }
            contain(&active, "after", || active.aspect.run_after(record));
        }
    }
}

fn applying(record: &Record<'_>) -> Option<Aspects> {
    // Even within advice, since the census must miss nothing.
    Some(matching(record)).filter(|aspects| !aspects.is_empty() && !is_in_advice())
}

/// Runs all the advice for a primitive's record, now or when the thread's last [`Hold`] drops.
#[cold]
#[inline(never)]
pub(crate) fn instant(record: &Record<'_>) {
    let Some(aspects) = applying(record) else {
        return;
    };
    if HOLDS.get() == 0 {
        run(aspects, record);
    } else {
        HAS_HELD.set(true);
        let _ = HELD.try_with(|held| held.borrow_mut().push((aspects, record.into_owned())));
    }
}

fn run(aspects: Aspects, record: &Record<'_>) {
    // A body that commits the two records of an action or phase itself gives nothing to pair them by.
    if !record.kind.lasts() {
        Entered::enter(aspects, record).leave(record);
    } else if record.outcome == Outcome::Begun {
        for active in aspects {
            contain(&active, "before", || active.aspect.run_before(record));
        }
    } else {
        for active in aspects.into_iter().rev() {
            contain(&active, "after", || active.aspect.run_after(record));
        }
    }
}

thread_local! {
    static HOLDS: Cell<u32> = const { Cell::new(0) };
    /// Cheaper to ask than `HELD`, which has a destructor.
    static HAS_HELD: Cell<bool> = const { Cell::new(false) };
    static HELD: RefCell<Vec<(Aspects, OwnedRecord)>> = const { RefCell::new(Vec::new()) };
}

/// Puts off the advice of the primitives that this thread commits, until the guard drops.
///
/// A platform that commits a record under a lock takes this first, so that no advice runs there.
#[inline]
pub fn hold() -> Hold {
    if WOVEN {
        HOLDS.set(HOLDS.get() + 1);
    }
    Hold(PhantomData)
}

/// Runs the advice that was put off when it drops. See [`hold`].
#[must_use = "advice is put off only until this guard drops"]
pub struct Hold(PhantomData<*const ()>);

impl Drop for Hold {
    #[inline]
    fn drop(&mut self) {
        if WOVEN && HOLDS.replace(HOLDS.get() - 1) == 1 && HAS_HELD.get() {
            run_held();
        }
    }
}

#[cold]
fn run_held() {
    HAS_HELD.set(false);
    for (aspects, record) in HELD.try_with(RefCell::take).unwrap_or_default() {
        run(aspects, &record.as_record());
    }
}
