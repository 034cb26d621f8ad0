//! Reply latencies, in memory that grows with their spread and not their number.

use serde::Serialize;

/// Each doubling is cut into 16 buckets, so a bucket's middle is within 1/32 of all that it holds.
const PRECISION_BITS: u32 = 4;

/// The times from sending a request to taking its reply. Percentiles are within 3.2%; the rest is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Latency {
    /// Answered requests.
    pub count: u64,
    /// The shortest.
    pub min_ns: u64,
    /// The mean, rounded down.
    pub mean_ns: u64,
    /// The median.
    pub p50_ns: u64,
    /// The 90th percentile.
    pub p90_ns: u64,
    /// The 99th percentile.
    pub p99_ns: u64,
    /// The longest.
    pub max_ns: u64,
}

/// Sparse, since a graph may have a million of them with a few values in each.
#[derive(Clone, Debug, Default)]
pub(super) struct Histogram {
    /// Each bucket's middle and count, in order.
    buckets: Vec<(u64, u64)>,
    total_ns: u128,
    min_ns: u64,
    max_ns: u64,
}

impl Histogram {
    pub fn add(&mut self, ns: u64) {
        self.min_ns = if self.buckets.is_empty() {
            ns
        } else {
            self.min_ns.min(ns)
        };
        self.max_ns = self.max_ns.max(ns);
        self.total_ns += u128::from(ns);
        let width = 1 << (ns | 1).ilog2().saturating_sub(PRECISION_BITS);
        let middle = (ns & !(width - 1)) + width / 2;
        match self
            .buckets
            .binary_search_by_key(&middle, |bucket| bucket.0)
        {
            Ok(index) => self.buckets[index].1 += 1,
            Err(index) => {
                self.buckets.reserve_exact(1);
                self.buckets.insert(index, (middle, 1));
            }
        }
    }

    pub fn latency(&self) -> Option<Latency> {
        let count: u64 = self.buckets.iter().map(|bucket| bucket.1).sum();
        let percentile = |percent: u64| {
            let (rank, mut seen) = ((count * percent).div_ceil(100), 0);
            let bucket = self.buckets.iter().find(|bucket| {
                seen += bucket.1;
                seen >= rank
            });
            Some(bucket?.0.clamp(self.min_ns, self.max_ns))
        };
        Some(Latency {
            count,
            min_ns: self.min_ns,
            mean_ns: self.total_ns.checked_div(count.into())? as u64,
            p50_ns: percentile(50)?,
            p90_ns: percentile(90)?,
            p99_ns: percentile(99)?,
            max_ns: self.max_ns,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_sorting() {
        assert_eq!(Histogram::default().latency(), None);
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let length = rng.usize(1..300);
            let mut values: Vec<_> = (0..length).map(|_| rng.u64(..) >> rng.u32(..64)).collect();
            let mut histogram = Histogram::default();
            values.iter().for_each(|ns| histogram.add(*ns));
            values.sort();
            let found = histogram.latency().unwrap();
            let mean = values.iter().map(|ns| *ns as u128).sum::<u128>() / length as u128;
            assert_eq!(
                (found.count, found.min_ns, found.mean_ns, found.max_ns),
                (length as u64, values[0], mean as u64, values[length - 1])
            );
            for (percent, ns) in [(50, found.p50_ns), (90, found.p90_ns), (99, found.p99_ns)] {
                let exact = values[(length * percent).div_ceil(100) - 1];
                assert!(
                    ns.abs_diff(exact) <= exact / 32,
                    "seed {seed}: {ns} for {exact}"
                );
            }
        }
    }
}
