//! What `#[action]` and `#[agent]` record.

use std::fmt;
use std::pin::pin;

use agr_core::{Family, Outcome, Refusal, action, agent};

use crate::harness::{
    AGENT, Heard, assert_woven, brief, cancel, finish, pause, poll_once, records,
};

#[track_caller]
fn assert_actions<T>(run: impl FnOnce() -> T, expected: &[&str]) {
    assert_woven(Family::Action, &records(run), brief, expected);
}

#[track_caller]
fn assert_outcomes<T>(run: impl FnOnce() -> T, expected: &[&str]) {
    let mut records = records(run);
    records.retain(|record| record.outcome != Outcome::Begun);
    assert_woven(
        Family::Action,
        &records,
        |record| record.outcome.to_string(),
        expected,
    );
}

/// Has no `Debug`, so nothing can show it.
struct Secret;

type OwnResult = Result<u8, Secret>;

macro_rules! bail {
    () => {
        return Err(Secret)
    };
}

macro_rules! ways_out {
    ($(#[$attribute:meta])* $($keyword:ident)+) => {
        #[action]
        $(#[$attribute])*
        $($keyword)+(way: u8) -> OwnResult {
            match way {
                0 => return Ok(0),
                1 => return Err(Secret),
                2 => Err(Secret)?,
                3 => bail!(),
                4 => panic!("a secret"),
                _ => {}
            }
            Ok(way)
        }
    };
}
ways_out!(fn blocking);
ways_out!(#[allow(clippy::unused_async)] async fn awaited);
ways_out!(#[track_caller] fn tracked);

#[test]
fn each_way_out_has_its_outcome() {
    for (way, outcome) in (0..).zip(["ok", "failed", "failed", "failed", "panicked", "ok"]) {
        assert_outcomes(|| blocking(way), &[outcome]);
        assert_outcomes(|| finish(awaited(way)), &[outcome]);
        assert_outcomes(|| tracked(way), &[outcome]);
    }
}

#[test]
fn under_track_caller_only_the_macros_known_to_fail_are_failures() {
    macro_rules! ensure {
        ($holds:expr) => {
            if !$holds {
                bail!();
            }
        };
    }
    macro_rules! leave {
        () => {
            return Ok(0)
        };
    }
    #[action]
    #[track_caller]
    fn check(way: u8) -> Result<u8, Secret> {
        ensure!(way > 0);
        if way == 1 {
            leave!();
        }
        Ok(way)
    }
    for (way, outcome) in (0..).zip(["failed", "returned", "ok"]) {
        assert_outcomes(|| check(way), &[outcome]);
    }
}

#[test]
fn only_a_result_says_how_it_went() {
    struct Full;

    impl From<&Full> for Outcome {
        fn from(_: &Full) -> Self {
            Refusal::MailboxFull.into()
        }
    }

    #[action]
    fn error<E>(error: E) -> Result<(), E> {
        Err(error)
    }
    #[action]
    fn refused(refusal: Refusal) -> Result<(), Refusal> {
        Err(refusal)
    }
    #[action]
    fn full() -> Result<(), Full> {
        Err(Full)
    }
    #[action]
    fn boxed() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        Ok(refused(Refusal::NotGroup)?)
    }
    #[action]
    fn nothing() -> Option<u8> {
        None
    }
    #[action]
    fn code() -> std::process::ExitCode {
        std::process::ExitCode::FAILURE
    }

    let run = || {
        (
            error(1),
            refused(Refusal::NotRole),
            full(),
            boxed(),
            nothing(),
            code(),
        )
    };
    assert_outcomes(
        run,
        &[
            "failed",
            "NOT_ROLE",
            "MAILBOX_FULL",
            "NOT_GROUP",
            "NOT_GROUP",
            "returned",
            "returned",
        ],
    );
}

#[action]
async fn outer() {
    inner().await;
}

#[action]
fn inner() -> impl Future<Output = ()> {
    pause()
}

#[test]
fn a_future_is_recorded_from_its_first_poll_to_its_drop() {
    assert_actions(|| (outer(), inner()), &[]);
    assert_actions(
        || cancel(outer()),
        &[
            "outer begun",
            "inner begun",
            "inner cancelled",
            "outer cancelled",
        ],
    );
}

#[test]
fn the_panic_of_another_is_not_an_outcome() {
    struct Cleanup;

    #[action]
    impl Drop for Cleanup {
        fn drop(&mut self) {}
    }

    let run = || {
        let _cleanup = Cleanup;
        let waiting = pin!(inner());
        assert!(poll_once(waiting).is_ready(), "a panic beside the future");
    };
    assert_actions(
        run,
        &[
            "inner begun",
            "inner cancelled",
            "Cleanup::drop begun",
            "Cleanup::drop returned",
        ],
    );
}

#[test]
fn a_future_dropped_elsewhere_finishes_where_it_began() {
    let heard = Heard::new();
    let mut future = Box::pin(outer());
    let scope = heard.listen();
    assert!(poll_once(future.as_mut()).is_pending());
    drop(scope);
    assert_eq!(
        std::thread::spawn(|| records(|| drop(future)))
            .join()
            .unwrap(),
        []
    );
    let read =
        |record: &agr_core::OwnedRecord| format!("{} {}", record.agent == AGENT, record.outcome);
    assert_woven(
        Family::Action,
        &heard.take(),
        read,
        &[
            "true begun",
            "true begun",
            "true cancelled",
            "true cancelled",
        ],
    );
}

#[test]
fn only_what_is_asked_for_is_shown() {
    #[action(args(item, count), result)]
    fn order(item: &str, _card: Secret, (count, _): (u8, Secret)) -> OwnResult {
        if item.is_empty() {
            Err(Secret)
        } else {
            Ok(count)
        }
    }
    #[action(args, error)]
    fn parse(text: &str) -> Result<Secret, std::num::ParseIntError> {
        text.parse::<u8>().map(|_| Secret)
    }
    #[action(error)]
    async fn debug_only() -> Result<(), (u8, u8)> {
        pause().await;
        Err((1, 2))
    }

    assert_actions(
        || order("tea", Secret, (2, Secret)),
        &["order begun item=\"tea\" count=2", "order ok 2"],
    );
    assert_actions(
        || order("", Secret, (2, Secret)),
        &["order begun item=\"\" count=2", "order failed"],
    );
    assert_actions(
        || parse("x"),
        &[
            "parse begun text=\"x\"",
            "parse failed invalid digit found in string",
        ],
    );
    assert_actions(
        || finish(debug_only()),
        &["debug_only begun", "debug_only failed (1, 2)"],
    );
}

#[test]
fn a_debug_impl_that_panics_changes_nothing() {
    struct Bomb;

    impl fmt::Debug for Bomb {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("boom")
        }
    }

    #[action(args)]
    fn hold(bomb: Bomb) -> Bomb {
        bomb
    }

    assert_actions(
        || hold(Bomb),
        &["hold begun bomb=<panicked>", "hold returned"],
    );
}

#[action(include("get_*", "Till::*"), exclude("get_secret"))]
mod shop {
    pub struct Till<T>(pub T);

    pub const LINE: u32 = line!() + 1;
    pub fn get_price() {}
    pub fn get_secret() {}
    pub fn restock() {}

    impl<T> Till<T> {
        pub fn open(&self) -> &T {
            &self.0
        }
        #[agr_core::action(skip)]
        pub fn count(&self) -> &T {
            &self.0
        }
        #[agr_core::action(args)]
        pub fn add(amount: u8) -> u8 {
            amount
        }
    }
}

#[test]
fn a_module_is_woven_by_pattern() {
    let till = shop::Till(String::new());
    let run = || {
        shop::get_price();
        shop::get_secret();
        shop::restock();
        (till.open(), till.count(), shop::Till::<()>::add(2))
    };
    let expected = [
        "get_price begun",
        "get_price returned",
        "Till::open begun",
        "Till::open returned",
        "Till::add begun amount=2",
        "Till::add returned",
    ];
    assert_actions(run, &expected);
    let place = format!("{}:{}", file!(), shop::LINE);
    let read = |record: &agr_core::OwnedRecord| {
        format!("{}:{}", record.file.as_ref().unwrap(), record.line.unwrap())
    };
    assert_woven(
        Family::Action,
        &records(shop::get_price),
        read,
        &[&place, &place],
    );
}

#[test]
fn methods_are_named_after_their_type() {
    #[action]
    trait Named<T> {
        fn name(&self) {}
    }
    #[action]
    impl Named<fn() -> u8> for &shop::Till<Vec<u8>> {
        fn name(&self) {}
    }
    #[action]
    impl Named<u8> for [Secret] {
        fn name(&self) {}
    }
    #[action]
    impl Named<u8> for u32 {
        fn name(&self) {}
    }
    impl Named<u8> for Secret {}

    let mut records = records(|| {
        (
            (&shop::Till(vec![1_u8])).name(),
            [Secret][..].name(),
            1.name(),
            Secret.name(),
        )
    });
    records.retain(|record| record.outcome == Outcome::Begun);
    let expected = [
        "Till::name begun",
        "[Secret]::name begun",
        "u32::name begun",
        "Named::name begun",
    ];
    assert_woven(Family::Action, &records, brief, &expected);
}

macro_rules! worker {
    ($name:ident $(#[$attribute:meta])*) => {
        struct $name;

        $(#[$attribute])*
        impl $name {
            fn activate() {}
            async fn live() -> Result<(), &'static str> { Self::work(); pause().await; Err("tired") }
            fn work() {}
        }
    };
}
worker!(Quiet #[agent] #[action]);
worker!(Frank #[action] #[agent(error)]);

#[test]
fn phases_are_recorded_once_and_errors_only_by_choice() {
    let records = records(|| {
        (
            Quiet::activate(),
            finish(Quiet::live()),
            Frank::activate(),
            finish(Frank::live()),
        )
    });
    let expected = [
        "activate: Quiet::activate begun",
        "activate: Quiet::activate returned",
        "live: Quiet::live begun",
        "live: Quiet::live failed",
        "activate: Frank::activate begun",
        "activate: Frank::activate returned",
        "live: Frank::live begun",
        "live: Frank::live failed tired",
    ];
    assert_woven(
        Family::Lifecycle,
        &records,
        |record| format!("{}: {}", record.kind, brief(record)),
        &expected,
    );
    assert_woven(
        Family::Action,
        &records,
        brief,
        &[
            "Quiet::work begun",
            "Quiet::work returned",
            "Frank::work begun",
            "Frank::work returned",
        ],
    );
}
