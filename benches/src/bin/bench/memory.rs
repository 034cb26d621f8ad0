//! What idle agents weigh, and whether a million run.

use anyhow::Result;
use workloads::{Job, Name, Payload, Workload};

use crate::options::{Mode, Options};
use crate::plan::{MANY, RIVALS};
use crate::report::{Finding, Target};
use crate::sampler::Sampler;

const MILLION: u64 = 1_000_000;

pub fn findings(options: &Options, sampler: &Sampler) -> Result<Vec<Finding>> {
    let job = |workload, agents| Job {
        workload,
        threads: 1,
        payload_bytes: Payload::SMALL,
        agents,
        operations: agents,
    };
    let mut findings = Vec::new();

    let mut idlers = Vec::new();
    if options.wants_mode(Mode::Off) {
        idlers.push((
            Name::Agr,
            Workload::Idle,
            "agr".into(),
            Target::AtMost(700.0),
        ));
        idlers.push((
            Name::Agr,
            Workload::IdleInRole,
            "agr, with one role".into(),
            Target::None,
        ));
    }
    let peers = [Name::Tokio]
        .into_iter()
        .chain(RIVALS)
        .filter(|&peer| !options.quick && options.wants_peer(peer));
    idlers.extend(peers.map(|peer| (peer, Workload::Idle, peer.to_string(), Target::None)));
    for (name, workload, who, target) in idlers {
        let job = job(workload, MANY);
        if options.wants_job(job) {
            let bytes = sampler.sample(name, job)?.resident_bytes;
            findings.push(Finding::new(
                format!("bytes per idle agent: {who}"),
                bytes,
                target,
            ));
        }
    }

    let ring = job(Workload::Ring, MILLION);
    for mode in [Mode::Off, Mode::Monitored] {
        if !options.quick && options.wants_mode(mode) && options.wants_job(ring) {
            // The sample fails unless the token has met every one of them.
            let sample = sampler.sample(mode.agr(), ring)?;
            let what = format!("millions of agents that pass a token, {}", mode.name());
            let remark = format!(
                "{:.0} ns a hop, {:.0} bytes an agent",
                sample.wall_ns, sample.resident_bytes
            );
            findings.push(
                Finding::new(what, (ring.agents / MILLION) as f64, Target::AtLeast(1.0))
                    .remark(remark),
            );
        }
    }
    Ok(findings)
}
