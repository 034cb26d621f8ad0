//! From what a sender names to a mailbox, and to the role that it sends under.

use std::borrow::Cow;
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
            Self::Reply(mail) => Some(&mail.stamp.sender),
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
pub(super) struct Route<'a> {
    pub receiver: Cow<'a, Arc<Cell>>,
    pub stamp: &'a Arc<Stamp>,
    /// As the organisation keeps it, so that a monitor recognises its names.
    pub role: Option<&'a Role>,
    pub via: Via,
}

/// What a sender has worked out under the organisation's lock, good until the organisation changes.
#[derive(Default)]
pub(in crate::runtime) struct Routes {
    known: Vec<Known>,
}

/// The way to one role, or with no role the way to any handle.
pub(super) struct Known {
    pub role: Option<Arc<Role>>,
    pub stamp: Arc<Stamp>,
    /// The role's holders other than the sender; empty until they are needed.
    pub holders: Vec<Arc<Cell>>,
    sender_role: Option<Name>,
    version: u64,
}

/// How many roles a sender remembers the way to.
const KNOWN_ROUTES: usize = 8;

impl Routes {
    /// Makes MaDKit's checks, in its order.
    #[inline]
    pub(super) fn reach_one<'a>(
        &'a mut self,
        sender: &Caller,
        target: Target<'a>,
        sender_role: Option<&Name>,
    ) -> Result<Route<'a>, Refusal> {
        let (index, receiver, via) = match target {
            Target::Role(role) => self.reach_any(sender, role, sender_role)?,
            Target::Address(address) => self.reach_address(sender, address, sender_role)?,
            Target::Agent(agent) => self.reach_agent(sender, &agent.0)?,
            Target::Reply(mail) => match mail.sender_address() {
                Some(address) => self.reach_address(sender, address, sender_role)?,
                None if mail.stamp.sender.is_host() && !mail.is_request => {
                    return Err(Refusal::CantReply);
                }
                None => self.reach_agent(sender, &mail.stamp.sender)?,
            },
        };
        let known = &self.known[index];
        let receiver = receiver.unwrap_or_else(|| Cow::Borrowed(&known.holders[0]));
        Ok(Route {
            receiver,
            stamp: &known.stamp,
            role: known.role.as_deref(),
            via,
        })
    }

    /// The way to every holder other than the sender.
    pub(super) fn reach_all(
        &mut self,
        sender: &Caller,
        role: &Role,
        sender_role: Option<&Name>,
    ) -> Result<&mut Known, Refusal> {
        if let Some(index) = self
            .find(sender, Some(role), sender_role)
            .filter(|&index| !self.known[index].holders.is_empty())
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
        self.known[index].holders = holders;
        Ok(&mut self.known[index])
    }

    #[inline]
    fn reach_agent<'a>(
        &mut self,
        sender: &Caller,
        agent: &'a Arc<Cell>,
    ) -> Result<Found<'a>, Refusal> {
        if agent.is_gone() || !agent.shares_kernel_with(&sender.cell) {
            return Err(Refusal::InvalidAgentAddress);
        }
        let index = self.position(None, None).unwrap_or_else(|| {
            let stamp = Stamp {
                sender: sender.cell.clone(),
                sender_address: None,
                receiver_role: None,
            };
            self.remember(Known {
                role: None,
                stamp: Arc::new(stamp),
                holders: Vec::new(),
                sender_role: None,
                version: 0,
            })
        });
        Ok((index, Some(Cow::Borrowed(agent)), Via::Agent))
    }

    #[inline]
    fn reach_address<'a>(
        &mut self,
        sender: &Caller,
        address: &'a Address,
        sender_role: Option<&Name>,
    ) -> Result<Found<'a>, Refusal> {
        let is_valid = || address.is_valid() && address.cell().shares_kernel_with(&sender.cell);
        let index = match self.find(sender, Some(address.role()), sender_role) {
            Some(index) if is_valid() => index,
            // A refusal too is decided under the lock, so that its record follows that of its reason.
            _ => {
                let state = sender.cell.kernel.registry.lock();
                if !is_valid() {
                    return Err(Refusal::InvalidAgentAddress);
                }
                self.learn(sender, &state, address.shared_role(), sender_role)?
            }
        };
        Ok((index, Some(Cow::Borrowed(address.cell())), Via::Address))
    }

    #[inline]
    fn reach_any(
        &mut self,
        sender: &Caller,
        role: &Role,
        sender_role: Option<&Name>,
    ) -> Result<Found<'static>, Refusal> {
        match self.find(sender, Some(role), sender_role) {
            Some(index) if self.known[index].holders.len() == 1 => Ok((index, None, Via::Role)),
            _ => self.pick(sender, role, sender_role),
        }
    }

    fn pick(
        &mut self,
        sender: &Caller,
        role: &Role,
        sender_role: Option<&Name>,
    ) -> Result<Found<'static>, Refusal> {
        let mut state = sender.cell.kernel.registry.lock();
        let (address, choices) = state.pick(role, sender.id())?;
        let receiver = address.cell().clone();
        let index = match self.find(sender, Some(role), sender_role) {
            Some(index) => index,
            None => self.learn(sender, &state, state.role(role)?.name(), sender_role)?,
        };
        if choices > 1 {
            return Ok((index, Some(Cow::Owned(receiver)), Via::AnyOf));
        }
        self.known[index].holders.clear();
        self.known[index].holders.push(receiver);
        Ok((index, None, Via::Role))
    }

    #[inline]
    fn position(&self, role: Option<&Role>, sender_role: Option<&Name>) -> Option<usize> {
        self.known.iter().position(|known| {
            let same_role = match (known.role.as_deref(), role) {
                (Some(known), Some(role)) => {
                    std::ptr::eq(known, role)
                        || (known.name == role.name && known.group == role.group)
                }
                (known, role) => known.is_none() && role.is_none(),
            };
            same_role && known.sender_role.as_ref() == sender_role
        })
    }

    #[inline]
    fn find(
        &self,
        sender: &Caller,
        role: Option<&Role>,
        sender_role: Option<&Name>,
    ) -> Option<usize> {
        self.position(role, sender_role)
            .filter(|&index| self.known[index].version == sender.cell.kernel.registry.version())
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
        let version = sender.cell.kernel.registry.version();
        if let Some(index) = self.position(Some(role), sender_role) {
            let known = &mut self.known[index];
            if known.stamp.sender_address == sender_address {
                known.version = version;
                known.holders.clear();
                return Ok(index);
            }
            self.known.remove(index);
        }
        let stamp = Stamp {
            sender: sender.cell.clone(),
            sender_address,
            receiver_role: Some(role.name.clone()),
        };
        let (role, sender_role) = (Some(role.clone()), sender_role.cloned());
        Ok(self.remember(Known {
            role,
            stamp: Arc::new(stamp),
            holders: Vec::new(),
            sender_role,
            version,
        }))
    }

    fn remember(&mut self, known: Known) -> usize {
        if self.known.len() == KNOWN_ROUTES {
            self.known.remove(0);
        }
        self.known.reserve_exact(1);
        self.known.push(known);
        self.known.len() - 1
    }
}

/// The known route, the receiver unless it is that route's only holder, and how it was chosen.
type Found<'a> = (usize, Option<Cow<'a, Arc<Cell>>>, Via);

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
