//! Bounded mailboxes, and senders that wait for room.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use agr_core::prelude::*;
use tokio::time::timeout;

use super::support::*;

/// A clerk whose mailbox holds one message, a zero, and has room for no other.
async fn full_clerk(kernel: &Kernel) -> Puppet {
    let clerk = Puppet::with_room(kernel, &[CLERK], 1).await;
    kernel.send(&CLERK, 0).unwrap();
    clerk
}

#[test]
fn the_bound_is_exact_and_each_read_frees_room() {
    let summary = simulate_with(Kernel::builder().mailbox_capacity(3), async |kernel| {
        let agent = Script::living(code!(|cx| {
            let me = cx.handle();
            let fill = |cx: &mut Context| (0..9).take_while(|_| cx.send(&me, 1).is_ok()).count();
            assert_eq!(fill(cx), 3);
            let refused = cx.send(&me, 4).unwrap_err();
            assert_eq!(
                (refused.refusal(), refused.into_message()),
                (Refusal::MailboxFull, 4)
            );
            cx.receive().await;
            assert_eq!(fill(cx), 1);
            cx.try_receive_newest(|_| true);
            assert_eq!(fill(cx), 1);
            cx.purge();
            assert_eq!(fill(cx), 3);
        }));
        kernel.launch(agent).await.unwrap().join().await.unwrap();
    });
    assert_eq!(
        (summary.messages.refused, summary.messages.lost),
        (5, 2 + 3)
    );
}

#[test]
fn an_awaited_reply_needs_no_room() {
    simulate(async |kernel| {
        let (clerk, buyer) = (
            full_clerk(kernel).await,
            Puppet::new(kernel, &[BUYER]).await,
        );
        let reply = on!(clerk, |cx| cx.request(&BUYER, 1, None).await);
        on!(buyer, |cx| {
            let mail = cx.receive().await;
            cx.send_when_room(&mail, 2).await.unwrap();
        })
        .await;
        assert_eq!(number(reply.await.unwrap()), 2);
    });
}

#[test]
fn a_cancelled_wait_for_room_sends_nothing_and_holds_nobody_up() {
    let summary = simulate(async |kernel| {
        let clerk = full_clerk(kernel).await;
        let (first, second) = (
            Puppet::new(kernel, &[BUYER]).await,
            Puppet::new(kernel, &[BUYER]).await,
        );
        // The first in line is called, and drops its wait without looking at it again.
        let gave_up = on!(first, |cx| {
            let to = CLERK;
            let mut sending = pin!(cx.send_when_room(&to, 1));
            timeout(ms(1), &mut sending).await.unwrap_err();
            tokio::time::sleep(ms(50)).await;
        });
        settle().await;
        let sent = on!(second, |cx| cx.send_when_room(&CLERK, 2).await.is_ok());
        settle().await;
        assert_eq!(clerk.numbers().await, [0]);
        gave_up.await;
        assert!(sent.await);
        assert_eq!(clerk.numbers().await, [2]);
    });
    assert_eq!(summary.messages.sent, 2);
}

#[test]
fn a_sender_that_is_called_and_then_refused_passes_its_turn_on() {
    simulate(async |kernel| {
        let clerk = full_clerk(kernel).await;
        let (first, second) = (
            Puppet::new(kernel, &[BUYER]).await,
            Puppet::new(kernel, &[]).await,
        );
        let refused = on!(first, |cx| cx.send_when_room(&CLERK, 1).await);
        settle().await;
        let handle = clerk.handle.clone();
        let sent = on!(second, |cx| cx.send_when_room(&handle, 2).await);
        settle().await;
        kernel.destroy_role(&BUYER).await.unwrap();
        on!(clerk, |cx| drop(cx.receive().await)).await;
        assert_eq!(refused.await.unwrap_err().refusal(), Refusal::NotInGroup);
        sent.await.unwrap();
    });
}

#[test]
fn waiting_senders_are_refused_when_the_receiver_dies() {
    simulate(async |kernel| {
        let handle = full_clerk(kernel).await.handle;
        let mut waits = Vec::new();
        for _ in 0..3 {
            let sender = Puppet::new(kernel, &[]).await;
            waits.push(on!(
                sender,
                [handle] | cx | cx.send_when_room(&handle, 1).await
            ));
        }
        settle().await;
        kernel.kill(&handle).await.unwrap();
        for wait in waits {
            assert_eq!(
                wait.await.unwrap_err().refusal(),
                Refusal::InvalidAgentAddress
            );
        }
    });
}

#[test]
fn a_crowd_of_senders_is_woken_one_at_a_time() {
    const CROWD: usize = 500;
    simulate(async |kernel| {
        let (clerk, polls) = (full_clerk(kernel).await, Arc::new(AtomicUsize::new(0)));
        let senders = (0..CROWD).map(|_| {
            Script::living(code!(
                [polls] | cx | {
                    let to = CLERK;
                    let mut sending = pin!(cx.send_when_room(&to, 1));
                    let counted = poll_fn(|task| {
                        polls.fetch_add(1, Relaxed);
                        sending.as_mut().poll(task)
                    });
                    counted.await.unwrap();
                }
            ))
        });
        kernel.launch_many(senders).role(&BUYER).await.unwrap();
        on!(clerk, |cx| for _ in 0..=CROWD {
            cx.receive().await;
        })
        .await;
        assert!(polls.load(Relaxed) <= 5 * CROWD, "{polls:?} polls");
    });
}

#[test]
fn senders_on_many_threads_lose_nothing_and_keep_their_order() {
    const SENDERS: usize = 6;
    const EACH: usize = 2000;
    for capacity in [1, 7, 5000] {
        let summary = in_parallel(async |kernel| {
            let clerk = Puppet::with_room(kernel, &[CLERK], capacity).await;
            let senders = (0..SENDERS).map(|sender| {
                Script::living(code!(|cx| for count in 0..EACH {
                    cx.send_when_room(&CLERK, (sender, count)).await.unwrap();
                }))
            });
            kernel.launch_many(senders).role(&BUYER).await.unwrap();
            on!(clerk, |cx| {
                let mut next = [0; SENDERS];
                for _ in 0..SENDERS * EACH {
                    let (sender, count): (usize, usize) = cx.receive().await.take().unwrap();
                    assert_eq!(count, next[sender]);
                    assert!(cx.mailbox_len() <= capacity as usize);
                    next[sender] += 1;
                }
            })
            .await;
        });
        assert_eq!(summary.messages.refused, 0);
    }
}
