//! Keeps a panic in advice from its agent, and reports it without flooding stderr.

use std::any::Any;
use std::cell::Cell;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::manager::Active;
use crate::Text;

/// How often an aspect has panicked.
#[derive(Default)]
pub(super) struct Panics(AtomicU64);

#[derive(Clone, Copy, PartialEq)]
enum Running {
    NoAdvice,
    Advice,
    /// Its first panic went through the program's hook; later ones do not.
    AdviceThatHasPanicked,
}

thread_local!(static RUNNING: Cell<Running> = const { Cell::new(Running::NoAdvice) });

pub(super) fn is_in_advice() -> bool {
    RUNNING.get() != Running::NoAdvice
}

/// Runs one piece of advice, and gives its value unless it panics.
pub(super) fn contain<T>(active: &Active, piece: &str, advice: impl FnOnce() -> T) -> Option<T> {
    let outer = RUNNING.replace(match active.panics.0.load(Relaxed) {
        0 => Running::Advice,
        _ => Running::AdviceThatHasPanicked,
    });
    let result = panic::catch_unwind(AssertUnwindSafe(advice));
    let value = result
        .map_err(|payload| report(active, piece, &*payload))
        .ok();
    RUNNING.set(outer);
    value
}

#[cold]
fn report(active: &Active, piece: &str, payload: &(dyn Any + Send)) {
    quieten_hook();
    let count = active.panics.0.fetch_add(1, Relaxed) + 1;
    if count != 10_u64.pow(count.ilog10()) {
        return;
    }
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let message = Text::cut(owned.or(payload.downcast_ref().copied()).unwrap_or(""));
    let news = format!(
        "agr: the advice {}::{piece} panicked with {:?}; the agent goes on. That is the aspect's panic {count}; the next report is at {}\n",
        active.declaration.name,
        message.get().unwrap_or(""),
        count.saturating_mul(10),
    );
    // Unlike `eprintln!`, this does not panic if stderr is closed.
    let _ = std::io::stderr().write_all(news.as_bytes());
}

/// The hook prints each panic, and advice may panic a million times a second. Others pass as before.
fn quieten_hook() {
    static ONCE: Once = Once::new();
    // The hook cannot be changed while unwinding, as when `after` runs for a body that panicked.
    if !std::thread::panicking() {
        ONCE.call_once(|| {
            let hook = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if RUNNING.get() != Running::AdviceThatHasPanicked {
                    hook(info);
                }
            }));
        });
    }
}
