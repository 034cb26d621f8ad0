//! Folds over a run, with no I/O and no clock.
