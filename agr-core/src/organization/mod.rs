//! The rules of communities, groups and roles, as a pure state machine.
//!
//! The kernel applies each command to decide it; the monitor applies the accepted ones again to
//! know who held what. Nothing exists empty: a role goes with its last holder, a group with its last
//! role, a community with its last group. Joining, leaving and picking a holder take constant time.

mod group;

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use slab::Slab;
use smallvec::SmallVec;

pub use group::{GroupState, RoleState};

use crate::{AgentId, Group, Kind, Name, Refusal, Role};

/// A change that someone asks of the organisation.
#[derive(Clone, Copy, Debug)]
pub enum Command<'a> {
    /// Creates the group, with the agent as its manager.
    CreateGroup(AgentId, &'a Group),
    /// Gives the agent the role.
    RequestRole(AgentId, &'a Group, &'a Name),
    /// Takes the role from the agent.
    LeaveRole(AgentId, &'a Group, &'a Name),
    /// Takes all its roles in the group from the agent.
    LeaveGroup(AgentId, &'a Group),
    /// Takes all its roles everywhere from the agent.
    Retire(AgentId),
    /// Takes the role from all its holders. No manager succeeds one removed so.
    DestroyRole(&'a Group, &'a Name),
    /// Removes the group with all its roles.
    DestroyGroup(&'a Group),
    /// Removes the community with all its groups.
    DestroyCommunity(&'a Name),
}

impl<'a> Command<'a> {
    /// The command that a record of `kind` stands for, if it names all that the command needs.
    #[inline]
    pub fn of(
        kind: Kind,
        agent: AgentId,
        community: Option<&'a Name>,
        group: Option<&'a Group>,
        role: Option<&'a Name>,
    ) -> Option<Self> {
        Some(match kind {
            Kind::CreateGroup => Self::CreateGroup(agent, group?),
            Kind::RequestRole => Self::RequestRole(agent, group?, role?),
            Kind::LeaveRole => Self::LeaveRole(agent, group?, role?),
            Kind::LeaveGroup => Self::LeaveGroup(agent, group?),
            Kind::Retire => Self::Retire(agent),
            Kind::DestroyRole => Self::DestroyRole(group?, role?),
            Kind::DestroyGroup => Self::DestroyGroup(group?),
            Kind::DestroyCommunity => Self::DestroyCommunity(community?),
            _ => return None,
        })
    }

    /// The community that it names.
    #[inline]
    pub fn community(self) -> Option<&'a Name> {
        match self {
            Self::DestroyCommunity(community) => Some(community),
            _ => self.group().map(|group| &group.community),
        }
    }

    /// The group that it names.
    #[inline]
    pub fn group(self) -> Option<&'a Group> {
        match self {
            Self::CreateGroup(_, group)
            | Self::RequestRole(_, group, _)
            | Self::LeaveRole(_, group, _)
            | Self::LeaveGroup(_, group)
            | Self::DestroyRole(group, _)
            | Self::DestroyGroup(group) => Some(group),
            Self::Retire(_) | Self::DestroyCommunity(_) => None,
        }
    }

    /// The role that it names.
    #[inline]
    pub fn role(self) -> Option<&'a Name> {
        match self {
            Self::RequestRole(_, _, role)
            | Self::LeaveRole(_, _, role)
            | Self::DestroyRole(_, role) => Some(role),
            _ => None,
        }
    }
}

/// Is told each effect of a command, and makes the `Seat` that is kept for each tenure of a role.
pub trait Witness<Seat> {
    /// `agent` now holds `role`. If it succeeds a manager, `other` is a seat that it has already.
    fn granted(&mut self, agent: AgentId, role: &Arc<Role>, other: Option<&Seat>) -> Seat;
    /// `agent`'s tenure of `role` is over.
    fn released(&mut self, agent: AgentId, role: &Role, seat: Seat);
    /// The group is gone, destroyed or left empty.
    fn dissolved(&mut self, group: &Group);
}

/// Who holds which role. The order of everything in it follows from the commands alone.
#[derive(Debug)]
pub struct Organization<Seat> {
    groups: Slab<GroupState<Seat>>,
    communities: HashMap<Name, IndexMap<Name, Key, RandomState>>,
    /// Each agent's groups. A member knows its place here, so that leaving needs no search.
    memberships: HashMap<AgentId, SmallVec<[Key; 4]>>,
}

/// An index into a slab, small because each member stores some.
type Key = u32;

impl<Seat> Default for Organization<Seat> {
    fn default() -> Self {
        Self {
            groups: Slab::new(),
            communities: HashMap::default(),
            memberships: HashMap::default(),
        }
    }
}

impl<Seat> Organization<Seat> {
    /// Carries out a command, or changes nothing and says why not.
    #[inline]
    pub fn apply(
        &mut self,
        command: Command<'_>,
        witness: &mut impl Witness<Seat>,
    ) -> Result<(), Refusal> {
        match command {
            Command::CreateGroup(agent, group) => self.create_group(agent, group, witness)?,
            Command::RequestRole(agent, group, role) => {
                self.request_role(agent, group, role, witness)?
            }
            Command::LeaveRole(agent, group, role) => {
                let key = self.locate(group)?;
                let left = self.groups[key as usize].leave_role(agent, role, witness)?;
                self.tidy(key, left.map(|place| (agent, place)), witness);
            }
            Command::LeaveGroup(agent, group) => {
                self.leave_group(agent, self.locate(group)?, witness)?
            }
            Command::Retire(agent) => {
                while let Some(&key) = self.memberships.get(&agent).and_then(|keys| keys.last()) {
                    self.leave_group(agent, key, witness)?;
                }
            }
            Command::DestroyRole(group, role) => {
                let key = self.locate(group)?;
                self.groups[key as usize].role(role)?;
                self.destroy_roles(key, Some(role), witness);
            }
            Command::DestroyGroup(group) => self.destroy_roles(self.locate(group)?, None, witness),
            Command::DestroyCommunity(community) => {
                let groups = self
                    .communities
                    .get(community)
                    .ok_or(Refusal::NotCommunity)?;
                for key in groups.values().copied().collect::<Vec<_>>() {
                    self.destroy_roles(key, None, witness);
                }
            }
        }
        Ok(())
    }

    /// Notes that `agent` was given a role, by whatever rules. No role is reserved; a group that
    /// did not exist comes to, with no manager and no succession.
    pub fn observe_grant(
        &mut self,
        agent: AgentId,
        group: &Group,
        role: &Name,
        witness: &mut impl Witness<Seat>,
    ) {
        let key = self.locate(group).unwrap_or_else(|_| {
            let key = self.insert_group(group);
            self.groups[key as usize].has_succession = false;
            key
        });
        // A group whose manager is asked for does not follow our rules.
        self.groups[key as usize].has_succession &= *role != Name::MANAGER;
        // It can only hold the role already.
        let _ = self.seat(agent, key, role, witness);
    }

    /// The group of that name.
    #[inline]
    pub fn group(&self, group: &Group) -> Result<&GroupState<Seat>, Refusal> {
        Ok(&self.groups[self.locate(group)? as usize])
    }

    /// Every group.
    pub fn groups(&self) -> impl Iterator<Item = &GroupState<Seat>> {
        self.groups.iter().map(|(_, group)| group)
    }

    /// The groups of a community; none if there is no such community.
    pub fn groups_in(&self, community: &str) -> impl Iterator<Item = &GroupState<Seat>> {
        let keys = self
            .communities
            .get(community)
            .into_iter()
            .flat_map(IndexMap::values);
        keys.map(|&key| &self.groups[key as usize])
    }

    /// The groups in which an agent holds a role.
    pub fn groups_of(&self, agent: AgentId) -> impl Iterator<Item = &GroupState<Seat>> {
        self.memberships
            .get(&agent)
            .into_iter()
            .flatten()
            .map(|&key| &self.groups[key as usize])
    }

    /// The names of all communities, in no order.
    pub fn communities(&self) -> impl Iterator<Item = &Name> {
        self.communities.keys()
    }

    #[inline]
    fn locate(&self, group: &Group) -> Result<Key, Refusal> {
        let groups = self
            .communities
            .get(&group.community)
            .ok_or(Refusal::NotCommunity)?;
        groups.get(&group.name).copied().ok_or(Refusal::NotGroup)
    }

    fn create_group(
        &mut self,
        agent: AgentId,
        group: &Group,
        witness: &mut impl Witness<Seat>,
    ) -> Result<(), Refusal> {
        if self.locate(group).is_ok() {
            return Err(Refusal::AlreadyGroup);
        }
        let key = self.insert_group(group);
        self.seat(agent, key, &Name::MANAGER, witness)
    }

    fn insert_group(&mut self, group: &Group) -> Key {
        let key = self.groups.insert(GroupState::new(group.clone())) as Key;
        self.communities
            .entry(group.community.clone())
            .or_default()
            .insert(group.name.clone(), key);
        key
    }

    fn request_role(
        &mut self,
        agent: AgentId,
        group: &Group,
        role: &Name,
        witness: &mut impl Witness<Seat>,
    ) -> Result<(), Refusal> {
        let key = self.locate(group)?;
        let reserved = *role == Name::MANAGER || *role == Name::CANDIDATE;
        if reserved && self.groups[key as usize].seat(agent, role).is_none() {
            return Err(Refusal::AccessDenied);
        }
        self.seat(agent, key, role, witness)
    }

    fn seat(
        &mut self,
        agent: AgentId,
        key: Key,
        role: &Name,
        witness: &mut impl Witness<Seat>,
    ) -> Result<(), Refusal> {
        let enrol = || {
            let keys = self.memberships.entry(agent).or_default();
            keys.push(key);
            keys.len() as u32 - 1
        };
        self.groups[key as usize].grant(agent, role, enrol, |role| {
            witness.granted(agent, role, None)
        })
    }

    fn leave_group(
        &mut self,
        agent: AgentId,
        key: Key,
        witness: &mut impl Witness<Seat>,
    ) -> Result<(), Refusal> {
        let place = self.groups[key as usize].leave(agent, witness)?;
        self.tidy(key, Some((agent, place)), witness);
        Ok(())
    }

    /// Removes one role of a group, or all.
    fn destroy_roles(&mut self, key: Key, only: Option<&Name>, witness: &mut impl Witness<Seat>) {
        let leavers = self.groups[key as usize].destroy_roles(only, witness);
        self.tidy(key, leavers, witness);
    }

    /// Forgets the memberships that have ended, and the group if it is empty now.
    fn tidy(
        &mut self,
        key: Key,
        leavers: impl IntoIterator<Item = (AgentId, u32)>,
        witness: &mut impl Witness<Seat>,
    ) {
        for (agent, place) in leavers {
            let Some(keys) = self.memberships.get_mut(&agent) else {
                continue;
            };
            keys.swap_remove(place as usize);
            if let Some(&moved) = keys.get(place as usize) {
                self.groups[moved as usize].set_place(agent, place);
            } else if keys.is_empty() {
                self.memberships.remove(&agent);
            }
        }
        if self.groups[key as usize].member_count() == 0 {
            let gone = self.groups.remove(key as usize);
            let group = gone.name();
            if let Some(groups) = self.communities.get_mut(&group.community) {
                groups.swap_remove(&group.name);
                if groups.is_empty() {
                    self.communities.remove(&group.community);
                }
            }
            witness.dissolved(group);
        }
    }
}
