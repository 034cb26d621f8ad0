//! agr as a contender, and the process that takes one sample.
//!
//! Each sample has a fresh process, because agr and tracing both remember that somebody once listened.

pub mod agr;
mod society;

use std::path::Path;
use std::{panic, process};

use anyhow::Result;
use workloads::{Job, Sample};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Reads a job from JSON, has `sample` run it with a directory for its files, and prints the result.
pub fn take_sample(job: &str, sample: impl FnOnce(Job, &Path) -> Result<Sample>) -> Result<()> {
    // Runtimes contain a task's panic; a failed check would leave the rest waiting for ever.
    panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        process::exit(1);
    }));
    let directory = tempfile::tempdir()?;
    let sample = sample(serde_json::from_str(job)?, directory.path())?;
    println!("{}", serde_json::to_string(&sample)?);
    Ok(())
}
