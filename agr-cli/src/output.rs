//! What the commands that write a file share: progress, and the file.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use agr_monitor::archive::Archive;
use agr_monitor::recording::Recording;

use crate::{Error, Result};

/// Opens a recording and waits for its index.
pub fn index(path: &Path) -> Result<Archive> {
    let (archive, status) = (Archive::open(path)?, Status::new());
    loop {
        let progress = archive.wait(Duration::from_millis(200));
        match progress.failure {
            Some(failure) => return Err(Error::Usage(failure)),
            None if progress.caught_up => return Ok(archive),
            None => status.show(&format!(
                "reading the recording: {:.0}%",
                progress.fraction * 100.0
            )),
        }
    }
}

/// A line of progress on a terminal, which is wiped when dropped.
pub struct Status {
    is_shown: bool,
}

impl Status {
    pub fn new() -> Self {
        Self {
            is_shown: io::stderr().is_terminal(),
        }
    }

    pub fn show(&self, text: &str) {
        if self.is_shown {
            let _ = write!(io::stderr(), "\r{text:32}\r");
        }
    }
}

impl Drop for Status {
    fn drop(&mut self) {
        self.show("");
    }
}

/// A file that appears whole or not at all, and never in the place of a recording.
pub struct Output<'a> {
    path: &'a Path,
    draft: tempfile::NamedTempFile,
}

impl<'a> Output<'a> {
    pub fn create(path: &'a Path) -> Result<Self> {
        let refuse = |why: &dyn std::fmt::Display| cannot_write(path, why);
        match path.metadata() {
            Ok(it) if !it.is_file() => return Err(refuse(&"it is not a regular file")),
            Ok(it) if it.permissions().readonly() => return Err(refuse(&"it is read-only")),
            Ok(it) if it.len() > 0 && Recording::open(path).is_ok() => {
                return Err(refuse(&"it is a recording"));
            }
            _ => {}
        }
        let directory = path.parent().unwrap_or(path);
        // Made as any file is, since a temporary one would be private.
        let draft = tempfile::Builder::new()
            .prefix(".agr-")
            .make_in(directory, |it| std::fs::File::create_new(it));
        Ok(Self {
            path,
            draft: draft.map_err(|error| refuse(&error))?,
        })
    }

    pub fn write(mut self, bytes: &[u8]) -> Result {
        let written = self.draft.as_file_mut().write_all(bytes);
        let kept = written.and_then(|()| Ok(self.draft.persist(self.path)?));
        kept.map(drop)
            .map_err(|error| cannot_write(self.path, &error))
    }
}

fn cannot_write(path: &Path, why: &dyn std::fmt::Display) -> Error {
    Error::Usage(format!("cannot write {}: {why}", path.display()))
}
