//! The tables of groups and of their roles.

use std::io::{self, Write};

use super::phrases::{join, list, place, tally};
use super::rows::Template;
use super::table::Column::{self, Extra, Number, Prose, Word};
use super::table::{Cell, FAINT, Table, WARNING};
use super::{Layout, RowWriter, Screen, Written};
use crate::views::{GroupRow, RoleRow, Verdicts};

const GROUPS: &[Column] = &[
    Word("KERNEL"),
    Prose("GROUP"),
    Number("MADE"),
    Number("DESTROYED"),
    Number("MEMBERS"),
    Word("MANAGER"),
    Number("ENTERED"),
    Number("INTERNAL"),
    Number("UNKNOWN"),
    Number("LEFT"),
    Extra("ACCEPTED"),
    Extra("REJECTED"),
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
            for role in &group.roles {
                table.push(role_cells(group, role))?;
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
        Cell::new(turnover.internal),
        Cell::new(turnover.unknown),
        Cell::new(turnover.left),
        Cell::new(row.verdicts.accepted),
        Cell::trouble(row.verdicts.rejected),
    ]
}

fn role_cells(group: &GroupRow, role: &RoleRow) -> Vec<Cell> {
    let Verdicts {
        accepted,
        rejected,
        ref rejections,
    } = role.verdicts;
    let former = (!role.former_holders.is_empty())
        .then(|| format!("earlier {}", list(&role.former_holders)));
    let holders = Cell::new(join("; ", [Some(list(&role.holders)), former]));
    vec![
        Cell::maybe(group.kernel),
        Cell::new(place(Some(&group.community), Some(&group.name))),
        Cell::new(&role.name),
        Cell::new(accepted),
        if rejected == 0 {
            Cell::new(0)
        } else {
            Cell::new(tally(rejections)).styled(WARNING)
        },
        if role.holders.is_empty() {
            holders.styled(FAINT)
        } else {
            holders
        },
    ]
}
