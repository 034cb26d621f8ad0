//! xtra. Its own `broadcast` reaches only actors that share one mailbox, so it is not used.

use std::time::Duration;

use anyhow::Result;
use tokio::task::JoinHandle;
use workloads::{Contender, Job, Part, Payload, Sample, Token, Unrecorded, measure_on_tokio};
use xtra::{Actor, Address, Context, Handler, Mailbox};

/// Runs the job.
pub fn sample(job: Job) -> Result<Sample> {
    measure_on_tokio(job, || Xtra, &mut Unrecorded)
}

#[derive(Default)]
struct Counter(workloads::Counter);

impl Actor for Counter {
    type Stop = ();

    async fn stopped(self) {}
}

impl Handler<Payload> for Counter {
    type Return = u64;

    async fn handle(&mut self, payload: Payload, _: &mut Context<Self>) -> u64 {
        self.0.add(payload)
    }
}

struct Relay(workloads::Relay<Address<Relay>>);

impl Actor for Relay {
    type Stop = ();

    async fn stopped(self) {}
}

impl Handler<Token> for Relay {
    type Return = ();

    async fn handle(&mut self, token: Token, _: &mut Context<Self>) {
        if let Some((next, token)) = self.0.pass(token) {
            Xtra::inject(&mut (), next, token).await;
        }
    }
}

struct Xtra;

impl Contender for Xtra {
    type Driver = ();
    type Counter = Address<Counter>;
    type Relay = Address<Relay>;
    type Launched = (Address<Counter>, JoinHandle<()>);

    async fn counters(&mut self, count: u64) -> Vec<Self::Counter> {
        (0..count)
            .map(|_| xtra::spawn_tokio(Counter::default(), Mailbox::unbounded()))
            .collect()
    }

    async fn relays(&mut self, relays: Vec<workloads::Relay<Self::Relay>>) -> Vec<Self::Relay> {
        let start = |relay| xtra::spawn_tokio(Relay(relay), Mailbox::unbounded());
        relays.into_iter().map(start).collect()
    }

    async fn drive(&mut self, part: Part<Self>) {
        tokio::spawn(async { part.play(&mut ()).await });
    }

    async fn tell((): &mut (), to: &Self::Counter, payload: Payload) {
        // Its mailbox is a heap: only a priority keeps a later request behind this message.
        let sending = to.send(payload).priority(1).detach();
        drop(sending.await.expect("the counter lives"));
    }

    async fn ask((): &mut (), to: &Self::Counter, payload: Payload) -> u64 {
        to.send(payload).await.expect("the counter replies")
    }

    async fn ask_within(
        (): &mut (),
        to: &Self::Counter,
        payload: Payload,
        timeout: Duration,
    ) -> u64 {
        let reply = tokio::time::timeout(timeout, to.send(payload)).await;
        reply
            .expect("the counter replies in time")
            .expect("the counter replies")
    }

    async fn inject((): &mut (), to: &Self::Relay, token: Token) {
        drop(to.send(token).detach().await.expect("the relay lives"));
    }

    async fn launch((): &mut ()) -> Self::Launched {
        let (address, mailbox) = Mailbox::unbounded();
        (
            address,
            tokio::spawn(xtra::run(mailbox, Counter::default())),
        )
    }

    async fn stop((): &mut (), (address, task): Self::Launched) {
        drop(address);
        task.await.expect("the counter stops");
    }
}
