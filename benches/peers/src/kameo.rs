//! kameo.

use std::time::Duration;

use anyhow::Result;
use kameo::actor::{ActorRef, PreparedActor, Spawn};
use kameo::error::{ActorStopReason, Infallible, PanicError};
use kameo::message::{Context, Message};
use kameo::{Actor, mailbox};
use tokio::task::JoinHandle;
use workloads::{Contender, Job, Part, Payload, Sample, Token, Unrecorded, measure_on_tokio};

/// Runs the job.
pub fn sample(job: Job) -> Result<Sample> {
    measure_on_tokio(job, || Kameo, &mut Unrecorded)
}

#[derive(Default)]
struct Counter(workloads::Counter);

impl Actor for Counter {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(counter: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        Ok(counter)
    }
}

impl Message<Payload> for Counter {
    type Reply = u64;

    async fn handle(&mut self, payload: Payload, _: &mut Context<Self, u64>) -> u64 {
        self.0.add(payload)
    }
}

struct Relay(workloads::Relay<ActorRef<Relay>>);

impl Actor for Relay {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(relay: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        Ok(relay)
    }
}

impl Message<Token> for Relay {
    type Reply = ();

    async fn handle(&mut self, token: Token, _: &mut Context<Self, ()>) {
        if let Some((next, token)) = self.0.pass(token) {
            next.tell(token).try_send().expect("the relay lives");
        }
    }
}

struct Kameo;

impl Contender for Kameo {
    type Driver = ();
    type Counter = ActorRef<Counter>;
    type Relay = ActorRef<Relay>;
    type Launched = (
        ActorRef<Counter>,
        JoinHandle<Result<(Counter, ActorStopReason), PanicError>>,
    );

    async fn counters(&mut self, count: u64) -> Vec<Self::Counter> {
        let start = |_| Counter::spawn_with_mailbox(Counter::default(), mailbox::unbounded());
        (0..count).map(start).collect()
    }

    async fn relays(&mut self, relays: Vec<workloads::Relay<Self::Relay>>) -> Vec<Self::Relay> {
        let start = |relay| Relay::spawn_with_mailbox(Relay(relay), mailbox::unbounded());
        relays.into_iter().map(start).collect()
    }

    async fn drive(&mut self, part: Part<Self>) {
        tokio::spawn(async { part.play(&mut ()).await });
    }

    async fn tell((): &mut (), to: &Self::Counter, payload: Payload) {
        to.tell(payload).try_send().expect("the counter lives");
    }

    async fn ask((): &mut (), to: &Self::Counter, payload: Payload) -> u64 {
        to.ask(payload)
            .try_send()
            .await
            .expect("the counter replies")
    }

    async fn ask_within(
        (): &mut (),
        to: &Self::Counter,
        payload: Payload,
        timeout: Duration,
    ) -> u64 {
        to.ask(payload)
            .reply_timeout(timeout)
            .try_send()
            .await
            .expect("the counter replies in time")
    }

    async fn inject((): &mut (), to: &Self::Relay, token: Token) {
        to.tell(token).try_send().expect("the relay lives");
    }

    async fn launch((): &mut ()) -> Self::Launched {
        let prepared = PreparedActor::new(mailbox::unbounded());
        (
            prepared.actor_ref().clone(),
            prepared.spawn(Counter::default()),
        )
    }

    async fn stop((): &mut (), (counter, task): Self::Launched) {
        // With its last reference gone, it stops.
        drop(counter);
        task.await
            .expect("the counter stops")
            .expect("the counter does not panic");
    }
}
