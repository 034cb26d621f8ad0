//! Charts of role requests, of rates, and of an agent's roles.

mod axis;
mod rates;
mod strip;
mod verdicts;

pub use rates::{Measure, rate_chart};
pub use strip::role_strip;
pub use verdicts::{role_bars, role_pie};

/// A chart's width, kept to what can be drawn.
fn usable(width: u32) -> i32 {
    width.clamp(320, 4000) as i32
}
