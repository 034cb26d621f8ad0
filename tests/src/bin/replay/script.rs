//! A script file: one JSON object a line.

use std::path::Path;

use agr_core::{Group, Role};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Script {
    pub id: String,
    pub steps: Vec<Step>,
}

#[derive(Deserialize)]
pub struct Step {
    pub agent: String,
    pub expect: Value,
    #[serde(flatten)]
    pub op: Op,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Op {
    Launch {
        target: String,
        #[serde(default)]
        crash: bool,
    },
    Kill {
        target: String,
    },
    CreateGroup {
        #[serde(flatten)]
        at: InGroup,
        key: Option<String>,
    },
    CreateGroupIfAbsent {
        #[serde(flatten)]
        at: InGroup,
        key: Option<String>,
    },
    RequestRole {
        #[serde(flatten)]
        at: InRole,
        key: Option<String>,
    },
    LeaveRole(InRole),
    LeaveGroup(InGroup),
    DestroyRole(InRole),
    DestroyGroup(InGroup),
    DestroyCommunity {
        community: String,
    },
    Communities,
    Groups {
        community: String,
    },
    Roles(InGroup),
    MyGroups {
        community: String,
    },
    MyRoles(InGroup),
    AgentsWithRole {
        #[serde(flatten)]
        at: InRole,
        include_self: bool,
    },
    IsCommunity {
        community: String,
    },
    IsGroup(InGroup),
    IsRole(InRole),
    HasRole(InRole),
    TakeAddress {
        #[serde(flatten)]
        at: InRole,
        holder: String,
        slot: String,
    },
    CheckAddress {
        slot: String,
    },
    SendToAddress {
        slot: String,
        sender_role: Option<String>,
        tag: i64,
    },
    SendToRole {
        #[serde(flatten)]
        at: InRole,
        sender_role: Option<String>,
        tag: i64,
    },
    Broadcast {
        #[serde(flatten)]
        at: InRole,
        sender_role: Option<String>,
        tag: i64,
    },
    Reply {
        to_tag: Option<i64>,
        sender_role: Option<String>,
        tag: i64,
    },
    NextMessage,
    PurgeMailbox,
}

#[derive(Clone, Debug, Deserialize)]
pub struct InGroup {
    community: String,
    group: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct InRole {
    #[serde(flatten)]
    at: InGroup,
    role: String,
}

impl InGroup {
    pub fn group(&self) -> Group {
        Group::named(&self.community, &self.group)
    }
}

impl InRole {
    pub fn role(&self) -> Role {
        self.at.group().role(&self.role)
    }
}

pub fn read(path: &Path) -> Result<Vec<Script>, String> {
    let failure = |error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
    let text = std::fs::read_to_string(path).map_err(|error| failure(&error))?;
    let scripts =
        serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
    let scripts: Vec<Script> = scripts
        .collect::<Result<_, _>>()
        .map_err(|error| failure(&error))?;
    if scripts.is_empty() {
        Err(failure(&"it holds no script"))
    } else {
        Ok(scripts)
    }
}
