//! The examples, built and run as the README says.

use std::path::{Path, PathBuf};
use std::process::Command;

use agr_core::{Outcome, Refusal};
use agr_monitor::recording::Recording;
use agr_monitor::views::Summary;

use crate::programs::{build_example, root, scratch_crate, stdout_of};

fn trade(program: &Path, arguments: &str) -> (String, Option<Summary>) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(program);
    command
        .args(arguments.split(' '))
        .current_dir(&folder)
        .env_remove("AGR_RECORD")
        .env("AGR_DASHBOARD", "off");
    let printed = stdout_of(&mut command);
    let recordings = std::fs::read_dir(folder.path().join("agr-recordings"))
        .into_iter()
        .flatten();
    let recording: Option<PathBuf> = recordings.map(|file| file.unwrap().path()).next();
    (
        printed,
        recording.map(|path| {
            Recording::open(path)
                .unwrap()
                .view(Summary::default())
                .unwrap()
        }),
    )
}

fn tickets_sold(printed: &str) -> u64 {
    printed
        .lines()
        .find_map(|line| line.strip_suffix(" tickets sold."))
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn the_travel_agency_keeps_selling_and_shows_the_papers_troubles_on_every_seed() {
    let program = build_example("travel_agency", &[]);
    for seed in 0..8 {
        let sold_in_half =
            tickets_sold(&trade(&program, &format!("--simulated --seconds 30 --seed {seed}")).0);
        let (printed, summary) =
            trade(&program, &format!("--simulated --seconds 60 --seed {seed}"));
        let summary = summary.unwrap();
        assert!(
            sold_in_half > 30 && tickets_sold(&printed) > sold_in_half + 30,
            "seed {seed}: {printed}"
        );
        assert!(summary.complete);
        assert_eq!(
            (
                summary.agents.internal,
                summary.agents.alive,
                summary.agents.crashed
            ),
            (12, 0, 0)
        );
        assert!(summary.agents.unknown >= tickets_sold(&printed));
        assert_eq!(summary.groups.created, summary.groups.destroyed);
        assert_eq!(
            (
                summary.messages.pending,
                summary.messages.untracked,
                summary.requests.pending
            ),
            (0, 0, 0)
        );
        let time_outs = summary.time_outs;
        assert!(
            time_outs.purged > 0 && time_outs.answered_late > 0,
            "seed {seed}: {time_outs:?}"
        );
        for reason in [
            Refusal::NotGroup,
            Refusal::AccessDenied,
            Refusal::RoleAlreadyHandled,
        ] {
            assert!(
                summary.rejections.contains_key(&Outcome::Refused(reason)),
                "seed {seed}: {reason}"
            );
        }
    }
}

#[test]
fn one_seed_gives_one_simulated_run() {
    let program = build_example("travel_agency", &[]);
    let counts = |seed| {
        let mut summary = trade(
            &program,
            &format!("--simulated --seconds 120 --seed {seed}"),
        )
        .1
        .unwrap();
        summary.duration_ns = 0;
        summary
    };
    assert_eq!(counts(7), counts(7));
    assert_ne!(counts(7), counts(8));
}

#[test]
fn the_travel_agency_runs_monitored_on_the_real_clock() {
    let summary = trade(&build_example("travel_agency", &[]), "--seconds 1")
        .1
        .unwrap();
    assert!(summary.complete && summary.simulated_ns.is_none());
    assert_eq!(
        (
            summary.agents.internal,
            summary.agents.alive,
            summary.messages.pending
        ),
        (12, 0, 0)
    );
}

#[test]
#[ignore = "makes two release builds"]
fn with_monitoring_off_the_example_runs_the_same_and_holds_no_span_metadata() {
    let metadata = [
        "agr::lifecycle",
        "agr::messaging",
        "agr::organization",
        "agr::action",
        "peer_role",
        "give_up",
        "frame-ancestors",
    ];
    let run = |features: &[&str]| {
        let program = build_example(
            "travel_agency",
            &[&["--release", "-p", "agr-examples"], features].concat(),
        );
        let binary = std::fs::read(&program).unwrap();
        let binary = String::from_utf8_lossy(&binary);
        let (printed, summary) = trade(&program, "--simulated");
        (
            metadata.map(|text| binary.contains(text)),
            tickets_sold(&printed),
            summary.is_some(),
        )
    };
    let (found, sold, recorded) = run(&[]);
    assert_eq!((found, recorded), ([true; 7], true));
    assert_eq!(run(&["--no-default-features"]), ([false; 7], sold, false));
}

#[test]
fn a_custom_subscriber_needs_agr_core_alone() {
    let source = std::fs::read_to_string(root().join("examples/custom_subscriber.rs")).unwrap();
    let dependencies = r#"
        agr-core = { path = "ROOT/agr-core", features = ["monitor"] }
        tokio = { version = "1", features = ["macros", "rt"] }
        tracing = { version = "0.1", default-features = false }
        tracing-subscriber = { version = "0.3", default-features = false, features = ["registry"] }
    "#;
    assert_eq!(
        stdout_of(&mut scratch_crate(
            "custom_subscriber",
            dependencies,
            &source
        )),
        "1 x - -> butler: Order (NOT_ROLE)\n3 x cashier -> customer: Receipt (ok)\n3 x customer -> cashier: Order (ok)\n"
    );
}

#[test]
fn the_readmes_program_runs_in_a_new_crate_and_records_its_conversation() {
    let readme = std::fs::read_to_string(root().join("README.md")).unwrap();
    let source = readme.split("```rust,no_run\n").nth(1).unwrap();
    let dependencies = r#"
        agr-core = { path = "ROOT/agr-core" }
        agr-monitor = { path = "ROOT/agr-monitor" }
        tokio = { version = "1", features = ["macros", "rt-multi-thread"] }
    "#;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.agr");
    let mut run = scratch_crate("bakery", dependencies, source.split("```").next().unwrap());
    stdout_of(run.env("AGR_RECORD", &path).env("AGR_DASHBOARD", "off"));

    let summary = Recording::open(path).unwrap().summary().unwrap();
    assert!(summary.complete);
    assert_eq!(
        (summary.messages.received, summary.requests.answered),
        (2, 1)
    );
}
