//! A travel agency: clients ask brokers for a trip, brokers collect bids from providers, and the
//! client pays the chosen provider in a contract group of their own.
//!
//! It follows the case study of Chebout, Mokhati, Badri and Babahenini, "Monitoring open
//! multi-agent systems: an aspect-oriented programming based approach". The agents hold attributes
//! and no monitoring code.

mod broker;
mod client;
mod market;
mod provider;

use std::io::{self, IsTerminal};
use std::time::Duration;

use agr_core::prelude::*;
use clap::Parser;
use fastrand::Rng;

use crate::broker::Broker;
use crate::client::Client;
use crate::market::Product;
use crate::provider::Provider;

/// Runs the travel agency, and records what its agents do.
#[derive(Parser)]
struct Options {
    /// Seeds every random choice
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How long to trade [default: until Ctrl-C; 5 with no terminal; 600 with --simulated]
    #[arg(long)]
    seconds: Option<u32>,
    /// Runs on a paused clock: time passes at once, and one seed always gives the same run
    #[arg(long)]
    simulated: bool,
}

fn main() -> Result<()> {
    // Parsed first, so that `--help` or a mistake leaves no recording behind.
    monitored(&Options::parse())
}

#[agr_monitor::main(summary)]
fn monitored(options: &Options) -> Result<()> {
    let runtime = match options.simulated {
        true => tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .start_paused(true)
            .build()?,
        false => tokio::runtime::Runtime::new()?,
    };
    let seconds = match options.seconds {
        None if options.simulated => Some(600),
        None if !io::stdout().is_terminal() => Some(5),
        seconds => seconds,
    };
    runtime.block_on(trade(options.seed, seconds))
}

async fn trade(seed: u64, seconds: Option<u32>) -> Result<()> {
    let kernel = Kernel::builder().seed(seed).build();
    let mut random = Rng::with_seed(seed);

    kernel
        .launch_many((0..3).map(|_| Broker::new(random.fork())))
        .await?;
    // In turn, so that every product has a provider.
    let products = Product::ALL.into_iter().cycle().take(7);
    kernel
        .launch_many(products.map(|product| Provider::new(product, random.fork())))
        .await?;
    let (tickets, mut sold) = tokio::sync::mpsc::unbounded_channel();
    kernel
        .launch_many((0..2).map(|_| Client::new(random.fork(), tickets.clone())))
        .await?;

    let how_long = seconds.map_or("until Ctrl-C".into(), |seconds| format!("for {seconds} s"));
    println!("3 brokers, 7 providers and 2 clients trade {how_long} (seed {seed}).");
    let open_for = seconds.map_or(Duration::MAX, |seconds| Duration::from_secs(seconds.into()));
    let opened = tokio::time::Instant::now();
    let mut count = 0;
    let report = async {
        while let Some(ticket) = sold.recv().await {
            count += 1;
            if count <= SALES_SHOWN {
                let at = opened.elapsed().as_secs_f64();
                println!(
                    "{at:6.1} s  a client bought a {} ticket for {}",
                    ticket.product.name(),
                    ticket.price
                );
            }
        }
    };
    tokio::select! {
        biased;
        // Returning from `main` seals the recording; the signal's default action would not.
        Ok(()) = tokio::signal::ctrl_c() => println!(),
        () = tokio::time::sleep(open_for) => {}
        ended = kernel.run() => ended?,
        () = report => {}
    }
    kernel.shutdown(Shutdown::Kill).await;
    println!("{count} tickets sold.");
    Ok(kernel.run().await?)
}

const SALES_SHOWN: u32 = 10;
