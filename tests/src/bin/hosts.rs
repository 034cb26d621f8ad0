//! Programs that host a monitor, for the tests that need a process of their own. The argument picks one.

use agr_core::prelude::*;
use agr_monitor::{Entry, Monitor, MonitorBuilder, Society, View};
use tracing_subscriber::{EnvFilter, fmt, prelude::*};

const TALK: Group = Group::new("test", "talk");

/// Makes a group, logs, and writes to itself three times.
struct Talker;

#[agent]
impl Agent for Talker {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        cx.create_group(&TALK).await?;
        tracing::info!(noisy = ?Noisy, "talking");
        tracing::debug!("muttering");
        for word in 0..3_u32 {
            cx.send(&cx.handle(), word)?;
            cx.receive().await;
        }
        Ok(())
    }
}

/// Logs while it is being logged.
struct Noisy;

impl std::fmt::Debug for Noisy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        tracing::warn!("formatting");
        f.write_str("Noisy")
    }
}

#[tokio::main(worker_threads = 2)]
async fn talk() -> Result<()> {
    agr_core::run(Talker).await
}

#[agr_monitor::main]
fn under_main(host: &str) -> Result<()> {
    if host == "fmt_init" {
        fmt::init();
    }
    talk()?;
    match host {
        "error" => Err("the host failed".into()),
        "panic" => panic!("the host panicked"),
        "exit" => std::process::exit(3),
        _ => Ok(()),
    }
}

#[agr_monitor::main(summary)]
fn with_summary() -> Result<()> {
    talk()
}

fn with_own_subscriber(is_monitored: bool) -> Result<()> {
    let monitor = Monitor::builder().record("run.agr").start()?;
    tracing_subscriber::registry()
        .with(EnvFilter::from_default_env())
        .with(fmt::layer().without_time())
        .with(is_monitored.then(|| monitor.layer()))
        .init();
    talk()
}

struct Busy;

impl View for Busy {
    #[action]
    fn entry(&mut self, _: &Entry<'_>, _: &Society) {}
}

fn with_busy_view(builder: MonitorBuilder) -> Result<()> {
    let mut builder = builder.record("run.agr");
    builder.watch(Busy);
    let monitor = builder.start()?;
    tracing_subscriber::registry().with(monitor.layer()).init();
    monitor.install();
    talk()
}

fn main() -> Result<()> {
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "summary" => with_summary(),
        "global_filter" => with_own_subscriber(true),
        "global_filter_alone" => with_own_subscriber(false),
        "busy_view" => with_busy_view(Monitor::builder()),
        "busy_view_from_spans" => with_busy_view(Monitor::builder().from_spans()),
        host => under_main(host),
    }
}
