use serde_json::{Value, json};

use super::*;
use crate::society::script::Script;

/// Some fields of each line of the log, as text.
fn fields(run: &Script, filter: Filter, names: &[&str]) -> Vec<String> {
    let line = |line: &LogLine| {
        let line = json!(line);
        let values = names
            .iter()
            .map(|name| &line[name])
            .filter(|value| !value.is_null());
        values
            .map(Value::to_string)
            .collect::<Vec<_>>()
            .join(" ")
            .replace('"', "")
    };
    run.view(Log::new(filter))
        .lines()
        .iter()
        .map(line)
        .collect()
}

fn of(agent: &str) -> Filter {
    Filter {
        agent: Some(agent.into()),
        ..Filter::default()
    }
}

fn pair() -> Script {
    let mut run = Script::default();
    run.launch(1, "A");
    run.launch(2, "B");
    run
}

#[test]
fn a_request_shows_how_it_ended() {
    let mut run = pair();
    run.request(1, 2, 10).at(100);
    run.receive(2, 10);
    run.reply(2, 1, 11, 10);
    run.receive(1, 11).answers(10).at(400);
    run.request(1, 2, 12).at(500);
    run.add(Kind::GiveUp, 1)
        .message(12)
        .outcome(Outcome::TimedOut)
        .at(700);
    run.receive(2, 12);
    run.reply(2, 1, 13, 12).at(750);
    let lines = fields(
        &run,
        of("A-1"),
        &[
            "what",
            "peer",
            "conversation",
            "ending",
            "why",
            "duration_ns",
        ],
    );
    let expected = [
        "launch A-1",
        "request B-1 10",
        "receive B-1 10 answered 300",
        "request B-1 12",
        "give_up B-1 12 timed_out unread 200",
        "late_reply B-1 12 50",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn an_action_has_the_role_of_its_message_or_else_those_held() {
    let mut run = pair();
    run.add(Kind::CreateGroup, 2).group("c", "g");
    run.add(Kind::RequestRole, 2).group("c", "g").role("seller");
    run.add(Kind::Live, 2).outcome(Outcome::Begun);
    run.add(Kind::Event, 2).text("open");
    run.send(1, 2, 10)
        .group("c", "g")
        .role("buyer")
        .peer_role("seller");
    run.receive(2, 10);
    run.add(Kind::Action, 2).outcome(Outcome::Begun).at(1_000);
    run.add(Kind::Action, 2).outcome(Outcome::Failed).at(1_070);
    let filter = Filter {
        role: Some("seller".into()),
        ..of("B")
    };
    let lines = fields(
        &run,
        filter,
        &[
            "what",
            "phase",
            "roles",
            "peer_role",
            "outcome",
            "duration_ns",
        ],
    );
    let expected = [
        "request_role [seller] ok",
        "event live [manager,seller]",
        "receive live [seller] buyer ok",
        "action live [seller] begun",
        "action live [seller] failed 70",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn what_was_done_to_an_agent_is_in_its_log() {
    let mut run = pair();
    run.launch(3, "C");
    run.add(Kind::CreateGroup, 1).group("c", "g");
    run.add(Kind::RequestRole, 2).group("c", "g").role("r");
    run.add(Kind::LeaveGroup, 1).group("c", "g");
    run.add(Kind::DestroyRole, 3).group("c", "g").role("r");
    run.send(2, 1, 10);
    run.close(Kind::Discard, 1, 10, Outcome::Purged);
    run.add(Kind::Kill, 3).peer(2);
    run.add(Kind::Kill, 3).peer(1);
    let expected = [
        "host launch B-1",
        "B-1 request_role",
        "B-1 made_manager",
        "B-1 lost_role C-1",
        "B-1 send A-1",
        "A-1 discard B-1",
        "C-1 kill B-1",
    ];
    assert_eq!(
        fields(&run, of("B-1"), &["agent", "what", "peer"]),
        expected
    );
}

#[test]
fn no_duration_is_guessed_for_overlapping_calls_or_across_a_gap() {
    let mut run = Script::default();
    for outcome in [
        Outcome::Begun,
        Outcome::Begun,
        Outcome::Ok,
        Outcome::Ok,
        Outcome::Begun,
        Outcome::Ok,
        Outcome::Begun,
    ] {
        run.add(Kind::Action, 1).function("f").outcome(outcome);
    }
    run.notice(Notice::Gap { records: 3 });
    run.add(Kind::Action, 1).function("f");
    let lines = fields(&run, Filter::default(), &["outcome", "duration_ns"]);
    assert_eq!(
        lines,
        [
            "begun", "begun", "ok", "ok", "begun", "ok 10", "begun", "", "ok"
        ]
    );
}

#[test]
fn the_dead_are_forgotten() {
    let mut run = pair();
    run.add(Kind::CreateGroup, 1).group("c", "g");
    run.add(Kind::Action, 1).outcome(Outcome::Begun);
    run.add(Kind::Exit, 1);
    let log = run.view(Log::default());
    assert!(!log.activities.contains_key(&AgentId(1)));
}

#[test]
fn an_action_ends_in_the_role_that_it_began_in() {
    let mut run = pair();
    run.add(Kind::CreateGroup, 1).group("c", "shop");
    run.add(Kind::CreateGroup, 1).group("c", "sale");
    run.add(Kind::RequestRole, 2)
        .group("c", "shop")
        .role("client");
    run.add(Kind::Action, 2).outcome(Outcome::Begun);
    run.add(Kind::RequestRole, 2)
        .group("c", "sale")
        .role("buyer");
    run.send(1, 2, 10).group("c", "sale").peer_role("buyer");
    run.receive(2, 10);
    run.add(Kind::Action, 2);
    run.add(Kind::Event, 2);
    let mut lines = fields(&run, of("B-1"), &["what", "roles", "group"]);
    lines.retain(|line| line.starts_with("action") || line.starts_with("event"));
    let expected = ["action [client]", "action [client]", "event [buyer] sale"];
    assert_eq!(lines, expected);
}

#[test]
fn an_exit_names_no_line_of_the_platform() {
    let mut run = pair();
    for (kind, function) in [
        (Kind::Discard, "purge"),
        (Kind::Retire, "exit"),
        (Kind::Discard, "exit"),
        (Kind::Exit, "exit"),
    ] {
        run.add(kind, 1).function(function).source("a.rs", 7);
    }
    assert_eq!(
        fields(&run, of("A-1"), &["what", "file", "line"]),
        ["launch", "discard a.rs 7", "retire", "discard", "exit"]
    );
}
