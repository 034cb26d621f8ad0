//! The replayer, run as a user runs it, on the scripts recorded from MaDKit.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::process::{Command, Output};

use agr_monitor::recording::Recording;
use agr_monitor::views::Summary;
use serde_json::Value;

const SCRIPTS: &str = include_str!("../data/madkit-scripts.jsonl");

fn replay(scripts: &str, folder: &Path) -> Output {
    let file = folder.join("scripts.jsonl");
    std::fs::write(&file, scripts).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_replay"));
    command
        .arg(file)
        .env("AGR_RECORD", folder.join("replay.agr"))
        .env("AGR_DASHBOARD", "off");
    command.output().unwrap()
}

/// What the scripts imply, worked out from MaDKit's answers alone, with no code of agr.
#[derive(Default)]
struct Implied {
    counts: BTreeMap<&'static str, u64>,
    /// (community, group, role, agent), without managers.
    holds: BTreeSet<[String; 4]>,
    managers: HashMap<[String; 2], String>,
    groups: BTreeSet<[String; 2]>,
    slots: HashMap<String, String>,
    senders: HashMap<i64, String>,
    unread: HashMap<String, u64>,
}

impl Implied {
    fn count(&mut self, what: &'static str, by: u64) {
        *self.counts.entry(what).or_default() += by;
    }

    fn step(&mut self, step: &Value) {
        let text = |field: &str| step[field].as_str().unwrap_or_default().to_owned();
        let (agent, role, group) = (
            text("agent"),
            text("role"),
            [text("community"), text("group")],
        );
        let done = step["expect"] == "SUCCESS" || step["expect"] == true;
        let in_group = |place: &[String]| place[..2] == group;
        match (text("op").as_str(), done) {
            ("launch", _) if step["expect"] != "ALREADY_LAUNCHED" => self.count("agents", 1),
            ("kill", true) => {
                let lost = self.unread.remove(&text("target")).unwrap_or(0);
                self.count("lost", lost);
                self.release(true, |hold| hold[3] == text("target"));
            }
            ("create_group" | "create_group_if_absent", true) => {
                self.count("created", 1);
                self.groups.insert(group.clone());
                self.managers.insert(group, agent);
            }
            ("request_role", false) => self.count("rejected", 1),
            ("request_role", true) => {
                self.count("accepted", 1);
                self.holds
                    .insert([text("community"), text("group"), role, agent]);
            }
            ("leave_role", true) => self.release(true, |hold| {
                in_group(hold) && hold[2] == role && hold[3] == agent
            }),
            ("leave_group", true) => self.release(true, |hold| in_group(hold) && hold[3] == agent),
            ("destroy_role", true) => self.release(false, |hold| in_group(hold) && hold[2] == role),
            ("destroy_group", true) => self.release(false, |hold| in_group(hold)),
            ("destroy_community", true) => self.release(false, |hold| hold[0] == group[0]),
            ("take_address", true) => drop(self.slots.insert(text("slot"), text("holder"))),
            ("reply", _) if step["to_tag"].is_null() => {}
            ("send_to_address" | "send_to_role" | "broadcast" | "reply", false) => {
                self.count("refused", 1)
            }
            ("send_to_address", true) => {
                self.deliver(step, vec![self.slots[&text("slot")].clone()])
            }
            ("reply", true) => self.deliver(
                step,
                vec![self.senders[&step["to_tag"].as_i64().unwrap()].clone()],
            ),
            ("send_to_role" | "broadcast", true) => {
                let holders = self
                    .all_holds()
                    .filter(|hold| in_group(hold) && hold[2] == role && hold[3] != agent);
                self.deliver(step, holders.map(|[.., holder]| holder).collect());
            }
            (op @ ("next_message" | "purge_mailbox"), _) if !step["expect"].is_null() => {
                let unread = self.unread.get_mut(&agent).unwrap();
                *unread -= 1;
                let purged = if op == "purge_mailbox" {
                    std::mem::take(unread)
                } else {
                    0
                };
                self.count("received", 1);
                self.count("lost", purged);
            }
            _ => {}
        }
    }

    fn all_holds(&self) -> impl Iterator<Item = [String; 4]> + use<> {
        let managers = self.managers.clone().into_iter();
        let managers =
            managers.map(|([community, group], agent)| [community, group, "manager".into(), agent]);
        self.holds.clone().into_iter().chain(managers)
    }

    fn release(&mut self, with_succession: bool, goes: impl Fn(&[String; 4]) -> bool) {
        let gone: Vec<_> = self.all_holds().filter(&goes).collect();
        self.holds.retain(|hold| !goes(hold));
        for [community, group, _, leaver] in gone.into_iter().filter(|hold| hold[2] == "manager") {
            let group = [community, group];
            self.managers.remove(&group);
            // The scripts never offer two heirs.
            let heir = self
                .holds
                .iter()
                .find(|hold| hold[..2] == group && hold[3] != leaver);
            self.managers.extend(
                heir.filter(|_| with_succession)
                    .map(|hold| (group, hold[3].clone())),
            );
        }
        let standing: BTreeSet<_> = self
            .all_holds()
            .map(|[community, group, ..]| [community, group])
            .collect();
        self.count("destroyed", (self.groups.len() - standing.len()) as u64);
        self.groups = standing;
    }

    fn deliver(&mut self, step: &Value, receivers: Vec<String>) {
        self.senders.insert(
            step["tag"].as_i64().unwrap(),
            step["agent"].as_str().unwrap().into(),
        );
        self.count("delivered", receivers.len() as u64);
        receivers
            .into_iter()
            .for_each(|receiver| *self.unread.entry(receiver).or_default() += 1);
    }
}

#[test]
fn all_scripts_pass_and_the_recording_has_the_counts_that_they_imply() {
    let folder = tempfile::tempdir().unwrap();
    let output = replay(SCRIPTS, folder.path());
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "150 passed, 0 failed\n"
    );
    assert!(output.status.success());

    let mut counts = BTreeMap::new();
    for script in SCRIPTS.lines() {
        let mut implied = Implied {
            counts,
            ..Implied::default()
        };
        let script: Value = serde_json::from_str(script).unwrap();
        script["steps"]
            .as_array()
            .unwrap()
            .iter()
            .for_each(|step| implied.step(step));
        counts = implied.counts;
    }
    let recording = Recording::open(folder.path().join("replay.agr")).unwrap();
    let summary = recording.view(Summary::default()).unwrap();
    let messages = summary.messages;
    assert!(summary.complete);
    assert_eq!(
        counts,
        BTreeMap::from([
            ("agents", summary.agents.total),
            ("created", summary.groups.created),
            ("destroyed", summary.groups.destroyed),
            ("accepted", summary.roles.accepted),
            ("rejected", summary.roles.rejected),
            (
                "delivered",
                messages.received + messages.lost + messages.pending
            ),
            ("received", messages.received),
            ("refused", messages.refused),
            ("lost", messages.lost),
        ])
    );
    assert_eq!(messages.sent, counts["delivered"] + counts["refused"]);
}

#[test]
fn a_mismatch_is_named_and_exits_with_1() {
    let mut scripts = SCRIPTS.lines();
    let wrong = scripts
        .next()
        .unwrap()
        .replacen("NOT_COMMUNITY", "NOT_GROUP", 1);
    let folder = tempfile::tempdir().unwrap();
    let output = replay(
        &format!("\u{feff}{wrong}\r\n\r\n{}\r\n", scripts.next().unwrap()),
        folder.path(),
    );
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.starts_with("public-000: step 10, "), "{printed}");
    assert!(
        printed.ends_with("expected \"NOT_GROUP\", got \"NOT_COMMUNITY\"\n1 passed, 1 failed\n"),
        "{printed}"
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_malformed_file_is_refused_with_its_line() {
    let scripts = format!(
        "{}\n{{\"id\": \"x\", \"steps\": [{{\"agent\": \"a1\", \"op\": \"fly\", \"expect\": 1}}]}}",
        SCRIPTS.lines().next().unwrap()
    );
    let output = replay(&scripts, tempfile::tempdir().unwrap().path());
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(
        complaint.contains("unknown variant `fly`") && complaint.contains("at line 2"),
        "{complaint}"
    );
    assert_eq!(output.status.code(), Some(2));
}
