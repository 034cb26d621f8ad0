//! `#[agr_monitor::main]` holds its guard for longer than the runtime lives, in either order.

use crate::harness::{Noisy, effects};

/// Stands where agr-monitor would.
mod monitor {
    pub use agr_macros::main;

    pub mod __private {
        use crate::harness::{Noisy, note};

        pub fn start_main(summary: bool) -> Noisy {
            note(summary);
            Noisy("monitor")
        }
    }
}

async fn leave_a_task() {
    let held = Noisy("task");
    tokio::spawn(async move {
        let _held = held;
        std::future::pending::<()>().await;
    });
    tokio::task::yield_now().await;
}

#[monitor::main(crate = monitor)]
#[tokio::main(flavor = "current_thread")]
async fn above() {
    leave_a_task().await;
}

#[tokio::main(flavor = "current_thread")]
#[monitor::main(summary, crate = monitor)]
async fn below() {
    leave_a_task().await;
}

#[monitor::main(crate = monitor)]
fn plain() {
    let _local = Noisy("local");
    panic!("unwinds");
}

#[test]
fn the_monitor_outlives_the_runtime() {
    assert_eq!(effects(above).0, ["false", "drop task", "drop monitor"]);
    assert_eq!(effects(below).0, ["true", "drop task", "drop monitor"]);
    assert_eq!(effects(plain).0, ["false", "drop local", "drop monitor"]);
}
