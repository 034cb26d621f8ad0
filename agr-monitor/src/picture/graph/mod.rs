//! The conversation graph.

mod caption;
mod layout;
pub(super) mod source;

use maud::{Markup, html};

use self::caption::Caption;
use self::layout::{Layout, Spot};
use super::Svg;
use super::legend::{Key, legend};
use super::style::{BAD, INK, LINE, PANEL, PAPER, RULE};
use super::svg::{PAD, card, hit, shape, stroke};
use super::text::{counted, number};
use crate::archive::Network;
use crate::render::graph::is_dashed;
use crate::render::safe;
use crate::views::NodeKind;

/// A graph wider than this is drawn downwards, if that is narrower.
const WIDE: f32 = 1400.0;
/// With more edges than this, a graph is crowded.
const FEW_EDGES: usize = 20;
/// An edge is red if one in so many of its messages failed.
const FAILING: u64 = 5;

/// Who talked to whom, with the volume, reply time and failures on each edge. It reads well up to some 40 edges.
pub fn conversation_graph(network: &Network) -> Svg {
    with_notes(network, &notes(network))
}

/// What the graph leaves out.
pub(super) fn notes(network: &Network) -> Vec<String> {
    match (network.edges.len() as u64, network.edges_left_out) {
        (0, 0) => vec!["No messages.".into()],
        (_, 0) => Vec::new(),
        (shown, rest) => vec![format!(
            "{} {}. Left out: {}{}, with {} of {} messages.",
            if network.is_exact {
                "The busiest"
            } else {
                "Among the busiest,"
            },
            counted(shown, "edge"),
            if network.is_exact { "" } else { "at least " },
            counted(rest, "edge"),
            number(network.messages_left_out),
            number(
                network.messages_left_out
                    + network.edges.iter().map(|it| it.messages.sent).sum::<u64>()
            ),
        )],
    }
}

pub(super) fn with_notes(network: &Network, notes: &[String]) -> Svg {
    let drawing = Drawing::new(network);
    let [width, height] = drawing.point(drawing.layout.size).map(|it| it + PAD);
    let content = html! {
        @for index in 0..network.edges.len() { (drawing.edge(index)) }
        @for index in 0..network.nodes.len() { (drawing.node(index)) }
    };
    let (kind, label) = ("graph", "Conversation graph");
    let graph = Svg::new(kind, label, [width, height], content);
    let key = |width, tone, meaning: &str| Key {
        sample: stroke("M0 0h22", width, None, tone),
        sample_width: 22,
        meaning: meaning.into(),
    };
    let mut keys = vec![
        key(2.6, LINE, "thicker: more messages"),
        key(1.6, BAD, "a fifth or more failed"),
        Key {
            sample: html! {},
            sample_width: 0,
            meaning: "reply: median time".into(),
        },
    ];
    keys.retain(|_| !network.edges.is_empty());
    Svg::stack(
        kind,
        label,
        &[legend(notes, &[keys], width.max(640)), graph],
    )
}

struct Drawing<'a> {
    network: &'a Network,
    /// The nodes', then the edges'.
    captions: Vec<Caption>,
    layout: Layout,
    is_downwards: bool,
    most_sent: u64,
}

impl<'a> Drawing<'a> {
    fn new(network: &'a Network) -> Self {
        let Network { nodes, edges, .. } = network;
        let of_edges = edges
            .iter()
            .map(|it| Caption::of_edge(it, edges.len() > FEW_EDGES));
        let captions: Vec<_> = nodes.iter().map(Caption::of_node).chain(of_edges).collect();
        let ends: Vec<_> = edges.iter().map(|it| [it.from, it.to]).collect();
        // Requests count twice, so that asking outweighs answering. Of those that mostly ask, the busiest lead.
        let mut flows = vec![[0.0_f32; 2]; nodes.len()];
        for edge in edges {
            let weight = edge.messages.sent as f32 + edge.requests.total as f32;
            flows[edge.from][0] += weight;
            flows[edge.to][1] += weight;
        }
        let initiative: Vec<_> = flows
            .iter()
            .map(|[out, back]| match (out - back) / (out + back + 1.0) {
                0.1.. => out - back,
                balance => balance,
            })
            .collect();
        let ranks = layout::ranks(&initiative, &ends);
        let sizes = || captions.iter().map(|it| it.size().map(|it| it as f32));
        let rightwards = Layout::new(&ranks, &ends, sizes());
        let downwards = Layout::new(
            &ranks,
            &ends,
            sizes().map(|[width, height]| [height, width]),
        );
        let is_downwards = rightwards.size[0] > WIDE.max(downwards.size[1]);
        Self {
            network,
            layout: if is_downwards { downwards } else { rightwards },
            captions,
            is_downwards,
            most_sent: edges.iter().map(|it| it.messages.sent).max().unwrap_or(0),
        }
    }

    fn point(&self, [along, across]: [f32; 2]) -> [i32; 2] {
        let point = if self.is_downwards {
            [across, along]
        } else {
            [along, across]
        };
        point.map(|it| it.round() as i32 + PAD)
    }

    fn at(&self, along: f32, across: f32) -> String {
        let [x, y] = self.point([along, across]);
        format!("{x} {y}")
    }

    fn area(&self, Spot { middle, size, .. }: Spot) -> [i32; 4] {
        let corner =
            |sign: f32| self.point([0, 1].map(|axis| middle[axis] + sign * size[axis] / 2.0));
        let ([left, top], [right, bottom]) = (corner(-1.0), corner(1.0));
        [left, top, right - left, bottom - top]
    }

    fn node(&self, index: usize) -> Markup {
        let (node, spot) = (&self.network.nodes[index], self.layout.spots[index]);
        let name = |kind| (node.kind == kind).then(|| safe(&node.name));
        let fill = if is_dashed(node) { PAPER } else { PANEL };
        html! {
            g.agr-node data-agent=[node.agent] data-role=[name(NodeKind::Role)] data-group=[name(NodeKind::Group)] {
                title { (self.captions[index].title) }
                (card(self.area(spot), if node.kind == NodeKind::Host { 0 } else { 7 }, [fill, INK], is_dashed(node)))
                (self.captions[index].draw(self.point(spot.middle)))
                (hit(self.area(spot)))
            }
        }
    }

    /// The path from a node to a label, and the arrowhead if the edge ends at that node.
    fn leg(&self, node: Spot, port: f32, label: Spot, label_port: f32, head: f32) -> [String; 2] {
        let is_onward = label.layer > node.layer;
        let way = if is_onward { 1.0 } else { -1.0 };
        let tip = node.middle[0] + way * node.size[0] / 2.0;
        // It bends only between layers, where there are no boxes.
        let start = self.layout.layers[node.layer][usize::from(is_onward)] + way * head;
        let end = self.layout.layers[label.layer][usize::from(!is_onward)];
        let (bend, base) = ((start + end) / 2.0, tip + way * head);
        let line = format!(
            "M{}L{}C{} {} {}L{}",
            self.at(base, port),
            self.at(start, port),
            self.at(bend, port),
            self.at(bend, label_port),
            self.at(end, label_port),
            self.at(label.middle[0], label_port),
        );
        let arrowhead = format!(
            "M{}L{}L{}z",
            self.at(tip, port),
            self.at(base, port - 5.0),
            self.at(base, port + 5.0)
        );
        [line, arrowhead]
    }

    fn edge(&self, index: usize) -> Markup {
        let (edge, place) = (&self.network.edges[index], self.network.nodes.len() + index);
        let [from, to, label] = [edge.from, edge.to, place].map(|it| self.layout.spots[it]);
        let [out, back] = self.layout.ports[index];
        let turn = if from.layer == to.layer {
            5.0_f32.copysign(back - out)
        } else {
            0.0
        };
        let [first, _] = self.leg(from, out, label, label.middle[1] - turn, 0.0);
        let [second, head] = self.leg(to, back, label, label.middle[1] + turn, 10.0);
        let share = edge.messages.sent as f32 / self.most_sent.max(1) as f32;
        let width = (10.0 + 16.0 * share).round() / 10.0;
        let failed = (edge.messages.refused + edge.messages.lost).max(edge.requests.timed_out);
        let [line, border] = if failed.saturating_mul(FAILING) >= edge.messages.sent.max(1) {
            [BAD, BAD]
        } else {
            [LINE, RULE]
        };
        html! {
            g.agr-edge data-from=(safe(&edge.sender)) data-to=(safe(&edge.receiver)) data-sent=(edge.messages.sent) {
                title { (self.captions[place].title) }
                g.agr-course {
                    (stroke(&(first + &second), width, None, line))
                    (shape(&head, line))
                }
                (card(self.area(label), 9, [PAPER, border], false))
                (self.captions[place].draw(self.point(label.middle)))
                (hit(self.area(label)))
            }
        }
    }
}
