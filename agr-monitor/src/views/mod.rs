//! Folds over a run, with no I/O and no clock.

mod agents;
mod checked;
mod filter;
mod filtered;
mod graph;
mod groups;
mod latency;
mod log;
mod matcher;
mod message_stream;
mod messages;
mod node;
mod pattern;
mod sites;
mod state;
mod subject;
mod summary;
#[cfg(test)]
mod traffic_tests;
mod until;

pub use agents::{AgentRow, Agents};
pub use checked::Checked;
pub use filter::{Filter, Unmatched};
pub use filtered::Filtered;
pub use graph::{Edge, Graph, GraphBy};
pub use groups::{GroupRow, Groups, RoleRequests, RoleRow, Turnover, Verdicts};
pub use latency::Latency;
pub(crate) use log::{Activity, affected_by, destroys_roles};
pub use log::{Happening, Log, LogLine};
pub use matcher::Matcher;
pub use message_stream::Streamed;
pub use messages::{MessageRow, MessageStatus, Messages};
pub(crate) use node::Key;
pub use node::{Node, NodeKind};
pub use pattern::group_pattern;
pub use sites::{SiteFilter, SiteRow, Sites};
pub use state::{ActionCount, AgentState, PhaseState, Snapshot, State};
pub use summary::{
    AgentCounts, Gaps, GroupCounts, MessageCounts, Notices, RequestCounts, RoleCounts, Summary,
    TimeOutCounts,
};
