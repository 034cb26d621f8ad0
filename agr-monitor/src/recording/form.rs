//! How one entry is stored: which base each field takes, and how many bytes its difference has.

use std::hint::select_unpredictable;

use indexmap::IndexSet;

use super::wire::{Input, Malformed};

/// Eight bytes can be read or written at any `u8` offset into this many, with no check.
pub(super) const WINDOW_BYTES: usize = 256 + 8;

/// For each width in bytes: the mask of a difference, and the bias that keeps it from being
/// negative. Any `u8` indexes it with no check.
pub(super) static WIDTHS: [(u64, u64); 256] = {
    let mut widths = [(0, 0); 256];
    let mut width = 1;
    while width <= 8 {
        widths[width] = (u64::MAX >> (64 - 8 * width), 1 << (8 * width - 1));
        width += 1;
    }
    widths
};

/// The fields, in the order of their modes and differences.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Time,
    Message,
    Agent,
    Cause,
    Answers,
    Peer,
    Conversation,
    Simulated,
    Place,
    Timeout,
    TextLength,
}
pub(super) const FIELDS: usize = Field::TextLength as usize + 1;

impl Field {
    /// Whether it has a difference so often that testing for one would cost more than it saves.
    #[inline(always)]
    pub fn mostly_differs(self) -> bool {
        matches!(self, Self::Time | Self::Message | Self::Peer | Self::Place)
    }
}

/// The bits of a form's flags.
pub(super) mod flag {
    pub const SENDS: u8 = 1;
    pub const RECEIVES: u8 = 2;
    pub const SIMULATED: u8 = 4;
    pub const TIMEOUT: u8 = 8;
    pub const TEXT: u8 = 16;
    /// It has ids that an entry of its sort mostly lacks.
    pub const MORE_IDS: u8 = 32;
}

/// A mode byte for each field, then the flags, then the shape.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Form(pub u128);

impl Form {
    /// Indices below this take one byte.
    const SHORT: usize = 240;
    /// Indices below this take two.
    const MEDIUM: usize = Self::SHORT + 15 * 256;

    /// A form whose fields all equal their first base.
    #[inline]
    pub fn new(shape: u32, flags: u8) -> Self {
        Self(u128::from(shape) << 96 | u128::from(flags) << 88)
    }

    #[inline]
    pub fn set(&mut self, field: Field, base: usize, width: usize) {
        self.0 |= ((base << 4 | width) as u128) << (8 * field as u32);
    }

    /// The base of the field at `position`, and the bytes in its difference.
    pub fn mode(self, position: usize) -> (u8, u8) {
        let mode = self.0.to_le_bytes()[position];
        (mode >> 4, mode & 15)
    }

    pub fn flags(self) -> u8 {
        (self.0 >> 88) as u8
    }

    pub fn shape(self) -> u32 {
        (self.0 >> 96) as u32
    }

    #[inline]
    pub fn put_index(out: &mut Vec<u8>, index: usize) {
        if index < Self::SHORT {
            out.push(index as u8);
        } else if index < Self::MEDIUM {
            let beyond = index - Self::SHORT;
            out.extend([(Self::SHORT + beyond / 256) as u8, beyond as u8]);
        } else {
            out.extend([u8::MAX, index as u8, (index >> 8) as u8]);
        }
    }

    #[inline]
    pub fn read_index(input: &mut Input<'_>) -> Result<usize, Malformed> {
        let [first] = input.array()?;
        if first == u8::MAX {
            return Ok(u16::from_le_bytes(input.array()?).into());
        }
        // No branch could foresee which of the two common lengths comes next.
        let first = usize::from(first);
        let is_medium = first >= Self::SHORT;
        let second = usize::from(input.0.first().copied().unwrap_or(0));
        input.0 = input.0.get(is_medium.into()..).ok_or(Malformed)?;
        let medium = Self::SHORT + (first.wrapping_sub(Self::SHORT) % 16) * 256 + second;
        Ok(select_unpredictable(is_medium, medium, first))
    }
}

/// The forms of a block that is being written, in the order of first use.
pub(super) struct FormTable {
    forms: IndexSet<Form, foldhash::fast::RandomState>,
    /// The index of the last form with each digest: far quicker than a lookup in `forms`.
    hints: Box<[u16; 1 << Self::DIGEST_BITS]>,
}

impl FormTable {
    const DIGEST_BITS: u32 = 14;

    pub fn new() -> Self {
        Self {
            forms: IndexSet::default(),
            hints: Box::new([0; _]),
        }
    }

    #[inline]
    fn digest(form: Form) -> usize {
        let low = (form.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let high = ((form.0 >> 64) as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
        ((low ^ high) >> (u64::BITS - Self::DIGEST_BITS)) as usize
    }

    /// The index of `form`, if it is at hand.
    #[inline]
    pub fn guess(&self, form: Form) -> Option<usize> {
        let hint = self.hints[Self::digest(form)].into();
        (self.forms.get_index(hint) == Some(&form)).then_some(hint)
    }

    /// The index of `form`, and whether it is new.
    pub fn insert(&mut self, form: Form) -> (usize, bool) {
        let (index, is_new) = self.forms.insert_full(form);
        self.hints[Self::digest(form)] = index as u16;
        (index, is_new)
    }

    pub fn clear(&mut self) {
        self.forms.clear();
    }
}
