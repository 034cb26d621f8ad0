//! Times, as people read them.

/// A moment of the run in seconds, to the microsecond. `--from`, `--to` and `--at` take the same form.
pub fn time(ns: u64) -> String {
    format!("{}.{:06}s", ns / 1_000_000_000, ns % 1_000_000_000 / 1_000)
}

/// A length of time, to about three figures.
pub fn duration(ns: u64) -> String {
    const SECOND: u64 = 1_000_000_000;
    let seconds = ns / SECOND;
    let (unit, name) = match ns {
        0..1_000 => return format!("{ns}ns"),
        1_000..999_500 => (1_000, "µs"),
        999_500..999_500_000 => (1_000_000, "ms"),
        _ if seconds < 60 => (SECOND, "s"),
        _ if seconds < 3600 => return format!("{}m{:02}s", seconds / 60, seconds % 60),
        _ => return format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    };
    let value = ns as f64 / unit as f64;
    let decimals = usize::from(value < 9.995) + usize::from(value < 99.95);
    format!("{value:.decimals$}{name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_keep_microseconds() {
        assert_eq!(time(0), "0.000000s");
        assert_eq!(time(61_000_250_990), "61.000250s");
    }

    #[test]
    fn durations_change_unit_where_rounding_would_add_a_figure() {
        for (ns, text) in [
            (0, "0ns"),
            (999, "999ns"),
            (1_500, "1.50µs"),
            (9_999, "10.0µs"),
            (999_499, "999µs"),
            (999_999, "1.00ms"),
            (25_300_000, "25.3ms"),
            (999_999_999, "1.00s"),
            (605_000_000_000, "10m05s"),
            (7_260_000_000_000, "2h01m"),
        ] {
            assert_eq!(duration(ns), text);
        }
    }
}
