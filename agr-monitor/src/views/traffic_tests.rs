//! The graph, the message table and the filter, by hand and against each other.

use std::ops::ControlFlow;

use agr_core::{AgentId, Group, Kind, MessageId, Outcome, Refusal, Via};
use serde_json::json;

use super::message_stream::Limits;
use super::{Filter, Filtered, Graph, Matcher, MessageRow, Messages, Summary};
use crate::society::script::Script;
use crate::society::tests::random_run;
use crate::{Ending, Fate, View};

fn market() -> Script {
    let mut run = Script::default();
    run.launch(1, "Client");
    run.launch(2, "Broker").text("bob");
    run.launch(3, "Idler");
    run.add(Kind::CreateGroup, 2).group("travel", "desk");
    run.add(Kind::RequestRole, 2)
        .group("travel", "desk")
        .role("seller");
    run.request(1, 2, 10)
        .at(100)
        .group("travel", "desk")
        .role("buyer")
        .peer_role("seller")
        .label("Quote")
        .text("to=Oslo")
        .via(Via::Role)
        .function("request")
        .source("main.rs", 7);
    run.receive(2, 10);
    run.reply(2, 1, 11, 10)
        .group("travel", "desk")
        .role("seller")
        .peer_role("buyer")
        .label("Offer");
    run.receive(1, 11).answers(10).at(160);
    run.send(1, 0, 12)
        .group("travel", "bank")
        .peer_role("teller")
        .outcome(Refusal::NotGroup);
    run.send(1, 0, 13);
    run.send(1, 2, 14).at(300);
    run.close(Kind::Discard, 2, 14, Outcome::Died);
    run.add(Kind::Exit, 2);
    run
}

fn filter(change: impl FnOnce(&mut Filter)) -> Filter {
    let mut filter = Filter::default();
    change(&mut filter);
    filter
}

fn filtered<V: View>(run: &Script, filter: &Filter, view: V) -> V {
    run.view(Filtered::new(filter.clone(), view)).into_view()
}

fn edges(graph: &Graph) -> Vec<String> {
    let nodes = graph.nodes();
    let line = |it: super::Edge| {
        format!(
            "{} > {} {}",
            nodes[it.from].name, nodes[it.to].name, it.messages.sent
        )
    };
    graph.edges().map(line).collect()
}

#[test]
fn a_row_tells_all_about_its_message() {
    let table = json!(market().view(Messages::default()));
    assert_eq!(
        table[0],
        json!({
            "id": 10, "time_ns": 100, "conversation": 10, "reply_to": null,
            "sender": "Client-1", "sender_id": 1, "sender_role": "buyer",
            "receiver": "bob", "receiver_id": 2, "receiver_role": "seller",
            "community": "travel", "group": "desk", "label": "Quote", "content": "to=Oslo",
            "primitive": "request", "via": "role", "file": "main.rs", "line": 7,
            "fate": "received", "reason": null, "settled_ns": 110,
            "ending": "answered", "why": null, "latency_ns": 60, "late_ns": null,
        })
    );
    assert_eq!(
        [&table[2]["receiver"], &table[3]["receiver"]],
        [&json!(null), &json!("host")]
    );
}

#[test]
fn the_graph_joins_agents_or_roles() {
    let (agents, roles) = market().view((Graph::by_agent(), Graph::by_role()));
    assert_eq!(
        edges(&agents),
        [
            "Client-1 > host 1",
            "Client-1 > bob 2",
            "Client-1 > (nobody as teller) 1",
            "bob > Client-1 1"
        ]
    );
    assert_eq!(
        edges(&roles),
        [
            "Client > host 1",
            "Client > Broker 1",
            "Client > teller 1",
            "buyer > seller 1",
            "seller > buyer 1"
        ]
    );
    let edge = &json!(agents)["edges"][1];
    assert_eq!(
        [&edge["messages"]["lost"], &edge["requests"]["answered"]],
        [1, 1]
    );
    assert_eq!([&edge["labels"]["Quote"], &edge["other_labels"]], [1, 1]);
    assert_eq!(
        [&edge["latency"]["count"], &edge["latency"]["p99_ns"]],
        [1, 60]
    );
}

#[test]
fn a_thousand_contracts_make_one_edge() {
    let mut run = Script::default();
    for id in 1..=1000 {
        let name = format!("contract-{id}");
        run.send(id, id + 1, id)
            .group("c", &name)
            .role("buyer")
            .peer_role("seller")
            .label(&name);
    }
    let graph = run.view(Graph::by_role());
    assert_eq!(edges(&graph), ["buyer > seller 1000"]);
    assert!(
        graph
            .nodes()
            .iter()
            .all(|node| node.groups.len() == 3 && node.more_groups)
    );
    assert_eq!(graph.edges().next().unwrap().other_labels, 1000 - 32);
}

#[test]
fn each_condition_keeps_its_messages_agents_and_groups() {
    let cases: [(Filter, &[u64], &[u64], bool); 11] = [
        (
            filter(|it| it.agent = Some("bob".into())),
            &[10, 11, 14],
            &[2],
            true,
        ),
        (
            filter(|it| it.agent = Some("Broker".into())),
            &[10, 11, 14],
            &[2],
            true,
        ),
        (filter(|it| it.agent = Some("3".into())), &[], &[3], false),
        (
            filter(|it| it.agent = Some("host".into())),
            &[13],
            &[],
            false,
        ),
        (
            filter(|it| it.group = Some("travel/desk".into())),
            &[10, 11],
            &[1, 2],
            true,
        ),
        (
            filter(|it| it.group = Some("bank".into())),
            &[12],
            &[1],
            false,
        ),
        (
            filter(|it| it.role = Some("seller".into())),
            &[10, 11],
            &[2],
            true,
        ),
        (
            filter(|it| it.role = Some("Broker".into())),
            &[14],
            &[2],
            false,
        ),
        (
            filter(|it| it.conversation = Some(MessageId(10))),
            &[10, 11],
            &[1, 2],
            true,
        ),
        (
            filter(|it| it.fate = Some(Fate::Pending)),
            &[13],
            &[1],
            false,
        ),
        (
            filter(|it| (it.since_ns, it.until_ns) = (Some(170), Some(180))),
            &[12, 13],
            &[1],
            false,
        ),
    ];
    for (filter, messages, agents, has_desk) in cases {
        let (table, summary) = filtered(
            &market(),
            &filter,
            (Messages::default(), Summary::default()),
        );
        let ids: Vec<_> = table.rows().map(|row| row.id.unwrap().0).collect();
        assert_eq!(ids, messages, "{filter:?}");
        let matcher = market().view(Matcher::new(filter.clone()));
        let kept: Vec<_> = (1..=3)
            .filter(|id| matcher.keeps_agent(AgentId(*id)))
            .collect();
        assert_eq!(kept, agents, "{filter:?}");
        let alive = agents.iter().filter(|id| **id != 2).count();
        let counted = (summary.agents.total, summary.agents.alive);
        assert_eq!(counted, (agents.len() as u64, alive as u64), "{filter:?}");
        assert_eq!(
            matcher.keeps_group(&Group::new("travel", "desk")),
            has_desk,
            "{filter:?}"
        );
        assert_eq!(matcher.unmatched(), [], "{filter:?}");
    }
}

#[test]
fn names_that_nothing_had_are_pointed_out() {
    let (recording, _file) = market().record();
    let filter = filter(|it| {
        (it.agent, it.group, it.role) = (
            Some("Bob".into()),
            Some("x/desk".into()),
            Some("seller".into()),
        )
    });
    let view = recording.view(Filtered::new(filter, ())).unwrap();
    let lines: Vec<_> = view.unmatched().iter().map(ToString::to_string).collect();
    assert_eq!(
        lines,
        [
            r#"no agent "Bob" in this run"#,
            r#"no group "x/desk" in this run"#
        ]
    );
}

fn random_filter(seed: u64) -> Filter {
    let mut rng = fastrand::Rng::with_seed(!seed);
    Filter {
        agent: ["A-1", "B", "host"]
            .get(rng.usize(..7))
            .map(|it| it.to_string()),
        group: (rng.u8(..6) == 0).then(|| "g".into()),
        role: ["s", "A"].get(rng.usize(..9)).map(|it| it.to_string()),
        conversation: (rng.u8(..9) == 0).then_some(MessageId(512)),
        fate: Fate::ALL.get(rng.usize(..9)).copied(),
        since_ns: (rng.u8(..4) == 0).then_some(300),
        until_ns: (rng.u8(..4) == 0).then_some(2000),
    }
}

/// The filter, said again on the finished rows of a random run.
fn keeps(filter: &Filter, row: &MessageRow) -> bool {
    let sides = [
        (Some(&row.sender), &row.sender_role),
        (row.receiver.as_ref(), &row.receiver_role),
    ];
    let sides = sides.map(|(name, role)| {
        let name = name.map_or("", |it| it.as_str());
        let type_name = name.split('-').next().unwrap();
        (name, type_name, role.as_deref().unwrap_or(type_name))
    });
    filter
        .agent
        .as_deref()
        .is_none_or(|it| sides.iter().any(|side| side.0 == it || side.1 == it))
        && filter
            .role
            .as_deref()
            .is_none_or(|it| sides.iter().any(|side| side.2 == it))
        && filter
            .group
            .as_deref()
            .is_none_or(|it| row.group.as_deref() == Some(it))
        && filter
            .conversation
            .is_none_or(|it| row.conversation == Some(it))
        && filter.fate.is_none_or(|it| row.status.fate == it)
        && filter.since_ns.is_none_or(|it| row.time_ns >= it)
        && filter.until_ns.is_none_or(|it| row.time_ns <= it)
}

#[test]
fn filtered_views_agree_with_the_filtered_table() {
    for seed in 0..400 {
        let (run, filter) = (random_run(seed, 300, seed % 3 == 0), random_filter(seed));
        let all = run.view(Messages::default());
        let rows: Vec<_> = all.rows().filter(|row| keeps(&filter, row)).collect();
        let views = (
            Messages::default(),
            (
                Summary::default(),
                vec![Graph::by_agent(), Graph::by_role()],
            ),
        );
        let (table, (summary, graphs)) = filtered(&run, &filter, views);
        assert_eq!(table.rows().collect::<Vec<_>>(), rows, "seed {seed}");

        let mut totals = vec![vec![(summary.messages, summary.requests)]];
        totals.extend(
            graphs
                .iter()
                .map(|graph| graph.edges().map(|it| (it.messages, it.requests)).collect()),
        );
        for parts in totals {
            let parts = json!(parts);
            let sum = |side: usize, name: &str| -> u64 {
                let parts = parts.as_array().unwrap().iter();
                parts.map(|it| it[side][name].as_u64().unwrap()).sum()
            };
            for fate in Fate::ALL {
                let expected = rows.iter().filter(|row| row.status.fate == *fate).count();
                assert_eq!(sum(0, fate.name()), expected as u64, "seed {seed}, {fate}");
            }
            for ending in Ending::ALL {
                let expected = rows
                    .iter()
                    .filter(|row| row.status.ending == Some(*ending))
                    .count();
                assert_eq!(
                    sum(1, ending.name()),
                    expected as u64,
                    "seed {seed}, {ending}"
                );
            }
        }
    }
}

#[test]
fn a_file_streams_the_same_rows_however_small_the_window() {
    for seed in 0..60 {
        let (run, filter) = (random_run(seed, 300, false), random_filter(seed));
        let expected = filtered(&run, &filter, Messages::default());
        let (recording, _file) = run.record();
        let read = recording
            .view(Filtered::new(filter.clone(), Messages::default()))
            .unwrap();
        assert_eq!(read.view(), &expected, "seed {seed}");

        let limits = Limits {
            window: 1 + seed as usize % 7,
            stragglers: 1 + seed as usize % 5,
        };
        let limit = if seed % 4 == 0 { 5 } else { usize::MAX };
        let mut rows = Vec::new();
        let each = |row| {
            rows.push(row);
            if rows.len() == limit {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        assert!(
            recording
                .stream(&filter, limits, each)
                .unwrap()
                .notices
                .sealed
        );
        assert!(rows.iter().eq(expected.rows().take(limit)), "seed {seed}");
    }
}
