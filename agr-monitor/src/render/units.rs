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

/// Reads a moment of the run, such as `250ms` or `1.5s`, as nanoseconds.
///
/// # Errors
///
/// If it has no unit, or is too large.
pub fn parse_time(text: &str) -> Result<u64, &'static str> {
    let time = humantime::parse_duration(text)
        .map_err(|_| "expected a time with its unit, such as 250ms, 1.5s or 2m")?;
    time.as_nanos()
        .try_into()
        .map_err(|_| "the time is too large")
}

/// Reads the end of a range, which takes in its whole microsecond: tables cut times to that, and a
/// time copied from a row must include the row.
///
/// # Errors
///
/// As [`parse_time`].
pub fn parse_end_time(text: &str) -> Result<u64, &'static str> {
    parse_time(text).map(|ns| {
        if ns.is_multiple_of(1_000) {
            ns.saturating_add(999)
        } else {
            ns
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_need_a_unit_and_an_end_takes_in_its_microsecond() {
        assert_eq!(parse_time("1.5s"), Ok(1_500_000_000));
        assert_eq!(parse_time("2m30s"), Ok(150_000_000_000));
        assert_eq!(parse_end_time("0.000250s"), Ok(250_999));
        assert_eq!(parse_end_time("1234ns"), Ok(1_234));
        for bad in ["", "5", "-1s", "soon", "9999years"] {
            assert!(parse_time(bad).is_err(), "{bad}");
        }
    }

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
