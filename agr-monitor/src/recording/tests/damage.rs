//! Damage is named, costs only what it touches, and never passes for data.

use std::cell::Cell;
use std::io;

use super::*;
use crate::recording::frame::{HEAD_BYTES, Head};
use crate::recording::{ErrorKind, Problem};

/// The entries of each block, three to a block, and the frames of their recording.
fn sample(blocks: usize) -> (Vec<Vec<Item>>, Vec<Vec<u8>>) {
    let items: Vec<_> = traffic::traffic(3, 1)
        .take(3 * blocks)
        .map(Item::Entry)
        .collect();
    (
        items.chunks(3).map(Vec::from).collect(),
        frames(&record(items.chunks(3))),
    )
}

/// Changes a frame's payload and gives it a hash to match.
pub(super) fn rewrite(frame: &[u8], change: impl FnOnce(&mut Head, &mut Vec<u8>)) -> Vec<u8> {
    let mut head = Head::parse(frame.first_chunk().unwrap()).unwrap();
    let mut payload = frame[HEAD_BYTES..][..head.payload_bytes as usize].to_vec();
    change(&mut head, &mut payload);
    head.payload_bytes = payload.len() as u32;
    let mut rewritten = Vec::new();
    head.wrap(&payload, &mut rewritten);
    rewritten
}

#[test]
fn a_cut_at_any_byte_leaves_every_whole_block() {
    let (blocks, parts) = sample(2);
    let bytes = parts.concat();
    let ends: Vec<_> = (1..=parts.len())
        .map(|count| parts[..count].concat().len())
        .collect();
    for length in 1..bytes.len() {
        let result = read(&bytes[..length]);
        let whole = ends.iter().filter(|&&end| end <= length).count();
        if whole == 0 {
            assert!(matches!(result.unwrap_err().kind(), ErrorKind::CutInHeader));
            continue;
        }
        let (items, integrity) = result.unwrap();
        assert_eq!(items, blocks[..whole - 1].concat());
        let problems: Vec<_> = integrity
            .findings
            .iter()
            .map(|found| (found.block as usize, found.problem))
            .collect();
        let expected = [(whole, Problem::Cut), (whole - 1, Problem::NoSeal)];
        assert_eq!(problems, expected[usize::from(ends.contains(&length))..]);
    }
}

#[test]
fn a_change_to_any_byte_costs_its_frame_alone() {
    let (blocks, parts) = sample(2);
    let expected = [
        (
            [&blocks[0][..], &blocks[1], &[SEALED]].concat(),
            "the header was changed",
        ),
        (
            [&[gap(3)][..], &blocks[1], &[SEALED]].concat(),
            "block 1 was changed",
        ),
        (
            [&blocks[0][..], &[gap(3), SEALED]].concat(),
            "block 2 was changed",
        ),
        (
            [&blocks[0][..], &blocks[1], &[gap(0)]].concat(),
            "block 3 was changed",
        ),
    ];
    for (number, (items, finding)) in expected.into_iter().enumerate() {
        for at in 0..parts[number].len() {
            let mut parts = parts.clone();
            parts[number][at] ^= 1 << (at % 8);
            match read(&parts.concat()) {
                Ok((replayed, integrity)) => {
                    assert_eq!(replayed, items, "byte {at} of frame {number}");
                    assert_eq!(findings(&integrity)[0], finding);
                    assert_eq!(integrity.findings.len(), 1 + usize::from(number == 3));
                }
                Err(error) => {
                    assert!(number == 0 && at < 12);
                    assert!(matches!(
                        error.kind(),
                        ErrorKind::Foreign | ErrorKind::NewerVersion(_)
                    ));
                }
            }
        }
    }
}

#[test]
fn moved_removed_and_repeated_blocks_are_named() {
    let (blocks, parts) = sample(5);
    // The frames in the file; the blocks replayed, with minus the records of each gap; the findings.
    let cases: [(&[usize], &[i64], &[&str]); 9] = [
        (
            &[1, 3, 4, 5, 6],
            &[1, -3, 3, 4, 5],
            &["block 2 was removed"],
        ),
        (&[4, 5, 6], &[-9, 4, 5], &["blocks 1 to 3 were removed"]),
        (
            &[1, 2, 3, 4, 6],
            &[1, 2, 3, 4, -3],
            &["block 5 was removed"],
        ),
        (
            &[1, 3, 2, 4, 5, 6],
            &[1, 2, -3, 4, 5],
            &["block 3 was reordered"],
        ),
        (
            &[5, 1, 2, 3, 4, 6],
            &[1, 2, 3, 4, -3],
            &["block 5 was reordered"],
        ),
        (
            &[4, 2, 3, 1, 5, 6],
            &[-3, 2, 3, -3, 5],
            &["block 4 was reordered", "block 1 was reordered"],
        ),
        (
            &[1, 2, 2, 3, 4, 5, 6],
            &[1, 2, 3, 4, 5],
            &["block 2 was duplicated"],
        ),
        (
            &[1, 4, 2, 3, 4, 5, 6],
            &[1, 2, 3, 4, 5],
            &["block 4 was duplicated"],
        ),
        (
            &[1, 3, 4, 5, 6, 2],
            &[1, -3, 3, 4, 5],
            &["block 2 was reordered", "bytes follow the seal (block 6)"],
        ),
    ];
    for (order, replayed, expected) in cases {
        let bytes: Vec<_> = [0]
            .iter()
            .chain(order)
            .flat_map(|&number| parts[number].clone())
            .collect();
        let (items, integrity) = read(&bytes).unwrap();
        let replayed = replayed.iter().flat_map(|&number| match number {
            ..0 => vec![gap(number.unsigned_abs())],
            _ => blocks[number as usize - 1].clone(),
        });
        assert_eq!(
            items,
            replayed.chain([SEALED]).collect::<Vec<_>>(),
            "{order:?}"
        );
        assert_eq!(findings(&integrity), expected, "{order:?}");
    }
}

#[test]
fn any_shuffle_is_found_out_and_replays_in_order() {
    let (blocks, parts) = sample(5);
    let written = blocks.concat();
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let mut shuffled = parts.clone();
        for _ in 0..rng.u8(1..4) {
            let frame = shuffled.remove(rng.usize(1..shuffled.len()));
            for _ in 0..rng.u8(..3) {
                shuffled.insert(rng.usize(1..=shuffled.len()), frame.clone());
            }
        }
        let (items, integrity) = read(&shuffled.concat()).unwrap();
        assert_eq!(integrity.is_intact(), shuffled == parts);
        // Nothing is passed over without a gap, and nothing comes twice.
        let mut rest = written.iter().chain([&SEALED]);
        let mut after_gap = false;
        for item in &items {
            let is_gap = matches!(item, Item::Notice(Notice::Gap { .. }));
            if !is_gap {
                let skipped = rest.position(|next| next == item).unwrap();
                assert_eq!(skipped > 0, after_gap);
            }
            after_gap = is_gap;
        }
    }
}

#[test]
fn a_block_with_a_new_hash_or_from_another_run_is_not_replayed() {
    let (blocks, mut parts) = sample(3);
    let forged = rewrite(&parts[2], |_, payload| *payload.last_mut().unwrap() ^= 2);
    for impostor in [forged, sample(3).1.remove(2)] {
        parts[2] = impostor;
        let (items, integrity) = read(&parts.concat()).unwrap();
        assert_eq!(
            items,
            [&blocks[0][..], &[gap(3)], &blocks[2], &[SEALED]].concat()
        );
        assert_eq!(findings(&integrity), ["block 2 was changed"]);
    }
}

#[test]
fn nonsense_under_a_good_hash_never_panics() {
    let parts = frames(&record([&round_trip::awkward(5, 12)[..]]));
    let mut rng = fastrand::Rng::with_seed(9);
    let mut refused = 0;
    for _ in 0..1_500 {
        let block = rewrite(&parts[1], |head, payload| {
            let at = rng.usize(..payload.len());
            match rng.u8(..12) {
                0 => head.records = rng.u32(..) >> rng.u32(..32),
                1 => payload.truncate(at),
                2 => drop(payload.splice(at..at, [0xff; 9])),
                _ => payload[at] = rng.u8(..) >> rng.u8(..8),
            }
        });
        let (items, integrity) = read(&[&parts[0][..], &block].concat()).unwrap();
        if integrity.findings[0].problem == Problem::Malformed {
            assert!(matches!(items[..], [Item::Notice(Notice::Gap { .. })]));
            refused += 1;
        }
    }
    assert!(refused > 300, "{refused}");
}

/// Takes a few bytes at a time, while it has room.
struct Disk<'a> {
    bytes: &'a mut Vec<u8>,
    room: &'a Cell<usize>,
}

impl Write for Disk<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(self.room.get()).min(100);
        if taken == 0 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.room.set(self.room.get() - taken);
        self.bytes.write(&bytes[..taken])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_write_that_fails_at_any_byte_spoils_no_later_block() {
    let (blocks, parts) = sample(2);
    for written in 0..parts[1].len() {
        let (mut bytes, room) = (Vec::new(), Cell::new(usize::MAX));
        let mut writer = Writer::new(Disk {
            bytes: &mut bytes,
            room: &room,
        })
        .unwrap();
        let mut raw = encode(blocks.iter().map(Vec::as_slice));
        room.set(written);
        writer.block(raw.remove(0)).unwrap_err();
        room.set(usize::MAX);
        writer.gap(3).unwrap();
        writer.block(raw.remove(0)).unwrap();
        writer.seal().unwrap();
        let (items, integrity) = read(&bytes).unwrap();
        assert_eq!(items, [&[gap(3)][..], &blocks[1], &[SEALED]].concat());
        let expected = [
            "stray bytes come before block 1",
            "block 1 notes a gap (records dropped: 3)",
        ];
        assert_eq!(findings(&integrity), expected[usize::from(written == 0)..]);
    }
}

#[test]
fn a_file_that_is_no_recording_gets_its_own_error() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run.agr");
    let check = |message: &str| {
        let error = Recording::open(&path).unwrap_err();
        assert_eq!(error.to_string(), format!("{}: {message}", path.display()));
    };
    check("no such file");
    let cases: [(&[u8], _); 4] = [
        (b"", "the file is empty"),
        (b"{}", "not an agr recording"),
        (b"\x89AGR", "the recording is cut short inside its header"),
        (
            b"\x89AGR\r\n\x1a\n\x02\0\0\0",
            "the recording has format version 2, newer than this agr reads (1); upgrade agr",
        ),
    ];
    for (bytes, message) in cases {
        std::fs::write(&path, bytes).unwrap();
        check(message);
    }
    std::fs::remove_file(&path).unwrap();
    std::fs::create_dir(&path).unwrap();
    check("is a directory, not a recording");
}

#[test]
fn the_report_serialises_flat() {
    let (_, mut parts) = sample(2);
    parts.remove(1);
    let seal = parts.last().unwrap();
    let expected = serde_json::json!({
        "blocks": 1,
        "records": 3,
        "head_hash": blake3::hash(&seal[..seal.len() - 33]).to_string(),
        "sealed": true,
        "findings": [{"block": 1, "last_block": 1, "offset": parts[0].len(), "problem": "removed"}],
    });
    let integrity = Recording::open(file(&parts.concat()))
        .unwrap()
        .verify()
        .unwrap();
    assert_eq!(serde_json::to_value(integrity).unwrap(), expected);
}
