//! kameo, beyond the scenario.

use agr_core::{Outcome, Stamp, Unseen, action, agent};
use kameo::error::Infallible;
use kameo::prelude::*;
use tracing::Instrument;

use crate::harness::{Wiring, on_tokio};

#[derive(agr_core::Message)]
enum Errand {
    Plainly,
    InASpan,
    InATask,
    Stamped(Stamp),
    Crash,
}

struct Front(ActorRef<Back>);

#[agent]
impl Actor for Front {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(front: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        Ok(front)
    }

    async fn on_stop(
        &mut self,
        _: WeakActorRef<Self>,
        _: ActorStopReason,
    ) -> Result<(), Infallible> {
        Ok(())
    }
}

#[agent]
#[action]
impl Message<Errand> for Front {
    type Reply = ();

    async fn handle(&mut self, errand: Errand, _: &mut Context<Self, ()>) {
        let back = self.0.clone();
        match errand {
            Errand::InASpan => back
                .ask(errand)
                .send()
                .instrument(tracing::trace_span!("mine"))
                .await
                .unwrap(),
            Errand::InATask => tokio::spawn(async move { back.ask(errand).await.unwrap() })
                .await
                .unwrap(),
            Errand::Crash => panic!("as asked"),
            _ => back.ask(errand).await.unwrap(),
        }
    }
}

#[derive(Actor)]
struct Back;

// Not woven, though `Front`'s handler of the same type is.
impl Message<Errand> for Back {
    type Reply = ();

    async fn handle(&mut self, _: Errand, _: &mut Context<Self, ()>) {}
}

async fn run_errands(errands: impl IntoIterator<Item = Errand>) {
    let front = Front::spawn(Front(Back::spawn(Back)));
    for errand in errands {
        let _ = front.ask(errand).await;
    }
    let _ = front.stop_gracefully().await;
    front.wait_for_shutdown().await;
}

#[test]
fn the_sender_is_found_through_spans_and_tasks_and_counted_once() {
    for wiring in [Wiring::Layer, Wiring::BesideFmt, Wiring::Filtered("info")] {
        let run = on_tokio(
            wiring,
            2,
            run_errands([Errand::Plainly, Errand::InASpan, Errand::InATask]),
        );
        assert_eq!(
            run.arrows(),
            ["Front-1 -> Back-1: 3", "host -> Front-1: 3"],
            "{wiring:?}"
        );
        let causes =
            ["Plainly", "InASpan", "InATask"].map(|it| format!("Front-1 after Errand::{it}"));
        assert_eq!(run.actions(), causes);
        assert_eq!(run.unseen(), [Unseen::Undelivered]);
        assert_eq!(run.exit("Front-1"), Some(Outcome::Returned));
    }
}

#[test]
fn a_handlers_panic_is_a_crash() {
    let run = on_tokio(Wiring::Layer, 0, run_errands([Errand::Crash]));
    assert_eq!(run.exit("Front-1"), Some(Outcome::Panicked));
}

#[test]
fn under_a_filter_only_a_stamp_names_the_sender_and_the_run_says_why() {
    let errands = [Errand::Plainly, Errand::Stamped(Stamp::here())];
    let run = on_tokio(Wiring::Filtered("warn"), 0, run_errands(errands));
    assert_eq!(
        run.arrows(),
        ["(unknown) -> Front-1: 1", "host -> Front-1: 1"]
    );
    assert!(run.unseen().contains(&Unseen::Spans));
}

#[test]
fn an_empty_run_blames_the_filter() {
    let run = on_tokio(Wiring::Filtered("info,kameo=off"), 0, async {
        Back::spawn(Back).ask(Errand::Plainly).await.unwrap();
    });
    let mut text = Vec::new();
    agr_monitor::render::summary(&mut text, &run.summary, Default::default()).unwrap();
    assert!(
        String::from_utf8(text)
            .unwrap()
            .contains("Put the filter on your own layer")
    );
}
