//! Requests: each way that one ends, and broadcasts that collect replies.

use std::time::Duration;

use agr_core::Request;
use agr_core::prelude::*;
use agr_monitor::views::Summary;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep};

use super::support::*;

/// A clerk and a buyer. The clerk manages their group.
async fn pair(kernel: &Kernel) -> (Puppet, Puppet) {
    (
        Puppet::new(kernel, &[CLERK]).await,
        Puppet::new(kernel, &[BUYER]).await,
    )
}

/// A request by the buyer, whose wait the test holds.
async fn ask(buyer: &Puppet, timeout: Option<Duration>) -> Request<i32> {
    on!(buyer, |cx| Some(cx.request(&CLERK, 1, timeout)))
        .await
        .unwrap()
}

async fn answer(clerk: &Puppet, reply: i32) {
    on!(clerk, |cx| {
        let mail = cx.receive().await;
        cx.reply(&mail, reply).unwrap();
    })
    .await;
}

/// Answers each number with itself, that many milliseconds later.
fn slow_echo() -> Script {
    Script::living(code!(|cx| loop {
        let mail = cx.receive().await;
        let delay = *mail.get::<i32>().unwrap();
        sleep(ms(delay as u64)).await;
        cx.reply(&mail, delay).unwrap();
    }))
}

/// Answered, timed out, failed, cancelled.
fn endings(summary: &Summary) -> [u64; 4] {
    let counts = summary.requests;
    [
        counts.answered,
        counts.timed_out,
        counts.failed,
        counts.cancelled,
    ]
}

#[test]
fn the_first_reply_ends_a_request_and_passes_other_mail() {
    let summary = simulate(async |kernel| {
        let (clerk, buyer) = pair(kernel).await;
        let reply = on!(buyer, |cx| cx.request(&CLERK, 1, None).await);
        let asked = on!(clerk, |cx| {
            let mail = cx.receive().await;
            cx.send(&BUYER, 2).unwrap();
            cx.reply(&mail, 3).unwrap();
            cx.reply(&mail, 4).unwrap();
            mail
        });
        let (asked, reply) = (asked.await, reply.await.unwrap());
        assert!(asked.is_request());
        assert_eq!(
            (reply.answers(), reply.conversation()),
            (Some(asked.id()), asked.id())
        );
        assert_eq!(
            (reply.sender_role(), reply.receiver_role()),
            (Some("clerk"), Some("buyer"))
        );
        assert_eq!(number(reply), 3);
        assert_eq!(buyer.numbers().await, [2, 4]);
    });
    assert_eq!(endings(&summary), [1, 0, 0, 0]);
}

#[test]
fn a_refused_request_hands_its_message_back() {
    let summary = simulate(async |kernel| {
        let (clerk, _buyer) = pair(kernel).await;
        let result = on!(clerk, |cx| cx.request(&CLERK, 5, ms(10)).await).await;
        let Err(RequestError::Refused(error)) = result else {
            panic!("{result:?}")
        };
        assert_eq!(
            (error.refusal(), error.into_message()),
            (Refusal::NoRecipientFound, 5)
        );
    });
    assert_eq!(endings(&summary), [0, 0, 1, 0]);
}

#[test]
fn a_late_reply_is_ordinary_mail() {
    let summary = simulate(async |kernel| {
        let ((clerk, buyer), start) = (pair(kernel).await, Instant::now());
        let result = on!(buyer, |cx| cx.request(&CLERK, 1, ms(30)).await).await;
        assert!(matches!(result, Err(RequestError::TimedOut)));
        assert_eq!(start.elapsed(), ms(30));
        sleep(ms(7)).await;
        answer(&clerk, 2).await;
        assert_eq!(buyer.numbers().await, [2]);
    });
    assert_eq!(endings(&summary), [0, 1, 0, 0]);
    assert_eq!(summary.time_outs.late_max_ns, 7_000_000);
}

#[test]
fn a_purged_request_times_out() {
    let summary = simulate(async |kernel| {
        let (clerk, buyer) = pair(kernel).await;
        let request = ask(&buyer, Some(ms(30))).await;
        kernel.send(&CLERK, 2).unwrap();
        assert_eq!(on!(clerk, |cx| cx.purge().map(number)).await, Some(2));
        assert!(matches!(request.await, Err(RequestError::TimedOut)));
    });
    assert_eq!((summary.time_outs.purged, summary.messages.lost), (1, 1));
}

#[test]
fn a_death_fails_every_request_unanswered_whether_purged_read_or_unread() {
    let summary = simulate(async |kernel| {
        let (clerk, buyer) = pair(kernel).await;
        let mut requests = Vec::new();
        for count in 1..=60 {
            requests.push(ask(&buyer, None).await);
            if count == 20 {
                on!(clerk, |cx| drop(cx.purge())).await;
            } else if count == 40 {
                answer(&clerk, 9).await;
                assert_eq!(clerk.numbers().await.len(), 19);
            }
        }
        kernel.kill(&clerk.handle).await.unwrap();
        assert_eq!(number(requests.remove(20).await.unwrap()), 9);
        for request in requests {
            assert!(matches!(request.await, Err(RequestError::ReceiverDied)));
        }
    });
    assert_eq!(endings(&summary), [1, 0, 59, 0]);
    assert_eq!(summary.messages.lost, 19 + 20);
}

#[test]
fn cancelling_before_or_after_the_reply_came_leaves_it_in_the_mailbox() {
    let summary = simulate(async |kernel| {
        let (clerk, buyer) = pair(kernel).await;
        drop(ask(&buyer, None).await);
        answer(&clerk, 2).await;
        let request = ask(&buyer, Some(ms(50))).await;
        answer(&clerk, 3).await;
        drop(request);
        assert_eq!(buyer.numbers().await, [2, 3]);
    });
    assert_eq!(endings(&summary), [0, 0, 0, 2]);
    assert_eq!(summary.messages.received, 4);
}

#[test]
fn a_wait_that_outlives_its_agent_is_accounted_for_at_the_exit() {
    let summary = simulate(async |kernel| {
        let (clerk, buyer) = pair(kernel).await;
        let answered = ask(&buyer, None).await;
        answer(&clerk, 2).await;
        let waiting = tokio::spawn(ask(&buyer, None).await);
        on!(buyer, |cx| {
            let request = cx.request(&CLERK, 1, None);
            cx.spawn(request);
        })
        .await;
        settle().await;
        kernel.kill(&buyer.handle).await.unwrap();
        assert!(matches!(
            waiting.await.unwrap(),
            Err(RequestError::RequesterDied)
        ));
        drop(answered);
    });
    assert_eq!(endings(&summary), [0, 0, 0, 3]);
}

#[test]
fn a_reply_can_wait_for_a_further_reply() {
    simulate(async |kernel| {
        let (clerk, buyer) = pair(kernel).await;
        let haggled = on!(clerk, |cx| {
            let opening = cx.receive().await;
            let counter = cx.request(&opening, 90, None).await.unwrap();
            assert_eq!(counter.conversation(), opening.id());
            let last = cx.request(&counter, 80, None).await;
            (number(counter), last)
        });
        on!(buyer, |cx| {
            let offer = cx.request(&CLERK, 50, None).await.unwrap();
            assert_eq!(number(cx.request(&offer, 60, None).await.unwrap()), 80);
        })
        .await;
        kernel.kill(&buyer.handle).await.unwrap();
        assert!(matches!(
            haggled.await,
            (60, Err(RequestError::ReceiverDied))
        ));
    });
}

#[test]
fn time_outs_of_requests_in_turn_are_exact() {
    simulate(async |kernel| {
        let (clerk, buyer) = pair(kernel).await;
        let (echo, silent) = (kernel.launch(slow_echo()).await.unwrap(), clerk.handle);
        on!(buyer, |cx| {
            for (earlier, later) in [(1000, 20), (20, 1000), (25, 20), (20, 20)] {
                cx.request(&echo, 5, ms(earlier)).await.unwrap();
                let start = Instant::now();
                cx.request(&silent, 0, ms(later)).await.unwrap_err();
                assert_eq!(start.elapsed(), ms(later), "after a wait of {earlier}");
            }
        })
        .await;
    });
}

#[test]
fn concurrent_requests_each_keep_their_own_reply_and_deadline() {
    simulate(async |kernel| {
        let buyer = Puppet::new(kernel, &[]).await;
        let echoes = kernel
            .launch_many((0..4).map(|_| slow_echo()))
            .await
            .unwrap();
        let ended = on!(buyer, |cx| {
            // Leaves a timer behind that wakes the agent's task.
            cx.request(&echoes[0], 1, ms(15)).await.unwrap();
            let (start, waits) = (Instant::now(), FuturesUnordered::new());
            for (echo, (delay, limit)) in
                echoes.iter().zip([(90, 40), (30, 99), (10, 50), (90, 20)])
            {
                let request = cx.request(echo, delay, ms(limit));
                waits.push(async move { (request.await.ok().map(number), start.elapsed()) });
            }
            waits.collect::<Vec<_>>().await
        });
        assert_eq!(
            ended.await,
            [
                (Some(10), ms(10)),
                (None, ms(20)),
                (Some(30), ms(30)),
                (None, ms(40))
            ]
        );
    });
}

#[test]
fn a_wait_can_sit_in_a_select_and_then_move_to_another_task() {
    simulate(async |kernel| {
        let buyer = Puppet::new(kernel, &[]).await;
        let echo = kernel.launch(slow_echo()).await.unwrap();
        for (delay, reply, after) in [(20, Some(20), 20), (90, None, 50)] {
            let start = Instant::now();
            let ended = on!(
                buyer,
                [echo] | cx | {
                    let mut request = cx.request(&echo, delay, ms(50));
                    tokio::select! {
                        _ = &mut request => unreachable!("too early"),
                        mail = cx.receive() => assert_eq!(number(mail), 7),
                    }
                    cx.spawn(request).await.unwrap()
                }
            );
            settle().await;
            kernel.send(&buyer.handle, 7).unwrap();
            assert_eq!(
                (ended.await.ok().map(number), start.elapsed()),
                (reply, ms(after))
            );
        }
    });
}

#[test]
fn the_host_is_answered_only_while_it_waits() {
    simulate(async |kernel| {
        let clerk = Puppet::new(kernel, &[CLERK]).await;
        let request = kernel.request(&CLERK, 1, None);
        answer(&clerk, 2).await;
        assert_eq!(number(request.await.unwrap()), 2);
        kernel.send(&CLERK, 3).unwrap();
        kernel.request(&CLERK, 4, ms(5)).await.unwrap_err();
        on!(clerk, |cx| for _ in 0..2 {
            let mail = cx.receive().await;
            assert_eq!(
                cx.reply(&mail, 0).unwrap_err().refusal(),
                Refusal::CantReply
            );
        })
        .await;
    });
}

#[test]
fn a_broadcast_is_one_conversation_and_a_full_mailbox_refuses_only_its_copy() {
    simulate(async |kernel| {
        let (sender, roomy) = (
            Puppet::new(kernel, &[CLERK]).await,
            Puppet::new(kernel, &[CLERK]).await,
        );
        let cramped = Puppet::with_room(kernel, &[CLERK], 1).await;
        let first = on!(sender, |cx| cx.broadcast(&CLERK, 1).unwrap()).await;
        let second = on!(sender, |cx| cx.broadcast(&CLERK, 2).unwrap()).await;
        assert_eq!(
            [first.copies, first.refused, second.copies, second.refused],
            [2, 0, 1, 1]
        );
        for holder in [&roomy, &cramped] {
            assert_eq!(
                on!(holder, |cx| cx.receive().await.conversation()).await,
                first.conversation
            );
        }
        assert_eq!(roomy.numbers().await, [2]);
        assert!(sender.numbers().await.is_empty() && cramped.numbers().await.is_empty());
    });
}

#[test]
fn a_broadcast_request_with_no_time_out_waits_until_each_has_answered_or_died() {
    let summary = simulate(async |kernel| {
        let (mute, buyer) = pair(kernel).await;
        kernel
            .launch_many([slow_echo(), slow_echo()])
            .role(&CLERK)
            .await
            .unwrap();
        let start = Instant::now();
        let replies = on!(buyer, |cx| {
            (
                cx.broadcast_request(&CLERK, 10, None).await.unwrap().len(),
                start.elapsed(),
            )
        });
        sleep(ms(500)).await;
        kernel.kill(&mute.handle).await.unwrap();
        assert_eq!(replies.await, (2, ms(500)));
    });
    assert_eq!(endings(&summary), [2, 0, 1, 0]);
}

#[test]
fn a_broadcast_request_gives_what_it_has_at_the_time_out_and_keeps_it_if_cancelled() {
    let summary = simulate(async |kernel| {
        let (_mute, buyer) = pair(kernel).await;
        kernel.launch(slow_echo()).role(&CLERK).await.unwrap();
        on!(buyer, |cx| {
            let start = Instant::now();
            let replies = cx.broadcast_request(&CLERK, 10, ms(40)).await.unwrap();
            assert_eq!((replies.len(), start.elapsed()), (1, ms(40)));
            let wait = cx.broadcast_request(&CLERK, 11, None);
            assert_eq!(wait.delivered().unwrap().copies, 2);
            tokio::time::timeout(ms(40), wait).await.unwrap_err();
            let refused = cx.broadcast_request(&BUYER, 12, None).await.unwrap_err();
            assert_eq!(refused.refusal(), Refusal::NoRecipientFound);
        })
        .await;
        assert_eq!(buyer.numbers().await, [11]);
    });
    assert_eq!(endings(&summary), [2, 1, 1, 1]);
}

#[test]
fn no_request_hangs_when_it_races_its_receivers_death() {
    let summary = in_parallel(async |kernel| {
        let askers = (0..8).map(|_| {
            Script::living(code!(|cx| for _ in 0..150 {
                let once = Script::living(code!(|cx| {
                    let mail = cx.receive().await;
                    cx.reply(&mail, 0).unwrap();
                    cx.try_receive();
                }));
                let once = cx.launch(once).start().unwrap();
                let [first, second, third] =
                    [1, 2, 3].map(|number| cx.request(&once, number, None));
                assert!(third.await.is_err() && second.await.is_err() && first.await.is_ok());
            }))
        });
        kernel.launch_many(askers).await.unwrap();
        kernel.run().await.unwrap();
    });
    assert_eq!(endings(&summary), [1200, 0, 2400, 0]);
}
