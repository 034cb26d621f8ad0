//! Aspects on the real kernel, each in a process with no monitor and no subscriber.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use agr_core::prelude::*;
use agr_core::{Kind, Record, aspect};

use crate::alone::alone;

const SELLER: Role = Role::new("town", "shop", "seller");
const BUYER: Role = Role::new("town", "shop", "buyer");

#[derive(Message)]
struct Order;

struct Seller;

#[agent]
impl Agent for Seller {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let mail = cx.receive().await;
        count("selling");
        cx.reply(&mail, 5_u32)?;
        Ok(())
    }
}

struct Buyer;

#[agent]
impl Agent for Buyer {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        count("outside");
        cx.request_role(&BUYER).await?;
        count("inside");
        cx.request(&SELLER, Order, Duration::from_secs(1)).await?;
        cx.leave_group(&BUYER.group).await?;
        count("gone");
        Ok(())
    }
}

#[action(args)]
fn count(when: &str) {
    std::hint::black_box(when);
}

/// `start` gets the kernel before any agent runs.
#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn trade<T>(start: impl FnOnce(&Kernel) -> T) {
    let kernel = Kernel::new();
    let _started = start(&kernel);
    kernel.launch(Seller).role(&SELLER).await.unwrap();
    kernel.launch(Buyer).await.unwrap();
    kernel.run().await.unwrap();
}

/// Asserts that each pointcut takes just these join points of `trade`.
macro_rules! assert_takes {
    ($(($($pointcut:tt)*) => $expected:expr;)*) => {$({
        #[derive(Default)]
        struct Probe(Mutex<Vec<String>>);

        #[aspect($($pointcut)*, explicit)]
        impl Probe {
            fn before(&self, record: &Record<'_>) {
                let name = record.text.map_or(record.function.unwrap().as_str(), |text| &text[6..text.len() - 1]);
                self.0.lock().unwrap().push(name.into());
            }
        }

        let probe = Arc::new(Probe::default());
        trade(|_| aspect::register(probe.clone()));
        assert_eq!(probe.0.lock().unwrap().join(" "), $expected, "{}", stringify!($($pointcut)*));
    })*};
}

#[test]
fn each_term_takes_the_join_points_that_it_names() {
    alone(|| {
        assert_takes! {
            (kind(request, send)) => "request reply";
            (kind(messaging) and not kind(request, send)) => "receive request";
            (name("*er::live")) => "Seller::live Buyer::live";
            (name("leave_*") or name("Context::request_role")) => "request_role leave_group";
            (module("agr_core") and kind(lifecycle) and not name("exit")) => "launch launch run";
            (agent("Buy*") and kind(action, exit)) => "outside inside gone exit";
            (kind(action) and role("buyer")) => "inside";
            (kind(action) and group("shop")) => "inside selling";
            (kind(action) and not group("*")) => "outside gone";
            (kind(request_role) and role("seller")) => "launch";
            (kind(receive) and role("seller") and group("shop")) => "receive";
            (kind(request) and peer_role("seller") and label("Order")) => "request";
            (kind(live) or kind(action) and agent("Seller")) => "Seller::live Buyer::live selling";
            ((kind(live) or kind(action)) and agent("Seller")) => "Seller::live selling";
        }
    });
}

/// Takes each of the kernel's locks, and so would hang under one.
struct Meddler {
    kernel: Kernel,
    seen: Arc<Mutex<BTreeSet<Kind>>>,
}

#[aspect(name("*"), explicit)]
impl Meddler {
    fn after(&self, record: &Record<'_>) {
        self.kernel.agent_count();
        for holder in self.kernel.agents_with_role(&BUYER) {
            let _ = self.kernel.send(&holder, ());
        }
        self.seen.lock().unwrap().insert(record.kind);
    }
}

#[test]
fn advice_may_call_the_kernel_at_any_join_point() {
    alone(|| {
        let seen = Arc::<Mutex<BTreeSet<Kind>>>::default();
        let (done, is_done) = std::sync::mpsc::channel();
        let shared = seen.clone();
        std::thread::spawn(move || {
            trade(|kernel| {
                aspect::register(Meddler {
                    kernel: kernel.clone(),
                    seen: shared,
                })
            });
            done.send(())
        });
        is_done
            .recv_timeout(Duration::from_secs(120))
            .expect("advice ran under a lock");
        let under_locks = [
            Kind::Launch,
            Kind::Started,
            Kind::CreateGroup,
            Kind::RequestRole,
            Kind::LeaveGroup,
            Kind::Retire,
        ];
        assert!(
            seen.lock().unwrap().is_superset(&under_locks.into()),
            "{seen:?}"
        );
    });
}

struct Clumsy;

#[aspect(name("count") or kind(request_role), explicit)]
impl Clumsy {
    fn before(_: &Record<'_>) {
        panic!("dropped it");
    }
}

#[test]
fn advice_that_panics_spares_the_agent_and_stderr() {
    let stderr = alone(|| {
        aspect::register(Clumsy).keep();
        trade(|_| ());
        (0..500).for_each(|_| count("again"));
        std::panic::catch_unwind(|| panic!("the host's own")).unwrap_err();
    });
    let Some(stderr) = stderr else { return };
    let reports = stderr.matches("agr: the advice Clumsy::before panicked with \"dropped it\"");
    assert_eq!(reports.count(), 3, "{stderr}");
    assert_eq!(stderr.matches("dropped it").count(), 4, "{stderr}");
    assert!(stderr.contains("the host's own"), "{stderr}");
}

struct Member(usize);

#[agent]
impl Agent for Member {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        cx.create_group(&Group::named("town", format!("sale {}", self.0)))
            .await?;
        cx.send(&cx.handle(), Order)?;
        Ok(())
    }
}

struct Curious;

#[aspect(agent("Member") and group("sale *"), explicit)]
impl Curious {
    fn after(_: &Record<'_>) {}
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat_under_churn_with_a_monitor_and_an_aspect() {
    fn resident_kib() -> usize {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find(|line| line.starts_with("RssAnon"));
        line.unwrap()
            .split_whitespace()
            .nth(1)
            .unwrap()
            .parse()
            .unwrap()
    }

    #[tokio::main(flavor = "current_thread")]
    async fn churn() {
        const ROUND: usize = 10_000;
        let monitor = agr_monitor::Monitor::builder().start().unwrap();
        let (_attached, _advised) = (monitor.attach(), aspect::register(Curious));
        let kernel = Kernel::new();
        let mut sizes = Vec::new();
        for number in 1..=4 * ROUND {
            let member = kernel.launch(Member(number)).start().unwrap();
            member.join().await.unwrap();
            if number % ROUND == 0 {
                assert_eq!(monitor.summary().groups.destroyed, number as u64);
                sizes.push(resident_kib());
            }
        }
        // Keeping 52 bytes for each agent would exceed it.
        assert!(sizes[3] < sizes[1] + 1000, "{sizes:?} KiB");
    }
    alone(churn);
}
