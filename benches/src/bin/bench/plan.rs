//! Which jobs are timed, and whom agr is compared with in each.

use workloads::Name::*;
use workloads::Workload::*;
use workloads::{Job, Name, Payload, Workload};

use crate::options::{Mode, Options};

/// The runtimes that agr must match.
pub const RIVALS: [Name; 4] = [Actix, Xtra, Ractor, Kameo];
/// The workloads in which the recorders take part.
pub const RECORDED: [Workload; 4] = [Request, FanIn, Ring, Broadcast];
/// A large society.
pub const MANY: u64 = 100_000;

/// Each workload with its operations in a quick sample, its usual number of agents, and the others.
const SIZES: [(Workload, u64, u64, &[u64]); 9] = [
    (Request, 60_000, 1, &[10, MANY]),
    (RequestTimeout, 50_000, 1, &[10, MANY]),
    (FanIn, 200_000, 8, &[]),
    (Ring, 100_000, 1_000, &[10, MANY]),
    (Broadcast, 200_000, 100, &[10, MANY]),
    (Launch, 10_000, 1, &[]),
    (JoinLeave, 50_000, 1, &[1_000, MANY]),
    (RoleSend, 200_000, 1, &[1_000, MANY]),
    (Action, 400_000, 1, &[]),
];
/// How much longer a full sample is.
const FULL: u64 = 8;

/// One job, and the rows that it gives.
pub struct Case {
    pub job: Job,
    pub rows: Vec<(Mode, Option<Name>)>,
}

impl Case {
    /// Everybody in its rows, once each.
    pub fn contenders(&self) -> Vec<Name> {
        let mut names = Vec::new();
        for name in self
            .rows
            .iter()
            .flat_map(|&(mode, peer)| peer.into_iter().chain([mode.agr()]))
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// The job as one contender gets it. The slowest do fewer operations, of the same kind.
    pub fn job_for(&self, contender: Name) -> Job {
        let is_slow = matches!(contender, Opentelemetry | AgrSpans) && self.job.agents < MANY;
        let operations = self.job.operations.div_ceil(if is_slow { 6 } else { 1 });
        Job {
            operations,
            ..self.job
        }
    }
}

/// The cases that the options ask for.
pub fn cases(options: &Options) -> Vec<Case> {
    let mut cases = Vec::new();
    for (workload, operations, usual, others) in SIZES {
        let operations = options
            .operations
            .unwrap_or(operations * if options.quick { 1 } else { FULL });
        let mut shapes = vec![(Payload::SMALL, usual)];
        shapes.extend(
            RECORDED
                .contains(&workload)
                .then_some((Payload::LARGE, usual)),
        );
        shapes.extend(others.iter().map(|&agents| (Payload::SMALL, agents)));
        for (position, (payload_bytes, agents)) in shapes.into_iter().enumerate() {
            for threads in [1, 2] {
                let job = Job {
                    workload,
                    threads,
                    payload_bytes,
                    agents,
                    operations,
                };
                let is_usual = position == 0;
                if options.wants_job(job) && (!options.quick || is_usual || is_quick(job)) {
                    cases.push(Case {
                        job,
                        rows: rows(options, job, is_usual),
                    });
                }
            }
        }
    }
    cases
}

/// Whether a quick run has this job besides the usual ones.
fn is_quick(job: Job) -> bool {
    job.threads == 1
        && match job.workload {
            Request => job.payload_bytes == Payload::LARGE,
            Ring => job.payload_bytes == Payload::SMALL,
            JoinLeave | RoleSend => true,
            _ => false,
        }
}

fn rows(options: &Options, job: Job, is_usual: bool) -> Vec<(Mode, Option<Name>)> {
    let takes_part = |peer: &Name| match peer {
        Actix => job.threads == 1,
        // These take seconds to launch or trace so many.
        Ractor | Kameo | Opentelemetry => !options.quick || job.agents < MANY,
        AgrSpans | AgrFmt => is_usual && (!options.quick || job.threads == 1),
        _ => true,
    };
    let mut rows = Vec::new();
    for mode in [Mode::Off, Mode::Monitored]
        .into_iter()
        .filter(|&mode| options.wants_mode(mode))
    {
        let peers = peers(job.workload, mode).iter().copied().filter(takes_part);
        rows.extend(
            peers
                .filter(|&peer| options.wants_peer(peer))
                .map(|peer| (mode, Some(peer))),
        );
        rows.extend(options.wants_agr_alone().then_some((mode, None)));
    }
    rows
}

/// The runtimes among these are always unmonitored.
fn peers(workload: Workload, mode: Mode) -> &'static [Name] {
    match (workload, mode) {
        (Action, Mode::Off) => &[],
        (Action, Mode::Monitored) => &[Dial9, AgrSpans, AgrFmt],
        (JoinLeave, Mode::Off) => &[Ractor, AgrCompiledOut],
        (JoinLeave, Mode::Monitored) => &[Ractor, AgrFmt],
        (RoleSend, Mode::Off) => &[Tokio, AgrCompiledOut],
        (RoleSend, Mode::Monitored) => &[Dial9],
        (_, Mode::Off) => &[Tokio, Actix, Xtra, Ractor, Kameo, AgrCompiledOut],
        (RequestTimeout, Mode::Monitored) => &[Ractor, Kameo],
        (Launch, Mode::Monitored) => &[Ractor, Kameo, AgrSpans, AgrFmt],
        (_, Mode::Monitored) => &[Dial9, Opentelemetry, Ractor, Kameo, AgrSpans, AgrFmt],
    }
}
