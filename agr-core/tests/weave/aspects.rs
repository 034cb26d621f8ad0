//! Advice on actions and primitives. Each aspect here keeps to a module of its own.

use std::cell::RefCell;
use std::sync::Mutex;

use agr_core::{Family, Record, action, aspect, commit, pointcut};

use crate::harness::{cancel, finish, pause};

thread_local!(static TRAIL: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

fn mark(who: &str, record: &Record<'_>) {
    let line = format!("{who} {} {}", record.function.unwrap(), record.outcome);
    TRAIL.with_borrow_mut(|trail| trail.push(line));
}

fn body() {
    TRAIL.with_borrow_mut(|trail| trail.push("body".into()));
}

/// With the family off, all advice must be gone.
#[track_caller]
fn assert_trail(family: Family, expected: &[&str]) {
    let mut expected = expected.to_vec();
    expected.retain(|line| family.is_woven() || *line == "body");
    assert_eq!(TRAIL.take(), expected);
}

struct Inner;

#[aspect(module("weave::aspects::ordered"))]
impl Inner {
    fn before(record: &Record<'_>) {
        mark("inner before", record);
    }

    fn after(record: &Record<'_>) {
        mark("inner after", record);
    }
}

struct Outer;

#[aspect(module("*::aspects::ordered") && !name("quiet_*"), precedence = 5)]
impl Outer {
    fn around(record: &Record<'_>) -> impl FnOnce(&Record<'_>) {
        mark("outer enters", record);
        |record| mark("outer leaves", record)
    }
}

#[action]
mod ordered {
    pub fn work() -> Result<u8, u8> {
        super::body();
        Err(3)
    }

    pub async fn quiet_wait() {
        super::body();
        super::pause().await;
    }

    pub fn quiet_fail() {
        panic!("the body's own");
    }
}

#[test]
fn advice_nests_by_precedence_and_sees_every_ending() {
    assert_eq!(ordered::work(), Err(3));
    assert_trail(
        Family::Action,
        &[
            "outer enters work begun",
            "inner before work begun",
            "body",
            "inner after work failed",
            "outer leaves work failed",
        ],
    );
    drop(ordered::quiet_wait());
    assert_trail(Family::Action, &[]);
    finish(ordered::quiet_wait());
    cancel(ordered::quiet_wait());
    std::panic::catch_unwind(ordered::quiet_fail).unwrap_err();
    assert_trail(
        Family::Action,
        &[
            "inner before quiet_wait begun",
            "body",
            "inner after quiet_wait returned",
            "inner before quiet_wait begun",
            "body",
            "inner after quiet_wait cancelled",
            "inner before quiet_fail begun",
            "inner after quiet_fail panicked",
        ],
    );
}

struct Echo;

#[aspect(name("aspects::echoed"))]
impl Echo {
    fn before(record: &Record<'_>) {
        mark("echo", record);
        echoed();
    }
}

#[action]
fn echoed() {}

#[test]
fn what_advice_calls_is_not_advised() {
    echoed();
    echoed();
    assert_trail(Family::Action, &["echo echoed begun"; 2]);
}

static LOCK: Mutex<()> = Mutex::new(());

#[pointcut(receive as point)]
fn take_under_lock() {
    let _advice = aspect::hold();
    let _locked = LOCK.lock().unwrap();
    commit!(
        point.also(agr_core::Kind::Discard),
        message = agr_core::MessageId(1),
        outcome = agr_core::Outcome::Purged
    );
    commit!(point, message = agr_core::MessageId(2));
    body();
}

struct Named(&'static str);

#[aspect(kind(discard) and name("take_under_lock"), explicit)]
impl Named {
    fn around(&self, _: &Record<'_>) -> impl FnOnce(&Record<'_>) {
        let who = if LOCK.try_lock().is_ok() {
            self.0
        } else {
            "locked"
        };
        move |record| mark(who, record)
    }
}

#[test]
fn an_explicit_aspect_applies_while_registered_and_waits_for_a_hold() {
    take_under_lock();
    let registration = aspect::register(Named("ours"));
    take_under_lock();
    drop(registration);
    take_under_lock();
    assert_trail(
        Family::Messaging,
        &["body", "body", "ours take_under_lock purged", "body"],
    );
}
