mod bazaar;
mod plain;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;

use agr_core::{AgentId, Kind, Refusal};

use super::store::TableLimits;
use super::*;
use crate::recording::Problem;
use crate::society::script::Script;
use crate::views::GraphBy;
use plain::Plain;

/// So small that a short run is spilled, patched and packed again.
const TINY: Limits = Limits {
    table: TableLimits {
        chunk_rows: 40,
        drafts: 1,
        chunks: 1_000,
        patches: 12,
        glossary_items: 24,
    },
    ..Limits::DEFAULT
};

fn open(path: &Path, limits: Limits) -> Archive {
    Archive::open_with(path, limits, indexer::IDLE).unwrap()
}

fn recorded(seed: u64) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.agr");
    bazaar::record(seed, &path, || {});
    (folder, path)
}

#[test]
fn every_query_equals_the_plain_fold() {
    let mut seen = BTreeSet::new();
    for seed in 0..2 {
        let (folder, path) = recorded(seed);
        let archive = open(&path, if seed == 0 { Limits::DEFAULT } else { TINY });
        Plain::new(&archive).check_all();
        let progress = archive.progress();
        assert!(progress.sealed && progress.damage.is_empty() && progress.fraction == 1.0);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        let query = EventQuery {
            limit: ROW_LIMIT,
            ..EventQuery::default()
        };
        seen.extend(
            archive
                .events(&query)
                .unwrap()
                .lines
                .iter()
                .map(|it| it.what.name()),
        );
    }
    for what in [
        "late_reply",
        "made_manager",
        "lost_role",
        "discard",
        "give_up",
        "publish",
    ] {
        assert!(seen.contains(what), "no society had a {what}");
    }
}

#[test]
fn a_live_run_is_followed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut archive, mut flushes) = (folder.path().join("run.agr"), None, 0);
    bazaar::record(5, &path, || {
        let plain = Plain::new(archive.get_or_insert_with(|| open(&path, TINY)));
        flushes += 1;
        if flushes % 8 == 2 {
            plain.check_all();
        }
    });
    Plain::new(&archive.unwrap()).check_all();
}

#[test]
fn a_file_that_grows_by_pieces_of_blocks_is_followed_past_damage() {
    for (seed, is_damaged) in [(6, false), (7, true)] {
        let (folder, whole) = recorded(seed);
        let (mut bytes, path) = (fs::read(whole).unwrap(), folder.path().join("copy.agr"));
        let length = bytes.len();
        bytes[length / 3] ^= u8::from(is_damaged);
        let mut file = File::create(&path).unwrap();
        file.write_all(&bytes[..length / 8]).unwrap();
        let archive = open(&path, TINY);
        for (number, piece) in bytes[length / 8..].chunks(length / 30).enumerate() {
            file.write_all(piece).unwrap();
            assert_eq!(archive.wait(Duration::MAX).failure, None);
            if number == 18 {
                Plain::new(&open(&path, TINY)).check_all();
            }
        }
        let (followed, fresh) = (archive.progress(), open(&path, TINY));
        Plain::new(if is_damaged { &fresh } else { &archive }).check_all();
        // Damage that was met at the end of the file is a gap of unknown size.
        let records = followed.gaps.records;
        assert!([0, fresh.progress().gaps.records].contains(&records));
        let mut expected = fresh.progress();
        expected.gaps.records = records;
        assert_eq!(followed, expected);
        let problems: Vec<_> = followed.damage.iter().map(|it| it.problem).collect();
        assert_eq!(problems, [Problem::Changed][..usize::from(is_damaged)]);
        let query = MessageQuery {
            paging: Paging::first(ROW_LIMIT),
            ..Default::default()
        };
        assert_eq!(
            archive.messages(&query).unwrap(),
            fresh.messages(&query).unwrap()
        );
    }
}

#[test]
fn it_rests_while_nobody_asks_and_says_when_the_file_shrinks() {
    let (_folder, path) = recorded(9);
    let bytes = fs::read(&path).unwrap();
    let file = File::options().append(true).open(&path).unwrap();
    file.set_len(bytes.len() as u64 / 2).unwrap();
    let archive = Archive::open_with(&path, TINY, Duration::from_millis(20)).unwrap();
    let before = archive.wait(Duration::MAX).records;
    while !archive.indexer.is_resting() {
        std::thread::sleep(Duration::from_millis(5));
    }
    (&file)
        .write_all(&bytes[bytes.len() / 2..bytes.len() - 1])
        .unwrap();
    let progress = archive.wait(Duration::MAX);
    assert!(progress.records > before && !progress.sealed);

    file.set_len(100).unwrap();
    let failure = archive.wait(Duration::MAX).failure.unwrap();
    assert!(failure.ends_with("it has shrunk since it was opened"));
    let error = archive.events(&EventQuery::default()).unwrap_err();
    assert!(error.to_string().contains("it has changed at byte"));
}

#[test]
fn a_long_run_forgets_its_start_and_keeps_its_totals() {
    let mut run = Script::default();
    for id in 1..=2_000 {
        let group = format!("contract-{id}");
        run.launch(id, "Clerk");
        run.add(Kind::CreateGroup, id).group("c", &group);
        run.add(Kind::RequestRole, id)
            .group("c", &group)
            .role("buyer")
            .outcome(Refusal::AccessDenied);
        run.send(id, id, id).group("c", &group);
        run.receive(id, id);
        run.add(Kind::Exit, id);
    }
    let (_, path) = run.record();
    let table = TableLimits {
        chunks: 10,
        ..TINY.table
    };
    let archive = open(
        &path,
        Limits {
            table,
            departed_agents: 50,
            gone_groups: 50,
            blocks: 5,
        },
    );
    let forgotten = archive.wait(Duration::MAX).forgotten;
    let messages = archive.messages(&MessageQuery::default()).unwrap();
    let agents = archive.agents(&AgentQuery::default()).total;
    let groups = archive.role_statistics(&GroupQuery::default()).total;
    assert!(messages.total <= 12 * 40 && agents <= 60 && groups <= 100);
    let totals = [
        messages.total + forgotten.messages,
        agents + forgotten.agents,
        groups + forgotten.groups,
    ];
    assert_eq!(totals, [2_000; 3]);
    assert_eq!(
        messages.rows[0].sender,
        *format!("agent#{}", forgotten.messages + 1)
    );
    assert_eq!(archive.agent(AgentId(1), None).unwrap(), None);
    let query = EventQuery {
        limit: ROW_LIMIT,
        ..EventQuery::default()
    };
    assert_eq!(archive.events(&query).unwrap().lines.len(), 5 * 200);

    let query = GroupQuery {
        roll_up: true,
        ..GroupQuery::default()
    };
    let [row] = &archive.role_statistics(&query).rows[..] else {
        panic!("expected one pattern")
    };
    let counts = [
        row.groups,
        row.created,
        row.destroyed,
        row.roles["buyer"].rejected,
    ];
    assert_eq!((row.name.as_str(), counts), ("contract-*", [2_000; 4]));
}

#[test]
fn a_graph_with_too_many_edges_to_weigh_says_so() {
    let mut run = Script::default();
    for id in 1..=3_000 {
        run.send(1, if id % 3 == 0 { 2 } else { id + 2 }, id);
    }
    let (_, path) = run.record();
    let archive = open(&path, TINY);
    archive.wait(Duration::MAX);
    let network = archive
        .graph(&Filter::default(), GraphBy::Agent, 1)
        .unwrap();
    assert_eq!(
        (network.edges[0].messages.sent, network.messages_left_out),
        (1_000, 2_000)
    );
    assert!(!network.is_exact && (1..=2_000).contains(&network.edges_left_out));
}
