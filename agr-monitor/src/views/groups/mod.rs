//! Role statistics for each group of a run.

mod row;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use agr_core::{AgentId, Group, KernelId, Kind, Name, Origin, Outcome, Role};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

pub use row::{GroupRow, RoleRequests, RoleRow, Turnover, Verdicts};

use super::{Filter, Matcher};
use crate::society::{took_effect, was_refused};
use crate::{Entry, Fact, Society, View};

/// Every group that existed, or in which a role was asked for.
///
/// A filter chooses the groups, the roles and what is counted. Members are those at its latest time.
#[derive(Clone, Debug)]
pub struct Groups {
    matcher: Matcher,
    groups: IndexMap<(KernelId, Group), GroupTally, RandomState>,
}

#[derive(Clone, Debug, Default)]
struct GroupTally {
    secured: bool,
    /// In a group that nobody made, `manager` is a role like any other.
    was_made: bool,
    turnover: Turnover,
    /// How many roles each member holds.
    members: BTreeMap<AgentId, u32>,
    roles: BTreeMap<Name, Box<RoleTally>>,
}

#[derive(Clone, Debug, Default)]
struct RoleTally {
    /// Each agent that has held it, and whether it still does.
    holders: IndexMap<AgentId, (Name, bool), RandomState>,
    requests: IndexMap<(AgentId, Outcome), RoleRequests, RandomState>,
}

impl Verdicts {
    fn of<'a>(requests: impl IntoIterator<Item = &'a RoleRequests>) -> Self {
        let mut verdicts = Self::default();
        for &RoleRequests { outcome, count, .. } in requests {
            verdicts.add(outcome, count);
        }
        verdicts
    }

    pub(crate) fn add(&mut self, outcome: Outcome, count: u64) {
        if took_effect(outcome) {
            self.accepted += count;
        } else if was_refused(outcome) {
            self.rejected += count;
            *self.rejections.entry(outcome).or_default() += count;
        }
    }
}

impl RoleTally {
    fn holders(&self, now: bool) -> impl Iterator<Item = (AgentId, &Name)> {
        let holders = self
            .holders
            .iter()
            .filter(move |(_, (_, holds))| *holds == now);
        holders.map(|(id, (name, _))| (*id, name))
    }
}

impl GroupTally {
    fn role(&mut self, name: &Name) -> &mut RoleTally {
        self.roles.entry(name.clone()).or_default()
    }

    fn grant(&mut self, agent: AgentId, role: &Role, is_counted: bool, society: &Society) {
        self.role(&role.name)
            .holders
            .insert(agent, (society.name(agent), true));
        let held = self.members.entry(agent).or_default();
        *held += 1;
        if *held == 1 && is_counted {
            let origin = society.agent(agent).and_then(|agent| agent.origin);
            self.turnover.entered += 1;
            self.turnover.internal += u64::from(origin == Some(Origin::Internal));
            self.turnover.unknown += u64::from(origin == Some(Origin::Unknown));
        }
    }

    fn release(&mut self, agent: AgentId, role: &Role, is_counted: bool, society: &Society) {
        self.role(&role.name)
            .holders
            .insert(agent, (society.name(agent), false));
        match self.members.remove(&agent) {
            Some(held @ 2..) => _ = self.members.insert(agent, held - 1),
            _ => self.turnover.left += u64::from(is_counted),
        }
    }
}

impl Default for Groups {
    fn default() -> Self {
        Self::new(Filter::default())
    }
}

impl Groups {
    /// The groups that `filter` keeps.
    pub fn new(filter: Filter) -> Self {
        Self {
            matcher: Matcher::new(filter),
            groups: IndexMap::default(),
        }
    }

    /// The groups, as they appeared.
    pub fn rows(&self) -> Vec<GroupRow> {
        let mut kernels = self.groups.keys().map(|(kernel, _)| kernel);
        let first = kernels.next();
        let has_several = kernels.any(|kernel| Some(kernel) != first);
        let kept = self
            .groups
            .iter()
            .filter(|((_, group), _)| self.matcher.keeps_group(group));
        kept.map(|((kernel, group), tally)| {
            let roles: Vec<_> = tally
                .roles
                .iter()
                .filter_map(|(name, role)| self.role_row(name, role))
                .collect();
            let manager = tally
                .roles
                .get(&Name::MANAGER)
                .filter(|_| tally.was_made)
                .and_then(|role| role.holders(true).next());
            GroupRow {
                kernel: has_several.then_some(*kernel),
                community: group.community.clone(),
                name: group.name.clone(),
                secured: tally.secured,
                manager: manager.map(|(_, name)| name.clone()),
                members: tally.members.len() as u64,
                turnover: tally.turnover,
                verdicts: Verdicts::of(roles.iter().flat_map(|role| &role.requests)),
                roles,
            }
        })
        .collect()
    }

    fn role_row(&self, name: &Name, role: &RoleTally) -> Option<RoleRow> {
        let named = |now| -> Vec<_> {
            let holders = role
                .holders(now)
                .filter(|(id, _)| self.matcher.names_agent(*id));
            holders.map(|(_, name)| name.clone()).collect()
        };
        let row = RoleRow {
            name: name.clone(),
            verdicts: Verdicts::of(role.requests.values()),
            holders: named(true),
            former_holders: named(false),
            requests: role.requests.values().cloned().collect(),
        };
        let is_blank =
            row.holders.is_empty() && row.former_holders.is_empty() && row.requests.is_empty();
        (!is_blank && self.matcher.filter().names_role(name)).then_some(row)
    }

    /// Nothing once the filter's latest time is past, or for a group that it rules out.
    fn tally(
        &mut self,
        kernel: KernelId,
        group: &Group,
        society: &Society,
    ) -> Option<&mut GroupTally> {
        let filter = self.matcher.filter();
        let is_wanted = filter
            .until_ns
            .is_none_or(|until| society.now_ns() <= until)
            && filter.names_group(group);
        is_wanted.then(|| self.groups.entry((kernel, group.clone())).or_default())
    }

    fn count_entry(&mut self, entry: &Entry<'_>, society: &Society) -> Option<()> {
        let (shape, agent, outcome) = (entry.shape, entry.agent, entry.shape.outcome);
        if shape.kind == Kind::CreateGroup && took_effect(outcome) {
            let tally = self.tally(shape.kernel, entry.group()?, society)?;
            tally.was_made = true;
            tally.secured = shape.label.as_deref() == Some("secured");
        } else if shape.kind == Kind::RequestRole
            && outcome != Outcome::Begun
            && self.matcher.keeps_entry(entry, society)
        {
            let role = self
                .tally(shape.kernel, entry.group()?, society)?
                .role(shape.role.as_ref()?);
            let blank = || RoleRequests {
                agent: society.name(agent),
                outcome,
                count: 0,
            };
            role.requests
                .entry((agent, outcome))
                .or_insert_with(blank)
                .count += 1;
        }
        Some(())
    }

    fn count_fact(&mut self, fact: &Fact<'_>, society: &Society) -> Option<()> {
        let is_counted = fact.message().is_none() && self.matcher.keeps_fact(fact, society);
        match *fact {
            Fact::GroupCreated { kernel, group, .. } => {
                self.tally(kernel, group, society)?.turnover.created += u64::from(is_counted);
            }
            Fact::GroupDissolved { kernel, group, .. } => {
                self.tally(kernel, group, society)?.turnover.destroyed += u64::from(is_counted);
            }
            Fact::RoleGranted {
                kernel,
                agent,
                role,
                ..
            } => {
                self.tally(kernel, &role.group, society)?
                    .grant(agent, role, is_counted, society);
            }
            Fact::RoleReleased {
                kernel,
                agent,
                role,
                ..
            } => {
                self.tally(kernel, &role.group, society)?
                    .release(agent, role, is_counted, society);
            }
            _ => {}
        }
        Some(())
    }
}

impl View for Groups {
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        self.matcher.entry(entry, society);
        self.count_entry(entry, society);
    }

    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        self.matcher.fact(fact, society);
        self.count_fact(fact, society);
    }

    fn finish(&mut self, society: &Society) {
        self.matcher.finish(society);
    }

    fn reads_messages(&self) -> bool {
        self.matcher.reads_messages()
    }

    fn needs(&self) -> Option<&Filter> {
        Some(self.matcher.filter())
    }
}
