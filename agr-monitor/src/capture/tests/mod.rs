//! Whole monitors, fed through their sinks.

mod disks;
mod threads;
mod views;

use std::time::Duration;

use agr_core::weave::Sink;
use agr_core::{Kind, MessageId, Record};

use super::{Monitor, MonitorBuilder};
use crate::{Entry, Society, View};

/// A builder whose monitor gives up on a stall soon.
fn impatient() -> MonitorBuilder {
    let mut builder = Monitor::builder();
    builder.settings.patience = Duration::from_millis(500);
    builder
}

fn sink(monitor: &Monitor) -> &'static dyn Sink {
    monitor.link.hub
}

/// Records `count` records that leave nothing behind in the society.
fn act(sink: &dyn Sink, count: usize) {
    for _ in 0..count {
        sink.record(&Record::new(Kind::Action));
    }
}

fn about(kind: Kind, message: u64) -> Record<'static> {
    let mut record = Record::new(kind);
    record.message = MessageId(message);
    record
}

/// A view that calls a function for each entry.
struct OnEntry<F>(F);

impl<F: FnMut(&Entry<'_>)> View for OnEntry<F> {
    fn entry(&mut self, entry: &Entry<'_>, _: &Society) {
        self.0(entry);
    }
}

/// A view that keeps something of each entry.
struct Kept<T> {
    of: fn(&Entry<'_>) -> T,
    all: Vec<T>,
}

fn keep<T>(of: fn(&Entry<'_>) -> T) -> Kept<T> {
    let all = Vec::new();
    Kept { of, all }
}

impl<T> View for Kept<T> {
    fn entry(&mut self, entry: &Entry<'_>, _: &Society) {
        self.all.push((self.of)(entry));
    }
}
