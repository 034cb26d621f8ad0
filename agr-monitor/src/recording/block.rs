//! The payload of a block: its ranges, then its sections, each compressed alone.

use super::dictionary::Draft;
use super::wire::{Input, Malformed, put_bytes, put_varint};
use crate::Notice;

/// The most entries in a block.
pub(super) const ENTRY_LIMIT: u32 = 1 << 18;
/// The most shapes, places, forms or notices in a block.
pub(super) const ITEM_LIMIT: usize = 1 << 16;
/// The most bytes in a block's sections together, uncompressed.
const SECTIONS_LIMIT_BYTES: usize = 16 << 20;

/// The parts of a block, by their tags.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Strings,
    Shapes,
    Places,
    Notices,
    Forms,
    Codes,
    Differences,
    Text,
    Sites,
}
const SECTIONS: usize = Section::Sites as usize + 1;

/// A block that is encoded, but not yet compressed or chained. Dropping it spoils no other.
#[derive(Default)]
pub(crate) struct RawBlock {
    pub(super) entries: u32,
    pub(super) first_ns: u64,
    pub(super) last_ns: u64,
    pub(super) dictionary: Draft,
    pub(super) forms: Vec<u8>,
    pub(super) codes: Vec<u8>,
    pub(super) differences: Vec<u8>,
    pub(super) text: Vec<u8>,
    pub(super) sites: Vec<u8>,
}

impl RawBlock {
    /// What a gap in its place must count: its entries, and the records of the gaps that it notes.
    pub(crate) fn records(&self) -> u64 {
        let notices = self.dictionary.notices.iter();
        notices.fold(self.entries.into(), |sum, (_, notice)| match notice {
            Notice::Gap { records } => sum.saturating_add(*records),
            _ => sum,
        })
    }

    /// The payload of its frame, unless a reader would refuse it.
    pub(super) fn pack(&self) -> Result<Vec<u8>, Malformed> {
        let dictionary = self.dictionary.spell()?;
        let dictionary = dictionary.iter().map(|(tag, bytes)| (*tag, bytes));
        let sections = dictionary.chain([
            (Section::Forms, &self.forms),
            (Section::Codes, &self.codes),
            (Section::Differences, &self.differences),
            (Section::Text, &self.text),
            (Section::Sites, &self.sites),
        ]);
        let total_bytes = sections.clone().map(|(_, bytes)| bytes.len()).sum();
        if self.entries > ENTRY_LIMIT
            || self.forms.len() / size_of::<u128>() > ITEM_LIMIT
            || total_bytes > SECTIONS_LIMIT_BYTES
        {
            return Err(Malformed);
        }

        let mut ranges = Vec::new();
        put_varint(&mut ranges, self.first_ns);
        put_varint(&mut ranges, self.last_ns);
        let mut payload = Vec::with_capacity(total_bytes);
        put_bytes(&mut payload, &ranges);
        for (tag, bytes) in sections.filter(|(_, bytes)| !bytes.is_empty()) {
            put_varint(&mut payload, tag as u64);
            put_varint(&mut payload, bytes.len() as u64);
            // Differences are mostly noise, which is slow to compress.
            let compressed = (tag != Section::Differences)
                .then(|| lz4_flex::block::compress(bytes))
                // A small gain is not worth every reader's time.
                .filter(|compressed| compressed.len() < bytes.len() - bytes.len() / 16);
            put_bytes(&mut payload, compressed.as_ref().unwrap_or(bytes));
        }
        Ok(payload)
    }
}

/// The sections of a block that was read. The buffers serve one block after another.
#[derive(Default)]
pub(super) struct Sections([Vec<u8>; SECTIONS]);

impl Sections {
    /// Unpacks the sections up to `last`, and leaves the others empty.
    pub fn unpack(&mut self, payload: &[u8], last: Section) -> Result<(), Malformed> {
        self.unpack_those(payload, |tag| tag <= last as usize)
    }

    pub fn unpack_only(&mut self, payload: &[u8], section: Section) -> Result<(), Malformed> {
        self.unpack_those(payload, |tag| tag == section as usize)
    }

    fn unpack_those(
        &mut self,
        payload: &[u8],
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<(), Malformed> {
        self.0.iter_mut().for_each(Vec::clear);
        let mut input = Input(payload);
        let _ranges = input.bytes()?;
        let mut room = SECTIONS_LIMIT_BYTES;
        while !input.is_empty() {
            let (tag, length): (usize, usize) = (input.varint()?, input.varint()?);
            let stored = input.bytes()?;
            // Later releases may add sections.
            let Some(section) = self.0.get_mut(tag).filter(|_| is_wanted(tag)) else {
                continue;
            };
            room = room.checked_sub(length).ok_or(Malformed)?;
            // LZ4 expands nothing more than 255 times, so a small file asks for little memory.
            if !section.is_empty() || length / 255 > stored.len() {
                return Err(Malformed);
            }
            if stored.len() == length {
                section.extend_from_slice(stored);
                continue;
            }
            section.resize(length, 0);
            if lz4_flex::block::decompress_into(stored, section).ok() != Some(length) {
                return Err(Malformed);
            }
        }
        Ok(())
    }

    pub fn input(&self, section: Section) -> Input<'_> {
        Input(&self.0[section as usize])
    }

    /// Adds zeros to a section, so that reading it needs fewer checks.
    pub fn pad(&mut self, section: Section, zeros: usize) {
        self.0[section as usize].extend(std::iter::repeat_n(0, zeros));
    }
}
