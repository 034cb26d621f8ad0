//! All about the chosen message, beside the table or the diagram.

use agr_core::MessageId;
use maud::{Markup, html};

use crate::archive::{Error, Paging};
use crate::dashboard::address::Screen;
use crate::dashboard::cells;
use crate::dashboard::parts::{counted, empty, heading, number, text};
use crate::dashboard::scene::Scene;
use crate::render::{self, wording::Phrase};
use crate::views::MessageRow;

const CONVERSATION_ROWS: usize = 30;

pub fn chosen(scene: &Scene<'_>) -> Option<MessageId> {
    scene.here.number("message").map(MessageId)
}

pub fn panel(scene: &Scene<'_>) -> Result<Markup, Error> {
    let Some(id) = chosen(scene) else {
        return Ok(html! {});
    };
    let close = html! {
        a.button.push href=[scene.here.without(&["message"]).href()] data-key="Escape" title="Close (Esc)" aria-label="Close" { "×" }
    };
    Ok(html! {
        aside.panel.side.details #details {
            (heading(&format!("Message {id}"), "", close))
            @match scene.archive.message(id)? {
                Some(row) => .scroll { (facts(scene, &row, id)) (conversation(scene, &row)?) },
                None => (empty("no such message in this run")),
            }
        }
    })
}

fn facts(scene: &Scene<'_>, row: &MessageRow, id: MessageId) -> Markup {
    let in_context = scene
        .here
        .open(Screen::Sequence)
        .without(&["at"])
        .with("around", id)
        .with("message", id);
    html! {
        dl.facts {
            dt { "Message" } dd { (cells::content(row)) }
            dt { "From" } dd { (cells::sender(scene, row)) }
            dt { "To" } dd { (cells::receiver(scene, row)) }
            @if row.group.is_some() {
                dt { "Group" } dd { (text(&render::phrases::place(row.community.as_ref(), row.group.as_ref()))) }
            }
            dt { "Sent" } dd { (render::time(row.time_ns)) }
            dt { "Fate" } dd { (cells::phrase(&Phrase::fate(&row.status))) }
            @if let Some(ns) = row.status.settled_ns {
                dt { "Settled" } dd { "after " (render::duration(ns.saturating_sub(row.time_ns))) }
            }
            @if let Some(request) = row.reply_to {
                dt { "Answers" } dd { a href=[scene.here.with("message", request).href()] { "message " (request) } }
            }
            @if let Some(primitive) = &row.primitive {
                dt { "Primitive" } dd { (text(primitive)) @if let Some(via) = row.via { span.muted { " via " (via) } } }
            }
            @if row.file.is_some() {
                dt { "Source" } dd { (cells::source(scene, row.file.as_ref(), row.line, true)) }
            }
        }
        .actions { a.button href=[in_context.href()] { "Show what surrounds it" } }
    }
}

fn conversation(scene: &Scene<'_>, row: &MessageRow) -> Result<Markup, Error> {
    let Some(id) = row.conversation else {
        return Ok(html! {});
    };
    let page = scene
        .archive
        .conversation(id, Paging::first(CONVERSATION_ROWS))?;
    let table = scene
        .here
        .open(Screen::Messages)
        .without(&["at"])
        .with("conversation", id);
    Ok(html! {
        h3 {
            "Conversation " (cells::conversation(scene, Some(id))) " · "
            a href=[table.with("order", "ascending").href()] { (counted(page.total, "message")) }
        }
        table { tbody { @for other in &page.rows {
            tr.chosen[other.id == row.id] {
                td { a href=[other.id.and_then(|id| scene.here.with("message", id).href())] { (text(other.label.as_deref().unwrap_or("message"))) } }
                td.muted colspan="2" { (text(&other.sender)) " → " (text(other.receiver.as_deref().unwrap_or("nobody"))) }
            }
        } } }
        @if let more @ 1.. = page.total - page.rows.len() as u64 { p.note { "and " (number(more)) " more" } }
    })
}
