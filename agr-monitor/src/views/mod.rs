//! Folds over a run, with no I/O and no clock.

mod filter;
mod filtered;
mod graph;
mod latency;
mod matcher;
mod message_stream;
mod messages;
mod node;
mod subject;
mod summary;
#[cfg(test)]
mod traffic_tests;

pub use filter::{Filter, Unmatched};
pub use filtered::Filtered;
pub use graph::{Edge, Graph};
pub use latency::Latency;
pub use matcher::Matcher;
pub use message_stream::Streamed;
pub use messages::{MessageRow, MessageStatus, Messages};
pub use node::{Node, NodeKind};
pub use summary::{
    AgentCounts, Gaps, GroupCounts, MessageCounts, Notices, RequestCounts, RoleCounts, Summary,
    TimeOutCounts,
};
