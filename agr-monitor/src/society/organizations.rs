//! Each kernel's organisation, rebuilt from the commands that the kernel accepted.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use agr_core::organization::{Command, Organization, Witness};
use agr_core::{AgentId, Group, KernelId, Kind, Role};
use foldhash::HashSet;

use super::{Fact, Grant, Society, View, tell, took_effect};
use crate::{Entry, Place};

#[derive(Debug, Default)]
pub(super) struct Organizations {
    kernels: BTreeMap<KernelId, Kernel>,
    /// Kept for its capacity.
    effects: Vec<Effect>,
}

#[derive(Debug, Default)]
struct Kernel {
    organization: Organization<u64>,
    /// Groups whose creation was not seen. They may have members of whom we know nothing.
    found: HashSet<Group>,
}

#[derive(Debug)]
enum Effect {
    Created(Group),
    Granted(AgentId, Arc<Role>, Grant),
    Released(AgentId, Role, u64),
    Dissolved(Group),
}

/// Notes effects, since views may look at the organisation only once a command is complete.
struct Minutes {
    now_ns: u64,
    how: Grant,
    effects: Vec<Effect>,
}

impl Witness<u64> for Minutes {
    fn granted(&mut self, agent: AgentId, role: &Arc<Role>, _: Option<&u64>) -> u64 {
        let effect = Effect::Granted(agent, role.clone(), self.how);
        self.effects.push(effect);
        self.now_ns
    }

    fn released(&mut self, agent: AgentId, role: &Role, since_ns: u64) {
        let effect = Effect::Released(agent, role.clone(), since_ns);
        self.effects.push(effect);
    }

    fn dissolved(&mut self, group: &Group) {
        self.effects.push(Effect::Dissolved(group.clone()));
    }
}

impl Organizations {
    pub fn get(&self, kernel: KernelId) -> Option<&Organization<u64>> {
        Some(&self.kernels.get(&kernel)?.organization)
    }

    pub fn iter(&self) -> impl Iterator<Item = (KernelId, &Organization<u64>)> {
        self.kernels.iter().map(|(id, it)| (*id, &it.organization))
    }
}

impl Kernel {
    fn apply(&mut self, command: Command<'_>, minutes: &mut Minutes) {
        match command {
            Command::CreateGroup(_, group) => {
                // One that we still hold under this name vanished unseen.
                self.run(Command::DestroyGroup(group), minutes);
                minutes.effects.push(Effect::Created(group.clone()));
                minutes.how = Grant::Creation;
                self.run(command, minutes);
            }
            Command::RequestRole(agent, group, role) => {
                minutes.how = Grant::Request;
                if self.organization.group(group).is_err() {
                    self.found.insert(group.clone());
                }
                self.organization.observe_grant(agent, group, role, minutes);
            }
            _ => self.run(command, minutes),
        }
        if !self.found.is_empty() {
            let is_destruction = matches!(
                command,
                Command::DestroyGroup(_) | Command::DestroyCommunity(_)
            );
            minutes.effects.retain(|effect| match effect {
                Effect::Dissolved(group) => !self.found.remove(group) || is_destruction,
                _ => true,
            });
        }
    }

    fn run(&mut self, command: Command<'_>, minutes: &mut Minutes) {
        // A refusal means that records are missing; it changes nothing.
        let _ = self.organization.apply(command, minutes);
    }
}

fn command_of<'a>(entry: &'a Entry<'_>) -> Option<Command<'a>> {
    let (agent, group, role) = (entry.agent, entry.group(), entry.shape.role.as_ref());
    let community = entry.place.map(|place| match &**place {
        Place::Community(community) => community,
        Place::Group(group) => &group.community,
    });
    match entry.shape.kind {
        Kind::Exit => Some(Command::Retire(agent)),
        _ if !took_effect(entry.shape.outcome) => None,
        kind => Command::of(kind, agent, community, group, role),
    }
}

impl Society {
    #[inline(never)]
    pub(super) fn reorganize<V: View + ?Sized>(&mut self, entry: &Entry<'_>, view: &mut V) {
        let Some(command) = command_of(entry) else {
            return;
        };
        let (kernel, by) = (entry.shape.kernel, entry.agent);
        let kernels = &mut self.organizations.kernels;
        let state = match command {
            Command::CreateGroup(..) | Command::RequestRole(..) => {
                Some(kernels.entry(kernel).or_default())
            }
            _ => kernels.get_mut(&kernel),
        };
        let Some(state) = state else { return };
        let mut minutes = Minutes {
            now_ns: self.now_ns,
            how: Grant::Succession,
            effects: mem::take(&mut self.organizations.effects),
        };
        state.apply(command, &mut minutes);
        if state.organization.communities().next().is_none() {
            kernels.remove(&kernel);
        }
        for effect in &minutes.effects {
            if let Effect::Granted(agent, role, _) = effect {
                self.agents.note_joining(*agent, &role.group);
            }
            let fact = match *effect {
                Effect::Created(ref group) => Fact::GroupCreated { kernel, group, by },
                Effect::Dissolved(ref group) => Fact::GroupDissolved { kernel, group, by },
                Effect::Granted(agent, ref role, how) => Fact::RoleGranted {
                    kernel,
                    agent,
                    role,
                    how,
                },
                Effect::Released(agent, ref role, since_ns) => Fact::RoleReleased {
                    kernel,
                    agent,
                    role,
                    since_ns,
                },
            };
            tell!(self, view, fact);
        }
        minutes.effects.clear();
        minutes.effects.shrink_to(64);
        self.organizations.effects = minutes.effects;
    }
}
