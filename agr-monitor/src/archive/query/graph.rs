//! The heaviest part of the conversation graph. One pass weighs every edge, and a second hands the
//! messages of the heaviest to a [`Graph`].

use std::cmp::Reverse;
use std::io;
use std::sync::Arc;

use agr_core::{AgentId, Name};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::selection::Selection;
use crate::archive::index::messages::{self, COLUMNS, DELAY, ENDING, FATE, RECEIVER, SENDER};
use crate::archive::index::{Cast, agent_in};
use crate::archive::store::{ById, Chunk, PLACE, SHAPE};
use crate::archive::{Archive, Error, Network, Paging};
use crate::recording::Glossary;
use crate::views::{Filter, Graph, GraphBy, Key};
use crate::{AgentInfo, Fate, Place, Society, Tracked};

/// The edges that are weighed at once: what a hash table of 34 MiB holds.
const WEIGHED_LIMIT: usize = if cfg!(test) { 1_000 } else { 1_800_000 };
/// Enough different places on an edge for its nodes to have seen all the groups that they list.
const PLACES_PER_EDGE: usize = 16;

type Row = [u64; COLUMNS];

/// Numbers the nodes. The graph decides once for each agent and shape, and rows look that up.
struct Nodes {
    by: GraphBy,
    graph: Graph,
    cast: Cast,
    society: Society,
    keys: IndexSet<Key, RandomState>,
    /// By cell: its node before and after it joined a group, from 1, and the first message after.
    agents: ById<([u32; 2], u64)>,
    glossary: Arc<Glossary>,
    /// By shape and side: the node of its role, and those of no receiver if not refused and if refused.
    shapes: Vec<([Option<u32>; 2], [u32; 2])>,
}

impl Nodes {
    fn number(&mut self, agent: Option<AgentId>, role: Option<&Name>, fate: Fate) -> u32 {
        let key = self.graph.key(agent, role, fate, &self.society);
        self.keys.insert_full(key).0 as u32 + 1
    }

    fn learn(&mut self, glossary: &Arc<Glossary>) {
        if Arc::ptr_eq(glossary, &self.glossary) {
            return;
        }
        self.glossary = glossary.clone();
        self.shapes.clear();
        for shape in &glossary.shapes {
            let roles = [&shape.role, &shape.peer_role].map(|role| {
                let role = role.as_ref().filter(|_| self.by == GraphBy::Role);
                role.map(|role| self.number(None, Some(role), Fate::Pending))
            });
            let fates = [Fate::Pending, Fate::Refused];
            let nobody = fates.map(|fate| self.number(None, shape.peer_role.as_ref(), fate));
            self.shapes.push((roles, nobody));
        }
    }

    /// The agent as it was when the message of that number was sent.
    fn info(&self, id: AgentId, number: u64) -> Option<AgentInfo> {
        let mut info = self.cast.info(id)?;
        info.home = info.home.filter(|_| number >= self.cast.home_since(id));
        Some(info)
    }

    #[cold]
    fn meet(&mut self, cell: u64) -> ([u32; 2], u64) {
        let id = agent_in(cell);
        let since = self.cast.home_since(id);
        let nodes = [0, since].map(|number| {
            self.society.stage(0, self.info(id, number));
            self.number(Some(id), None, Fate::Pending)
        });
        self.agents.set(cell, (nodes, since));
        (nodes, since)
    }

    #[inline(always)]
    fn of_agent(&mut self, cell: u64, number: u64) -> u32 {
        let (nodes, since) = match self.agents.get(cell) {
            ([0, _], _) => self.meet(cell),
            known => known,
        };
        nodes[usize::from(number >= since)]
    }

    #[inline(always)]
    fn edge(&mut self, number: u64, row: &Row) -> u64 {
        let ([from, to], nobody) = self.shapes[row[SHAPE] as usize];
        let from = from.unwrap_or_else(|| self.of_agent(row[SENDER], number));
        let to = to.unwrap_or_else(|| match row[RECEIVER] {
            0 => nobody[usize::from(row[FATE] == Fate::Refused as u64)],
            cell => self.of_agent(cell, number),
        });
        u64::from(from) << 32 | u64::from(to)
    }
}

/// One of the heaviest edges.
#[derive(Default)]
struct Shown {
    /// Its number in the graph.
    edge: u32,
    /// The places that the graph has seen it in, and whether each side had a role there.
    places: Vec<(Option<Arc<Place>>, [bool; 2])>,
}

struct Survey {
    selection: Selection,
    nodes: Nodes,
    rows: Vec<Row>,
}

impl Survey {
    /// Calls `each` with the edge, number and cells of every message that is kept. Only `columns` are read.
    #[inline]
    fn pass(
        &mut self,
        columns: &[usize],
        mut each: impl FnMut(&mut Nodes, u64, u64, &Row),
    ) -> io::Result<()> {
        for chunk in self.selection.reader.chunks() {
            if self.selection.mark(&chunk)? > 0 {
                self.load(&chunk, columns)?;
                let rows = self
                    .rows
                    .iter()
                    .zip(chunk.first..)
                    .zip(&self.selection.marks);
                for ((row, number), _) in rows.filter(|(_, mark)| **mark) {
                    let edge = self.nodes.edge(number, row);
                    each(&mut self.nodes, edge, number, row);
                }
            }
        }
        Ok(())
    }

    fn load(&mut self, chunk: &Chunk, columns: &[usize]) -> io::Result<()> {
        let reader = &mut self.selection.reader;
        self.nodes.learn(&reader.glossary(chunk)?);
        self.rows.resize(chunk.rows, [0; COLUMNS]);
        for &column in [SHAPE, SENDER, RECEIVER, FATE].iter().chain(columns) {
            let set = |row: &mut Row, value| row[column] = value;
            chunk.zip(column, &mut self.rows, &mut reader.buffer, set)?;
        }
        Ok(())
    }
}

impl Shown {
    #[inline]
    fn count(&mut self, nodes: &mut Nodes, number: u64, row: &Row) {
        let message = messages::bare(number, row, &[]);
        let shape = &nodes.glossary.shapes[row[SHAPE] as usize];
        let is_by_role = nodes.by == GraphBy::Role;
        if self.places.len() < if is_by_role { PLACES_PER_EDGE } else { 1 } {
            let place = nodes
                .glossary
                .places
                .get((row[PLACE] as usize).wrapping_sub(1));
            let roles = [shape.role.is_some(), shape.peer_role.is_some()];
            if !self
                .places
                .iter()
                .any(|it| it.0.as_ref() == place && it.1 == roles)
            {
                self.places.push((place.cloned(), roles));
                let agents = [message.sender, message.peer].map(|id| nodes.info(id, number));
                nodes.society.stage(0, agents.into_iter().flatten());
                let whole = Tracked {
                    shape: Some(shape.clone()),
                    place: place.cloned(),
                    ..message.clone()
                };
                self.edge = nodes.graph.edge(&whole, &nodes.society);
            }
        }
        nodes.graph.count(self.edge, &message, shape.label.as_ref());
    }
}

impl Archive {
    /// The `limit` heaviest edges of the conversation graph. It reads every message in the filter's
    /// times twice, so it takes several times as long as a page of the table.
    pub fn graph(&self, filter: &Filter, by: GraphBy, limit: usize) -> Result<Network, Error> {
        let selection = self.select(filter, "");
        let nodes = Nodes {
            by,
            graph: Graph::new(by),
            cast: selection.cast.clone(),
            society: Society::new(),
            keys: IndexSet::default(),
            agents: ById::default(),
            glossary: Arc::default(),
            shapes: Vec::new(),
        };
        let rows = Vec::new();
        let mut survey = Survey {
            selection,
            nodes,
            rows,
        };

        let (mut weights, mut messages) = (HashMap::<u64, u64>::default(), 0);
        let (mut most_edges, mut is_exact) = (0, true);
        survey.pass(&[], |_, edge, _, _| {
            messages += 1;
            *weights.entry(edge).or_default() += 1;
            if weights.len() > WEIGHED_LIMIT {
                (most_edges, is_exact) = (weights.len(), false);
                weights = heaviest(std::mem::take(&mut weights), WEIGHED_LIMIT / 4).collect();
            }
        })?;
        let all_edges = most_edges.max(weights.len());
        let shown = heaviest(weights, Paging::first(limit).rows());
        let mut shown: HashMap<_, _> = shown.map(|(edge, _)| (edge, Shown::default())).collect();
        survey.pass(&[PLACE, ENDING, DELAY], |nodes, edge, number, row| {
            if let Some(shown) = shown.get_mut(&edge) {
                shown.count(nodes, number, row);
            }
        })?;

        let graph = survey.nodes.graph;
        let edges: Vec<_> = graph.edges().collect();
        Ok(Network {
            nodes: graph.nodes().into_iter().cloned().collect(),
            edges_left_out: all_edges.saturating_sub(edges.len()) as u64,
            messages_left_out: messages - edges.iter().map(|it| it.messages.sent).sum::<u64>(),
            edges,
            is_exact,
        })
    }
}

fn heaviest(weights: HashMap<u64, u64>, count: usize) -> impl Iterator<Item = (u64, u64)> {
    let mut weights: Vec<_> = weights.into_iter().collect();
    if count < weights.len() {
        weights.select_nth_unstable_by_key(count, |(edge, weight)| (Reverse(*weight), *edge));
    }
    weights.into_iter().take(count)
}
