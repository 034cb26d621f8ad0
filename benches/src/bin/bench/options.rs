//! The command line.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{ArgGroup, Parser, Subcommand, ValueEnum, value_parser};
use serde::Serialize;
use workloads::{Job, Name, Workload};

/// Runs agr and each peer in turn, and prints medians, ratios and which of agr's targets hold.
///
/// Every sample is a fresh process of one binary with one allocator. Set-up is outside the time,
/// draining a recorder is inside it, and results and files are checked afterwards. A missed target
/// is reported; only a wrong result is an error. Lists are separated by commas.
#[derive(Parser)]
#[command(name = "benches/run", bin_name = "benches/run")]
#[command(group = ArgGroup::new("filters").multiple(true))]
pub struct Options {
    /// Run fewer and shorter jobs, within 45 s once built
    #[arg(long)]
    pub quick: bool,
    /// Print each row as a JSON object on a line; the targets go to stderr
    #[arg(long)]
    pub json: bool,
    /// Only measure recordings of the example `load`: size, the monitor's memory, and reading
    #[arg(long, conflicts_with_all = ["quick", "filters"])]
    pub recording: bool,
    /// Samples for each median [default: 5, or as many of them as --quick has time for]
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    pub samples: Option<u32>,
    /// Operations in each sample [default: suited to the workload]
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    pub operations: Option<u64>,
    /// Print the command of each sample, to run under a profiler
    #[arg(long)]
    pub verbose: bool,

    /// Only these workloads
    #[arg(long, value_delimiter = ',', group = "filters")]
    only: Vec<Workload>,
    /// Only these thread counts: 1 (current thread) or 2 (workers)
    #[arg(long, value_delimiter = ',', group = "filters")]
    threads: Vec<usize>,
    /// Only these payload sizes: 8 or 1024
    #[arg(long, value_delimiter = ',', group = "filters")]
    payload: Vec<usize>,
    /// Only the jobs with these numbers of agents
    #[arg(long, value_delimiter = ',', group = "filters")]
    agents: Vec<u64>,
    /// Only agr in this mode
    #[arg(long, group = "filters")]
    mode: Option<Mode>,
    /// Only these peers beside agr
    #[arg(long, value_delimiter = ',', group = "filters", value_parser = peer_names())]
    peer: Vec<String>,

    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Take one sample in this process; --verbose shows the arguments
    Sample { contender: Name, job: String },
}

/// Whether agr is recording.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Monitoring is compiled in, and nobody listens
    Off,
    /// The default monitor records to a file
    Monitored,
}

impl Mode {
    pub fn agr(self) -> Name {
        match self {
            Self::Off => Name::Agr,
            Self::Monitored => Name::AgrMonitored,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Monitored => "monitored",
        }
    }
}

const NO_PEER: &str = "none";

fn peer_names() -> PossibleValuesParser {
    let peers = Name::value_variants()
        .iter()
        .filter(|name| !matches!(name, Name::Agr | Name::AgrMonitored));
    let none = PossibleValue::new(NO_PEER).help("agr alone");
    PossibleValuesParser::new(peers.filter_map(Name::to_possible_value).chain([none]))
}

fn admits<T: PartialEq>(filter: &[T], value: T) -> bool {
    filter.is_empty() || filter.contains(&value)
}

impl Options {
    pub fn wants_job(&self, job: Job) -> bool {
        admits(&self.only, job.workload)
            && admits(&self.threads, job.threads)
            && admits(&self.payload, job.payload_bytes)
            && admits(&self.agents, job.agents)
    }

    pub fn wants_mode(&self, mode: Mode) -> bool {
        admits(self.mode.as_slice(), mode)
    }

    pub fn wants_peer(&self, peer: Name) -> bool {
        admits(&self.peer, peer.to_string())
    }

    pub fn wants_agr_alone(&self) -> bool {
        self.peer.iter().any(|peer| peer == NO_PEER)
    }

    pub fn asks_for_everything(&self) -> bool {
        let filters = [
            self.only.len(),
            self.threads.len(),
            self.payload.len(),
            self.agents.len(),
            self.peer.len(),
        ];
        !self.quick && self.mode.is_none() && filters == [0; 5]
    }
}
