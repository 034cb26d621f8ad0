//! Predicts each field of an entry from the entries before it in its block.
//!
//! A field is stored as a choice among a few *bases* and, if none is right, a difference. The
//! choices of all fields make a form, which repeats, and so costs about a byte. The encoder and
//! the decoder both run [`Model::step`], so they cannot disagree. Any change to it changes the format.

use std::hint::select_unpredictable;

use super::form::{Field, flag};

/// The unit of real time.
pub(super) const TICK_NS: u64 = 10;
/// How many messages, and how many agents, the model remembers.
pub(super) const SLOTS: usize = 1 << 14;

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
#[derive(Clone, Copy, Default)]
pub(super) struct Details {
    /// Counts from 1; zero is nowhere.
    pub place: u32,
    pub timeout_ms: u32,
    pub text_bytes: u32,
}

/// One direction of the coding.
pub(super) trait Coder {
    /// Writes `value`, or reads it, and returns which base it took. A value that is none of the
    /// bases is stored against the last.
    fn code<const N: usize>(&mut self, field: Field, value: &mut u64, bases: [u64; N]) -> usize;

    /// Whether the time-out or the text's length may be unusual. Mostly not, which saves coding them.
    fn has_details(&self, details: &Details, usual: &Details) -> bool;
}

/// The low halves of a send's ids, so that the tables fit a core's cache.
#[derive(Clone, Copy, Default)]
struct Sent {
    agent: u32,
    peer: u32,
    conversation: u32,
    answers: u32,
}

/// The id with that low half, and the high half of `near`.
#[inline]
fn widen(low: u32, near: u64) -> u64 {
    near >> 32 << 32 | u64::from(low)
}

#[derive(Default)]
struct Recent {
    ticks: u64,
    simulated_ns: u64,
    agent: u64,
    /// The last id of each run of message ids, latest first. Each thread has a run of its own.
    runs: [u64; 4],
    /// The agents of the last receipts, latest first.
    receivers: [u64; 4],
    received: u64,
    peer: u64,
    conversation: u64,
}

/// What a block's entries so far say about the next. A wrong guess costs bytes, never truth.
pub(super) struct Model {
    recent: Recent,
    sent: Box<[Sent; SLOTS]>,
    causes: Box<[u32; SLOTS]>,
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
        coder.code(Field::Time, &mut row.ticks, [self.recent.ticks]);
        self.recent.ticks = row.ticks;
        if row.flags & flag::SENDS != 0 {
            self.send(coder, row);
        } else if row.flags & flag::RECEIVES != 0 {
            self.receipt(coder, row);
        } else {
            self.other(coder, row);
        }
        self.recent.agent = row.agent;
        if row.flags & flag::SIMULATED != 0 {
            coder.code(
                Field::Simulated,
                &mut row.simulated_ns,
                [self.recent.simulated_ns],
            );
            self.recent.simulated_ns = row.simulated_ns;
        }
        let usual = &mut self.usual[row.shape as usize];
        let details = row.details;
        row.details.place = detail(coder, Field::Place, details.place, &mut usual.place);
        if coder.has_details(&details, usual) {
            detail(
                coder,
                Field::Timeout,
                details.timeout_ms,
                &mut usual.timeout_ms,
            );
            detail(
                coder,
                Field::TextLength,
                details.text_bytes,
                &mut usual.text_bytes,
            );
        }
        row.details.timeout_ms = usual.timeout_ms;
        row.details.text_bytes = usual.text_bytes;
    }

    #[inline(always)]
    fn send(&mut self, coder: &mut impl Coder, row: &mut Row) {
        let runs @ [a, b, c, d] = self.recent.runs;
        let run = coder.code(
            Field::Message,
            &mut row.message,
            [next(a), next(b), next(c), next(d), a],
        );
        let shifted = |at: usize| select_unpredictable(run >= at, runs[at - 1], runs[at]);
        self.recent.runs = [row.message, shifted(1), shifted(2), shifted(3)];

        let [a, b, c, d] = self.recent.receivers;
        coder.code(
            Field::Agent,
            &mut row.agent,
            [a, b, c, d, self.recent.agent],
        );
        self.cause(coder, row, false);
        coder.code(
            Field::Answers,
            &mut row.answers,
            [0, row.cause, row.message],
        );

        let recent = &mut self.recent;
        let parent_id = select_unpredictable(row.answers == 0, row.cause, row.answers);
        let parent = &self.sent[slot(parent_id)];
        let bases = [
            widen(parent.agent, row.agent),
            next(recent.peer),
            recent.peer,
        ];
        coder.code(Field::Peer, &mut row.peer, bases);
        let bases = [
            row.message,
            parent_id,
            widen(parent.conversation, parent_id),
            recent.conversation,
        ];
        coder.code(Field::Conversation, &mut row.conversation, bases);

        recent.peer = row.peer;
        recent.conversation = row.conversation;
        self.sent[slot(row.message)] = Sent {
            agent: row.agent as u32,
            peer: row.peer as u32,
            conversation: row.conversation as u32,
            answers: row.answers as u32,
        };
    }

    #[inline(always)]
    fn receipt(&mut self, coder: &mut impl Coder, row: &mut Row) {
        let recent = &mut self.recent;
        coder.code(
            Field::Message,
            &mut row.message,
            [next(recent.received), recent.runs[0]],
        );
        recent.received = row.message;

        let send = self.sent[slot(row.message)];
        coder.code(
            Field::Agent,
            &mut row.agent,
            [widen(send.peer, recent.agent), recent.agent],
        );
        let [a, b, c, _] = recent.receivers;
        recent.receivers = [row.agent, a, b, c];

        self.cause(coder, row, true);
        coder.code(
            Field::Answers,
            &mut row.answers,
            [0, widen(send.answers, row.message), row.message],
        );
        if row.flags & flag::MORE_IDS != 0 {
            self.peer_and_conversation(coder, row);
        }
    }

    #[inline(always)]
    fn other(&mut self, coder: &mut impl Coder, row: &mut Row) {
        let has_more = row.flags & flag::MORE_IDS != 0;
        if has_more {
            coder.code(Field::Message, &mut row.message, [0, self.recent.runs[0]]);
        }
        coder.code(Field::Agent, &mut row.agent, [self.recent.agent]);
        self.cause(coder, row, false);
        if has_more {
            coder.code(Field::Answers, &mut row.answers, [0, row.message]);
            self.peer_and_conversation(coder, row);
        }
    }

    #[inline(always)]
    fn cause(&mut self, coder: &mut impl Coder, row: &mut Row, is_receipt: bool) {
        let newest = self.recent.runs[0];
        let known = &mut self.causes[slot(row.agent)];
        coder.code(
            Field::Cause,
            &mut row.cause,
            [widen(*known, newest), 0, row.message, newest],
        );
        *known = if is_receipt { row.message } else { row.cause } as u32;
    }

    #[inline(always)]
    fn peer_and_conversation(&self, coder: &mut impl Coder, row: &mut Row) {
        coder.code(Field::Peer, &mut row.peer, [0, row.agent]);
        coder.code(Field::Conversation, &mut row.conversation, [0, row.message]);
    }
}

#[inline(always)]
fn detail(coder: &mut impl Coder, field: Field, value: u32, usual: &mut u32) -> u32 {
    let mut value = value.into();
    coder.code(field, &mut value, [u64::from(*usual)]);
    *usual = value as u32;
    *usual
}

#[inline]
fn next(id: u64) -> u64 {
    id.wrapping_add(1)
}
