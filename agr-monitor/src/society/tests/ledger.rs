use agr_core::{Kind, MessageId, Outcome, Refusal};
use serde_json::json;

use crate::society::script::Script;
use crate::views::Messages;
use crate::{Ending, Fate, Notice, TIME_OUTS_REMEMBERED, Why};

#[test]
fn the_summary_counts_every_fate_and_ending() {
    let mut run = Script::default();
    run.launch(1, "Client");
    run.launch(2, "Broker");
    run.request(1, 2, 10);
    run.receive(2, 10);
    run.reply(2, 1, 11, 10);
    run.receive(1, 11).answers(10);
    run.request(1, 0, 12).outcome(Refusal::NotRole);
    run.request(1, 2, 13);
    run.close(Kind::Refuse, 1, 13, Refusal::MailboxFull);
    run.request(1, 2, 14);
    run.close(Kind::Discard, 2, 14, Outcome::Purged);
    run.close(Kind::GiveUp, 1, 14, Outcome::TimedOut);
    run.request(1, 2, 15);
    run.close(Kind::GiveUp, 1, 15, Outcome::Cancelled);
    run.request(1, 2, 16);
    run.close(Kind::Discard, 2, 16, Outcome::Died);
    run.close(Kind::GiveUp, 1, 16, Outcome::Died);
    run.add(Kind::Exit, 2).outcome(Outcome::Panicked);
    run.request(1, 1, 17);
    run.request(1, 2, 0);
    run.receive(1, 0).outcome(Outcome::Empty);
    run.notice(Notice::Sealed);
    assert_eq!(
        json!(run.society().summary()),
        json!({
            "complete": true, "records": 21, "duration_ns": 210, "simulated_ns": null,
            "agents": {"total": 2, "internal": 2, "unknown": 0, "alive": 1, "crashed": 1},
            "groups": {"created": 0, "destroyed": 0},
            "roles": {"accepted": 0, "rejected": 0},
            "messages": {"sent": 9, "received": 2, "refused": 2, "lost": 2, "pending": 2, "untracked": 1},
            "requests": {"total": 8, "answered": 1, "timed_out": 1, "failed": 3, "cancelled": 1,
                "pending": 1, "untracked": 1},
            "rejections": {},
            "refusals": {"NOT_ROLE": 1, "MAILBOX_FULL": 1},
            "losses": {"purged": 1, "died": 1},
            "time_outs": {"purged": 1, "unread": 0, "unanswered": 0, "answered_late": 0,
                "late_total_ns": 0, "late_max_ns": 0},
            "gaps": {"count": 0, "records": 0},
            "notices": {"sealed": true, "not_woven": [], "events_unseen": false},
        })
    );
}

#[test]
fn a_time_out_says_why() {
    let mut run = Script::default();
    for id in 1..=5 {
        run.request(1, 2, id);
    }
    for id in 2..=5 {
        run.receive(2, id);
    }
    run.reply(2, 1, 14, 4);
    run.reply(2, 1, 15, 5);
    run.close(Kind::Refuse, 2, 15, Refusal::MailboxFull);
    for id in 1..=5 {
        run.add(Kind::GiveUp, 1)
            .message(id)
            .outcome(Outcome::TimedOut)
            .at(1000);
    }
    run.reply(2, 1, 13, 3).at(1700);
    run.reply(2, 1, 23, 3).at(1900);
    run.receive(2, 1);
    let table = run.view(Messages::default());
    let found = table.rows().map(|row| (row.status.why, row.status.late_ns));
    assert_eq!(
        found.take(5).collect::<Vec<_>>(),
        [
            (Some(Why::Unread), None),
            (Some(Why::Unanswered), None),
            (Some(Why::AnsweredLate), Some(700)),
            (Some(Why::AnsweredLate), Some(0)),
            (Some(Why::Unanswered), None),
        ]
    );
    let counts = run.society().summary().time_outs;
    assert_eq!(
        (counts.unread, counts.unanswered, counts.answered_late),
        (1, 2, 2)
    );
    assert_eq!((counts.late_total_ns, counts.late_max_ns), (700, 700));
}

#[test]
fn what_is_open_at_a_gap_is_untracked_for_good() {
    let mut run = Script::default();
    run.send(1, 2, 1);
    run.request(1, 2, 2);
    run.receive(2, 2);
    run.notice(Notice::Gap { records: 3 });
    run.close(Kind::Discard, 2, 1, Outcome::Died);
    run.close(Kind::GiveUp, 1, 2, Outcome::Died);
    run.send(1, 2, 3);
    run.notice(Notice::Sealed);
    let table = run.view(Messages::default());
    let found = table.rows().map(|row| (row.status.fate, row.status.ending));
    assert_eq!(
        found.collect::<Vec<_>>(),
        [
            (Fate::Untracked, None),
            (Fate::Received, Some(Ending::Untracked)),
            (Fate::Pending, None)
        ]
    );
    let summary = run.society().summary();
    assert_eq!((summary.complete, summary.gaps.records), (false, 3));
}

#[test]
fn only_the_latest_time_outs_are_remembered() {
    let mut run = Script::default();
    for id in 1..=TIME_OUTS_REMEMBERED as u64 + 1 {
        run.request(1, 2, id);
        run.receive(2, id);
        run.close(Kind::GiveUp, 1, id, Outcome::TimedOut);
    }
    let society = run.society();
    assert_eq!(society.open_messages().count(), TIME_OUTS_REMEMBERED);
    assert!(!society.is_open(MessageId(1)) && society.is_open(MessageId(2)));
    run.reply(2, 1, 1_000_001, 1);
    run.reply(2, 1, 1_000_002, 2);
    assert_eq!(run.society().summary().time_outs.answered_late, 1);
}
