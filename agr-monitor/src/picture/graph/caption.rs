//! The words on the graph's nodes and edges.

use std::cmp::Reverse;

use agr_core::Origin;
use maud::{Markup, html};

use crate::picture::style::{BAD, INK, MUTED};
use crate::picture::svg::{Anchor, Phrase};
use crate::picture::text::{BODY, SMALL, STRONG, number, quoted};
use crate::render::duration;
use crate::render::graph::{has_failures, trouble};
use crate::render::phrases::{join, list};
use crate::views::{Edge, Node};

const ROOM: i32 = 200;

pub struct Caption {
    lines: Vec<Phrase>,
    padding: [i32; 2],
    pub title: String,
}

impl Caption {
    pub fn of_node(node: &Node) -> Self {
        let unknown = (node.origin == Some(Origin::Unknown)).then(|| "«unknown»".to_owned());
        let mut lines: Vec<_> = unknown
            .iter()
            .map(|it| (SMALL, MUTED, it.clone()))
            .collect();
        lines.push((STRONG, INK, STRONG.fit(&node.name, ROOM)));
        let more = if node.more_groups { " and others" } else { "" };
        let title = [
            Some(node.name.to_string()),
            node.type_name
                .as_ref()
                .map(|name| format!("of type {name}")),
            unknown.map(|it| it + ": launched after start-up"),
            (!node.groups.is_empty()).then(|| format!("in {}{more}", list(&node.groups))),
        ];
        Self {
            lines: lines.into_iter().map(|it| Phrase(vec![it])).collect(),
            padding: [14, 10],
            title: join("\n", title.map(|it| it.as_deref().map(quoted))),
        }
    }

    /// In a crowded graph it names its ends, which are hard to trace, instead of the types of its messages.
    pub fn of_edge(edge: &Edge, is_crowded: bool) -> Self {
        let mut types: Vec<_> = edge.labels.iter().collect();
        types.sort_by_key(|(_, count)| Reverse(**count));
        let reply = edge
            .latency
            .map(|it| format!("reply {}", duration(it.p50_ns)));
        let sent = match edge.uncounted {
            true => edge.count(edge.messages.sent),
            false => number(edge.messages.sent),
        };
        let volume = join(" · ", [Some(format!("{sent} sent")), reply]);
        let trouble = trouble(edge);
        let tone = if has_failures(edge) { BAD } else { MUTED };
        let mut figures = Phrase(vec![(BODY, INK, volume)]);
        let failures = (!trouble.is_empty()).then(|| (SMALL, tone, trouble.clone()));
        let remark = |text: String| Phrase(vec![(SMALL, MUTED, text)]);
        let lines = if is_crowded {
            figures.0.extend(failures);
            let ends = [&edge.sender, &edge.receiver].map(|name| SMALL.fit(name, ROOM / 2));
            vec![remark(ends.join(" → ")), figures]
        } else {
            let names = (!types.is_empty())
                .then(|| remark(SMALL.fit(&list(types.iter().map(|it| it.0)), ROOM)));
            [figures]
                .into_iter()
                .chain(names)
                .chain(failures.map(|it| Phrase(vec![it])))
                .collect()
        };
        let title = [
            Some(format!("from {}", edge.sender)),
            Some(format!("to {}", edge.receiver)),
            Some(format!(
                "{} sent, {} received",
                edge.count(edge.messages.sent),
                edge.count(edge.messages.received)
            )),
            Some(trouble),
            edge.latency.map(|it| {
                let [median, p99, max] = [it.p50_ns, it.p99_ns, it.max_ns].map(duration);
                format!(
                    "{} answered: median {median}, 99% within {p99}, longest {max}",
                    it.count
                )
            }),
            Some(list(
                types.iter().map(|(name, count)| format!("{count} {name}")),
            )),
        ];
        Self {
            lines,
            padding: [8, 3],
            title: join("\n", title.map(|it| it.as_deref().map(quoted))),
        }
    }

    fn text_height(&self) -> i32 {
        self.lines.iter().map(Phrase::height).sum()
    }

    /// Its width and height, with the padding.
    pub fn size(&self) -> [i32; 2] {
        let width = self.lines.iter().map(Phrase::width).max();
        [
            width.unwrap_or(0) + 2 * self.padding[0],
            self.text_height() + 2 * self.padding[1],
        ]
    }

    /// Centred on a point.
    pub fn draw(&self, [x, y]: [i32; 2]) -> Markup {
        let baselines = self
            .lines
            .iter()
            .scan(y - self.text_height() / 2 - 3, |y, line| {
                *y += line.height();
                Some(*y)
            });
        html! {
            @for (line, y) in self.lines.iter().zip(baselines) {
                (line.draw([x, y], Anchor::Middle))
            }
        }
    }
}
