//! One agent's page.

use agr_core::AgentId;
use maud::{Markup, html};

use super::events;
use crate::archive::{AgentPage, Error, Page};
use crate::dashboard::address::Screen;
use crate::dashboard::cells;
use crate::dashboard::parts::{empty, heading, number, picture, text, trouble};
use crate::dashboard::scene::Scene;
use crate::picture::role_strip;
use crate::render::{self, wording::Phrase};

const ROLES_WIDTH: u32 = 980;

pub fn show(scene: &Scene<'_>) -> Result<Markup, Error> {
    let id = scene.here.number("id").map(AgentId);
    let Some(page) = id
        .map(|id| scene.archive.agent(id, scene.at_ns))
        .transpose()?
        .flatten()
    else {
        return Ok(empty("no such agent in this run"));
    };
    Ok(html! {
        (title(scene, &page))
        .row {
            .column { (roles(scene, &page)) (events::panel(scene, "Log", id)?) }
            .column.side { (published(&page)) (mailbox(scene, &page)) (partners(scene, &page)) }
        }
    })
}

fn title(scene: &Scene<'_>, page: &AgentPage) -> Markup {
    let agent = &page.agent;
    let about = |screen| scene.here.open(screen).with("agent", &agent.name).href();
    html! {
        .tools {
            h1 { (text(&agent.name)) }
            (cells::origin(agent.origin))
            span.muted {
                @if let Some(name) = &agent.type_name { (text(name)) " · " }
                @if let (Some(by), Some(ns)) = (&agent.launched_by, agent.entered_ns) {
                    "launched by " (text(by)) " at " (render::time(ns)) " · "
                }
                @if let Some(ns) = agent.left_ns { (cells::phrase(&Phrase::exit(agent))) " at " (render::time(ns)) " · " }
                (number(agent.sent)) " sent, " (number(agent.received)) " received, " (trouble(agent.lost)) " lost"
            }
            span.joined.push {
                @for screen in [Screen::Messages, Screen::Sequence, Screen::Graph] {
                    a.button href=[about(screen)] { (screen.title()) }
                }
            }
        }
    }
}

/// `12`, or `the oldest 100 of 5,000`.
fn extent<T>(page: &Page<T>, which: &str) -> String {
    match page.rows.len() as u64 {
        shown if shown < page.total => format!("the {which} {shown} of {}", number(page.total)),
        shown => number(shown),
    }
}

fn roles(scene: &Scene<'_>, page: &AgentPage) -> Markup {
    html! {
        section.panel.fitted #roles {
            (heading("Roles over time", &extent(&page.roles, "last"), html! {}))
            @if page.roles.rows.is_empty() {
                (empty("it has held no role"))
            } @else {
                .scroll { .picture { (picture(&role_strip(page, scene.progress.end_ns, Some(&scene.palette()), ROLES_WIDTH))) } }
            }
        }
    }
}

fn published(page: &AgentPage) -> Markup {
    html! {
        section.panel.fitted #published {
            (heading("Published values", "the latest", html! {}))
            @if page.published.is_empty() {
                (empty("it has published nothing"))
            } @else {
                .scroll { dl.facts { @for it in &page.published {
                    dt { (text(&it.key)) }
                    dd title={ "Published at " (render::time(it.time_ns)) } { (text(&it.value)) }
                } } }
            }
        }
    }
}

fn mailbox(scene: &Scene<'_>, page: &AgentPage) -> Markup {
    let waiting = scene
        .pinned()
        .open(Screen::Messages)
        .with("agent", &page.agent.name);
    html! {
        section.panel.fitted #mailbox {
            (heading("Mailbox", &format!("{} unread", extent(&page.mailbox, "oldest")), html! {}))
            @if page.mailbox.rows.is_empty() {
                (empty(&format!("nothing unread at {}", render::time(page.at_ns))))
            } @else {
                .scroll { table {
                    thead { tr { th { "Message" } th { "From" } th.number { "Waiting" } } }
                    tbody { @for row in &page.mailbox.rows { tr {
                        td { a href=[row.id.and_then(|id| waiting.with("message", id).href())] { (cells::content(row)) } }
                        td { (cells::agent(scene, row.sender_id, &row.sender)) }
                        td.number { (render::duration(page.at_ns.saturating_sub(row.time_ns))) }
                    } } }
                } }
            }
        }
    }
}

fn partners(scene: &Scene<'_>, page: &AgentPage) -> Markup {
    html! {
        section.panel #partners {
            (heading("Partners", &extent(&page.partners, "busiest"), html! {}))
            @if page.partners.rows.is_empty() {
                (empty("it has exchanged no messages"))
            } @else {
                .scroll data-feed=[scene.is_following().then_some("top")] { table {
                    thead { tr { th { "Agent" } th.number { "Sent to" } th.number { "From" } } }
                    tbody { @for it in &page.partners.rows { tr {
                        td { (cells::agent(scene, it.id, &it.name)) }
                        td.number { (number(it.sent)) }
                        td.number { (number(it.received)) }
                    } } }
                } }
            }
        }
    }
}
