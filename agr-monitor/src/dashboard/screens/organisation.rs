//! Who holds which role at the moment on show, and how role requests have ended.

use agr_core::Family;
use maud::{Markup, html};

use crate::archive::{Error, GroupAt, GroupQuery, GroupStatistics, OrganizationQuery};
use crate::dashboard::address::Screen;
use crate::dashboard::cells;
use crate::dashboard::controls::{Pager, filters};
use crate::dashboard::parts::{counted, empty, heading, nothing, number, picture, text};
use crate::dashboard::scene::{Scene, Standing};
use crate::picture::{role_bars, role_pie};
use crate::render;

const GROUPS: usize = 20;
const BARS_WIDTH: u32 = 420;
const HOLDERS: usize = 12;

pub fn show(scene: &Scene<'_>) -> Result<Markup, Error> {
    Ok(html! {
        (filters(scene, None))
        .row { (members(scene)?) (requests(scene)) }
    })
}

fn members(scene: &Scene<'_>) -> Result<Markup, Error> {
    let paging = scene.paging("offset", GROUPS);
    let at = |at_ns| {
        scene.archive.organization(&OrganizationQuery {
            at_ns,
            filter: scene.filter.clone(),
            paging,
        })
    };
    let (mut page, mut at_ns, mut note) = (at(scene.at_ns)?, scene.now_ns(), None);
    // Most runs end with nobody left.
    if page.total == 0
        && scene.at_ns.is_none()
        && scene.standing == Standing::Finished
        && let Some(busy_ns) = busy_moment(scene)
        && let busy = at(Some(busy_ns))?
        && busy.total > 0
    {
        (page, at_ns) = (busy, busy_ns);
        note = Some("None was left at the end, so this is a busy moment of the run.");
    }
    let pager = Pager {
        paging,
        total: page.total,
        key: "offset",
    }
    .show(scene, &scene.pinned());
    let remark = format!(
        "{} at {}",
        counted(page.total, "group"),
        render::time(at_ns)
    );
    Ok(html! {
        section.panel.third #members {
            (heading("Members", &remark, pager))
            @if let Some(note) = note { p.note { (note) } }
            @if page.rows.is_empty() {
                (nothing(scene, "groups", Family::Organization))
            } @else {
                .scroll id={ "groups-" (paging.offset) } data-feed=[scene.is_following().then_some("top")] {
                    @for groups in page.rows.chunk_by(|a, b| (a.kernel, &a.community) == (b.kernel, &b.community)) {
                        div {
                            h3.community { "Community " (text(&groups[0].community)) }
                            @for it in groups { (group(scene, it)) }
                        }
                    }
                }
            }
        }
    })
}

/// The end of the last stretch of time that left the most agents alive.
fn busy_moment(scene: &Scene<'_>) -> Option<u64> {
    let rates = scene.archive.rates(None, None, 1_000);
    let busiest = rates
        .buckets
        .iter()
        .max_by_key(|bucket| bucket.agents_alive)?;
    Some(busiest.start_ns + rates.width_ns - 1)
}

fn group(scene: &Scene<'_>, group: &GroupAt) -> Markup {
    let name = render::phrases::place(Some(&group.community), Some(&group.name));
    let talk = scene.here.open(Screen::Messages).with("group", name);
    html! {
        .group {
            p {
                a.name href=[talk.href()] title="Show its messages" { (text(&group.name)) }
                span.muted { (counted(group.members, "member")) }
            }
            dl.facts {
                @for (role, holders) in &group.roles {
                    dt { (text(role)) }
                    dd.names {
                        @for holder in holders.rows.iter().take(HOLDERS) { (cells::agent(scene, holder.id, &holder.name)) " " }
                        @if let more @ 1.. = holders.total.saturating_sub(HOLDERS as u64) {
                            a.muted href=[scene.here.open(Screen::Agents).with("search", role).href()] { "and " (number(more)) " more" }
                        }
                    }
                }
            }
        }
    }
}

fn requests(scene: &Scene<'_>) -> Markup {
    let (paging, pattern) = (scene.paging("requests", GROUPS), scene.here.get("pattern"));
    let page = scene.archive.role_statistics(&GroupQuery {
        roll_up: pattern.is_none(),
        pattern: pattern.map(Into::into),
        search: scene.filter.group.clone().unwrap_or_default(),
        paging,
    });
    let controls = html! {
        @if pattern.is_some() { a href=[scene.here.without(&["pattern", "requests"]).href()] { "All groups" } }
        (Pager { paging, total: page.total, key: "requests" }.show(scene, &scene.here))
    };
    html! {
        section.panel #requests {
            (heading("Role requests", "of all agents, over the whole run", controls))
            @if page.rows.is_empty() {
                (empty("no roles were requested"))
            } @else {
                .scroll.verdicts {
                    .picture { (picture(&role_bars(&page, BARS_WIDTH))) }
                    div { @for row in &page.rows { (statistics(scene, row)) } }
                }
            }
        }
    }
}

fn statistics(scene: &Scene<'_>, row: &GroupStatistics) -> Markup {
    html! {
        .group {
            p {
                strong { (text(&render::phrases::place(Some(&row.community), Some(&row.name)))) }
                @if row.groups > 1 {
                    a.family href=[scene.here.without(&["requests"]).with("pattern", &row.pattern).href()] { (counted(row.groups, "group")) }
                }
            }
            @if row.roles.is_empty() {
                p.muted { "No role was requested in it." }
            } @else {
                .picture { (picture(&role_pie(&row.verdicts))) }
            }
            dl.facts { @for (role, verdicts) in &row.roles {
                dt { (text(role)) }
                dd {
                    (number(verdicts.accepted)) " accepted"
                    @if verdicts.rejected > 0 { ", " span.bad { (render::phrases::tally(&verdicts.rejections)) } }
                }
            } }
        }
    }
}
