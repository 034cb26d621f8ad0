//! The results of the groups view.

use std::collections::BTreeMap;

use agr_core::{KernelId, Name, Outcome};
use serde::Serialize;

/// One group's name on one kernel, over all the times that it was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GroupRow {
    /// Its kernel, if the run's groups are on several.
    pub kernel: Option<KernelId>,
    /// Its community.
    pub community: Name,
    /// Its name.
    pub name: Name,
    /// Whether it had a gatekeeper when last made.
    pub secured: bool,
    /// Who manages it now.
    pub manager: Option<Name>,
    /// How many agents hold a role in it now.
    pub members: u64,
    /// What happened to it.
    #[serde(flatten)]
    pub turnover: Turnover,
    /// The requests for all its roles.
    #[serde(flatten)]
    pub verdicts: Verdicts,
    /// Its roles, by name.
    pub roles: Vec<RoleRow>,
}

/// How often a group, and its members, came and went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Turnover {
    /// Times that it was made.
    pub created: u64,
    /// Times that it was destroyed or left empty.
    pub destroyed: u64,
    /// Times that an agent took a first role in it.
    pub entered: u64,
    /// Of `entered`, those by internal agents.
    pub internal: u64,
    /// Of `entered`, those by unknown agents.
    pub unknown: u64,
    /// Times that an agent lost its last role in it.
    pub left: u64,
}

/// How role requests ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Verdicts {
    /// Granted.
    pub accepted: u64,
    /// Refused.
    pub rejected: u64,
    /// Those refused, by code.
    pub rejections: BTreeMap<Outcome, u64>,
}

/// One role of a group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RoleRow {
    /// Its name.
    pub name: Name,
    /// The requests for it.
    #[serde(flatten)]
    pub verdicts: Verdicts,
    /// Who holds it now.
    pub holders: Vec<Name>,
    /// Who held it, and does no more.
    pub former_holders: Vec<Name>,
    /// Who asked for it.
    pub requests: Vec<RoleRequests>,
}

/// One agent's requests for one role that ended alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RoleRequests {
    /// Who asked.
    pub agent: Name,
    /// `ok`, or the code of the refusal.
    pub outcome: Outcome,
    /// How many times.
    pub count: u64,
}
