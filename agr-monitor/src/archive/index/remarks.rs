//! The table of what the log says about a record, and only the run before it can tell.

use std::sync::Arc;

use agr_core::{AgentId, Kind, Record};
use foldhash::HashMap;

use super::{cell_of, tenures};
use crate::archive::store::{Spill, Table, TableLimits};
use crate::views::{Activity, affected_by, destroys_roles};
use crate::{Entry, Fact, Grant, Notice, Place, Shape, Society};

pub const RECORD: usize = 3;
pub const TIME: usize = 4;
/// Whose log the record belongs in besides its own agent's; zero for a duration or a gap.
pub const AGENT: usize = 5;
/// A [`Remark`].
pub const WHAT: usize = 6;
pub const DURATION: usize = 7;
pub const COLUMNS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Remark {
    /// The record ends an action or a phase that took `DURATION`.
    Took,
    /// The record launches, kills or restarts the agent, or discards what it sent.
    Concerns,
    /// The record is a reply to the agent's request that had timed out.
    LateReply,
    /// The record made the agent a manager.
    MadeManager,
    /// The record destroyed the agent's role.
    LostRole,
    /// A gap follows the record.
    Gap,
}

pub struct Remarks {
    pub table: Table<COLUMNS>,
    activities: HashMap<AgentId, Activity>,
    /// Whether the latest entry that changed the organisation destroys roles.
    destroys: bool,
    /// The shape of the rows that name no role.
    blank: Arc<Shape>,
}

impl Remarks {
    pub fn new(limits: TableLimits) -> Self {
        Self {
            table: Table::new(limits),
            activities: HashMap::default(),
            destroys: false,
            blank: Shape::of(&Record::new(Kind::Event)).into(),
        }
    }

    #[inline]
    pub fn entry(&mut self, entry: &Entry<'_>, society: &Society, spill: &mut Spill) {
        if !matches!(entry.shape.kind, Kind::Send | Kind::Request | Kind::Receive) {
            self.rare_entry(entry, society, spill);
        }
    }

    fn rare_entry(&mut self, entry: &Entry<'_>, society: &Society, spill: &mut Spill) {
        self.destroys = destroys_roles(entry.shape.kind);
        if let Some(agent) = affected_by(entry, society) {
            self.add(Remark::Concerns, None, society, spill)[AGENT] = cell_of(agent);
        }
        match entry.shape.kind {
            Kind::Exit => _ = self.activities.remove(&entry.agent),
            Kind::Action | Kind::Activate | Kind::Live | Kind::End => {
                let activity = self.activities.entry(entry.agent).or_default();
                if let Some(duration_ns) = activity.time(entry) {
                    self.add(Remark::Took, None, society, spill)[DURATION] = duration_ns;
                }
            }
            _ => {}
        }
    }

    #[inline(always)]
    pub fn fact(&mut self, fact: &Fact<'_>, society: &Society, spill: &mut Spill) {
        let (remark, agent, role) = match *fact {
            Fact::LateReply { request, .. } => (Remark::LateReply, Some(request.sender), None),
            Fact::RoleGranted {
                kernel,
                agent,
                role,
                how: Grant::Succession,
            } => (
                Remark::MadeManager,
                Some(agent),
                Some(tenures::spell(kernel, role)),
            ),
            Fact::RoleReleased {
                kernel,
                agent,
                role,
                ..
            } if self.destroys => (
                Remark::LostRole,
                Some(agent),
                Some(tenures::spell(kernel, role)),
            ),
            Fact::Notice(Notice::Gap { .. }) => {
                self.activities.clear();
                (Remark::Gap, None, None)
            }
            _ => return,
        };
        self.add(remark, role, society, spill)[AGENT] = agent.map_or(0, cell_of);
    }

    fn add(
        &mut self,
        remark: Remark,
        role: Option<(Arc<Shape>, Arc<Place>)>,
        society: &Society,
        spill: &mut Spill,
    ) -> &mut [u64; COLUMNS] {
        let (shape, place) = role.unzip();
        let shape = shape.as_ref().unwrap_or(&self.blank);
        let row = self.table.push(shape, place.as_ref(), None, spill);
        (row[RECORD], row[TIME]) = (society.counts().records, society.now_ns());
        row[WHAT] = remark as u64;
        row
    }
}
