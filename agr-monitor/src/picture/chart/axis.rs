//! Axes with round numbers on them.

use maud::{Markup, html};

use crate::picture::style::{MUTED, RULE};
use crate::picture::svg::{Anchor, label, stroke};
use crate::picture::text::SMALL;

/// The least of 1, 2 or 5 times a power of ten that is at least `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|it| it * power);
    steps
        .into_iter()
        .find(|it| *it >= rough)
        .unwrap_or(10.0 * power)
}

/// `0.25`, `40`, `1.5k`, `2M`.
pub fn short(value: f64) -> String {
    let (unit, suffix) = match value {
        1e9.. => (1e9, "G"),
        1e6.. => (1e6, "M"),
        1e3.. => (1e3, "k"),
        _ => (1.0, ""),
    };
    format!("{}{suffix}", (value / unit * 1e6).round() / 1e6)
}

/// Time from left to right.
pub struct TimeAxis {
    pub since_ns: u64,
    pub until_ns: u64,
    pub left: i32,
    pub right: i32,
}

impl TimeAxis {
    fn length_ns(&self) -> f64 {
        self.until_ns.saturating_sub(self.since_ns).max(1) as f64
    }

    pub fn x(&self, ns: u64) -> i32 {
        let share = (ns.saturating_sub(self.since_ns) as f64 / self.length_ns()).min(1.0);
        self.left + (share * f64::from(self.right - self.left)).round() as i32
    }

    /// Grid lines from `top` to `bottom`, with the times below them.
    pub fn draw(&self, top: i32, bottom: i32) -> Markup {
        let room = f64::from(self.right - self.left) / 70.0;
        let step = (round_step(self.length_ns() / room) as u64).max(1);
        let (unit, name) = match self.until_ns {
            0..1_000_000 => (1e3, "µs"),
            1_000_000..1_000_000_000 => (1e6, "ms"),
            _ => (1e9, "s"),
        };
        html! {
            @for ns in (self.since_ns.div_ceil(step)..=self.until_ns / step).map(|it| it * step) {
                (stroke(&format!("M{}.5 {top}V{}", self.x(ns), bottom + 4), 1.0, None, RULE))
                (label([self.x(ns), bottom + 15], Anchor::Middle, SMALL, MUTED, &format!("{}{name}", ns as f64 / unit)))
            }
        }
    }
}
