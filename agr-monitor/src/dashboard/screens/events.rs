//! The log, newest first: everyone's or one agent's.

use agr_core::{AgentId, Family};
use maud::{Markup, html};

use crate::archive::{Error, EventQuery};
use crate::dashboard::cells;
use crate::dashboard::parts::{heading, nothing, text};
use crate::dashboard::scene::Scene;
use crate::render::{self, wording::Phrase};
use crate::views::Happening;

const RECORDS: usize = 60;

pub fn panel(scene: &Scene<'_>, title: &str, agent: Option<AgentId>) -> Result<Markup, Error> {
    let before = scene.here.number("before");
    let query = EventQuery {
        agent,
        until_ns: scene.at_ns,
        before,
        limit: RECORDS,
    };
    let events = scene.archive.events(&query)?;
    let older = events
        .earlier
        .and_then(|before| scene.pinned().with("before", before).href());
    let controls = html! {
        span.pager {
            @if !scene.is_report {
                span.joined {
                    a.button href=[before.and(scene.here.rewound().href())] data-key="[" { "Newest" }
                    a.button href=[older] rel="next" data-key="]" { "Older" }
                }
            } @else if events.earlier.is_some() {
                span.warning { "The last " (RECORDS) "; the rest are left out" }
            }
        }
    };
    let feed = (scene.is_following() && before.is_none()).then_some("top");
    Ok(html! {
        section.panel #events {
            (heading(title, "newest first", controls))
            @if events.lines.is_empty() {
                (nothing(scene, "events", Family::Lifecycle))
            } @else {
                .scroll id={ "events-" (before.unwrap_or(0)) } data-feed=[feed] {
                    table {
                        thead { tr {
                            th.time { "Time" }
                            @if agent.is_none() { th.narrow { "Agent" } }
                            th { "What" }
                            th.wide { "Answer" }
                            th.number { "Conv." }
                            th.narrow.optional { "Source" }
                        } }
                        tbody { @for line in events.lines.iter().rev() { tr {
                            td.time { (render::time(line.time_ns)) }
                            @if agent.is_none() {
                                td { @if line.what != Happening::Gap { (cells::agent(scene, line.agent_id, &line.agent)) } }
                            }
                            @let what = render::wording::what(line);
                            td title=(render::safe(&what)) {
                                @if agent.is_some_and(|id| id != line.agent_id) && line.what != Happening::Gap {
                                    (cells::agent(scene, line.agent_id, &line.agent)) ": "
                                }
                                (text(&what))
                            }
                            td { (cells::phrase(&Phrase::outcome(line))) }
                            td.number { (cells::conversation(scene, line.conversation)) }
                            td.optional { (cells::source(scene, line.file.as_ref(), line.line, false)) }
                        } } }
                    }
                }
            }
        }
    })
}
