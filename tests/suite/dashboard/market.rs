//! A small society with awkward names, which trades only when told to.

use std::path::PathBuf;
use std::time::Duration;

use agr_core::prelude::*;
use agr_monitor::Monitor;
use agr_monitor::archive::Archive;
use agr_monitor::dashboard::Dashboard;
use tempfile::TempDir;
use tokio::sync::{mpsc, oneshot};

pub const SELLER: &str = "<script>alert(1)</script>";
pub const BUYER: &str = "a&b \"]]>\u{1b}\u{202e}שלום";
/// As every page must show it.
pub const BUYER_SHOWN: &str = "a&b \"]]>\\u{1b}\\u{202e}שלום";
pub const GROUP: &str = "<img src=x>";
const STALLS: Group = Group::new("town", GROUP);

#[derive(Message)]
struct Order(#[message(show)] u32);

#[derive(Message)]
struct Receipt(#[message(show)] &'static str);

#[agr_core::pointcut(publish, label = _key, text = _value)]
fn publish(_key: &str, _value: u32) {}

struct Seller;

#[agent]
impl Agent for Seller {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        cx.create_secured_group(&STALLS, |applicant| applicant.key.is_some())
            .await?;
        Ok(cx
            .request_role_with_key(&STALLS.role("seller"), "key")
            .await?)
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        for sold in 1_u32.. {
            let order = cx.receive().await;
            publish("sold", sold);
            cx.reply(&order, Receipt("</svg><b>paid"))?;
        }
        Ok(())
    }
}

/// Makes as many orders as it is told, then says so.
struct Buyer(mpsc::UnboundedReceiver<(u32, oneshot::Sender<()>)>);

#[agent]
impl Agent for Buyer {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        assert!(cx.request_role(&STALLS.role("buyer")).await.is_err());
        Ok(cx
            .request_role_with_key(&STALLS.role("buyer"), "key")
            .await?)
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let mut numbers = 1..;
        while let Some((orders, done)) = self.0.recv().await {
            for number in numbers.by_ref().take(orders as usize) {
                cx.request(
                    &STALLS.role("seller"),
                    Order(number),
                    Duration::from_secs(60),
                )
                .await?;
            }
            done.send(()).unwrap();
        }
        Ok(())
    }
}

/// Never reads its mail.
struct Sleeper;

impl Agent for Sleeper {}

/// Four agents, two accepted roles and a rejected one, and one message that waits until it is lost.
pub struct Market {
    pub monitor: Monitor,
    kernel: Kernel,
    orders: mpsc::UnboundedSender<(u32, oneshot::Sender<()>)>,
    folder: TempDir,
}

/// A sealed recording.
pub struct Closed {
    pub path: PathBuf,
    _folder: TempDir,
}

struct Nuisance(AgentHandle);

impl Agent for Nuisance {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        Ok(cx.send(&self.0, "wake up").map(drop)?)
    }
}

impl Market {
    pub async fn open() -> Self {
        let folder = TempDir::new().unwrap();
        let monitor = Monitor::builder()
            .record(folder.path().join("market.agr"))
            .start()
            .unwrap();
        let attached = monitor.attach();
        let kernel = Kernel::new();
        drop(attached);
        let (orders, told) = mpsc::unbounded_channel();
        kernel.launch(Seller).named(SELLER).await.unwrap();
        kernel.launch(Buyer(told)).named(BUYER).await.unwrap();
        let sleeper = kernel.launch(Sleeper).named("sleeper").await.unwrap();
        kernel.started();
        let nuisance = kernel
            .launch(Nuisance(sleeper))
            .named("nuisance")
            .await
            .unwrap();
        nuisance.join().await.unwrap();
        Self {
            monitor,
            kernel,
            orders,
            folder,
        }
    }

    /// Each order is two messages.
    pub async fn trade(&self, orders: u32) {
        let (done, wait) = oneshot::channel();
        self.orders.send((orders, done)).unwrap();
        wait.await.unwrap();
    }

    pub async fn close(self) -> Closed {
        self.kernel.shutdown(Shutdown::Kill).await;
        let path = self.monitor.path().unwrap().to_owned();
        self.monitor.finish().unwrap();
        Closed {
            path,
            _folder: self.folder,
        }
    }
}

impl Closed {
    pub async fn after(orders: u32) -> Self {
        let market = Market::open().await;
        market.trade(orders).await;
        market.close().await
    }

    pub fn serve(&self) -> Dashboard {
        let archive = Archive::open(&self.path).unwrap();
        archive.wait(Duration::MAX);
        Dashboard::serve(archive, Some("0")).unwrap()
    }
}
