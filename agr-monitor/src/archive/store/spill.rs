//! The temporary files. They have no name, so nobody else can open them and nothing is left behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

/// A file goes when its last extent does, so several let a long run give space back.
const FILE_BYTES: u64 = 512 << 20;

/// Some bytes that never change.
#[derive(Clone)]
pub enum Extent {
    Memory(Arc<[u8]>),
    File {
        file: Arc<Mutex<File>>,
        offset: u64,
        length: usize,
    },
}

impl Extent {
    pub fn len(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::File { length, .. } => *length,
        }
    }

    /// A part of it. `buffer` serves one read after another.
    pub fn read<'a>(&'a self, part: Range<usize>, buffer: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        match self {
            Self::Memory(bytes) => Ok(&bytes[part]),
            Self::File { file, offset, .. } => {
                buffer.resize(buffer.len().max(part.len()), 0);
                let bytes = &mut buffer[..part.len()];
                let mut file = file.lock();
                file.seek(SeekFrom::Start(offset + part.start as u64))?;
                file.read_exact(bytes)?;
                Ok(bytes)
            }
        }
    }
}

/// Takes bytes out of memory.
pub struct Spill {
    /// The recording's, since the system's temporary folder is often memory.
    folder: PathBuf,
    file: Option<(Arc<Mutex<File>>, u64)>,
    /// Whoever keeps adding after this is set fills memory instead.
    pub failure: Option<io::Error>,
}

impl Spill {
    /// Makes no file until it must.
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            file: None,
            failure: None,
        }
    }

    pub fn keep(&mut self, bytes: &[u8]) -> Extent {
        // These take less room than their address would.
        if bytes.len() > size_of::<Extent>() && self.failure.is_none() {
            match self.write(bytes) {
                Ok(extent) => return extent,
                Err(error) => self.failure = Some(error),
            }
        }
        Extent::Memory(bytes.into())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<Extent> {
        let (file, offset) = match self.file.take() {
            Some((file, end)) if end < FILE_BYTES => (file, end),
            _ => {
                let file = tempfile::tempfile_in(&self.folder).or_else(|_| tempfile::tempfile())?;
                (Arc::new(Mutex::new(file)), 0)
            }
        };
        {
            let mut file = file.lock();
            file.seek(SeekFrom::Start(offset))?;
            file.write_all(bytes)?;
        }
        let length = bytes.len();
        self.file = Some((file.clone(), offset + length as u64));
        Ok(Extent::File {
            file,
            offset,
            length,
        })
    }
}
