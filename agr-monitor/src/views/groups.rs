//! Role statistics for each group of a run.

use std::collections::BTreeMap;

use agr_core::{AgentId, Group, KernelId, Kind, Name, Origin, Outcome, Role};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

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

/// One group's name on one kernel, over all the times that it was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GroupRow {
    /// Its kernel, if the run's groups are on several.
    pub kernel: Option<KernelId>,
    /// Its community.
    pub community: Name,
    /// Its name.
    pub name: Name,
    /// Whether it had a gatekeeper when last made.
    pub secured: bool,
    /// Who manages it now.
    pub manager: Option<Name>,
    /// How many agents hold a role in it now.
    pub members: u64,
    /// What happened to it.
    #[serde(flatten)]
    pub turnover: Turnover,
    /// The requests for all its roles.
    #[serde(flatten)]
    pub verdicts: Verdicts,
    /// Its roles, by name.
    pub roles: Vec<RoleRow>,
}

/// How often a group, and its members, came and went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Turnover {
    /// Times that it was made.
    pub created: u64,
    /// Times that it was destroyed or left empty.
    pub destroyed: u64,
    /// Times that an agent took a first role in it.
    pub entered: u64,
    /// Of `entered`, those by internal agents.
    pub internal: u64,
    /// Of `entered`, those by unknown agents.
    pub unknown: u64,
    /// Times that an agent lost its last role in it.
    pub left: u64,
}

/// How role requests ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Verdicts {
    /// Granted.
    pub accepted: u64,
    /// Refused.
    pub rejected: u64,
    /// Those refused, by code.
    pub rejections: BTreeMap<Outcome, u64>,
}

/// One role of a group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RoleRow {
    /// Its name.
    pub name: Name,
    /// The requests for it.
    #[serde(flatten)]
    pub verdicts: Verdicts,
    /// Who holds it now.
    pub holders: Vec<Name>,
    /// Who held it, and does no more.
    pub former_holders: Vec<Name>,
    /// Who asked for it.
    pub requests: Vec<RoleRequests>,
}

/// One agent's requests for one role that ended alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RoleRequests {
    /// Who asked.
    pub agent: Name,
    /// `ok`, or the code of the refusal.
    pub outcome: Outcome,
    /// How many times.
    pub count: u64,
}

#[derive(Clone, Debug, Default)]
struct GroupTally {
    secured: bool,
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
            if took_effect(outcome) {
                verdicts.accepted += count;
            } else if was_refused(outcome) {
                verdicts.rejected += count;
                *verdicts.rejections.entry(outcome).or_default() += count;
            }
        }
        verdicts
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

#[cfg(test)]
mod tests {
    use agr_core::Refusal;

    use super::*;
    use crate::society::script::Script;

    fn run() -> Script {
        let mut run = Script::default();
        run.launch(1, "A");
        run.launch(2, "B").origin(Origin::Unknown);
        run.add(Kind::RequestRole, 2)
            .group("c", "nowhere")
            .role("r")
            .outcome(Refusal::NotCommunity);
        run.add(Kind::CreateGroup, 1)
            .group("c", "g")
            .label("secured");
        for role in ["r", "s"] {
            run.add(Kind::RequestRole, 2).group("c", "g").role(role);
            run.add(Kind::RequestRole, 1)
                .group("c", "g")
                .role("r")
                .outcome(Refusal::AccessDenied);
        }
        run.add(Kind::LeaveGroup, 1).group("c", "g").at(1_000);
        run.add(Kind::DestroyGroup, 2).group("c", "g").at(2_000);
        run
    }

    #[test]
    fn a_group_that_never_existed_shows_its_rejections() {
        let nowhere = run().view(Groups::default()).rows().remove(0);
        assert_eq!(nowhere.turnover, Turnover::default());
        assert_eq!(
            nowhere.verdicts.rejections,
            [(Refusal::NotCommunity.into(), 1)].into()
        );
    }

    #[test]
    fn an_agent_with_two_roles_enters_and_leaves_once() {
        let group = run().view(Groups::default()).rows().remove(1);
        let turnover = Turnover {
            created: 1,
            destroyed: 1,
            entered: 2,
            internal: 1,
            unknown: 1,
            left: 2,
        };
        assert_eq!(group.turnover, turnover);
        assert_eq!((group.verdicts.accepted, group.verdicts.rejected), (2, 2));
        assert_eq!(
            (group.members, group.manager, group.kernel, group.secured),
            (0, None, None, true)
        );
        assert_eq!(group.roles[0].former_holders, ["A-1", "B-1"]);
        assert_eq!(group.roles[1].requests[1].count, 2);
    }

    #[test]
    fn members_are_those_at_the_end_of_the_range_and_counts_those_within_it() {
        let filter = Filter {
            since_ns: Some(900),
            until_ns: Some(1_500),
            ..Filter::default()
        };
        let [group] = &run().view(Groups::new(filter)).rows()[..] else {
            panic!("expected one group")
        };
        assert_eq!((group.members, group.manager.as_deref()), (1, Some("B-1")));
        assert_eq!(
            group.turnover,
            Turnover {
                left: 1,
                ..Turnover::default()
            }
        );
    }

    #[test]
    fn equal_names_on_two_kernels_are_two_groups() {
        let mut run = Script::default();
        run.add(Kind::CreateGroup, 1).group("c", "g").kernel(1);
        run.add(Kind::CreateGroup, 2).group("c", "g").kernel(2);
        let kernels: Vec<_> = run
            .view(Groups::default())
            .rows()
            .iter()
            .map(|row| row.kernel)
            .collect();
        assert_eq!(kernels, [Some(KernelId(1)), Some(KernelId(2))]);
    }
}
