//! Who talked to whom: the picture, and its edges as a table.

use std::cmp::Reverse;

use agr_core::Family;
use maud::{Markup, html};

use crate::archive::{Error, Network};
use crate::dashboard::address::Screen;
use crate::dashboard::cells;
use crate::dashboard::controls::{choice, filters, picture_tools};
use crate::dashboard::parts::{heading, nothing, number, picture, text, trouble};
use crate::dashboard::scene::Scene;
use crate::picture::conversation_graph;
use crate::render;
use crate::views::{GraphBy, Node, NodeKind};

const EDGES: usize = 40;
/// With more agents than this, a node stands for a role unless the address says otherwise.
const FEW_AGENTS: u64 = 12;

pub fn show(scene: &Scene<'_>) -> Result<Markup, Error> {
    let (by, network) = network(scene)?;
    let has_table = scene.here.get("edges").is_some();
    let toggled = if has_table {
        scene.here.without(&["edges"])
    } else {
        scene.here.with("edges", "shown")
    };
    let controls = html! {
        (choice(scene, "by", by, &["agent", "role", "group"]))
        span.push {}
        @if !scene.is_report { a.button href=[toggled.href()] aria-current=[has_table.then_some("true")] { "Table of edges" } }
        (picture_tools(scene, "graph.svg"))
    };
    let remark = if scene.is_report {
        format!("by {by}")
    } else {
        String::new()
    };
    Ok(html! {
        (filters(scene, None))
        .row {
            section.panel #network {
                (heading("Conversation graph", &remark, controls))
                @if network.edges.is_empty() {
                    (nothing(scene, "messages", Family::Messaging))
                } @else {
                    .canvas tabindex="0" aria-label="Conversation graph" data-whole data-by=(by) {
                        .sheet { (picture(&conversation_graph(&network))) }
                    }
                }
            }
            @if has_table && !network.edges.is_empty() { (edges(scene, &network)) }
        }
    })
}

/// The graph as a standalone SVG file.
pub fn file(scene: &Scene<'_>) -> Result<String, Error> {
    Ok(conversation_graph(&network(scene)?.1).file())
}

fn network(scene: &Scene<'_>) -> Result<(&'static str, Network), Error> {
    let (name, by) = match scene.here.get("by") {
        Some("group") => ("group", GraphBy::Group),
        Some("role") => ("role", GraphBy::Role),
        None if scene.summary.agents.total > FEW_AGENTS && scene.filter.agent.is_none() => {
            ("role", GraphBy::Role)
        }
        _ => ("agent", GraphBy::Agent),
    };
    Ok((name, scene.archive.graph(&scene.filter, by, EDGES)?))
}

fn edges(scene: &Scene<'_>, network: &Network) -> Markup {
    let mut edges: Vec<_> = network.edges.iter().collect();
    edges.sort_by_key(|edge| Reverse(edge.messages.sent));
    let end = |node: &Node| match (node.agent, node.kind) {
        (Some(id), _) => cells::agent(scene, id, &node.name),
        (_, NodeKind::Role) => html! {
            a href=[scene.here.switch(Screen::Messages).with("role", &node.name).href()] { (text(&node.name)) }
        },
        _ => text(&node.name),
    };
    html! {
        section.panel.third #edges {
            (heading("Edges", "heaviest first", html! {}))
            .scroll {
                table {
                    thead { tr {
                        th { "From" } th { "To" } th.number { "Sent" }
                        th.count title="Lost or refused" { "Failed" }
                        th.number title="The median time from a request to its reply" { "Reply in" }
                    } }
                    tbody { @for edge in edges { tr {
                        td { (end(&network.nodes[edge.from])) }
                        td { (end(&network.nodes[edge.to])) }
                        td.number { @if edge.uncounted { (edge.count(edge.messages.sent)) } @else { (number(edge.messages.sent)) } }
                        td.number { (trouble(edge.messages.lost + edge.messages.refused)) }
                        td.number { @if let Some(latency) = &edge.latency { (render::duration(latency.p50_ns)) } }
                    } } }
                }
            }
        }
    }
}
