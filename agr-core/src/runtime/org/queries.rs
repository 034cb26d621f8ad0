//! Questions about the organisation. Outsiders may ask too; a missing place gives an empty answer.

use super::State;
use crate::organization::RoleState;
use crate::weave::JoinPoint;
use crate::{Address, Caller, Group, Name, Outcome, Role, commit, pointcut};

/// What a query is about: a community, a group in it, a role in that.
type Subject<'a> = (Option<&'a Name>, Option<&'a Name>, Option<&'a Name>);

fn about_group(group: &Group) -> Subject<'_> {
    (Some(&group.community), Some(&group.name), None)
}

fn about_role(role: &Role) -> Subject<'_> {
    (
        Some(&role.group.community),
        Some(&role.group.name),
        Some(&role.name),
    )
}

fn sorted<'a>(names: impl Iterator<Item = &'a Name>) -> Option<Vec<Name>> {
    let mut names: Vec<Name> = names.cloned().collect();
    names.sort_unstable();
    (!names.is_empty()).then_some(names)
}

impl Caller {
    /// The names of all communities, sorted.
    #[pointcut(query as point)]
    pub fn communities(&self) -> Vec<Name> {
        self.ask(point, (None, None, None), |state| {
            sorted(state.organization.communities())
        })
        .unwrap_or_default()
    }

    /// The names of a community's groups, sorted.
    #[pointcut(query as point)]
    pub fn groups(&self, community: impl Into<Name>) -> Vec<Name> {
        let community = community.into();
        let groups = |state: &mut State| {
            sorted(
                state
                    .organization
                    .groups_in(&community)
                    .map(|group| &group.name().name),
            )
        };
        self.ask(point, (Some(&community), None, None), groups)
            .unwrap_or_default()
    }

    /// The names of a group's roles, `manager` included, sorted.
    #[pointcut(query as point)]
    pub fn roles(&self, group: &Group) -> Vec<Name> {
        let roles = |state: &mut State| {
            sorted(
                state
                    .organization
                    .group(group)
                    .ok()?
                    .roles()
                    .map(|role| &role.name().name),
            )
        };
        self.ask(point, about_group(group), roles)
            .unwrap_or_default()
    }

    /// The groups of a community in which the caller holds a role, sorted.
    #[pointcut(query as point)]
    pub fn my_groups(&self, community: impl Into<Name>) -> Vec<Name> {
        let community = community.into();
        let groups = |state: &mut State| {
            let mine = state
                .organization
                .groups_of(self.id())
                .map(|group| group.name());
            sorted(
                mine.filter(|group| group.community == community)
                    .map(|group| &group.name),
            )
        };
        self.ask(point, (Some(&community), None, None), groups)
            .unwrap_or_default()
    }

    /// The caller's roles in a group, sorted.
    #[pointcut(query as point)]
    pub fn my_roles(&self, group: &Group) -> Vec<Name> {
        let roles = |state: &mut State| {
            sorted(
                state
                    .organization
                    .group(group)
                    .ok()?
                    .seats(self.id())
                    .map(|(role, _)| &role.name),
            )
        };
        self.ask(point, about_group(group), roles)
            .unwrap_or_default()
    }

    /// Whether the community exists.
    #[pointcut(query as point)]
    pub fn is_community(&self, community: impl Into<Name>) -> bool {
        let community = community.into();
        let exists = |state: &mut State| state.organization.groups_in(&community).next().map(drop);
        self.ask(point, (Some(&community), None, None), exists)
            .is_some()
    }

    /// Whether the group exists.
    #[pointcut(query as point)]
    pub fn is_group(&self, group: &Group) -> bool {
        self.ask(point, about_group(group), |state| {
            state.organization.group(group).ok().map(drop)
        })
        .is_some()
    }

    /// Whether anyone holds the role.
    #[pointcut(query as point)]
    pub fn is_role(&self, role: &Role) -> bool {
        self.ask(point, about_role(role), |state| {
            state.role(role).ok().map(drop)
        })
        .is_some()
    }

    /// Whether the caller holds the role.
    #[pointcut(query as point)]
    pub fn has_role(&self, role: &Role) -> bool {
        self.ask(point, about_role(role), |state| {
            self.own_address(state, role)
        })
        .is_some()
    }

    /// The caller's own address in a role.
    #[pointcut(query as point)]
    pub fn my_address(&self, role: &Role) -> Option<Address> {
        self.ask(point, about_role(role), |state| {
            self.own_address(state, role)
        })
    }

    /// The addresses of a role's holders other than the caller, in no order.
    #[pointcut(query as point)]
    pub fn agents_with_role(&self, role: &Role) -> Vec<Address> {
        let others = |state: &mut State| {
            Some(
                self.others(state.role(role).ok()?)
                    .cloned()
                    .collect::<Vec<_>>(),
            )
        };
        self.ask(point, about_role(role), |state| {
            others(state).filter(|all| !all.is_empty())
        })
        .unwrap_or_default()
    }

    /// The address of one holder other than the caller, chosen at random.
    #[pointcut(query as point)]
    pub fn agent_with_role(&self, role: &Role) -> Option<Address> {
        self.ask(point, about_role(role), |state| {
            Some(state.pick(role, self.id()).ok()?.0.clone())
        })
    }

    /// The address of the first other holder found on a [node](crate::AgentId::node): MaDKit's
    /// `getDistantAgentWithRole`.
    #[pointcut(query as point)]
    pub fn agent_with_role_on(&self, role: &Role, node: u16) -> Option<Address> {
        let first = |state: &mut State| {
            self.others(state.role(role).ok()?)
                .find(|other| other.agent().node() == node)
                .cloned()
        };
        self.ask(point, about_role(role), first)
    }

    /// Whether an address is valid, as against stale.
    #[pointcut(query as point)]
    pub fn check_address(&self, address: &Address) -> bool {
        let valid = |_: &mut State| {
            (address.is_valid() && self.cell.shares_kernel_with(address.cell())).then_some(())
        };
        self.ask(point, about_role(address.role()), valid).is_some()
    }

    fn own_address(&self, state: &State, role: &Role) -> Option<Address> {
        state
            .organization
            .group(&role.group)
            .ok()?
            .seat(self.id(), &role.name)
            .cloned()
    }

    pub(in crate::runtime) fn others<'a>(
        &self,
        role: &'a RoleState<Address>,
    ) -> impl Iterator<Item = &'a Address> + use<'a> {
        let me = self.id();
        role.holders()
            .iter()
            .filter(move |(agent, _)| *agent != me)
            .map(|(_, address)| address)
    }

    /// Records a "no" or "none" as `empty`.
    fn ask<T>(
        &self,
        point: JoinPoint,
        subject: Subject<'_>,
        question: impl FnOnce(&mut State) -> Option<T>,
    ) -> Option<T> {
        let answer = question(&mut self.cell.kernel.registry.lock());
        commit!(
            point => self.cell.observer(),
            agent = self.answerable(),
            community = subject.0,
            group = subject.1,
            role = subject.2,
            outcome = if answer.is_some() { Outcome::Ok } else { Outcome::Empty },
        );
        answer
    }
}
