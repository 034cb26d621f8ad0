//! An agent's place in a role.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::runtime::cell::Cell;
use crate::{AgentId, Group, Message, Name, Role};

/// One agent's one unbroken tenure of one role. Anyone may hold it.
///
/// It goes stale when the agent gives up the role or dies, or the role is destroyed, and it stays
/// stale if the agent takes the role again. Two addresses are equal if they are the same tenure.
#[derive(Clone)]
pub struct Address(Arc<Tenure>);

struct Tenure {
    cell: Arc<Cell>,
    role: Arc<Role>,
    lasts: AtomicBool,
    is_candidate: bool,
}

impl Address {
    pub(super) fn new(cell: Arc<Cell>, role: Arc<Role>) -> Self {
        Self(Arc::new(Tenure {
            cell,
            role,
            lasts: AtomicBool::new(true),
            is_candidate: false,
        }))
    }

    /// The address from which anyone may write to a group's manager. It lasts as long as its agent.
    pub(in crate::runtime) fn candidate(cell: Arc<Cell>, group: &Group) -> Self {
        let role = Arc::new(group.role(Name::CANDIDATE));
        Self(Arc::new(Tenure {
            cell,
            role,
            lasts: AtomicBool::new(true),
            is_candidate: true,
        }))
    }

    /// Whose address it is, or was.
    #[inline]
    pub fn agent(&self) -> AgentId {
        self.0.cell.id
    }

    /// The role, with its group and community.
    #[inline]
    pub fn role(&self) -> &Role {
        &self.0.role
    }

    #[inline]
    pub(in crate::runtime) fn shared_role(&self) -> &Arc<Role> {
        &self.0.role
    }

    #[inline]
    pub(in crate::runtime) fn cell(&self) -> &Arc<Cell> {
        &self.0.cell
    }

    #[inline]
    pub(in crate::runtime) fn is_valid(&self) -> bool {
        if self.0.is_candidate {
            !self.0.cell.is_gone()
        } else {
            self.0.lasts.load(Acquire)
        }
    }

    pub(super) fn expire(&self) {
        self.0.lasts.store(false, Release);
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        let same_candidate =
            self.0.is_candidate && self.agent() == other.agent() && self.role() == other.role();
        Arc::ptr_eq(&self.0, &other.0) || same_candidate
    }
}

impl Eq for Address {}

impl std::hash::Hash for Address {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.agent(), self.role()).hash(state);
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Address({} as {})", self.agent(), self.role())
    }
}

impl Message for Address {
    fn label(&self) -> &'static str {
        "Address"
    }
}
