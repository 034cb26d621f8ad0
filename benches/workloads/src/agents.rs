//! The messages and the agents' logic, which each contender wraps in its own kind of agent.

use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use tokio::sync::mpsc::UnboundedSender;

/// The sum that was [marked](Counter::mark). A sender to a role cannot know whom to ask for it.
pub(crate) static MARKED: AtomicU64 = AtomicU64::new(0);

/// A message's content: a number and, if it is large, a buffer of its own on the heap.
#[derive(Clone, Debug)]
pub struct Payload {
    pub(crate) value: u64,
    _buffer: Option<Box<[u8; Self::LARGE]>>,
}

impl Payload {
    /// The size of a number alone.
    pub const SMALL: usize = 8;
    /// The size of the buffer.
    pub const LARGE: usize = 1024;

    #[inline]
    pub(crate) fn new(value: u64, bytes: usize) -> Self {
        let buffer = || black_box(Box::new([value as u8; Self::LARGE]));
        Self {
            value,
            _buffer: (bytes == Self::LARGE).then(buffer),
        }
    }
}

/// The agent of every workload but the ring.
#[derive(Default)]
pub struct Counter(u64);

impl Counter {
    /// Handles a message, and gives the sum so far: the reply, if it was a request.
    #[inline]
    pub fn add(&mut self, payload: Payload) -> u64 {
        self.0 += payload.value;
        self.0
    }

    /// Handles a message that was sent to any holder of a role.
    #[inline]
    pub fn mark(payload: Payload) {
        MARKED.fetch_add(payload.value, Relaxed);
    }
}

/// What goes round the ring.
#[derive(Debug)]
pub struct Token {
    pub(crate) hops_left: u64,
    pub(crate) payload: Payload,
}

/// Names a relay's successor once the whole ring exists.
pub type Link<A> = Arc<OnceLock<A>>;

/// An agent of the ring; `A` is the contender's address.
pub struct Relay<A> {
    position: u64,
    link: Link<A>,
    next: Option<A>,
    done: UnboundedSender<u64>,
}

impl<A: Clone> Relay<A> {
    pub(crate) fn new(position: u64, link: Link<A>, done: UnboundedSender<u64>) -> Self {
        Self {
            position,
            link,
            next: None,
            done,
        }
    }

    /// Handles the token, and says where it goes next, if anywhere.
    #[inline]
    pub fn pass(&mut self, mut token: Token) -> Option<(&A, Token)> {
        token.payload.value += self.position;
        token.hops_left -= 1;
        if token.hops_left == 0 {
            self.done
                .send(token.payload.value)
                .expect("the driver waits");
            return None;
        }
        let next = self.next.get_or_insert_with(|| self.link.wait().clone());
        Some((next, token))
    }
}
