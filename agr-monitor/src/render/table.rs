//! Aligned tables that fit the screen and stream.

use std::io::{self, Write};

use agr_core::Outcome;
use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::safe;

/// Rows are measured and written by the page, so memory is flat. Columns only ever widen.
const PAGE_ROWS: usize = 4096;
const GAP: usize = 2;
/// Wrapping any narrower is harder to read than overflowing.
const NARROWEST_WRAP: usize = 12;
/// Prose wraps to this width before any column is left out.
const COMFORTABLE_WRAP: usize = 30;
/// One long cell must not pad every other row; it wraps, or else overflows.
const WIDEST_PADDING: usize = 60;

pub(super) const PLAIN: Style = Style::new();
pub(super) const STRONG: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const WARNING: Style = AnsiColor::Yellow.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();

/// What text is shown on. The default is a file or a pipe: plain, and nothing wrapped or left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    /// The width that tables should fit.
    pub columns: Option<usize>,
    /// Whether to use ANSI colours.
    pub color: bool,
}

impl Screen {
    pub(super) fn paint(self, style: Style, text: &str) -> String {
        let style = if self.color && !text.is_empty() {
            style
        } else {
            PLAIN
        };
        format!("{style}{text}{style:#}")
    }
}

/// A column's title and kind. One with nothing in it is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Column {
    Word(&'static str),
    /// Aligned to the right.
    Number(&'static str),
    /// Wraps on a narrow screen.
    Prose(&'static str),
    /// Left out on a narrow screen, the rightmost first.
    Extra(&'static str),
    /// The same, aligned to the right.
    ExtraNumber(&'static str),
}

impl Column {
    fn title(self) -> &'static str {
        let (Self::Word(title)
        | Self::Number(title)
        | Self::Prose(title)
        | Self::Extra(title)
        | Self::ExtraNumber(title)) = self;
        title
    }
}

/// Text that has been made safe, with its style.
#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub text: String,
    pub style: Style,
}

impl Cell {
    pub fn new(text: impl ToString) -> Self {
        Self {
            text: safe(&text.to_string()).into_owned(),
            style: PLAIN,
        }
    }

    pub fn maybe(text: Option<impl ToString>) -> Self {
        text.map(Self::new).unwrap_or_default()
    }

    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// A count of things that went wrong.
    pub fn trouble(count: u64) -> Self {
        Self::new(count).styled(if count > 0 { WARNING } else { PLAIN })
    }
}

pub(super) fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Ok | Outcome::Returned => PLAIN,
        Outcome::Begun | Outcome::Empty | Outcome::Cancelled => FAINT,
        Outcome::Failed | Outcome::Panicked | Outcome::Refused(_) => BAD,
        _ => WARNING,
    }
}

pub(super) struct Table<'a> {
    out: &'a mut dyn Write,
    screen: Screen,
    columns: &'static [Column],
    page: Vec<Vec<Cell>>,
    /// The widest cell so far in each column.
    needed: Vec<usize>,
    /// The widest word so far in each, if anything wraps.
    words: Vec<usize>,
    /// The widths under the last header; zero for a column not shown.
    widths: Vec<usize>,
}

impl<'a> Table<'a> {
    pub fn new(out: &'a mut dyn Write, screen: Screen, columns: &'static [Column]) -> Self {
        Self {
            out,
            screen,
            columns,
            page: Vec::new(),
            needed: vec![0; columns.len()],
            words: vec![0; columns.len()],
            widths: Vec::new(),
        }
    }

    pub fn push(&mut self, row: Vec<Cell>) -> io::Result<()> {
        for ((needed, cell), column) in self.needed.iter_mut().zip(&row).zip(self.columns) {
            if !cell.text.is_empty() {
                let width = cell.text.width().min(WIDEST_PADDING);
                *needed = width.max(column.title().len()).max(*needed);
            }
        }
        if self.screen.columns.is_some() {
            for (widest, cell) in self.words.iter_mut().zip(&row) {
                *widest = cell
                    .text
                    .split(' ')
                    .map(str::width)
                    .fold(*widest, usize::max);
            }
        }
        self.page.push(row);
        if self.page.len() == PAGE_ROWS {
            self.write_page()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write_page()?;
        let left_out: Vec<_> = (0..self.widths.len())
            .filter(|&i| self.widths[i] == 0 && self.needed[i] > 0)
            .map(|i| self.columns[i].title())
            .collect();
        if left_out.is_empty() {
            return Ok(());
        }
        let note = format!("(no room for {}; --wide shows all)", left_out.join(", "));
        writeln!(self.out, "{}", self.screen.paint(FAINT, &note))
    }

    fn write_page(&mut self) -> io::Result<()> {
        if self.page.is_empty() {
            return Ok(());
        }
        let widths = self.fit();
        let shown = |widths: &[usize]| widths.iter().map(|&width| width > 0).collect::<Vec<_>>();
        let is_new = shown(&widths) != shown(&self.widths);
        self.widths = widths;
        if is_new {
            let titles = self
                .columns
                .iter()
                .map(|column| Cell::new(column.title()).styled(STRONG));
            self.write_row(&titles.collect::<Vec<_>>())?;
        }
        std::mem::take(&mut self.page)
            .iter()
            .try_for_each(|row| self.write_row(row))
    }

    fn fit(&self) -> Vec<usize> {
        let mut widths = self.needed.clone();
        let Some(room) = self.screen.columns else {
            return widths;
        };
        let excess = |widths: &[usize]| {
            let spans = widths
                .iter()
                .filter(|&&width| width > 0)
                .map(|width| width + GAP);
            spans.sum::<usize>().saturating_sub(room + GAP)
        };
        let of_kind = |wanted: fn(&Column) -> bool| {
            (0..self.columns.len()).filter(move |&i| wanted(&self.columns[i]))
        };
        let prose = of_kind(|column| matches!(column, Column::Prose(_)));
        let slack: usize = prose
            .clone()
            .map(|i| widths[i].saturating_sub(COMFORTABLE_WRAP))
            .sum();
        for i in of_kind(|column| matches!(column, Column::Extra(_) | Column::ExtraNumber(_))).rev()
        {
            if excess(&widths) > slack {
                widths[i] = 0;
            }
        }
        for _ in 0..excess(&widths) {
            // The widest gives way, but words are broken only as a last resort.
            let can_shrink = prose.clone().filter(|&i| widths[i] > NARROWEST_WRAP);
            let keeps_words = |i: usize| widths[i] > self.words[i].min(COMFORTABLE_WRAP);
            match can_shrink.max_by_key(|&i| (keeps_words(i), widths[i])) {
                Some(i) => widths[i] -= 1,
                None => break,
            }
        }
        widths
    }

    fn write_row(&mut self, row: &[Cell]) -> io::Result<()> {
        let mut rests: Vec<&str> = row.iter().map(|cell| cell.text.as_str()).collect();
        loop {
            let mut line = String::new();
            let mut more = false;
            for (i, &width) in self
                .widths
                .iter()
                .enumerate()
                .filter(|(_, width)| **width > 0)
            {
                let wraps =
                    self.screen.columns.is_some() && matches!(self.columns[i], Column::Prose(_));
                let (piece, rest) = if wraps {
                    split_line(rests[i], width)
                } else {
                    (rests[i], "")
                };
                rests[i] = rest;
                more |= !rest.is_empty();
                let padding = width.saturating_sub(piece.width());
                let before =
                    if matches!(self.columns[i], Column::Number(_) | Column::ExtraNumber(_)) {
                        padding
                    } else {
                        0
                    };
                line.extend(std::iter::repeat_n(' ', before));
                line += &self.screen.paint(row[i].style, piece);
                line.extend(std::iter::repeat_n(' ', padding - before + GAP));
            }
            writeln!(self.out, "{}", line.trim_end())?;
            if !more {
                return Ok(());
            }
        }
    }
}

/// As much of `text` as fits in `width`, up to a space if there is one; and the rest.
fn split_line(text: &str, width: usize) -> (&str, &str) {
    let mut used = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > width
    });
    match overflow {
        Some((end, c)) if end > 0 => {
            let space = text[..end + c.len_utf8()].rfind(' ').filter(|&at| at > 0);
            let (line, rest) = text.split_at(space.unwrap_or(end));
            (line, rest.trim_start())
        }
        _ => (text, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::Column::*;
    use super::*;

    const COLUMNS: &[Column] = &[Word("NAME"), Number("N"), Extra("SOURCE"), Prose("NOTE")];

    fn drawn(columns: Option<usize>, rows: &[[&str; 4]]) -> String {
        let mut out = Vec::new();
        let mut table = Table::new(
            &mut out,
            Screen {
                columns,
                color: false,
            },
            COLUMNS,
        );
        for row in rows {
            table.push(row.iter().map(Cell::new).collect()).unwrap();
        }
        table.finish().unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn wide_characters_line_up_and_empty_columns_go() {
        let table = drawn(
            None,
            &[["旅行社", "7", "", "a\nb"], ["e\u{301}", "120", "", ""]],
        );
        assert_eq!(
            table,
            "NAME      N  NOTE\n旅行社    7  a\\nb\ne\u{301}       120\n"
        );
    }

    #[test]
    fn a_narrow_screen_drops_extras_says_so_and_wraps() {
        let table = drawn(
            Some(30),
            &[["a", "1", "main.rs:1", "one two three four five six seven"]],
        );
        let lines = [
            "NAME  N  NOTE",
            "a     1  one two three four",
            "         five six seven",
            "(no room for SOURCE; --wide shows all)",
        ];
        assert_eq!(table.lines().collect::<Vec<_>>(), lines);
    }

    #[test]
    fn a_column_that_fills_on_a_later_page_gets_a_header() {
        let mut rows = vec![["a", "1", "", ""]; PAGE_ROWS];
        rows.push(["b", "2", "", "late"]);
        assert!(drawn(None, &rows).ends_with("a     1\nNAME  N  NOTE\nb     2  late\n"));
    }

    #[test]
    fn wrapping_fits_and_loses_nothing() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let note: String = (0..rng.usize(1..120))
                .map(|_| ['x', 'y', '旅', ' '][rng.usize(..4)])
                .collect();
            let room = rng.usize(29..90);
            let table = drawn(Some(room), &[["a", "1", "", &note]]);
            assert!(table.lines().all(|line| line.width() <= room), "{table}");
            let kept: String = table.chars().filter(|c| "xy旅".contains(*c)).collect();
            assert_eq!(kept, note.replace(' ', ""));
        }
    }
}
