//! `agr diagram`: its files, its refusals, and what the real readers make of awkward names.

use std::fs;

use agr_core::prelude::*;

use crate::awkward::{NAMES, shown};
use crate::harness::{File, Ran, pipe};
use crate::shop::{SECRET, shop};

/// Each means something to PlantUML or to Mermaid's sequence diagrams.
const SYNTAX: &[&str] = &[
    "<script>alert(1)</script>",
    "a;b",
    "!include none",
    "%date() $x",
    "**b** //i// __u__ --s-- ~~w~~ \"\"m\"\"",
    "[[link]] <&star> <U+0041> &#65;",
    "= h /' c '/",
    "@enduml",
    "wrap: <br/> “q”",
    "שלום",
];

impl File {
    fn draw(&self, name: &str, words: &str) -> (Ran, Option<Vec<u8>>) {
        let path = self.path.with_file_name(name);
        let mut command = self.command(&format!("diagram {words}"));
        (
            command.arg("-o").arg(&path).output().unwrap().into(),
            fs::read(path).ok(),
        )
    }

    fn drawn(&self, name: &str, words: &str) -> String {
        let (ran, file) = self.draw(name, words);
        assert_eq!(ran.status, Some(0), "{}", ran.err);
        String::from_utf8(file.unwrap()).unwrap()
    }
}

#[derive(Message)]
struct Say(#[message(show)] &'static str);

struct Echo(&'static str);

#[agent]
impl Agent for Echo {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let role = Role::new(self.0, self.0, self.0);
        cx.create_group(&role.group).await?;
        cx.request_role(&role).await?;
        cx.send(&cx.my_address(&role).ok_or("no address")?, Say(self.0))?;
        Ok(())
    }
}

/// Agents that use their names for their groups, roles and messages; and the names as shown.
fn echoes() -> (File, Vec<&'static str>) {
    let file = File::recording(async |kernel, _| {
        for name in NAMES.iter().map(|it| &it.0).chain(SYNTAX) {
            kernel.launch(Echo(name)).named(*name).await.unwrap();
        }
        kernel.run().await.unwrap();
    });
    (file, [&shown(), SYNTAX].concat())
}

/// Readers break lines at spaces.
fn assert_has_all(text: &str, names: &[&str], pattern: &str) {
    let text: String = text.split_whitespace().collect();
    for name in names {
        let wanted: String = pattern.replace('N', name).split_whitespace().collect();
        assert!(text.contains(&wanted), "no {wanted} in {text}");
    }
}

fn xml_text(svg: &str) -> String {
    pipe(svg, "xmllint", &["--nonet", "--xpath", "string(/)", "-"])
}

#[test]
fn the_arrows_are_the_rows_of_the_table_under_every_filter() {
    let shop = shop();
    for filter in [
        "",
        "--fate lost",
        "--agent Seller-1",
        "--role clerk",
        "--group shop --from 1s",
        "--to 1s",
    ] {
        let svg = shop.drawn("a.svg", filter);
        let ids = svg
            .split("data-message=\"")
            .skip(1)
            .map(|it| it.split('"').next().unwrap());
        let rows = shop.fields(&format!("messages {filter}"), &["id"]);
        assert!(!rows.is_empty() && !svg.contains(SECRET));
        assert_eq!(ids.collect::<Vec<_>>(), rows, "{filter}");
    }
    let cut = shop.drawn("a.svg", "--limit 2");
    assert!(cut.contains("Messages 1 to 2 of 5. Left out: 3 messages."));
}

#[test]
fn images_are_written_and_a_character_in_no_font_is_reported() {
    // No font has an unassigned character.
    let file = File::recording(async |kernel, _| {
        kernel.launch(Echo("a\u{50000}")).await.unwrap();
        kernel.run().await.unwrap();
    });
    let (ran, png) = file.draw("a.PNG", "--kind graph --by role");
    assert!(png.unwrap().starts_with(b"\x89PNG"));
    assert!(
        ran.err.contains("(\u{50000}) are in no font"),
        "{}",
        ran.err
    );
    let (ran, jpeg) = shop().draw("a.jpg", "--limit 1");
    assert!(jpeg.unwrap().starts_with(b"\xff\xd8\xff") && !ran.err.contains("font"));
}

#[test]
fn a_bad_request_is_refused_and_leaves_no_file() {
    let shop = shop();
    let directory = shop.path.parent().unwrap();
    fs::hard_link(&shop.path, directory.join("link.svg")).unwrap();
    let before = shop.bytes();
    for (name, words, error) in [
        ("a.gif", "", "end its name in .svg"),
        ("run.agr", "", "end its name in .svg"),
        ("link.svg", "", "it is a recording"),
        ("nowhere/a.svg", "", "cannot write"),
        ("a.svg", "--by group", "needs --kind graph"),
        ("a.svg", "--agent Seler-1", "Seller-1"),
        ("a.svg", "--from 2s --to 1s", "later than"),
    ] {
        let (ran, _) = shop.draw(name, words);
        assert!(
            ran.status == Some(2) && ran.err.contains(error),
            "{name} {words}: {ran:?}"
        );
    }
    assert_eq!(shop.bytes(), before);
    assert_eq!(fs::read_dir(directory).unwrap().count(), 2);
}

#[test]
#[ignore = "needs xmllint (Debian: libxml2-utils)"]
fn xmllint_reads_the_names() {
    let (file, names) = echoes();
    // By group, numbers in names become stars.
    assert_has_all(
        &xml_text(&file.drawn("a.svg", "--kind graph --by group")),
        &["<b>&amp;</b>]]>"],
        "N",
    );
    for words in ["", "--by role", "--kind graph", "--kind graph --by role"] {
        assert_has_all(&xml_text(&file.drawn("a.svg", words)), &names, "N");
    }
}

#[test]
#[ignore = "needs plantuml, dot and xmllint (Debian: plantuml graphviz libxml2-utils)"]
fn plantuml_draws_the_names() {
    let drawn = |file: &File, words| {
        let arguments = ["-pipe", "-tsvg", "-charset", "UTF-8", "-nometadata"];
        xml_text(&pipe(&file.drawn("a.puml", words), "plantuml", &arguments))
    };
    let (file, names) = echoes();
    assert_has_all(&drawn(&file, ""), &names, "N:N");
    assert_has_all(&drawn(&file, "--kind graph"), &names, "N");
    assert_has_all(
        &drawn(&shop(), ""),
        &["(lost: purged)", "(refused: NOT_ROLE)", "panicked"],
        "N",
    );
}

#[test]
#[ignore = "needs node (Debian: nodejs npm), and `npm ci`"]
fn mermaid_draws_the_names() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/mermaid/labels.js");
    let drawn = |file: &File, words| {
        let labels = pipe(&file.drawn("a.mmd", words), "node", &[script, "text"]);
        serde_json::from_str::<Vec<String>>(&labels)
            .unwrap()
            .concat()
    };
    let (file, names) = echoes();
    assert_has_all(&drawn(&file, ""), &names, "N:N");
    assert_has_all(
        &drawn(&shop(), ""),
        &["(lost: purged)", "(refused: NOT_ROLE)", "panicked"],
        "N",
    );
    assert_has_all(
        &drawn(&shop(), "--kind graph --limit 1"),
        &["Left out: 2 edges"],
        "N",
    );
}
