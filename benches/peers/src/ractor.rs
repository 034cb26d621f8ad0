//! ractor, whose process groups stand for roles.

use std::time::Duration;

use anyhow::Result;
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, RpcReplyPort, pg};
use tokio::task::JoinHandle;
use workloads::{Contender, Job, Part, Payload, Sample, Token, Unrecorded, measure_on_tokio};

const GROUP: &str = "counter";

/// Runs the job.
pub fn sample(job: Job) -> Result<Sample> {
    measure_on_tokio(job, || Ractor, &mut Unrecorded)
}

type Handled<T = ()> = Result<T, ActorProcessingErr>;

enum Letter {
    Tell(Payload),
    Ask(Payload, RpcReplyPort<u64>),
}

struct Counter;

impl Actor for Counter {
    type Msg = Letter;
    type State = workloads::Counter;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Letter>, (): ()) -> Handled<Self::State> {
        Ok(Self::State::default())
    }

    async fn handle(
        &self,
        _: ActorRef<Letter>,
        letter: Letter,
        counter: &mut Self::State,
    ) -> Handled {
        match letter {
            Letter::Tell(payload) => _ = counter.add(payload),
            Letter::Ask(payload, reply) => reply.send(counter.add(payload))?,
        }
        Ok(())
    }
}

struct Relay;

impl Actor for Relay {
    type Msg = Token;
    type State = workloads::Relay<ActorRef<Token>>;
    type Arguments = Self::State;

    async fn pre_start(&self, _: ActorRef<Token>, relay: Self::State) -> Handled<Self::State> {
        Ok(relay)
    }

    async fn handle(&self, _: ActorRef<Token>, token: Token, relay: &mut Self::State) -> Handled {
        if let Some((next, token)) = relay.pass(token) {
            next.cast(token).expect("the relay lives");
        }
        Ok(())
    }
}

async fn start<A: Actor>(actor: A, arguments: A::Arguments) -> (ActorRef<A::Msg>, JoinHandle<()>) {
    A::spawn(None, actor, arguments)
        .await
        .expect("the actor starts")
}

async fn call(to: &ActorRef<Letter>, payload: Payload, timeout: Option<Duration>) -> u64 {
    let reply = to.call(|reply| Letter::Ask(payload, reply), timeout).await;
    reply
        .expect("the counter lives")
        .expect("the counter replies in time")
}

struct Ractor;

impl Contender for Ractor {
    /// The actor that the driver enrols in the group.
    type Driver = ActorCell;
    type Counter = ActorRef<Letter>;
    type Relay = ActorRef<Token>;
    type Launched = (ActorRef<Letter>, JoinHandle<()>);

    async fn counters(&mut self, count: u64) -> Vec<Self::Counter> {
        let mut counters = Vec::new();
        for _ in 0..count {
            counters.push(start(Counter, ()).await.0);
        }
        pg::join(
            GROUP.into(),
            counters.iter().map(ActorRef::get_cell).collect(),
        );
        counters
    }

    async fn relays(&mut self, relays: Vec<workloads::Relay<Self::Relay>>) -> Vec<Self::Relay> {
        let mut started = Vec::new();
        for relay in relays {
            started.push(start(Relay, relay).await.0);
        }
        started
    }

    async fn drive(&mut self, part: Part<Self>) {
        let mut member = start(Counter, ()).await.0.get_cell();
        tokio::spawn(async move { part.play(&mut member).await });
    }

    async fn tell(_: &mut ActorCell, to: &Self::Counter, payload: Payload) {
        to.cast(Letter::Tell(payload)).expect("the counter lives");
    }

    async fn ask(_: &mut ActorCell, to: &Self::Counter, payload: Payload) -> u64 {
        call(to, payload, None).await
    }

    async fn ask_within(
        _: &mut ActorCell,
        to: &Self::Counter,
        payload: Payload,
        timeout: Duration,
    ) -> u64 {
        call(to, payload, Some(timeout)).await
    }

    async fn inject(_: &mut ActorCell, to: &Self::Relay, token: Token) {
        to.cast(token).expect("the relay lives");
    }

    async fn launch(_: &mut ActorCell) -> Self::Launched {
        start(Counter, ()).await
    }

    async fn stop(_: &mut ActorCell, (counter, task): Self::Launched) {
        counter.stop(None);
        task.await.expect("the counter stops");
    }

    async fn hold_role(member: &mut ActorCell, joins: bool) {
        let change = if joins { pg::join } else { pg::leave };
        change(GROUP.into(), vec![member.clone()]);
    }

    fn holders(&self) -> usize {
        pg::get_members(&GROUP.into()).len()
    }
}
