//! The programs of docs/platforms, run as a user runs them.

use std::process::Command;

struct Ran {
    stdout: String,
    stderr: String,
    directory: tempfile::TempDir,
}

fn run(program: &str, arguments: &[&str]) -> Ran {
    let directory = tempfile::tempdir().unwrap();
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env("AGR_RECORD", directory.path().join("run.agr"));
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{stderr}");
    Ran {
        stdout,
        stderr,
        directory,
    }
}

#[cfg(feature = "monitor")]
impl Ran {
    fn graph(&self) -> agr_monitor::views::Graph {
        let recording =
            agr_monitor::recording::Recording::open(self.directory.path().join("run.agr"));
        recording
            .unwrap()
            .view(agr_monitor::views::Graph::by_agent())
            .unwrap()
    }
}

/// The page has the program in full, and the start of each row of its graph.
fn check_page(page: &str, source: &str, program: &str) {
    assert!(page.contains(source), "the page and its program differ");
    let ran = run(program, &[]);
    assert_eq!(ran.stdout, "paid 90\n");
    #[cfg(feature = "monitor")]
    {
        let table = page
            .lines()
            .skip_while(|line| !line.starts_with("FROM "))
            .skip(1);
        let rows = table.take_while(|line| *line != "```").map(|row| {
            let cells: Vec<_> = row.split_whitespace().collect();
            format!("{} -> {}: {}", cells[0], cells[1], cells[2])
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort();
        assert_eq!(crate::harness::arrows(&ran.graph()), rows);
    }
    #[cfg(not(feature = "monitor"))]
    {
        assert_eq!(ran.stderr, "");
        assert_eq!(ran.directory.path().read_dir().unwrap().count(), 0);
        let binary = std::fs::read(program).unwrap();
        let has = |text: &str| binary.windows(text.len()).any(|it| it == text.as_bytes());
        assert!(has("paid ") && !has("agr::messaging") && !has("ractor::agr"));
    }
}

macro_rules! pages {
    ($($test:ident: $page:literal, $program:literal;)*) => {$(
        #[test]
        fn $test() {
            check_page(
                include_str!(concat!("../../../docs/platforms/", $page)),
                include_str!(concat!("../src/bin/", $program, ".rs")),
                env!(concat!("CARGO_BIN_EXE_", $program)),
            );
        }
    )*};
}

pages! {
    the_page_on_tokio: "tokio.md", "on_tokio";
    the_page_on_kameo: "kameo.md", "on_kameo";
    the_page_on_ractor: "ractor.md", "on_ractor";
    the_page_on_actix: "actix.md", "on_actix";
    the_page_on_a_homemade_platform: "homemade.md", "homemade";
}

#[cfg(not(feature = "monitor"))]
#[test]
fn with_monitoring_off_nothing_grows() {
    assert_eq!(size_of::<agr_core::Stamp>(), 0);
    assert_eq!(
        size_of::<agr_core::sync::mpsc::Receiver<u8>>(),
        size_of::<tokio::sync::mpsc::Receiver<u8>>()
    );
}

#[cfg(feature = "monitor")]
mod unchanged {
    use super::run;
    use crate::harness::arrows;

    const PROGRAM: &str = env!("CARGO_BIN_EXE_unchanged");

    #[test]
    fn kameo_is_seen_under_main() {
        let arrows = arrows(&run(PROGRAM, &[]).graph());
        assert_eq!(arrows, ["Relay-2 -> Relay-1: 3", "host -> Relay-2: 3"]);
    }

    #[test]
    fn ractor_has_true_edges_and_no_numbers() {
        let ran = run(PROGRAM, &["ractor"]);
        let expected = [
            "first -> second: ?",
            "second -> third: ?",
            "third -> fourth: ?",
        ];
        assert_eq!(arrows(&ran.graph()), expected);
        assert!(ran.stderr.contains("but not how often"), "{}", ran.stderr);
    }

    #[test]
    fn a_subscriber_of_the_programs_own_works_and_the_summary_says_what_it_hides() {
        for framework in ["kameo", "ractor"] {
            let ran = run(PROGRAM, &[framework, "fmt"]);
            assert_eq!(ran.graph().edges().len(), 0);
            assert!(
                ran.stderr
                    .contains("Add `monitor.layer()` to your subscriber"),
                "{}",
                ran.stderr
            );
            assert_eq!(ran.stdout, "");
        }
    }
}
