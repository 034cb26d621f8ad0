//! The message table.

use std::io::Write;

use super::phrases::{join, party, place, source};
use super::rows::Template;
use super::table::Column::{self, Extra, Number, Prose};
use super::table::{BAD, Cell, PLAIN, WARNING};
use super::{Layout, RowWriter, Screen, duration, time};
use crate::views::{MessageRow, MessageStatus};
use crate::{Ending, Fate, Why};

const COLUMNS: &[Column] = &[
    Number("TIME"),
    Number("CONV"),
    Prose("FROM"),
    Prose("TO"),
    Prose("MESSAGE"),
    Prose("FATE"),
    Extra("SOURCE"),
    Extra("PRIMITIVE"),
    Extra("GROUP"),
    Extra("ID"),
];

impl<'a> RowWriter<'a, MessageRow> {
    /// Writes the rows of [`Messages`](crate::views::Messages).
    pub fn messages(out: &'a mut dyn Write, layout: Layout) -> Self {
        Self::new(out, layout, Template::new(COLUMNS, cells))
    }
}

fn cells(row: &MessageRow, screen: Screen) -> Vec<Cell> {
    vec![
        Cell::new(time(row.time_ns)),
        Cell::maybe(row.conversation),
        Cell::new(party(Some(&row.sender), row.sender_role.as_ref())),
        Cell::new(party(row.receiver.as_ref(), row.receiver_role.as_ref())),
        Cell::new(join(
            " ",
            [
                row.label.as_ref().map(ToString::to_string),
                row.content.clone(),
            ],
        )),
        fate(&row.status),
        source(row.file.as_ref(), row.line, screen),
        Cell::maybe(row.primitive.as_ref()),
        Cell::new(place(row.community.as_ref(), row.group.as_ref())),
        Cell::maybe(row.id),
    ]
}

/// The fate, and what a request's ending adds to it.
pub(super) fn fate(status: &MessageStatus) -> Cell {
    let fate = join(
        " ",
        [
            Some(status.fate.to_string()),
            status.reason.map(|reason| format!("({reason})")),
        ],
    );
    let ending = status.ending.and_then(|ending| {
        Some(
            match (ending, status.latency_ns, status.late_ns, status.why) {
                (_, Some(ns), ..) => format!("answered in {}", duration(ns)),
                (_, _, Some(0), _) => "answered as it timed out".into(),
                (_, _, Some(ns), _) => format!("answered {} too late", duration(ns)),
                (.., Some(Why::Unanswered)) => "timed out unanswered".into(),
                (.., Some(_)) if status.fate == Fate::Received => "after it timed out".into(),
                (Ending::TimedOut, ..) => "timed out".into(),
                (Ending::Pending, ..) => "reply awaited".into(),
                _ if matches!(status.fate, Fate::Refused | Fate::Untracked) => return None,
                _ => format!("request {ending}"),
            },
        )
    });
    let style = match (status.fate, status.ending) {
        (Fate::Refused | Fate::Lost, _) | (_, Some(Ending::Failed)) => BAD,
        (Fate::Received, None | Some(Ending::Answered)) => PLAIN,
        _ => WARNING,
    };
    Cell::new(join(", ", [Some(fate), ending])).styled(style)
}
