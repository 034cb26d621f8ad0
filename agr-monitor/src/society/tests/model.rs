//! A model with no state: it finds each message's fate by searching the records after its send.

use agr_core::{Kind, Outcome, Refusal};
use fastrand::Rng;

use crate::society::script::{Script, Step};
use crate::views::{Messages, Summary};
use crate::{Ending, Fate, Notice, Society, Why};

/// Plausible records in a senseless order: repeated, unpaired, about unknown messages and agents.
/// Odd seeds have gaps. With `repeats_ids`, sends also reuse the ids of others.
pub fn random_run(seed: u64, length: usize, repeats_ids: bool) -> Script {
    let (mut rng, mut run, mut sent) = (Rng::with_seed(seed), Script::default(), 0);
    // Spread, so that they fight over the ledger's slots.
    let id = |number: u64| number * 257 % 4 * 256 + number / 4 * 1024;
    for agent in 1..=4 {
        run.launch(agent, ["A", "B"][agent as usize % 2]);
    }
    while run.steps.len() < length {
        let (agent, peer) = (rng.u64(..6), rng.u64(..6));
        let [old, other] = [0; 2].map(|_| id(u64::saturating_sub(sent, rng.u64(..6))));
        let (group, role) = (
            ["g", "h"][rng.usize(..2)],
            ["r", "s", "manager"][rng.usize(..3)],
        );
        match rng.u32(..40) {
            0..14 => {
                sent += 1;
                let message = match rng.u32(..12) {
                    0 => 0,
                    1 | 2 if repeats_ids => other,
                    _ => id(sent),
                };
                let step = match rng.bool() {
                    true => run.send(agent, peer, message),
                    false => run.request(agent, peer, message),
                };
                step.label(role).text(&sent.to_string());
                if rng.bool() {
                    step.answers(old).conversation(old);
                }
                if rng.bool() {
                    step.group("c", group).role(role).peer_role("r");
                }
                if rng.u32(..8) == 0 {
                    step.outcome(Refusal::NotRole);
                }
            }
            14..22 => {
                _ = run
                    .receive(agent, old)
                    .answers(if rng.bool() { other } else { 0 })
            }
            22 => run.close(Kind::Refuse, agent, old, Refusal::MailboxFull),
            23 | 24 => run.close(Kind::Discard, agent, old, Outcome::Purged),
            25 => run.close(Kind::Discard, agent, old, Outcome::Died),
            26..32 => run.close(Kind::GiveUp, agent, old, Outcome::TimedOut),
            32 => run.close(Kind::GiveUp, agent, old, Outcome::Died),
            33 => run.close(Kind::GiveUp, agent, old, Outcome::Cancelled),
            34 if seed % 2 == 1 => run.notice(Notice::Gap { records: 1 }),
            35 => _ = run.receive(agent, id(rng.u64(1..sent + 9))),
            _ => {
                use Kind::*;
                let kinds = [
                    CreateGroup,
                    RequestRole,
                    RequestRole,
                    LeaveRole,
                    LeaveGroup,
                    Retire,
                    DestroyRole,
                    DestroyGroup,
                    DestroyCommunity,
                    Exit,
                    Live,
                    Action,
                ];
                run.add(kinds[rng.usize(..kinds.len())], agent)
                    .group("c", group)
                    .role(role);
            }
        }
    }
    run
}

fn is_send(step: &Step) -> bool {
    matches!(step.shape.kind, Kind::Send | Kind::Request)
}

/// The fate of the send that `steps` begins with.
fn fate(steps: &[Step]) -> (Fate, Option<Outcome>) {
    let send = &steps[0];
    if send.shape.outcome != Outcome::Ok {
        return (Fate::Refused, Some(send.shape.outcome));
    }
    let decides = |step: &Step| match step.shape.kind {
        _ if step.notice.is_some() || send.message.0 == 0 => Some((Fate::Untracked, None)),
        _ if step.message != send.message => None,
        Kind::Receive => Some((Fate::Received, None)),
        Kind::Refuse => Some((Fate::Refused, Some(step.shape.outcome))),
        Kind::Discard => Some((Fate::Lost, Some(step.shape.outcome))),
        _ => None,
    };
    steps
        .iter()
        .find_map(decides)
        .unwrap_or((Fate::Pending, None))
}

/// The ending of the request that `steps` begins with, and where it came.
fn ending(steps: &[Step]) -> (Ending, usize) {
    let id = steps[0].message;
    for (at, step) in steps.iter().enumerate() {
        let ending = match (step.shape.kind, step.shape.outcome) {
            _ if fate(&steps[..=at]).0 == Fate::Refused => Ending::Failed,
            _ if step.notice.is_some() || id.0 == 0 => Ending::Untracked,
            (Kind::Receive, _) if step.answers == id => Ending::Answered,
            _ if step.message != id => continue,
            (Kind::GiveUp, Outcome::TimedOut) => Ending::TimedOut,
            (Kind::GiveUp, Outcome::Died) => Ending::Failed,
            (Kind::GiveUp, _) => Ending::Cancelled,
            _ => continue,
        };
        return (ending, at);
    }
    (Ending::Pending, 0)
}

fn why(steps: &[Step], timed_out_at: usize) -> (Why, Option<u64>) {
    let (before, after) = steps.split_at(timed_out_at);
    let replies = |step: &Step| is_send(step) && step.answers == steps[0].message;
    let crossed = |at| {
        replies(&before[at]) && matches!(fate(&before[at..]).0, Fate::Pending | Fate::Received)
    };
    let mut until_gap = after.iter().take_while(|step| step.notice.is_none());
    if (1..before.len()).any(crossed) {
        (Why::AnsweredLate, Some(0))
    } else if let Some(reply) = until_gap.find(|step| replies(step)) {
        (Why::AnsweredLate, Some(reply.time_ns - after[0].time_ns))
    } else {
        match fate(before) {
            (Fate::Received, _) => (Why::Unanswered, None),
            (_, Some(Outcome::Purged)) => (Why::Purged, None),
            _ => (Why::Unread, None),
        }
    }
}

type Verdict = (
    (Fate, Option<Outcome>),
    Option<Ending>,
    Option<(Why, Option<u64>)>,
);

fn verdicts(steps: &[Step]) -> Vec<Verdict> {
    let sends = (0..steps.len()).filter(|at| is_send(&steps[*at]));
    let verdict = |steps: &[Step]| {
        let end = (steps[0].shape.kind == Kind::Request).then(|| ending(steps));
        let timed_out = end.filter(|end| end.0 == Ending::TimedOut);
        (
            fate(steps),
            end.map(|end| end.0),
            timed_out.map(|end| why(steps, end.1)),
        )
    };
    sends.map(|at| verdict(&steps[at..])).collect()
}

/// In the order of each enum's `ALL`.
fn counts(summary: &Summary) -> [Vec<u64>; 3] {
    let (m, r, t) = (summary.messages, summary.requests, summary.time_outs);
    let counts = [
        vec![m.received, m.refused, m.lost, m.pending, m.untracked],
        vec![
            r.answered,
            r.timed_out,
            r.failed,
            r.cancelled,
            r.pending,
            r.untracked,
        ],
        vec![t.purged, t.unread, t.unanswered, t.answered_late],
    ];
    let sums = counts.each_ref().map(|parts| parts.iter().sum::<u64>());
    assert_eq!(sums, [m.sent, r.total, r.timed_out], "out of balance");
    counts
}

fn tally<T: PartialEq>(all: &[T], found: impl Iterator<Item = T> + Clone) -> Vec<u64> {
    all.iter()
        .map(|one| found.clone().filter(|it| it == one).count() as u64)
        .collect()
}

#[test]
fn the_ledger_agrees_with_the_model_after_every_entry() {
    let mut reached = [false; 15];
    for seed in 0..150 {
        let (run, mut society) = (random_run(seed, 60, false), Society::new());
        for (at, step) in run.steps.iter().enumerate() {
            step.feed(&mut society);
            let model = verdicts(&run.steps[..=at]);
            let expected = [
                tally(Fate::ALL, model.iter().map(|it| it.0.0)),
                tally(Ending::ALL, model.iter().filter_map(|it| it.1)),
                tally(Why::ALL, model.iter().filter_map(|it| Some(it.2?.0))),
            ];
            assert_eq!(
                counts(&society.summary()),
                expected,
                "seed {seed}, step {at}"
            );
            reached
                .iter_mut()
                .zip(expected.concat())
                .for_each(|(it, count)| *it |= count > 0);
        }
        let table = run.view(Messages::default());
        let rows = table.rows().map(|row| row.status);
        let rows = rows.map(|it| {
            (
                (it.fate, it.reason),
                it.ending,
                it.why.map(|why| (why, it.late_ns)),
            )
        });
        assert_eq!(
            rows.collect::<Vec<_>>(),
            verdicts(&run.steps),
            "seed {seed}"
        );
    }
    assert_eq!(reached, [true; 15]);
}

#[test]
fn the_ledger_balances_even_when_ids_repeat() {
    for seed in 0..100 {
        let (run, mut society, mut sends) = (random_run(seed, 400, true), Society::new(), 0);
        for step in &run.steps {
            step.feed(&mut society);
            sends += u64::from(is_send(step));
            let [fates, ..] = counts(&society.summary());
            let pending = society
                .open_messages()
                .filter(|it| it.fate == Fate::Pending);
            assert_eq!(
                (fates.iter().sum(), fates[3]),
                (sends, pending.count() as u64),
                "seed {seed}"
            );
        }
    }
}
