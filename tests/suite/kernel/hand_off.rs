//! A receiver runs on its sender's thread only if the sender soon has no more use for it.

use std::sync::mpsc;
use std::time::Duration;

use agr_core::prelude::*;

/// Tells a channel of each message, and answers it.
struct Echo(mpsc::Sender<()>);

impl Agent for Echo {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            let mail = cx.receive().await;
            let _ = self.0.send(());
            let _ = cx.reply(&mail, ());
        }
    }
}

struct Blocker(AgentHandle, mpsc::Receiver<()>);

impl Agent for Blocker {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        for _ in 0..20 {
            // Long enough for the watchdog to fall asleep, now and then.
            tokio::time::sleep(Duration::from_millis(3)).await;
            let reply = cx.request(&self.0, (), None);
            tokio::task::block_in_place(|| self.1.recv_timeout(Duration::from_secs(60)))?;
            reply.await?;
        }
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_sender_that_blocks_in_place_does_not_hold_up_the_receiver() -> Result<()> {
    let (tell, told) = mpsc::channel();
    let kernel = Kernel::new();
    let echo = kernel.launch(Echo(tell)).await?;
    kernel.launch(Blocker(echo, told)).await?.join().await?;
    Ok(())
}

/// Blocks on each request until a channel lets it go on, then answers.
struct Slow(mpsc::Receiver<()>);

impl Agent for Slow {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            let mail = cx.receive().await;
            tokio::task::block_in_place(|| self.0.recv_timeout(Duration::from_secs(30)))?;
            cx.reply(&mail, ())?;
        }
    }
}

struct Impatient(AgentHandle, mpsc::Sender<()>);

impl Agent for Impatient {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        for _ in 0..10 {
            // Only a receiver that is asleep is handed the thread.
            tokio::time::sleep(Duration::from_millis(3)).await;
            let reply = cx.request(&self.0, (), Duration::from_millis(5)).await;
            assert!(matches!(reply, Err(RequestError::TimedOut)), "{reply:?}");
            self.1.send(())?;
            cx.receive().await;
        }
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_receiver_that_blocks_does_not_hold_up_the_senders_time_out() -> Result<()> {
    let (go_on, waits) = mpsc::channel();
    let kernel = Kernel::new();
    let slow = kernel.launch(Slow(waits)).await?;
    kernel.launch(Impatient(slow, go_on)).await?.join().await?;
    Ok(())
}

struct Pest(AgentHandle);

impl Agent for Pest {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            cx.request(&self.0, (), None).await?;
        }
    }
}

#[tokio::test]
async fn two_agents_that_never_stop_talking_leave_the_thread_to_others_too() -> Result<()> {
    let (tell, told) = mpsc::channel();
    let kernel = Kernel::new();
    let echo = kernel.launch(Echo(tell)).await?;
    kernel.launch(Pest(echo)).await?;
    tokio::time::sleep(Duration::from_millis(5)).await;
    kernel.shutdown(Shutdown::Kill).await;
    assert!(told.try_iter().count() > 0);
    assert_eq!(kernel.agent_count(), 0);
    Ok(())
}
