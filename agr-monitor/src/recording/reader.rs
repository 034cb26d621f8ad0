//! Opens a recording.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, ErrorKind};
use super::frame;
use super::header::{FORMAT_VERSION, Header, MAGIC, PREAMBLE_BYTES};
use super::integrity::Integrity;
use super::replay::replay;
use super::scanner::{Probe, Scanner, Source};
use super::selection::Selection;
use crate::{Entry, Fold, Notice};

/// An `.agr` file, as far as it had been written when it was opened.
///
/// ```no_run
/// let recording = agr_monitor::recording::Recording::open("run.agr")?;
/// for finding in recording.verify()?.findings {
///     println!("{finding}");
/// }
/// # Ok::<(), agr_monitor::recording::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recording {
    path: PathBuf,
    pub(super) source: Source,
    header: Option<Header>,
}

impl Recording {
    /// Opens the file and reads its header. It may be unsealed, damaged or still growing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let fail = |kind| Error::new(path, kind);
        let source = open_file(path).map_err(fail)?;
        let header = read_header(&source).map_err(fail)?;
        Ok(Self {
            path: path.into(),
            source,
            header,
        })
    }

    /// The path that it was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the header says, unless it is damaged.
    pub fn header(&self) -> Option<&Header> {
        self.header.as_ref()
    }

    /// The length of the file when it was opened.
    pub(crate) fn bytes(&self) -> u64 {
        self.source.length
    }

    /// The same file, even if it has been renamed, as far as it has been written now.
    pub(crate) fn grown(&self) -> Result<Self, Error> {
        let metadata = self.source.file.lock().metadata();
        let length = metadata.map_err(|error| self.error(error))?.len();
        if length < self.source.length {
            return Err(self.error(io::Error::other("it has shrunk since it was opened")));
        }
        let mut grown = self.clone();
        grown.source.length = length;
        Ok(grown)
    }

    pub(super) fn error(&self, error: io::Error) -> Error {
        Error::new(&self.path, error)
    }

    /// Feeds `fold` every good block in order, in bounded memory, and reports on the rest.
    ///
    /// A block that is damaged, missing or misplaced becomes a [`Notice::Gap`]. A good seal
    /// becomes [`Notice::Sealed`].
    pub fn replay(&self, fold: &mut impl Fold) -> Result<Integrity, Error> {
        replay(&self.source, None, fold).map_err(|error| self.error(error))
    }

    /// Like [`replay`](Self::replay), but quicker: it leaves out the messaging and action entries
    /// outside `selection`. It remembers the id of each selected message.
    pub fn replay_only(
        &self,
        selection: &Selection,
        fold: &mut impl Fold,
    ) -> Result<Integrity, Error> {
        let selection = selection.clone().sorted();
        replay(&self.source, Some(&selection), fold).map_err(|error| self.error(error))
    }

    /// The program's woven functions, whether they fired or not, as far as the file is whole.
    pub fn sites(&self) -> Result<Vec<super::SiteInfo>, Error> {
        super::sites::read(&self.source).map_err(|error| Error::new(&self.path, error))
    }

    /// Checks every hash and decodes every block.
    pub fn verify(&self) -> Result<Integrity, Error> {
        struct Ignore;
        impl Fold for Ignore {
            fn entry(&mut self, _: &Entry<'_>) {}
            fn notice(&mut self, _: Notice) {}
        }
        self.replay_only(&Selection::Agents(Vec::new()), &mut Ignore)
    }
}

fn open_file(path: &Path) -> Result<Source, ErrorKind> {
    // Asked first, because opening a named pipe can wait for ever.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(ErrorKind::Directory);
    }
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file").into());
    }
    Ok(Source {
        file: Arc::new(File::open(path)?.into()),
        length: metadata.len(),
    })
}

fn read_header(source: &Source) -> Result<Option<Header>, ErrorKind> {
    let preamble = source.read(0, PREAMBLE_BYTES)?;
    if preamble.is_empty() {
        return Err(ErrorKind::Empty);
    }
    if preamble
        .iter()
        .zip(&MAGIC)
        .any(|(found, wanted)| found != wanted)
    {
        return Err(ErrorKind::Foreign);
    }
    let version = preamble.get(MAGIC.len()..).and_then(<[u8]>::first_chunk);
    match u32::from_le_bytes(*version.ok_or(ErrorKind::CutInHeader)?) {
        0 => return Err(ErrorKind::Foreign),
        version if version > FORMAT_VERSION => return Err(ErrorKind::NewerVersion(version)),
        _ => {}
    }
    match Scanner::new(source, PREAMBLE_BYTES as u64).probe()? {
        Probe::Frame(frame) if frame.head.kind == frame::HEADER => {
            Ok(serde_json::from_slice(frame.payload()).ok())
        }
        Probe::Cut => Err(ErrorKind::CutInHeader),
        Probe::Frame(_) | Probe::Junk => Ok(None),
    }
}
