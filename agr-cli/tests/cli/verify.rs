//! `agr verify` on files altered by hand, going by docs/recording-format.md alone.

use crate::harness::File;
use crate::shop::shop;

/// The preamble, the header, each block and the seal: block N is part N + 1.
fn parts(bytes: &[u8]) -> Vec<Vec<u8>> {
    let frames = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"\xffagr\xfefrm"));
    let cuts: Vec<_> = [0].into_iter().chain(frames).chain([bytes.len()]).collect();
    cuts.windows(2)
        .map(|cut| bytes[cut[0]..cut[1]].to_vec())
        .collect()
}

fn verify_after(alter: impl FnOnce(&mut Vec<Vec<u8>>)) -> String {
    let mut parts = parts(&shop().bytes());
    alter(&mut parts);
    let file = File::holding(&parts.concat());
    let ran = file.run("verify");
    assert_eq!(
        (ran.status, file.run("verify --json").status),
        (Some(1), Some(1)),
        "{ran:?}"
    );
    assert!(file.run("summary").err.starts_with("warning: "));
    ran.out
}

#[test]
fn an_untouched_file_is_intact() {
    let shop = shop();
    let report = shop.json("verify");
    assert_eq!(report["records"], shop.json("summary")["records"]);
    let text = shop.text("verify");
    assert!(
        text.starts_with("intact") && text.contains(report["head_hash"].as_str().unwrap()),
        "{text}"
    );
}

#[test]
fn a_changed_block_is_named() {
    let report = verify_after(|parts| parts[3][100] ^= 1);
    assert!(
        report.starts_with("altered") && report.contains("block 2 was changed"),
        "{report}"
    );
}

#[test]
fn a_removed_block_is_named() {
    let report = verify_after(|parts| drop(parts.remove(3)));
    assert!(report.contains("block 2 was removed"), "{report}");
}

#[test]
fn a_reordered_block_is_named() {
    let report = verify_after(|parts| parts.swap(3, 4));
    assert!(
        report.contains("block 2 was reordered") || report.contains("block 3 was reordered"),
        "{report}"
    );
}

#[test]
fn a_file_without_its_seal_is_incomplete() {
    let report = verify_after(|parts| drop(parts.pop()));
    assert!(
        report.starts_with("incomplete") && report.contains("no seal"),
        "{report}"
    );
}
