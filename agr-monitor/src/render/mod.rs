//! Views as text, JSON, XML, DOT and Mermaid. Users' text stays text in all of them.

mod agents;
pub(crate) mod graph;
mod groups;
mod json;
mod log;
mod messages;
pub(crate) mod phrases;
pub(crate) mod quote;
mod remarks;
mod rows;
mod safe;
mod sites;
mod summary;
mod table;
mod units;
mod unseen;
#[cfg(feature = "dashboard")]
pub(crate) mod wording;
mod xml;

pub use graph::{dot, mermaid};
pub use groups::groups;
pub use json::json;
pub use remarks::{integrity, warnings, why_empty};
pub use rows::{Layout, RowWriter, Written};
pub use safe::safe;
pub use summary::summary;
pub use table::Screen;
pub use units::{duration, parse_end_time, parse_time, time};
pub use xml::xml;
