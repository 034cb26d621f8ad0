//! The message table.

use agr_core::Family;
use maud::{Markup, html};

use super::details;
use crate::archive::{Error, MessageQuery, MessageSort};
use crate::dashboard::cells;
use crate::dashboard::controls::{Order, Pager, Sortable, filters};
use crate::dashboard::parts::{heading, nothing, number, text};
use crate::dashboard::scene::Scene;
use crate::render::{self, wording::Phrase};
use crate::views::MessageStatus;

const ROWS: usize = 50;
const SORTS: &[Sortable<MessageSort>] = &[
    ("time", MessageSort::Time, true),
    ("sender", MessageSort::Sender, false),
    ("receiver", MessageSort::Receiver, false),
    ("label", MessageSort::Label, false),
    ("fate", MessageSort::Fate, true),
    ("latency", MessageSort::Latency, true),
];

pub fn show(scene: &Scene<'_>) -> Result<Markup, Error> {
    let mut order = Order::new(&scene.here, SORTS);
    order.descending &= !scene.is_report;
    let paging = scene.paging("offset", ROWS);
    let page = scene.archive.messages(&MessageQuery {
        filter: scene.filter.clone(),
        search: scene.search(),
        sort: order.sort,
        descending: order.descending,
        paging,
    })?;
    let (pinned, chosen) = (scene.pinned(), details::chosen(scene));
    let pager = Pager {
        paging,
        total: page.total,
        key: "offset",
    }
    .show(scene, &pinned);
    Ok(html! {
        (filters(scene, Some("Search names and content")))
        .row {
            section.panel #table {
                (heading("Messages", &number(page.total), pager))
                @if page.rows.is_empty() {
                    (nothing(scene, "messages", Family::Messaging))
                } @else {
                    .scroll id={ "rows-" (paging.offset) } data-feed=[scene.is_following().then_some("top")] {
                        table {
                            thead { tr {
                                (order.head("time", "time", "Time"))
                                th.number { "Conv." }
                                (order.head("sender", "party", "From"))
                                (order.head("receiver", "party", "To"))
                                (order.head("label", "", "Message"))
                                (order.head("fate", "fate", "Fate"))
                                (order.head("latency", "number optional", "Reply in"))
                                th.slim.optional { "Primitive" }
                                th.slim.optional { "Source" }
                            } }
                            tbody { @for row in &page.rows {
                                tr.chosen[chosen.is_some() && row.id == chosen] data-message=[row.id] {
                                    td.time {
                                        a href=[row.id.and_then(|id| pinned.with("message", id).href())] { (render::time(row.time_ns)) }
                                    }
                                    td.number { (cells::conversation(scene, row.conversation)) }
                                    td { (cells::sender(scene, row)) }
                                    td { (cells::receiver(scene, row)) }
                                    td { (cells::content(row)) }
                                    td { (cells::phrase(&Phrase::fate(&without_answer(row.status)))) }
                                    td.number.optional { (row.status.latency_ns.map(render::duration).unwrap_or_default()) }
                                    td.muted.optional { (text(row.primitive.as_deref().unwrap_or_default())) }
                                    td.optional { (cells::source(scene, row.file.as_ref(), row.line, false)) }
                                }
                            } }
                        }
                    }
                }
            }
            (details::panel(scene)?)
        }
    })
}

/// An answer has a column of its own.
fn without_answer(status: MessageStatus) -> MessageStatus {
    match status.latency_ns {
        Some(_) => MessageStatus {
            ending: None,
            ..status
        },
        None => status,
    }
}
