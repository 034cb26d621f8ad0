//! Each command: which view it folds, and which renderer shows it.

use std::io::Write;
use std::ops::ControlFlow;

use agr_core::Family;
use agr_monitor::Fate;
use agr_monitor::recording::Recording;
use agr_monitor::render::{self, Layout, RowWriter, Written};
use agr_monitor::views::{Agents, Filtered, Graph, Groups, Log, State, Summary};
use clap::CommandFactory;

use crate::args::{By, Cli, Format, Input, Listing, Query};
use crate::reading::Reading;
use crate::{EXIT_FINDING, Error, Result, console};

pub fn layout(listing: &Listing) -> Layout {
    Layout {
        json: listing.query.input.json,
        limit: listing.limit,
        screen: console::screen(listing.wide),
    }
}

pub fn summary(out: &mut dyn Write, query: &Query) -> Result {
    // The summary itself says which families are missing.
    let mut reading = Reading::open(query, &[])?;
    let summary = if reading.filter.is_empty() {
        let (society, integrity) = reading.recording.society()?;
        let summary = society.summary();
        reading.check(&integrity, &summary.notices, &[])?;
        summary
    } else {
        reading
            .fold(None, |filter| Filtered::new(filter, Summary::default()))?
            .into_view()
    };
    match query.input.json {
        true => render::json(out, &summary)?,
        false => render::summary(out, &summary, console::screen(false))?,
    }
    reading.close(out)
}

pub fn agents(out: &mut dyn Write, listing: &Listing) -> Result {
    let mut reading = Reading::open(&listing.query, Family::ALL)?;
    let rows = reading.fold(None, Agents::new)?.rows();
    let written = RowWriter::agents(out, layout(listing)).write_all(rows)?;
    reading.close_listing(out, "agents", written)
}

pub fn groups(out: &mut dyn Write, listing: &Listing) -> Result {
    let mut reading = Reading::open(&listing.query, &[Family::Organization])?;
    let rows = reading.fold(None, Groups::new)?.rows();
    let written = render::groups(out, &rows, layout(listing))?;
    reading.close_listing(out, "groups", written)
}

pub fn messages(out: &mut dyn Write, listing: &Listing) -> Result {
    let mut reading = Reading::open(&listing.query, &[Family::Messaging])?;
    let mut writer = RowWriter::messages(out, layout(listing));
    let found = reading.recording.messages(&reading.filter, |row| {
        writer.extend([row]);
        if writer.is_done() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    reading.check(&found.integrity, &found.notices, &found.unmatched)?;
    let written = writer.finish()?;
    reading.close_listing(out, "messages", written)
}

pub fn log(out: &mut dyn Write, listing: &Listing) -> Result {
    if let Some(fate @ (Fate::Pending | Fate::Untracked)) = listing.query.filters.filter()?.fate {
        return Err(Error::Usage(format!(
            "no line of a log says that a message is {fate}; use `agr messages --fate {fate}`"
        )));
    }
    let mut reading = Reading::open(&listing.query, Family::ALL)?;
    let writer = RowWriter::log(out, layout(listing));
    let written = reading
        .fold(None, |filter| Log::streaming(filter, writer))?
        .into_lines()
        .finish()?;
    reading.close_listing(out, "log lines", written)?;
    if reading.notices().events_unseen {
        console::remark(
            "note",
            "what agents logged through `tracing` may be missing: the program's subscriber lacked the monitor's layer, \
             or had a global filter that hides INFO",
        );
    }
    Ok(())
}

pub fn graph(out: &mut dyn Write, listing: &Listing, by: By, format: Format) -> Result {
    let layout = layout(listing);
    if layout.limit.is_some() && (layout.json || format != Format::Table) {
        return Err(Error::Usage(
            "--limit cuts only a graph's table; narrow the graph with a filter, or --by role"
                .into(),
        ));
    }
    let mut reading = Reading::open(&listing.query, &[Family::Messaging])?;
    let graph = Graph::new(by.into());
    let graph = reading
        .fold(None, |filter| Filtered::new(filter, graph))?
        .into_view();
    match format {
        _ if layout.json => render::json(out, &graph)?,
        Format::Dot => render::dot(out, &graph)?,
        Format::Mermaid => render::mermaid(out, &graph)?,
        Format::Table => {
            let written = RowWriter::edges(out, layout).write_all(graph.edges())?;
            return reading.close_listing(out, "messages between agents", written);
        }
    }
    match graph.nodes().is_empty() {
        true => reading.close_listing(out, "messages between agents", Written::default()),
        false => reading.close(out),
    }
}

pub fn state(out: &mut dyn Write, query: &Query, at_ns: Option<u64>) -> Result {
    let mut reading = Reading::open(query, Family::ALL)?;
    let snapshot = reading
        .fold(Some(at_ns.unwrap_or(u64::MAX)), State::new)?
        .snapshot();
    match query.input.json {
        true => render::json(out, &snapshot)?,
        false => render::xml(out, &snapshot)?,
    }
    reading.close(out)
}

/// Gives the exit status, which a closed pipe must not change.
pub fn verify(input: &Input) -> Result<u8> {
    let integrity = Recording::open(&input.file)?.verify()?;
    let status = if integrity.is_intact() {
        0
    } else {
        EXIT_FINDING
    };
    let out = &mut console::stdout(status);
    match input.json {
        true => render::json(out, &integrity)?,
        false => render::integrity(out, &integrity, console::screen(false))?,
    }
    out.flush()?;
    Ok(status)
}

pub fn completions(out: &mut dyn Write, shell: clap_complete::Shell) -> Result {
    // Made in memory, since the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "agr", &mut script);
    out.write_all(&script)?;
    Ok(out.flush()?)
}
