//! A layer of one's own that reads agr's spans. It needs agr-core alone, with `monitor` on.
//!
//! `docs/spans.md` lists every span and field.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use agr_core::prelude::*;
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, layer};

/// Counts messages by the sender's role, the receiver's role and their type.
#[derive(Clone, Default)]
struct WhoTalks(Arc<Mutex<BTreeMap<String, u32>>>);

impl<S: tracing::Subscriber> Layer<S> for WhoTalks {
    fn on_new_span(&self, span: &Attributes<'_>, _: &Id, _: layer::Context<'_, S>) {
        if !matches!(span.metadata().name(), "send" | "request") {
            return;
        }
        let mut fields = HashMap::new();
        span.record(&mut |field: &Field, value: &dyn Debug| {
            fields.insert(field.name(), format!("{value:?}"));
        });
        let field = |name| {
            fields
                .get(name)
                .map_or("-", |value| value.trim_matches('"'))
        };
        let arrow = format!(
            "{} -> {}: {} ({})",
            field("role"),
            field("peer_role"),
            field("label"),
            field("outcome")
        );
        if let Ok(mut counts) = self.0.lock() {
            *counts.entry(arrow).or_default() += 1;
        }
    }
}

const CASHIER: Role = Role::new("town", "shop", "cashier");
const CUSTOMER: Role = Role::new("town", "shop", "customer");
const BUTLER: Role = Role::new("town", "shop", "butler");

#[derive(Message)]
struct Order;

#[derive(Message)]
struct Receipt;

struct Cashier;

#[agent]
impl Agent for Cashier {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            let order = cx.receive().await;
            cx.reply(&order, Receipt)?;
        }
    }
}

struct Customer;

#[agent]
impl Agent for Customer {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        for _ in 0..3 {
            cx.request(&CASHIER, Order, Duration::from_secs(5)).await?;
        }
        // Nobody holds this role, so the kernel refuses.
        let _ = cx.send(&BUTLER, Order);
        Ok(())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let who_talks = WhoTalks::default();
    let messaging = Targets::new().with_target("agr::messaging", tracing::Level::DEBUG);
    tracing::subscriber::set_global_default(
        tracing_subscriber::registry().with(who_talks.clone().with_filter(messaging)),
    )?;

    let kernel = Kernel::new();
    kernel.launch(Cashier).role(&CASHIER).await?;
    kernel
        .launch(Customer)
        .role(&CUSTOMER)
        .await?
        .join()
        .await?;
    kernel.shutdown(Shutdown::Kill).await;

    for (arrow, count) in who_talks.0.lock().map_err(|_| "the layer panicked")?.iter() {
        println!("{count} x {arrow}");
    }
    Ok(())
}
