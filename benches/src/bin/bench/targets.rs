//! Judges the rows by agr's targets for speed. A target with no rows is left out.

use workloads::Name::*;
use workloads::Workload::*;
use workloads::{Job, Name, Workload};

use crate::options::Mode::{self, Monitored, Off};
use crate::plan::{MANY, RECORDED, RIVALS};
use crate::report::Finding;
use crate::report::Target::{self, AtLeast, AtMost};
use crate::timing::Row;

/// What "flat" allows for 100,000 times the holders.
const FLAT: Target = AtMost(2.0);

type Figures = Vec<(Job, f64)>;

pub fn findings(rows: &[Row]) -> Vec<Finding> {
    let wall = |mode, peers: &[Name], workloads: &[Workload]| {
        against(rows, mode, peers, workloads, |row| row.ratio)
    };
    let common = [Request, RequestTimeout, FanIn, Ring, Broadcast, Launch];
    let all = [&common[..], &[JoinLeave, RoleSend, Action]].concat();
    let dial9 = wall(Monitored, &[Dial9], &RECORDED);
    let dial9_cpu = against(rows, Monitored, &[Dial9], &RECORDED, |row| row.cpu_ratio);
    let rivals = wall(Off, &RIVALS, &common);
    let over_peer = |mode, peer| {
        against(rows, mode, &[peer], &all, |row| {
            Some(row.agr_ns / row.peer_ns?)
        })
    };
    let compiled_in = over_peer(Off, AgrCompiledOut);
    [
        each("monitored, against dial9", &dial9, AtLeast(2.0)),
        mean("monitored, against dial9", &dial9, AtLeast(3.0)),
        each("monitored, against dial9 in CPU", &dial9_cpu, AtLeast(1.5)),
        each(
            "monitored, against OpenTelemetry",
            &wall(Monitored, &[Opentelemetry], &RECORDED),
            AtLeast(10.0),
        ),
        each(
            "monitored, against unmonitored kameo and ractor",
            &wall(Monitored, &[Kameo, Ractor], &all),
            AtLeast(1.0),
        ),
        each("off, against the fastest rival", &rivals, AtLeast(1.0)),
        each(
            "off, against it with a time-out",
            &wall(Off, &RIVALS, &[RequestTimeout]),
            AtLeast(1.5),
        ),
        mean("off, against the fastest rival", &rivals, AtLeast(2.0)),
        each(
            "join and leave, against ractor",
            &wall(Off, &[Ractor], &[JoinLeave]),
            AtLeast(5.0),
        ),
        each(
            "join and leave, 100,000 holders over 1",
            &growth(rows, JoinLeave, agr_off),
            FLAT,
        ),
        each(
            "send to a role, 100,000 holders over 1",
            &growth(rows, RoleSend, agr_off),
            FLAT,
        ),
        each(
            "the same for bare tokio",
            &growth(rows, RoleSend, bare_tokio),
            Target::None,
        ),
        each(
            "nobody listening, over compiled out",
            &compiled_in,
            AtMost(1.05),
        ),
        mean(
            "nobody listening, over compiled out",
            &compiled_in,
            AtMost(1.05),
        ),
        each(
            "one action, against dial9",
            &wall(Monitored, &[Dial9], &[Action]),
            AtLeast(2.0),
        ),
        mean(
            "from spans alone, over the default",
            &wall(Monitored, &[AgrSpans], &all),
            Target::None,
        ),
        mean(
            "beside a fmt layer, over the default",
            &wall(Monitored, &[AgrFmt], &all),
            Target::None,
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// For each job, the lowest figure among these peers: the one against the fastest.
fn against(
    rows: &[Row],
    mode: Mode,
    peers: &[Name],
    workloads: &[Workload],
    figure: fn(&Row) -> Option<f64>,
) -> Figures {
    let counts =
        |row: &&Row| row.mode == mode && row.peer.is_some_and(|peer| peers.contains(&peer));
    rows.chunk_by(|a, b| a.job == b.job)
        .filter(|rows| workloads.contains(&rows[0].job.workload))
        .filter_map(|rows| {
            Some((
                rows[0].job,
                rows.iter()
                    .filter(counts)
                    .filter_map(figure)
                    .reduce(f64::min)?,
            ))
        })
        .collect()
}

fn agr_off(row: &Row) -> Option<f64> {
    (row.mode == Off).then_some(row.agr_ns)
}

fn bare_tokio(row: &Row) -> Option<f64> {
    row.peer_ns.filter(|_| row.peer == Some(Tokio))
}

/// The time with many holders over that with one.
fn growth(rows: &[Row], workload: Workload, time: fn(&Row) -> Option<f64>) -> Figures {
    let time = |job: Job| rows.iter().filter(|row| row.job == job).find_map(time);
    rows.chunk_by(|a, b| a.job == b.job)
        .map(|rows| rows[0].job)
        .filter(|job| job.workload == workload && job.agents == MANY)
        .filter_map(|job| Some((job, time(job)? / time(Job { agents: 1, ..job })?)))
        .collect()
}

/// A target for every job, judged by the worst.
fn each(what: &str, figures: &Figures, target: Target) -> Option<Finding> {
    let by_figure = |a: &&(Job, f64), b: &&(Job, f64)| a.1.total_cmp(&b.1);
    let (job, worst) = match target {
        AtLeast(_) => figures.iter().min_by(by_figure)?,
        AtMost(_) | Target::None => figures.iter().max_by(by_figure)?,
    };
    let met = figures
        .iter()
        .filter(|(_, figure)| target.is_met_by(*figure))
        .count();
    let remark = match target {
        Target::None => format!("at {job}"),
        _ => format!("at {job}; holds in {met} of {}", figures.len()),
    };
    Some(Finding::new(format!("{what}: worst"), *worst, target).remark(remark))
}

fn mean(what: &str, figures: &Figures, target: Target) -> Option<Finding> {
    let logarithms = figures
        .iter()
        .map(|(_, figure)| figure.ln())
        .reduce(|a, b| a + b)?;
    let mean = (logarithms / figures.len() as f64).exp();
    Some(
        Finding::new(format!("{what}: geometric mean"), mean, target)
            .remark(format!("of {}", figures.len())),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(workload: Workload, agents: u64, agr_ns: f64, peer: Name, peer_ns: f64) -> Row {
        let ratio = Some(peer_ns / agr_ns);
        Row {
            job: Job {
                workload,
                threads: 1,
                payload_bytes: 8,
                agents,
                operations: 1,
            },
            mode: Off,
            samples: 1,
            agr_ns,
            agr_cpu_ns: agr_ns,
            agr_spread: 0.0,
            peer: Some(peer),
            peer_ns: Some(peer_ns),
            peer_cpu_ns: Some(peer_ns),
            ratio,
            cpu_ratio: ratio,
        }
    }

    fn verdicts(rows: &[Row]) -> Vec<String> {
        let verdict = |it: Finding| {
            format!(
                "{} {:.2} {}",
                it.what,
                it.figure,
                it.target.is_met_by(it.figure)
            )
        };
        findings(rows).into_iter().map(verdict).collect()
    }

    #[test]
    fn the_fastest_rival_counts_and_the_floor_does_not() {
        let rows = [
            row(Request, 1, 100.0, Tokio, 10.0),
            row(Request, 1, 100.0, Actix, 50.0),
            row(Request, 1, 100.0, Kameo, 400.0),
            row(Ring, 10, 10.0, Xtra, 180.0),
        ];
        let expected = [
            "off, against the fastest rival: worst 0.50 false",
            "off, against the fastest rival: geometric mean 3.00 true",
        ];
        assert_eq!(verdicts(&rows), expected);
    }

    #[test]
    fn growth_is_many_holders_over_one() {
        let rows = [
            row(JoinLeave, 1, 100.0, Ractor, 900.0),
            row(JoinLeave, MANY, 300.0, Ractor, 1800.0),
        ];
        let expected = [
            "join and leave, against ractor: worst 6.00 true",
            "join and leave, 100,000 holders over 1: worst 3.00 false",
        ];
        assert_eq!(verdicts(&rows), expected);
    }
}
