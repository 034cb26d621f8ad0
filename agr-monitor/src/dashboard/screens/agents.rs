//! The list of agents.

use agr_core::Family;
use maud::{Markup, html};

use crate::archive::{AgentQuery, AgentSort};
use crate::dashboard::cells;
use crate::dashboard::controls::{Order, Pager, Sortable, filters};
use crate::dashboard::parts::{heading, nothing, number, text, trouble};
use crate::dashboard::scene::Scene;
use crate::render::{self, wording::Phrase};
use crate::views::AgentRow;

const ROWS: usize = 50;
const SORTS: &[Sortable<AgentSort>] = &[
    ("entered", AgentSort::Entered, false),
    ("name", AgentSort::Name, false),
    ("sent", AgentSort::Sent, true),
    ("received", AgentSort::Received, true),
    ("lost", AgentSort::Lost, true),
];

pub fn show(scene: &Scene<'_>) -> Markup {
    let Order {
        sort, descending, ..
    } = Order::new(&scene.here, SORTS);
    let paging = scene.paging("offset", ROWS);
    let page = scene.archive.agents(&AgentQuery {
        search: scene.search(),
        sort,
        descending,
        paging,
    });
    table(scene, &page.rows, page.total)
}

/// The list of a report's own choice of agents.
pub fn chosen(scene: &Scene<'_>, rows: &[AgentRow]) -> Markup {
    let shown = rows.len().min(scene.paging("offset", ROWS).limit);
    table(scene, &rows[..shown], rows.len() as u64)
}

fn table(scene: &Scene<'_>, rows: &[AgentRow], total: u64) -> Markup {
    let (order, paging) = (Order::new(&scene.here, SORTS), scene.paging("offset", ROWS));
    let pager = Pager {
        paging,
        total,
        key: "offset",
    }
    .show(scene, &scene.here);
    let is_at_a_moment = scene.at_ns.is_some() && !scene.is_report;
    let remark = number(total)
        + if is_at_a_moment {
            ", over the whole run"
        } else {
            ""
        };
    let feed = (scene.is_following() && order.sort != AgentSort::Entered).then_some("top");
    html! {
        (filters(scene, Some("Search name, type or role")))
        section.panel #table {
            (heading("Agents", &remark, pager))
            @if rows.is_empty() {
                (nothing(scene, "agents", Family::Lifecycle))
            } @else {
                .scroll id={ "rows-" (paging.offset) } data-feed=[feed] {
                    table {
                        thead { tr {
                            (order.head("name", "medium", "Agent"))
                            th.narrow.optional { "Type" }
                            th { "Roles" }
                            (order.head("sent", "time", "Sent"))
                            (order.head("received", "time", "Received"))
                            (order.head("lost", "number", "Lost"))
                            (order.head("entered", "time", "Entered"))
                            th.time.optional { "Left" }
                            th.narrow { "Exit" }
                        } }
                        tbody { @for row in rows { tr {
                            td { (cells::agent(scene, row.id, &row.name)) (cells::origin(row.origin)) }
                            td.muted.optional { (text(row.type_name.as_deref().unwrap_or_default())) }
                            td { (text(&render::phrases::list(&row.roles))) }
                            td.number { (number(row.sent)) }
                            td.number { (number(row.received)) }
                            td.number { (trouble(row.lost)) }
                            td.time { (row.entered_ns.map(render::time).unwrap_or_default()) }
                            td.time.optional { (row.left_ns.map(render::time).unwrap_or_default()) }
                            td { (cells::phrase(&Phrase::exit(row))) }
                        } } }
                    }
                }
            }
        }
    }
}
