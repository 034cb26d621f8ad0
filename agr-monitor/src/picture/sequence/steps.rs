//! The rows of the diagram, from the top: arrows, with entries and exits between them.

use std::ops::RangeInclusive;

use agr_core::Outcome;

use super::arrow::Arrow;
use super::lanes::Lane;
use crate::Fate;

#[derive(Debug)]
pub enum Step<'a> {
    Arrow(Arrow<'a>),
    /// These lanes' agents were launched. One launched before the first arrow has no such step.
    Enter(Vec<usize>),
    Exit(Vec<usize>),
}

impl<'a> Step<'a> {
    pub fn arrow(&self) -> Option<&Arrow<'a>> {
        match self {
            Self::Arrow(arrow) => Some(arrow),
            _ => None,
        }
    }
}

/// The word for how a lane's agent ended.
pub fn exit_word(lane: &Lane<'_>) -> &'static str {
    match lane.life.and_then(|life| life.exit) {
        Some(Outcome::Ok) => "finished",
        Some(Outcome::Refused(_)) => "refused a role",
        Some(outcome) => outcome.name(),
        None => "left",
    }
}

pub fn steps<'a>(
    arrows: Vec<Arrow<'a>>,
    lanes: &[Lane<'_>],
    span: &RangeInclusive<u64>,
) -> Vec<Step<'a>> {
    // On a paused clock many things share a time, and two kernels' clocks may disagree.
    // Whatever the times say, an agent was there for what it sent or took.
    let mut active = vec![(arrows.len(), 0); lanes.len()];
    for (index, arrow) in arrows.iter().enumerate() {
        let receiver = arrow.to.filter(|_| arrow.row.status.fate != Fate::Refused);
        for lane in [arrow.from].into_iter().chain(receiver) {
            active[lane] = (active[lane].0.min(index), index + 1);
        }
    }
    // How many arrows come before it, its time, whether it is an exit, and its lane.
    let mut events = Vec::new();
    for (index, (lane, (first, past))) in lanes.iter().zip(active).enumerate() {
        let Some(life) = lane.life else { continue };
        let mut entry = 0;
        if let Some(ns) = life.entered_ns {
            entry = arrows.partition_point(|it| it.row.time_ns < ns).min(first);
            events.extend((entry > 0).then_some((entry, ns, false, index)));
        }
        if let Some(ns) = life.left_ns.filter(|ns| ns <= span.end()) {
            let exit = arrows.partition_point(|it| it.row.time_ns <= ns);
            events.push((exit.max(past).max(entry), ns, true, index));
        }
    }
    events.sort_unstable();
    let mut events = events.into_iter().peekable();
    let mut steps = Vec::new();
    for (index, arrow) in arrows.into_iter().map(Some).chain([None]).enumerate() {
        while let Some((_, _, is_exit, lane)) = events.next_if(|event| event.0 == index) {
            match (steps.last_mut(), is_exit) {
                (Some(Step::Enter(lanes)), false) | (Some(Step::Exit(lanes)), true) => {
                    lanes.push(lane)
                }
                (_, false) => steps.push(Step::Enter(vec![lane])),
                (_, true) => steps.push(Step::Exit(vec![lane])),
            }
        }
        steps.extend(arrow.map(Step::Arrow));
    }
    steps
}
