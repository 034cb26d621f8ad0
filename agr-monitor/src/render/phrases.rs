//! Pieces of text that several tables share.

use std::fmt::Display;

use agr_core::Name;

use super::Screen;
use super::table::{Cell, FAINT};

/// A table names so many of a list. JSON has them all.
const NAMES_SHOWN: usize = 4;

/// `1 agent`, `2 agents`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The parts that are there, with `gap` between them.
pub fn join(gap: &str, parts: impl IntoIterator<Item = Option<String>>) -> String {
    let parts: Vec<_> = parts
        .into_iter()
        .flatten()
        .filter(|part| !part.is_empty())
        .collect();
    parts.join(gap)
}

/// `a, b, c`, cut short with `and 9 more`.
pub fn list(names: impl IntoIterator<Item: Display>) -> String {
    let mut names = names.into_iter();
    let shown = join(
        ", ",
        names
            .by_ref()
            .take(NAMES_SHOWN)
            .map(|name| Some(name.to_string())),
    );
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `3 purged, 1 died`, leaving out the zeros.
pub fn tally(
    counts: impl IntoIterator<Item = (impl Display, impl std::borrow::Borrow<u64>)>,
) -> String {
    let counts = counts
        .into_iter()
        .map(|(name, count)| (name, *count.borrow()));
    join(
        ", ",
        counts.map(|(name, count)| (count > 0).then(|| format!("{count} {name}"))),
    )
}

/// `Client-1 as buyer`.
pub fn party(agent: Option<&Name>, role: Option<&Name>) -> String {
    let agent = agent.map_or("nobody", Name::as_str);
    role.map_or_else(|| agent.into(), |role| format!("{agent} as {role}"))
}

/// `community/group`, as far as they are known.
pub fn place(community: Option<&Name>, group: Option<&Name>) -> String {
    join(
        "/",
        [community, group].map(|name| name.map(Name::to_string)),
    )
}

/// `file:line`, without the file's directories where room is short.
pub(super) fn source(file: Option<&Name>, line: Option<u32>, screen: Screen) -> Cell {
    let file = file.and_then(|file| match screen.columns {
        Some(_) => file.rsplit(['/', '\\']).next(),
        None => Some(file),
    });
    Cell::new(join(
        ":",
        [file.map(str::to_owned), line.map(|line| line.to_string())],
    ))
    .styled(FAINT)
}
