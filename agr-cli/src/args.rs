//! The command line.

use std::path::PathBuf;

use agr_core::MessageId;
use agr_monitor::Fate;
use agr_monitor::render::{parse_end_time, parse_time};
use agr_monitor::views::{Filter, GraphBy};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

const AFTER_HELP: &str = "\
Examples:
  agr summary run.agr                      What happened, in numbers
  agr messages run.agr --fate lost         Which messages were lost, and why
  agr log run.agr --agent Broker-1         What one agent did
  agr graph run.agr --by role              Who talked to whom

Exit status: 0 fine; 1 verify found something; 2 bad usage or unreadable input.";

/// Shows what a society of agents did, from its recording.
#[derive(Debug, Parser)]
#[command(name = "agr", version, after_help = AFTER_HELP, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Count agents, groups, role requests, messages and requests
    #[command(
        after_help = "Examples:\n  agr summary run.agr\n  agr summary run.agr --group clients --from 10s --json"
    )]
    Summary(Query),
    /// List the agents: who launched them, their roles, their traffic, how they ended
    #[command(after_help = "Examples:\n  agr agents run.agr\n  agr agents run.agr --role broker")]
    Agents(Listing),
    /// List the groups and their roles: members, accepted and rejected requests
    #[command(
        after_help = "Examples:\n  agr groups run.agr\n  agr groups run.agr --group travel/clients --to 2m"
    )]
    Groups(Listing),
    /// List the messages, each with its fate
    #[command(
        after_help = "Examples:\n  agr messages run.agr --fate lost\n  agr messages run.agr --conversation 42"
    )]
    Messages(Listing),
    /// Show what each agent did and what was done to it, in order
    #[command(
        after_help = "Examples:\n  agr log run.agr --agent Broker-1\n  agr log run.agr --from 1.5s --to 2s"
    )]
    Log(Listing),
    /// Show who talked to whom, with counts and reply times
    #[command(
        after_help = "Examples:\n  agr graph run.agr --by role\n  agr graph run.agr --format dot | dot -Tsvg > graph.svg"
    )]
    Graph {
        #[command(flatten)]
        listing: Listing,
        /// What a node stands for
        #[arg(long, value_enum, default_value_t = By::Agent, help_heading = None)]
        by: By,
        /// How to write the graph
        #[arg(long, value_enum, default_value_t = Format::Table, conflicts_with = "json", help_heading = None)]
        format: Format,
    },
    /// Draw a sequence diagram or the graph, as SVG, PNG, JPEG, Mermaid or PlantUML
    #[command(
        after_help = "Examples:\n  agr diagram run.agr -o run.svg\n  agr diagram run.agr -o deal.png --conversation 42\n  agr diagram run.agr -o roles.png --kind graph --by role"
    )]
    Diagram(crate::diagram::Options),
    /// Serve the dashboard of a recording, which may still be growing, until Ctrl-C
    #[command(
        after_help = "Examples:\n  agr serve run.agr\n  agr serve run.agr --address 127.0.0.1:8000"
    )]
    Serve(crate::web::Serving),
    /// Write the dashboard's screens as one HTML file
    #[command(
        after_help = "Examples:\n  agr report run.agr -o run.html\n  agr report run.agr -o broker.html --agent Broker-1"
    )]
    Report(crate::web::Reporting),
    /// Write the state of the whole system as XML: actions by phase, members, role requests
    #[command(
        after_help = "Examples:\n  agr state run.agr > state.xml\n  agr state run.agr --at 1.5s --json"
    )]
    State {
        #[command(flatten)]
        query: Query,
        /// The state at this time, instead of at the end
        #[arg(long, value_name = "TIME", value_parser = parse_end_time, help_heading = None)]
        at: Option<u64>,
    },
    /// List every woven function: where it is, its aspects, and how often it fired
    #[command(
        after_help = "Examples:\n  agr sites run.agr --never-fired --path src/broker\n  agr sites run.agr --kind action --agent Broker-1"
    )]
    Sites(crate::sites::Options),
    /// Check that a recording is whole and unchanged; exit 1 if it is not
    #[command(after_help = "Example:\n  agr verify run.agr")]
    Verify(Input),
    /// Write a shell's completion script
    #[command(
        after_help = "Example:\n  agr completions bash > ~/.local/share/bash-completion/completions/agr"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum By {
    Agent,
    Role,
    Group,
}

impl From<By> for GraphBy {
    fn from(by: By) -> Self {
        match by {
            By::Agent => Self::Agent,
            By::Role => Self::Role,
            By::Group => Self::Group,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Dot,
    Mermaid,
}

#[derive(Debug, Args)]
pub struct Input {
    /// The recording, an .agr file
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// Write JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct Listing {
    /// Write at most N rows
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub limit: Option<u64>,
    /// Show every column, unwrapped, however narrow the terminal
    #[arg(long)]
    pub wide: bool,
    #[command(flatten)]
    pub query: Query,
}

#[derive(Debug, Args)]
pub struct Query {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub filters: Filters,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only this agent, by name or id, or all of this type
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only this group, as NAME or COMMUNITY/NAME
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// Only this role, in any group
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    /// Only this conversation, by its number in the CONV column
    #[arg(long, value_name = "ID")]
    conversation: Option<u64>,
    /// Only messages with this fate
    #[arg(long, value_parser = fates())]
    fate: Option<Fate>,
    /// Only from this time in the run, such as 250ms, 1.5s or 2m
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    from: Option<u64>,
    /// Only up to and including this time
    #[arg(long, value_name = "TIME", value_parser = parse_end_time)]
    to: Option<u64>,
}

impl Filters {
    pub fn filter(&self) -> crate::Result<Filter> {
        if self.from.zip(self.to).is_some_and(|(from, to)| from > to) {
            return Err(crate::Error::Usage("--from is later than --to".into()));
        }
        Ok(Filter {
            agent: self.agent.clone(),
            group: self.group.clone(),
            role: self.role.clone(),
            conversation: self.conversation.map(MessageId),
            fate: self.fate,
            since_ns: self.from,
            until_ns: self.to,
        })
    }
}

fn fates() -> impl TypedValueParser<Value = Fate> {
    PossibleValuesParser::new(Fate::ALL.iter().map(|fate| fate.name()))
        .try_map(|name| name.parse::<Fate>())
}
