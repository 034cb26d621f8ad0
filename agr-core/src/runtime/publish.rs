//! Values that an agent shows about itself.

use std::fmt;

use crate::{Caller, Name, Text, commit, pointcut};

impl Caller {
    /// Shows a value on this agent's page of the dashboard, in place of the last one with that key.
    /// It is recorded and in the log, cut to [`TEXT_LIMIT_BYTES`](crate::TEXT_LIMIT_BYTES).
    /// If nobody is listening, it is not even formatted.
    #[pointcut(publish as point)]
    pub fn publish(&self, key: impl Into<Name>, value: impl fmt::Display) {
        if point.is_heard() {
            let (key, mut text) = (key.into(), Text::default());
            text.field("", &fmt::from_fn(|f| write!(f, "{value}")));
            commit!(point => self.cell.observer(), agent = self.answerable(), label = Some(&key), text = text.get());
        }
    }
}
