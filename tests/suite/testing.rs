//! `#[agr_monitor::test]`, and what its assertions say when they fail.

// Some tests call a monitored test that is nested in them.
#![allow(unnameable_test_items)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use agr_core::prelude::*;
use agr_monitor::testing::TestMonitor;

use crate::alone::in_child;

const SELLER: Role = Role::new("town", "shop", "seller");

#[derive(Message)]
struct Order(#[message(show)] &'static str);

#[derive(Message)]
struct Bill;

/// Bills every order but one for jam.
struct Seller;

#[agent]
impl Agent for Seller {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            let mail = cx.receive().await;
            if mail.get::<Order>().is_some_and(|order| order.0 != "jam") {
                cx.reply(&mail, Bill)?;
            }
        }
    }
}

struct Buyer(&'static [&'static str]);

#[agent]
impl Agent for Buyer {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        for product in self.0 {
            let _ = cx
                .request(&SELLER, Order(product), Duration::from_secs(600))
                .await;
        }
        Ok(())
    }
}

async fn shop(products: &'static [&'static str]) -> Result<Kernel> {
    let kernel = Kernel::new();
    kernel.launch(Seller).role(&SELLER).await?;
    let buyer = Role::new("town", "shop", "buyer");
    kernel
        .launch(Buyer(products))
        .role(&buyer)
        .await?
        .join()
        .await?;
    Ok(kernel)
}

/// The text of the panic, without the sources.
#[track_caller]
fn failure(assertion: impl FnOnce()) -> String {
    let panic = catch_unwind(AssertUnwindSafe(assertion)).unwrap_err();
    let lines = panic.downcast_ref::<String>().unwrap().lines();
    let lines = lines.map(|line| line.split(file!()).next().unwrap().trim_end());
    lines.collect::<Vec<_>>().join("\n")
}

#[agr_monitor::test(start_paused)]
async fn a_good_run_passes_every_assertion(monitor: &TestMonitor) -> Result<()> {
    shop(&["tea", "oil"]).await?;
    monitor.assert_all_answered();
    monitor.assert_nothing_lost();
    monitor.assert_all_received();
    monitor.assert_sent_in_order(&[
        "Order *tea*",
        "seller -> Buyer: Bill",
        "Buyer-1 -> *",
        "Bill",
    ]);
    monitor.assert_received_in_order(&["Order", "Order", "Bill"]);
    monitor.conversation().matching("Bill").assert_text(
        "
        Seller-1 -> Buyer-1: Bill (reply to Order)
        Seller-1 -> Buyer-1: Bill (reply to Order)
    ",
    );
    assert_eq!(monitor.conversation().involving("seller").len(), 4);
    assert!(monitor.conversation().involving("host").is_empty());
    Ok(())
}

#[agr_monitor::test(start_paused = true)]
async fn each_failure_says_what_is_wrong_and_marks_it(monitor: &TestMonitor) -> Result<()> {
    let kernel = shop(&["tea", "jam"]).await?;
    assert_eq!(
        failure(|| monitor.assert_all_answered()),
        r#"1 of 2 requests was not answered

  1  Buyer-1 -> Seller-1: Order "tea" (request answered)
  2  Seller-1 -> Buyer-1: Bill (reply to Order)
> 3  Buyer-1 -> Seller-1: Order "jam" (request timed out, read but not answered)"#
    );
    assert_eq!(
        failure(|| monitor.assert_sent_in_order(&["Order *jam*", "Bill", "Order"])),
        r#"no `Bill` was sent after `Order *jam*` (message 3); the last was message 2

expected, in this order:
  Order *jam*  (message 3)
  Bill  (missing here)
  Order

the conversation:

  1  Buyer-1 -> Seller-1: Order "tea" (request answered)
> 2  Seller-1 -> Buyer-1: Bill (reply to Order)
> 3  Buyer-1 -> Seller-1: Order "jam" (request timed out, read but not answered)"#
    );

    kernel.send(&SELLER, Bill)?;
    monitor.assert_nothing_lost();
    let _ = kernel.send(&SELLER.group.role("clerk"), Bill);
    for (said, headline, marked) in [
        (
            failure(|| monitor.assert_nothing_lost()),
            "1 of 5 messages was lost, refused or untracked",
            "> 5  host -> any clerk: Bill (refused: NOT_ROLE)",
        ),
        (
            failure(|| monitor.assert_all_received()),
            "2 of 5 messages were not received",
            "> 4  host -> Seller-1: Bill (unread)",
        ),
        (
            failure(|| monitor.assert_received_in_order(&["host -> Seller"])),
            "`host -> Seller` was sent, but not received",
            "> 4  host",
        ),
        (
            failure(|| monitor.assert_sent_in_order(&["Bil"])),
            "no message fits `Bil`",
            "  5  host",
        ),
        (
            failure(|| monitor.assert_text("")),
            "message 1 differs\n  expected: (the end)\n     found: Buyer-1",
            "> 1  Buyer-1",
        ),
    ] {
        assert!(
            said.starts_with(headline) && said.contains(marked),
            "{said}"
        );
    }
    Ok(())
}

#[agr_monitor::test(start_paused)]
async fn a_long_conversation_is_cut_around_the_fault(monitor: &TestMonitor) -> Result<()> {
    let mut products = vec!["tea"; 200];
    products[50] = "jam";
    shop(products.leak()).await?;
    let said = failure(|| monitor.assert_all_answered());
    assert!(
        said.contains("... 97 more\n   98  ") && said.contains("\n> 101  "),
        "{said}"
    );
    assert!(said.lines().count() < 40, "{said}");
    Ok(())
}

#[agr_monitor::test]
async fn the_order_of_receipt_is_not_that_of_sending(monitor: &TestMonitor) -> Result<()> {
    struct Picky;
    impl Agent for Picky {
        async fn live(&mut self, cx: &mut Context) -> Result<()> {
            cx.send(&cx.handle(), Order("tea"))?;
            cx.send(&cx.handle(), Bill)?;
            cx.receive_matching(|mail| mail.get::<Bill>().is_some())
                .await;
            cx.receive().await;
            Ok(())
        }
    }
    agr_core::run(Picky).await?;
    monitor.assert_sent_in_order(&["Order", "Bill"]);
    monitor.assert_received_in_order(&["Bill", "Order"]);
    failure(|| monitor.assert_received_in_order(&["Order", "Bill"]));
    Ok(())
}

#[action]
fn chore() {}

#[agr_monitor::test(flavor = "multi_thread", worker_threads = 3)]
async fn every_thread_of_the_runtime_is_monitored(monitor: &TestMonitor) -> Result<()> {
    tokio::spawn(async { chore() }).await?;
    tokio::task::spawn_blocking(chore).await?;
    let span = || drop(tracing::debug_span!(target: "agr::action", "action", function = "by hand"));
    // An unmonitored thread reaches the call site first.
    std::thread::spawn(span).join().unwrap();
    tokio::spawn(async move { span() }).await?;
    assert_eq!(monitor.summary().records, 6);
    Ok(())
}

#[test]
fn parallel_tests_on_many_threads_each_get_the_same_text() {
    #[agr_monitor::test(worker_threads = 2)]
    async fn case(monitor: &TestMonitor) {
        let kernel = Kernel::new();
        kernel.launch(Seller).role(&SELLER).await.unwrap();
        let buyers = kernel.launch_many([Buyer(&["tea"]), Buyer(&["oil"])]);
        for buyer in buyers.role(&SELLER.group.role("buyer")).await.unwrap() {
            buyer.join().await.unwrap();
        }
        monitor.conversation().sorted().assert_text(
            r#"
            Buyer-1 -> Seller-1: Order "tea" (request answered)
            Seller-1 -> Buyer-1: Bill (reply to Order)
            Buyer-2 -> Seller-1: Order "oil" (request answered)
            Seller-1 -> Buyer-2: Bill (reply to Order)
        "#,
        );
    }
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(case))));
}

#[agr_monitor::test]
#[should_panic(expected = "the test's own")]
fn a_plain_function_is_monitored_too(monitor: &TestMonitor) {
    chore();
    assert_eq!(monitor.summary().records, 2);
    panic!("the test's own");
}

#[test]
fn any_failure_prints_the_conversation_once() {
    #[agr_monitor::test(start_paused)]
    async fn case(monitor: &TestMonitor) -> Result<()> {
        static WAY: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(0);
        shop(&["jam"]).await?;
        match WAY.fetch_add(1, std::sync::atomic::Ordering::Relaxed) {
            0 => monitor.assert_all_answered(),
            1 => assert_eq!(monitor.summary().agents.total, 0),
            2 => return Err("an error".into()),
            _ => {}
        }
        Ok(())
    }
    let Some(output) = in_child(|| (0..4).for_each(|_| drop(catch_unwind(case)))) else {
        return;
    };
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(stderr.matches("Order \"jam\"").count(), 3, "{stderr}");
    assert_eq!(
        stderr
            .matches("the conversation when the test failed")
            .count(),
        2
    );
    // The panic is the test's, not the assertion's, and each line names its sender's.
    assert_eq!(
        stderr.matches(&format!("panicked at {}", file!())).count(),
        2,
        "{stderr}"
    );
    assert!(
        stderr.contains(&format!("not answered)  {}:", file!())),
        "{stderr}"
    );
}
