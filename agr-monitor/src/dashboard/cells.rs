//! Agents, messages and places in the source, as every table shows them.

use agr_core::{AgentId, MessageId, Name, Origin};
use maud::{Markup, html};

use super::address::Screen;
use super::parts::text;
use super::scene::Scene;
use crate::render::{self, wording::Phrase};
use crate::views::MessageRow;

pub fn phrase(phrase: &Phrase) -> Markup {
    html! { span class=[phrase.tone] title=(render::safe(&phrase.text)) { (text(&phrase.text)) } }
}

pub fn agent(scene: &Scene<'_>, id: AgentId, name: &str) -> Markup {
    html! { a href=[scene.agent_page(id).href()] title=(render::safe(name)) { (text(name)) } }
}

/// Marks an agent that came after start-up.
pub fn origin(origin: Option<Origin>) -> Markup {
    html! { @if origin == Some(Origin::Unknown) { " " span.badge title="Launched after start-up" { "unknown" } } }
}

fn party(scene: &Scene<'_>, who: Option<(AgentId, &Name)>, role: Option<&Name>) -> Markup {
    html! {
        @match who {
            Some((id, name)) => (agent(scene, id, name)),
            None => span.muted { "nobody" },
        }
        @if let Some(role) = role { span.muted { ":" (text(role)) } }
    }
}

pub fn sender(scene: &Scene<'_>, row: &MessageRow) -> Markup {
    party(
        scene,
        Some((row.sender_id, &row.sender)),
        row.sender_role.as_ref(),
    )
}

pub fn receiver(scene: &Scene<'_>, row: &MessageRow) -> Markup {
    party(
        scene,
        row.receiver_id.zip(row.receiver.as_ref()),
        row.receiver_role.as_ref(),
    )
}

pub fn content(row: &MessageRow) -> Markup {
    html! {
        (text(row.label.as_deref().unwrap_or_default()))
        @if let Some(content) = &row.content { " " span.muted title=(render::safe(content)) { (text(content)) } }
    }
}

/// Leads to the conversation's diagram.
pub fn conversation(scene: &Scene<'_>, id: Option<MessageId>) -> Markup {
    html! {
        @if let Some(id) = id {
            @let whole = scene.here.open(Screen::Sequence).without(&["at"]).with("conversation", id);
            a.conversation href=[whole.with("position", 0).href()] title="Show this conversation" { "#" (id) }
        }
    }
}

/// `file:line`, which a click copies. Only the file's own name shows unless `is_whole`.
pub fn source(scene: &Scene<'_>, file: Option<&Name>, line: Option<u32>, is_whole: bool) -> Markup {
    let Some(file) = file else { return html! {} };
    let whole =
        render::safe(file).into_owned() + &line.map(|line| format!(":{line}")).unwrap_or_default();
    let shown = whole
        .rsplit(['/', '\\'])
        .next()
        .filter(|_| !is_whole)
        .unwrap_or(&whole);
    html! {
        @if scene.is_report {
            span.muted title=(whole) { (text(shown)) }
        } @else {
            button.source data-action="copy" data-text=(whole) title={ "Copy " (whole) } { (text(shown)) }
        }
    }
}
