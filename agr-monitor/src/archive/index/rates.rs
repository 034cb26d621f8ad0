//! The counts of a run as they stood at regular times, at every scale.

use std::collections::VecDeque;

use crate::archive::{Bucket, Rates};
use crate::views::Summary;

const FINEST_NS: u64 = 100_000;
const BUCKET_LIMIT: usize = 1_000;

pub struct Samples {
    /// Finest first.
    scales: Vec<Scale>,
    /// The latest time seen. Kernels on paused clocks may go back, and what they do then counts here.
    pub end_ns: u64,
    next_ns: u64,
}

struct Scale {
    width_ns: u64,
    /// The totals at the start of each of the latest buckets in which anything happened.
    totals: VecDeque<Bucket>,
}

fn totals(start_ns: u64, counts: &Summary) -> Bucket {
    Bucket {
        start_ns,
        sent: counts.messages.sent,
        received: counts.messages.received,
        lost: counts.messages.lost,
        refused: counts.messages.refused,
        timed_out: counts.requests.timed_out,
        roles_accepted: counts.roles.accepted,
        roles_rejected: counts.roles.rejected,
        agents_alive: counts.agents.alive,
    }
}

impl Samples {
    pub fn new() -> Self {
        let decades = std::iter::successors(Some(FINEST_NS), |it| it.checked_mul(10));
        let widths = decades.flat_map(|decade| [1, 2, 5].map(|it| decade.checked_mul(it)));
        let scale = |width_ns| Scale {
            width_ns,
            totals: [Bucket::default()].into(),
        };
        Self {
            scales: widths.flatten().map(scale).collect(),
            end_ns: 0,
            next_ns: FINEST_NS,
        }
    }

    /// Call it before counting what happened at `time_ns`.
    #[inline]
    pub fn reach(&mut self, time_ns: u64, counts: &Summary) {
        self.end_ns = self.end_ns.max(time_ns);
        if time_ns >= self.next_ns {
            self.sample(time_ns, counts);
        }
    }

    #[cold]
    fn sample(&mut self, time_ns: u64, counts: &Summary) {
        self.next_ns = (time_ns - time_ns % FINEST_NS).saturating_add(FINEST_NS);
        for scale in &mut self.scales {
            let latest_ns = scale.totals.back().map_or(0, |it| it.start_ns);
            if time_ns - latest_ns >= scale.width_ns {
                if scale.totals.len() > BUCKET_LIMIT {
                    scale.totals.pop_front();
                }
                let start_ns = time_ns - time_ns % scale.width_ns;
                scale.totals.push_back(totals(start_ns, counts));
            }
        }
    }

    pub fn rates(&self, since_ns: u64, until_ns: u64, buckets: usize, now: &Summary) -> Rates {
        let until_ns = until_ns.min(self.end_ns);
        let scale = self.scales.iter().find(|scale| {
            let more = (until_ns / scale.width_ns).saturating_sub(since_ns / scale.width_ns);
            more < buckets.clamp(2, BUCKET_LIMIT) as u64 && scale.totals[0].start_ns <= since_ns
        });
        let Some(&Scale {
            width_ns,
            totals: ref samples,
        }) = scale
        else {
            return Rates::default();
        };
        let totals_at = |time_ns: u64| {
            let at = samples.partition_point(|it| it.start_ns < time_ns);
            samples.get(at).copied().unwrap_or_else(|| totals(0, now))
        };
        let bucket = |number| {
            let start_ns: u64 = number * width_ns;
            let [before, after] = [start_ns, start_ns.saturating_add(width_ns)].map(totals_at);
            Bucket {
                start_ns,
                sent: after.sent - before.sent,
                received: after.received - before.received,
                lost: after.lost - before.lost,
                refused: after.refused - before.refused,
                timed_out: after.timed_out - before.timed_out,
                roles_accepted: after.roles_accepted - before.roles_accepted,
                roles_rejected: after.roles_rejected - before.roles_rejected,
                agents_alive: after.agents_alive,
            }
        };
        let numbers = since_ns / width_ns..=until_ns / width_ns;
        Rates {
            width_ns,
            buckets: numbers.map(bucket).collect(),
        }
    }
}
