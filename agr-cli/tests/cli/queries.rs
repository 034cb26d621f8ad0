//! Every query and filter, against the timeline in `shop`.

use agr_monitor::recording::Recording;
use agr_monitor::{Entry, Fold, Notice};
use serde_json::json;

use crate::harness::{File, QUERIES, Ran, agr};
use crate::shop::{SECRET, shop};

/// The lines of a table, with its padding taken out.
fn squeezed(table: &str) -> Vec<String> {
    table
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[track_caller]
fn assert_has_lines(table: &str, starts: &[&str]) {
    let lines = squeezed(table);
    for start in starts {
        assert!(
            lines.iter().any(|line| line.starts_with(start)),
            "no {start:?} in\n{table}"
        );
    }
}

#[test]
fn summary_has_the_promised_counts() {
    let shop = shop();
    let summary = shop.json("summary");
    assert_eq!(summary["complete"], true);
    assert_eq!(
        summary["agents"],
        json!({"total": 3, "internal": 2, "unknown": 1, "alive": 0, "crashed": 2})
    );
    assert_eq!(summary["groups"], json!({"created": 1, "destroyed": 1}));
    assert_eq!(summary["roles"], json!({"accepted": 2, "rejected": 1}));
    let messages =
        json!({"sent": 5, "received": 3, "refused": 1, "lost": 1, "pending": 0, "untracked": 0});
    assert_eq!(summary["messages"], messages);
    assert_has_lines(
        &shop.text("summary"),
        &[
            "rejected 1 1 ACCESS_DENIED",
            "lost 1 1 purged",
            "timed out 1 1 unread",
        ],
    );
    assert_eq!(shop.json("summary --from 1s")["messages"]["sent"], 3);
}

#[test]
fn agents_tells_each_life() {
    let shop = shop();
    let expected = [
        "Seller-1 internal manager, seller 1 2 1 1 killed by host host 0.000000s 5.000000s Seller",
        "Buyer-1 internal buyer 4 1 0 1 failed host 0.000000s 4.000000s Buyer",
        "Crasher-1 unknown 0 0 0 0 panicked Buyer-1 2.000000s 2.000000s Crasher",
    ];
    assert_has_lines(&shop.text("agents"), &expected);
    assert_eq!(shop.fields("agents --role buyer", &["name"]), ["Buyer-1"]);
    assert_eq!(
        shop.fields("agents --group town/shop", &["name"]),
        ["Seller-1", "Buyer-1"]
    );
}

#[test]
fn groups_shows_members_and_rejections() {
    let shop = shop();
    let expected = [
        "town/shop (secured) 1 0 2 Seller-1 2 0 2 0 2 1",
        "town/shop buyer 1 1 ACCESS_DENIED Buyer-1",
        "town/shop seller 1 Seller-1",
    ];
    assert_has_lines(&shop.text("groups --to 3s"), &expected);
    assert_eq!(
        shop.fields("groups", &["name", "destroyed", "members", "left"]),
        ["shop 1 0 2"]
    );
}

#[test]
fn messages_shows_each_fate_and_its_source() {
    let shop = shop();
    let table = shop.text("messages");
    for text in [
        "Buyer-1 as buyer Seller-1 as seller Order product=\"tea\" received, answered in 0ns",
        "Order product=\"jam\" lost (purged), timed out",
        "nobody as clerk String refused (NOT_ROLE)",
    ] {
        assert!(
            squeezed(&table).iter().any(|line| line.contains(text)),
            "no {text:?} in\n{table}"
        );
    }
    let line = include_str!("shop.rs")
        .lines()
        .position(|line| line.contains("order(\"jam\")"))
        .unwrap()
        + 1;
    assert!(
        shop.text("messages --fate lost")
            .contains(&format!("shop.rs:{line} "))
    );
}

#[test]
fn each_filter_narrows_the_messages() {
    let shop = shop();
    let conversation = &shop.json("messages")[0]["conversation"];
    for (filter, labels) in [
        ("--agent Seller", "Order Bill Order Note"),
        ("--agent Crasher-1", ""),
        ("--group shop", "Order Bill Order Note String"),
        ("--role clerk", "String"),
        (&format!("--conversation {conversation}"), "Order Bill"),
        ("--fate received", "Order Bill Note"),
        ("--from 1.5s", "Note String"),
        ("--to 1000ms", "Order Bill Order"),
        ("--from 1s --to 2m --fate received --agent Buyer-1", "Note"),
        ("--limit 2", "Order Bill"),
    ] {
        assert_eq!(
            shop.fields(&format!("messages {filter}"), &["label"])
                .join(" "),
            labels,
            "{filter}"
        );
    }
    assert!(
        shop.run("messages --limit 2")
            .err
            .contains("there are more messages")
    );
    assert_eq!(shop.run("messages --limit 5").err, "");
}

#[test]
fn every_query_takes_every_filter() {
    let shop = shop();
    let conversation = &shop.json("messages")[0]["conversation"];
    let conversation = format!("--conversation {conversation}");
    for query in QUERIES {
        let whole = shop.json(query);
        for filter in [
            "--agent Crasher",
            "--role clerk",
            &conversation,
            "--fate lost",
            "--from 2s",
            "--to 1s",
        ] {
            assert_ne!(
                shop.json(&format!("{query} {filter}")),
                whole,
                "{query} {filter}"
            );
        }
        assert_ne!(
            shop.json(&format!("{query} --group shop")),
            json!([]),
            "{query}"
        );
    }
}

#[test]
fn the_log_of_one_agent_is_its_part_of_the_whole_log() {
    let shop = shop();
    let expected = [
        "0.000000s host launch Buyer-1 ok",
        "0.000000s Buyer-1 request_role town/shop/buyer ACCESS_DENIED buyer",
        "0.000000s Buyer-1 receive Bill from Seller-1 as seller answered buyer",
        "2.000000s Buyer-1 stop waiting on Order to Seller-1 as seller timed_out after 1.00s (unread) buyer",
        "2.000000s Buyer-1 action pay failed buyer",
        "2.000000s Buyer-1 log WARN could not pay buyer",
        "3.000000s Seller-1 lose Order from Buyer-1 as buyer purged seller",
        "4.000000s Buyer-1 live failed in 4.00s",
    ];
    assert_has_lines(&shop.text("log --agent Buyer-1"), &expected);
    let own_lines = |words| {
        let mut lines = shop.json(words).as_array().unwrap().clone();
        lines.retain(|line| line["agent"] == "Seller-1");
        lines
    };
    assert_eq!(own_lines("log --agent Seller-1"), own_lines("log"));
    let action = own_lines("log")
        .into_iter()
        .find(|line| line["what"] == "action")
        .unwrap();
    assert_eq!(
        (&action["roles"], &action["phase"]),
        (&json!(["seller"]), &json!("live"))
    );
    assert_eq!(action["cause"], shop.json("messages")[0]["id"]);
}

#[test]
fn graph_counts_by_agent_and_by_role() {
    let shop = shop();
    assert_has_lines(
        &shop.text("graph"),
        &[
            "Buyer-1 Seller-1 3 2 1 lost, 1 timed out 0ns",
            "Seller-1 Buyer-1 1 1",
        ],
    );
    assert_has_lines(
        &shop.text("graph --by role"),
        &["buyer seller 3 2", "seller buyer 1 1"],
    );
    let caption = "\"3 sent, 1 lost, 1 timed out, reply 0ns\"";
    assert!(
        shop.text("graph --format dot")
            .contains(&format!("n1 -> n0 [label={caption}, color=red];"))
    );
    assert!(
        shop.text("graph --format mermaid")
            .contains(&format!("n1 -.->|{caption}| n0"))
    );
}

#[test]
fn state_is_that_of_the_moment_asked_for() {
    let shop = shop();
    let state = shop.json("state --at 1.5s");
    assert_eq!(state["summary"]["messages"]["pending"], 1);
    assert_eq!(state["summary"]["requests"]["pending"], 1);
    assert_eq!(state["agents"].as_array().unwrap().len(), 2);
    assert_eq!(state["groups"][0]["members"], 2);
    let expected = [
        r#"<phase name="live" outcome="failed">"#,
        r#"<action name="pay" kind="action" outcome="failed" count="1"/>"#,
        r#"<request agent="Buyer-1" outcome="ACCESS_DENIED" count="1"/>"#,
        r#"<former_member agent="Seller-1"/>"#,
    ];
    assert_has_lines(&shop.text("state"), &expected);
}

#[test]
fn a_secret_is_in_no_output_and_no_record() {
    struct Dump(String);
    impl Fold for Dump {
        fn entry(&mut self, entry: &Entry<'_>) {
            self.0 += &format!("{entry:?}");
        }
        fn notice(&mut self, _: Notice) {}
    }
    let (shop, mut dump) = (shop(), Dump(String::new()));
    Recording::open(&shop.path)
        .unwrap()
        .replay(&mut dump)
        .unwrap();
    assert!(dump.0.contains("jam") && !dump.0.contains(SECRET));
    for (words, ran) in shop.all_outputs() {
        assert_eq!((ran.status, ran.err.as_str()), (Some(0), ""), "{words}");
        assert!(!ran.out.is_empty() && !ran.out.contains(SECRET), "{words}");
    }
}

#[test]
fn colour_is_for_terminals_or_those_who_force_it() {
    let shop = shop();
    let is_coloured = |settings: &[&str]| {
        let output = shop
            .command("messages")
            .envs(settings.iter().map(|name| (name, "1")))
            .output();
        Ran::from(output.unwrap()).out.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn an_empty_result_says_why() {
    let nothing = File::recording(async |_, _| {});
    assert_eq!(
        nothing.run("groups").err,
        "note: no groups in this recording\n"
    );
    assert_eq!(nothing.json("messages"), json!([]));
    assert_eq!(
        shop().run("messages --from 1m").err,
        "note: no messages match the filters\n"
    );
}

#[test]
fn completions_know_the_commands_and_fates() {
    for shell in ["bash", "zsh", "fish"] {
        let ran = Ran::from(agr().args(["completions", shell]).output().unwrap());
        assert!(
            ran.out.contains("verify") && ran.out.contains("untracked"),
            "{shell}"
        );
    }
}
