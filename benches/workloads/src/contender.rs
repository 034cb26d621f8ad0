//! What a runtime and a recorder must supply.

use std::time::Duration;

use anyhow::Result;

use crate::{Part, Payload, Relay, Token, Work};

/// An agent runtime. Methods with `self` set up, outside the time; drivers call the rest, inside it.
///
/// Any failure is a panic, which ends the sample. The provided methods that panic are for workloads
/// that only some contenders take part in.
pub trait Contender: Sized + 'static {
    /// What a driver needs in order to act.
    type Driver: Send;
    /// The address of a [`Counter`](crate::Counter).
    type Counter: Clone + Send + Sync;
    /// The address of a [`Relay`].
    type Relay: Clone + Send + Sync;
    /// What it takes to stop a counter and wait for it.
    type Launched: Send;

    /// Starts counters, which all hold one role if the runtime has roles.
    fn counters(&mut self, count: u64) -> impl Future<Output = Vec<Self::Counter>>;

    /// Starts relays, and gives their addresses in the same order.
    fn relays(&mut self, relays: Vec<Relay<Self::Relay>>)
    -> impl Future<Output = Vec<Self::Relay>>;

    /// Starts a task or an agent that [plays](Part::play) this part.
    fn drive(&mut self, part: Part<Self>) -> impl Future<Output = ()>;

    /// Has a counter [add](crate::Counter::add), without waiting for it.
    fn tell(
        driver: &mut Self::Driver,
        to: &Self::Counter,
        payload: Payload,
    ) -> impl Future<Output = ()> + Send;

    /// Has a counter [add](crate::Counter::add), and waits for its sum.
    fn ask(
        driver: &mut Self::Driver,
        to: &Self::Counter,
        payload: Payload,
    ) -> impl Future<Output = u64> + Send;

    /// As [`ask`](Self::ask), with a time-out.
    fn ask_within(
        driver: &mut Self::Driver,
        to: &Self::Counter,
        payload: Payload,
        timeout: Duration,
    ) -> impl Future<Output = u64> + Send;

    /// Puts the token into the ring.
    fn inject(
        driver: &mut Self::Driver,
        to: &Self::Relay,
        token: Token,
    ) -> impl Future<Output = ()> + Send;

    /// Starts a counter that holds no role.
    fn launch(driver: &mut Self::Driver) -> impl Future<Output = Self::Launched> + Send;

    /// Stops it, and waits until it has started and stopped.
    fn stop(driver: &mut Self::Driver, launched: Self::Launched)
    -> impl Future<Output = ()> + Send;

    /// Tells every counter.
    #[inline]
    fn broadcast(
        driver: &mut Self::Driver,
        all: &[Self::Counter],
        payload: Payload,
    ) -> impl Future<Output = ()> + Send {
        async move {
            for counter in all {
                Self::tell(driver, counter, payload.clone()).await;
            }
        }
    }

    /// Has a counter, chosen at random, [mark](crate::Counter::mark) the payload.
    fn tell_any(_driver: &mut Self::Driver, _all: &[Self::Counter], _payload: Payload) {
        panic!("this contender cannot send to a role");
    }

    /// Takes the counters' role if `joins`, else gives it up.
    fn hold_role(_driver: &mut Self::Driver, _joins: bool) -> impl Future<Output = ()> + Send {
        async { panic!("this contender has no roles") }
    }

    /// How many hold the counters' role.
    fn holders(&self) -> usize {
        panic!("this contender has no roles");
    }

    /// Gives `value + 1`, as a recorded operation.
    fn act(_driver: &mut Self::Driver, _value: u64) -> u64 {
        panic!("this contender records no operations");
    }
}

/// Whatever records a run.
pub trait Recorder {
    /// Catches up with the set-up, before the time starts.
    fn settle(&mut self) -> Result<()> {
        Ok(())
    }

    /// Writes out all that is still on its way, inside the time.
    fn finish(&mut self) -> Result<()>;

    /// Reads the file back, and fails unless it holds all the work.
    fn check(&self, work: Work) -> Result<()>;
}

/// Nobody records.
pub struct Unrecorded;

impl Recorder for Unrecorded {
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn check(&self, _work: Work) -> Result<()> {
        Ok(())
    }
}
