//! A varied random society, for making large recordings.
//!
//!     AGR_RECORD=load.agr cargo run --release --example load -- --agents 1000 --messages 10000000
//!
//! It runs on tokio's paused clock, so time-outs take no time and a seed always gives the same run.

mod member;
mod town;

use std::sync::Arc;

use agr_core::prelude::*;
use clap::{Parser, value_parser};

use member::Member;
use town::Town;

/// Runs a random society with roles that come and go, time-outs and lost messages.
#[derive(Parser)]
#[command(name = "load")]
struct Options {
    /// How many agents
    #[arg(long, default_value_t = 1_000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    agents: u32,
    /// How many messages they send; the last few exchanges may add some
    #[arg(long, default_value_t = 1_000_000)]
    messages: u64,
    /// The same seed gives the same run
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<()> {
    // Parsed first, so that `--help` or a bad argument leaves no recording behind.
    run(Options::parse())
}

#[agr_monitor::main]
#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn run(options: Options) -> Result<()> {
    let kernel = Kernel::builder().seed(options.seed).build();
    let town = Arc::new(Town::new(options.agents, options.messages));
    let mut random = fastrand::Rng::with_seed(options.seed);
    for number in 1..=options.agents {
        let member = Member::new(town.clone(), random.fork());
        kernel
            .launch(member)
            .named(format!("member-{number}"))
            .start()?;
    }
    kernel.run().await?;
    println!("agents: {}, messages: {}", options.agents, town.sent());
    Ok(())
}
