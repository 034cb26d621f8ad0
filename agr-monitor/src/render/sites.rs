//! The table of woven functions.

use std::io::Write;

use agr_core::Name;

use super::phrases::source;
use super::rows::Template;
use super::table::Column::{self, Extra, Number, Prose, Word};
use super::table::{Cell, FAINT};
use super::{Layout, RowWriter, Screen};
use crate::recording::SiteAspect;
use crate::views::SiteRow;

const COLUMNS: &[Column] = &[
    Word("KIND"),
    Prose("FUNCTION"),
    Number("FIRED"),
    Prose("ALSO"),
    Prose("ASPECTS"),
    Word("SOURCE"),
    Extra("MODULE"),
];

impl<'a> RowWriter<'a, SiteRow> {
    /// Writes the rows of [`Sites`](crate::views::Sites).
    pub fn sites(out: &'a mut dyn Write, layout: Layout) -> Self {
        Self::new(out, layout, Template::new(COLUMNS, cells))
    }
}

fn cells(SiteRow { site, fired, also }: &SiteRow, screen: Screen) -> Vec<Cell> {
    let also: Vec<_> = also
        .iter()
        .map(|(kind, count)| format!("{count} {kind}"))
        .collect();
    vec![
        Cell::new(&site.kind),
        Cell::new(&site.function),
        match fired {
            Some(0) => Cell::new("never").styled(FAINT),
            Some(count) => Cell::new(count),
            None => Cell::new("unknown").styled(FAINT),
        },
        Cell::new(also.join(", ")),
        Cell::new(
            site.aspects
                .iter()
                .map(aspect)
                .collect::<Vec<_>>()
                .join(", "),
        ),
        source(
            site.file.as_ref().map(Name::from).as_ref(),
            site.line,
            screen,
        ),
        Cell::maybe(site.module.as_ref()),
    ]
}

/// `Audit`, `Audit (some calls)`, `Audit (on receive)`.
fn aspect(SiteAspect { name, always, only }: &SiteAspect) -> String {
    match (always, only.join(", ").as_str()) {
        (true, "") => name.clone(),
        (false, "") => format!("{name} (some calls)"),
        (true, kinds) => format!("{name} (on {kinds})"),
        (false, kinds) => format!("{name} (on some {kinds})"),
    }
}
