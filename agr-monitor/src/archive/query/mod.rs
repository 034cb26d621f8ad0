//! The queries that read the tables. Each holds the index only while it takes its snapshots.

mod agents;
mod events;
mod graph;
mod messages;
mod organization;
mod retell;
mod selection;
mod sort;

use agr_core::{AgentId, Name};

use super::index::{Cast, cell_of};
use super::store::ById;
use crate::Society;

fn name_of(id: AgentId, cast: &Cast) -> Name {
    let info = cast.info(id);
    info.map_or_else(|| Society::name_of_stranger(id), |it| it.name)
}

/// The cells of these agents; nothing if there are none.
fn cells_of(agents: impl IntoIterator<Item = AgentId>) -> Option<ById<bool>> {
    let mut cells = None::<ById<bool>>;
    for agent in agents {
        cells.get_or_insert_default().set(cell_of(agent), true);
    }
    cells
}
