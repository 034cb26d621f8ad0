//! What surrounds every screen: tabs, notices and the time slider.

use agr_core::Family;
use maud::{DOCTYPE, Markup, html};

use super::address::Screen;
use super::parts::{counted, empty, number, text};
use super::scene::{Scene, Standing};
use super::screens;
use crate::{picture, render};

const FINDINGS_SHOWN: usize = 3;
const KEYS: [(&str, &str); 9] = [
    ("1 to 6", "Screens"),
    ("/", "Search or filter"),
    ("p", "Pause, or follow the run"),
    ("[ ]", "Previous and next page"),
    ("j k", "Next and previous message"),
    ("Esc", "Close the details"),
    ("+ - 0", "Zoom; also Ctrl and the wheel"),
    ("t", "Light or dark"),
    ("?", "This list"),
];

pub fn stylesheet() -> String {
    let ours = [
        include_str!("assets/frame.css"),
        include_str!("assets/screens.css"),
    ];
    ours.concat() + picture::STYLESHEET
}

pub fn page(scene: &Scene<'_>) -> Markup {
    let screen = scene.here.screen;
    let content = screens::show(scene).unwrap_or_else(|error| empty(&error.to_string()));
    html! {
        (DOCTYPE)
        html lang="en" {
            (head(&format!("{} · {}", screen.title(), scene.file_name())))
            body.app data-state=(scene.standing.name()) data-version=(scene.version()) {
                (top(scene))
                .notices role="status" {
                    p.offline {
                        "The server has stopped, so this page is no longer updated. To go on, run "
                        code { "agr serve " (text(&scene.archive.path().to_string_lossy())) }
                    }
                    @for notice in notices(scene) { p { (text(&notice)) } }
                }
                main id=(screen.name()) { (content) }
                (timeline(scene))
                #keys popover {
                    h2 { "Keys" }
                    dl.facts { @for (key, meaning) in KEYS { dt { kbd { (key) } } dd { (meaning) } } }
                }
            }
        }
    }
}

/// For when there is no recording to show.
pub fn failure(why: &str) -> Markup {
    html! { (DOCTYPE) html lang="en" { (head("Error")) body.app data-state="finished" { main { (empty(why)) } } } }
}

fn head(title: &str) -> Markup {
    html! {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (title) " · agr" }
            link rel="icon" href="icon.svg";
            link rel="stylesheet" href="style.css";
            script type="module" src="main.js" {}
        }
    }
}

fn top(scene: &Scene<'_>) -> Markup {
    let current = match scene.here.screen {
        Screen::Agent => Screen::Agents,
        screen => screen,
    };
    let address = |tab| match scene.here.switch(tab) {
        // A run that is over is read from its start.
        there
            if tab == Screen::Sequence
                && scene.at_ns.is_none()
                && scene.standing != Standing::Live =>
        {
            there.with("position", 0)
        }
        there => there,
    };
    html! {
        header.top {
            span.brand { img src="icon.svg" width="18" height="18" alt=""; "agr" }
            nav aria-label="Screens" {
                @for (index, tab) in Screen::TABS.into_iter().enumerate() {
                    a href=[address(tab).href()] data-key=(index + 1) aria-current=[(tab == current).then_some("page")] {
                        (tab.title())
                    }
                }
            }
            span.file { (text(&scene.file_name())) }
            span.state {
                @match scene.standing {
                    Standing::Indexing => (format!("Indexing {:.0}%", (scene.progress.fraction * 100.0).floor())),
                    Standing::Live => "Live",
                    Standing::Unsealed => "Not sealed",
                    Standing::Finished => "Finished",
                }
            }
            button data-action="copy" title="Copy the address of this view" { "Copy link" }
            button data-action="theme" data-key="t" title="Light or dark (t)" aria-label="Light or dark" { "◐" }
            button popovertarget="keys" data-key="?" title="Keys (?)" aria-label="Keys" { "?" }
        }
    }
}

/// Why the page may not be the whole truth.
pub fn notices(scene: &Scene<'_>) -> Vec<String> {
    let progress = &scene.progress;
    let mut notices = scene.mistakes.clone();
    notices.extend(
        progress
            .failure
            .iter()
            .map(|why| format!("indexing has stopped: {why}")),
    );
    match scene.standing {
        Standing::Indexing => notices.push(format!(
            "still indexing: the figures cover only the first {} of the run",
            render::duration(progress.end_ns)
        )),
        Standing::Unsealed if progress.failure.is_none() => notices.push(
            "the recording is incomplete: its program is still running, or ended without sealing it".into(),
        ),
        _ => {}
    }
    if progress.gaps.count > 0 {
        notices.push(format!(
            "the recording has {}, of at least {}; what became of the messages then is untracked",
            counted(progress.gaps.count, "gap"),
            counted(progress.gaps.records, "record"),
        ));
    }
    notices.extend(
        progress
            .damage
            .iter()
            .take(FINDINGS_SHOWN)
            .map(ToString::to_string),
    );
    if progress.damage.len() > FINDINGS_SHOWN {
        notices.push("the file has more damage, which `agr verify` lists".into());
    }
    notices.extend(render::wording::not_woven(
        &scene.summary.notices,
        Family::ALL,
    ));
    let forgotten = progress.forgotten;
    if forgotten != Default::default() {
        notices.push(format!(
            "the oldest {} messages, {} agents and {} groups are counted but not listed; the `agr` command reads them all",
            number(forgotten.messages),
            number(forgotten.agents),
            number(forgotten.groups),
        ));
    }
    notices
}

fn timeline(scene: &Scene<'_>) -> Markup {
    let (now_ns, end_ns) = (scene.now_ns(), scene.progress.end_ns);
    let latest = scene.here.rewound().without(&["at", "message"]);
    let is_stopped = scene.at_ns.is_some() || scene.here.rewound() != scene.here;
    let (label, target) = match scene.standing {
        Standing::Finished => ("To end", latest.href().filter(|_| is_stopped)),
        _ if is_stopped => ("Follow", latest.href()),
        _ => ("Pause", scene.pinned().href()),
    };
    html! {
        footer.timeline {
            a.button #follow href=[target] data-key="p" title={ (label) " (p)" } { (label) }
            input #slider type="range" max=(end_ns / 1000) value=(now_ns / 1000) autocomplete="off"
                aria-label="Time in the run" aria-valuetext=(render::time(now_ns));
            output aria-live="off" { (render::time(now_ns)) span.muted { " of " (render::time(end_ns)) } }
        }
    }
}
