//! Times the cases in interleaved rounds, and makes rows of the medians.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use workloads::{Job, Name, Sample};

use crate::options::{Mode, Options};
use crate::plan::Case;
use crate::sampler::Sampler;

pub const SAMPLES: u32 = 5;
/// A quick run starts no round that would end after this.
const QUICK_LIMIT: Duration = Duration::from_secs(38);

/// agr beside one peer. Times are medians per operation, and ratios are peer over agr.
#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub job: Job,
    pub mode: Mode,
    pub samples: usize,
    pub agr_ns: f64,
    pub agr_cpu_ns: f64,
    /// The slowest sample less the fastest, over the median.
    pub agr_spread: f64,
    pub peer: Option<Name>,
    pub peer_ns: Option<f64>,
    pub peer_cpu_ns: Option<f64>,
    pub ratio: Option<f64>,
    pub cpu_ratio: Option<f64>,
}

/// The samples of each contender in one case.
type Samples = Vec<(Name, Vec<Sample>)>;

pub fn rows(options: &Options, cases: &[Case], sampler: &Sampler) -> Result<Vec<Row>> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let unsampled = |case: &Case| {
        case.contenders()
            .into_iter()
            .map(|name| (name, Vec::new()))
            .collect()
    };
    let mut all: Vec<Samples> = cases.iter().map(unsampled).collect();
    for round in 1..=options.samples.unwrap_or(SAMPLES) {
        let began = sampler.elapsed();
        for (case, samples) in cases.iter().zip(&mut all) {
            for (name, taken) in samples.iter_mut() {
                taken.push(sampler.sample(*name, case.job_for(*name))?);
            }
            // So that nobody always runs after the same one.
            samples.reverse();
        }
        let took = sampler.elapsed() - began;
        eprintln!("round {round} took {took:.1?}");
        if options.quick && options.samples.is_none() && sampler.elapsed() + took > QUICK_LIMIT {
            break;
        }
    }
    let rows = cases.iter().zip(&all).flat_map(|(case, samples)| {
        case.rows
            .iter()
            .map(|&(mode, peer)| row(case.job, mode, peer, samples))
    });
    Ok(rows.collect())
}

fn row(job: Job, mode: Mode, peer: Option<Name>, samples: &Samples) -> Row {
    let of = |name| {
        samples
            .iter()
            .filter(move |(of, _)| *of == name)
            .flat_map(|(_, taken)| taken)
    };
    let walls = |name| of(name).map(|sample| sample.wall_ns);
    let wall = |name| median(walls(name));
    let cpu = |name| median(of(name).map(|sample| sample.cpu_ns));
    let agr = mode.agr();
    let range = walls(agr).fold(0.0, f64::max) - walls(agr).fold(f64::INFINITY, f64::min);
    Row {
        job,
        mode,
        samples: of(agr).count(),
        agr_ns: wall(agr),
        agr_cpu_ns: cpu(agr),
        agr_spread: range / wall(agr),
        peer,
        peer_ns: peer.map(wall),
        peer_cpu_ns: peer.map(cpu),
        ratio: peer.map(|peer| wall(peer) / wall(agr)),
        cpu_ratio: peer.map(|peer| cpu(peer) / cpu(agr)),
    }
}

/// The median of at least one value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}
