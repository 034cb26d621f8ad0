//! Identities. Each is unique in its process; zero means "none".

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The top 16 bits of an id are kept for the node that made it; a lone process is node 0.
const NODE_SHIFT: u32 = 48;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $name(pub u64);

        impl $name {
            /// The id itself, unless it is zero.
            #[inline]
            pub fn some(self) -> Option<Self> {
                (self.0 != 0).then_some(self)
            }

            /// The node on which it was made.
            pub const fn node(self) -> u16 {
                (self.0 >> NODE_SHIFT) as u16
            }
        }

        impl From<u64> for $name {
            #[inline]
            fn from(id: u64) -> Self {
                Self(id)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids! {
    /// One agent, for its whole life.
    AgentId,
    /// One message to one receiver. A conversation has the id of its first message.
    MessageId,
    /// One kernel. Two kernels' groups are different groups, whatever their names.
    KernelId
}

impl AgentId {
    /// The program around the agents, which is answerable for what no agent did.
    pub const HOST: Self = Self(0);
    /// Stands for a sender or launcher that the platform does not name.
    pub const UNKNOWN: Self = Self((1 << 47) - 1);

    /// An id that nobody has had.
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

impl KernelId {
    /// An id that no kernel has had.
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

impl MessageId {
    /// No message.
    pub const NONE: Self = Self(0);

    /// An id that no message has had. Ids from different threads are in no order.
    #[inline]
    pub fn fresh() -> Self {
        // Threads take ids by the batch, so that senders share no cache line.
        const BATCH: u64 = 1024;
        static NEXT_BATCH: AtomicU64 = AtomicU64::new(0);
        thread_local!(static LAST: Cell<u64> = const { Cell::new(0) });

        let mut last = LAST.get();
        if last.is_multiple_of(BATCH) {
            last = NEXT_BATCH.fetch_add(BATCH, Relaxed);
        }
        LAST.set(last + 1);
        Self(last + 1)
    }
}
