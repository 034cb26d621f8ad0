//! The span reference names all that a span can hold, and `#[pointcut]` takes all of it.

use agr_core::{Kind, Origin, Record, Refusal, Via};

const SPANS: &str = include_str!("../../../docs/spans.md");
const POINTCUT: &str = include_str!("../../../agr-macros/src/pointcut.rs");

fn fields() -> Vec<String> {
    let printed = format!("{:#?}", Record::new(Kind::Send));
    let names = printed
        .lines()
        .filter_map(|line| Some(line.trim().split_once(':')?.0.to_owned()));
    names.filter(|name| name != "kind").collect()
}

#[test]
fn the_reference_has_a_row_for_each_kind_and_field() {
    assert!(fields().len() > 20);
    for name in Kind::ALL.iter().map(ToString::to_string).chain(fields()) {
        assert!(SPANS.contains(&format!("\n| `{name}` |")), "{name}");
    }
}

#[test]
fn the_reference_names_each_word() {
    let refusals = Refusal::ALL.iter().map(|refusal| refusal.name());
    let words = refusals
        .chain(Via::ALL.iter().map(|via| via.name()))
        .chain(Origin::ALL.iter().map(|origin| origin.name()));
    for word in words {
        assert!(SPANS.contains(&format!("`{word}`")), "{word}");
    }
}

/// The macros cannot depend on this crate, so they have lists of their own.
#[test]
fn the_attribute_knows_each_kind_and_field() {
    let automatic = ["simulated_ns", "site", "function", "file", "line"];
    let fields = fields()
        .into_iter()
        .filter(|field| !automatic.contains(&field.as_str()));
    for name in Kind::ALL.iter().map(ToString::to_string).chain(fields) {
        assert!(POINTCUT.contains(&format!("\"{name}\"")), "{name}");
    }
}
