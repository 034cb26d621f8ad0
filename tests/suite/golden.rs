//! A recording of each released format version must open, whole, for ever.

use agr_monitor::recording::Recording;
use agr_monitor::views::Messages;
use serde_json::json;

use crate::programs::root;

#[test]
fn format_1_opens_with_the_counts_that_its_monitor_saw_live() {
    let recording = Recording::open(root().join("tests/data/format-1.agr")).unwrap();
    assert!(recording.verify().unwrap().is_intact());

    let summary = json!(recording.summary().unwrap());
    let counts = [
        ("/records", 480),
        ("/agents/internal", 12),
        ("/agents/unknown", 4),
        ("/groups/destroyed", 5),
        ("/roles/accepted", 24),
        ("/roles/rejected", 2),
        ("/messages/received", 69),
        ("/messages/lost", 11),
        ("/requests/answered", 30),
        ("/requests/cancelled", 10),
        ("/time_outs/answered_late", 8),
        ("/time_outs/late_max_ns", 55_000_000),
    ];
    for (path, count) in counts {
        assert_eq!(summary.pointer(path), Some(&json!(count)), "{path}");
    }

    let row = json!(recording.view(Messages::default()).unwrap().rows().nth(17)).to_string();
    for part in [
        "Provider-2",
        "boat-provider",
        "Broker-2",
        "travel-providers",
        "price=182",
        "purged",
        "provider.rs",
    ] {
        assert!(row.contains(part), "{part} in {row}");
    }
}
