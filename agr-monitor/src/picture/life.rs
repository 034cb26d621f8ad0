//! What a picture needs to know of an agent.

use agr_core::{AgentId, Name, Origin, Outcome, Role};

/// An agent from its entry to its exit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Life {
    /// Its id.
    pub id: AgentId,
    /// Its name.
    pub name: Name,
    /// Its type.
    pub type_name: Option<Name>,
    /// Whether it is internal.
    pub origin: Option<Origin>,
    /// When it was launched, if that was seen.
    pub entered_ns: Option<u64>,
    /// When it left.
    pub left_ns: Option<u64>,
    /// Why.
    pub exit: Option<Outcome>,
    /// The roles that it held, in the order of granting.
    pub roles: Vec<Tenure>,
}

/// One stretch of holding a role.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tenure {
    /// The role.
    pub role: Role,
    /// When it was granted.
    pub since_ns: u64,
    /// When it was released, if it was.
    pub until_ns: Option<u64>,
}
