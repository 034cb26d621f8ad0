//! What both forms of `#[pointcut]` record.

use std::collections::VecDeque;
use std::time::Duration;

use agr_core::{Family, Outcome, OwnedRecord, Refusal, commit, pointcut};

use crate::harness::{Noisy, assert_woven, cancel, effects, finish, note, pause, records};

struct Letter {
    id: u64,
    subject: String,
}

#[derive(Default)]
struct Post {
    owner: u32,
    letters: VecDeque<Letter>,
}

fn letter(id: u64) -> Letter {
    Letter {
        id,
        subject: "hello".into(),
    }
}

impl Post {
    #[pointcut(send, peer = to, message = letter.id, label = letter.subject, role = "writer")]
    fn send(&mut self, to: u64, letter: Letter) -> Result<(), Refusal> {
        if to == 0 {
            return Err(Refusal::InvalidAgentAddress);
        }
        self.letters.push_back(letter);
        Ok(())
    }

    #[pointcut(request, message = id, label = subject, timeout_ms = wait, outcome = result.is_none().then_some(Outcome::TimedOut))]
    async fn ask(&self, Letter { id, subject }: Letter, wait: Duration) -> Option<String> {
        pause().await;
        (id > u64::from(self.owner) && !wait.is_zero()).then_some(subject)
    }

    #[pointcut(receive, agent = self.owner, message = result.as_ref().map(|letter| letter.id))]
    async fn receive(&mut self) -> Option<Letter> {
        pause().await;
        self.letters.pop_front()
    }

    #[pointcut(request_role, community = "post", group = self.owner, role)]
    fn join(&self, role: String) -> bool {
        role.into_bytes().len() > self.owner as usize
    }

    #[pointcut(query, text = format!("{result} of {}", self.letters.len()))]
    fn is_busy(&mut self) -> bool {
        self.letters.pop_front().is_some()
    }
}

fn mail(record: &OwnedRecord) -> String {
    let OwnedRecord {
        kind,
        agent,
        peer,
        message,
        outcome,
        ..
    } = record;
    format!(
        "{kind} {agent}>{peer} #{message} {} {outcome}",
        record.label.as_deref().unwrap_or("-")
    )
}

#[test]
fn a_send_is_recorded_first_and_refused_after() {
    let mut post = Post::default();
    let records = records(|| (post.send(2, letter(10)), post.send(0, letter(11))));
    let expected = [
        "send 7>2 #10 hello ok",
        "send 7>0 #11 hello ok",
        "refuse 7>0 #11 - INVALID_AGENT_ADDRESS",
    ];
    assert_woven(Family::Messaging, &records, mail, &expected);
    assert_eq!(post.letters.len(), 1);
}

#[test]
fn a_request_that_is_dropped_or_times_out_is_given_up() {
    let post = Post::default();
    let records = records(|| {
        drop(post.ask(letter(1), Duration::ZERO));
        cancel(post.ask(letter(2), Duration::from_micros(1500)));
        finish(post.ask(letter(3), Duration::ZERO))
    });
    let expected = [
        "request 7>0 #2 hello ok Some(2)",
        "give_up 7>0 #2 - cancelled None",
        "request 7>0 #3 hello ok Some(0)",
        "give_up 7>0 #3 - timed_out None",
    ];
    assert_woven(
        Family::Messaging,
        &records,
        |record| format!("{} {:?}", mail(record), record.timeout_ms),
        &expected,
    );
}

#[test]
fn other_kinds_take_their_outcome_from_the_result() {
    let mut post = Post {
        owner: 2,
        letters: [letter(10)].into(),
    };
    let records = records(|| {
        cancel(post.receive());
        (
            finish(post.receive()),
            finish(post.receive()),
            post.join("clerk".into()),
            post.join("x".into()),
            post.is_busy(),
        )
    });
    assert_woven(
        Family::Messaging,
        &records,
        mail,
        &[
            "receive 2>0 #0 - cancelled",
            "receive 2>0 #10 - ok",
            "receive 2>0 #0 - empty",
        ],
    );
    let place = |record: &OwnedRecord| {
        format!(
            "{:?} {:?} {:?} {}",
            record.group, record.role, record.text, record.outcome
        )
    };
    let expected = [
        r#"Some("2") Some("clerk") None ok"#,
        r#"Some("2") Some("x") None failed"#,
        r#"None None Some("false of 0") ok"#,
    ];
    assert_woven(Family::Organization, &records, place, &expected);
}

#[test]
fn a_name_stands_for_one_id() {
    #[pointcut(kill, agent = by, peer = whom)]
    fn kill(by: &str, whom: String) {
        drop((by, whom));
    }

    let records = records(|| kill("ann", "ann".into()))
        .into_iter()
        .chain(records(|| kill("ann", "bob".into())));
    let read = |record: &OwnedRecord| (record.agent == record.peer).to_string();
    assert_woven(
        Family::Lifecycle,
        &records.collect::<Vec<_>>(),
        read,
        &["true", "false"],
    );
}

#[pointcut(discard as point)]
fn discard() {
    commit!(point, message = 1_u64);
}

#[pointcut(discard as point)]
async fn discard_later(id: &u64) -> Box<dyn Send> {
    pause().await;
    commit!(point, message = *id);
    Box::new(*id)
}

#[test]
fn records_name_the_line_of_the_caller() {
    let mut post = Post::default();
    let first = line!() + 2;
    let records = records(|| {
        discard();
        finish(discard_later(&1));
        post.send(1, letter(1)).unwrap();
        finish(post.receive())
    });
    let read = |record: &OwnedRecord| {
        format!(
            "{} +{}",
            record.function.as_ref().unwrap(),
            record.line.unwrap() - first
        )
    };
    assert_woven(
        Family::Messaging,
        &records,
        read,
        &["discard +0", "discard_later +1", "send +2", "receive +3"],
    );
}

macro_rules! holder {
    ($name:ident $(#[$attribute:meta])*) => {
        struct $name(Noisy);

        impl $name {
            $(#[$attribute])*
            async fn hold(self, a: Noisy, _: Noisy, (b, _): (Noisy, Noisy)) -> usize {
                pause().await;
                b.size() + a.size() + self.0.size()
            }

            fn run() {
                let call = || Self(Noisy("self")).hold(Noisy("a"), Noisy("_"), (Noisy("b"), Noisy("b_")));
                note(finish(call()));
                cancel(call());
                drop(call());
            }
        }
    };
}
holder!(Plain);
holder!(Implicit #[pointcut(send)]);
holder!(Explicit #[pointcut(send as _point)]);

#[test]
fn an_async_primitive_drops_its_arguments_as_its_twin_does() {
    let _scope = crate::harness::Heard::new().listen();
    assert_eq!(effects(Implicit::run), effects(Plain::run));
    assert_eq!(effects(Explicit::run), effects(Plain::run));
}
