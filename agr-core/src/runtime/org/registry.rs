//! A kernel's organisation under its lock, and the one way to change it.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use foldhash::HashMap;
use parking_lot::{Mutex, MutexGuard};

use super::{Address, Applicant};
use crate::organization::{Command, Organization, RoleState, Witness};
use crate::runtime::cell::Cell;
use crate::{AgentId, Group, Refusal, Role, aspect};

pub(super) type Gatekeeper = Arc<dyn Fn(&Applicant<'_>) -> bool + Send + Sync>;

pub(in crate::runtime) struct Registry {
    state: Mutex<State>,
    /// Moves before each change. While it stands, senders reuse what they found under the lock.
    version: AtomicU64,
}

pub(in crate::runtime) struct State {
    pub organization: Organization<Address>,
    pub(super) gatekeepers: HashMap<Group, Gatekeeper>,
    random: fastrand::Rng,
}

impl Registry {
    pub fn new(seed: u64) -> Self {
        let state = State {
            organization: Organization::default(),
            gatekeepers: HashMap::default(),
            random: fastrand::Rng::with_seed(seed),
        };
        Self {
            state: Mutex::new(state),
            version: AtomicU64::new(0),
        }
    }

    #[inline]
    pub fn version(&self) -> u64 {
        self.version.load(Acquire)
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Begins a change. Commit its record before this drops: that is what orders records.
    #[inline]
    pub(super) fn change(&self) -> Change<'_> {
        Change {
            state: self.lock(),
            version: &self.version,
            dismissed: Vec::new(),
            _advice: aspect::hold(),
        }
    }
}

impl State {
    /// The addresses of a role's holders.
    #[inline]
    pub fn role(&self, role: &Role) -> Result<&RoleState<Address>, Refusal> {
        self.organization.group(&role.group)?.role(&role.name)
    }

    /// One holder of the role other than `caller`, at random, and how many there were to choose from.
    pub fn pick(&mut self, role: &Role, caller: AgentId) -> Result<(&Address, usize), Refusal> {
        let group = self.organization.group(&role.group)?;
        let holders = group.role(&role.name)?.holders();
        let others = holders.len() - usize::from(group.seat(caller, &role.name).is_some());
        if others == 0 {
            return Err(Refusal::NoRecipientFound);
        }
        // A lone choice draws nothing, so remembering it does not alter later draws.
        let drawn = if others == 1 {
            0
        } else {
            self.random.usize(..others)
        };
        let index = if holders[drawn].0 == caller {
            others
        } else {
            drawn
        };
        Ok((&holders[index].1, others))
    }
}

pub(super) struct Change<'a> {
    pub state: MutexGuard<'a, State>,
    version: &'a AtomicU64,
    /// Gatekeepers are user code, so they drop after the lock above.
    dismissed: Vec<Gatekeeper>,
    /// So is advice.
    _advice: aspect::Hold,
}

impl Change<'_> {
    #[inline]
    pub fn apply(&mut self, caller: &Arc<Cell>, command: Command<'_>) -> Result<(), Refusal> {
        self.version.store(self.version.load(Relaxed) + 1, Release);
        let State {
            organization,
            gatekeepers,
            ..
        } = &mut *self.state;
        organization.apply(
            command,
            &mut Effects {
                caller,
                gatekeepers,
                dismissed: &mut self.dismissed,
            },
        )
    }
}

struct Effects<'a> {
    caller: &'a Arc<Cell>,
    gatekeepers: &'a mut HashMap<Group, Gatekeeper>,
    dismissed: &'a mut Vec<Gatekeeper>,
}

impl Witness<Address> for Effects<'_> {
    fn granted(&mut self, _: AgentId, role: &Arc<Role>, other: Option<&Address>) -> Address {
        Address::new(
            other.map_or(self.caller, Address::cell).clone(),
            role.clone(),
        )
    }

    fn released(&mut self, _: AgentId, _: &Role, address: Address) {
        address.expire();
    }

    fn dissolved(&mut self, group: &Group) {
        self.dismissed.extend(self.gatekeepers.remove(group));
    }
}
