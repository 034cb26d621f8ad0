//! What the members share: the groups, and the count of messages.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use agr_core::{Group, Role};
use fastrand::Rng;

const COMMUNITIES: [&str; 3] = ["market", "harbour", "campus"];
const ROLES: [&str; 4] = ["buyer", "seller", "broker", "auditor"];
const MEMBERS_PER_GROUP: u32 = 32;

pub struct Town {
    groups: Vec<[Role; ROLES.len()]>,
    wanted: u64,
    sent: AtomicU64,
}

impl Town {
    pub fn new(agents: u32, messages: u64) -> Self {
        // Even a small town has several groups, if they can have members enough to talk.
        let count = (agents / MEMBERS_PER_GROUP).max((agents / 4).clamp(1, 3));
        let group = |(number, community)| {
            let group = Group::named(community, format!("guild-{number}"));
            ROLES.map(|role| group.role(role))
        };
        Self {
            groups: (1..=count)
                .zip(COMMUNITIES.into_iter().cycle())
                .map(group)
                .collect(),
            wanted: messages,
            sent: AtomicU64::new(0),
        }
    }

    pub fn any_group(&self, random: &mut Rng) -> usize {
        random.usize(..self.groups.len())
    }

    pub fn any_role_in(&self, group: usize, random: &mut Rng) -> &Role {
        &self.groups[group][random.usize(..ROLES.len())]
    }

    /// Counts messages, whether or not they were refused.
    pub fn count(&self, messages: usize) {
        self.sent.fetch_add(messages as u64, Relaxed);
    }

    pub fn sent(&self) -> u64 {
        self.sent.load(Relaxed)
    }

    pub fn is_open(&self) -> bool {
        self.sent() < self.wanted
    }
}
