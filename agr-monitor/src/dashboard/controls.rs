//! Links and forms that change the address. A report has none of them.

use maud::{Markup, html};

use super::address::Address;
use super::parts::number;
use super::scene::Scene;
use crate::Fate;
use crate::archive::Paging;

/// The screen's filters, after a search box if `search` says what it finds.
pub fn filters(scene: &Scene<'_>, search: Option<&str>) -> Markup {
    let here = &scene.here;
    let filters = here.screen.filters();
    let others = here
        .rewound()
        .without(filters)
        .without(&["search", "message"]);
    let is_narrowed = filters
        .iter()
        .chain(&["search"])
        .any(|key| here.get(key).is_some());
    html! {
        @if !scene.is_report {
            form.tools #filters role="search" autocomplete="off" spellcheck="false" {
                @if let Some(hint) = search {
                    input #search type="search" name="search" value=[here.get("search")] data-key="/"
                        placeholder=(hint) aria-label=(hint);
                }
                @for (index, key) in filters.iter().enumerate() {
                    (field(here, key, index == 0 && search.is_none()))
                }
                @for (key, value) in others.parameters() { input type="hidden" name=(key) value=(value); }
                button hidden { "Apply" }
                @if is_narrowed { a #clear href=[others.href()] { "Clear" } }
            }
        }
    }
}

fn field(here: &Address, key: &str, is_first: bool) -> Markup {
    let hint = match key {
        "from" => "0s",
        "to" => "end",
        _ => "any",
    };
    html! {
        label {
            (key[..1].to_uppercase()) (key[1..])
            @if key == "fate" {
                select name=(key) {
                    option value="" { (hint) }
                    @for fate in Fate::ALL { option selected[here.get(key) == Some(fate.name())] { (fate) } }
                }
            } @else {
                input.short[matches!(key, "conversation" | "from" | "to")] name=(key) value=[here.get(key)]
                    placeholder=(hint) data-key=[is_first.then_some("/")];
            }
        }
    }
}

/// Buttons that set the parameter `key`, of which `current` is pressed.
pub fn choice(scene: &Scene<'_>, key: &str, current: &str, values: &[&str]) -> Markup {
    html! {
        @if !scene.is_report {
            span.joined {
                @for &value in values {
                    a.button href=[scene.here.with(key, value).href()] aria-current=[(value == current).then_some("true")] {
                        "By " (value)
                    }
                }
            }
        }
    }
}

/// Which rows are on show, and where the others are.
pub struct Pager {
    pub paging: Paging,
    pub total: u64,
    /// The parameter that holds the offset.
    pub key: &'static str,
}

impl Pager {
    /// Its links start from `base`.
    pub fn show(&self, scene: &Scene<'_>, base: &Address) -> Markup {
        let (offset, limit, total) = (self.paging.offset, self.paging.limit as u64, self.total);
        let end = offset.saturating_add(limit).min(total);
        let to =
            |is_there: bool, offset: u64| base.with(self.key, offset).href().filter(|_| is_there);
        let key = |key| (self.key != "requests").then_some(key);
        html! {
            span.pager {
                @if offset == 0 && end == total {
                } @else if scene.is_report {
                    span.warning { "The first " (number(end)) " of " (number(total)) "; the rest are left out" }
                } @else {
                    span.range { @if offset < end { (number(offset + 1)) "–" (number(end)) } @else { "0" } " of " (number(total)) }
                    span.joined {
                        a.button href=[to(offset > 0, 0)] title="First" aria-label="First" { "«" }
                        a.button href=[to(offset > 0, offset.min(total).saturating_sub(limit))] rel="prev" data-key=[key("[")]
                            title="Previous" aria-label="Previous" { "‹" }
                        a.button href=[to(end < total, end)] rel="next" data-key=[key("]")] title="Next" aria-label="Next" { "›" }
                        a.button href=[to(end < total, total.saturating_sub(limit))] title="Last" aria-label="Last" { "»" }
                    }
                }
            }
        }
    }
}

/// A column that a table can be sorted by: its name in the address, the archive's name for it, and
/// whether the greatest come first unless asked otherwise.
pub type Sortable<T> = (&'static str, T, bool);

/// How a table is sorted.
pub struct Order<'a, T: 'static> {
    here: &'a Address,
    columns: &'static [Sortable<T>],
    name: &'static str,
    pub sort: T,
    pub descending: bool,
}

impl<'a, T: Copy> Order<'a, T> {
    /// As the address asks; by default, by the first of `columns`.
    pub fn new(here: &'a Address, columns: &'static [Sortable<T>]) -> Self {
        let asked = columns
            .iter()
            .find(|(name, ..)| here.get("sort") == Some(name));
        let (name, sort, descending) = *asked.unwrap_or(&columns[0]);
        let descending = here
            .get("order")
            .map_or(descending, |order| order == "descending");
        Self {
            here,
            columns,
            name,
            sort,
            descending,
        }
    }

    /// The head of the column `name`.
    pub fn head(&self, name: &str, class: &str, title: &str) -> Markup {
        let word = |descending| {
            if descending {
                "descending"
            } else {
                "ascending"
            }
        };
        let is_current = name == self.name;
        let descending = match is_current {
            true => !self.descending,
            false => self
                .columns
                .iter()
                .any(|column| column.0 == name && column.2),
        };
        let sorted = self
            .here
            .rewound()
            .with("sort", name)
            .with("order", word(descending));
        html! {
            th class=(class) aria-sort=[is_current.then(|| word(self.descending))] { a href=[sorted.href()] { (title) } }
        }
    }
}

/// Zooms the screen's picture, and saves it as `file`.
pub fn picture_tools(scene: &Scene<'_>, file: &str) -> Markup {
    html! {
        @if !scene.is_report {
            span.joined {
                button data-action="zoom" data-steps="-1" data-key="-" title="Zoom out (-)" aria-label="Zoom out" { "−" }
                button data-action="zoom" data-steps="0" data-key="0" title="Fit (0)" { "Fit" }
                button data-action="zoom" data-steps="1" data-key="+" title="Zoom in (+)" aria-label="Zoom in" { "+" }
            }
            a.button href=[scene.here.href_of(file)] download { "Save SVG" }
        }
    }
}
