//! Diagrams and charts as SVG: pure functions of view data, the same for a page and for a file.
//!
//! Every picture is an [`Svg`]. [`Svg::inline`] has no `style` attribute, `<style>`, script or `id`, so any
//! number of them fit in a page under a strict content security policy. That page serves [`STYLESHEET`].
//!
//! | Picture | Drawn from |
//! |---|---|
//! | [`Sequence`] | a [`Window`](crate::archive::Window) of messages |
//! | [`conversation_graph`] | a [`Network`](crate::archive::Network) |
//! | [`role_bars`], [`role_pie`] | [`GroupStatistics`](crate::archive::GroupStatistics) |
//! | [`rate_chart`] | [`Rates`](crate::archive::Rates) |
//! | [`role_strip`] | an [`AgentPage`](crate::archive::AgentPage) |
//!
//! [`Diagram`] asks an archive for one of the first two, and writes it as SVG, Mermaid or PlantUML.
//!
//! # What a page can rely on
//!
//! The root is `<svg class="agr-picture agr-KIND">`, with `width`, `height` and a `viewBox` in pixels. Each
//! element below is a `<g>` whose first child is a `<title>` that tells all about it. An attribute is absent
//! where the run does not say.
//!
//! | Class | Is | Attributes |
//! |---|---|---|
//! | `agr-message` | an arrow | `data-row` (its index in the rows given), `data-message`, `data-conversation`, `data-from`, `data-to` (agent ids), `data-time` (ns), `data-y`, `data-fate`, `data-ending`, `data-branch` (`AND`, `OR`, `XOR`), `data-count` (if it stands for several copies) |
//! | `agr-lifeline` | a lifeline, and its name in the header | `data-agent`, `data-role` or `data-type`; `data-x` |
//! | `agr-node` | a node of the graph | `data-agent`, `data-role` or `data-group` |
//! | `agr-edge` | an edge of the graph | `data-from`, `data-to` (the nodes' names), `data-sent` |
//! | `agr-datum` | a bar, slice, interval or role held | `data-group`, `data-role`, `data-time`, as they apply |
//!
//! Add the class `agr-selected` to one of them to highlight it, or `agr-dimmed` to fade it.
//!
//! Colours follow the page's `color-scheme`. These variables override them: `--agr-paper` (set it to the
//! background behind the picture), `--agr-ink`, `--agr-muted`, `--agr-line`, `--agr-rule`, `--agr-panel`,
//! `--agr-accent`, `--agr-good`, `--agr-warn`, `--agr-bad`, and `--agr-c0` to `--agr-c6` for groups and
//! series. `--agr-font` sets the font, which should be no wider than Verdana.

mod chart;
mod diagram;
mod graph;
mod legend;
mod palette;
mod plantuml;
#[cfg(feature = "raster")]
mod raster;
mod sequence;
mod style;
mod svg;
#[cfg(test)]
mod tests;
pub(crate) mod text;

pub use chart::{Measure, rate_chart, role_bars, role_pie, role_strip};
pub use diagram::{Diagram, Subject, earlier_requests};
pub use graph::conversation_graph;
pub use palette::Palette;
#[cfg(feature = "raster")]
pub use raster::{Raster, RasterError};
pub use sequence::{Sequence, SequenceOptions};
pub use style::STYLESHEET;
pub use svg::Svg;
