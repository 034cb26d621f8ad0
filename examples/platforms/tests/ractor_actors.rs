//! ractor, beyond the scenario.

use agr_core::{Outcome, Unseen, agent};
use agr_monitor::views::Agents;
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tracing::Instrument;
use tracing_subscriber::Registry;
use tracing_subscriber::registry::LookupSpan;

use crate::harness::{Wiring, on_tokio};

type Result<T> = std::result::Result<T, ActorProcessingErr>;

/// The names of the current span and its ancestors.
fn context() -> Vec<&'static str> {
    let names = tracing::Span::current().with_subscriber(|(id, subscriber)| {
        let span = subscriber.downcast_ref::<Registry>()?.span(id)?;
        Some(span.scope().map(|span| span.name()).collect())
    });
    names.flatten().unwrap_or_default()
}

/// Writes to itself so many times, and then fails with its span's ancestry checked.
struct Woven;

#[agent]
impl Actor for Woven {
    type Msg = u32;
    type State = ();
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<u32>, _: ()) -> Result<()> {
        Ok(())
    }

    async fn handle(&self, myself: ActorRef<u32>, left: u32, _: &mut ()) -> Result<()> {
        if left > 0 {
            return Ok(myself.cast(left - 1)?);
        }
        assert_eq!(context(), ["agr", "request"]);
        Err("done".into())
    }
}

async fn count_down(from: u32) {
    let (actor, task) = Actor::spawn(None, Woven, ()).await.unwrap();
    async { actor.cast(from).unwrap() }
        .instrument(tracing::info_span!("request"))
        .await;
    task.await.unwrap();
}

#[test]
fn a_long_chain_keeps_the_users_trace_and_does_not_deepen_it() {
    let run = on_tokio(Wiring::BesideFmt, 0, count_down(5_000));
    assert_eq!(
        run.arrows(),
        ["Woven-1 -> Woven-1: 5000", "host -> Woven-1: 1"]
    );
    assert_eq!(run.labels(), ["u32"]);
    // A failed assertion would be a panic.
    assert_eq!(run.exit("Woven-1"), Some(Outcome::Failed));
}

#[test]
fn under_a_filter_messages_are_counted_and_senders_unknown() {
    let run = on_tokio(Wiring::Filtered("warn"), 0, count_down(2));
    assert_eq!(run.arrows(), ["(unknown) -> Woven-1: 3"]);
    assert!(run.unseen().contains(&Unseen::Spans));
}

struct Parent;

impl Actor for Parent {
    type Msg = ();
    type State = ();
    type Arguments = ();

    async fn pre_start(&self, myself: ActorRef<()>, _: ()) -> Result<()> {
        Actor::spawn(Some("child".into()), Child, myself).await?;
        Ok(())
    }

    async fn handle(&self, myself: ActorRef<()>, _: (), _: &mut ()) -> Result<()> {
        myself.stop(None);
        Ok(())
    }
}

struct Child;

impl Actor for Child {
    type Msg = ();
    type State = ();
    type Arguments = ActorRef<()>;

    async fn pre_start(&self, _: ActorRef<()>, parent: ActorRef<()>) -> Result<()> {
        Ok(parent.cast(())?)
    }
}

#[test]
fn spawning_is_no_message_but_writing_while_starting_is() {
    let run = on_tokio(Wiring::Layer, 2, async {
        let (_, task) = Actor::spawn(Some("parent".into()), Parent, ())
            .await
            .unwrap();
        task.await.unwrap();
    });
    assert_eq!(run.arrows(), ["child -> parent: ?"]);
    let rows = run.recording.view(Agents::default()).unwrap().rows();
    let launches = rows
        .iter()
        .filter_map(|row| Some((row.launched_by.as_deref()?, row.name.as_str())));
    assert_eq!(
        launches.collect::<Vec<_>>(),
        [("host", "parent"), ("parent", "child")]
    );
    assert_eq!(run.exit("parent"), Some(Outcome::Returned));
}
