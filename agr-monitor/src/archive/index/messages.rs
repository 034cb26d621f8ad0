//! The table of messages. A row's number is its message's [number](Tracked::number).

use agr_core::{MessageId, Outcome};

use super::{agent_in, cell_of};
use crate::archive::store::{Fetched, Spill, Table, TableLimits};
use crate::{Ending, Entry, Fact, Fate, Tracked, Why};

pub const TIME: usize = 3;
pub const ID: usize = 4;
pub const CONVERSATION: usize = 5;
const ANSWERS: usize = 6;
pub const SENDER: usize = 7;
pub const RECEIVER: usize = 8;
/// Its position in [`Fate::ALL`].
pub const FATE: usize = 9;
/// Its position from 1 among the reasons seen, or zero.
const REASON: usize = 10;
/// The time of its fate, or else of its sending.
pub const SETTLED: usize = 11;
/// See [`ending_cell`].
pub const ENDING: usize = 12;
/// The latency of an answered request, or how late the reply to one that timed out was.
pub const DELAY: usize = 13;
pub const COLUMNS: usize = 14;

/// The `ENDING` of an answered request.
pub const ANSWERED: u64 = ending_cell(Some(Ending::Answered), None);
/// Set in `ENDING` if a reply was sent after the time-out.
const LATE_REPLY: u64 = 1 << 6;

/// Three bits for the ending, and three for why it timed out as that was known at the time.
const fn ending_cell(ending: Option<Ending>, why: Option<Why>) -> u64 {
    match (ending, why) {
        (None, _) => 0,
        (Some(ending), None) => ending as u64 + 1,
        (Some(ending), Some(why)) => (ending as u64 + 1) | (why as u64 + 1) << 3,
    }
}

#[inline]
fn nth<T: Copy>(all: &[T], from_one: u64) -> Option<T> {
    all.get((from_one as usize).wrapping_sub(1)).copied()
}

/// Why a request had timed out when it did, whatever came later.
pub fn why_at_first(cells: &[u64; COLUMNS]) -> Option<Why> {
    nth(Why::ALL, cells[ENDING] >> 3 & 7)
}

pub struct Messages {
    pub table: Table<COLUMNS>,
    pub reasons: Vec<Outcome>,
}

impl Messages {
    pub fn new(limits: TableLimits) -> Self {
        Self {
            table: Table::new(limits),
            reasons: Vec::new(),
        }
    }

    /// Adds the row that the coming [`Fact::Sent`] completes.
    #[inline]
    pub fn send(&mut self, entry: &Entry<'_>, spill: &mut Spill) {
        let row = self.table.push(entry.shape, entry.place, entry.text, spill);
        (row[TIME], row[SETTLED]) = (entry.time_ns(), entry.time_ns());
        (row[ID], row[CONVERSATION]) = (entry.message.0, entry.conversation.0);
        (row[ANSWERS], row[SENDER]) = (entry.answers.0, cell_of(entry.agent));
        row[FATE] = Fate::Pending as u64;
    }

    #[inline(always)]
    pub fn fact(&mut self, fact: &Fact<'_>, spill: &mut Spill) {
        match *fact {
            Fact::Sent { message, .. } => {
                let receiver = (RECEIVER, message.receiver().map_or(0, cell_of));
                let ending = (ENDING, ending_cell(message.ending, None));
                self.table.set(message.number, &[receiver, ending], spill);
            }
            Fact::Settled(message) => {
                let cells = [(FATE, message.fate as u64), (SETTLED, message.settled_ns)];
                self.table.set(message.number, &cells, spill);
                if let Some(reason) = message.reason {
                    let cells = [(REASON, self.reason_cell(reason))];
                    self.table.set(message.number, &cells, spill);
                }
            }
            Fact::Ended(request) => {
                let ending = (ENDING, ending_cell(request.ending, request.why));
                let delay = (DELAY, request.latency_ns().unwrap_or(0));
                self.table.set(request.number, &[ending, delay], spill);
            }
            Fact::LateReply { request, was } => {
                let ending = (ENDING, ending_cell(request.ending, Some(was)) | LATE_REPLY);
                let delay = (DELAY, request.late_ns);
                self.table.set(request.number, &[ending, delay], spill);
            }
            _ => {}
        }
    }

    fn reason_cell(&mut self, reason: Outcome) -> u64 {
        let known = self.reasons.iter().position(|it| *it == reason);
        let at = known.unwrap_or_else(|| {
            self.reasons.push(reason);
            self.reasons.len() - 1
        });
        at as u64 + 1
    }
}

/// The message of a row, without its shape and group.
#[inline(always)]
pub fn bare(number: u64, cells: &[u64; COLUMNS], reasons: &[Outcome]) -> Tracked {
    let is_late = cells[ENDING] & LATE_REPLY != 0;
    Tracked {
        number,
        id: MessageId(cells[ID]),
        time_ns: cells[TIME],
        sender: agent_in(cells[SENDER]),
        conversation: MessageId(cells[CONVERSATION]),
        answers: MessageId(cells[ANSWERS]),
        fate: nth(Fate::ALL, cells[FATE] + 1).unwrap_or(Fate::Untracked),
        reason: nth(reasons, cells[REASON]),
        ending: nth(Ending::ALL, cells[ENDING] & 7),
        why: is_late.then_some(Why::AnsweredLate).or(why_at_first(cells)),
        peer: agent_in(cells[RECEIVER]),
        has_receiver: cells[RECEIVER] != 0,
        settled_ns: cells[SETTLED],
        // Right for an answered request alone. No row shows it for another.
        ended_ns: cells[TIME].saturating_add(cells[DELAY]),
        late_ns: cells[DELAY],
        replies: 0,
        remembered: false,
        shape: None,
        place: None,
    }
}

/// The message of a row.
pub fn tracked(row: &Fetched<COLUMNS>, reasons: &[Outcome]) -> Tracked {
    Tracked {
        shape: Some(row.shape.clone()),
        place: row.place.clone(),
        ..bare(row.number, &row.cells, reasons)
    }
}
