//! Who held which role, and when.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::RangeInclusive;

use agr_core::{AgentId, Name};
use foldhash::{HashMap, HashSet};

use super::{cells_of, name_of};
use crate::Society;
use crate::archive::index::tenures::{self, AGENT, COLUMNS, HELD, SINCE, UNTIL};
use crate::archive::index::{Cast, agent_in, cell_of};
use crate::archive::store::Reader;
use crate::archive::{Archive, Error, GroupAt, Holder, Lifeline, OrganizationQuery, Page, Tenure};
use crate::views::AgentRow;

/// The most items of a list within an answer.
pub(super) const INNER_ROWS: usize = 100;

/// A role's name, its holder, and the time of its grant.
type Seat = (Name, AgentId, u64);

impl Archive {
    /// The groups at one moment, by kernel, community and name.
    pub fn organization(&self, query: &OrganizationQuery) -> Result<Page<GroupAt>, Error> {
        let (mut reader, cast) = self.tenures();
        let (filter, matcher) = (&query.filter, cast.matcher(&query.filter));
        let at_ns = query.at_ns.unwrap_or(HELD).min(HELD - 1);
        let mut groups = HashMap::<_, Vec<Seat>>::default();
        reader.find(
            &[(SINCE, 0..=at_ns), (UNTIL, at_ns + 1..=HELD)],
            (AGENT, |cell| matcher.names_agent(agent_in(cell))),
            |reader, numbers| {
                for row in reader.fetch::<COLUMNS>(numbers)? {
                    let role = tenures::role_of(&row).filter(|it| filter.names_role(&it.name));
                    if let Some(role) = role.filter(|it| filter.names_group(&it.group)) {
                        let seat = (role.name, agent_in(row.cells[AGENT]), row.cells[SINCE]);
                        let seats = groups.entry((row.shape.kernel, role.group));
                        seats.or_default().push(seat);
                    }
                }
                Ok(())
            },
        )?;
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let total = groups.len() as u64;
        let rows = query
            .paging
            .of(groups)
            .map(|((kernel, group), seats)| GroupAt {
                kernel,
                community: group.community,
                name: group.name,
                members: seats.iter().map(|it| it.1).collect::<HashSet<_>>().len() as u64,
                roles: holders(seats, &cast),
            });
        let rows = rows.collect();
        Ok(Page { rows, total })
    }

    fn tenures(&self) -> (Reader, Cast) {
        let tables = &mut self.indexer.index().tables;
        let reader = Reader::new(tables.tenures.table.snapshot());
        (reader, tables.agents.cast.clone())
    }

    /// These agents, with the roles that they held in those times.
    pub(super) fn lifelines(
        &self,
        agents: &BTreeSet<AgentId>,
        times: RangeInclusive<u64>,
    ) -> io::Result<Vec<Lifeline>> {
        let (nobody, index) = (Society::new(), self.indexer.index());
        let rows = index.tables.agents.rows.all();
        let lifeline = |id: &AgentId| Lifeline {
            agent: (rows.get(id).cloned()).unwrap_or_else(|| AgentRow::new(*id, &nobody)),
            roles: Page::default(),
        };
        let mut lifelines: Vec<_> = agents.iter().map(lifeline).collect();
        drop(index);
        let cells = cells_of(agents.iter().copied()).unwrap_or_default();
        self.tenures().0.find(
            &[(SINCE, 0..=*times.end()), (UNTIL, *times.start()..=HELD)],
            (AGENT, |cell| cells.get(cell)),
            |reader, numbers| {
                let (mut shown, mut owners) = (Vec::new(), Vec::new());
                for (number, cell) in numbers.iter().zip(reader.values(AGENT, numbers)?) {
                    let at = lifelines.partition_point(|it| it.agent.id < agent_in(cell));
                    lifelines[at].roles.total += 1;
                    if lifelines[at].roles.total <= INNER_ROWS as u64 {
                        shown.push(*number);
                        owners.push(at);
                    }
                }
                for (row, at) in reader.fetch(&shown)?.iter().zip(owners) {
                    lifelines[at].roles.rows.extend(tenures::tenure(row));
                }
                Ok(())
            },
        )?;
        Ok(lifelines)
    }

    /// The last roles that an agent was granted.
    pub(super) fn roles_of(&self, agent: AgentId) -> io::Result<Page<Tenure>> {
        let (mut reader, cell) = (self.tenures().0, cell_of(agent));
        let (mut last, mut total) = (Vec::new(), 0);
        reader.find(&[], (AGENT, |it| it == cell), |_, numbers| {
            total += numbers.len() as u64;
            last.extend(numbers);
            last.drain(..last.len().saturating_sub(INNER_ROWS));
            Ok(())
        })?;
        let rows = reader.fetch(&last)?;
        let rows = rows.iter().filter_map(tenures::tenure).collect();
        Ok(Page { rows, total })
    }
}

fn holders(seats: Vec<Seat>, cast: &Cast) -> BTreeMap<Name, Page<Holder>> {
    let mut roles = BTreeMap::<_, Page<_>>::new();
    for (role, id, since_ns) in seats {
        let holders = roles.entry(role).or_default();
        holders.total += 1;
        if holders.rows.len() < INNER_ROWS {
            let name = name_of(id, cast);
            holders.rows.push(Holder { id, name, since_ns });
        }
    }
    roles
}
