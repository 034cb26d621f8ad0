//! Bad files, bad arguments and bad outputs.

use std::{fs, io};

use crate::harness::{DRAWINGS, File, QUERIES, Ran};
use crate::shop::shop;

#[test]
fn an_unreadable_file_gets_a_message_that_says_why() {
    let good = shop().bytes();
    let newer = [&good[..8], &99u32.to_le_bytes(), &good[12..]].concat();
    let directory = File::absent();
    fs::create_dir(&directory.path).unwrap();
    for (file, reason) in [
        (File::absent(), "no such file"),
        (directory, "is a directory"),
        (File::holding(b""), "empty"),
        (File::holding(b"{\"json\": true}\n"), "not an agr recording"),
        (File::holding(&good[..30]), "cut short"),
        (File::holding(&newer), "version 99"),
    ] {
        for (words, ran) in file.all_outputs() {
            assert_eq!((ran.status, ran.out.as_str()), (Some(2), ""), "{words}");
            assert!(
                ran.err.starts_with("error: ")
                    && ran.err.contains("run.agr")
                    && ran.err.contains(reason),
                "{ran:?}"
            );
        }
    }
}

#[test]
fn a_cut_file_shows_what_it_holds_with_a_warning() {
    let good = shop().bytes();
    let cut = File::holding(&good[..good.len() * 2 / 3]);
    for words in QUERIES {
        let ran = cut.run(words);
        assert!(
            ran.status == Some(0) && !ran.out.is_empty(),
            "{words}: {ran:?}"
        );
        assert!(
            ran.err.starts_with("warning: ") && ran.err.contains("block"),
            "{words}: {ran:?}"
        );
    }
    assert_eq!(cut.json("summary")["complete"], false);
    assert_eq!(
        cut.fields("agents", &["name"])[..2],
        ["Seller-1", "Buyer-1"]
    );
}

#[test]
fn a_name_that_matches_nothing_gets_near_names() {
    let shop = shop();
    for (filter, advice) in [
        (
            "--agent buyer-1",
            r#"no agent "buyer-1" in this run; did you mean "Buyer-1""#,
        ),
        ("--group shpo", r#"did you mean "shop""#),
        ("--role seler", r#"did you mean "seller""#),
        ("--agent zzz", "`agr agents` lists them"),
        ("--conversation 999999999", "no conversation"),
    ] {
        for query in QUERIES {
            let ran = shop.run(&format!("{query} {filter} --json"));
            assert_eq!(
                (ran.status, ran.out.as_str()),
                (Some(2), ""),
                "{query} {filter}"
            );
            assert!(ran.err.contains(advice), "{query} {filter}: {}", ran.err);
        }
    }
    // Not yet launched is not misspelt.
    assert_eq!(
        shop.json("state --at 1s --agent Crasher")["agents"],
        serde_json::json!([])
    );
}

#[test]
fn bad_usage_exits_2_and_says_what_would_work() {
    let shop = shop();
    for (words, advice) in [
        ("messages --fate gone", "received, refused, lost"),
        ("log --from 5", "with its unit"),
        ("log --from 2s --to 1s", "--from is later than --to"),
        ("log --fate pending", "agr messages --fate pending"),
        ("graph --format dot --json", "cannot be used with"),
        ("graph --format dot --limit 3", "--by role"),
        ("sumary", "summary"),
    ] {
        let ran = shop.run(words);
        assert!(
            ran.status == Some(2) && ran.err.contains(advice),
            "{words}: {ran:?}"
        );
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_hides_no_finding() {
    let into_closed_pipe = |file: &File, words| {
        let (_, writer) = io::pipe().unwrap();
        let ran = Ran::from(file.command(words).stdout(writer).output().unwrap());
        (ran.status, ran.err)
    };
    let shop = shop();
    for words in QUERIES
        .iter()
        .chain(DRAWINGS)
        .chain(&["verify", "log --json"])
    {
        assert_eq!(
            into_closed_pipe(&shop, words),
            (Some(0), String::new()),
            "{words}"
        );
    }
    let cut = File::holding(&shop.bytes()[..600]);
    assert_eq!(into_closed_pipe(&cut, "verify"), (Some(1), String::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let ran = Ran::from(shop().command("log").stdout(full).output().unwrap());
    assert!(
        ran.status == Some(2) && ran.err.contains("cannot write the output"),
        "{ran:?}"
    );
}
