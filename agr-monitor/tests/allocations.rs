//! In a steady state, recording allocates nothing on the agent's thread.
//!
//! This is a binary of its own because it replaces the global allocator.

use agr_core::{MessageId, Name, Role, commit, pointcut};
use agr_monitor::Monitor;
use tracing_subscriber::prelude::*;

const PING: Name = Name::new("Ping");
const ROUNDS: u64 = 2000;

#[pointcut(send as point)]
fn send(message: MessageId, to: &Role) {
    commit!(
        point,
        message = message,
        label = &PING,
        community = &to.group.community,
        group = &to.group.name,
        peer_role = &to.name,
        simulated_ns = message.0,
    );
}

#[pointcut(receive as point)]
fn receive(message: MessageId) {
    commit!(point, message = message, label = &PING);
}

#[pointcut(leave_role as point)]
fn leave(role: &Role) {
    commit!(point, group = &role.group.name, role = &role.name);
}

/// The allocations of many ringfuls of records about groups named at run time, after a first round.
fn allocations_when_warm() -> u64 {
    let roles: Vec<Role> = (0..20)
        .map(|n| agr_core::Group::named("shop", format!("sale {n}")).role("buyer"))
        .collect();
    let round = || {
        for role in &roles {
            let message = MessageId::fresh();
            send(message, role);
            receive(message);
            leave(role);
        }
    };
    // A thread's first wait sets up parking_lot's table of waiting threads.
    parking_lot::Condvar::new().wait_for(
        &mut parking_lot::Mutex::new(()).lock(),
        std::time::Duration::from_nanos(1),
    );
    let cold = allocation_counter::measure(round).count_total;
    assert!(cold > 0, "the counter should see new names being cached");
    allocation_counter::measure(|| (1..ROUNDS).for_each(|_| round())).count_total
}

// One test, because a monitor that starts or ends elsewhere has every thread copy the routes anew.
#[test]
fn a_warm_thread_allocates_nothing_whether_attached_or_under_the_layer() {
    let directory = tempfile::tempdir().unwrap();
    let builder = Monitor::builder().record(directory.path().join("run.agr"));
    let monitor = builder.start().unwrap();

    let attached = monitor.attach();
    assert_eq!(allocations_when_warm(), 0);
    drop(attached);

    let subscriber = tracing_subscriber::registry().with(monitor.layer());
    let allocations = tracing::subscriber::with_default(subscriber, allocations_when_warm);
    assert_eq!(allocations, 0);
    assert_eq!(monitor.finish().unwrap().records, 2 * ROUNDS * 20 * 3);
}
