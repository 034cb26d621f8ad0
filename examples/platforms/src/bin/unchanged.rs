//! Actors of kameo and ractor with no attribute. With the argument `fmt`, the program sets a
//! subscriber of its own, which hides them from the monitor.

mod on_kameo {
    use kameo::prelude::*;

    pub struct Ping;

    #[derive(Actor)]
    pub struct Relay(Option<ActorRef<Relay>>);

    impl Message<Ping> for Relay {
        type Reply = ();

        async fn handle(&mut self, ping: Ping, _: &mut Context<Self, ()>) {
            if let Some(next) = &self.0 {
                next.ask(ping).await.unwrap();
            }
        }
    }

    pub async fn run() {
        let last = Relay::spawn(Relay(None));
        last.wait_for_startup().await;
        let first = Relay::spawn(Relay(Some(last)));
        for _ in 0..3 {
            first.ask(Ping).await.unwrap();
        }
    }
}

mod on_ractor {
    use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort, call};

    type Result<T> = std::result::Result<T, ActorProcessingErr>;

    pub struct Ping(RpcReplyPort<()>);

    struct Relay(Option<ActorRef<Ping>>);

    impl Actor for Relay {
        type Msg = Ping;
        type State = ();
        type Arguments = ();

        async fn pre_start(&self, _: ActorRef<Ping>, _: ()) -> Result<()> {
            Ok(())
        }

        async fn handle(&self, _: ActorRef<Ping>, ping: Ping, _: &mut ()) -> Result<()> {
            match &self.0 {
                Some(next) => next.cast(ping)?,
                None => ping.0.send(())?,
            }
            Ok(())
        }
    }

    pub async fn run() {
        let mut next = None;
        for name in ["fourth", "third", "second", "first"] {
            let spawned = Actor::spawn(Some(name.into()), Relay(next), ()).await;
            next = Some(spawned.unwrap().0);
        }
        let first = next.unwrap();
        for _ in 0..3 {
            call!(first, Ping).unwrap();
        }
    }
}

#[agr_monitor::main(summary)]
#[tokio::main]
async fn main() {
    let has = |word| std::env::args().any(|argument| argument == word);
    if has("fmt") {
        tracing_subscriber::fmt::init();
    }
    if has("ractor") {
        on_ractor::run().await;
    } else {
        on_kameo::run().await;
    }
}
