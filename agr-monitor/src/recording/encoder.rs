//! Turns entries into blocks, on the collector's thread.

use std::hint::cold_path;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use agr_core::Kind;

use super::block::{ENTRY_LIMIT, ITEM_LIMIT, RawBlock};
use super::dictionary::{bounded, place_names, shape_names, stored_bytes};
use super::form::{Field, Form, FormTable, WIDTHS, WINDOW_BYTES, flag};
use super::model::{Coder, Details, Model, Row, TICK_NS};
use crate::{Entry, Notice, Place, Shape};

// A block is full well short of the format's limits, so a caller may finish a batch first.
const FULL_ENTRIES: u32 = ENTRY_LIMIT / 2;
const FULL_ITEMS: usize = ITEM_LIMIT / 4;
const FULL_STRING_BYTES: usize = 1 << 20;

/// Remembers where one shape or place is in the current block. Keep it beside that one alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    block: u64,
    index: u32,
}

/// Fills one block after another.
pub(crate) struct Encoder {
    block: RawBlock,
    /// Unique in the process and never zero, so that no stale [`Memo`] matches.
    block_id: u64,
    model: Model,
    differences: Differences,
    forms: FormTable,
    items: usize,
    string_bytes: usize,
    /// The entries at which the block is full: none, once it has items or strings enough.
    full_at: u32,
}

fn fresh_block_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

impl Default for Encoder {
    fn default() -> Self {
        Self {
            block: RawBlock::default(),
            block_id: fresh_block_id(),
            model: Model::new(),
            differences: Differences::default(),
            forms: FormTable::new(),
            items: 0,
            string_bytes: 0,
            full_at: FULL_ENTRIES,
        }
    }
}

impl Encoder {
    /// Adds an entry. `place_memo` is left alone if it has no place.
    #[inline(never)]
    pub(crate) fn push(&mut self, entry: &Entry<'_>, shape_memo: &mut Memo, place_memo: &mut Memo) {
        if shape_memo.block != self.block_id {
            *shape_memo = self.add_shape(entry.shape);
        }
        let place = entry.place.map_or(0, |place| {
            if place_memo.block != self.block_id {
                *place_memo = self.add_place(place);
            }
            place_memo.index + 1
        });
        let mut row = Row {
            ticks: entry.real_ns / TICK_NS,
            simulated_ns: entry.simulated_ns.unwrap_or(0),
            agent: entry.agent.0,
            peer: entry.peer.0,
            message: entry.message.0,
            conversation: entry.conversation.0,
            answers: entry.answers.0,
            cause: entry.cause.0,
            details: Details {
                place,
                timeout_ms: entry.timeout_ms.unwrap_or(0),
                text_bytes: entry.text.map_or(0, |text| self.add_text(text)),
            },
            shape: shape_memo.index,
            text_start: 0,
            flags: flags(entry),
        };
        let mut writing = Writing {
            form: Form::new(row.shape, row.flags),
            window: self.differences.window(),
            bytes: 0,
        };
        self.model.step(&mut writing, &mut row);
        let Writing { form, bytes, .. } = writing;
        self.differences.length += usize::from(bytes);
        let index = self
            .forms
            .guess(form)
            .unwrap_or_else(|| self.add_form(form, entry.real_ns));
        let block = &mut self.block;
        Form::put_index(&mut block.codes, index);
        block.entries += 1;
        block.last_ns = entry.real_ns;
    }

    /// Adds a notice. [`Notice::Sealed`] is not stored: only the writer's seal says that.
    pub(crate) fn notice(&mut self, notice: Notice) {
        if notice != Notice::Sealed {
            self.count(1, 0);
            self.block
                .dictionary
                .notices
                .push((self.block.entries, notice));
        }
    }

    /// Adds lines of the table of sites.
    pub(crate) fn sites(&mut self, lines: &[u8]) {
        self.count(1, lines.len());
        self.block.sites.extend_from_slice(lines);
    }

    /// Whether it is time to [`take`](Self::take) the block.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.block.entries >= self.full_at
    }

    fn count(&mut self, items: usize, string_bytes: usize) {
        self.items += items;
        self.string_bytes += string_bytes;
        if self.items >= FULL_ITEMS || self.string_bytes >= FULL_STRING_BYTES {
            self.full_at = 0;
        }
    }

    /// Whether the block has no entry and no notice.
    pub(crate) fn is_empty(&self) -> bool {
        self.items == 0
    }

    /// Ends the block and starts the next.
    pub(crate) fn take(&mut self) -> RawBlock {
        self.block_id = fresh_block_id();
        self.model.reset();
        self.forms.clear();
        self.items = 0;
        self.string_bytes = 0;
        self.full_at = FULL_ENTRIES;
        let length = mem::take(&mut self.differences.length);
        self.block.differences = self.differences.bytes[..length].to_vec();
        let next = RawBlock {
            codes: Vec::with_capacity(self.block.codes.len() * 9 / 8),
            ..RawBlock::default()
        };
        mem::replace(&mut self.block, next)
    }

    #[cold]
    fn add_shape(&mut self, shape: &Arc<Shape>) -> Memo {
        let shapes = &mut self.block.dictionary.shapes;
        let (index, is_new) = shapes.insert_full(shape.clone());
        self.model.expect_shapes(shapes.len());
        self.memo(index, is_new.then(|| stored_bytes(shape_names(shape))))
    }

    #[cold]
    fn add_place(&mut self, place: &Arc<Place>) -> Memo {
        let (index, is_new) = self.block.dictionary.places.insert_full(place.clone());
        self.memo(index, is_new.then(|| stored_bytes(place_names(place))))
    }

    fn memo(&mut self, index: usize, new_bytes: Option<usize>) -> Memo {
        if let Some(bytes) = new_bytes {
            self.count(1, bytes);
        }
        Memo {
            block: self.block_id,
            index: index as u32,
        }
    }

    #[cold]
    fn add_form(&mut self, form: Form, real_ns: u64) -> usize {
        // The first entry always comes here, which spares the others a test.
        if self.block.entries == 0 {
            self.block.first_ns = real_ns;
        }
        let (index, is_new) = self.forms.insert(form);
        if is_new {
            self.count(1, 0);
            self.block.forms.extend(form.0.to_le_bytes());
        }
        index
    }

    #[cold]
    fn add_text(&mut self, text: &str) -> u32 {
        let text = bounded(text);
        self.block.text.extend_from_slice(text.as_bytes());
        self.count(0, text.len());
        text.len() as u32
    }
}

#[inline]
fn flags(entry: &Entry<'_>) -> u8 {
    let bit = |flag: u8, is_set: bool| flag * u8::from(is_set);
    let sort = match entry.shape.kind {
        Kind::Send | Kind::Request => flag::SENDS,
        Kind::Receive if entry.message.0 != 0 => {
            flag::RECEIVES | bit(flag::MORE_IDS, entry.peer.0 | entry.conversation.0 != 0)
        }
        _ => bit(
            flag::MORE_IDS,
            entry.message.0 | entry.answers.0 | entry.peer.0 | entry.conversation.0 != 0,
        ),
    };
    sort | bit(flag::SIMULATED, entry.simulated_ns.is_some())
        | bit(flag::TIMEOUT, entry.timeout_ms.is_some())
        | bit(flag::TEXT, entry.text.is_some())
}

/// A buffer that is longer than its content, so that an entry needs one check for room.
#[derive(Default)]
struct Differences {
    bytes: Vec<u8>,
    length: usize,
}

impl Differences {
    #[inline]
    fn window(&mut self) -> &mut [u8; WINDOW_BYTES] {
        if self.bytes.len() - self.length < WINDOW_BYTES {
            cold_path();
            self.bytes.resize(2 * self.length + WINDOW_BYTES, 0);
        }
        self.bytes[self.length..]
            .first_chunk_mut()
            .expect("it has just been made long enough")
    }
}

/// Chooses the form of one entry, and writes its differences.
struct Writing<'a> {
    form: Form,
    window: &'a mut [u8; WINDOW_BYTES],
    bytes: u8,
}

impl Writing<'_> {
    #[inline(always)]
    fn put(&mut self, field: Field, base: usize, difference: u64, width: usize) {
        self.form.set(field, base, width);
        let stored = difference.wrapping_add(WIDTHS[width].1).to_le_bytes();
        self.window[self.bytes.into()..][..8].copy_from_slice(&stored);
        self.bytes += width as u8;
    }
}

impl Coder for Writing<'_> {
    #[inline(always)]
    fn code<const N: usize>(&mut self, field: Field, value: &mut u64, bases: [u64; N]) -> usize {
        if let Some(base) = bases.into_iter().position(|base| base == *value) {
            self.form.set(field, base, 0);
            return base;
        }
        let difference = value.wrapping_sub(bases[N - 1]);
        // The common widths come as constants, so that what follows need not wait for them.
        if i8::try_from(difference as i64).is_ok() {
            self.put(field, N - 1, difference, 1);
        } else if i16::try_from(difference as i64).is_ok() {
            self.put(field, N - 1, difference, 2);
        } else {
            // The highest bit that differs from the one below it is the sign bit.
            let width = (difference ^ (difference << 1)).ilog2() as usize / 8 + 1;
            self.put(field, N - 1, difference, width);
        }
        N - 1
    }

    #[inline(always)]
    fn has_details(&self, details: &Details, usual: &Details) -> bool {
        details.timeout_ms != usual.timeout_ms || details.text_bytes != usual.text_bytes
    }
}
