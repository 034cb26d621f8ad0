//! Predicts each field of an entry from the entries before it in its block.
//!
//! A field is stored as a choice among a few *bases* and, if none is right, a difference. The
//! choices of all fields make a [`Form`], which repeats, and so costs about a byte. The encoder and
//! the decoder both run [`Model::step`], so they cannot disagree. Any change to it changes the format.

use super::wire::{Input, Malformed};

/// The unit of real time.
pub(super) const TICK_NS: u64 = 10;
/// How many messages, and how many agents, the model remembers.
const SLOTS: usize = 1 << 14;

/// The fields, in the order in which they are stored.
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

/// The bits of [`Row::flags`].
pub(super) mod flag {
    pub const SENDS: u8 = 1;
    pub const RECEIVES: u8 = 2;
    pub const SIMULATED: u8 = 4;
    pub const TIMEOUT: u8 = 8;
    pub const TEXT: u8 = 16;
}

/// An entry as numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub ticks: u64,
    pub simulated_ns: u64,
    pub agent: u64,
    pub peer: u64,
    pub message: u64,
    pub conversation: u64,
    pub answers: u64,
    pub cause: u64,
    pub details: Details,
    pub shape: u32,
    /// Where its text starts among the block's. Only the decoder sets it.
    pub text_start: u32,
    pub flags: u8,
}

/// The fields that tend to be as they were in the last entry of the same shape.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Details {
    /// Counts from 1; zero is nowhere.
    pub place: u32,
    pub timeout_ms: u32,
    pub text_bytes: u32,
}

/// How an entry is stored: a mode byte for each field, then the flags, then the shape.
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
        Ok(match usize::from(input.array::<1>()?[0]) {
            index @ ..Self::SHORT => index,
            255 => u16::from_le_bytes(input.array()?).into(),
            high => Self::SHORT + (high - Self::SHORT) * 256 + usize::from(input.array::<1>()?[0]),
        })
    }
}

/// One direction of the coding.
pub(super) trait Coder {
    /// Writes `value`, or reads it. A value that is none of the bases is stored against the last.
    fn code<const N: usize>(&mut self, field: Field, value: &mut u64, bases: [u64; N]);

    /// Whether `details` may differ from the `usual` ones. Mostly not, which saves coding them.
    fn has_details(&self, details: &Details, usual: &Details) -> bool;
}

#[derive(Clone, Copy, Default)]
struct Sent {
    agent: u64,
    peer: u64,
    conversation: u64,
    answers: u64,
}

/// The latest values of a field that two threads take turns at.
#[derive(Default)]
struct Latest {
    last: u64,
    other: u64,
}

impl Latest {
    #[inline]
    fn set(&mut self, value: u64, same_thread: bool) {
        self.other = if same_thread { self.other } else { self.last };
        self.last = value;
    }
}

#[derive(Default)]
struct Recent {
    ticks: u64,
    simulated_ns: u64,
    agent: Latest,
    sent: Latest,
    received: u64,
    peer: u64,
    conversation: u64,
}

/// What a block's entries so far say about the next. A wrong guess costs bytes, never truth.
pub(super) struct Model {
    recent: Recent,
    sent: Box<[Sent; SLOTS]>,
    causes: Box<[u64; SLOTS]>,
    usual: Vec<Details>,
}

/// A table indexed by [`slot`], built on the heap.
pub(super) fn table<T: Clone + Default>() -> Box<[T; SLOTS]> {
    let slots = vec![T::default(); SLOTS].try_into();
    slots.unwrap_or_else(|_| unreachable!("the lengths are equal"))
}

#[inline]
pub(super) fn slot(id: u64) -> usize {
    id as usize % SLOTS
}

impl Model {
    pub fn new() -> Self {
        Self {
            recent: Recent::default(),
            sent: table(),
            causes: table(),
            usual: Vec::new(),
        }
    }

    /// Forgets everything, for a new block.
    pub fn reset(&mut self) {
        self.recent = Recent::default();
        self.sent.fill(Sent::default());
        self.causes.fill(0);
        self.usual.clear();
    }

    /// Makes room for rows whose shape is below `count`.
    pub fn expect_shapes(&mut self, count: usize) {
        self.usual.resize(count, Details::default());
    }

    /// Writes or reads the fields of `row`, whose shape and flags are set, and learns from them.
    #[inline(always)]
    pub fn step(&mut self, coder: &mut impl Coder, row: &mut Row) {
        self.code_ids(coder, row);
        if row.flags & flag::SIMULATED != 0 {
            coder.code(
                Field::Simulated,
                &mut row.simulated_ns,
                [self.recent.simulated_ns],
            );
            self.recent.simulated_ns = row.simulated_ns;
        }
        let usual = &mut self.usual[row.shape as usize];
        if coder.has_details(&row.details, usual) {
            let mut code = |field, value: u32, usual: &mut u32| {
                let mut value = value.into();
                coder.code(field, &mut value, [u64::from(*usual)]);
                *usual = value as u32;
            };
            code(Field::Place, row.details.place, &mut usual.place);
            code(
                Field::Timeout,
                row.details.timeout_ms,
                &mut usual.timeout_ms,
            );
            code(
                Field::TextLength,
                row.details.text_bytes,
                &mut usual.text_bytes,
            );
        }
        row.details = *usual;
        self.learn(row);
    }

    #[inline(always)]
    fn code_ids(&self, coder: &mut impl Coder, row: &mut Row) {
        let recent = &self.recent;
        let next = |id: u64| id.wrapping_add(1);
        let newest = recent.sent.last;
        coder.code(Field::Time, &mut row.ticks, [recent.ticks]);

        let bases = [
            next(newest),
            next(recent.sent.other),
            0,
            next(recent.received),
            newest,
        ];
        coder.code(Field::Message, &mut row.message, bases);

        let send = &self.sent[slot(row.message)];
        let bases = [send.peer, recent.agent.other, send.agent, recent.agent.last];
        coder.code(Field::Agent, &mut row.agent, bases);

        let bases = [self.causes[slot(row.agent)], row.message, 0, newest];
        coder.code(Field::Cause, &mut row.cause, bases);
        coder.code(
            Field::Answers,
            &mut row.answers,
            [0, row.cause, send.answers, newest],
        );

        let parent = if row.answers == 0 {
            row.cause
        } else {
            row.answers
        };
        let parent_send = &self.sent[slot(parent)];
        let bases = [0, parent_send.agent, next(recent.peer), recent.peer];
        coder.code(Field::Peer, &mut row.peer, bases);

        let bases = [
            0,
            row.message,
            parent,
            parent_send.conversation,
            recent.conversation,
        ];
        coder.code(Field::Conversation, &mut row.conversation, bases);
    }

    #[inline(always)]
    fn learn(&mut self, row: &Row) {
        let recent = &mut self.recent;
        recent.ticks = row.ticks;
        recent.agent.set(row.agent, row.agent == recent.agent.last);
        let mut cause = row.cause;
        if row.flags & flag::SENDS != 0 {
            recent
                .sent
                .set(row.message, row.message == recent.sent.last.wrapping_add(1));
            recent.peer = row.peer;
            recent.conversation = row.conversation;
            self.sent[slot(row.message)] = Sent {
                agent: row.agent,
                peer: row.peer,
                conversation: row.conversation,
                answers: row.answers,
            };
        } else if row.flags & flag::RECEIVES != 0 {
            recent.received = row.message;
            cause = row.message;
        }
        self.causes[slot(row.agent)] = cause;
    }
}
