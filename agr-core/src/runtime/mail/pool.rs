//! Used envelopes, kept for the next messages so that steady traffic allocates nothing.
#![expect(clippy::vec_box, reason = "the boxes are what is kept")]

use std::cell::RefCell;

use parking_lot::Mutex;

use super::envelope::Envelope;

/// Threads trade with the depot by this many, since one may only send and another only receive.
const BATCH: usize = 128;
/// About 1.5 MiB.
const DEPOT_LIMIT: usize = 16 * 1024;

static DEPOT: Mutex<Vec<Box<Envelope>>> = Mutex::new(Vec::new());

thread_local!(static SPARE: RefCell<Vec<Box<Envelope>>> = const { RefCell::new(Vec::new()) });

/// An envelope with no message and no stamp.
#[inline]
pub(super) fn take() -> Box<Envelope> {
    let spare = SPARE.try_with(|spare| spare.borrow_mut().pop());
    spare.ok().flatten().unwrap_or_else(fetch)
}

/// Takes back an envelope with no message and no stamp.
#[inline]
pub(super) fn give(envelope: Box<Envelope>) {
    let _ = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        spare.push(envelope);
        if spare.len() == 2 * BATCH {
            deposit(&mut spare);
        }
    });
}

#[cold]
fn fetch() -> Box<Envelope> {
    let fetched = SPARE.try_with(|spare| {
        let (mut spare, mut depot) = (spare.borrow_mut(), DEPOT.lock());
        let left = depot.len().saturating_sub(BATCH);
        spare.extend(depot.drain(left..));
        spare.pop()
    });
    fetched.ok().flatten().unwrap_or_default()
}

#[cold]
fn deposit(spare: &mut Vec<Box<Envelope>>) {
    let mut surplus = spare.drain(..BATCH);
    let mut depot = DEPOT.lock();
    if depot.len() < DEPOT_LIMIT {
        depot.extend(&mut surplus);
    }
}
