//! The smallest pieces of a page.

use agr_core::Family;
use maud::{Markup, PreEscaped, html};

use super::scene::Scene;
use crate::picture::Svg;
pub use crate::picture::text::{counted, number};
use crate::render;
use crate::views::Filter;

/// Users' text. Maud escapes markup; `bdi` keeps right-to-left letters from reordering their neighbours.
pub fn text(text: &str) -> Markup {
    html! { bdi { (render::safe(text)) } }
}

/// A number that ought to be zero.
pub fn trouble(count: u64) -> Markup {
    html! { span.bad[count > 0].muted[count == 0] { (number(count)) } }
}

pub fn picture(svg: &Svg) -> Markup {
    PreEscaped(svg.inline())
}

pub fn empty(why: &str) -> Markup {
    html! { p.empty { (text(why)) } }
}

/// Says why a list of `things` is empty.
pub fn nothing(scene: &Scene<'_>, things: &str, family: Family) -> Markup {
    let filter = Filter {
        until_ns: None,
        ..scene.filter.clone()
    };
    let unmatched = scene.archive.unmatched(&filter).unwrap_or_default();
    let notices = &scene.summary.notices;
    empty(&if notices.not_woven.contains(&family) {
        render::why_empty(things, &[family], &filter, notices)
    } else if let Some(name) = unmatched.first() {
        name.to_string()
    } else if !filter.is_empty() || !scene.search().is_empty() {
        format!("no {things} match")
    } else if let Some(ns) = scene.filter.until_ns {
        format!("no {things} at {}", render::time(ns))
    } else if scene.is_following() {
        format!("no {things} yet")
    } else {
        render::why_empty(things, &[family], &filter, notices)
    })
}

/// The head of a panel: its title, a remark, and controls on the right.
pub fn heading(title: &str, remark: &str, controls: Markup) -> Markup {
    html! { header { h2 { (text(title)) } span.muted { (text(remark)) } (controls) } }
}

/// One figure, with what it counts above and what it is made of below.
pub fn tile(title: &str, figure: Markup, parts: &str, href: Option<String>) -> Markup {
    html! { a.tile href=[href] title=(render::safe(parts)) { span { (title) } strong { (figure) } small { (text(parts)) } } }
}
