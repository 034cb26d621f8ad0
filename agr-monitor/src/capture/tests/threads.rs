//! What threads record comes out whole, and in causal order.

use std::cell::OnceCell;
use std::sync::{Mutex, Weak};
use std::{sync::Arc, thread};

use agr_core::{AgentId, KernelId, Name, Outcome, OwnedRecord};

use super::*;
use crate::{Place, Shape};

#[test]
fn every_field_survives_the_churn_of_names() {
    fn fields(entry: &Entry<'_>) -> String {
        let ids = (entry.agent, entry.peer, entry.message);
        let links = (entry.conversation, entry.answers, entry.cause);
        let rest = (entry.timeout_ms, entry.simulated_ns, entry.text);
        format!("{:?}", (ids, links, rest, entry.shape, entry.place))
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let mut builder = Monitor::builder();
    let seen = builder.watch(keep(fields));
    let monitor = builder.start().unwrap();
    // Names are freed and made again, so their addresses come back with other text.
    let mut names: Vec<Name> = (0..3000).map(|n| format!("{n:04}").into()).collect();
    let mut expected = Vec::new();
    for step in 0..40_000 {
        names[rng.usize(..3000)] = format!("{:04}", rng.u32(..10_000)).into();
        let spread = [2, 3000][step / 5000 % 2];
        let mut name = || rng.bool().then(|| names[rng.usize(..spread)].clone());
        let mut it: OwnedRecord = Record::new(Kind::Action).into_owned();
        (it.label, it.role, it.community, it.group) = (name(), name(), name(), name());
        (it.agent, it.peer) = (AgentId(rng.u64(..)), AgentId(rng.u64(..)));
        [it.message, it.conversation, it.answers, it.cause] =
            [(); 4].map(|()| MessageId(rng.u64(..)));
        it.kernel = KernelId(rng.u64(1..3));
        it.outcome = [Outcome::Ok, Outcome::Failed][rng.usize(..2)];
        it.timeout_ms = rng.bool().then(|| [0, u32::MAX][rng.usize(..2)]);
        it.simulated_ns = rng.bool().then(|| rng.u64(..));
        it.text = rng.bool().then(|| step.to_string());
        let record = it.as_record();
        sink(&monitor).record(&record);
        let ids = (it.agent, it.peer, it.message);
        let links = (it.conversation, it.answers, it.cause);
        let rest = (it.timeout_ms, it.simulated_ns, record.text);
        let all = (ids, links, rest, Shape::of(&record), Place::of(&record));
        expected.push(format!("{all:?}"));
    }
    assert!(seen.read(|seen| seen.all == expected).unwrap());
}

#[test]
fn names_made_at_run_time_do_not_pile_up() {
    let mut builder = Monitor::builder();
    let places = builder.watch(keep(|entry| Arc::downgrade(entry.place.unwrap())));
    let monitor = builder.start().unwrap();
    for sale in 0..30_000 {
        let group = Name::from(format!("contract {sale}"));
        let mut record = Record::new(Kind::Query);
        record.group = Some(&group);
        sink(&monitor).record(&record);
    }
    let alive = |places: &Kept<Weak<Place>>| places.all.iter().filter_map(Weak::upgrade).count();
    assert!((1..=4096).contains(&places.read(alive).unwrap()));
    monitor.finish().unwrap();
    assert_eq!(places.read(alive).unwrap(), 0);
}

#[test]
fn contending_threads_are_merged_in_causal_order() {
    const STEPS: u64 = 40_000;
    let mut builder = Monitor::builder();
    let seen = builder.watch(keep(|it| (it.shape.kind, it.message.0, it.real_ns)));
    let monitor = builder.start().unwrap();
    let (sink, mailbox, changes) = (sink(&monitor), Mutex::new(Vec::new()), Mutex::new(0));
    let work = |thread: u64| {
        for message in thread * STEPS + 1..=(thread + 1) * STEPS {
            sink.record(&about(Kind::Send, message));
            mailbox.lock().unwrap().push(message);
            let mut change = changes.lock().unwrap();
            sink.record(&about(Kind::LeaveRole, *change));
            *change += 1;
            drop(change);
            let message = mailbox.lock().unwrap().remove(0);
            sink.record(&about(Kind::Receive, message));
        }
    };
    thread::scope(|scope| (0..4).for_each(|thread| drop(scope.spawn(move || work(thread)))));
    assert_eq!(monitor.finish().unwrap().messages.received, 4 * STEPS);

    let seen = seen.read(|seen| seen.all.clone()).unwrap();
    let (mut sent, mut changes) = (vec![false; 4 * STEPS as usize + 1], 0..);
    for &(kind, number, real_ns) in &seen {
        match kind {
            Kind::Send => sent[number as usize] = true,
            Kind::Receive => assert!(sent[number as usize], "{number} came before its send"),
            _ => assert_eq!(Some(number), changes.next()),
        }
        assert_eq!(real_ns % 10, 0);
    }
    assert!(seen.is_sorted_by_key(|&(_, _, real_ns)| real_ns));
}

#[test]
fn thread_local_destructors_can_record_whichever_runs_first() {
    struct Farewell(&'static dyn Sink);
    impl Drop for Farewell {
        fn drop(&mut self) {
            act(self.0, 20_000);
        }
    }
    thread_local!(static FAREWELL: OnceCell<Farewell> = const { OnceCell::new() });

    let monitor = Monitor::builder().start().unwrap();
    let sink = sink(&monitor);
    for records_before in [0, 1] {
        let thread = thread::spawn(move || {
            act(sink, records_before);
            FAREWELL.with(|farewell| _ = farewell.set(Farewell(sink)));
            act(sink, 1 - records_before);
        });
        thread.join().unwrap();
    }
    let summary = monitor.finish().unwrap();
    assert_eq!((summary.records, summary.complete), (40_002, true));
}

#[test]
fn recording_goes_on_harmlessly_while_and_after_the_monitor_finishes() {
    let monitor = Monitor::builder().start().unwrap();
    let sink = sink(&monitor);
    let busy = thread::spawn(move || act(sink, 200_000));
    act(sink, 10);
    assert!(monitor.finish().unwrap().records >= 10);
    act(sink, 50_000);
    busy.join().unwrap();
}

#[test]
fn only_a_record_without_a_kernel_inherits_simulated_time() {
    let mut builder = Monitor::builder();
    let times = builder.watch(keep(|entry| entry.simulated_ns));
    let monitor = builder.start().unwrap();
    for (kernel, simulated_ns) in [(0, None), (1, Some(7)), (2, None), (0, None)] {
        let mut record = Record::new(Kind::Action);
        (record.kernel, record.simulated_ns) = (KernelId(kernel), simulated_ns);
        sink(&monitor).record(&record);
    }
    let times = times.read(|times| times.all.clone()).unwrap();
    assert_eq!(times, [None, Some(7), None, Some(7)]);
}
