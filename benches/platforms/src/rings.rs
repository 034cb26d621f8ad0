//! The ring on each platform, three times: plain, under agr's attributes, and with a span for each message.

use std::sync::{Arc, OnceLock};

use tokio::sync::Notify;

pub const HOPS: u64 = 200_000;
const ACTORS: usize = 100;

pub struct Platform {
    pub name: &'static str,
    /// Whether agr can count its messages.
    pub counts: bool,
    pub plain: fn(),
    pub woven: fn(),
    pub traced: fn(),
}

const fn platform(name: &'static str, [plain, woven, traced]: [fn(); 3]) -> Platform {
    Platform {
        name,
        counts: true,
        plain,
        woven,
        traced,
    }
}

pub const PLATFORMS: [Platform; 7] = [
    platform(
        "tokio",
        [tokio_plain::run, tokio_woven::run, tokio_traced::run],
    ),
    platform(
        "kameo",
        [kameo_plain::run, kameo_woven::run, kameo_plain::run],
    ),
    platform("kameo-spans", [kameo_plain::run; 3]),
    platform(
        "ractor",
        [ractor_plain::run, ractor_woven::run, ractor_traced::run],
    ),
    Platform {
        counts: false,
        ..platform(
            "ractor-spans",
            [ractor_plain::run, ractor_plain::run, ractor_traced::run],
        )
    },
    platform(
        "actix",
        [actix_plain::run, actix_woven::run, actix_traced::run],
    ),
    platform(
        "homemade",
        [
            homemade_plain::run,
            homemade_woven::run,
            homemade_traced::run,
        ],
    ),
];

static DONE: Notify = Notify::const_new();

/// An actor's place in the ring.
struct Link<A>(usize, Arc<OnceLock<Vec<A>>>);

impl<A> Link<A> {
    /// The next actor, unless this was the last hop.
    fn next(&self, left: u64) -> Option<&A> {
        if left == 1 {
            DONE.notify_one();
            return None;
        }
        Some(&self.1.get()?[(self.0 + 1) % ACTORS])
    }
}

fn on_tokio(ring: impl Future<Output = ()>) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .expect("a runtime");
    runtime.block_on(async {
        ring.await;
        DONE.notified().await;
    });
}

/// Makes a module for each set of attributes: on the agent, and on its handler.
macro_rules! twins {
    ($ring:ident: $($module:ident [$($agent:meta)?] [$($handler:meta)?] $($extra:ty)?;)*) => {$(
        mod $module {
            use super::*;

            $ring!([$(#[$agent])?] [$(#[$handler])?] $($extra)?);
        }
    )*};
}

macro_rules! tokio_ring {
    ([$($agent:tt)*] [$($handler:tt)*] $receiver:ty) => {
        $($agent)*
        async fn relay(link: Link<Sender>, mut inbox: $receiver) {
            while let Some(left) = inbox.recv().await {
                handle(&link, left);
            }
        }

        type Sender = <$receiver as Channel>::Sender;

        $($handler)*
        fn handle(link: &Link<Sender>, left: u64) {
            link.next(left).map(|next| next.send(left - 1));
        }

        pub fn run() {
            on_tokio(async {
                let ring = Arc::new(OnceLock::new());
                let start = |place| {
                    let (sender, inbox) = <$receiver>::open();
                    tokio::spawn(relay(Link(place, ring.clone()), inbox));
                    sender
                };
                let _ = ring.get_or_init(|| (0..ACTORS).map(start).collect())[0].send(HOPS);
            });
        }
    };
}

trait Channel: Sized {
    type Sender;

    fn open() -> (Self::Sender, Self);
}

macro_rules! channels {
    ($($origin:ident),*) => {$(
        impl Channel for $origin::sync::mpsc::UnboundedReceiver<u64> {
            type Sender = $origin::sync::mpsc::UnboundedSender<u64>;

            fn open() -> (Self::Sender, Self) {
                $origin::sync::mpsc::unbounded_channel()
            }
        }
    )*};
}
channels!(tokio, agr_core);

macro_rules! kameo_ring {
    ([$($agent:tt)*] []) => {
        use kameo::prelude::*;

        #[derive(Actor)]
        struct Relay(Link<ActorRef<Relay>>);

        struct Token(u64);

        $($agent)*
        impl Message<Token> for Relay {
            type Reply = ();

            async fn handle(&mut self, Token(left): Token, _: &mut Context<Self, ()>) {
                if let Some(next) = self.0.next(left) {
                    let _ = next.tell(Token(left - 1)).try_send();
                }
            }
        }

        pub fn run() {
            on_tokio(async {
                let ring = Arc::new(OnceLock::new());
                let start = |place| Relay::spawn(Relay(Link(place, ring.clone())));
                let _ = ring.get_or_init(|| (0..ACTORS).map(start).collect())[0].tell(Token(HOPS)).try_send();
            });
        }
    };
}

macro_rules! ractor_ring {
    ([$($agent:tt)*] [$($handler:tt)*]) => {
        use ractor::{Actor, ActorProcessingErr, ActorRef};

        struct Relay(Link<ActorRef<u64>>);

        $($agent)*
        impl Actor for Relay {
            type Msg = u64;
            type State = ();
            type Arguments = ();

            async fn pre_start(&self, _: ActorRef<u64>, _: ()) -> Result<(), ActorProcessingErr> {
                Ok(())
            }

            $($handler)*
            async fn handle(&self, _: ActorRef<u64>, left: u64, _: &mut ()) -> Result<(), ActorProcessingErr> {
                self.0.next(left).map(|next| next.cast(left - 1));
                Ok(())
            }
        }

        pub fn run() {
            on_tokio(async {
                let (ring, mut actors) = (Arc::new(OnceLock::new()), Vec::new());
                for place in 0..ACTORS {
                    let spawned = Actor::spawn(None, Relay(Link(place, ring.clone())), ()).await;
                    actors.push(spawned.expect("an actor").0);
                }
                let _ = ring.get_or_init(|| actors)[0].cast(HOPS);
            });
        }
    };
}

macro_rules! actix_ring {
    ([$($agent:tt)*] [$($handler:tt)*] $stamp:ty) => {
        use actix::prelude::*;

        struct Relay(Link<Addr<Relay>>);

        #[derive(agr_core::Message)]
        struct Token(u64, #[allow(dead_code)] $stamp);

        impl Message for Token {
            type Result = ();
        }

        $($agent)*
        impl Actor for Relay {
            type Context = Context<Self>;
        }

        $($agent)*
        impl Handler<Token> for Relay {
            type Result = ();

            $($handler)*
            fn handle(&mut self, Token(left, _): Token, _: &mut Context<Self>) {
                if let Some(next) = self.0.next(left) {
                    next.do_send(Token(left - 1, Default::default()));
                }
            }
        }

        pub fn run() {
            System::new().block_on(async {
                let ring = Arc::new(OnceLock::new());
                let start = |place| Relay(Link(place, ring.clone())).start();
                ring.get_or_init(|| (0..ACTORS).map(start).collect())[0].do_send(Token(HOPS, Default::default()));
                DONE.notified().await;
            });
        }
    };
}

#[derive(Default)]
struct NoStamp;

macro_rules! homemade_ring {
    ($($module:ident: woven if $woven:tt, traced if $traced:tt;)*) => {$(
        mod $module {
            use std::collections::VecDeque;
            use std::hint::black_box;

            use agr_core::AgentId;
            use agr_core::weave::Scope;

            use super::{ACTORS, HOPS};

            #[cfg_attr($woven, agr_core::pointcut(launch, peer = result, label = "Relay"))]
            fn launch() -> AgentId {
                AgentId::fresh()
            }

            #[cfg_attr($woven, agr_core::pointcut(send, peer = to, message = id, label = "Token"))]
            fn send(post: &mut VecDeque<(AgentId, u64)>, to: AgentId, id: u64) {
                post.push_back((to, id));
            }

            #[cfg_attr($woven, agr_core::pointcut(receive, message = id, label = "Token"))]
            #[cfg_attr($traced, tracing::instrument(parent = None, skip_all))]
            fn receive(id: u64) -> u64 {
                black_box(id)
            }

            pub fn run() {
                let (ring, mut post) = ([(); ACTORS].map(|()| launch()), VecDeque::new());
                send(&mut post, ring[0], 1);
                while let Some((agent, id)) = post.pop_front() {
                    let _scope = Scope { agent, ..Scope::current() }.enter();
                    if receive(id) < HOPS {
                        send(&mut post, ring[id as usize % ACTORS], id + 1);
                    }
                }
            }
        }
    )*};
}

// A root, since a chain of 200,000 parents would overflow the stack when it drops.
twins! { tokio_ring:
    tokio_plain [] [] tokio::sync::mpsc::UnboundedReceiver<u64>;
    tokio_woven [agr_core::agent] [] agr_core::sync::mpsc::UnboundedReceiver<u64>;
    tokio_traced [] [tracing::instrument(parent = None, skip_all)] tokio::sync::mpsc::UnboundedReceiver<u64>;
}
twins! { kameo_ring:
    kameo_plain [] [];
    kameo_woven [agr_core::agent] [];
}
twins! { ractor_ring:
    ractor_plain [] [];
    ractor_woven [agr_core::agent] [];
    ractor_traced [] [tracing::instrument(parent = None, skip_all)];
}
twins! { actix_ring:
    actix_plain [] [] NoStamp;
    actix_woven [agr_core::agent] [] agr_core::Stamp;
    actix_traced [] [tracing::instrument(parent = None, skip_all)] NoStamp;
}
homemade_ring! {
    homemade_plain: woven if false, traced if false;
    homemade_woven: woven if true, traced if false;
    homemade_traced: woven if false, traced if true;
}
