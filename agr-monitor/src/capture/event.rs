//! A tracing event, as a record of the agent that logged it.

use std::fmt;

use agr_core::weave::Scope;
use agr_core::{Kind, Name, Record, Text};
use tracing::Event;
use tracing::field::{Field, Visit};

pub(super) struct Logged {
    level: Name,
    target: Name,
    file: Option<Name>,
    line: Option<u32>,
    text: Text,
}

impl Logged {
    pub fn of(event: &Event<'_>) -> Self {
        let site = event.metadata();
        let mut logged = Self {
            level: Name::new(site.level().as_str()),
            target: Name::new(site.target()),
            file: site.file().map(Name::new),
            line: site.line(),
            text: Text::default(),
        };
        event.record(&mut logged);
        logged
    }

    pub fn as_record(&self, scope: &Scope) -> Record<'_> {
        let mut record = Record::new(Kind::Event);
        record.agent = scope.agent;
        record.cause = scope.cause;
        record.label = Some(&self.level);
        record.function = Some(&self.target);
        record.file = self.file.as_ref();
        record.line = self.line;
        record.text = self.text.get();
        record
    }
}

/// Events that come from the `log` crate carry their origin in fields.
impl Visit for Logged {
    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "log.target" => self.target = Name::copied(value),
            "log.file" => self.file = Some(Name::copied(value)),
            "log.module_path" => {}
            "message" => self.record_debug(field, &format_args!("{value}")),
            _ => self.record_debug(field, &value),
        }
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        match field.name() {
            "log.line" => self.line = value.try_into().ok(),
            _ => self.record_debug(field, &value),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        match field.name() {
            "message" => self.text.field("", value),
            name => self.text.field(name, value),
        }
    }
}
