//! The roles that one agent held, over time.

use indexmap::{IndexMap, IndexSet};
use maud::html;

use super::axis::TimeAxis;
use crate::archive::{AgentPage, Tenure};
use crate::picture::legend::legend;
use crate::picture::palette::{family_names, group_of};
use crate::picture::style::{INK, MUTED};
use crate::picture::svg::{Anchor, PAD, block, hit, label};
use crate::picture::text::{BODY, SMALL, counted, number, quoted};
use crate::picture::{Palette, Svg};
use crate::render::{safe, time};

const ROW: i32 = 32;
const ROWS: usize = 16;

/// A bar for each time that the agent held a role, from its entry to its exit, or to `end_ns` if it is alive.
pub fn role_strip(page: &AgentPage, end_ns: u64, palette: Option<&Palette>, width: u32) -> Svg {
    let (width, tenures) = (super::usable(width), &page.roles.rows);
    let groups: IndexSet<_> = tenures.iter().map(group_of).collect();
    let own_palette = Palette::new(&groups);
    let palette = palette.unwrap_or(&own_palette);
    let families = family_names(&groups.iter().collect::<Vec<_>>(), ROWS / 2);
    let families: IndexMap<_, _> = groups.iter().zip(&families).collect();
    let mut rows = IndexMap::<_, Vec<&Tenure>>::new();
    for tenure in tenures {
        rows.entry((&tenure.role, families[&group_of(tenure)]))
            .or_default()
            .push(tenure);
    }
    rows.truncate(ROWS);
    let left_out = page
        .roles
        .total
        .saturating_sub(rows.values().map(|it| it.len() as u64).sum());
    let note = match (rows.is_empty(), left_out) {
        (true, _) => Some("It held no role.".into()),
        (_, 0) => None,
        _ => Some(format!(
            "Left out: {} of the {} that it was granted.",
            number(left_out),
            counted(page.roles.total, "role")
        )),
    };
    let room = width / 3 - 2 * PAD;
    let widths = rows
        .keys()
        .map(|(role, family)| BODY.width(&quoted(role)).max(SMALL.width(&quoted(family))));
    let first_ns = tenures.first().map(|it| it.since_ns);
    let axis = TimeAxis {
        since_ns: page.agent.entered_ns.or(first_ns).unwrap_or(0),
        until_ns: page.agent.left_ns.unwrap_or(end_ns),
        left: widths.max().unwrap_or(0).min(room) + 2 * PAD,
        right: width - 28,
    };
    let bottom = rows.len() as i32 * ROW;
    let content = html! {
        @if !rows.is_empty() { (axis.draw(0, bottom)) }
        @for (top, ((role, family), tenures)) in (0..).step_by(ROW as usize).zip(&rows) {
            (label([PAD, top + 14], Anchor::Start, BODY, INK, &BODY.fit(role, room)))
            (label([PAD, top + 26], Anchor::Start, SMALL, MUTED, &SMALL.fit(family, room)))
            @for tenure in tenures {
                @let (group, x) = (group_of(tenure), axis.x(tenure.since_ns));
                @let area = [x, top + 8, (tenure.until_ns.map_or(axis.right, |ns| axis.x(ns)) - x).max(2), 16];
                g.agr-datum data-group=(safe(&group.to_string())) data-role=(safe(role)) data-time=(tenure.since_ns) {
                    title {
                        (quoted(role)) " in " (quoted(&group.to_string())) "\nfrom " (time(tenure.since_ns))
                        @if let Some(ns) = tenure.until_ns { " to " (time(ns)) } @else { ", and still held" }
                    }
                    (block(area, 2, palette.tone(&group)))
                    (hit(area))
                }
            }
        }
    };
    let (kind, name) = ("roles", "Roles over time");
    let plot = Svg::new(kind, name, [width, bottom + 22], content);
    Svg::stack(kind, name, &[legend(note.as_slice(), &[], width), plot])
}
