//! Role requests accepted and rejected, with the reasons.

use std::f64::consts::TAU;

use agr_core::{Outcome, Refusal};
use indexmap::IndexMap;
use maud::html;

use crate::archive::{GroupStatistics, Page};
use crate::picture::Svg;
use crate::picture::legend::{Key, legend};
use crate::picture::style::{BAD, GOOD, INK, MUTED, RULE, SERIES, Tone};
use crate::picture::svg::{Anchor, PAD, block, hit, label, stroke};
use crate::picture::text::{BODY, SMALL, STRONG, counted, number, quoted};
use crate::render::phrases::join;
use crate::render::safe;
use crate::views::Verdicts;

const BARS: usize = 40;
const ROW: i32 = 56;
const RADIUS: i32 = 50;
const RING: i32 = 22;

/// The accepted, then the rejected by reason. A reason has the same colour in every chart.
fn parts(verdicts: &Verdicts) -> impl Iterator<Item = (&'static str, Tone, u64)> {
    let rejected = verdicts.rejections.iter().map(|(outcome, count)| {
        let tone = match outcome {
            Outcome::Refused(Refusal::AccessDenied) => BAD,
            Outcome::Refused(Refusal::RoleAlreadyHandled) => SERIES[4],
            Outcome::Refused(Refusal::NotGroup) => SERIES[2],
            Outcome::Refused(Refusal::NotCommunity) => SERIES[3],
            _ => SERIES[6],
        };
        (outcome.name(), tone, *count)
    });
    [("accepted", GOOD, verdicts.accepted)]
        .into_iter()
        .chain(rejected)
        .filter(|it| it.2 > 0)
}

fn total(verdicts: &Verdicts) -> u64 {
    verdicts.accepted.saturating_add(verdicts.rejected)
}

/// Never rounded to none or all.
fn percent(part: u64, whole: u64) -> String {
    match part as f64 * 100.0 / whole as f64 {
        ..1.0 if part > 0 => "<1%".into(),
        99.0.. if part < whole => "99%".into(),
        share => format!("{share:.0}%"),
    }
}

/// A bar for each of the first 40 groups, split by verdict, `width` pixels wide.
pub fn role_bars(groups: &Page<GroupStatistics>, width: u32) -> Svg {
    let (width, rows) = (
        super::usable(width),
        &groups.rows[..groups.rows.len().min(BARS)],
    );
    let room = width - 2 * PAD;
    let most = rows
        .iter()
        .map(|it| total(&it.verdicts))
        .max()
        .unwrap_or(0)
        .max(1);
    let content = html! {
        @for (top, row) in (0..).step_by(ROW as usize).zip(rows) {
            @let name = format!("{}/{}", row.community, row.name);
            @let tally = join(" · ", parts(&row.verdicts).map(|(name, _, count)| Some(format!("{} {name}", number(count)))));
            @let size = join(" in ", [Some(counted(total(&row.verdicts), "request")), (row.groups > 1).then(|| counted(row.groups, "group"))]);
            // A part too small to see gets two pixels.
            @let length = |count: u64| ((count as f64 / most as f64 * f64::from(room - 12)) as i32).max(2);
            @let starts = parts(&row.verdicts).scan(PAD, |x, it| Some(std::mem::replace(x, *x + length(it.2) + 1)));
            g.agr-datum data-group=(safe(&name)) {
                title { (quoted(&name)) "\n" (size) "\n" (tally) }
                (hit([PAD / 2, top, width - PAD, ROW - 4]))
                (label([PAD, top + 14], Anchor::Start, STRONG, INK, &STRONG.fit(&name, room - SMALL.width(&size) - PAD)))
                (label([width - PAD, top + 14], Anchor::End, SMALL, MUTED, &size))
                @for ((_, tone, count), x) in parts(&row.verdicts).zip(starts) { (block([x, top + 20, length(count), 14], 2, tone)) }
                (label([PAD, top + 47], Anchor::Start, SMALL, MUTED, &SMALL.fit(&tally, room)))
            }
        }
    };
    let note = match (rows.len() as u64, groups.total) {
        (_, 0) => Some("No role was requested.".into()),
        (shown, all) => (shown < all)
            .then(|| format!("Left out: {} of {} rows.", number(all - shown), number(all))),
    };
    let kinds: IndexMap<_, _> = rows
        .iter()
        .flat_map(|it| parts(&it.verdicts))
        .map(|it| (it.0, it.1))
        .collect();
    let keys = kinds
        .into_iter()
        .map(|(name, tone)| Key::swatch(tone, name.into()))
        .collect();
    let (kind, name) = ("bars", "Role requests by group");
    let bars = Svg::new(kind, name, [width, rows.len() as i32 * ROW], content);
    Svg::stack(kind, name, &[legend(note.as_slice(), &[keys], width), bars])
}

/// The share of each verdict, as a ring with the figures beside it.
pub fn role_pie(verdicts: &Verdicts) -> Svg {
    let (whole, middle) = (total(verdicts), PAD + RADIUS + RING / 2);
    let lines: Vec<_> = parts(verdicts)
        .map(|(name, _, count)| format!("{} {name} ({})", number(count), percent(count, whole)))
        .collect();
    let point = |share: f64| {
        let (sin, cos) = (share * TAU).sin_cos();
        let [x, y] = [sin, -cos].map(|it| f64::from(middle) + f64::from(RADIUS) * it);
        format!("{x:.2} {y:.2}")
    };
    // In two halves, since one arc cannot close a circle.
    let arc = |from: f64, to: f64| {
        let turn = format!("A{RADIUS} {RADIUS} 0 0 1");
        format!(
            "M{}{turn} {}{turn} {}",
            point(from),
            point(from.midpoint(to)),
            point(to)
        )
    };
    let shares = parts(verdicts).scan(0.0, |done, it| {
        let from = std::mem::replace(done, *done + it.2 as f64 / whole as f64);
        // A gap parts the slices for those who cannot tell their colours apart.
        let gap = if lines.len() > 1 {
            f64::min(0.003, (*done - from) / 4.0)
        } else {
            0.0
        };
        Some((it.1, from + gap, *done - gap))
    });
    let (left, top) = (2 * middle + 4, (middle - lines.len() as i32 * 10).max(PAD));
    let content = html! {
        @if whole == 0 { (stroke(&arc(0.0, 1.0), RING as f32, None, RULE)) }
        @for (((tone, from, to), line), y) in shares.zip(&lines).zip((top..).step_by(20)) {
            g.agr-datum {
                title { (line) }
                (stroke(&arc(from, to), RING as f32, None, tone))
                (block([left, y + 4, 12, 12], 3, tone))
                (label([left + 18, y + 14], Anchor::Start, BODY, INK, line))
            }
        }
        (label([middle, middle], Anchor::Middle, STRONG, INK, &number(whole)))
        (label([middle, middle + 13], Anchor::Middle, SMALL, MUTED, if whole == 1 { "request" } else { "requests" }))
    };
    let width = left + 18 + lines.iter().map(|it| BODY.width(it)).max().unwrap_or(0) + PAD;
    let height = (2 * middle).max(top + lines.len() as i32 * 20 + PAD);
    Svg::new("pie", "Role requests by verdict", [width, height], content)
}
