//! Size and selection, on the traffic of a random society.

use std::collections::{HashSet, VecDeque};

use agr_core::{Family, Group, Name, Outcome, Via};
use fastrand::Rng;

use super::*;
use crate::recording::Selection;

const TOPICS: usize = 4;
const GROUPS: usize = 20;

/// Agents that write to random others, from threads that interleave at random.
struct Traffic {
    rng: Rng,
    causes: Vec<u64>,
    /// Sends not yet received: about one for each agent, taken in no order.
    in_flight: Vec<Owned>,
    /// For each thread, its last message id and what its running agent has yet to record.
    threads: Vec<(u64, VecDeque<Owned>)>,
    batches: u64,
    shapes: HashMap<(Kind, bool, usize), Arc<Shape>>,
    places: Vec<Arc<Place>>,
}

impl Traffic {
    fn shape(&mut self, kind: Kind, is_reply: bool, topic: usize) -> Owned {
        Owned::new(
            self.shapes
                .entry((kind, is_reply, topic))
                .or_insert_with(|| {
                    Arc::new(Shape {
                        label: Some(format!("Topic{topic}::{is_reply}").into()),
                        role: Some(Name::new("trader")),
                        via: Some(Via::Address),
                        outcome: if kind == Kind::GiveUp {
                            Outcome::TimedOut
                        } else {
                            Outcome::Ok
                        },
                        file: Some(Name::new("examples/load.rs")),
                        line: Some(topic as u32),
                        ..shape(kind)
                    })
                }),
        )
    }

    fn fresh_id(&mut self, thread: usize) -> u64 {
        let last = &mut self.threads[thread].0;
        if last.is_multiple_of(1024) {
            *last = self.batches * 1024;
            self.batches += 1;
        }
        *last += 1;
        *last
    }

    fn anyone(&mut self) -> u64 {
        self.rng.u64(1..self.causes.len() as u64)
    }

    fn opening(&mut self, thread: usize, agent: u64) -> Owned {
        let (is_request, topic, message) = (
            self.rng.bool(),
            self.rng.usize(..TOPICS),
            self.fresh_id(thread),
        );
        Owned {
            agent,
            peer: self.anyone(),
            message,
            conversation: message,
            timeout_ms: is_request.then_some(50),
            place: Some(self.places[self.rng.usize(..GROUPS)].clone()),
            ..self.shape(
                if is_request {
                    Kind::Request
                } else {
                    Kind::Send
                },
                false,
                topic,
            )
        }
    }

    /// What one agent does when it next runs.
    fn turn(&mut self, thread: usize) -> Vec<Owned> {
        if self.in_flight.len() < self.causes.len() {
            let agent = self.anyone();
            return vec![self.opening(thread, agent)];
        }
        let mail = self
            .in_flight
            .swap_remove(self.rng.usize(..self.in_flight.len()));
        let (agent, message, answers) = (mail.peer, mail.message, mail.answers);
        let topic = mail.shape.line.unwrap() as usize;
        let mut turn = vec![Owned {
            agent,
            message,
            answers,
            ..self.shape(Kind::Receive, answers != 0, topic)
        }];
        if mail.shape.kind != Kind::Request {
            turn.push(self.opening(thread, agent));
        } else if self.rng.u8(..20) == 0 {
            turn.push(Owned {
                agent: mail.agent,
                message,
                ..self.shape(Kind::GiveUp, false, 0)
            });
        } else {
            turn.push(Owned {
                agent,
                peer: mail.agent,
                message: self.fresh_id(thread),
                conversation: mail.conversation,
                answers: message,
                place: mail.place,
                ..self.shape(Kind::Send, true, topic)
            });
        }
        if self.rng.u8(..200) == 0 {
            let kind = self
                .rng
                .choice([Kind::RequestRole, Kind::Action, Kind::Kill])
                .unwrap();
            turn.push(Owned {
                agent,
                ..self.shape(kind, false, 0)
            });
        }
        turn
    }
}

fn is_send(entry: &Owned) -> bool {
    matches!(entry.shape.kind, Kind::Send | Kind::Request)
}

pub(super) fn traffic(agents: usize, threads: usize) -> impl Iterator<Item = Owned> {
    let group = |number| {
        Arc::new(Place::Group(Group::named(
            "market",
            format!("stall {number}"),
        )))
    };
    let mut traffic = Traffic {
        rng: Rng::with_seed(7),
        causes: vec![0; agents + 1],
        in_flight: Vec::new(),
        threads: vec![Default::default(); threads],
        batches: 0,
        shapes: HashMap::new(),
        places: (0..GROUPS).map(group).collect(),
    };
    let mut now_ns = 0;
    std::iter::repeat_with(move || {
        let thread = traffic.rng.usize(..threads);
        if traffic.threads[thread].1.is_empty() {
            traffic.threads[thread].1 = traffic.turn(thread).into();
        }
        let mut entry = traffic.threads[thread].1.pop_front().unwrap();
        now_ns += 10 * traffic.rng.u64(3..=30);
        entry.real_ns = now_ns;
        entry.cause = traffic.causes[entry.agent as usize];
        if entry.shape.kind == Kind::Receive {
            traffic.causes[entry.agent as usize] = entry.message;
        } else if is_send(&entry) {
            traffic.in_flight.push(entry.clone());
        }
        entry
    })
}

#[test]
fn a_message_takes_twelve_bytes_at_most() {
    for (agents, threads) in [(1_000, 1), (10_000, 2)] {
        let entries: Vec<_> = traffic(agents, threads).take(1 << 18).collect();
        let messages = entries.iter().filter(|entry| is_send(entry)).count();
        let mut items: Vec<_> = entries.into_iter().map(Item::Entry).collect();
        let bytes = record([&items[..]]);
        let each = bytes.len() as f64 / messages as f64;
        assert!(each <= 12.0, "{each} bytes among {agents} agents");
        items.push(SEALED);
        assert!(read(&bytes).unwrap().0 == items);
    }
}

#[test]
fn a_selection_keeps_exactly_what_concerns_it() {
    let entries: Vec<_> = traffic(50, 2).take(5_000).collect();
    let items: Vec<_> = entries.iter().cloned().map(Item::Entry).collect();
    // Small blocks, so that many messages are sent in one and received in another.
    let file =
        file(&record(items.chunks(300).flat_map(|chunk| {
            [chunk, &[Item::Notice(Notice::EventsUnseen)]]
        })));
    let recording = Recording::open(&file).unwrap();
    let check = |selection: Selection, is_named: &dyn Fn(&Owned) -> bool| {
        let sends = entries
            .iter()
            .filter(|entry| is_send(entry) && is_named(entry));
        let ids: HashSet<_> = sends.map(|send| send.message).collect();
        assert!(ids.len() >= 2);
        let mut expected = Vec::new();
        recording.replay(&mut expected).unwrap();
        expected.retain(|item| match item {
            Item::Notice(_) => true,
            Item::Entry(entry) => {
                !matches!(
                    entry.shape.kind.family(),
                    Family::Messaging | Family::Action
                ) || is_named(entry)
                    || ids.contains(&entry.message)
                    || ids.contains(&entry.answers)
            }
        });
        let mut kept = Vec::new();
        let integrity = recording.replay_only(&selection, &mut kept).unwrap();
        assert!(kept == expected, "{selection:?}");
        assert_eq!(integrity.records, 5_000);
    };
    let agents = [40, 3, 17];
    check(Selection::Agents(agents.map(AgentId).into()), &|entry| {
        agents.contains(&entry.agent) || agents.contains(&entry.peer)
    });
    for reply in entries
        .iter()
        .filter(|entry| is_send(entry) && entry.answers != 0)
        .step_by(60)
    {
        check(
            Selection::Conversation(MessageId(reply.conversation)),
            &|entry| entry.conversation == reply.conversation,
        );
    }
}

#[test]
fn the_life_cycle_is_found_among_blocks_that_have_none() {
    let of = |kind| Item::Entry(Owned::new(&Arc::new(shape(kind))));
    let mut items: Vec<_> = traffic(50, 2).take(1_000).map(Item::Entry).collect();
    items.insert(150, of(Kind::Launch));
    items.insert(450, gap(3));
    items.insert(750, of(Kind::Exit));
    let mut expected = read(&record([&items[..]])).unwrap().0;
    expected.retain(|item| match item {
        Item::Entry(entry) => entry.shape.kind.family() == Family::Lifecycle,
        Item::Notice(_) => true,
    });
    let recording = Recording::open(file(&record(items.chunks(100)))).unwrap();
    let mut kept = Vec::new();
    recording
        .replay_only(&Selection::Lifecycle, &mut kept)
        .unwrap();
    assert!(kept == expected && kept.len() >= 4);
}
