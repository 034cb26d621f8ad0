//! actix, beyond the scenario.

use std::time::Duration;

use actix::prelude::*;
use agr_core::{Outcome, Stamp, Unseen, action, agent};
use tokio::sync::mpsc::{self, UnboundedSender};

use crate::harness::on_actix;

#[derive(Clone, Message, agr_core::Message)]
#[rtype(result = "()")]
enum Errand {
    PassOn(Stamp),
    Later(Stamp),
    InAFuture(Stamp),
    Unstamped,
}

#[derive(Message)]
#[rtype(result = "()")]
struct Stop;

struct Front(Addr<Back>);

#[agent]
impl Actor for Front {
    type Context = Context<Self>;

    fn started(&mut self, _: &mut Self::Context) {}
}

#[agent]
impl Handler<Errand> for Front {
    type Result = ();

    fn handle(&mut self, errand: Errand, ctx: &mut Context<Self>) {
        let fresh = || Errand::PassOn(Stamp::here());
        match errand {
            Errand::Later(_) => {
                _ = ctx.run_later(Duration::ZERO, move |front, _| front.0.do_send(fresh()))
            }
            Errand::InAFuture(_) => ctx.wait(
                async {}
                    .into_actor(self)
                    .map(move |(), front, _| front.0.do_send(fresh())),
            ),
            _ => self.0.do_send(errand),
        }
    }
}

#[agent]
impl Handler<Stop> for Front {
    type Result = ();

    #[action]
    fn handle(&mut self, _: Stop, ctx: &mut Context<Self>) {
        // A call, not a message.
        Handler::handle(self, Errand::PassOn(Stamp::here()), ctx);
        ctx.stop();
    }
}

struct Back(UnboundedSender<()>);

#[agent]
impl Actor for Back {
    type Context = Context<Self>;
}

#[agent]
impl Handler<Errand> for Back {
    type Result = ();

    fn handle(&mut self, _: Errand, _: &mut Context<Self>) {
        self.0.send(()).unwrap();
    }
}

#[test]
fn what_an_actor_passes_on_or_does_later_is_its_own() {
    let run = on_actix(async {
        let (done, mut arrivals) = mpsc::unbounded_channel();
        let front = Front(Back(done).start()).start();
        for errand in [Errand::PassOn, Errand::Later, Errand::InAFuture] {
            front.do_send(errand(Stamp::here()));
            arrivals.recv().await;
        }
    });
    assert_eq!(run.arrows(), ["Front-1 -> Back-1: 3", "host -> Front-1: 3"]);
    assert_eq!(run.unseen(), [Unseen::Undelivered]);
}

#[test]
fn with_no_stamp_the_sender_is_unknown_and_each_life_is_an_agent() {
    let run = on_actix(async {
        let (done, mut arrivals) = mpsc::unbounded_channel();
        let back = Back(done).start();
        back.do_send(Errand::Unstamped);
        arrivals.recv().await;
        for _ in 0..2 {
            Front(back.clone()).start().send(Stop).await.unwrap();
            arrivals.recv().await;
        }
    });
    let expected = [
        "(unknown) -> Back-1: 1",
        "(unknown) -> Front-1: 1",
        "(unknown) -> Front-2: 1",
        "Front-1 -> Back-1: 1",
        "Front-2 -> Back-1: 1",
    ];
    assert_eq!(run.arrows(), expected);
    assert_eq!(run.actions(), ["Front-1 after Stop", "Front-2 after Stop"]);
    assert_eq!(run.exit("Front-1"), Some(Outcome::Returned));
    assert!(run.unseen().contains(&Unseen::Senders));
}
