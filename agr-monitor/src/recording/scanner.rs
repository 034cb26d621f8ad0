//! Finds the frames of a file that match their own hashes, whatever lies between them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use parking_lot::Mutex;

use super::frame::{Frame, HEAD_BYTES, Head, RunId, SYNC};

const SEARCH_BYTES: usize = 4 << 10;

/// A file as long as it was when it was opened, which several replays can read at once.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub file: Arc<Mutex<File>>,
    pub length: u64,
}

impl Source {
    /// Reads `bytes` bytes, or as many as there are.
    pub fn read(&self, offset: u64, bytes: usize) -> io::Result<Vec<u8>> {
        let bytes = self.length.saturating_sub(offset).min(bytes as u64);
        let mut buffer = Vec::with_capacity(bytes as usize);
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(offset))?;
        (&mut *file).take(bytes).read_to_end(&mut buffer)?;
        Ok(buffer)
    }
}

/// What is at one offset.
pub(super) enum Probe {
    Frame(Frame),
    /// The start of a frame, and then the end of the file.
    Cut,
    Junk,
}

/// Bytes that are no frame of this run.
#[derive(Clone, Copy)]
pub(super) struct Junk {
    pub offset: u64,
    /// Whether they start as a frame that the file is too short for.
    pub is_cut: bool,
}

/// The next frame, or the end of the file, and the junk before it.
#[derive(Clone)]
pub(super) struct Found {
    pub junk: Option<Junk>,
    pub frame: Option<Frame>,
}

#[derive(Clone)]
pub(super) struct Scanner {
    source: Source,
    offset: u64,
    /// The end of the last frame found.
    found_until: u64,
    /// That of the first good frame.
    run: Option<RunId>,
    /// Bytes that may yet be hashed in vain. Without a bound, overlapping frames take quadratic time.
    patience_bytes: u64,
}

impl Scanner {
    pub fn new(source: &Source, offset: u64) -> Self {
        let patience_bytes = source.length.saturating_mul(8).saturating_add(256 << 20);
        Self {
            source: source.clone(),
            offset,
            found_until: offset,
            run: None,
            patience_bytes,
        }
    }

    /// Goes back to the end of the last frame found, in the same file grown longer. Returns that offset.
    pub fn resume(&mut self, source: &Source) -> u64 {
        let growth = source.length.saturating_sub(self.source.length);
        self.patience_bytes = self.patience_bytes.saturating_add(growth.saturating_mul(8));
        self.source = source.clone();
        self.offset = self.found_until;
        self.offset
    }

    pub fn next(&mut self) -> io::Result<Found> {
        let mut junk = None;
        while self.offset < self.source.length && self.patience_bytes > 0 {
            let offset = self.offset;
            let probe = self.probe()?;
            let is_cut = matches!(probe, Probe::Cut);
            if let Probe::Frame(frame) = probe {
                self.offset = frame.end();
                if *self.run.get_or_insert(frame.head.run) == frame.head.run {
                    self.found_until = self.offset;
                    return Ok(Found {
                        junk,
                        frame: Some(frame),
                    });
                }
            } else {
                self.offset = self.next_sync(offset + 1)?;
            }
            junk.get_or_insert(Junk { offset, is_cut });
        }
        Ok(Found { junk, frame: None })
    }

    pub fn probe(&mut self) -> io::Result<Probe> {
        let start = self.source.read(self.offset, HEAD_BYTES)?;
        let Some(head) = start.first_chunk() else {
            let starts_well = start
                .iter()
                .zip(&SYNC)
                .all(|(found, wanted)| found == wanted);
            return Ok(if starts_well { Probe::Cut } else { Probe::Junk });
        };
        let Ok(head) = Head::parse(head) else {
            return Ok(Probe::Junk);
        };
        let length = head.frame_bytes();
        if length as u64 > self.source.length - self.offset {
            return Ok(Probe::Cut);
        }
        let bytes = self.source.read(self.offset, length)?;
        // The file may have shrunk since it was opened.
        if bytes.len() < length {
            return Ok(Probe::Cut);
        }
        Ok(Frame::checked(head, self.offset, bytes).map_or_else(
            || {
                self.patience_bytes = self.patience_bytes.saturating_sub(length as u64);
                Probe::Junk
            },
            Probe::Frame,
        ))
    }

    /// The offset of the next sync marker, or else the end of the file.
    fn next_sync(&self, mut offset: u64) -> io::Result<u64> {
        loop {
            let bytes = self.source.read(offset, SEARCH_BYTES)?;
            if let Some(at) = bytes.array_windows().position(|window| *window == SYNC) {
                return Ok(offset + at as u64);
            }
            if bytes.len() < SEARCH_BYTES {
                return Ok(self.source.length);
            }
            offset += (SEARCH_BYTES - SYNC.len()) as u64;
        }
    }
}
