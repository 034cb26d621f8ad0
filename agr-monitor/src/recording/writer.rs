//! Compresses blocks, chains them and appends them to a file, on the writer's thread.

use std::io::{self, Write};

use super::block::RawBlock;
use super::frame::{self, Head};
use super::header::{FORMAT_VERSION, Header, MAGIC, fresh_run_id};
use crate::Notice;

/// The most blocks that the seal's index lists. In a longer run it lists every second, fourth...
const INDEX_LIMIT: usize = 4096;

/// Writes a recording. After an error the frame is not in the chain, and the next one may be tried.
pub(crate) struct Writer<W> {
    out: Counted<W>,
    /// The place in the chain of the frame to come.
    next: Head,
    frame: Vec<u8>,
    /// Number, offset, records before and first time of every `index_stride`th block.
    index: Vec<[u64; 4]>,
    index_stride: u64,
}

impl<W: Write> Writer<W> {
    /// Writes the header of a new run.
    pub(crate) fn new(out: W) -> io::Result<Self> {
        let preamble = [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat();
        let run = fresh_run_id();
        let mut writer = Self {
            out: Counted { out, bytes: 0 },
            next: Head {
                kind: frame::HEADER,
                payload_bytes: 0,
                records: 0,
                number: 0,
                records_before: 0,
                run,
                previous: blake3::hash(&preamble),
            },
            frame: Vec::new(),
            index: Vec::new(),
            index_stride: 1,
        };
        writer.out.write_all(&preamble)?;
        writer.append(frame::HEADER, 0, &serde_json::to_vec(&Header::now(run))?)?;
        Ok(writer)
    }

    /// Appends a block. If that fails, the caller owes a [`gap`](Self::gap) of its records.
    pub(crate) fn block(&mut self, block: RawBlock) -> io::Result<()> {
        let payload = block
            .pack()
            .map_err(|_| io::Error::other("the block is over the format's limits"))?;
        let line = [
            self.next.number,
            self.out.bytes,
            self.next.records_before,
            block.first_ns,
        ];
        self.append(frame::BLOCK, block.entries, &payload)?;
        if block.entries > 0 {
            self.add_to_index(line);
        }
        Ok(())
    }

    /// Notes that `records` are missing here; zero if their number is not known.
    pub(crate) fn gap(&mut self, records: u64) -> io::Result<()> {
        let mut block = RawBlock::default();
        block.dictionary.notices.push((0, Notice::Gap { records }));
        self.block(block)
    }

    /// Ends the recording. Nothing may follow.
    pub(crate) fn seal(&mut self) -> io::Result<()> {
        let mut payload = serde_json::to_vec(&serde_json::json!({ "index": self.index }))?;
        // The length comes last, so that the seal can be found from the end of the file.
        payload.extend((payload.len() as u32).to_le_bytes());
        self.append(frame::SEAL, 0, &payload)
    }

    pub(super) fn append(&mut self, kind: u32, records: u32, payload: &[u8]) -> io::Result<()> {
        let head = Head {
            kind,
            records,
            payload_bytes: payload.len() as u32,
            ..self.next
        };
        let hash = head.wrap(payload, &mut self.frame);
        self.out.write_all(&self.frame)?;
        self.next.number += 1;
        self.next.records_before += u64::from(records);
        self.next.previous = hash;
        self.out.flush()
    }

    fn add_to_index(&mut self, line: [u64; 4]) {
        if self
            .index
            .last()
            .is_none_or(|last| line[0] - last[0] >= self.index_stride)
        {
            if self.index.len() == INDEX_LIMIT {
                self.index = self.index.iter().copied().step_by(2).collect();
                self.index_stride *= 2;
            }
            self.index.push(line);
        }
    }
}

/// Counts the bytes that reached the file, those of failed frames too.
struct Counted<W> {
    out: W,
    bytes: u64,
}

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out
            .write(bytes)
            .inspect(|&written| self.bytes += written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
