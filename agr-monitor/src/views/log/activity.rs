//! What the log remembers of a living agent between its lines.

use std::collections::BTreeMap;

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

    /// Says in which role an action or an event happened.
    pub fn place(&self, line: &mut LogLine, cause: MessageId) {
        let is_cause =
            |receipt: &&LogLine| cause.some().is_none_or(|id| receipt.message == Some(id));
        match self
            .handling
            .as_ref()
            .filter(is_cause)
            .filter(|receipt| !receipt.roles.is_empty())
        {
            Some(receipt) => {
                line.roles.clone_from(&receipt.roles);
                (line.community, line.group) = (receipt.community.clone(), receipt.group.clone());
            }
            None => line.roles = self.held.keys().take(ROLES_SHOWN).cloned().collect(),
        }
    }

    /// Takes either record of an action or a phase. The second gives its duration.
    pub fn time(&mut self, entry: &Entry<'_>) -> Option<u64> {
        let shape = entry.shape;
        let site = (
            shape.kind,
            shape.function.clone(),
            shape.file.clone(),
            shape.line,
        );
        if shape.outcome == Outcome::Begun {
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
        Some(entry.time_ns().saturating_sub(calls.since_ns?))
    }
}
