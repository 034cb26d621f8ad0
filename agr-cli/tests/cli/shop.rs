//! A society small enough to work out by hand.
//!
//! | Time | What happens |
//! |---|---|
//! | 0 s | Seller makes a secured group. Buyer is rejected, then admitted; it orders and gets a bill. |
//! | 1 s | Buyer orders again; Seller is asleep. |
//! | 2 s | That times out. Buyer sends a note, writes to a role that nobody holds, fails to pay, and launches Crasher. |
//! | 3 s | Seller purges the order and takes the note. |
//! | 4 s | Buyer fails. |
//! | 5 s | The host kills Seller. |

use std::time::Duration;

use agr_core::prelude::*;
use tokio::time::sleep;

use crate::harness::File;

/// Planted in a message field, an argument, an error, a panic and a group's key.
pub const SECRET: &str = "s3cret-4111";

const SHOP: Group = Group::new("town", "shop");
const SECOND: Duration = Duration::from_secs(1);

#[derive(Debug, Message)]
struct Order {
    #[message(show)]
    product: &'static str,
    card: &'static str,
}

#[derive(Message)]
struct Bill;

#[derive(Message)]
struct Note;

struct Seller;
struct Buyer;
struct Crasher;

#[agent]
impl Agent for Seller {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        cx.create_secured_group(&SHOP, |applicant| applicant.key == Some(SECRET))
            .await?;
        Ok(cx
            .request_role_with_key(&SHOP.role("seller"), SECRET)
            .await?)
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let mail = cx.receive().await;
        check(mail.get::<Order>().ok_or("not an order")?.card);
        cx.reply(&mail, Bill)?;
        sleep(3 * SECOND).await;
        cx.purge();
        std::future::pending().await
    }
}

#[agent]
impl Agent for Buyer {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        let _ = cx.request_role(&SHOP.role("buyer")).await;
        Ok(cx
            .request_role_with_key(&SHOP.role("buyer"), SECRET)
            .await?)
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let seller = SHOP.role("seller");
        let order = |product| Order {
            product,
            card: SECRET,
        };
        cx.request(&seller, order("tea"), SECOND).await?;
        sleep(SECOND).await;
        let _ = cx.request(&seller, order("jam"), SECOND).await;
        cx.send(&seller, Note)?;
        let _ = cx.send(&SHOP.role("clerk"), SECRET.to_owned());
        let paid = pay(SECRET);
        tracing::warn!("could not pay");
        cx.launch(Crasher).await?;
        sleep(2 * SECOND).await;
        paid
    }
}

#[agent]
impl Agent for Crasher {
    async fn live(&mut self, _: &mut Context) -> Result<()> {
        // A panic that skips the hook, which would spend seconds on a backtrace.
        std::panic::resume_unwind(Box::new(SECRET.to_owned()))
    }
}

#[action]
fn check(card: &str) -> String {
    card.to_owned()
}

#[action]
fn pay(card: &str) -> Result<()> {
    Err(format!("{card} was declined").into())
}

/// Its recording, in several blocks.
pub fn shop() -> File {
    File::recording(async |kernel, monitor| {
        let seller = kernel.launch(Seller).await.unwrap();
        kernel.launch(Buyer).await.unwrap();
        kernel.started();
        for _ in 0..5 {
            sleep(SECOND).await;
            monitor.recording().unwrap();
        }
        kernel.kill(&seller).await.unwrap();
    })
}
