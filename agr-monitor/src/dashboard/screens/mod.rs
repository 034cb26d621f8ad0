//! Each screen asks the archive, and lays the answers out.

mod agent;
pub mod agents;
mod details;
mod events;
pub mod graph;
mod messages;
mod organisation;
mod overview;
pub mod sequence;

use maud::Markup;

use super::address::Screen;
use super::scene::Scene;
use crate::archive::Error;

pub fn show(scene: &Scene<'_>) -> Result<Markup, Error> {
    match scene.here.screen {
        Screen::Overview => overview::show(scene),
        Screen::Organisation => organisation::show(scene),
        Screen::Messages => messages::show(scene),
        Screen::Sequence => sequence::show(scene),
        Screen::Graph => graph::show(scene),
        Screen::Agents => Ok(agents::show(scene)),
        Screen::Agent => agent::show(scene),
    }
}
