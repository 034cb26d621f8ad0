//! Folds over a run, with no I/O and no clock.

mod filter;
mod filtered;
mod matcher;
mod summary;

pub use filter::{Filter, Unmatched};
pub use filtered::Filtered;
pub use matcher::Matcher;
pub use summary::{
    AgentCounts, Gaps, GroupCounts, MessageCounts, Notices, RequestCounts, RoleCounts, Summary,
    TimeOutCounts,
};
