//! The screens as one HTML file.

use std::time::Duration;

use maud::{DOCTYPE, PreEscaped, html};

use super::address::{Address, Screen};
use super::parts::text;
use super::scene::{Scene, Setting};
use super::{frame, screens};
use crate::archive::{Archive, Error};
use crate::render;
use crate::views::{Agents, Filter, Filtered, Summary};

/// The dashboard's screens as one HTML document of bounded size, with no script and no reference to
/// anything outside it. It waits for the archive's index.
///
/// # Errors
///
/// If the recording cannot be read.
pub fn report(archive: &Archive, filter: &Filter) -> Result<String, Error> {
    archive.wait(Duration::MAX);
    let mut scene = Scene::new(
        archive,
        Address::in_report(Screen::Overview),
        Setting::Report,
    );
    (scene.filter, scene.at_ns) = (filter.clone(), filter.until_ns);
    let mut agents = None;
    if !filter.is_empty() {
        let views = (
            Filtered::new(filter.clone(), Summary::default()),
            Agents::new(filter.clone()),
        );
        let (summary, kept) = crate::recording::Recording::open(archive.path())?.view(views)?;
        (scene.summary, agents) = (summary.into_view(), Some(kept.rows()));
    }
    let mut parts = Vec::new();
    for screen in Screen::TABS {
        scene.here = Address::in_report(screen).with("position", 0);
        parts.push(match (screen, &agents) {
            (Screen::Agents, Some(rows)) => screens::agents::chosen(&scene, rows),
            _ => screens::show(&scene)?,
        });
    }
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (scene.file_name()) " · agr report" }
                link rel="icon" href="data:,";
                style { (PreEscaped(frame::stylesheet())) }
            }
            body.report {
                header.top {
                    span.brand { "agr" }
                    nav { @for screen in Screen::TABS { a href={ "#" (screen.name()) } { (screen.title()) } } }
                    span.file { (text(&scene.file_name())) " · " (render::duration(scene.progress.end_ns)) }
                }
                .notices {
                    @if !filter.is_empty() { p { "Filtered: " (text(&conditions(filter))) } }
                    @for notice in frame::notices(&scene) { p { (text(&notice)) } }
                }
                main {
                    @for (screen, part) in Screen::TABS.into_iter().zip(parts) {
                        section.part id=(screen.name()) { h1 { (screen.title()) } (part) }
                    }
                }
            }
        }
    };
    Ok(document.into_string())
}

fn conditions(filter: &Filter) -> String {
    let conditions = [
        ("agent", filter.agent.clone()),
        ("group", filter.group.clone()),
        ("role", filter.role.clone()),
        ("conversation", filter.conversation.map(|id| id.to_string())),
        ("fate", filter.fate.map(|fate| fate.to_string())),
        ("from", filter.since_ns.map(render::time)),
        ("to", filter.until_ns.map(render::time)),
    ];
    render::phrases::join(
        ", ",
        conditions.map(|(key, value)| Some(format!("{key} {}", value?))),
    )
}
