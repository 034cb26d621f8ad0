//! `agr sites`.

use agr_core::{Record, action, aspect};

use crate::shop::shop;

#[action]
#[expect(dead_code, reason = "it is to be listed all the same")]
fn refund() {}

struct Audit;

#[aspect(name("shop::pay", "refund") or name("shop::check") and agent("Seller"))]
impl Audit {
    fn after(_: &Record<'_>) {}
}

#[test]
fn sites_lists_what_fired_and_what_never_did() {
    let file = shop();
    let rows = |words| file.fields(words, &["function", "fired"]);
    assert_eq!(
        rows("sites --aspect Audit"),
        ["check 1", "pay 1", "refund 0"]
    );
    assert_eq!(rows("sites --aspect Audit --never-fired"), ["refund 0"]);
    assert_eq!(rows("sites --kind action --fired --agent Buyer"), ["pay 1"]);
    assert_eq!(rows("sites --kind request --fired"), ["Context::request 2"]);
    assert_eq!(
        rows("sites --path cli/shop.rs --kind activate"),
        ["Seller::activate 1", "Buyer::activate 1"]
    );

    let table = file.text("sites");
    let row = |name: &str| {
        let line = table.lines().find(|line| line.contains(name)).unwrap();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        row(" refund "),
        "action refund never Audit agr-cli/tests/cli/sites.rs:9 cli::sites"
    );
    assert!(
        row(" check ").starts_with("action check 1 Audit (some calls) "),
        "{table}"
    );
    assert!(
        row("Context::request ").contains(" 2 1 receive, 1 give_up "),
        "{table}"
    );
}

#[test]
fn sites_says_why_nothing_is_listed() {
    let file = shop();
    let misspelt = file.run("sites --aspect Adit");
    assert_eq!(misspelt.status, Some(2));
    assert!(misspelt.err.contains("these do: Audit"), "{misspelt:?}");
    assert!(
        file.run("sites --path nowhere")
            .err
            .contains("no woven functions match")
    );
}
