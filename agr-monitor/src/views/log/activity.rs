//! What the log remembers of a living agent between its lines.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry::Occupied;

use agr_core::{Kind, MessageId, Name, Outcome};
use foldhash::HashMap;

use super::LogLine;
use crate::Entry;

const ROLES_SHOWN: usize = 16;

/// What the two records of one call share: kind, function, file and line.
type Site = (Kind, Option<Name>, Option<Name>, Option<u32>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Activity {
    /// In how many groups it holds each role.
    held: BTreeMap<Name, u64>,
    /// The receipt of the message that it is handling.
    handling: Option<LogLine>,
    running: HashMap<Site, Calls>,
}

#[derive(Clone, Debug, Default)]
struct Calls {
    count: u64,
    /// Unset once two overlap: nothing says which of them ends first.
    since_ns: Option<u64>,
    /// How many began after each message, and in what capacity.
    begun: HashMap<MessageId, (u64, Capacity)>,
}

/// The roles in which something was done.
#[derive(Clone, Debug)]
struct Capacity {
    roles: Vec<Name>,
    community: Option<Name>,
    group: Option<Name>,
}

fn site_of(entry: &Entry<'_>) -> Site {
    let shape = entry.shape;
    (
        shape.kind,
        shape.function.clone(),
        shape.file.clone(),
        shape.line,
    )
}

impl Activity {
    pub fn grant(&mut self, role: &Name) {
        *self.held.entry(role.clone()).or_default() += 1;
    }

    pub fn release(&mut self, role: &Name) {
        if let Some(groups @ 2..) = self.held.remove(role) {
            self.held.insert(role.clone(), groups - 1);
        }
    }

    pub fn handle(&mut self, receipt: Option<&LogLine>) {
        self.handling = receipt.cloned();
    }

    pub fn lose_track(&mut self) {
        self.handling = None;
        self.running.clear();
    }

    /// Says in which role an action or an event happened. An action ends in the role that it began in.
    pub fn place(&mut self, line: &mut LogLine, entry: &Entry<'_>) {
        let mut capacity = self.capacity(entry.cause);
        if entry.shape.kind == Kind::Action {
            // Both of a call's records have the cause that it began with.
            let calls = self.running.entry(site_of(entry)).or_default();
            let begun = calls.begun.entry(entry.cause);
            if entry.shape.outcome == Outcome::Begun {
                begun.or_insert_with(|| (0, capacity.clone())).0 += 1;
            } else if let Occupied(mut begun) = begun {
                begun.get_mut().0 -= 1;
                capacity = match begun.get() {
                    (0, _) => begun.remove().1,
                    (_, shared) => shared.clone(),
                };
            }
        }
        (line.roles, line.community, line.group) =
            (capacity.roles, capacity.community, capacity.group);
    }

    fn capacity(&self, cause: MessageId) -> Capacity {
        let is_cause =
            |receipt: &LogLine| cause.some().is_none_or(|id| receipt.message == Some(id));
        match &self.handling {
            Some(receipt) if is_cause(receipt) && !receipt.roles.is_empty() => Capacity {
                roles: receipt.roles.clone(),
                community: receipt.community.clone(),
                group: receipt.group.clone(),
            },
            _ => Capacity {
                roles: self.held.keys().take(ROLES_SHOWN).cloned().collect(),
                community: None,
                group: None,
            },
        }
    }

    /// Takes either record of an action or a phase. The second gives its duration.
    pub fn time(&mut self, entry: &Entry<'_>) -> Option<u64> {
        let site = site_of(entry);
        if entry.shape.outcome == Outcome::Begun {
            let calls = self.running.entry(site).or_default();
            calls.count += 1;
            calls.since_ns = (calls.count == 1).then(|| entry.time_ns());
            return None;
        }
        let calls = self
            .running
            .get_mut(&site)
            .filter(|calls| calls.count > 0)?;
        calls.count -= 1;
        if calls.count == 0 {
            calls.begun.clear();
        }
        Some(entry.time_ns().saturating_sub(calls.since_ns?))
    }
}
