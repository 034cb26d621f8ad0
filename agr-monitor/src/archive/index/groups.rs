//! Role statistics for each group, and for each pattern of names.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use agr_core::{Group, Kind, Name};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::archive::search::Needle;
use crate::archive::{GroupQuery, GroupStatistics, Page};
use crate::views::{Filter, Verdicts, group_pattern};
use crate::{Entry, Fact};

const ROLES_PER_GROUP: usize = 64;
/// Groups of any further pattern share the row `*/*`.
const PATTERN_LIMIT: usize = 10_000;
const ANY: Group = Group::new("*", "*");

pub struct Tallies {
    /// Each with the position of its pattern.
    groups: IndexMap<Group, (GroupStatistics, usize), RandomState>,
    patterns: IndexMap<Group, GroupStatistics, RandomState>,
    gone_limit: usize,
    /// How many groups there may be before the next sweep.
    sweep_at: usize,
    pub forgotten: u64,
}

fn blank(group: &Group, pattern: &Name) -> GroupStatistics {
    GroupStatistics {
        community: group.community.clone(),
        name: group.name.clone(),
        pattern: pattern.clone(),
        groups: 1,
        created: 0,
        destroyed: 0,
        verdicts: Verdicts::default(),
        roles: BTreeMap::new(),
    }
}

impl Tallies {
    pub fn new(gone_limit: usize) -> Self {
        Self {
            groups: IndexMap::default(),
            patterns: IndexMap::default(),
            gone_limit,
            sweep_at: 2 * gone_limit,
            forgotten: 0,
        }
    }

    pub fn entry(&mut self, entry: &Entry<'_>) {
        let shape = entry.shape;
        if shape.kind == Kind::RequestRole
            && let Some((group, role)) = entry.group().zip(shape.role.as_ref())
        {
            self.count(group, |row| {
                row.verdicts.add(shape.outcome, 1);
                if row.roles.len() < ROLES_PER_GROUP || row.roles.contains_key(role) {
                    let verdicts = row.roles.entry(role.clone()).or_default();
                    verdicts.add(shape.outcome, 1);
                }
            });
        }
    }

    pub fn fact(&mut self, fact: &Fact<'_>) {
        match fact {
            Fact::GroupCreated { group, .. } => self.count(group, |row| row.created += 1),
            Fact::GroupDissolved { group, .. } => self.count(group, |row| row.destroyed += 1),
            _ => {}
        }
    }

    fn count(&mut self, group: &Group, count: impl Fn(&mut GroupStatistics)) {
        let at = self.groups.get_index_of(group);
        let at = at.unwrap_or_else(|| self.add(group));
        let (row, pattern) = &mut self.groups[at];
        count(row);
        count(&mut self.patterns[*pattern]);
    }

    fn add(&mut self, group: &Group) -> usize {
        if self.groups.len() >= self.sweep_at {
            self.sweep();
        }
        let mut pattern = Group::named(&group.community, group_pattern(&group.name));
        if self.patterns.len() >= PATTERN_LIMIT && !self.patterns.contains_key(&pattern) {
            pattern = ANY;
        }
        let first = if pattern == ANY { &ANY } else { group };
        let slot = self.patterns.entry(pattern);
        let at = slot.index();
        let sum = slot
            .and_modify(|sum| (sum.name, sum.groups) = (sum.pattern.clone(), sum.groups + 1))
            .or_insert_with_key(|pattern| blank(first, &pattern.name));
        let row = (blank(group, &sum.pattern), at);
        self.groups.insert_full(group.clone(), row).0
    }

    fn sweep(&mut self) {
        let is_gone = |row: &GroupStatistics| row.destroyed >= row.created;
        let gone = self.groups.values().filter(|(row, _)| is_gone(row)).count();
        let mut excess = gone.saturating_sub(self.gone_limit);
        self.forgotten += excess as u64;
        self.groups.retain(|_, (row, _)| {
            let is_dropped = excess > 0 && is_gone(row);
            excess -= usize::from(is_dropped);
            !is_dropped
        });
        // The wait pays for the sweep.
        self.sweep_at = self.groups.len() + self.gone_limit.max(self.groups.len() / 2);
    }

    /// Whether a group that is remembered meets the filter's `group`.
    pub fn has_group(&self, filter: &Filter) -> bool {
        self.groups.keys().any(|group| filter.names_group(group))
    }

    /// Whether anyone asked for the filter's `role`.
    pub fn has_role(&self, filter: &Filter) -> bool {
        let mut roles = self.patterns.values().flat_map(|row| row.roles.keys());
        roles.any(|role| filter.names_role(role))
    }

    pub fn page(&self, query: &GroupQuery) -> Page<GroupStatistics> {
        let mut rows: Vec<_> = match query.roll_up {
            true => self.patterns.values().collect(),
            false => self.groups.values().map(|(row, _)| row).collect(),
        };
        if let Some(pattern) = &query.pattern {
            rows.retain(|row| row.pattern == **pattern);
        }
        if let Some(mut needle) = Needle::new(&query.search) {
            rows.retain(|row| needle.is_in(&format!("{}/{}", row.community, row.name)));
        }
        rows.sort_by_key(|row| Reverse(row.verdicts.accepted + row.verdicts.rejected));
        Page {
            total: rows.len() as u64,
            rows: query.paging.of(rows).cloned().collect(),
        }
    }
}
