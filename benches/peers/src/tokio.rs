//! Bare tokio: a task and a channel for each agent. It also carries the recorders' workloads.

use std::marker::PhantomData;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use workloads::{
    Contender, Counter, Job, Part, Payload, Recorder, Relay, Sample, Token, Unrecorded,
    measure_on_tokio,
};

/// Runs the job with nothing recorded.
pub fn sample(job: Job) -> Result<Sample> {
    sample_traced::<Untraced>(job, &mut Unrecorded)
}

pub(crate) fn sample_traced<T: Tracer>(job: Job, recorder: &mut dyn Recorder) -> Result<Sample> {
    measure_on_tokio(
        job,
        || Tokio::<T> {
            agents: 0,
            tracer: PhantomData,
        },
        recorder,
    )
}

/// Stands for a message's type. Numbers are the cheapest names that a recorder can be given.
#[derive(Clone, Copy)]
pub(crate) enum Label {
    Letter,
    Reply,
    Token,
}

/// Makes one record at each send and each receipt.
pub(crate) trait Tracer: Send + 'static {
    /// What a message carries so that its two records can be joined.
    type Id: Copy + Send + 'static;

    fn sent(agent: u64, peer: u64, label: Label, answers: Option<Self::Id>) -> Self::Id;

    fn received(agent: u64, message: Self::Id, label: Label);

    fn act(_agent: u64, _value: u64) -> u64 {
        panic!("this contender records no operations");
    }
}

/// A message id without contention: a thread takes a range at a time.
#[inline]
pub(crate) fn fresh_id() -> u64 {
    use std::cell::Cell;
    use std::sync::atomic::{AtomicU64, Ordering};

    const RANGE: u64 = 1024;
    static RANGES: AtomicU64 = AtomicU64::new(0);
    thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });

    let id = match NEXT.get() {
        next if next.is_multiple_of(RANGE) => RANGES.fetch_add(RANGE, Ordering::Relaxed),
        next => next,
    };
    NEXT.set(id + 1);
    id
}

struct Untraced;

impl Tracer for Untraced {
    type Id = ();

    fn sent(_: u64, _: u64, _: Label, _: Option<()>) {}

    fn received(_: u64, (): (), _: Label) {}
}

struct Address<T: Tracer, M> {
    agent: u64,
    mailbox: UnboundedSender<(T::Id, M)>,
}

impl<T: Tracer, M> Clone for Address<T, M> {
    fn clone(&self) -> Self {
        Self {
            agent: self.agent,
            mailbox: self.mailbox.clone(),
        }
    }
}

impl<T: Tracer, M> Address<T, M> {
    #[inline]
    fn send(&self, from: u64, label: Label, message: M) {
        let id = T::sent(from, self.agent, label, None);
        self.mailbox.send((id, message)).expect("the agent lives");
    }
}

enum Letter<Id> {
    Tell(Payload),
    Mark(Payload),
    Ask(Payload, u32, oneshot::Sender<(Id, u64)>),
}

fn counter<T: Tracer>(agent: u64) -> (Address<T, Letter<T::Id>>, JoinHandle<()>) {
    let (mailbox, mut letters) = unbounded_channel();
    let task = tokio::spawn(async move {
        let mut counter = Counter::default();
        while let Some((id, letter)) = letters.recv().await {
            T::received(agent, id, Label::Letter);
            match letter {
                Letter::Tell(payload) => _ = counter.add(payload),
                Letter::Mark(payload) => Counter::mark(payload),
                Letter::Ask(payload, from, reply) => {
                    let id = T::sent(agent, from.into(), Label::Reply, Some(id));
                    _ = reply.send((id, counter.add(payload)));
                }
            }
        }
    });
    (Address { agent, mailbox }, task)
}

struct Tokio<T> {
    agents: u64,
    tracer: PhantomData<T>,
}

impl<T> Tokio<T> {
    fn next_agent(&mut self) -> u64 {
        self.agents += 1;
        self.agents
    }
}

impl<T: Tracer> Contender for Tokio<T> {
    type Driver = u64;
    type Counter = Address<T, Letter<T::Id>>;
    type Relay = Address<T, Token>;
    type Launched = (Self::Counter, JoinHandle<()>);

    async fn counters(&mut self, count: u64) -> Vec<Self::Counter> {
        (0..count).map(|_| counter(self.next_agent()).0).collect()
    }

    async fn relays(&mut self, relays: Vec<Relay<Self::Relay>>) -> Vec<Self::Relay> {
        let start = |mut relay: Relay<Self::Relay>| {
            let agent = self.next_agent();
            let (mailbox, mut tokens) = unbounded_channel();
            tokio::spawn(async move {
                while let Some((id, token)) = tokens.recv().await {
                    T::received(agent, id, Label::Token);
                    if let Some((next, token)) = relay.pass(token) {
                        next.send(agent, Label::Token, token);
                    }
                }
            });
            Address { agent, mailbox }
        };
        relays.into_iter().map(start).collect()
    }

    async fn drive(&mut self, part: Part<Self>) {
        let mut agent = self.next_agent();
        tokio::spawn(async move { part.play(&mut agent).await });
    }

    async fn tell(agent: &mut u64, to: &Self::Counter, payload: Payload) {
        to.send(*agent, Label::Letter, Letter::Tell(payload));
    }

    async fn ask(agent: &mut u64, to: &Self::Counter, payload: Payload) -> u64 {
        let (reply, replied) = oneshot::channel();
        to.send(
            *agent,
            Label::Letter,
            Letter::Ask(payload, *agent as u32, reply),
        );
        let (id, sum) = replied.await.expect("the counter replies");
        T::received(*agent, id, Label::Reply);
        sum
    }

    async fn ask_within(
        agent: &mut u64,
        to: &Self::Counter,
        payload: Payload,
        timeout: Duration,
    ) -> u64 {
        tokio::time::timeout(timeout, Self::ask(agent, to, payload))
            .await
            .expect("the counter replies in time")
    }

    async fn inject(agent: &mut u64, to: &Self::Relay, token: Token) {
        to.send(*agent, Label::Token, token);
    }

    async fn launch(_: &mut u64) -> Self::Launched {
        counter(0)
    }

    async fn stop(_: &mut u64, (address, task): Self::Launched) {
        drop(address);
        task.await.expect("the counter stops");
    }

    /// With no role to look up, this is what more receivers cost in cache misses and wake-ups alone.
    fn tell_any(agent: &mut u64, all: &[Self::Counter], payload: Payload) {
        all[fastrand::usize(..all.len())].send(*agent, Label::Letter, Letter::Mark(payload));
    }

    fn act(agent: &mut u64, value: u64) -> u64 {
        T::act(*agent, value)
    }
}
