//! What the tests and the replayer share.
