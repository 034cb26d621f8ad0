//! The body of the diagram: the height of each step, and the arrows with their labels.

use maud::{Markup, html};

use super::Sequence;
use super::arrow::Arrow;
use super::lanes::{Lane, MARGIN};
use super::lifelines::{Course, lifeline, name_tag};
use super::marks::{LOOP, Look, and_bar};
use super::steps::Step;
use crate::picture::Svg;
use crate::picture::palette::group_of;
use crate::picture::style::{ACCENT, INK, MUTED, PAPER};
use crate::picture::svg::{Anchor, PAD, Phrase, block, hit, label};
use crate::picture::text::{BODY, SMALL, TAG};
use crate::render::time;

const ROW: i32 = 32;
/// The length of an arrow that has no receiver.
const STUB: i32 = 56;
/// From a lifeline to a label.
const INSET: i32 = 12;
/// An arrow longer than this names its ends, since both may not be in view.
const FAR: i32 = 900;
/// A tall picture with no fixed header repeats the names this often.
const NAMES_EVERY: i32 = 900;

/// An arrow's label, and where the two are.
struct Placed {
    from: i32,
    to: i32,
    words: Phrase,
    anchor: Anchor,
    /// The label's left and right.
    extent: [i32; 2],
}

impl Placed {
    fn new(arrow: &Arrow<'_>, lanes: &[Lane<'_>]) -> Self {
        let from = lanes[arrow.from].x;
        let to = arrow
            .to
            .map_or(from + STUB.min(lanes[arrow.from].width / 2 + 14), |lane| {
                lanes[lane].x
            });
        let mut words = Vec::new();
        words.extend(arrow.branch.map(|it| (TAG, ACCENT, it.name().to_owned())));
        words.extend(arrow.conversation().map(|it| (SMALL, MUTED, it)));
        words.push((BODY, INK, BODY.fit(&arrow.content(), 340)));
        words.extend(
            arrow
                .trouble()
                .into_iter()
                .map(|(tone, it)| (TAG, tone, it)),
        );
        words.extend(
            arrow
                .parties((from - to).abs() > FAR)
                .map(|it| (SMALL, MUTED, SMALL.fit(&it, 240))),
        );
        let words = Phrase(words);
        let width = words.width();
        // By its sender, unless it would overshoot the arrow's head on the left.
        let (anchor, left) = match from - to > width + 2 * INSET {
            true => (Anchor::End, from - INSET - width),
            false => (Anchor::Start, from.min(to) + INSET),
        };
        Self {
            from,
            to,
            words,
            anchor,
            extent: [left, left + width],
        }
    }
}

pub fn width(lanes: &[Lane<'_>], steps: &[Step<'_>]) -> i32 {
    let labels = steps
        .iter()
        .filter_map(Step::arrow)
        .map(|it| Placed::new(it, lanes).extent[1]);
    let names = lanes.last().map(|lane| lane.x + lane.width / 2);
    labels.chain(names).max().unwrap_or(MARGIN) + PAD
}

impl Sequence<'_> {
    pub(super) fn draw_body(&self, repeats_names: bool) -> Svg {
        let (mut heights, mut reminders, mut y) = (Vec::new(), Vec::new(), 4);
        for step in &self.steps {
            let is_due = y - reminders.last().unwrap_or(&0) > NAMES_EVERY;
            if repeats_names && is_due && step.arrow().is_some_and(|it| !it.continues) {
                reminders.push(y + 14);
                y += 26;
            }
            let (above, below) = match step {
                Step::Arrow(arrow) if arrow.to == Some(arrow.from) => (ROW - 7, 7 + LOOP[1]),
                Step::Arrow(_) => (ROW - 7, 7),
                Step::Enter(_) => (13, 11),
                Step::Exit(_) => (8, 16),
            };
            heights.push(y + above);
            y += above + below;
        }
        let height = y + PAD;
        let courses = self.courses(&heights, height);
        let content = html! {
            @for (lane, course) in self.lanes.iter().zip(&courses) {
                (lifeline(lane, course, height))
                @for &y in &reminders {
                    @if (course.entry.unwrap_or(0)..course.exit.unwrap_or(height)).contains(&y) {
                        (name_tag(lane, y, MUTED))
                    }
                }
            }
            @for (index, step) in self.steps.iter().enumerate() {
                @if let Step::Arrow(arrow) = step {
                    @let y = heights[index];
                    @if arrow.continues && self.steps[index - 1].arrow().is_some() {
                        (and_bar(self.lanes[arrow.from].x, heights[index - 1], y))
                    }
                    (self.draw_arrow(arrow, y))
                }
            }
        };
        Svg::new(
            "sequence-body",
            "Sequence diagram",
            [self.width, height],
            content,
        )
    }

    fn courses(&self, heights: &[i32], height: i32) -> Vec<Course> {
        let placed = || self.steps.iter().zip(heights.iter().copied());
        let arrows: Vec<_> = placed()
            .filter_map(|(step, y)| Some((step.arrow()?.row.time_ns, y)))
            .collect();
        // A role is drawn from just above the first arrow of its time to just below the last.
        let above = |ns| match arrows.partition_point(|it| it.0 < ns) {
            0 => 0,
            after => arrows[after - 1].1 + 10,
        };
        let below = |ns| {
            arrows
                .get(arrows.partition_point(|it| it.0 <= ns))
                .map_or(height, |it| it.1 - 10)
        };
        let course = |lane: &Lane<'_>| {
            let held = lane.tenures.iter().map(|it| {
                (
                    self.palette.tone(&group_of(it)),
                    above(it.since_ns),
                    it.until_ns.map_or(height, below),
                )
            });
            let mut stripes: Vec<_> = match lane.agent() {
                Some(_) => held.collect(),
                None => lane.tones.iter().map(|tone| (*tone, 0, height)).collect(),
            };
            stripes.sort_unstable();
            stripes.dedup_by(|next, last| {
                let joins = next.0 == last.0 && next.1 <= last.2;
                last.2 = if joins { last.2.max(next.2) } else { last.2 };
                joins
            });
            Course {
                entry: None,
                exit: None,
                stripes,
            }
        };
        let mut courses: Vec<_> = self.lanes.iter().map(course).collect();
        for (step, y) in placed() {
            match step {
                Step::Enter(lanes) => lanes.iter().for_each(|&it| courses[it].entry = Some(y)),
                Step::Exit(lanes) => lanes.iter().for_each(|&it| courses[it].exit = Some(y)),
                Step::Arrow(_) => {}
            }
        }
        for course in &mut courses {
            let (top, bottom) = (course.entry.unwrap_or(0), course.exit.unwrap_or(height));
            course.stripes.retain_mut(|(_, from, to)| {
                (*from, *to) = (top.max(*from), bottom.min(*to));
                from < to
            });
        }
        courses
    }

    fn draw_arrow(&self, arrow: &Arrow<'_>, y: i32) -> Markup {
        let Placed {
            from,
            to,
            words,
            anchor,
            extent,
        } = Placed::new(arrow, &self.lanes);
        let (left, right) = (from.min(to) - 6, from.max(to).max(extent[1]) + 6);
        let (row, below) = (arrow.row, if from == to { LOOP[1] } else { 0 });
        html! {
            g.agr-message data-row=(arrow.index) data-message=[row.id] data-conversation=[row.conversation]
                data-from=(row.sender_id) data-to=[row.receiver_id] data-time=(row.time_ns) data-y=(y)
                data-fate=(row.status.fate) data-ending=[row.status.ending]
                data-branch=[arrow.branch.map(|it| it.name())] data-count=[(arrow.count > 1).then_some(arrow.count)] {
                title { (arrow.title()) }
                g opacity=".85" { (block([extent[0] - 2, y - 21, words.width() + 4, 14], 0, PAPER)) }
                (label([MARGIN - 6, y + 3], Anchor::End, SMALL, MUTED, &time(row.time_ns)))
                (hit([left, y - ROW + 8, right - left, ROW + below]))
                (words.draw([extent[usize::from(anchor == Anchor::End)], y - 10], anchor))
                (Look::of(arrow).draw(from, to, y))
            }
        }
    }
}
