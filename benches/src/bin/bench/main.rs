//! Runs agr and each peer in turn, and says which of agr's targets hold.

mod cargo;
mod memory;
mod options;
mod plan;
mod recording;
mod report;
mod sampler;
mod targets;
mod timing;

use std::io;

use agr_benches::agr::{self, Wiring};
use anyhow::{Result, bail, ensure};
use clap::Parser;
use workloads::Name;

use options::{Command, Options};

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(Command::Sample { contender, job }) = &options.command {
        return sample(*contender, job);
    }
    let (mut rows, mut findings) = (Vec::new(), Vec::new());
    if !options.recording {
        let cases = plan::cases(&options);
        let sampler = sampler::Sampler::new(&options, &cases)?;
        let of_memory = memory::findings(&options, &sampler)?;
        rows = timing::rows(&options, &cases, &sampler)?;
        findings = targets::findings(&rows);
        findings.extend(of_memory);
    }
    if options.recording || options.asks_for_everything() {
        findings.extend(recording::findings()?);
    }
    ensure!(
        !rows.is_empty() || !findings.is_empty(),
        "nothing matches these filters"
    );
    if options.json {
        report::json(&rows, io::stdout())?;
        report::findings(&findings, io::stderr())
    } else {
        report::table(&rows, io::stdout())?;
        report::findings(&findings, io::stdout())
    }
}

fn sample(contender: Name, job: &str) -> Result<()> {
    agr_benches::take_sample(job, |job, directory| match contender {
        Name::Agr => agr::unmonitored(job),
        Name::AgrMonitored => agr::monitored(job, directory, Wiring::Default),
        Name::AgrSpans => agr::monitored(job, directory, Wiring::Spans),
        Name::AgrFmt => agr::monitored(job, directory, Wiring::BesideFmt),
        Name::AgrCompiledOut => bail!("the binary `compiled-out` takes that sample"),
        Name::Tokio => peers::tokio::sample(job),
        Name::Actix => peers::actix::sample(job),
        Name::Xtra => peers::xtra::sample(job),
        Name::Ractor => peers::ractor::sample(job),
        Name::Kameo => peers::kameo::sample(job),
        Name::Dial9 => peers::dial9::sample(job, directory),
        Name::Opentelemetry => peers::opentelemetry::sample(job, directory),
    })
}
