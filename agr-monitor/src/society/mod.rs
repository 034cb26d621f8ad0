//! The state that every view rests on.
