//! From what a sender names to a mailbox, and to the role that it sends under.

use std::sync::Arc;

use super::Mail;
use super::envelope::Stamp;
use crate::runtime::cell::Cell;
use crate::runtime::org::State;
use crate::{Address, AgentHandle, Caller, Name, Refusal, Role, Via};

/// Whom a message is for, and optionally the role to send it under.
///
/// A reference to any [`Recipient`] converts into it; `sent_as` on the recipient adds the role.
pub struct To<'a, R> {
    pub(super) recipient: &'a R,
    pub(super) sender_role: Option<Name>,
}

impl<'a, R: Recipient> From<&'a R> for To<'a, R> {
    #[inline]
    fn from(recipient: &'a R) -> Self {
        Self {
            recipient,
            sender_role: None,
        }
    }
}

/// What a message can be sent to.
///
/// | Recipient | The message goes to |
/// |---|---|
/// | [`Address`] | that agent, in that role; it may be the sender |
/// | [`Role`] | one holder other than the sender, at random |
/// | [`AgentHandle`] | that agent, outside any group |
/// | [`Mail`] | its sender, as a reply in its conversation |
pub trait Recipient: Sync {
    #[doc(hidden)]
    fn target(&self) -> Target<'_>;
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Agent(&'a AgentHandle),
    Address(&'a Address),
    Role(&'a Role),
    Reply(&'a Mail),
}

macro_rules! recipients {
    ($($type:ty => $variant:ident $(, $sent_as:ident)?;)*) => {$(
        impl Recipient for $type {
            #[inline]
            fn target(&self) -> Target<'_> {
                Target::$variant(self)
            }
        }

        $(impl $type {
            /// This recipient, with the role to send under. Without one, the kernel takes the
            /// receiver's role if the sender holds it, else the sender's oldest role in that group
            /// (`manager` last), else `candidate` if the receiver is the manager.
            #[inline]
            pub fn $sent_as(&self, sender_role: impl Into<Name>) -> To<'_, Self> {
                To { recipient: self, sender_role: Some(sender_role.into()) }
            }
        })?
    )*};
}

recipients! {
    AgentHandle => Agent;
    Address => Address, sent_as;
    Role => Role, sent_as;
    Mail => Reply, sent_as;
}

impl<'a> Target<'a> {
    /// The role addressed, whether or not a message can get there.
    #[inline]
    pub(super) fn role(self) -> Option<&'a Role> {
        match self {
            Self::Agent(_) => None,
            Self::Address(address) => Some(address.role()),
            Self::Role(role) => Some(role),
            Self::Reply(mail) => mail.sender_address().map(Address::role),
        }
    }

    /// The agent addressed, unless that is for the kernel to choose.
    #[inline]
    pub(super) fn cell(self) -> Option<&'a Arc<Cell>> {
        match self {
            Self::Agent(agent) => Some(&agent.0),
            Self::Address(address) => Some(address.cell()),
            Self::Role(_) => None,
            Self::Reply(mail) => Some(&mail.stamp().sender),
        }
    }

    #[inline]
    pub(super) fn via(self) -> Via {
        match (self, self.role()) {
            (Self::Role(_), _) => Via::Role,
            (_, Some(_)) => Via::Address,
            (_, None) => Via::Agent,
        }
    }
}

/// The way to one mailbox.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub receiver: &'a Arc<Cell>,
    pub known: &'a Known,
    pub via: Via,
}

/// What a sender has worked out under the organisation's lock, good until the organisation changes.
#[derive(Default)]
pub(in crate::runtime) struct Routes {
    known: Vec<Known>,
}

/// The way to one role, or with no role the way to any handle.
pub(super) struct Known {
    /// As the organisation keeps it, so that a monitor recognises its names.
    pub role: Option<Arc<Role>>,
    pub stamp: Arc<Stamp>,
    /// The role's holders other than the sender, or the one last picked among them.
    pub holders: Vec<Arc<Cell>>,
    pub has_all_holders: bool,
    sender_role: Option<Name>,
    version: u64,
}

/// How many roles a sender remembers the way to.
const KNOWN_ROUTES: usize = 8;

impl Routes {
    /// Makes MaDKit's checks, in its order.
    #[inline(always)]
    pub(super) fn reach_one<'a>(
        &'a mut self,
        sender: &Caller,
        target: Target<'a>,
        sender_role: Option<&Name>,
    ) -> Result<Route<'a>, Refusal> {
        match target {
            Target::Role(role) => self.reach_any(sender, role, sender_role),
            Target::Address(address) => self.reach_address(sender, address, sender_role),
            Target::Agent(agent) => self.reach_agent(sender, &agent.0),
            Target::Reply(mail) => match mail.sender_address() {
                Some(address) => self.reach_address(sender, address, sender_role),
                None if mail.stamp().sender.is_host() && !mail.is_request() => {
                    Err(Refusal::CantReply)
                }
                None => self.reach_agent(sender, &mail.stamp().sender),
            },
        }
    }

    /// The way to every holder other than the sender.
    pub(super) fn reach_all(
        &mut self,
        sender: &Caller,
        role: &Role,
        sender_role: Option<&Name>,
    ) -> Result<&mut Known, Refusal> {
        if let Some(index) = self.find(sender, role, sender_role)
            && self.known[index].has_all_holders
        {
            return Ok(&mut self.known[index]);
        }
        let state = sender.cell.kernel.registry.lock();
        let role = state.role(role)?;
        let holders: Vec<_> = sender
            .others(role)
            .map(|address| address.cell().clone())
            .collect();
        if holders.is_empty() {
            return Err(Refusal::NoRecipientFound);
        }
        let index = self.learn(sender, &state, role.name(), sender_role)?;
        let known = &mut self.known[index];
        (known.holders, known.has_all_holders) = (holders, true);
        Ok(known)
    }

    #[inline(always)]
    fn reach_agent<'a>(
        &'a mut self,
        sender: &Caller,
        agent: &'a Arc<Cell>,
    ) -> Result<Route<'a>, Refusal> {
        if agent.is_gone() || !agent.shares_kernel_with(&sender.cell) {
            return Err(Refusal::InvalidAgentAddress);
        }
        let index = self.known.iter().position(|known| known.role.is_none());
        let index = index.unwrap_or_else(|| self.remember(sender, None, None, None));
        Ok(Route {
            receiver: agent,
            known: &self.known[index],
            via: Via::Agent,
        })
    }

    #[inline(always)]
    fn reach_address<'a>(
        &'a mut self,
        sender: &Caller,
        address: &'a Address,
        sender_role: Option<&Name>,
    ) -> Result<Route<'a>, Refusal> {
        // The very same role, so it is of this kernel too.
        let is_its_role = |known: &Known| {
            known
                .role
                .as_ref()
                .is_some_and(|role| Arc::ptr_eq(role, address.shared_role()))
        };
        let index = match self
            .known
            .iter()
            .position(|known| is_its_role(known) && known.serves(sender, sender_role))
        {
            Some(index) if address.is_valid() => index,
            _ => self.check_address(sender, address, sender_role)?,
        };
        Ok(Route {
            receiver: address.cell(),
            known: &self.known[index],
            via: Via::Address,
        })
    }

    /// A refusal too is decided under the lock, so that its record follows that of its reason.
    #[inline(never)]
    fn check_address(
        &mut self,
        sender: &Caller,
        address: &Address,
        sender_role: Option<&Name>,
    ) -> Result<usize, Refusal> {
        let state = sender.cell.kernel.registry.lock();
        if !address.is_valid() || !address.cell().shares_kernel_with(&sender.cell) {
            return Err(Refusal::InvalidAgentAddress);
        }
        self.learn(sender, &state, address.shared_role(), sender_role)
    }

    #[inline(always)]
    fn reach_any(
        &mut self,
        sender: &Caller,
        role: &Role,
        sender_role: Option<&Name>,
    ) -> Result<Route<'_>, Refusal> {
        let found = self.find(sender, role, sender_role);
        let is_lone = |known: &Known| known.has_all_holders && known.holders.len() == 1;
        let index = match found {
            Some(index) if is_lone(&self.known[index]) => index,
            _ => self.pick(sender, role, sender_role)?,
        };
        let known = &self.known[index];
        let via = if known.has_all_holders {
            Via::Role
        } else {
            Via::AnyOf
        };
        Ok(Route {
            receiver: &known.holders[0],
            known,
            via,
        })
    }

    #[inline(never)]
    fn pick(
        &mut self,
        sender: &Caller,
        role: &Role,
        sender_role: Option<&Name>,
    ) -> Result<usize, Refusal> {
        let mut state = sender.cell.kernel.registry.lock();
        let (address, choices) = state.pick(role, sender.id())?;
        let receiver = address.cell().clone();
        let index = match self.find(sender, role, sender_role) {
            Some(index) => index,
            None => self.learn(sender, &state, state.role(role)?.name(), sender_role)?,
        };
        let known = &mut self.known[index];
        known.holders.clear();
        known.holders.push(receiver);
        known.has_all_holders = choices == 1;
        Ok(index)
    }

    #[inline]
    fn find(&self, sender: &Caller, role: &Role, sender_role: Option<&Name>) -> Option<usize> {
        self.known
            .iter()
            .position(|known| known.leads_to(role) && known.serves(sender, sender_role))
    }

    /// Works out the way to a role. If it is as it was, the stamp is kept and nothing is allocated.
    fn learn(
        &mut self,
        sender: &Caller,
        state: &State,
        role: &Arc<Role>,
        sender_role: Option<&Name>,
    ) -> Result<usize, Refusal> {
        let sender_address = address_in_group(sender, state, role, sender_role)?;
        let is_it =
            |known: &Known| known.leads_to(role) && known.sender_role.as_ref() == sender_role;
        if let Some(index) = self.known.iter().position(is_it) {
            let known = &mut self.known[index];
            if known.stamp.sender_address == sender_address {
                known.version = sender.cell.kernel.registry.version();
                known.role = Some(role.clone());
                known.holders.clear();
                known.has_all_holders = false;
                return Ok(index);
            }
            self.known.remove(index);
        }
        Ok(self.remember(sender, sender_address, Some(role), sender_role))
    }

    #[cold]
    fn remember(
        &mut self,
        sender: &Caller,
        sender_address: Option<Address>,
        role: Option<&Arc<Role>>,
        sender_role: Option<&Name>,
    ) -> usize {
        if self.known.len() == KNOWN_ROUTES {
            self.known.remove(0);
        }
        let stamp = Stamp {
            sender: sender.cell.clone(),
            sender_address,
            receiver_role: role.map(|role| role.name.clone()),
        };
        self.known.reserve_exact(1);
        self.known.push(Known {
            role: role.cloned(),
            stamp: Arc::new(stamp),
            holders: Vec::new(),
            has_all_holders: false,
            sender_role: sender_role.cloned(),
            version: sender.cell.kernel.registry.version(),
        });
        self.known.len() - 1
    }
}

impl Known {
    #[inline]
    fn leads_to(&self, role: &Role) -> bool {
        self.role
            .as_deref()
            .is_some_and(|known| known.name == role.name && known.group == role.group)
    }

    #[inline(always)]
    fn serves(&self, sender: &Caller, sender_role: Option<&Name>) -> bool {
        self.sender_role.as_ref() == sender_role
            && self.version == sender.cell.kernel.registry.version()
    }
}

/// The address that a message to `receiver` comes from. The host has none, and needs none.
fn address_in_group(
    sender: &Caller,
    state: &State,
    receiver: &Role,
    asked: Option<&Name>,
) -> Result<Option<Address>, Refusal> {
    if sender.cell.is_host() {
        return Ok(None);
    }
    // Whoever answers a candidate follows the rules for writing to the manager.
    let to_manager = receiver.name == Name::MANAGER || receiver.name == Name::CANDIDATE;
    let receiver_role = if to_manager {
        &Name::MANAGER
    } else {
        &receiver.name
    };
    let group = state.organization.group(&receiver.group).ok();
    let seats = || group.into_iter().flat_map(|group| group.seats(sender.id()));
    let holding = |role: &Name| seats().find(|(held, _)| held.name == *role);
    let seat = match asked {
        Some(role) => holding(role),
        None => holding(receiver_role)
            .or_else(|| seats().min_by_key(|(held, _)| held.name == Name::MANAGER)),
    };
    match seat {
        Some((_, address)) => Ok(Some(address.clone())),
        None if to_manager && asked.is_none_or(|role| *role == Name::CANDIDATE) => Ok(Some(
            Address::candidate(sender.cell.clone(), &receiver.group),
        )),
        None if seats().next().is_none() => Err(Refusal::NotInGroup),
        None => Err(Refusal::RoleNotHandled),
    }
}
