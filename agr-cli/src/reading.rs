//! The steps that all queries share: open, read, warn, explain.

use std::io::Write;

use agr_core::Family;
use agr_monitor::View;
use agr_monitor::recording::{Integrity, Recording};
use agr_monitor::render::{self, Written};
use agr_monitor::views::{Checked, Filter, Notices, Unmatched};

use crate::args::Query;
use crate::{Error, Result, console, hint};

/// One query on one recording.
pub struct Reading {
    pub recording: Recording,
    pub filter: Filter,
    /// The families of records that the answer rests on.
    families: &'static [Family],
    notices: Notices,
    /// Kept for after the output, where a long table does not push them off the screen.
    warnings: Vec<String>,
}

impl Reading {
    pub fn open(query: &Query, families: &'static [Family]) -> Result<Self> {
        let filter = query.filters.filter()?;
        let recording = Recording::open(&query.input.file)?;
        Ok(Self {
            recording,
            filter,
            families,
            notices: Notices::default(),
            warnings: Vec::new(),
        })
    }

    /// Folds the file, or its part up to `at_ns`, into a view that applies the filter.
    pub fn fold<V: View>(
        &mut self,
        at_ns: Option<u64>,
        view: impl FnOnce(Filter) -> V,
    ) -> Result<V> {
        let mut checked = Checked::new(self.filter.clone(), view(self.filter.clone()));
        let integrity = match at_ns {
            Some(at_ns) => self.recording.feed_until(at_ns, &mut checked)?,
            None => self.recording.feed(&mut checked)?,
        };
        self.check(&integrity, checked.notices(), &checked.unmatched())?;
        Ok(checked.view)
    }

    /// Takes what a pass over the file found. Fails if a filter names something that the run never had.
    pub fn check(
        &mut self,
        integrity: &Integrity,
        notices: &Notices,
        unmatched: &[Unmatched],
    ) -> Result {
        self.notices = notices.clone();
        self.warnings = render::warnings(integrity, notices, self.families);
        if !unmatched.is_empty()
            && let Some(advice) = hint::unmatched(&self.recording, &self.filter)?
        {
            // The name may be in what is missing.
            self.warnings = render::warnings(integrity, notices, Family::ALL);
            self.warn();
            return Err(Error::Usage(advice));
        }
        Ok(())
    }

    /// Ends the output, and gives the warnings.
    pub fn close(&self, out: &mut dyn Write) -> Result {
        out.flush()?;
        self.warn();
        Ok(())
    }

    /// Like `close`, and says why there were no `things`, or that there are more.
    pub fn close_listing(&self, out: &mut dyn Write, things: &str, written: Written) -> Result {
        self.close(out)?;
        if written.has_more {
            console::remark(
                "note",
                format!(
                    "there are more {things}; stopped at --limit {}",
                    written.rows
                ),
            );
        } else if written.rows == 0 {
            console::remark(
                "note",
                render::why_empty(things, self.families, &self.filter, &self.notices),
            );
        }
        Ok(())
    }

    pub fn notices(&self) -> &Notices {
        &self.notices
    }

    fn warn(&self) {
        for warning in &self.warnings {
            console::remark("warning", warning);
        }
    }
}
