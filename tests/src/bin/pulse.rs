//! A busy program on the real clock, for `benches/dashboard`: `pulse SECONDS [MESSAGES_PER_SECOND]`.
//!
//! Its agents ask and answer, as fast as they can or at the given rate. Each question shows the wall
//! clock's time, so a page tells how old it is. It prints the rate that it reached.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, UNIX_EPOCH};

use agr_core::prelude::*;

const PAIRS: u32 = 15;
/// Questions between two looks at the clock.
const BURST: u64 = 100;
const ASKER: Role = Role::new("bench", "pulse", "asker");
const ECHO: Role = Role::new("bench", "pulse", "echo");

#[derive(Message)]
struct Stamp(#[message(show)] u64);

struct Echo;

impl Agent for Echo {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            let mail = cx.receive().await;
            let _ = cx.reply(&mail, ());
        }
    }
}

struct Asker {
    began: Instant,
    rate: f64,
    sent: Arc<AtomicU64>,
}

impl Agent for Asker {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let patience = Duration::from_secs(10);
        loop {
            let now_ms = UNIX_EPOCH.elapsed()?.as_millis() as u64;
            cx.request(&ECHO, Stamp(now_ms), patience).await?;
            for _ in 1..BURST {
                cx.request(&ECHO, (), patience).await?;
            }
            let sent = self.sent.fetch_add(2 * BURST, Relaxed);
            let due = self.began + Duration::from_secs_f64(sent as f64 / self.rate);
            if due > Instant::now() {
                tokio::time::sleep_until(due.into()).await;
            }
        }
    }
}

#[agr_monitor::main]
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).map(|text| text.parse::<f64>());
    let seconds = arguments
        .next()
        .ok_or("usage: pulse SECONDS [MESSAGES_PER_SECOND]")??;
    let rate = arguments.next().unwrap_or(Ok(f64::INFINITY))?;
    let (kernel, began, sent) = (Kernel::new(), Instant::now(), Arc::<AtomicU64>::default());
    kernel
        .launch_many((0..PAIRS).map(|_| Echo))
        .role(&ECHO)
        .await?;
    let askers = (0..PAIRS).map(|_| Asker {
        began,
        rate,
        sent: sent.clone(),
    });
    kernel.launch_many(askers).role(&ASKER).await?;
    tokio::time::sleep(Duration::from_secs_f64(seconds)).await;
    println!(
        "{:.0}",
        sent.load(Relaxed) as f64 / began.elapsed().as_secs_f64()
    );
    kernel.shutdown(Shutdown::Kill).await;
    Ok(())
}
