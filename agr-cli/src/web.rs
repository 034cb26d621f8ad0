//! `agr serve` and `agr report`.

use std::io::Write;
use std::path::PathBuf;

use agr_monitor::archive::Archive;
use agr_monitor::dashboard::{self, Dashboard};
use agr_monitor::recording::Recording;
use clap::{Args, ValueHint};

use crate::args::Filters;
use crate::output::{Output, Status, index};
use crate::{Error, Result, hint};

#[derive(Debug, Args)]
pub struct Serving {
    /// The recording, an .agr file
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// A port, or a loopback address with one [default: the first free port from 7470]
    #[arg(long)]
    address: Option<String>,
}

#[derive(Debug, Args)]
pub struct Reporting {
    /// The recording, an .agr file
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The HTML file to write
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    #[command(flatten)]
    filters: Filters,
}

pub fn serve(out: &mut dyn Write, options: &Serving) -> Result {
    let dashboard = Dashboard::serve(Archive::open(&options.file)?, options.address.as_deref())?;
    writeln!(out, "{}", dashboard.url())?;
    out.flush()?;
    dashboard.wait();
    Err(Error::Usage("the dashboard has stopped".into()))
}

pub fn report(options: &Reporting) -> Result {
    let filter = options.filters.filter()?;
    let recording = Recording::open(&options.file)?;
    let output = Output::create(&options.output)?;
    let archive = index(&options.file)?;
    if !archive.unmatched(&filter)?.is_empty()
        && let Some(advice) = hint::unmatched(&recording, &filter)?
    {
        return Err(Error::Usage(advice));
    }
    let status = Status::new();
    status.show("writing the report");
    output.write(dashboard::report(&archive, &filter)?.as_bytes())
}
