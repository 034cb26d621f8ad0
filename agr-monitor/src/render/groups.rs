//! The tables of groups and of their roles.

use std::io::{self, Write};

use super::phrases::{join, list, place, tally};
use super::rows::Template;
use super::table::Column::{self, ExtraNumber, Number, Prose, Word};
use super::table::{Cell, FAINT, STRONG, Table, WARNING};
use super::{Layout, RowWriter, Screen, Written};
use crate::views::{GroupRow, RoleRow};

const GROUPS: &[Column] = &[
    Word("KERNEL"),
    Prose("GROUP"),
    Number("MADE"),
    Number("DESTROYED"),
    Number("MEMBERS"),
    Word("MANAGER"),
    Number("ENTERED"),
    Number("LEFT"),
    ExtraNumber("INTERNAL"),
    ExtraNumber("UNKNOWN"),
    ExtraNumber("ACCEPTED"),
    ExtraNumber("REJECTED"),
];
const ROLES: &[Column] = &[
    Word("KERNEL"),
    Prose("GROUP"),
    Word("ROLE"),
    Number("ACCEPTED"),
    Prose("REJECTED"),
    Prose("HELD BY"),
];

/// Writes the rows of [`Groups`](crate::views::Groups): a table of the groups, then one of their roles.
pub fn groups(out: &mut dyn Write, rows: &[GroupRow], layout: Layout) -> io::Result<Written> {
    let template = Template::new(GROUPS, |row: &&GroupRow, screen| group_cells(row, screen));
    let written = RowWriter::new(out, layout, template).write_all(rows)?;
    let shown = &rows[..written.rows as usize];
    if !layout.json && shown.iter().any(|group| !group.roles.is_empty()) {
        writeln!(out)?;
        let mut table = Table::new(out, layout.screen, ROLES);
        for group in shown {
            let kernel = Cell::maybe(group.kernel);
            let name = Cell::new(place(Some(&group.community), Some(&group.name)));
            // On a screen a group heads its roles, to save a column. In a pipe each line stands alone.
            let has_heading = layout.screen.columns.is_some() && !group.roles.is_empty();
            if has_heading {
                let mut heading =
                    vec![kernel.clone(), Cell::default(), name.clone().styled(STRONG)];
                heading.resize(ROLES.len(), Cell::default());
                table.push(heading)?;
            }
            for role in &group.roles {
                let names = match has_heading {
                    true => [
                        Cell::default(),
                        Cell::default(),
                        Cell::new(format!("  {}", role.name)),
                    ],
                    false => [kernel.clone(), name.clone(), Cell::new(&role.name)],
                };
                table.push(names.into_iter().chain(role_cells(role)).collect())?;
            }
        }
        table.finish()?;
    }
    Ok(written)
}

fn group_cells(row: &GroupRow, _: Screen) -> Vec<Cell> {
    let turnover = row.turnover;
    let secured = if row.secured { " (secured)" } else { "" };
    vec![
        Cell::maybe(row.kernel),
        Cell::new(place(Some(&row.community), Some(&row.name)) + secured),
        Cell::new(turnover.created),
        Cell::new(turnover.destroyed),
        Cell::new(row.members),
        Cell::maybe(row.manager.as_ref()),
        Cell::new(turnover.entered),
        Cell::new(turnover.left),
        Cell::new(turnover.internal),
        Cell::new(turnover.unknown),
        Cell::new(row.verdicts.accepted),
        Cell::trouble(row.verdicts.rejected),
    ]
}

fn role_cells(role: &RoleRow) -> [Cell; 3] {
    let former =
        (!role.former_holders.is_empty()).then(|| format!("was {}", list(&role.former_holders)));
    let holders = Cell::new(join("; ", [Some(list(&role.holders)), former]));
    [
        // A manager's role is not asked for.
        Cell::maybe((!role.requests.is_empty()).then_some(role.verdicts.accepted)),
        Cell::new(tally(&role.verdicts.rejections)).styled(WARNING),
        if role.holders.is_empty() {
            holders.styled(FAINT)
        } else {
            holders
        },
    ]
}
