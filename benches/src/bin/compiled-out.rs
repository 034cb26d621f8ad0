//! Takes one sample of agr without monitoring. `bench` builds it with no features, and runs it.

use anyhow::{Context, Result, ensure};

fn main() -> Result<()> {
    ensure!(
        !agr_core::weave::WOVEN,
        "build this with --no-default-features"
    );
    let job = std::env::args().next_back().context("no job was given")?;
    agr_benches::take_sample(&job, |job, _| agr_benches::agr::unmonitored(job))
}
