//! One group: its roles, its members, and the succession of its manager.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::{Key, Witness};
use crate::{AgentId, Group, Name, Refusal, Role};

/// A group that exists.
#[derive(Debug)]
pub struct GroupState<Seat> {
    name: Group,
    roles: Slab<RoleState<Seat>>,
    role_keys: HashMap<Name, Key>,
    members: HashMap<AgentId, Member>,
    /// Members by the turn at which they joined. Those who left are skipped, and swept out in bulk.
    seniority: VecDeque<(u64, AgentId)>,
    turns: u64,
    /// If not, `manager` is a role like any other.
    pub(super) has_succession: bool,
}

/// A role that somebody holds.
#[derive(Debug)]
pub struct RoleState<Seat> {
    name: Arc<Role>,
    holders: Vec<(AgentId, Seat)>,
}

#[derive(Debug)]
struct Member {
    turn: u64,
    /// Where this group stands in the agent's list of groups.
    place: u32,
    /// Oldest first.
    holds: SmallVec<[Hold; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Hold {
    role: Key,
    /// Where the member stands among the role's holders.
    index: u32,
}

impl<Seat> RoleState<Seat> {
    /// Its name.
    pub fn name(&self) -> &Arc<Role> {
        &self.name
    }

    /// Its holders, never none.
    pub fn holders(&self) -> &[(AgentId, Seat)] {
        &self.holders
    }
}

impl<Seat> GroupState<Seat> {
    pub(super) fn new(name: Group) -> Self {
        Self {
            name,
            roles: Slab::new(),
            role_keys: HashMap::default(),
            members: HashMap::default(),
            seniority: VecDeque::new(),
            turns: 0,
            has_succession: true,
        }
    }

    /// Its name.
    pub fn name(&self) -> &Group {
        &self.name
    }

    /// How many agents hold a role in it.
    pub fn member_count(&self) -> usize {
        self.members.len()
    }

    /// The role of that name.
    #[inline]
    pub fn role(&self, role: &str) -> Result<&RoleState<Seat>, Refusal> {
        Ok(&self.roles[self.locate(role)? as usize])
    }

    /// Every role, `manager` included.
    pub fn roles(&self) -> impl Iterator<Item = &RoleState<Seat>> {
        self.roles.iter().map(|(_, role)| role)
    }

    /// An agent's roles here with its seat in each, oldest first; none unless it is a member.
    pub fn seats(&self, agent: AgentId) -> impl Iterator<Item = (&Arc<Role>, &Seat)> {
        self.members
            .get(&agent)
            .into_iter()
            .flat_map(|member| &member.holds)
            .map(|hold| {
                let role = &self.roles[hold.role as usize];
                (&role.name, &role.holders[hold.index as usize].1)
            })
    }

    /// An agent's seat in a role, if it holds it.
    pub fn seat(&self, agent: AgentId, role: &str) -> Option<&Seat> {
        self.seats(agent)
            .find(|(held, _)| held.name == *role)
            .map(|(_, seat)| seat)
    }

    #[inline]
    fn locate(&self, role: &str) -> Result<Key, Refusal> {
        self.role_keys.get(role).copied().ok_or(Refusal::NotRole)
    }

    pub(super) fn set_place(&mut self, agent: AgentId, place: u32) {
        if let Some(member) = self.members.get_mut(&agent) {
            member.place = place;
        }
    }

    /// `enrol` is called for a new member, and gives this group's place in the agent's list.
    pub(super) fn grant(
        &mut self,
        agent: AgentId,
        role: &Name,
        enrol: impl FnOnce() -> u32,
        make_seat: impl FnOnce(&Arc<Role>) -> Seat,
    ) -> Result<(), Refusal> {
        let key = self.open_role(role);
        let member = self.members.entry(agent).or_insert_with(|| {
            self.turns += 1;
            self.seniority.push_back((self.turns, agent));
            Member {
                turn: self.turns,
                place: enrol(),
                holds: SmallVec::new(),
            }
        });
        if member.holds.iter().any(|hold| hold.role == key) {
            return Err(Refusal::RoleAlreadyHandled);
        }
        let role = &mut self.roles[key as usize];
        member.holds.push(Hold {
            role: key,
            index: role.holders.len() as u32,
        });
        role.holders.push((agent, make_seat(&role.name)));
        Ok(())
    }

    fn open_role(&mut self, role: &Name) -> Key {
        self.locate(role).unwrap_or_else(|_| {
            let state = RoleState {
                name: Arc::new(self.name.role(role)),
                holders: Vec::new(),
            };
            let key = self.roles.insert(state) as Key;
            self.role_keys.insert(role.clone(), key);
            key
        })
    }

    /// Gives the member's place if that was its last role.
    pub(super) fn leave_role(
        &mut self,
        agent: AgentId,
        role: &Name,
        witness: &mut impl Witness<Seat>,
    ) -> Result<Option<u32>, Refusal> {
        let left = self.release(agent, self.locate(role)?, witness)?;
        if *role == Name::MANAGER && self.has_succession {
            self.appoint_successor(agent, witness);
        }
        Ok(left)
    }

    /// Gives the member's place.
    pub(super) fn leave(
        &mut self,
        agent: AgentId,
        witness: &mut impl Witness<Seat>,
    ) -> Result<u32, Refusal> {
        let member = self.members.remove(&agent).ok_or(Refusal::NotInGroup)?;
        let mut was_manager = false;
        for hold in member.holds {
            was_manager |= self.roles[hold.role as usize].name.name == Name::MANAGER;
            self.vacate(hold, witness);
        }
        self.sweep_seniority();
        if was_manager && self.has_succession {
            self.appoint_successor(agent, witness);
        }
        Ok(member.place)
    }

    /// Removes one role, or all. Gives those who are members no more, with their places.
    pub(super) fn destroy_roles(
        &mut self,
        only: Option<&Name>,
        witness: &mut impl Witness<Seat>,
    ) -> Vec<(AgentId, u32)> {
        let keys: Vec<Key> = match only {
            Some(role) => self.locate(role).into_iter().collect(),
            None => self.roles.iter().map(|(key, _)| key as Key).collect(),
        };
        let mut leavers = Vec::new();
        for key in keys {
            while let Some(&(agent, _)) = self
                .roles
                .get(key as usize)
                .and_then(|role| role.holders.last())
            {
                let left = self
                    .release(agent, key, witness)
                    .expect("a holder is a member");
                leavers.extend(left.map(|place| (agent, place)));
            }
        }
        leavers
    }

    fn release(
        &mut self,
        agent: AgentId,
        key: Key,
        witness: &mut impl Witness<Seat>,
    ) -> Result<Option<u32>, Refusal> {
        let member = self.members.get_mut(&agent).ok_or(Refusal::NotInGroup)?;
        let held = member.holds.iter().rposition(|hold| hold.role == key);
        let hold = member.holds.remove(held.ok_or(Refusal::RoleNotHandled)?);
        let left = member.holds.is_empty().then_some(member.place);
        if left.is_some() {
            self.members.remove(&agent);
            self.sweep_seniority();
        }
        self.vacate(hold, witness);
        Ok(left)
    }

    /// Takes a holder out of its role, and the role out of the group if it was the last.
    fn vacate(&mut self, hold: Hold, witness: &mut impl Witness<Seat>) {
        let role = &mut self.roles[hold.role as usize];
        let (agent, seat) = role.holders.swap_remove(hold.index as usize);
        witness.released(agent, &role.name, seat);
        if let Some((moved, _)) = role.holders.get(hold.index as usize) {
            let holds = self
                .members
                .get_mut(moved)
                .into_iter()
                .flat_map(|member| &mut member.holds);
            holds
                .filter(|other| other.role == hold.role)
                .for_each(|other| other.index = hold.index);
        } else if role.holders.is_empty() {
            self.role_keys.remove(&role.name.name);
            self.roles.remove(hold.role as usize);
        }
    }

    /// Makes the longest-standing member other than the leaver the manager, if there is one.
    fn appoint_successor(&mut self, leaver: AgentId, witness: &mut impl Witness<Seat>) {
        while self
            .seniority
            .front()
            .is_some_and(|entry| !is_current(&self.members, entry))
        {
            self.seniority.pop_front();
        }
        let mut heirs = self
            .seniority
            .iter()
            .filter(|entry| is_current(&self.members, entry));
        let Some(&(_, heir)) = heirs.find(|(_, agent)| *agent != leaver) else {
            return;
        };
        let key = self.open_role(&Name::MANAGER);
        let other = self.seats(heir).next().map(|(_, seat)| seat);
        let seat = witness.granted(heir, &self.roles[key as usize].name, other);
        self.grant(
            heir,
            &Name::MANAGER,
            || unreachable!("the heir is a member"),
            |_| seat,
        )
        .expect("the role is vacant");
    }

    fn sweep_seniority(&mut self) {
        // The newest member often leaves first; that needs no sweep.
        if self
            .seniority
            .back()
            .is_some_and(|entry| !is_current(&self.members, entry))
        {
            self.seniority.pop_back();
        } else if self.seniority.len() > 2 * self.members.len() + 8 {
            self.seniority
                .retain(|entry| is_current(&self.members, entry));
        }
    }
}

fn is_current(members: &HashMap<AgentId, Member>, (turn, agent): &(u64, AgentId)) -> bool {
    members
        .get(agent)
        .is_some_and(|member| member.turn == *turn)
}
