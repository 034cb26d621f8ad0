//! A seeded society on the real kernel, which does a little of everything.

use std::path::Path;
use std::time::Duration;

use agr_core::prelude::*;
use fastrand::Rng;
use tokio::time::sleep;

use crate::Monitor;

#[derive(Clone, Message)]
enum Note {
    Offer(#[message(show)] u8),
    Question,
}

struct Trader(Rng);

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[agent]
impl Agent for Trader {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        // Refusals are part of the traffic, here and below.
        let _ = cx.send(&self.role(), Note::Question);
        self.join(cx).await
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        for turn in 0..self.0.u8(10..50) {
            let role = self.role();
            match self.0.u8(..40) {
                0..6 => _ = self.join(cx).await,
                6 => _ = cx.leave_group(&role.group).await,
                7 => _ = cx.destroy_role(&role).await,
                8 => _ = cx.purge(),
                9 => _ = cx.launch(Idler(self.0.u64(..20))).start(),
                10 => _ = cx.send(&cx.handle(), Note::Offer(turn)),
                11..14 => cx.publish(["stock", "turn"][self.0.usize(..2)], turn),
                14..18 => _ = cx.broadcast(&role, Note::Offer(turn)),
                18..30 => _ = cx.request(&role, Note::Question, ms(6)).await,
                _ => _ = cx.send(&role, Note::Offer(turn)),
            }
            while let Some(mail) = cx.receive_within(ms(self.0.u64(..3))).await {
                if matches!(mail.get(), Some(Note::Question)) {
                    self.answer(cx, &mail).await;
                }
            }
        }
        Ok(())
    }

    async fn end(&mut self, cx: &mut Context) -> Result<()> {
        cx.publish("stock", "sold out");
        Ok(())
    }
}

impl Trader {
    fn role(&mut self) -> Role {
        let group = ["hall", "hall", "hall", "stall-1", "stall-22"][self.0.usize(..5)];
        Group::new("bazaar", group).role(["buyer", "seller"][self.0.usize(..2)])
    }

    async fn join(&mut self, cx: &mut Context) -> Result<()> {
        let role = self.role();
        cx.create_group_if_absent(&role.group).await?;
        cx.request_role(&role).await?;
        Ok(())
    }

    #[action]
    async fn answer(&mut self, cx: &mut Context, question: &Mail) {
        sleep(ms(self.0.u64(..9))).await;
        if self.0.u8(..8) > 0 {
            let _ = cx.reply(question, Note::Offer(0));
        }
    }
}

struct Idler(u64);

#[agent]
impl Agent for Idler {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let _ = cx.send(&cx.handle(), Note::Question);
        sleep(ms(self.0)).await;
        Ok(())
    }
}

/// Records a run in many blocks, and calls `flushed` after each.
pub fn record(seed: u64, path: &Path, mut flushed: impl FnMut()) {
    let monitor = Monitor::builder().record(path).start().unwrap();
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(true).build().unwrap();
    let attached = monitor.attach();
    runtime.block_on(async {
        let kernel = Kernel::builder().seed(seed).mailbox_capacity(4).build();
        let mut random = Rng::with_seed(seed);
        for _ in 0..12 {
            kernel.launch(Trader(random.fork())).start().unwrap();
        }
        for _ in 0..10 {
            sleep(ms(20)).await;
            monitor.recording().unwrap();
            flushed();
        }
        kernel.shutdown(Shutdown::Kill).await;
    });
    drop(attached);
    monitor.finish().unwrap();
}
