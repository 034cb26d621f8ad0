//! Turns a block's payload back into entries.

use agr_core::{AgentId, MessageId};

use super::block::{ENTRY_LIMIT, ITEM_LIMIT, Section, Sections};
use super::dictionary::Dictionary;
use super::form::{FIELDS, Field, Form, WIDTHS, WINDOW_BYTES, flag};
use super::frame::Frame;
use super::model::{Coder, Details, Model, Row, TICK_NS};
use super::selection::Sieve;
use super::wire::Malformed;
use crate::{Entry, Notice};

/// The entries whose layouts are fetched together, ahead of the branches that wait for them.
const BATCH: u32 = 128;

/// A block, decoded and checked. Its buffers serve one block after another.
#[derive(Default)]
pub(super) struct Decoded {
    pub rows: Vec<Row>,
    /// Each with the number of `rows` before it.
    pub notices: Vec<(usize, Notice)>,
    /// The entries in words that this release lacks.
    pub unknown: u64,
    dictionary: Dictionary,
    text: String,
}

impl Decoded {
    /// One of its own `rows` as an entry, unless it is unknown.
    #[inline(always)]
    pub fn entry(&self, row: &Row) -> Option<Entry<'_>> {
        let has = |flag| row.flags & flag != 0;
        Some(Entry {
            real_ns: row.ticks.wrapping_mul(TICK_NS),
            simulated_ns: has(flag::SIMULATED).then_some(row.simulated_ns),
            agent: AgentId(row.agent),
            peer: AgentId(row.peer),
            message: MessageId(row.message),
            conversation: MessageId(row.conversation),
            answers: MessageId(row.answers),
            cause: MessageId(row.cause),
            timeout_ms: has(flag::TIMEOUT).then_some(row.details.timeout_ms),
            shape: self.dictionary.shapes[row.shape as usize].as_ref()?,
            place: self
                .dictionary
                .places
                .get((row.details.place as usize).wrapping_sub(1)),
            text: has(flag::TEXT)
                .then(|| &self.text[row.text_start as usize..][..row.details.text_bytes as usize]),
        })
    }
}

/// Decodes one block after another, in any order.
pub(super) struct Decoder<'a> {
    sections: Sections,
    model: Model,
    sieve: Option<Sieve<'a>>,
}

impl<'a> Decoder<'a> {
    pub fn new(sieve: Option<Sieve<'a>>) -> Self {
        Self {
            sections: Sections::default(),
            model: Model::new(),
            sieve,
        }
    }

    pub fn decode(&mut self, frame: &Frame, out: &mut Decoded) -> Result<(), Malformed> {
        let entries = frame.head.records;
        if entries > ENTRY_LIMIT {
            return Err(Malformed);
        }
        out.rows.clear();
        out.notices.clear();
        out.unknown = 0;
        if let Some(sieve) = self.sieve.as_ref().filter(|sieve| sieve.may_skip_blocks()) {
            self.sections.unpack(frame.payload(), Section::Notices)?;
            let dictionary = Dictionary::read(&self.sections)?;
            if dictionary.notices.is_empty() && sieve.wants_none_of(&dictionary.shapes) {
                return Ok(());
            }
        }
        self.sections.unpack(frame.payload(), Section::Text)?;
        self.sections.pad(Section::Differences, WINDOW_BYTES);
        let text = str::from_utf8(self.sections.input(Section::Text).0).map_err(|_| Malformed)?;
        text.clone_into(&mut out.text);
        out.dictionary = Dictionary::read(&self.sections)?;
        self.model.reset();
        self.model.expect_shapes(out.dictionary.shapes.len());
        self.decode_rows(entries, out)
    }

    fn decode_rows(&mut self, entries: u32, out: &mut Decoded) -> Result<(), Malformed> {
        let dictionary = &out.dictionary;
        let layouts = self
            .sections
            .input(Section::Forms)
            .list(ITEM_LIMIT, |input| {
                Layout::of(Form(u128::from_le_bytes(input.array()?)), dictionary)
            })?;
        let mut codes = self.sections.input(Section::Codes);
        let mut differences = self.sections.input(Section::Differences).0;
        let mut limits = Limits {
            places: dictionary.places.len(),
            text: &out.text,
            text_read: 0,
        };
        let mut batch = Vec::with_capacity(BATCH as usize);
        let mut done = 0;
        for &(position, notice) in dictionary.notices.iter().chain(&[(entries, None)]) {
            if !(done..=entries).contains(&position) {
                return Err(Malformed);
            }
            for start in (done..position).step_by(BATCH as usize) {
                batch.clear();
                for _ in 0..BATCH.min(position - start) {
                    let layout = layouts
                        .get(Form::read_index(&mut codes)?)
                        .ok_or(Malformed)?;
                    let window = differences.first_chunk().ok_or(Malformed)?;
                    differences = &differences[usize::from(layout.bytes)..];
                    out.unknown += u64::from(layout.kind.is_none());
                    batch.push((Reading { layout, window }, layout.flags));
                }
                let (model, sieve) = (&mut self.model, self.sieve.as_mut());
                read_batch(&batch, model, sieve, &mut limits, &mut out.rows)?;
            }
            done = position;
            out.notices
                .extend(notice.map(|notice| (out.rows.len(), notice)));
        }
        let all_read = codes.is_empty()
            && limits.text_read == out.text.len()
            && differences.len() == WINDOW_BYTES;
        all_read.then_some(()).ok_or(Malformed)
    }
}

/// What a block's rows must stay within.
struct Limits<'a> {
    places: usize,
    text: &'a str,
    text_read: usize,
}

/// Adds the rows of some entries, each given with its flags, unless the sieve drops them.
#[inline(never)]
fn read_batch(
    batch: &[(Reading<'_>, u8)],
    model: &mut Model,
    mut sieve: Option<&mut Sieve<'_>>,
    limits: &mut Limits<'_>,
    rows: &mut Vec<Row>,
) -> Result<(), Malformed> {
    for &(mut reading, flags) in batch {
        let layout = reading.layout;
        let mut row = Row {
            shape: layout.shape,
            flags,
            ..Row::default()
        };
        model.step(&mut reading, &mut row);
        if flags & flag::TEXT != 0 {
            row.text_start = limits.text_read as u32;
            limits.text_read = limits
                .text_read
                .saturating_add(row.details.text_bytes as usize);
            if !limits.text.is_char_boundary(limits.text_read) {
                return Err(Malformed);
            }
        }
        if row.details.place as usize > limits.places {
            return Err(Malformed);
        }
        let is_wanted = match (&mut sieve, layout.kind) {
            (Some(sieve), Some(kind)) => sieve.may_concern(kind, &row),
            _ => true,
        };
        if is_wanted {
            rows.push(row);
        }
    }
    Ok(())
}

/// A [`Form`], checked and worked out so that reading a field takes no branch.
struct Layout {
    widths: [u8; FIELDS],
    offsets: [u8; FIELDS],
    bases: [u8; FIELDS],
    bytes: u8,
    has_details: bool,
    flags: u8,
    shape: u32,
    kind: Option<agr_core::Kind>,
}

impl Layout {
    fn of(form: Form, dictionary: &Dictionary) -> Result<Self, Malformed> {
        let shape = dictionary
            .shapes
            .get(form.shape() as usize)
            .ok_or(Malformed)?;
        let mut layout = Self {
            widths: [0; FIELDS],
            offsets: [0; FIELDS],
            bases: [0; FIELDS],
            bytes: 0,
            has_details: (Field::Timeout as usize..FIELDS).any(|field| form.mode(field) != (0, 0)),
            flags: form.flags(),
            shape: form.shape(),
            kind: shape.as_ref().map(|shape| shape.kind),
        };
        for field in 0..FIELDS {
            let (base, width) = form.mode(field);
            if width > 8 {
                return Err(Malformed);
            }
            layout.widths[field] = width;
            layout.offsets[field] = layout.bytes;
            layout.bases[field] = base;
            layout.bytes += width;
        }
        Ok(layout)
    }
}

/// Reads the fields of one entry.
#[derive(Clone, Copy)]
struct Reading<'a> {
    layout: &'a Layout,
    window: &'a [u8; WINDOW_BYTES],
}

impl Coder for Reading<'_> {
    #[inline(always)]
    fn code<const N: usize>(&mut self, field: Field, value: &mut u64, bases: [u64; N]) -> usize {
        let (layout, at) = (self.layout, field as usize);
        let base = usize::from(layout.bases[at]).min(N - 1);
        *value = bases[base];
        if field.mostly_differs() || layout.widths[at] > 0 {
            let bytes = self.window[usize::from(layout.offsets[at])..].first_chunk();
            let (mask, bias) = WIDTHS[usize::from(layout.widths[at])];
            let stored = bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes)) & mask;
            *value = value.wrapping_add(stored.wrapping_sub(bias));
        }
        base
    }

    #[inline(always)]
    fn has_details(&self, _: &Details, _: &Details) -> bool {
        self.layout.has_details
    }
}
