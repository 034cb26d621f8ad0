//! Rows of any view, written as they come.

use std::io::{self, Write};

use serde::Serialize;

use super::Screen;
use super::json::JsonArray;
use super::table::{Cell, Column, Table};

/// How rows are written. The default is a plain table of them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// A JSON array instead of a table.
    pub json: bool,
    /// The most rows to write.
    pub limit: Option<u64>,
    /// What a table is shown on.
    pub screen: Screen,
}

/// What a [`RowWriter`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// How many rows it wrote.
    pub rows: u64,
    /// Whether the limit kept others out.
    pub has_more: bool,
}

/// Writes rows in flat memory. Give it rows through [`Extend`], then call [`finish`](Self::finish).
///
/// ```no_run
/// use agr_monitor::render::{Layout, RowWriter};
/// use agr_monitor::views::{Filter, Log};
///
/// let recording = agr_monitor::recording::Recording::open("run.agr")?;
/// let mut out = std::io::stdout();
/// let log = Log::streaming(Filter::default(), RowWriter::log(&mut out, Layout::default()));
/// recording.view(log)?.into_lines().finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct RowWriter<'a, T> {
    form: Form<'a, T>,
    layout: Layout,
    written: Written,
    failure: Option<io::Error>,
}

enum Form<'a, T> {
    Json(JsonArray<'a>),
    /// With the latest row, which the next may merge into.
    Table(Table<'a>, Template<T>, Option<T>),
}

/// How one kind of row is shown in a table.
pub(super) struct Template<T> {
    pub columns: &'static [Column],
    pub cells: fn(&T, Screen) -> Vec<Cell>,
    /// Takes the second row into the first, if it says so.
    pub merge: fn(&mut T, &T) -> bool,
}

impl<T> Template<T> {
    pub fn new(columns: &'static [Column], cells: fn(&T, Screen) -> Vec<Cell>) -> Self {
        Self {
            columns,
            cells,
            merge: |_, _| false,
        }
    }
}

impl<'a, T: Serialize> RowWriter<'a, T> {
    pub(super) fn new(out: &'a mut dyn Write, layout: Layout, template: Template<T>) -> Self {
        let form = match layout.json {
            true => Form::Json(JsonArray::new(out)),
            false => Form::Table(
                Table::new(out, layout.screen, template.columns),
                template,
                None,
            ),
        };
        Self {
            form,
            layout,
            written: Written::default(),
            failure: None,
        }
    }

    /// Whether further rows would be ignored: the limit is passed, or a write failed.
    pub fn is_done(&self) -> bool {
        self.written.has_more || self.failure.is_some()
    }

    /// Writes `rows` and finishes.
    pub fn write_all(mut self, rows: impl IntoIterator<Item = T>) -> io::Result<Written> {
        self.extend(rows);
        self.finish()
    }

    /// Writes what it holds back, or gives the first failure. A table of no rows is no text at all.
    pub fn finish(self) -> io::Result<Written> {
        self.failure.map_or(Ok(()), Err)?;
        match self.form {
            Form::Json(array) => array.finish()?,
            Form::Table(mut table, template, last) => {
                if let Some(last) = last {
                    table.push((template.cells)(&last, self.layout.screen))?;
                }
                table.finish()?;
            }
        }
        Ok(self.written)
    }

    fn push(&mut self, row: T) -> io::Result<()> {
        if let Form::Table(_, template, Some(last)) = &mut self.form
            && (template.merge)(last, &row)
        {
            return Ok(());
        }
        if self.layout.limit == Some(self.written.rows) {
            self.written.has_more = true;
            return Ok(());
        }
        self.written.rows += 1;
        match &mut self.form {
            Form::Json(array) => array.push(&row),
            Form::Table(table, template, last) => match last.replace(row) {
                Some(row) => table.push((template.cells)(&row, self.layout.screen)),
                None => Ok(()),
            },
        }
    }
}

impl<T: Serialize> Extend<T> for RowWriter<'_, T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, rows: I) {
        for row in rows {
            if self.is_done() {
                return;
            }
            self.failure = self.push(row).err();
        }
    }
}
