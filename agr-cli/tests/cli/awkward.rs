//! Names that look like syntax stay text, and the real readers give them back.

use agr_core::prelude::*;
use serde_json::Value;

use crate::harness::{File, pipe};

/// Each name, and how it is shown if that differs.
pub const NAMES: &[(&str, Option<&str>)] = &[
    ("a\"b'c\\", None),
    ("\\N\\G\\n", None),
    ("<b>&amp;</b>]]>", None),
    ("x\"]; n0 --> n9 %% {|}", None),
    ("#35; #quot; `*a*` _b_", None),
    ("end", None),
    ("direction TB", None),
    ("1. fa:fa-car $$x$$", None),
    ("- www.example.org", None),
    ("旅行社 é 🦀 ﬂ°°35¶ß", None),
    ("two\r\nlines\t", Some(r"two\r\nlines\t")),
    ("\x1b[2J\0\x7f\u{9b}", Some(r"\u{1b}[2J\u{0}\u{7f}\u{9b}")),
    (
        "\u{202e}\u{2028}\u{ffff}",
        Some(r"\u{202e}\u{2028}\u{ffff}"),
    ),
];

pub fn shown() -> Vec<&'static str> {
    NAMES
        .iter()
        .map(|(name, shown)| shown.unwrap_or(name))
        .collect()
}

/// Uses its name for its community, group and role, and in what it logs; and writes to itself.
struct Odd(&'static str);

#[agent]
impl Agent for Odd {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let role = Role::new(self.0, self.0, self.0);
        cx.create_group(&role.group).await?;
        cx.request_role(&role).await?;
        cx.send(&cx.my_address(&role).ok_or("no address")?, 7u8)?;
        cx.receive().await;
        tracing::info!("{}", self.0);
        Ok(())
    }
}

fn odd() -> File {
    File::recording(async |kernel, _| {
        for (name, _) in NAMES {
            kernel.launch(Odd(name)).named(*name).await.unwrap();
        }
        kernel.run().await.unwrap();
    })
}

#[test]
fn no_output_holds_a_character_that_a_terminal_would_act_on() {
    let odd = odd();
    let is_active = |c: char| (c.is_control() && c != '\n') || "\u{202e}\u{2028}".contains(c);
    let misspelt = odd.run("log --agent \x1b[2J");
    for (words, ran) in odd
        .all_outputs()
        .chain([("a misspelt name".into(), misspelt)])
    {
        let text = ran.out + &ran.err;
        assert!(
            !text.is_empty() && !text.contains(is_active),
            "{words}: {text:?}"
        );
    }
    let table = odd.text("agents");
    assert_eq!(table.lines().count(), 1 + NAMES.len());
    assert!(
        table
            .lines()
            .skip(1)
            .zip(shown())
            .all(|(line, name)| line.starts_with(name)),
        "{table}"
    );
}

#[test]
fn json_and_filters_take_names_exactly() {
    let odd = odd();
    let agents = odd.json("agents");
    for (index, (name, _)) in NAMES.iter().enumerate() {
        assert_eq!(agents[index]["name"], *name);
        // No argument can hold a zero byte.
        if !name.contains('\0') {
            let filters = ["agent", "group", "role"].map(|filter| format!("--{filter}={name}"));
            let output = odd
                .command("messages --json")
                .args(filters)
                .output()
                .unwrap();
            let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(
                rows.iter().map(|row| &row["sender"]).collect::<Vec<_>>(),
                [name]
            );
        }
    }
}

#[test]
#[ignore = "needs xmllint (Debian: libxml2-utils)"]
fn xmllint_gives_the_names_back() {
    let xml = odd().text("state");
    for (number, name) in (1..).zip(shown()) {
        for path in [
            format!("/system/agents/agent[{number}]/@name"),
            format!("/system/groups/group[{number}]/@community"),
        ] {
            let found = pipe(
                &xml,
                "xmllint",
                &["--nonet", "--xpath", &format!("string({path})"), "-"],
            );
            assert_eq!(found.trim_end_matches('\n'), name);
        }
    }
}

#[test]
#[ignore = "needs dot and xmllint (Debian: graphviz libxml2-utils)"]
fn graphviz_draws_the_names() {
    let svg = pipe(&odd().text("graph --format dot"), "dot", &["-Tsvg"]);
    for (index, name) in shown().into_iter().enumerate() {
        let path =
            format!("string(//*[*[local-name()='title']='n{index}']/*[local-name()='text'])");
        let found = pipe(&svg, "xmllint", &["--nonet", "--xpath", &path, "-"]);
        assert_eq!(found.trim_end_matches('\n'), name);
    }
}

#[test]
#[ignore = "needs node (Debian: nodejs npm), and `npm ci`"]
fn mermaid_draws_the_names() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/mermaid/labels.js");
    let labels = |file: File| -> Vec<String> {
        let labels = pipe(&file.text("graph --format mermaid"), "node", &[script]);
        // Mermaid breaks lines at spaces.
        serde_json::from_str(&labels.replace(' ', "")).unwrap()
    };
    let expected: Vec<_> = shown().iter().map(|name| name.replace(' ', "")).collect();
    assert_eq!(labels(odd()), expected);
    assert_eq!(
        labels(crate::shop::shop()),
        ["Seller-1", "Buyer-1", "(nobodyasclerk)"]
    );
}
