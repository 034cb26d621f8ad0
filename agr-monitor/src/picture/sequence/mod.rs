//! The sequence diagram.

mod arrow;
mod draw;
mod lanes;
mod lifelines;
mod marks;
mod source;
mod steps;

use std::ops::RangeInclusive;

use agr_core::Group;

use self::lanes::{Lane, Lanes};
use self::steps::Step;
use super::legend::legend;
use super::text::{counted, number};
use super::{Palette, Svg, palette};
use crate::archive::{Lifeline, Window};
use crate::views::MessageRow;

/// How to draw a [`Sequence`].
#[derive(Clone, Debug)]
pub struct SequenceOptions<'a> {
    /// One lifeline for each role instead of each agent. Default: false.
    pub by_role: bool,
    /// With more lifelines than this, the busiest stay and the rest share one for each type. Default: 40.
    pub max_lifelines: usize,
    /// The time whose entries and exits are drawn. Default: from the first message to the last.
    pub span_ns: Option<RangeInclusive<u64>>,
    /// Colours that hold from one window to the next. Default: made from the groups in this window.
    pub palette: Option<&'a Palette>,
    /// Requests from before the window that its replies answer. A reply is marked OR only if its request is known.
    pub earlier: &'a [MessageRow],
    /// Sentences to print above the diagram, such as the filter.
    pub notes: Vec<String>,
}

impl Default for SequenceOptions<'_> {
    fn default() -> Self {
        Self {
            by_role: false,
            max_lifelines: 40,
            span_ns: None,
            palette: None,
            earlier: &[],
            notes: Vec::new(),
        }
    }
}

/// A sequence diagram, laid out. Take it [whole](Self::svg), or as a [legend](Self::legend), and a
/// [header](Self::header) and [body](Self::body) of equal width.
#[derive(Debug)]
pub struct Sequence<'a> {
    lanes: Vec<Lane<'a>>,
    steps: Vec<Step<'a>>,
    palette: Palette,
    notes: Vec<String>,
    width: i32,
}

impl<'a> Sequence<'a> {
    /// Lays out one arrow for each row of `window`. An agent of the window that has no message gets a
    /// lifeline if there is room.
    pub fn new(window: &'a Window, options: &SequenceOptions<'_>) -> Self {
        let (rows, lives) = (&window.rows, &window.agents);
        let times = rows.iter().map(|row| row.time_ns);
        let of_rows = || times.clone().min().unwrap_or(0)..=times.clone().max().unwrap_or(u64::MAX);
        let span = options.span_ns.clone().unwrap_or_else(of_rows);
        let palette = options.palette.cloned();
        let palette = palette.unwrap_or_else(|| own_palette(rows, lives));
        let Lanes { lanes, ends, notes } = Lanes::new(rows, lives, &span, &palette, options);
        let arrows = arrow::arrows(rows, options.earlier, &ends, &lanes);
        let steps = steps::steps(arrows, &lanes, &span);
        let notes = [Vec::from_iter(extent(window)), options.notes.clone(), notes].concat();
        Self {
            width: draw::width(&lanes, &steps),
            lanes,
            steps,
            palette,
            notes,
        }
    }

    /// The whole diagram: notes, legend, names and arrows. A tall one repeats the names.
    pub fn svg(&self) -> Svg {
        let mut pieces = vec![self.key(self.width.clamp(640, 1300), false), self.header()];
        pieces.push(self.draw_body(true));
        Svg::stack("sequence", "Sequence diagram", &pieces)
    }

    /// The notes, the groups' colours and the meaning of every mark, wrapped to `width` pixels.
    pub fn legend(&self, width: u32) -> Svg {
        self.key(width.min(10_000) as i32, true)
    }

    /// The names of the lifelines, to keep in view above the body.
    pub fn header(&self) -> Svg {
        lifelines::header(&self.lanes, self.width)
    }

    /// The lifelines and arrows.
    pub fn body(&self) -> Svg {
        self.draw_body(false)
    }

    /// What the diagram leaves out or merges, as sentences.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn key(&self, width: i32, has_every_mark: bool) -> Svg {
        let is_used = |tone| self.lanes.iter().any(|lane| lane.tones.contains(&tone));
        let arrows: Vec<_> = self.steps.iter().filter_map(Step::arrow).collect();
        let marks = marks::keys((!has_every_mark).then_some(&arrows[..]));
        legend(&self.notes, &[self.palette.keys(is_used), marks], width)
    }
}

/// Which part of the messages the window is, unless it is all.
fn extent(window: &Window) -> Option<String> {
    let (before, shown) = (window.before, window.rows.len() as u64);
    match (shown, before + window.after) {
        (0, 0) => Some("No messages.".into()),
        (_, 0) => None,
        (_, rest) => Some(format!(
            "Messages {} to {} of {}. Left out: {}.",
            number(before + 1),
            number(before + shown),
            number(shown + rest),
            counted(rest, "message"),
        )),
    }
}

fn own_palette(rows: &[MessageRow], lives: &[Lifeline]) -> Palette {
    let mut held: Vec<_> = lives.iter().flat_map(|life| &life.roles.rows).collect();
    held.sort_by_key(|tenure| tenure.since_ns);
    let held = held.into_iter().map(palette::group_of);
    Palette::new(
        &held
            .chain(rows.iter().filter_map(group_of))
            .collect::<Vec<_>>(),
    )
}

fn group_of(row: &MessageRow) -> Option<Group> {
    Some(Group::named(row.community.clone()?, row.group.clone()?))
}
