//! The conversation graph as a table, as DOT and as Mermaid.

use std::cmp::Reverse;
use std::io::{self, Write};

use agr_core::Origin;

use super::phrases::{join, list, tally};
use super::rows::Template;
use super::table::Column::{self, Extra, ExtraNumber, Number, Prose};
use super::table::{Cell, WARNING};
use super::{Layout, RowWriter, Screen, duration, quote};
use crate::views::{Edge, Graph, Node, NodeKind};

const COLUMNS: &[Column] = &[
    Prose("FROM"),
    Prose("TO"),
    Number("SENT"),
    Number("RECEIVED"),
    Prose("TROUBLE"),
    Number("REPLY P50"),
    ExtraNumber("P99"),
    ExtraNumber("REQUESTS"),
    Extra("MESSAGES"),
];

impl<'a> RowWriter<'a, Edge> {
    /// Writes the edges of a [`Graph`].
    pub fn edges(out: &'a mut dyn Write, layout: Layout) -> Self {
        Self::new(out, layout, Template::new(COLUMNS, cells))
    }
}

fn cells(edge: &Edge, _: Screen) -> Vec<Cell> {
    let mut labels: Vec<_> = edge.labels.iter().collect();
    labels.sort_by_key(|(_, count)| Reverse(**count));
    vec![
        Cell::new(&edge.sender),
        Cell::new(&edge.receiver),
        Cell::new(edge.count(edge.messages.sent)),
        Cell::new(edge.count(edge.messages.received)),
        Cell::new(trouble(edge)).styled(WARNING),
        Cell::maybe(edge.latency.map(|latency| duration(latency.p50_ns))),
        Cell::maybe(edge.latency.map(|latency| duration(latency.p99_ns))),
        Cell::maybe(Some(edge.requests.total).filter(|&total| total > 0)),
        Cell::new(list(
            labels
                .iter()
                .map(|(label, count)| format!("{count} {label}")),
        )),
    ]
}

pub(crate) fn trouble(edge: &Edge) -> String {
    let messages = edge.messages;
    tally([
        ("refused", messages.refused),
        ("lost", messages.lost),
        ("pending", messages.pending),
        ("untracked", messages.untracked),
        ("timed out", edge.requests.timed_out),
        ("failed", edge.requests.failed),
    ])
}

pub(crate) fn caption(edge: &Edge) -> String {
    let reply = edge
        .latency
        .map(|latency| format!("reply {}", duration(latency.p50_ns)));
    join(
        ", ",
        [
            Some(format!("{} sent", edge.count(edge.messages.sent))),
            Some(trouble(edge)),
            reply,
        ],
    )
}

pub(crate) fn has_failures(edge: &Edge) -> bool {
    edge.messages.refused + edge.messages.lost + edge.requests.timed_out + edge.requests.failed > 0
}

pub(crate) fn is_dashed(node: &Node) -> bool {
    node.origin == Some(Origin::Unknown)
        || matches!(node.kind, NodeKind::Nobody | NodeKind::Unknown)
}

/// Writes the graph for Graphviz. Unknown agents are dashed; an edge with a refusal, loss, time-out or failed request is red.
pub fn dot(out: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    writeln!(
        out,
        "digraph conversations {{\n  rankdir=LR;\n  node [shape=box, style=rounded];"
    )?;
    for (index, node) in graph.nodes().into_iter().enumerate() {
        let style = if is_dashed(node) {
            ", style=\"rounded,dashed\""
        } else {
            ""
        };
        writeln!(out, "  n{index} [label={}{style}];", quote::dot(&node.name))?;
    }
    for edge in graph.edges() {
        let color = if has_failures(&edge) {
            ", color=red"
        } else {
            ""
        };
        writeln!(
            out,
            "  n{} -> n{} [label={}{color}];",
            edge.from,
            edge.to,
            quote::dot(&caption(&edge))
        )?;
    }
    writeln!(out, "}}")
}

/// Writes the graph as a Mermaid flowchart. Unknown agents are dashed; an edge with a refusal, loss, time-out or failed request is dotted.
pub fn mermaid(out: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    flowchart(out, graph.nodes(), graph.edges())
}

pub(crate) fn flowchart<'a>(
    out: &mut dyn Write,
    nodes: impl IntoIterator<Item = &'a Node>,
    edges: impl Iterator<Item = Edge>,
) -> io::Result<()> {
    writeln!(
        out,
        "flowchart LR\n  classDef unknown stroke-dasharray: 4 3"
    )?;
    for (index, node) in nodes.into_iter().enumerate() {
        let class = if is_dashed(node) { ":::unknown" } else { "" };
        writeln!(out, "  n{index}[{}]{class}", quote::mermaid(&node.name))?;
    }
    for edge in edges {
        let arrow = if has_failures(&edge) { "-.->" } else { "-->" };
        writeln!(
            out,
            "  n{} {arrow}|{}| n{}",
            edge.from,
            quote::mermaid(&caption(&edge)),
            edge.to
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use agr_core::{Kind, Outcome};

    use super::*;
    use crate::society::script::Script;

    #[test]
    fn a_request_whose_reader_died_is_trouble() {
        let mut run = Script::default();
        run.request(1, 2, 10);
        run.receive(2, 10);
        run.close(Kind::GiveUp, 1, 10, Outcome::Died);
        let edge = run.view(Graph::by_agent()).edges().next().unwrap();
        assert_eq!(trouble(&edge), "1 failed");
        assert!(has_failures(&edge));
    }
}
