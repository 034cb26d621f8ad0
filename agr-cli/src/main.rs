//! The `agr` command: arguments and printing. The views and their renderers are agr-monitor's.

mod args;
mod commands;
mod console;
mod diagram;
mod hint;
mod output;
mod reading;
mod sites;
mod web;

use std::io;
use std::process::ExitCode;

use agr_monitor::recording;
use clap::Parser;

use args::{Cli, Command};

const EXIT_FINDING: u8 = 1;
const EXIT_ERROR: u8 = 2;

type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Input(#[from] recording::Error),
    #[error(transparent)]
    Archive(#[from] agr_monitor::archive::Error),
    #[error(transparent)]
    Raster(#[from] agr_monitor::picture::RasterError),
    #[error(transparent)]
    Dashboard(#[from] agr_monitor::dashboard::Error),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

fn main() -> ExitCode {
    let status = run(Cli::parse().command).unwrap_or_else(|error| {
        console::remark("error", error);
        EXIT_ERROR
    });
    status.into()
}

fn run(command: Command) -> Result<u8> {
    let out = &mut console::stdout(0);
    match command {
        Command::Summary(query) => commands::summary(out, &query)?,
        Command::Agents(listing) => commands::agents(out, &listing)?,
        Command::Groups(listing) => commands::groups(out, &listing)?,
        Command::Messages(listing) => commands::messages(out, &listing)?,
        Command::Log(listing) => commands::log(out, &listing)?,
        Command::Graph {
            listing,
            by,
            format,
        } => commands::graph(out, &listing, by, format)?,
        Command::Sites(options) => sites::run(out, &options)?,
        Command::Diagram(options) => diagram::run(&options)?,
        Command::Serve(options) => web::serve(out, &options)?,
        Command::Report(options) => web::report(&options)?,
        Command::State { query, at } => commands::state(out, &query, at)?,
        Command::Verify(input) => return commands::verify(&input),
        Command::Completions { shell } => commands::completions(out, shell)?,
    }
    Ok(0)
}
