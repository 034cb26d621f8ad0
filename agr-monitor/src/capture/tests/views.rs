//! Views and readers that misbehave.

use std::sync::{Arc, Mutex, OnceLock, mpsc};

use super::*;
use crate::capture::lane::SLOTS;
use crate::views::Summary;
use crate::{Live, MonitorError, Pressure};

#[test]
fn a_view_that_panics_is_dropped_and_the_others_go_on() {
    let mut builder = Monitor::builder();
    let broken = builder.watch(OnEntry(|_: &Entry<'_>| panic!("a bug in a view")));
    let counts = builder.watch(Summary::default());
    let monitor = builder.start().unwrap();
    act(sink(&monitor), 3);
    let error = broken.read(|_| ()).unwrap_err();
    assert!(matches!(error, MonitorError::ViewPanicked(_)), "{error}");
    let summary = monitor.finish().unwrap();
    assert_eq!((summary.records, summary.complete), (3, true));
    assert_eq!(counts.read(Summary::clone).unwrap(), summary);
}

#[test]
fn reads_nest_and_a_reader_may_record() {
    let mut builder = Monitor::builder();
    let [first, second] = [(); 2].map(|()| builder.watch(Summary::default()));
    let monitor = builder.start().unwrap();
    act(sink(&monitor), 1);
    let nested = second.read(|_| {
        act(sink(&monitor), SLOTS + 5);
        let records = first.read(|first| first.records).unwrap();
        (records, monitor.summary().records)
    });
    assert_eq!(nested.unwrap(), (1, 1));
    let summary = monitor.finish().unwrap();
    assert_eq!(summary.records, 1 + SLOTS as u64);
    assert_eq!(summary.gaps.records, 5);
}

#[test]
fn a_view_that_reads_a_view_gets_an_error() {
    let other: Arc<OnceLock<Live<Summary>>> = Arc::default();
    let (tell, told) = mpsc::channel();
    let mut builder = Monitor::builder();
    other.get_or_init(|| builder.watch(Summary::default()));
    builder.watch(OnEntry(move |_: &Entry<'_>| {
        tell.send(other.get().unwrap().read(|_| ())).unwrap();
    }));
    let monitor = builder.start().unwrap();
    act(sink(&monitor), 1);
    assert!(matches!(told.recv().unwrap(), Err(MonitorError::HeldUp)));
}

/// Records three ringfuls under a lock that a view wants, as a kernel might.
fn record_under_a_lock_that_a_view_wants(mut builder: MonitorBuilder) -> Summary {
    let lock = Arc::new(Mutex::new(()));
    let wanted = lock.clone();
    builder.watch(OnEntry(move |_: &Entry<'_>| drop(wanted.lock())));
    let monitor = builder.start().unwrap();
    let held = lock.lock();
    act(sink(&monitor), 3 * SLOTS);
    drop(held);
    monitor.finish().unwrap()
}

#[test]
fn a_view_that_waits_for_a_recording_thread_costs_a_counted_gap_under_any_pressure() {
    for pressure in [Pressure::Wait, Pressure::AlwaysWait, Pressure::NeverWait] {
        let summary = record_under_a_lock_that_a_view_wants(impatient().pressure(pressure));
        let counts = (summary.records, summary.gaps.records, summary.complete);
        assert_eq!(counts, (SLOTS as u64, 2 * SLOTS as u64, false));
    }
}

#[test]
fn a_message_whose_receipt_was_dropped_is_untracked() {
    let mut builder = Monitor::builder();
    let pause = builder.watch(());
    let monitor = builder.start().unwrap();
    let sink = sink(&monitor);
    sink.record(&about(Kind::Send, 1));
    let overflow = |_: &()| {
        act(sink, SLOTS);
        sink.record(&about(Kind::Receive, 1));
    };
    pause.read(overflow).unwrap();
    sink.record(&about(Kind::Send, 2));
    let messages = monitor.finish().unwrap().messages;
    let fates = (messages.untracked, messages.pending, messages.lost);
    assert_eq!(fates, (1, 1, 0));
}

#[test]
fn finishing_does_not_wait_for_ever_for_a_view() {
    let (_never, stuck) = mpsc::channel::<()>();
    let mut builder = impatient();
    builder.watch(OnEntry(move |_: &Entry<'_>| _ = stuck.recv()));
    let monitor = builder.start().unwrap();
    act(sink(&monitor), 1);
    assert!(matches!(monitor.finish(), Err(MonitorError::HeldUp)));
}
