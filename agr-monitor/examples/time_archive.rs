//! Times an archive on a recording of the `load` example. Each query runs three times.
//!
//!     cargo run --release -p agr-monitor --example time_archive -- load.agr

use std::hint::black_box;
use std::time::{Duration, Instant};

use agr_core::AgentId;
use agr_monitor::Fate;
use agr_monitor::archive::*;
use agr_monitor::views::{Filter, GraphBy};

fn time<T>(what: &str, query: impl Fn() -> Result<T, Error>) -> Result<(), Error> {
    let mut times = Vec::new();
    for _ in 0..3 {
        let start = Instant::now();
        black_box(query()?);
        times.push(start.elapsed().as_millis());
    }
    println!("{what:<44} {times:>4?} ms");
    Ok(())
}

fn filter(change: impl FnOnce(&mut Filter)) -> Filter {
    let mut filter = Filter::default();
    change(&mut filter);
    filter
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let start = Instant::now();
    let archive = Archive::open(std::env::args().nth(1).ok_or("name a recording")?)?;
    while archive.wait(Duration::from_millis(1)).records == 0 && start.elapsed().as_secs() < 10 {}
    println!("first records after {:?}", start.elapsed());
    let progress = archive.wait(Duration::MAX);
    println!("{} records after {:?}", progress.records, start.elapsed());

    let (middle, middle_ns) = (archive.summary().messages.sent / 2, progress.end_ns / 2);
    for (name, filter) in [
        ("all", Filter::default()),
        ("an agent", filter(|it| it.agent = Some("member-2".into()))),
        ("a group", filter(|it| it.group = Some("guild-1".into()))),
        ("a role", filter(|it| it.role = Some("broker".into()))),
        ("lost", filter(|it| it.fate = Some(Fate::Lost))),
    ] {
        let window = || archive.window(&filter, Anchor::Time(middle_ns), 200);
        time(&format!("window: {name}"), window)?;
    }
    for search in ["", "invoice", "member-77"] {
        use MessageSort::*;
        for (sort, offset) in [
            (Time, 0),
            (Latency, 0),
            (Sender, 0),
            (Label, 0),
            (Latency, middle),
        ] {
            let mut query = MessageQuery::default();
            (query.search, query.sort, query.descending) = (search.into(), sort, true);
            query.paging.offset = offset;
            let what = format!("table: {search:?} by {sort:?} from {offset}");
            time(&what, || archive.messages(&query))?;
        }
    }
    for (agent, until_ns) in [
        (None, None),
        (None, Some(middle_ns)),
        (Some(AgentId(2)), None),
    ] {
        let query = EventQuery {
            agent,
            until_ns,
            ..EventQuery::default()
        };
        let what = format!("events: {agent:?} until {until_ns:?}");
        time(&what, || archive.events(&query))?;
    }
    time("an agent's page", || {
        archive.agent(AgentId(2), Some(middle_ns))
    })?;
    let query = OrganizationQuery {
        at_ns: Some(middle_ns),
        ..Default::default()
    };
    time("organisation", || archive.organization(&query))?;
    time("role statistics", || {
        Ok(archive.role_statistics(&GroupQuery::default()))
    })?;
    for by in [GraphBy::Agent, GraphBy::Role] {
        time(&format!("graph by {by:?}"), || {
            archive.graph(&Filter::default(), by, 100)
        })?;
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find(|line| line.starts_with("VmHWM"));
    println!("{}", peak.unwrap_or("peak memory is not known"));
    Ok(())
}
