//! Counters, rates and the latest events.

use std::collections::BTreeMap;

use agr_core::{Family, Outcome};
use maud::{Markup, html};

use super::events;
use crate::archive::Error;
use crate::dashboard::address::Screen;
use crate::dashboard::parts::{heading, number, picture, tile, trouble};
use crate::dashboard::scene::Scene;
use crate::picture::{Measure, rate_chart};
use crate::render;

const BUCKETS: usize = 60;
const CHART_WIDTH: u32 = 334;
const CHARTS: [(&str, Measure); 4] = [
    ("Messages", Measure::Messages),
    ("Failures", Measure::Failures),
    ("Role requests", Measure::Roles),
    ("Agents", Measure::Agents),
];

pub fn show(scene: &Scene<'_>) -> Result<Markup, Error> {
    let rates = scene
        .archive
        .rates(scene.filter.since_ns, scene.at_ns, BUCKETS);
    let saving = html! {
        @if !scene.is_report {
            span.pager {
                "Save the state as"
                span.joined {
                    a.button href=[scene.here.rewound().href_of("state.xml")] download { "XML" }
                    a.button href=[scene.here.rewound().href_of("state.json")] download { "JSON" }
                }
            }
        }
    };
    let is_filtered = scene.is_report && !scene.filter.is_empty();
    let remark = match scene.at_ns {
        _ if is_filtered => "of all agents, whatever the filters".into(),
        Some(ns) => format!(
            "up to {}; the counters above are of the whole run",
            render::time(ns)
        ),
        None => String::new(),
    };
    Ok(html! {
        (counters(scene))
        section.panel.snug #rates {
            (heading("Rates", &remark, saving))
            .charts { @for (title, measure) in CHARTS {
                .picture { h3 { (title) } (picture(&rate_chart(&rates, measure, CHART_WIDTH))) }
            } }
        }
        @if !is_filtered { (events::panel(scene, "Events", None)?) }
    })
}

fn counters(scene: &Scene<'_>) -> Markup {
    let it = &scene.summary;
    let open = |screen| scene.here.open(screen).without(&["at"]);
    let fate = |fate| open(Screen::Messages).with("fate", fate).href();
    let plain = |count| html! { (number(count)) };
    let reasons = |counts: &BTreeMap<Outcome, u64>| {
        parts(counts.iter().map(|(why, count)| (why.name(), *count)))
    };
    let counter =
        |family, title, figure, parts: String, href| match it.notices.not_woven.contains(&family) {
            true => tile(title, html! { "–" }, "not recorded", None),
            false => tile(title, figure, &parts, href),
        };
    let (agents, messages, late) = (it.agents, it.messages, it.time_outs);
    let agent_parts = parts([
        ("crashed", agents.crashed),
        ("alive", agents.alive),
        ("unknown", agents.unknown),
    ]);
    let message_parts = parts([
        ("untracked", messages.untracked),
        ("pending", messages.pending),
        ("refused", messages.refused),
    ]);
    let time_outs = parts([
        ("purged", late.purged),
        ("unread", late.unread),
        ("unanswered", late.unanswered),
        ("answered late", late.answered_late),
    ]);
    let organisation = open(Screen::Organisation).href();
    let of_all = format!(
        "of {} requested",
        number(it.roles.accepted + it.roles.rejected)
    );
    html! {
        .tiles {
            (counter(Family::Lifecycle, "Agents", plain(agents.total), agent_parts, open(Screen::Agents).href()))
            (counter(Family::Organization, "Groups", plain(it.groups.created), parts([("destroyed", it.groups.destroyed)]), organisation.clone()))
            (counter(Family::Organization, "Roles accepted", plain(it.roles.accepted), of_all, organisation.clone()))
            (counter(Family::Organization, "Roles rejected", trouble(it.roles.rejected), reasons(&it.rejections), organisation))
            (counter(Family::Messaging, "Messages", plain(messages.sent), message_parts, open(Screen::Messages).href()))
            (counter(Family::Messaging, "Messages lost", trouble(messages.lost), reasons(&it.losses), fate("lost")))
            (counter(Family::Messaging, "Requests timed out", trouble(it.requests.timed_out), time_outs, None))
        }
    }
}

/// `3 purged, 1 died`, leaving out the zeros.
fn parts<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> String {
    let part = |(name, count)| (count > 0).then(|| format!("{} {name}", number(count)));
    render::phrases::join(", ", counts.into_iter().map(part))
}
