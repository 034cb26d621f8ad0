//! The table of agents.

use std::io::Write;

use super::phrases::list;
use super::rows::Template;
use super::table::Column::{self, Extra, ExtraNumber, Number, Prose, Word};
use super::table::{Cell, outcome_style};
use super::{Layout, RowWriter, Screen, time};
use crate::views::AgentRow;

const COLUMNS: &[Column] = &[
    Word("AGENT"),
    Word("ORIGIN"),
    Prose("ROLES"),
    Number("SENT"),
    Number("RECEIVED"),
    Number("LOST"),
    ExtraNumber("ACTIONS"),
    Prose("EXIT"),
    Extra("LAUNCHED BY"),
    Extra("ENTERED"),
    Extra("LEFT"),
    Extra("TYPE"),
    Extra("ID"),
];

impl<'a> RowWriter<'a, AgentRow> {
    /// Writes the rows of [`Agents`](crate::views::Agents).
    pub fn agents(out: &'a mut dyn Write, layout: Layout) -> Self {
        Self::new(out, layout, Template::new(COLUMNS, cells))
    }
}

pub(super) fn exit(row: &AgentRow) -> Cell {
    use agr_core::Outcome::{Killed, Ok};
    let exit = row.exit.map(|exit| {
        let text = match (exit, &row.killed_by) {
            (Ok, _) => "finished".into(),
            (Killed, Some(killer)) => format!("killed by {killer}"),
            _ => exit.to_string(),
        };
        Cell::new(text).styled(outcome_style(exit))
    });
    exit.unwrap_or_default()
}

fn cells(row: &AgentRow, _: Screen) -> Vec<Cell> {
    vec![
        Cell::new(&row.name),
        Cell::maybe(row.origin),
        Cell::new(list(&row.roles)),
        Cell::new(row.sent),
        Cell::new(row.received),
        Cell::trouble(row.lost),
        Cell::new(row.actions),
        exit(row),
        Cell::maybe(row.launched_by.as_ref()),
        Cell::maybe(row.entered_ns.map(time)),
        Cell::maybe(row.left_ns.map(time)),
        Cell::maybe(row.type_name.as_ref()),
        Cell::new(row.id),
    ]
}
