//! What another platform keeps from the monitor.

use crate::kind::vocabulary;

vocabulary! {
    /// Something that a run does not tell, because its platform or its subscriber does not.
    Unseen {
        /// kameo or ractor ran, and their spans did not reach the monitor.
        Spans = "spans",
        /// A filter on the whole subscriber would hide those spans, if there were any.
        Filtered = "filtered",
        /// Some messages do not say who sent them.
        Senders = "senders",
        /// Some edges are known, but not how many messages they carried.
        Counts = "counts",
        /// Messages are recorded when they are taken, so those that never are may be missing.
        Undelivered = "undelivered",
    }
}
