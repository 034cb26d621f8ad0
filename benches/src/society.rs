//! The workloads' agents, as a user of agr writes them.

use std::time::Duration;

use agr_core::prelude::*;
use workloads::{Contender, Part, Payload, Token};

static COUNTER: Role = Role::new("bench", "floor", "counter");
static RELAY: Role = Role::new("bench", "floor", "relay");
static DRIVER: Role = Role::new("bench", "floor", "driver");

#[derive(Clone, Message)]
enum Letter {
    Tell(Payload),
    Ask(Payload),
    Mark(Payload),
    Stop,
}

#[derive(Message)]
struct Sum(u64);

#[derive(Message)]
struct Pass(Token);

#[derive(Default)]
struct Counter(workloads::Counter);

#[agent]
impl Agent for Counter {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            let mut mail = cx.receive().await;
            match mail.take().expect("a counter gets letters") {
                Letter::Tell(payload) => _ = self.0.add(payload),
                Letter::Ask(payload) => {
                    _ = cx
                        .reply(&mail, Sum(self.0.add(payload)))
                        .expect("the driver waits")
                }
                Letter::Mark(payload) => workloads::Counter::mark(payload),
                Letter::Stop => return Ok(()),
            }
        }
    }
}

struct Relay(workloads::Relay<Address>);

#[agent]
impl Agent for Relay {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            let Pass(token) = cx.receive().await.take().expect("a relay gets tokens");
            if let Some((next, token)) = self.0.pass(token) {
                cx.send(next, Pass(token)).expect("the relay lives");
            }
        }
    }
}

struct Driver(Option<Part<Agr>>);

#[agent]
impl Agent for Driver {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        self.0.take().expect("an agent lives once").play(cx).await;
        Ok(())
    }
}

#[action]
fn increment(value: u64) -> u64 {
    value + 1
}

#[inline]
async fn request(
    cx: &mut Context,
    to: &Address,
    payload: Payload,
    timeout: Option<Duration>,
) -> u64 {
    let reply = cx.request(to, Letter::Ask(payload), timeout).await;
    let Sum(sum) = reply
        .expect("the counter replies")
        .take()
        .expect("the reply is a sum");
    sum
}

pub struct Agr(Kernel);

impl Agr {
    pub fn new() -> Self {
        Self(Kernel::builder().mailbox_capacity(u32::MAX).build())
    }

    async fn enrol(&self, agents: impl Iterator<Item: Agent>, role: &Role) -> Vec<Address> {
        for agent in agents {
            self.0
                .launch(agent)
                .role(role)
                .await
                .expect("the agent starts");
        }
        self.0.agents_with_role(role)
    }
}

impl Contender for Agr {
    type Driver = Context;
    type Counter = Address;
    type Relay = Address;
    type Launched = AgentHandle;

    async fn counters(&mut self, count: u64) -> Vec<Address> {
        self.enrol((0..count).map(|_| Counter::default()), &COUNTER)
            .await
    }

    async fn relays(&mut self, relays: Vec<workloads::Relay<Address>>) -> Vec<Address> {
        self.enrol(relays.into_iter().map(Relay), &RELAY).await
    }

    async fn drive(&mut self, part: Part<Self>) {
        self.0
            .launch(Driver(Some(part)))
            .role(&DRIVER)
            .await
            .expect("the driver starts");
    }

    async fn tell(cx: &mut Context, to: &Address, payload: Payload) {
        cx.send(to, Letter::Tell(payload))
            .expect("the counter lives");
    }

    fn ask(cx: &mut Context, to: &Address, payload: Payload) -> impl Future<Output = u64> {
        request(cx, to, payload, None)
    }

    fn ask_within(
        cx: &mut Context,
        to: &Address,
        payload: Payload,
        timeout: Duration,
    ) -> impl Future<Output = u64> {
        request(cx, to, payload, Some(timeout))
    }

    async fn inject(cx: &mut Context, to: &Address, token: Token) {
        cx.send(to, Pass(token)).expect("the relay lives");
    }

    async fn launch(cx: &mut Context) -> AgentHandle {
        cx.launch(Counter::default())
            .start()
            .expect("the counter starts")
    }

    /// By a message, since a kill could spare the agent the start that the peers' agents pay for.
    async fn stop(cx: &mut Context, counter: AgentHandle) {
        cx.send(&counter, Letter::Stop).expect("the counter lives");
        counter.join().await.expect("the counter stops");
    }

    async fn broadcast(cx: &mut Context, _: &[Address], payload: Payload) {
        cx.broadcast(&COUNTER, Letter::Tell(payload))
            .expect("the role has holders");
    }

    fn tell_any(cx: &mut Context, _: &[Address], payload: Payload) {
        cx.send(&COUNTER, Letter::Mark(payload))
            .expect("the role has holders");
    }

    async fn hold_role(cx: &mut Context, joins: bool) {
        if joins {
            cx.request_role(&COUNTER).await.expect("the group is open");
        } else {
            cx.leave_role(&COUNTER)
                .await
                .expect("the driver holds the role");
        }
    }

    fn holders(&self) -> usize {
        self.0.agents_with_role(&COUNTER).len()
    }

    fn act(_: &mut Context, value: u64) -> u64 {
        increment(value)
    }
}
