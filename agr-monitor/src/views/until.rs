//! A recording as it stood at an earlier moment.

use crate::recording::{Error, Integrity, Recording};
use crate::{Entry, Fold, Notice, Society, View};

impl Recording {
    /// Like [`feed`](Self::feed), as if the run had stopped at `time_ns`: a message that was read later is still pending.
    pub fn feed_until<V: View + ?Sized>(
        &self,
        time_ns: u64,
        view: &mut V,
    ) -> Result<Integrity, Error> {
        let mut society = Society::new();
        let integrity = self.replay(&mut Until {
            fold: society.feeding(view),
            time_ns,
            is_past: false,
        })?;
        view.finish(&society);
        Ok(integrity)
    }
}

struct Until<F> {
    fold: F,
    time_ns: u64,
    is_past: bool,
}

impl<F: Fold> Fold for Until<F> {
    fn entry(&mut self, entry: &Entry<'_>) {
        // Asked each time, since kernels on paused clocks each start from zero.
        self.is_past = entry.time_ns() > self.time_ns;
        if !self.is_past {
            self.fold.entry(entry);
        }
    }

    fn notice(&mut self, notice: Notice) {
        if !(self.is_past && matches!(notice, Notice::Gap { .. })) {
            self.fold.notice(notice);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::society::script::Script;
    use crate::views::Summary;

    #[test]
    fn later_receipts_and_gaps_do_not_change_an_earlier_moment() {
        let mut run = Script::default();
        run.send(1, 2, 10).at(100);
        run.receive(2, 10).at(200);
        run.notice(Notice::Gap { records: 1 });
        let (recording, _path) = run.record();
        let mut summary = Summary::default();
        recording.feed_until(100, &mut summary).unwrap();
        assert_eq!(
            (
                summary.messages.sent,
                summary.messages.pending,
                summary.gaps.count
            ),
            (1, 1, 0)
        );
    }
}
