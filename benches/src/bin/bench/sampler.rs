//! Takes each sample in a child process.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use workloads::{Job, Name, Sample};

use crate::cargo;
use crate::options::Options;
use crate::plan::Case;

pub struct Sampler {
    this: PathBuf,
    compiled_out: Option<PathBuf>,
    verbose: bool,
    built: Instant,
}

impl Sampler {
    /// Builds agr without monitoring, if a case needs it.
    pub fn new(options: &Options, cases: &[Case]) -> Result<Self> {
        let this = std::env::current_exe()?;
        let needed = cases
            .iter()
            .any(|case| case.contenders().contains(&Name::AgrCompiledOut));
        let build = || {
            cargo::build(
                "Cargo.toml",
                &["--bin", "compiled-out", "--no-default-features"],
            )
        };
        let compiled_out = needed.then(build).transpose()?;
        Ok(Self {
            this,
            compiled_out,
            verbose: options.verbose,
            built: Instant::now(),
        })
    }

    /// The time since everything was built.
    pub fn elapsed(&self) -> Duration {
        self.built.elapsed()
    }

    pub fn sample(&self, contender: Name, job: Job) -> Result<Sample> {
        let program = match &self.compiled_out {
            Some(program) if contender == Name::AgrCompiledOut => program,
            _ => &self.this,
        };
        let (name, json) = (contender.to_string(), serde_json::to_string(&job)?);
        if self.verbose {
            eprintln!("{} sample {name} '{json}'", program.display());
        }
        let output = Command::new(program)
            .args(["sample", &name, &json])
            .output()
            .with_context(|| format!("cannot run {}", program.display()))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{name} failed at {job} ({}): {complaint}",
            output.status
        );
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}
