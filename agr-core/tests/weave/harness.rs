//! A sink that keeps what it hears, a log of side effects, and a way to poll by hand.

use std::cell::RefCell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use agr_core::weave::{Observer, Scope, ScopeGuard, Sink};
use agr_core::{AgentId, Family, MessageId, OwnedRecord, Record};

pub const AGENT: AgentId = AgentId(7);

#[derive(Default)]
pub struct Heard(Mutex<Vec<OwnedRecord>>);

impl Sink for Heard {
    fn record(&self, record: &Record<'_>) {
        self.0.lock().unwrap().push(record.into_owned());
    }
}

impl Heard {
    pub fn new() -> &'static Self {
        Box::leak(Box::default())
    }

    /// Runs this thread as [`AGENT`], heard by this sink.
    pub fn listen(&'static self) -> ScopeGuard {
        let observer = Observer::default().with_sink(self);
        Scope {
            agent: AGENT,
            cause: MessageId::NONE,
            observer,
        }
        .enter()
    }

    pub fn take(&self) -> Vec<OwnedRecord> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

pub fn records<T>(run: impl FnOnce() -> T) -> Vec<OwnedRecord> {
    let heard = Heard::new();
    let _scope = heard.listen();
    drop(catch_unwind(AssertUnwindSafe(run)));
    heard.take()
}

/// `function outcome text`.
pub fn brief(record: &OwnedRecord) -> String {
    let (function, text) = (
        record.function.as_ref().unwrap(),
        record.text.as_deref().unwrap_or(""),
    );
    format!("{function} {} {text}", record.outcome)
        .trim_end()
        .to_owned()
}

/// The records read as `expected` if `family` is woven; if not, there are none.
#[track_caller]
pub fn assert_woven(
    family: Family,
    records: &[OwnedRecord],
    read: impl Fn(&OwnedRecord) -> String,
    expected: &[&str],
) {
    let read: Vec<_> = records
        .iter()
        .filter(|record| record.kind.family() == family)
        .map(read)
        .collect();
    assert_eq!(read, if family.is_woven() { expected } else { &[] });
}

thread_local!(static EFFECTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

pub fn note(effect: impl Debug) {
    EFFECTS.with_borrow_mut(|effects| effects.push(format!("{effect:?}")));
}

/// Notes when it drops.
#[derive(Debug)]
pub struct Noisy(pub &'static str);

impl Noisy {
    pub fn size(&self) -> usize {
        self.0.len()
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        note(format_args!("drop {}", self.0));
    }
}

/// What `run` noted, and whether it panicked.
pub fn effects(run: fn()) -> (Vec<String>, bool) {
    let panicked = catch_unwind(run).is_err();
    (EFFECTS.take(), panicked)
}

/// A test that `run` has the same effects whether `items` are plain or under `#[action]`, heard or not.
macro_rules! twins {
    ($name:ident { $($items:tt)* } $run:block) => {
        mod $name {
            #[allow(clippy::all, clippy::pedantic)]
            mod plain {
                use super::super::*;
                $($items)*
                pub fn run() $run
            }

            #[allow(clippy::all, clippy::pedantic)]
            #[agr_core::action(exclude("woven::run"))]
            mod woven {
                use super::super::*;
                $($items)*
                pub fn run() $run
            }

            #[test]
            fn behaves_as_its_twin() {
                crate::harness::compare(plain::run, woven::run);
            }
        }
    };
}
pub(crate) use twins;

pub fn compare(plain: fn(), woven: fn()) {
    let expected = effects(plain);
    assert!(!expected.0.is_empty(), "the case notes nothing");
    assert_eq!(effects(woven), expected);
    let heard = Heard::new();
    let _scope = heard.listen();
    assert_eq!(effects(woven), expected);
    let records = heard.take();
    let begun = records
        .iter()
        .filter(|record| record.outcome == agr_core::Outcome::Begun)
        .count();
    assert_eq!(begun > 0, Family::Action.is_woven());
    assert_eq!(records.len(), 2 * begun);
}

pub fn poll_once<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

pub fn finish<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = poll_once(future.as_mut()) {
            return output;
        }
    }
}

/// Polls once, and drops the future while it waits.
pub fn cancel(future: impl Future) {
    assert!(poll_once(pin!(future)).is_pending());
}

/// Is pending once.
pub fn pause() -> impl Future<Output = ()> {
    let mut paused = false;
    std::future::poll_fn(move |_| {
        if std::mem::replace(&mut paused, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
}
