//! What a later release may add without a new version.

use super::damage::rewrite;
use super::*;

fn entry(kind: Kind) -> Item {
    Item::Entry(Owned::new(&Arc::new(shape(kind))))
}

#[test]
fn unknown_frames_are_skipped_and_stay_in_the_chain() {
    let items = [entry(Kind::Launch)];
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes).unwrap();
    writer.append(77, 0, b"a checkpoint").unwrap();
    writer.block(encode([&items[..]]).remove(0)).unwrap();
    writer.seal().unwrap();
    let (replayed, integrity) = read(&bytes).unwrap();
    assert_eq!(replayed, [entry(Kind::Launch), SEALED]);
    assert!(integrity.is_intact());
}

#[test]
fn unknown_sections_are_skipped_and_unknown_kinds_become_gaps() {
    let mut parts = frames(&record([&[
        entry(Kind::Launch),
        entry(Kind::Shutdown),
        entry(Kind::Exit),
    ][..]]));
    parts[1] = rewrite(&parts[1], |_, payload| {
        let at = payload
            .windows(8)
            .position(|word| word == b"shutdown")
            .unwrap();
        payload[at..][..8].copy_from_slice(b"migrated");
        payload.extend([99, 2, 2, b'h', b'i']);
    });
    let (replayed, integrity) = read(&parts[..2].concat()).unwrap();
    assert_eq!(replayed, [entry(Kind::Launch), gap(1), entry(Kind::Exit)]);
    assert_eq!(
        findings(&integrity)[0],
        "block 1 needs a newer agr (records not understood: 1)"
    );
}
