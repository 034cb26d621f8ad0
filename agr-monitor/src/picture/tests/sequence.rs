use std::collections::BTreeSet;

use agr_core::MessageId;

use super::*;
use crate::archive::Anchor;

const BY_AGENT: Subject = Subject::Sequence { by_role: false };

fn arrows(script: &Script, subject: Subject) -> Vec<Part> {
    parts(&Run::of(script).diagram(subject).svg(), "agr-message")
}

#[test]
fn each_arrow_says_what_happened_and_branches_come_from_the_primitive() {
    let said: Vec<_> = arrows(&market(), BY_AGENT)
        .into_iter()
        .map(|it| it.text.replace("0.000000s ", ""))
        .collect();
    assert_eq!(
        said,
        [
            "#1 Go",
            "AND #2 Call tea",
            "AND #2 Call tea timed out: answered late",
            "OR #2 Bid price: 4",
            // The broadcast collected neither a second reply nor a late one.
            "#2 Bid price: 3",
            "#2 Bid price: 2",
            "XOR #7 Ask",
            "#8 Note lost: purged",
            "#9 Spam refused: NOT_ROLE → :clerk",
            "#10 Spam refused: MAILBOX_FULL",
            "#11 Reminder",
            "#12 Offer pending",
        ]
    );
}

#[test]
fn a_reply_is_marked_or_though_its_request_is_above_the_window() {
    let run = Run::of(&market());
    let window = run
        .archive
        .window(&Filter::default(), Anchor::Position(3), 3)
        .unwrap();
    let earlier = earlier_requests(&run.archive, &window).unwrap();
    let branches = |earlier| -> Vec<_> {
        let sequence = Sequence::new(
            &window,
            &SequenceOptions {
                earlier,
                ..SequenceOptions::default()
            },
        );
        assert_eq!(sequence.header().width, sequence.body().width);
        assert_eq!(
            sequence.notes(),
            ["Messages 4 to 6 of 12. Left out: 9 messages."]
        );
        parts(&sequence.body(), "agr-message")
            .iter()
            .map(|it| it.get("branch") == Some("OR"))
            .collect()
    };
    assert_eq!(branches(&earlier), [true, false, false]);
    assert_eq!(branches(&[]), [false; 3]);
}

#[test]
fn no_two_marks_differ_only_in_colour() {
    let run = Run::of(&market());
    let window = run
        .archive
        .window(&Filter::default(), Anchor::Tail, 1)
        .unwrap();
    let legend = Sequence::new(&window, &SequenceOptions::default())
        .legend(900)
        .inline();
    let legend = roxmltree::Document::parse(&legend).unwrap();
    let shapes = |key: roxmltree::Node<'_, '_>| -> Vec<_> {
        let shape = |it: roxmltree::Node<'_, '_>| {
            format!(
                "{:?}",
                ["d", "fill", "height", "stroke-dasharray"].map(|name| it.attribute(name))
            )
        };
        key.children().map(shape).collect()
    };
    let marks = legend
        .root_element()
        .children()
        .filter(|key| key.children().any(|it| it.has_tag_name("path")));
    assert_eq!(marks.map(shapes).collect::<BTreeSet<_>>().len(), 11);
}

#[test]
fn lifelines_are_named_and_run_from_entry_to_exit() {
    let svg = Run::of(&market()).diagram(BY_AGENT).svg();
    let lifelines = parts(&svg, "agr-lifeline");
    let (heads, lines) = lifelines.split_at(6);
    let names: Vec<_> = heads.iter().map(|it| it.text.as_str()).collect();
    assert_eq!(
        names,
        [
            "host",
            "Buyer-1 :buyer",
            "Seller-1 :seller",
            "Seller-2 :seller",
            "«unknown» Stranger-1",
            "Idler-1"
        ]
    );
    assert_eq!(lines[4].text, "Stranger-1 panicked");
    let [_, top, bottom, ..] = numbers(&lines[4].paths[0])[..] else {
        panic!()
    };
    let heights: Vec<_> = parts(&svg, "agr-message")
        .iter()
        .map(|it| it.number("y").unwrap() as f64)
        .collect();
    let beside: Vec<_> = (1..)
        .zip(heights)
        .filter(|(_, y)| (top..bottom).contains(y))
        .map(|it| it.0)
        .collect();
    assert_eq!(beside, [7, 8, 9, 10]);
}

fn numbers(path: &str) -> Vec<f64> {
    path.split(|c: char| !c.is_ascii_digit() && c != '.')
        .filter_map(|it| it.parse().ok())
        .collect()
}

#[test]
fn the_arrows_are_the_rows_of_the_message_table_and_join_the_right_lifelines() {
    for seed in 0..12 {
        let agents = [3, 30, 300][seed as usize % 3];
        let script = crowd(agents, 90, seed);
        let table = script.view(crate::views::Messages::default());
        let diagram = Run::of(&script).diagram(BY_AGENT);
        let svg = diagram.svg();
        let (arrows, lifelines) = (parts(&svg, "agr-message"), parts(&svg, "agr-lifeline"));
        let x = |agent: u64| {
            let own = lifelines
                .iter()
                .find(|it| it.number("agent") == Some(agent));
            let shared = || lifelines.iter().find(|it| it.get("type") == Some("Client"));
            own.or_else(shared).unwrap().number("x").unwrap() as f64
        };
        assert_eq!(arrows.len(), table.rows().len());
        for (arrow, row) in arrows.iter().zip(table.rows()) {
            let (from, to) = (row.sender_id.0, row.receiver_id.unwrap().0);
            assert_eq!(arrow.number("message").map(MessageId), row.id);
            assert_eq!(
                (arrow.number("from"), arrow.number("to")),
                (Some(from), Some(to))
            );
            assert_eq!(
                arrow.text.contains("lost"),
                row.status.fate == crate::Fate::Lost
            );
            let line = numbers(arrow.paths[0].split(" Some").next().unwrap());
            assert!(
                line[0] == x(from) && (line[line.len() - 1] - x(to)).abs() <= 15.0,
                "seed {seed}: {arrow:?}"
            );
        }
        assert!(arrows.is_sorted_by_key(|it| it.number("y")));
        assert!(lifelines.len() <= 2 * 40);
        assert_eq!(
            diagram
                .notes()
                .iter()
                .any(|it| it.contains("share lifelines")),
            agents == 300
        );
    }
}

#[test]
fn by_role_merges_only_copies_that_fared_alike() {
    let mut script = Script::default();
    for to in 2..=6 {
        script
            .send(1, to, to)
            .conversation(2)
            .via(Via::Broadcast)
            .role("chair")
            .peer_role("member");
    }
    for to in 2..=5 {
        script.receive(to, to);
    }
    let arrows = arrows(&script, Subject::Sequence { by_role: true });
    let merged: Vec<_> = arrows
        .iter()
        .map(|it| (it.number("count"), it.get("fate").unwrap()))
        .collect();
    assert_eq!(merged, [(Some(4), "received"), (None, "pending")]);
}

#[test]
fn long_text_does_not_widen_the_picture() {
    let width = |text: &str| {
        let mut script = Script::default();
        script.launch(1, "Odd").text(text);
        join(&mut script, 1, text, text);
        script.send(1, 1, 1).label(text).text(text);
        let svg = Run::of(&script).diagram(BY_AGENT).svg();
        assert!(svg.inline().len() < 20_000);
        svg.width
    };
    for letter in ["W", "旅", "\u{fdfd}", "\x1b", "\u{301}", "ש"] {
        assert!(width(&letter.repeat(3000)) <= 700, "{letter}");
    }
}
