//! actix, on the current thread.

use std::time::Duration;

use actix::{Actor, ActorContext, Addr, Context, Handler, Message, System};
use anyhow::Result;
use workloads::{Contender, Job, Part, Payload, Sample, Token, Unrecorded, measure, runtime};

/// Runs the job.
pub fn sample(job: Job) -> Result<Sample> {
    let runtime = runtime(job)?;
    let system = Box::leak(Box::new(System::with_tokio_rt(|| runtime)));
    system.block_on(measure(job, Actix, &mut Unrecorded))
}

struct Add(Payload);
struct Pass(Token);
struct Stop;

impl Message for Add {
    type Result = u64;
}

impl Message for Pass {
    type Result = ();
}

impl Message for Stop {
    type Result = ();
}

#[derive(Default)]
struct Counter(workloads::Counter);

impl Actor for Counter {
    type Context = Context<Self>;

    fn started(&mut self, cx: &mut Context<Self>) {
        // Zero means no bound.
        cx.set_mailbox_capacity(0);
    }
}

impl Handler<Add> for Counter {
    type Result = u64;

    fn handle(&mut self, Add(payload): Add, _: &mut Context<Self>) -> u64 {
        self.0.add(payload)
    }
}

impl Handler<Stop> for Counter {
    type Result = ();

    fn handle(&mut self, _: Stop, cx: &mut Context<Self>) {
        cx.stop();
    }
}

struct Relay(workloads::Relay<Addr<Relay>>);

impl Actor for Relay {
    type Context = Context<Self>;
}

impl Handler<Pass> for Relay {
    type Result = ();

    fn handle(&mut self, Pass(token): Pass, _: &mut Context<Self>) {
        if let Some((next, token)) = self.0.pass(token) {
            next.do_send(Pass(token));
        }
    }
}

struct Actix;

impl Contender for Actix {
    type Driver = ();
    type Counter = Addr<Counter>;
    type Relay = Addr<Relay>;
    type Launched = Addr<Counter>;

    async fn counters(&mut self, count: u64) -> Vec<Self::Counter> {
        (0..count).map(|_| Counter::start_default()).collect()
    }

    async fn relays(&mut self, relays: Vec<workloads::Relay<Self::Relay>>) -> Vec<Self::Relay> {
        relays
            .into_iter()
            .map(|relay| Relay(relay).start())
            .collect()
    }

    async fn drive(&mut self, part: Part<Self>) {
        actix::spawn(async { part.play(&mut ()).await });
    }

    async fn tell((): &mut (), to: &Self::Counter, payload: Payload) {
        to.do_send(Add(payload));
    }

    async fn ask((): &mut (), to: &Self::Counter, payload: Payload) -> u64 {
        to.send(Add(payload)).await.expect("the counter replies")
    }

    async fn ask_within(
        (): &mut (),
        to: &Self::Counter,
        payload: Payload,
        timeout: Duration,
    ) -> u64 {
        to.send(Add(payload))
            .timeout(timeout)
            .await
            .expect("the counter replies in time")
    }

    async fn inject((): &mut (), to: &Self::Relay, token: Token) {
        to.do_send(Pass(token));
    }

    async fn launch((): &mut ()) -> Self::Launched {
        Counter::start_default()
    }

    async fn stop((): &mut (), counter: Self::Launched) {
        // It stops in the same poll as it replies.
        counter.send(Stop).await.expect("the counter stops");
    }
}
