//! The attributes in crates that are not set up as ours are.

use std::fs;

use crate::programs::{root, scratch_crate, stdout_of};

/// An old edition, strict lints, and features whose names are ours, turned off.
const PLUGIN_MANIFEST: &str = r#"
[package]
name = "NAME"
edition = "2018"
[features]
monitor = []
monitor-actions = []
[dependencies]
agr-core = { path = 'ROOT/agr-core' }
"#;

const PLUGIN: &str = r#"
#![forbid(unsafe_code)]
#![deny(warnings)]
use agr_core::{Record, action, aspect};

pub struct Announce;

#[aspect(kind(action))]
impl Announce {
    fn before(record: &Record<'_>) {
        println!("{} advises {}", module_path!(), record.function.unwrap());
    }
}

#[action]
pub async fn idle(_: &str) {}
"#;

const MAIN: &str = r#"
#![deny(warnings)]
use agr_core::weave::{Sink, set_process_sink};
use named as _;

struct Print;

impl Sink for Print {
    fn record(&self, record: &agr_core::Record<'_>) {
        println!("{} {}", record.function.unwrap(), record.outcome);
    }
}

#[agr_core::action]
fn work() {}

fn main() {
    set_process_sink(Some(&Print));
    work();
    let idle = agr_core::aspect::sites().into_iter().filter(|site| *site.function() == "idle");
    idle.for_each(|site| println!("{}", site.file()));
}
"#;

#[test]
fn a_crates_own_features_do_not_matter_and_one_never_named_costs_only_its_own_entries() {
    let dependencies = r#"
        agr-core = { path = "ROOT/agr-core", features = ["monitor"] }
        named = { path = "../named" }
        unnamed = { path = "../unnamed" }
    "#;
    let mut run = scratch_crate("plugins", dependencies, MAIN);
    for name in ["named", "unnamed"] {
        let folder = run.get_current_dir().unwrap().with_file_name(name);
        fs::create_dir_all(folder.join("src")).unwrap();
        let manifest = PLUGIN_MANIFEST
            .replace("NAME", name)
            .replace("ROOT", root().to_str().unwrap());
        fs::write(folder.join("Cargo.toml"), manifest + "[workspace]").unwrap();
        fs::write(folder.join("src/lib.rs"), PLUGIN).unwrap();
    }
    assert_eq!(
        stdout_of(&mut run),
        "work begun\nnamed advises work\nwork returned\nnamed/src/lib.rs\n"
    );
}
