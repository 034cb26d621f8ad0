//! What happened per second, over time.

use maud::html;

use super::axis::{TimeAxis, round_step, short};
use crate::archive::{Bucket, Rates};
use crate::picture::Svg;
use crate::picture::legend::{Key, legend};
use crate::picture::style::{BAD, GOOD, MUTED, PANEL, RULE, SERIES, Tone, WARN};
use crate::picture::svg::{Anchor, block, hit, label, shape, stroke};
use crate::picture::text::{SMALL, number};
use crate::render::time;

const TOP: i32 = 8;
const BOTTOM: i32 = 128;
/// A chart's lines differ in these as well as in colour.
const DASHES: [Option<&str>; 3] = [None, Some("5 3"), Some("2 2")];

/// What a [`rate_chart`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Messages sent and received per second.
    Messages,
    /// Messages lost and refused, and requests timed out, per second.
    Failures,
    /// Role requests accepted and rejected per second.
    Roles,
    /// Agents alive.
    Agents,
}

type Series = (&'static str, Tone, fn(&Bucket) -> u64);

impl Measure {
    fn series(self) -> &'static [Series] {
        match self {
            Self::Messages => &[
                ("sent", SERIES[0], |it| it.sent),
                ("received", GOOD, |it| it.received),
            ],
            Self::Failures => &[
                ("lost", BAD, |it| it.lost),
                ("timed out", WARN, |it| it.timed_out),
                ("refused", SERIES[2], |it| it.refused),
            ],
            Self::Roles => &[
                ("accepted", GOOD, |it| it.roles_accepted),
                ("rejected", BAD, |it| it.roles_rejected),
            ],
            Self::Agents => &[("agents alive", SERIES[0], |it| it.agents_alive)],
        }
    }
}

/// A line for each series of `measure`, `width` pixels wide. The last interval may not be over,
/// so its rates are dots on a shaded band.
pub fn rate_chart(rates: &Rates, measure: Measure, width: u32) -> Svg {
    let (width, series, buckets) = (super::usable(width), measure.series(), &rates.buckets);
    let is_rate = measure != Measure::Agents;
    let scale = if is_rate {
        1e9 / rates.width_ns.max(1) as f64
    } else {
        1.0
    };
    let end = |bucket: &Bucket| bucket.start_ns.saturating_add(rates.width_ns);
    let axis = TimeAxis {
        since_ns: buckets.first().map_or(0, |it| it.start_ns),
        until_ns: buckets.last().map_or(0, end),
        left: 52,
        right: width - 24,
    };
    let most = series
        .iter()
        .flat_map(|it| buckets.iter().map(it.2))
        .max()
        .unwrap_or(0);
    let step = round_step(if most == 0 {
        1.0
    } else {
        most.max(4) as f64 * scale / 4.0
    });
    let steps = (most as f64 * scale / step).ceil().max(1.0);
    let y = |value: f64| BOTTOM - (value / (steps * step) * f64::from(BOTTOM - TOP)).round() as i32;
    let area = |it: &Bucket| {
        [
            axis.x(it.start_ns),
            TOP,
            (axis.x(end(it)) - axis.x(it.start_ns)).max(1),
            BOTTOM - TOP,
        ]
    };
    let open = buckets.last().filter(|_| is_rate && buckets.len() > 1);
    let closed = &buckets[..buckets.len() - usize::from(open.is_some())];
    let line_end = closed.last().map_or(axis.left, |it| axis.x(end(it)));
    let line = |count: fn(&Bucket) -> u64| -> String {
        // Through the middle of each interval, and level out to both ends.
        let middles = closed
            .iter()
            .map(|it| (axis.x(it.start_ns.midpoint(end(it))), it));
        let [first, last] =
            [(axis.left, closed.first()), (line_end, closed.last())].map(|(x, it)| Some((x, it?)));
        let points = first.into_iter().chain(middles).chain(last);
        points
            .map(|(x, it)| format!(" {x} {}", y(count(it) as f64 * scale)))
            .collect()
    };
    let content = html! {
        @if let Some(last) = open { (block(area(last), 0, PANEL)) }
        @for value in (0..=steps as u32).map(|it| f64::from(it) * step) {
            (stroke(&format!("M{} {}.5H{}", axis.left, y(value), axis.right), 1.0, None, RULE))
            (label([axis.left - 6, y(value) + 4], Anchor::End, SMALL, MUTED, &short(value)))
        }
        (axis.draw(BOTTOM, BOTTOM))
        @if !buckets.is_empty() {
            g opacity=".12" { (shape(&format!("M{} {BOTTOM}{}V{BOTTOM}z", axis.left, line(series[0].2)), series[0].1)) }
            g stroke-linejoin="round" {
                @for ((_, tone, count), dashes) in series.iter().zip(DASHES) {
                    (stroke(&format!("M{}", line(*count)), 1.6, dashes, tone))
                }
            }
        }
        @if let Some(last) = open {
            @for (_, tone, count) in series {
                (block([line_end.midpoint(axis.right) - 2, y(count(last) as f64 * scale) - 2, 4, 4], 2, tone))
            }
        }
        @for bucket in buckets {
            g.agr-datum data-time=(bucket.start_ns) {
                title {
                    (time(bucket.start_ns)) " to " (time(end(bucket)))
                    @for (name, _, count) in series { "\n" (number(count(bucket))) " " (name) }
                }
                (hit(area(bucket)))
            }
        }
    };
    let keys = series
        .iter()
        .zip(DASHES)
        .map(|((name, tone, _), dashes)| Key {
            sample: stroke("M0 0h18", 2.0, dashes, tone),
            sample_width: 18,
            meaning: format!("{name}{}", if is_rate { "/s" } else { "" }),
        });
    let (kind, name) = ("rates", "Rates over time");
    let plot = Svg::new(kind, name, [width, BOTTOM + 22], content);
    Svg::stack(kind, name, &[legend(&[], &[keys.collect()], width), plot])
}
