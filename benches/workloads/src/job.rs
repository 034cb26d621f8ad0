//! What to measure, and what was measured.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// Declares an enum with the same names on the command line, in JSON and in tables.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident $variants:tt) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name $variants

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
            }
        }
    };
}

named! {
    /// What is done, and what counts as one operation.
    Workload {
        /// A request and its reply, to each agent in turn
        Request,
        /// The same with a time-out of 1 s
        RequestTimeout,
        /// Senders write to one agent, and wait for it after every 128; per message
        FanIn,
        /// A token goes round a ring; per hop
        Ring,
        /// Bursts of up to 64 to all, then a wait for each; per delivery
        Broadcast,
        /// Launch an agent, tell it to stop, and wait until it has
        Launch,
        /// Join and leave a role that others hold
        JoinLeave,
        /// A message to any one holder of a role, until it is handled
        RoleSend,
        /// One recorded operation with a duration
        Action,
        /// Resident memory per idle agent, with its handle
        Idle,
        /// The same with one role each
        IdleInRole,
    }
}

named! {
    /// Who does it.
    Name {
        /// agr with monitoring compiled in and nobody listening
        Agr,
        /// agr with the default monitor, recording to a file
        AgrMonitored,
        /// agr with a monitor that collects from spans alone
        AgrSpans,
        /// agr with the default monitor beside a fmt layer at `info`
        AgrFmt,
        /// agr built without monitoring
        AgrCompiledOut,
        /// Bare tasks and channels: the floor, not a rival
        Tokio,
        /// actix, which has no work-stealing mode
        Actix,
        /// xtra
        Xtra,
        /// ractor
        Ractor,
        /// kameo
        Kameo,
        /// Bare tokio with dial9's typed events
        Dial9,
        /// Bare tokio with tracing-opentelemetry
        Opentelemetry,
    }
}

/// A workload at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// What is done.
    pub workload: Workload,
    /// 1 is tokio's current-thread runtime; more is that many workers.
    pub threads: usize,
    /// The size of a message's content.
    pub payload_bytes: usize,
    /// The receivers or holders; in a fan-in, the senders.
    pub agents: u64,
    /// About how many operations to time.
    pub operations: u64,
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            workload,
            threads,
            payload_bytes,
            agents,
            ..
        } = self;
        write!(
            f,
            "{workload}, threads {threads}, {payload_bytes} B, agents {agents}"
        )
    }
}

/// What a job really did; a recording must hold it all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// The operations that the time is divided by.
    pub operations: u64,
    /// Every message, replies and waits included.
    pub messages: u64,
    /// Recorded operations other than messages.
    pub others: u64,
}

/// One run of one job, per operation.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sample {
    /// Time on the clock.
    pub wall_ns: f64,
    /// CPU time of all threads.
    pub cpu_ns: f64,
    /// Growth of resident memory, from before the set-up.
    pub resident_bytes: f64,
}
