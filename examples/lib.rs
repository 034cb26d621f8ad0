//! Runnable examples of agr.
