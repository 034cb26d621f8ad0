//! Reading mail: filters, time-outs and cancelled waits.

use std::cell::Cell;

use agr_core::prelude::*;
use tokio::time::{Instant, sleep, timeout};

use super::support::*;

fn is(wanted: i32) -> impl Fn(&Mail) -> bool + Send {
    move |mail| mail.get() == Some(&wanted)
}

async fn reader_of(kernel: &Kernel, numbers: impl IntoIterator<Item = i32>) -> Puppet {
    let reader = Puppet::new(kernel, &[]).await;
    for number in numbers {
        kernel.send(&reader.handle, number).unwrap();
    }
    reader
}

#[test]
fn a_filtered_wait_keeps_the_order_of_what_it_skips() {
    simulate(async |kernel| {
        let reader = reader_of(kernel, [1, 2]).await;
        let third = on!(reader, |cx| cx.receive_matching(is(3)).await);
        settle().await;
        for number in [3, 4] {
            kernel.send(&reader.handle, number).unwrap();
        }
        assert_eq!(number(third.await), 3);
        assert_eq!(reader.numbers().await, [1, 2, 4]);
    });
}

#[test]
fn reads_out_of_turn_leave_the_rest_in_order() {
    simulate(async |kernel| {
        let reader = reader_of(kernel, 1..=9).await;
        on!(reader, |cx| {
            let even = |mail: &Mail| mail.get::<i32>().unwrap() % 2 == 0;
            assert_eq!(cx.try_receive_matching(even).map(number), Some(2));
            assert_eq!(cx.try_receive_newest(even).map(number), Some(8));
            let rest: Vec<_> = cx.try_receive_all(even).into_iter().map(number).collect();
            assert_eq!(rest, [4, 6]);
            assert!(cx.try_receive_matching(even).is_none());
            assert_eq!(cx.mailbox_len(), 5);
        })
        .await;
        assert_eq!(reader.numbers().await, [1, 3, 5, 7, 9]);
    });
}

#[test]
fn a_time_out_is_exact_whatever_the_wait_before_it() {
    simulate(async |kernel| {
        let reader = reader_of(kernel, []).await;
        // Each earlier wait ends after 5 ms, and leaves its timer running.
        for (earlier, later) in [(1000, 20), (20, 1000), (25, 20), (6, 0), (20, 20)] {
            let answered = on!(reader, |cx| cx.receive_within(ms(earlier)).await);
            sleep(ms(5)).await;
            kernel.send(&reader.handle, 1).unwrap();
            assert!(answered.await.is_some());
            let start = Instant::now();
            assert!(
                on!(reader, |cx| cx.receive_within(ms(later)).await)
                    .await
                    .is_none()
            );
            assert_eq!(start.elapsed(), ms(later), "after a wait of {earlier}");
        }
    });
}

#[test]
fn mail_that_is_passed_over_does_not_put_a_time_out_off() {
    simulate(async |kernel| {
        let (reader, start) = (reader_of(kernel, []).await, Instant::now());
        let wait = on!(reader, |cx| cx.receive_matching_within(is(0), ms(35)).await);
        for number in 1..=3 {
            sleep(ms(10)).await;
            kernel.send(&reader.handle, number).unwrap();
        }
        assert!(wait.await.is_none());
        assert_eq!(start.elapsed(), ms(35));
        assert_eq!(reader.numbers().await, [1, 2, 3]);
    });
}

#[test]
fn the_shortest_and_longest_time_outs_still_take_mail() {
    simulate(async |kernel| {
        let reader = reader_of(kernel, [1]).await;
        let at_once = on!(reader, |cx| cx.receive_within(ms(0)).await);
        assert_eq!(at_once.await.map(number), Some(1));
        let patient = on!(reader, |cx| cx
            .receive_within(std::time::Duration::MAX)
            .await);
        sleep(ms(60_000)).await;
        kernel.send(&reader.handle, 2).unwrap();
        assert_eq!(patient.await.map(number), Some(2));
    });
}

#[test]
fn waits_that_are_cancelled_again_and_again_lose_nothing() {
    in_parallel(async |kernel| {
        let reader = reader_of(kernel, []).await;
        let read = on!(reader, |cx| {
            let mut read = Vec::new();
            while read.len() < 5000 {
                tokio::select! {
                    mail = cx.receive_matching(|_| true) => read.push(number(mail)),
                    () = tokio::task::yield_now() => {}
                }
                read.extend(timeout(ms(0), cx.receive()).await.map(number));
            }
            read
        });
        for number in 0..5000 {
            kernel.send(&reader.handle, number).unwrap();
        }
        assert!(read.await.into_iter().eq(0..5000));
    });
}

#[test]
fn an_agent_that_always_has_mail_can_still_be_killed() {
    simulate(async |kernel| {
        let busy = Script::living(code!(|cx| loop {
            cx.send(&cx.handle(), 1).unwrap();
            cx.receive().await;
        }));
        let busy = kernel.launch(busy).await.unwrap();
        assert_eq!(kernel.kill(&busy).await, Ok(()));
    });
}

#[test]
fn a_message_need_not_be_sync_to_be_held_across_an_await() {
    simulate(async |kernel| {
        let reader = reader_of(kernel, []).await;
        kernel.send(&reader.handle, Some(Cell::new(7))).unwrap();
        let taken = on!(reader, |cx| {
            let mut mail = cx.receive().await;
            let held = &mail;
            settle().await;
            assert!(held.is::<Option<Cell<i32>>>() && held.get::<i32>().is_none());
            mail.take::<Option<Cell<i32>>>()
        });
        assert_eq!(taken.await, Some(Some(Cell::new(7))));
    });
}
