use agr_core::AgentId;

use super::*;
use crate::archive::{GroupQuery, Network, Rates};
use crate::views::{GraphBy, Verdicts};

#[test]
fn the_graph_has_each_edge_with_its_figures_or_says_what_it_left_out() {
    let svg = Run::of(&market())
        .diagram(Subject::Graph(GraphBy::Agent))
        .svg();
    let edges = parts(&svg, "agr-edge");
    assert_eq!(
        edges.iter().filter_map(|it| it.number("sent")).sum::<u64>(),
        12
    );
    let edge = edges
        .iter()
        .find(|it| (it.get("from"), it.get("to")) == (Some("Buyer-1"), Some("Seller-1")));
    assert_eq!(edge.unwrap().text, "2 sent · reply 50ns Call, Note 1 lost");
    assert_eq!(parts(&svg, "agr-node").len(), 6);

    let large = Run::of(&crowd(300, 600, 1)).diagram(Subject::Graph(GraphBy::Agent));
    assert_eq!(parts(&large.svg(), "agr-edge").len(), 40);
    assert!(large.has_more() && large.svg().inline().contains("Left out"));
}

#[test]
fn bars_and_pie_give_the_counts_and_reasons() {
    let mut script = market();
    script
        .add(Kind::RequestRole, 5)
        .group("town", "market")
        .role("seller")
        .outcome(Refusal::AccessDenied);
    let groups = Run::of(&script)
        .archive
        .role_statistics(&GroupQuery::default());
    let bars = parts(&role_bars(&groups, 600), "agr-datum");
    assert_eq!(
        bars[0].text,
        "town/market 4 requests 3 accepted · 1 ACCESS_DENIED"
    );
    let slices = parts(&role_pie(&groups.rows[0].verdicts), "agr-datum");
    let texts: Vec<_> = slices.iter().map(|it| it.text.as_str()).collect();
    assert_eq!(texts, ["3 accepted (75%)", "1 ACCESS_DENIED (25%)"]);
}

#[test]
fn rates_are_per_second() {
    let mut script = Script::default();
    for id in 0..1000 {
        script.send(1, 2, id + 1).at(id * 2_500_000);
    }
    let rates = Run::of(&script).archive.rates(None, None, 30);
    let chart = rate_chart(&rates, Measure::Messages, 600);
    assert_eq!(parts(&chart, "agr-datum").len(), rates.buckets.len());
    assert!(chart.inline().contains(">400<") && !chart.inline().contains(">500<"));
}

#[test]
fn the_strip_has_a_bar_for_each_role_and_one_row_for_a_family() {
    let mut script = market();
    for sale in 0..30 {
        join(&mut script, 2, &format!("sale-{sale}"), "seller");
    }
    let page = Run::of(&script)
        .archive
        .agent(AgentId(2), None)
        .unwrap()
        .unwrap();
    let strip = role_strip(&page, 2000, None, 600);
    assert_eq!(parts(&strip, "agr-datum").len(), 1 + 2 * 30);
    assert!(strip.height < 150 && strip.inline().contains("town/sale-*"));
}

#[test]
fn a_run_keeps_its_colours_and_a_family_has_one() {
    let mut script = market();
    for name in ["team-1", "team-2", "sale-1", "sale-2", "sale-3", "sale-4"] {
        join(&mut script, 2, name, "member");
    }
    let keys = Palette::of_run(&Run::of(&script).archive).keys(|it| it != style::LINE);
    let names: Vec<_> = keys.iter().map(|it| it.meaning.as_str()).collect();
    assert_eq!(
        names,
        ["town/market", "town/sale-*", "town/team-1", "town/team-2"]
    );
}

#[test]
fn nothing_makes_an_empty_picture() {
    for svg in [
        rate_chart(&Rates::default(), Measure::Failures, 0),
        role_pie(&Verdicts::default()),
        conversation_graph(&Network::default()),
    ] {
        assert!(parts(&svg, "agr-datum").is_empty());
    }
}
