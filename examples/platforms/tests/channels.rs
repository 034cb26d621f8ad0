//! Plain tasks and channels.

use agr_core::sync::{mpsc, oneshot};
use agr_core::{Outcome, action, agent};

use crate::harness::{Wiring, on_tokio};

#[action]
fn work() {}

#[agent]
async fn take_one(mut inbox: mpsc::Receiver<u8>) {
    inbox.recv().await;
    tokio::spawn(async { work() }).await.unwrap();
}

#[test]
fn each_message_has_its_true_fate() {
    let run = on_tokio(Wiring::Layer, 0, async {
        let (sender, inbox) = mpsc::channel(3);
        (0..3).for_each(|number| sender.try_send(number).unwrap());
        assert_eq!(sender.try_send(3), Err(mpsc::error::TrySendError::Full(3)));
        take_one(inbox).await;
        assert_eq!(sender.send(4).await, Err(mpsc::error::SendError(4)));
        let (reply, unread) = oneshot::channel();
        reply.send(true).unwrap();
        drop(unread);
    });
    let fates = run.summary.messages;
    assert_eq!(
        [
            fates.sent,
            fates.received,
            fates.refused,
            fates.lost,
            fates.pending
        ],
        [6, 1, 2, 3, 0]
    );
    assert_eq!(
        run.arrows(),
        [
            "host -> (nobody): 2",
            "host -> (unknown): 1",
            "host -> take_one-1: 3"
        ]
    );
    assert_eq!(run.actions(), ["take_one-1 after u8"]);
}

#[agent]
async fn ends(how: &str) -> Result<(), ()> {
    match how {
        "well" => Ok(()),
        "badly" => Err(()),
        "never" => std::future::pending().await,
        _ => panic!("as asked"),
    }
}

#[test]
fn a_task_exits_as_its_future_ends() {
    let run = on_tokio(Wiring::Layer, 0, async {
        let tasks = ["well", "badly", "in a panic", "never"].map(|how| tokio::spawn(ends(how)));
        tokio::task::yield_now().await;
        for task in tasks {
            task.abort();
            let _ = task.await;
        }
    });
    let exits = ["ends-1", "ends-2", "ends-3", "ends-4"].map(|name| run.exit(name).unwrap());
    assert_eq!(
        exits,
        [
            Outcome::Ok,
            Outcome::Failed,
            Outcome::Panicked,
            Outcome::Cancelled
        ]
    );
}

#[agent]
async fn hand_over(mut inbox: mpsc::UnboundedReceiver<u8>, rest: u8) {
    inbox.recv().await;
    if rest > 0 {
        Box::pin(hand_over(inbox, rest - 1)).await;
    }
}

#[test]
fn a_message_goes_to_whoever_takes_it() {
    let run = on_tokio(Wiring::Layer, 0, async {
        let (sender, inbox) = mpsc::unbounded_channel();
        (0..2).for_each(|number| sender.send(number).unwrap());
        hand_over(inbox, 1).await;
    });
    assert_eq!(
        run.arrows(),
        ["host -> hand_over-1: 1", "host -> hand_over-2: 1"]
    );
}
