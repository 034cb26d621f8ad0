//! A window of the sequence diagram.

use agr_core::{Family, MessageId};
use maud::{Markup, html};

use super::details;
use crate::archive::{Anchor, Error, Paging, Window};
use crate::dashboard::controls::{Pager, choice, filters, picture_tools};
use crate::dashboard::parts::{heading, nothing, picture};
use crate::dashboard::scene::Scene;
use crate::picture::{Sequence, SequenceOptions, earlier_requests};

const MESSAGES: usize = 60;
const LEGEND_WIDTH: u32 = 1480;

pub fn show(scene: &Scene<'_>) -> Result<Markup, Error> {
    let mut window = window(scene)?;
    let total = window.before + window.rows.len() as u64 + window.after;
    let paging = Paging {
        offset: window.before,
        ..scene.paging("position", MESSAGES)
    };
    // The pager says what lies outside the window, so the legend need not.
    (window.before, window.after) = (0, 0);
    let controls = html! {
        (choice(scene, "by", if is_by_role(scene) { "role" } else { "agent" }, &["agent", "role"]))
        (Pager { paging, total, key: "position" }.show(scene, &scene.here.rewound()))
        (picture_tools(scene, "sequence.svg"))
    };
    let feed = (scene.is_following() && anchor(scene) == Anchor::Tail).then_some("bottom");
    let diagram = |sequence: &Sequence<'_>| {
        html! {
            .canvas tabindex="0" aria-label="Sequence diagram" data-position=(paging.offset) data-feed=[feed] {
                .sheet { .heads { (picture(&sequence.header())) } (picture(&sequence.body())) }
            }
            .legend { (picture(&sequence.legend(LEGEND_WIDTH))) }
        }
    };
    Ok(html! {
        (filters(scene, None))
        .row {
            section.panel #diagram {
                (heading("Sequence diagram", "", controls))
                @if window.rows.is_empty() {
                    (nothing(scene, "messages", Family::Messaging))
                } @else {
                    (lay_out(scene, &window, diagram)?)
                }
            }
            (details::panel(scene)?)
        }
    })
}

/// The window as a standalone SVG file.
pub fn file(scene: &Scene<'_>) -> Result<String, Error> {
    lay_out(scene, &window(scene)?, |sequence| sequence.svg().file())
}

fn is_by_role(scene: &Scene<'_>) -> bool {
    scene.here.get("by") == Some("role")
}

fn anchor(scene: &Scene<'_>) -> Anchor {
    let around = scene
        .here
        .number("around")
        .map(|id| Anchor::Message(MessageId(id)));
    let position = scene.here.number("position").map(Anchor::Position);
    around.or(position).unwrap_or(Anchor::Tail)
}

fn window(scene: &Scene<'_>) -> Result<Window, Error> {
    let limit = scene.paging("position", MESSAGES).limit;
    scene.archive.window(&scene.filter, anchor(scene), limit)
}

fn lay_out<T>(
    scene: &Scene<'_>,
    window: &Window,
    show: impl FnOnce(&Sequence<'_>) -> T,
) -> Result<T, Error> {
    let (earlier, palette) = (earlier_requests(scene.archive, window)?, scene.palette());
    let options = SequenceOptions {
        by_role: is_by_role(scene),
        earlier: &earlier,
        palette: Some(&palette),
        ..SequenceOptions::default()
    };
    Ok(show(&Sequence::new(window, &options)))
}
