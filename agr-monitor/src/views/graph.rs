//! Who talked to whom.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry as Slot;

use agr_core::{AgentId, Name};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::latency::{Histogram, Latency};
use super::node::{Key, Node};
use super::{MessageCounts, RequestCounts, group_pattern};
use crate::{Fact, Fate, Society, Tracked, View};

const LABELS_PER_EDGE: usize = 32;

/// The conversation graph, by agent (the default), role or group. Only those who sent or were sent something are in it.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    by: GraphBy,
    nodes: IndexMap<Key, Node, RandomState>,
    edges: IndexMap<[u32; 2], Traffic, RandomState>,
    /// By message number: its edge, and how many facts about it are still to come.
    open: HashMap<u64, (u32, u8)>,
}

/// What the nodes of a [`Graph`] stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GraphBy {
    /// Agents.
    #[default]
    Agent,
    /// Role names, whatever their groups.
    Role,
    /// Groups. A message never leaves its group, so each agent stands for the first one that it
    /// joined. Names that differ only in their numbers share a node.
    Group,
}

/// All that one node sent to another. Replies are messages on the opposite edge.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Edge {
    /// The sender's place in [`Graph::nodes`].
    pub from: usize,
    /// The receiver's place there.
    pub to: usize,
    /// The sender's name.
    pub sender: Name,
    /// The receiver's name.
    pub receiver: Name,
    /// The messages, by fate.
    pub messages: MessageCounts,
    /// Whether it also carried messages that the platform does not count.
    pub uncounted: bool,
    /// Those that were requests, by ending.
    pub requests: RequestCounts,
    /// The messages by label, for the first 32 labels.
    pub labels: BTreeMap<Name, u64>,
    /// Messages with another label, or none.
    pub other_labels: u64,
    /// How long the answered requests took.
    pub latency: Option<Latency>,
}

impl Edge {
    /// One of its counts as text: `?` or `3+` if some of its messages are [uncounted](Self::uncounted).
    pub fn count(&self, counted: u64) -> String {
        match (self.uncounted, counted) {
            (false, _) => counted.to_string(),
            (true, 0) => "?".into(),
            (true, _) => format!("{counted}+"),
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Traffic {
    messages: MessageCounts,
    uncounted: bool,
    labels: Vec<(Name, u64)>,
    /// Boxed, since many edges carry no request.
    requests: Option<Box<(RequestCounts, Histogram)>>,
}

impl Graph {
    /// A graph with no message.
    pub fn new(by: GraphBy) -> Self {
        Self {
            by,
            ..Self::default()
        }
    }

    /// A node for each agent.
    pub fn by_agent() -> Self {
        Self::default()
    }

    /// A node for each role name, whatever its group: a thousand contract groups with the same two
    /// roles make two nodes. Filter by group to see one alone.
    pub fn by_role() -> Self {
        Self::new(GraphBy::Role)
    }

    /// The nodes: the host, agents by id or roles by name, then the rest.
    pub fn nodes(&self) -> Vec<&Node> {
        self.node_order()
            .into_iter()
            .map(|index| &self.nodes[index])
            .collect()
    }

    /// The edges, in the order of their senders and then their receivers.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = Edge> {
        let mut places = vec![0; self.nodes.len()];
        for (place, index) in self.node_order().into_iter().enumerate() {
            places[index] = place;
        }
        let mut edges: Vec<_> = self.edges.iter().collect();
        edges.sort_unstable_by_key(|(ends, _)| ends.map(|end| places[end as usize]));
        edges.into_iter().map(move |(ends, traffic)| {
            let [from, to] = ends.map(|end| end as usize);
            let labelled: u64 = traffic.labels.iter().map(|(_, count)| count).sum();
            let requests = traffic.requests.as_deref();
            Edge {
                from: places[from],
                to: places[to],
                sender: self.nodes[from].name.clone(),
                receiver: self.nodes[to].name.clone(),
                messages: traffic.messages,
                uncounted: traffic.uncounted,
                requests: requests.map(|it| it.0).unwrap_or_default(),
                labels: traffic.labels.iter().cloned().collect(),
                other_labels: traffic.messages.sent - labelled,
                latency: requests.and_then(|it| it.1.latency()),
            }
        })
    }

    fn node_order(&self) -> Vec<usize> {
        let mut order: Vec<_> = self.nodes.keys().zip(0..).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, index)| index).collect()
    }

    pub(crate) fn key(
        &self,
        agent: Option<AgentId>,
        role: Option<&Name>,
        fate: Fate,
        society: &Society,
    ) -> Key {
        match (agent, role) {
            (Some(AgentId::UNKNOWN), None) => Key::Unknown,
            (_, Some(role)) if self.by == GraphBy::Role => Key::Role(role.clone()),
            (Some(id), _) if self.by == GraphBy::Role && id != AgentId::HOST => {
                let type_name = society.agent(id).and_then(|it| it.type_name.clone());
                type_name.map_or(Key::Unknown, Key::Role)
            }
            (Some(id), _) if self.by == GraphBy::Group && id != AgentId::HOST => {
                let home = society.agent(id).and_then(|it| it.home.as_ref());
                Key::Group(home.map(|it| group_pattern(&it.name)))
            }
            (Some(id), _) => Key::Agent(id),
            (None, _) if fate == Fate::Refused => Key::Nobody(role.cloned()),
            (None, _) => Key::Unknown,
        }
    }

    fn node(
        &mut self,
        agent: Option<AgentId>,
        role: Option<&Name>,
        message: &Tracked,
        society: &Society,
    ) -> u32 {
        let slot = self
            .nodes
            .entry(self.key(agent, role, message.fate, society));
        let index = slot.index() as u32;
        let node = slot.or_insert_with_key(|key| Node::new(key, society));
        if self.by == GraphBy::Role
            && role.is_some()
            && let Some(group) = message.group()
        {
            node.note(group);
        }
        index
    }

    /// The number of a message's edge, which is added if it is new.
    pub(crate) fn edge(&mut self, message: &Tracked, society: &Society) -> u32 {
        let shape = message.shape();
        let (role, peer_role) = shape
            .map(|it| (it.role.as_ref(), it.peer_role.as_ref()))
            .unwrap_or_default();
        let from = self.node(Some(message.sender), role, message, society);
        let to = self.node(message.receiver(), peer_role, message, society);
        let slot = self.edges.entry([from, to]);
        let edge = slot.index() as u32;
        slot.or_default();
        edge
    }

    /// Counts all that is known of a message at once.
    #[inline]
    pub(crate) fn count(&mut self, edge: u32, message: &Tracked, label: Option<&Name>) {
        let (traffic, text) = (&mut self.edges[edge as usize], None);
        label.inspect(|label| traffic.note(label));
        traffic.count(&Fact::Sent { message, text }, message);
        traffic.count(&Fact::Settled(message), message);
        traffic.count(&Fact::Ended(message), message);
    }

    fn open(&mut self, message: &Tracked, society: &Society) -> u32 {
        let edge = self.edge(message, society);
        if let Some(label) = message.shape().and_then(|it| it.label.as_ref()) {
            self.edges[edge as usize].note(label);
        }
        let facts = 1 + u8::from(message.ending.is_some());
        self.open.insert(message.number, (edge, facts));
        edge
    }

    fn close(&mut self, message: &Tracked) -> Option<u32> {
        let Slot::Occupied(mut slot) = self.open.entry(message.number) else {
            return None;
        };
        slot.get_mut().1 -= 1;
        Some(match *slot.get() {
            (_, 0) => slot.remove().0,
            (edge, _) => edge,
        })
    }
}

impl View for Graph {
    #[inline]
    fn entry(&mut self, entry: &crate::Entry<'_>, society: &Society) {
        if entry.shape.kind == agr_core::Kind::Contact {
            let ends = [entry.agent, entry.peer].map(|agent| {
                let slot = self
                    .nodes
                    .entry(self.key(Some(agent), None, Fate::Untracked, society));
                let index = slot.index() as u32;
                slot.or_insert_with_key(|key| Node::new(key, society));
                index
            });
            self.edges.entry(ends).or_default().uncounted = true;
        }
    }

    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        let (edge, message) = match *fact {
            Fact::Sent { message, .. } => (Some(self.open(message, society)), message),
            Fact::Settled(message) | Fact::Ended(message) => (self.close(message), message),
            _ => return,
        };
        if let Some(edge) = edge {
            self.edges[edge as usize].count(fact, message);
        }
    }
}

impl Traffic {
    #[inline(always)]
    fn count(&mut self, fact: &Fact<'_>, message: &Tracked) {
        self.messages.count(fact);
        if message.ending.is_some() {
            let (counts, latencies) = &mut **self.requests.get_or_insert_default();
            counts.count(fact);
            if let (Fact::Ended(_), Some(ns)) = (fact, message.latency_ns()) {
                latencies.add(ns);
            }
        }
    }

    fn note(&mut self, label: &Name) {
        if let Some((_, count)) = self.labels.iter_mut().find(|(it, _)| it == label) {
            *count += 1;
        } else if self.labels.len() < LABELS_PER_EDGE {
            self.labels.reserve_exact(1);
            self.labels.push((label.clone(), 1));
        }
    }
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        self.by == other.by && self.nodes() == other.nodes() && self.edges().eq(other.edges())
    }
}

/// As `{"by": "agent", "role" or "group", "nodes": [..], "edges": [..]}`.
impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Edges<'a>(&'a Graph);
        impl Serialize for Edges<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.edges())
            }
        }
        let mut graph = serializer.serialize_struct("Graph", 3)?;
        graph.serialize_field("by", &self.by)?;
        graph.serialize_field("nodes", &self.nodes())?;
        graph.serialize_field("edges", &Edges(self))?;
        graph.end()
    }
}
