//! Lifelines and their names.

use agr_core::{AgentId, Name, Outcome};
use maud::{Markup, html};

use super::lanes::{Lane, Who};
use super::steps::exit_word;
use crate::picture::Svg;
use crate::picture::style::{BAD, INK, LINE, MUTED, PANEL, PAPER, Tone};
use crate::picture::svg::{Anchor, block, card, hit, label, stroke};
use crate::picture::text::{BODY, SMALL, STRONG, TAG, quoted};
use crate::render::phrases::{join, list};
use crate::render::time;

const HEADER_HEIGHT: i32 = 60;
const STRIPE: i32 = 3;

/// Where a lifeline runs.
pub struct Course {
    /// The height of its entry, unless that is above the picture.
    pub entry: Option<i32>,
    pub exit: Option<i32>,
    /// Each stretch in a group: its colour, top and bottom.
    pub stripes: Vec<(Tone, i32, i32)>,
}

pub fn header(lanes: &[Lane<'_>], width: i32) -> Svg {
    let content = html! { @for lane in lanes { (element(lane, head(lane))) } };
    Svg::new(
        "sequence-header",
        "Names of the lifelines",
        [width, HEADER_HEIGHT],
        content,
    )
}

fn head(lane: &Lane<'_>) -> Markup {
    let (left, room) = (lane.x - lane.width / 2, lane.width - 8);
    let area = [left, 16, lane.width, HEADER_HEIGHT - 16];
    let [first, second] = lane.caption();
    let is_host = lane.agent() == Some(AgentId::HOST);
    let is_unknown = lane.unknown == lane.members.len();
    let band = (lane.width - 12) / lane.tones.len().max(1) as i32;
    html! {
        @if lane.members.len() > 1 {
            (card([left + 3, 13, lane.width, HEADER_HEIGHT - 16], 6, [PAPER, LINE], is_unknown))
        }
        (card(area, if is_host { 0 } else { 6 }, [if is_unknown { PAPER } else { PANEL }, if is_unknown { INK } else { LINE }], is_unknown))
        @if let Some(stereotype) = lane.stereotype() {
            (label([lane.x, 10], Anchor::Middle, SMALL, MUTED, &stereotype))
        }
        (label([lane.x, if second.is_empty() { 41 } else { 33 }], Anchor::Middle, STRONG, INK, &STRONG.fit(&first, room)))
        (label([lane.x, 48], Anchor::Middle, BODY, MUTED, &BODY.fit(&second, room)))
        @for (index, tone) in (0..).zip(&lane.tones) {
            (block([left + 6 + index * band, 53, band - 1, 4], 2, tone))
        }
        (hit(area))
    }
}

pub fn lifeline(lane: &Lane<'_>, course: &Course, height: i32) -> Markup {
    let (top, bottom) = (course.entry.unwrap_or(0), course.exit.unwrap_or(height));
    // The first group covers the line, and the others lie to its right.
    let left = lane.x - STRIPE / 2;
    let slot = |tone| lane.tones.iter().position(|it| *it == tone).unwrap_or(0) as i32;
    let content = html! {
        (hit([lane.x - 8, top, 16, (bottom - top).max(1)]))
        (stroke(&format!("M{}.5 {top}V{bottom}", lane.x), 1.0, Some("2 3"), LINE))
        @for &(_, from, to) in &course.stripes { (block([lane.x, from, 1, to - from], 0, PAPER)) }
        // Softened, so that the arrows are read first.
        g fill-opacity=".55" {
            @for &(tone, from, to) in &course.stripes {
                (block([left + slot(tone) * STRIPE, from, STRIPE, to - from], 0, tone))
            }
        }
        @if let Some(y) = course.entry { (name_tag(lane, y, INK)) }
        @if let Some(y) = course.exit {
            @let exit = lane.life.and_then(|life| life.exit);
            @let is_crash = matches!(exit, Some(Outcome::Failed | Outcome::Panicked | Outcome::Refused(_)));
            (stroke(&format!("M{} {y}h20", lane.x - 10), 2.5, None, if is_crash { BAD } else { MUTED }))
            (label([lane.x, y + 13], Anchor::Middle, if is_crash { TAG } else { SMALL }, if is_crash { BAD } else { MUTED }, exit_word(lane)))
        }
    };
    element(lane, content)
}

/// The name in a small box on the lifeline.
pub fn name_tag(lane: &Lane<'_>, y: i32, tone: Tone) -> Markup {
    let name = SMALL.fit(&lane.caption()[0], lane.width - 10);
    let width = SMALL.width(&name) + 12;
    let edge = if tone == INK { INK } else { PANEL };
    html! {
        (card([lane.x - width / 2, y - 9, width, 18], 5, [PANEL, edge], lane.unknown > 0))
        (label([lane.x, y + 4], Anchor::Middle, SMALL, tone, &name))
    }
}

fn element(lane: &Lane<'_>, content: Markup) -> Markup {
    let name = |is_it: bool| is_it.then(|| crate::render::safe(Name::as_str(&lane.name)));
    html! {
        g.agr-lifeline data-agent=[lane.agent()] data-role=[name(matches!(lane.who, Who::Role(_)))]
            data-type=[name(matches!(lane.who, Who::Type(_)))] data-x=(lane.x) {
            title { (title(lane)) }
            (content)
        }
    }
}

fn title(lane: &Lane<'_>) -> String {
    let life = lane.life;
    let lines = [
        Some(lane.full_name()),
        life.and_then(|it| it.type_name.as_ref())
            .map(|name| format!("of type {name}")),
        lane.stereotype()
            .map(|it| format!("{it}: launched after start-up")),
        life.and_then(|it| it.entered_ns)
            .map(|ns| format!("entered at {}", time(ns))),
        life.and_then(|it| it.left_ns)
            .map(|ns| format!("{} at {}", exit_word(lane), time(ns))),
        (!lane.tenures.is_empty()).then(|| {
            format!(
                "held {}",
                list(
                    lane.tenures
                        .iter()
                        .map(|it| format!("{} in {}", it.role, it.group))
                )
            )
        }),
    ];
    join("\n", lines.map(|line| line.as_deref().map(quoted)))
}
