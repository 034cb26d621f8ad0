//! What is written is what is read.

use std::time::SystemTime;

use agr_core::{Family, Group, KernelId, Name, Origin, Outcome, Refusal, Via};
use fastrand::Rng;

use super::*;

const NAMES: [&str; 6] = ["", "a", "send", "naïve\0\n<b>", "🦀 𝔘", "src/main.rs"];

fn number(rng: &mut Rng) -> u64 {
    match rng.u8(..6) {
        0 => 0,
        1 => rng.u64(..8),
        2 => u64::MAX - rng.u64(..3),
        // These share a slot of the model's tables.
        3 => rng.u64(..4) << 14,
        4 => 1 << rng.u32(..64),
        _ => rng.u64(..) >> rng.u32(..64),
    }
}

fn maybe<T>(rng: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    rng.bool().then(|| make(rng))
}

fn name(rng: &mut Rng) -> Name {
    rng.choice(NAMES).unwrap().into()
}

fn any_shape(rng: &mut Rng) -> Arc<Shape> {
    let refused = Outcome::Refused(*rng.choice(Refusal::ALL).unwrap());
    let kind = *rng.choice(Kind::ALL).unwrap();
    Arc::new(Shape {
        kind: rng.choice([kind, kind, Kind::Send, Kind::Receive]).unwrap(),
        outcome: rng
            .choice([Outcome::Ok, Outcome::Begun, Outcome::TimedOut, refused])
            .unwrap(),
        via: maybe(rng, |rng| *rng.choice(Via::ALL).unwrap()),
        origin: maybe(rng, |rng| *rng.choice(Origin::ALL).unwrap()),
        kernel: KernelId(number(rng)),
        label: maybe(rng, name),
        role: maybe(rng, name),
        peer_role: maybe(rng, name),
        site: maybe(rng, |rng| number(rng).max(1)),
        function: maybe(rng, name),
        file: maybe(rng, name),
        line: maybe(rng, |rng| number(rng) as u32),
    })
}

/// Entries and notices with every awkward value.
pub(super) fn awkward(seed: u64, count: usize) -> Vec<Item> {
    let rng = &mut Rng::with_seed(seed);
    let shapes: Vec<_> = (0..1 + count / 8).map(|_| any_shape(rng)).collect();
    let mut item = || match rng.u8(..40) {
        0 => Item::Notice(Notice::NotWoven(*rng.choice(Family::ALL).unwrap())),
        1 => Item::Notice(Notice::EventsUnseen),
        _ => Item::Entry(Owned {
            real_ns: number(rng) / 10 * 10,
            simulated_ns: maybe(rng, number),
            agent: number(rng),
            peer: number(rng),
            message: number(rng),
            conversation: number(rng),
            answers: number(rng),
            cause: number(rng),
            timeout_ms: maybe(rng, |rng| number(rng) as u32),
            shape: rng.choice(&shapes).unwrap().clone(),
            place: maybe(rng, |rng| {
                Arc::new(match maybe(rng, name) {
                    Some(group) => Place::Group(Group::named(name(rng), group)),
                    None => Place::Community(name(rng)),
                })
            }),
            text: maybe(rng, |rng| name(rng).repeat(rng.usize(..3))),
        }),
    };
    (0..count).map(|_| item()).collect()
}

#[test]
fn awkward_values_come_back() {
    // The last has so many forms that their indices take three bytes, and blocks fill up.
    for (seed, count) in (0..60)
        .map(|seed| (seed, seed as usize * 3))
        .chain([(60, 40_000)])
    {
        let mut items = awkward(seed, count);
        let bytes = record(items.chunks(1 + count * (1 + seed as usize % 3) / 2));
        let (replayed, integrity) = read(&bytes).unwrap();
        let entries = items
            .iter()
            .filter(|item| matches!(item, Item::Entry(_)))
            .count();
        items.push(SEALED);
        assert!(replayed == items, "seed {seed}");
        assert!(integrity.is_intact() && integrity.sealed);
        assert_eq!(integrity.records, entries as u64);
    }
}

#[test]
fn a_dropped_block_leaves_a_gap_and_spoils_no_other() {
    let entries: Vec<_> = traffic::traffic(5, 1).take(30).map(Item::Entry).collect();
    let middle = [&entries[10..20], &[gap(5)]].concat();
    let [first, dropped, last] = encode([&entries[..10], &middle, &entries[20..]])
        .try_into()
        .ok()
        .unwrap();
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes).unwrap();
    writer.block(first).unwrap();
    writer.gap(dropped.records()).unwrap();
    writer.block(last).unwrap();
    writer.seal().unwrap();
    let (items, integrity) = read(&bytes).unwrap();
    assert_eq!(
        items,
        [&entries[..10], &[gap(15)], &entries[20..], &[SEALED]].concat()
    );
    assert_eq!(
        findings(&integrity),
        ["block 2 notes a gap (records dropped: 15)"]
    );
}

#[test]
fn huge_names_are_cut_and_stay_distinct() {
    let long = "é".repeat(9_000);
    let entry = |number| {
        let name = Name::from(format!("{long}{number}"));
        let shape = Arc::new(Shape {
            label: Some(name.clone()),
            ..shape(Kind::Send)
        });
        Item::Entry(Owned {
            text: Some(name.to_string()),
            place: Some(Arc::new(Place::Community(name))),
            ..Owned::new(&shape)
        })
    };
    // More than one block may hold.
    let items: Vec<_> = (0..600).map(entry).collect();
    let (replayed, integrity) = read(&record([&items[..]])).unwrap();
    assert!(integrity.is_intact());
    let labels = replayed.iter().filter_map(|item| match item {
        Item::Entry(entry) => entry.shape.label.clone(),
        Item::Notice(_) => None,
    });
    let labels: std::collections::HashSet<_> = labels.collect();
    assert_eq!(labels.len(), 600);
    assert!(
        labels
            .iter()
            .all(|label| label.len() <= 16_384 && label.contains("é…"))
    );
}

#[test]
fn a_block_filled_past_the_limits_is_refused_by_the_writer() {
    let mut encoder = Encoder::default();
    (0..70_000).for_each(|_| encoder.notice(Notice::EventsUnseen));
    let error = Writer::new(Vec::new())
        .unwrap()
        .block(encoder.take())
        .unwrap_err();
    assert_eq!(error.to_string(), "the block is over the format's limits");
}

#[test]
fn the_header_describes_the_run() {
    let before = SystemTime::now();
    let [one, other] = [(); 2].map(|()| {
        Recording::open(file(&record([])))
            .unwrap()
            .header()
            .unwrap()
            .clone()
    });
    assert!((before..=SystemTime::now()).contains(&one.started()));
    assert!(one.program.starts_with("agr_monitor"));
    assert_eq!(one.run_id.len(), 32);
    assert_ne!(one.run_id, other.run_id);
}

#[test]
fn a_growing_file_is_read_as_it_was_when_opened() {
    let items = awkward(1, 20);
    let parts = frames(&record(items.chunks(10)));
    let mut file = file(&parts[..2].concat());
    let recording = Recording::open(&file).unwrap();
    file.write_all(&parts[2..].concat()).unwrap();
    let mut replayed = Vec::new();
    assert!(!recording.replay(&mut replayed).unwrap().sealed);
    assert_eq!(replayed, items[..10]);
    assert!(
        Recording::open(&file)
            .unwrap()
            .verify()
            .unwrap()
            .is_intact()
    );
}

#[test]
fn the_index_points_at_blocks_and_stays_small() {
    let entries: Vec<_> = traffic::traffic(5, 1).take(4_200).collect();
    let items: Vec<_> = entries.iter().cloned().map(Item::Entry).collect();
    let bytes = record(items.chunks(1));
    let (rest, length) = bytes[..bytes.len() - 33].split_last_chunk().unwrap();
    let json = &rest[rest.len() - u32::from_le_bytes(*length) as usize..];
    let seal: HashMap<String, Vec<[usize; 4]>> = serde_json::from_slice(json).unwrap();
    assert_eq!(seal["index"].len(), 2_100);
    for &[number, offset, records_before, first_ns] in &seal["index"] {
        assert_eq!(bytes[offset..][..8], SYNC);
        assert_eq!(bytes[offset + 20..][..8], (number as u64).to_le_bytes());
        assert_eq!(
            (records_before, first_ns as u64),
            (number - 1, entries[number - 1].real_ns)
        );
    }
}
