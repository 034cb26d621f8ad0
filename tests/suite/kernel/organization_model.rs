//! `Organization` against a model that keeps plain lists and searches them.

use std::collections::BTreeSet;
use std::sync::Arc;

use agr_core::Refusal::*;
use agr_core::organization::{Command, Organization, Witness};
use agr_core::{AgentId, Group, Name, Refusal, Role};

type Tenure = (AgentId, Role);

#[derive(Default)]
struct Model {
    tenures: Vec<Tenure>,
    /// Longest-standing first.
    members: Vec<(AgentId, Group)>,
}

impl Model {
    fn any(&self, test: impl Fn(AgentId, &Role) -> bool) -> bool {
        self.tenures.iter().any(|(agent, role)| test(*agent, role))
    }

    fn need(&self, test: impl Fn(AgentId, &Role) -> bool, refusal: Refusal) -> Result<(), Refusal> {
        if self.any(test) { Ok(()) } else { Err(refusal) }
    }

    fn apply(&mut self, command: Command<'_>) -> Result<(), Refusal> {
        if let Command::CreateGroup(agent, group) = command {
            if self.any(|_, role| role.group == *group) {
                return Err(AlreadyGroup);
            }
            self.grant(agent, group.manager());
            return Ok(());
        }
        let (community, group, name) = (command.community(), command.group(), command.role());
        let in_community = |role: &Role| community.is_none_or(|it| role.group.community == *it);
        let in_group = |role: &Role| in_community(role) && group.is_none_or(|it| role.group == *it);
        let is_named = |role: &Role| in_group(role) && name.is_none_or(|it| role.name == *it);
        if community.is_some() {
            self.need(|_, role| in_community(role), NotCommunity)?;
            self.need(|_, role| in_group(role), NotGroup)?;
        }
        match command {
            Command::RequestRole(agent, group, name) => {
                if self.any(|holder, role| holder == agent && is_named(role)) {
                    return Err(RoleAlreadyHandled);
                } else if matches!(&**name, "manager" | "candidate") {
                    return Err(AccessDenied);
                }
                self.grant(agent, group.role(name));
            }
            Command::LeaveRole(agent, ..) | Command::LeaveGroup(agent, _) => {
                self.need(|_, role| is_named(role), NotRole)?;
                self.need(|holder, role| holder == agent && in_group(role), NotInGroup)?;
                self.need(
                    |holder, role| holder == agent && is_named(role),
                    RoleNotHandled,
                )?;
                self.leave(agent, is_named);
            }
            Command::Retire(agent) => self.leave(agent, |_| true),
            _ => {
                self.need(|_, role| is_named(role), NotRole)?;
                self.tenures.retain(|(_, role)| !is_named(role));
            }
        }
        let tenures = &self.tenures;
        self.members.retain(|(member, group)| {
            tenures
                .iter()
                .any(|(agent, role)| agent == member && role.group == *group)
        });
        Ok(())
    }

    fn grant(&mut self, agent: AgentId, role: Role) {
        if !self.members.contains(&(agent, role.group.clone())) {
            self.members.push((agent, role.group.clone()));
        }
        self.tenures.push((agent, role));
    }

    fn leave(&mut self, leaver: AgentId, which: impl Fn(&Role) -> bool) {
        let left = self
            .tenures
            .extract_if(.., |(agent, role)| *agent == leaver && which(role));
        let vacant: Vec<_> = left
            .filter(|(_, role)| role.name == Name::MANAGER)
            .collect();
        for (_, role) in vacant {
            let mut others = self.members.iter().filter(|(agent, _)| *agent != leaver);
            if let Some(&(heir, _)) = others.find(|(_, group)| *group == role.group) {
                self.grant(heir, role);
            }
        }
    }
}

/// What the effects add up to. Each must be told exactly once.
#[derive(Default)]
struct Told {
    tenures: BTreeSet<Tenure>,
    dissolved: usize,
}

impl Witness<Tenure> for Told {
    fn granted(&mut self, agent: AgentId, role: &Arc<Role>, other: Option<&Tenure>) -> Tenure {
        assert!(other.is_none_or(|(holder, _)| *holder == agent));
        assert!(self.tenures.insert((agent, Role::clone(role))));
        (agent, Role::clone(role))
    }

    fn released(&mut self, agent: AgentId, role: &Role, seat: Tenure) {
        assert_eq!((agent, role), (seat.0, &seat.1));
        assert!(self.tenures.remove(&seat));
    }

    fn dissolved(&mut self, _: &Group) {
        self.dissolved += 1;
    }
}

#[test]
fn random_commands_agree_with_a_naive_model() {
    let groups = [("a", "x"), ("a", "y"), ("a", "z"), ("b", "x")].map(|(c, g)| Group::new(c, g));
    let roles = ["p", "q", "r", "p", "manager", "candidate"].map(Name::new);
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut real, mut told, mut model) =
            (Organization::default(), Told::default(), Model::default());
        let (agents, mut created) = (random.u64(1..20), 0);
        for _ in 0..500 {
            let agent = AgentId(random.u64(1..=agents));
            let (group, role) = (
                random.choice(&groups).unwrap(),
                random.choice(&roles).unwrap(),
            );
            let command = match random.u32(..200) {
                0..20 => Command::CreateGroup(agent, group),
                20..120 => Command::RequestRole(agent, group, role),
                120..165 => Command::LeaveRole(agent, group, role),
                165..185 => Command::LeaveGroup(agent, group),
                185..195 => Command::Retire(agent),
                195..198 => Command::DestroyRole(group, role),
                198 => Command::DestroyGroup(group),
                _ => Command::DestroyCommunity(&group.community),
            };
            let result = real.apply(command, &mut told);
            assert_eq!(result, model.apply(command), "seed {seed}: {command:?}");
            created += usize::from(result.is_ok() && matches!(command, Command::CreateGroup(..)));

            let expected: BTreeSet<_> = model.tenures.iter().cloned().collect();
            let holders = real
                .groups()
                .flat_map(|group| group.roles())
                .flat_map(|role| role.holders());
            let by_role: BTreeSet<_> = holders.map(|(_, seat)| seat.clone()).collect();
            let seats = |agent| {
                real.groups_of(agent)
                    .flat_map(move |group| group.seats(agent))
            };
            let by_agent = (1..=agents)
                .map(AgentId)
                .flat_map(seats)
                .map(|(_, seat)| seat.clone());
            for found in [&by_role, &by_agent.collect(), &told.tenures] {
                assert_eq!(found, &expected, "seed {seed}: {command:?}");
            }
            let existing: BTreeSet<_> = expected.iter().map(|(_, role)| &role.group).collect();
            assert_eq!(
                [real.groups().count(), created - told.dissolved],
                [existing.len(); 2]
            );
        }
    }
}
