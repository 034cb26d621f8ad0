//! The fields of the frameworks' spans.

use std::cell::RefCell;
use std::fmt;

use agr_core::Name;
use agr_core::weave::foreign::short_type;
use foldhash::HashMap;
use tracing::field::{Field, Visit};
use tracing::span::Attributes;

/// Far more than a program has types of messages.
const TYPES_REMEMBERED: usize = 4096;

/// Hands `read` the field `wanted`, and formats no other.
pub fn with<T>(span: &Attributes<'_>, wanted: &str, read: impl FnMut(&str) -> T) -> Option<T> {
    struct One<'a, F, T>(&'a str, F, Option<T>);

    impl<F: FnMut(&str) -> T, T> Visit for One<'_, F, T> {
        fn record_str(&mut self, field: &Field, value: &str) {
            if field.name() == self.0 {
                self.2 = Some(self.1(value));
            }
        }

        fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
            if field.name() == self.0 {
                self.record_str(field, &format!("{value:?}"));
            }
        }
    }

    let mut one = One(wanted, read, None);
    span.record(&mut one);
    one.2
}

/// A type's short name. It is the same `Name` each time, which the monitor then knows by its address.
pub fn type_label(path: &str) -> Name {
    thread_local!(static LABELS: RefCell<HashMap<Box<str>, Name>> = RefCell::default());

    let new = || Name::copied(short_type(path));
    let known = LABELS.try_with(|labels| {
        let mut labels = labels.borrow_mut();
        if let Some(label) = labels.get(path) {
            return label.clone();
        }
        if labels.len() == TYPES_REMEMBERED {
            labels.clear();
        }
        labels.entry(path.into()).or_insert_with(new).clone()
    });
    known.unwrap_or_else(|_| new())
}
