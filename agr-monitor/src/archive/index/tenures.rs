//! The table of who held which role, from when to when.

use std::sync::Arc;

use agr_core::{AgentId, KernelId, Kind, Record, Role};
use foldhash::HashMap;

use super::cell_of;
use crate::archive::Tenure;
use crate::archive::store::{Fetched, Spill, Table, TableLimits};
use crate::{Fact, Grant, Place, Shape, Society};

pub const AGENT: usize = 3;
const HOW: usize = 4;
pub const SINCE: usize = 5;
pub const SINCE_RECORD: usize = 6;
pub const UNTIL: usize = 7;
pub const UNTIL_RECORD: usize = 8;
pub const COLUMNS: usize = 9;

/// The `UNTIL` and `UNTIL_RECORD` of a role that is still held.
pub const HELD: u64 = u64::MAX;
const GRANTS: [Grant; 3] = [Grant::Request, Grant::Creation, Grant::Succession];

pub struct Tenures {
    pub table: Table<COLUMNS>,
    /// The row of each role that is held.
    held: HashMap<(KernelId, AgentId, Role), u64>,
}

/// A role as a table's shape and place.
pub fn spell(kernel: KernelId, role: &Role) -> (Arc<Shape>, Arc<Place>) {
    let shape = Shape {
        kernel,
        role: Some(role.name.clone()),
        ..Shape::of(&Record::new(Kind::RequestRole))
    };
    (shape.into(), Place::Group(role.group.clone()).into())
}

/// The role that [`spell`] spelled.
pub fn role_of<const N: usize>(row: &Fetched<N>) -> Option<Role> {
    match row.place.as_deref()? {
        Place::Group(group) => Some(group.role(row.shape.role.as_ref()?)),
        Place::Community(_) => None,
    }
}

pub fn tenure(row: &Fetched<COLUMNS>) -> Option<Tenure> {
    let Role { group, name } = role_of(row)?;
    Some(Tenure {
        kernel: row.shape.kernel,
        community: group.community,
        group: group.name,
        role: name,
        how: *GRANTS.get(row.cells[HOW] as usize)?,
        since_ns: row.cells[SINCE],
        until_ns: Some(row.cells[UNTIL]).filter(|it| *it != HELD),
    })
}

impl Tenures {
    pub fn new(limits: TableLimits) -> Self {
        Self {
            table: Table::new(limits),
            held: HashMap::default(),
        }
    }

    pub fn fact(&mut self, fact: &Fact<'_>, society: &Society, spill: &mut Spill) {
        let (now_ns, record) = (society.now_ns(), society.counts().records);
        match *fact {
            Fact::RoleGranted {
                kernel,
                agent,
                role,
                how,
            } => {
                let number = self.table.rows();
                self.held.insert((kernel, agent, role.clone()), number);
                let (shape, place) = spell(kernel, role);
                let row = self.table.push(&shape, Some(&place), None, spill);
                row[AGENT] = cell_of(agent);
                row[HOW] = GRANTS.iter().take_while(|it| **it != how).count() as u64;
                (row[SINCE], row[SINCE_RECORD]) = (now_ns, record);
                (row[UNTIL], row[UNTIL_RECORD]) = (HELD, HELD);
            }
            Fact::RoleReleased {
                kernel,
                agent,
                role,
                ..
            } => {
                if let Some(row) = self.held.remove(&(kernel, agent, role.clone())) {
                    let cells = [(UNTIL, now_ns), (UNTIL_RECORD, record)];
                    self.table.set(row, &cells, spill);
                }
            }
            _ => {}
        }
    }
}
