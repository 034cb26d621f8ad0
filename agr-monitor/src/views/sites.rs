//! Every woven function, and how often it fired.

use std::collections::BTreeMap;

use agr_core::{Family, Kind, Name, Outcome};
use foldhash::HashMap;
use serde::Serialize;

use crate::recording::SiteInfo;
use crate::{Entry, Fact, Notice, Society, View};

/// Counts the join points of each woven function. Put it in a [`Filtered`](super::Filtered) to count only some.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sites {
    /// By site and kind, with the name that the records gave the function.
    counts: HashMap<(u64, Kind), (u64, Option<Name>)>,
    not_woven: Vec<Family>,
}

/// One woven function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SiteRow {
    /// Where it is, and its aspects: those of its own kind, and of the kinds in `also`.
    #[serde(flatten)]
    pub site: SiteInfo,
    /// The calls of an action or a phase, or a primitive's records of its own kind. Unknown if that kind was not woven.
    pub fired: Option<u64>,
    /// Its records of other kinds, such as the receipts of a request's replies.
    pub also: BTreeMap<Kind, u64>,
}

/// Which woven functions to list. One must meet every condition that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SiteFilter {
    /// Its own kind.
    pub kind: Option<Kind>,
    /// Some text of its file's path, or of `module::function`.
    pub path: Option<String>,
    /// The name of an aspect that applies to it.
    pub aspect: Option<String>,
    /// Whether it left any record.
    pub has_fired: Option<bool>,
}

impl SiteFilter {
    /// Whether a row meets it.
    pub fn keeps(&self, row: &SiteRow) -> bool {
        let site = &row.site;
        let has_text = |text: &String| {
            let path = format!(
                "{}::{}",
                site.module.as_deref().unwrap_or(""),
                site.function
            );
            path.contains(text) || site.file.as_ref().is_some_and(|file| file.contains(text))
        };
        let has_fired = if row.also.is_empty() {
            row.fired.map(|count| count > 0)
        } else {
            Some(true)
        };
        self.kind.is_none_or(|kind| kind.name() == site.kind)
            && self.path.as_ref().is_none_or(has_text)
            && (self.aspect.as_ref())
                .is_none_or(|name| site.aspects.iter().any(|it| it.name == *name))
            && (self.has_fired.is_none() || self.has_fired == has_fired)
    }
}

impl Sites {
    /// A row for each site in `table`, and for any other that fired: phases and actions first, then
    /// primitives, each by file and line.
    ///
    /// The table is [`Recording::sites`](crate::recording::Recording::sites) or [`SiteInfo::of_this_program`].
    pub fn rows(&self, table: Vec<SiteInfo>) -> Vec<SiteRow> {
        let row = |site: SiteInfo| {
            let is_known = Kind::from_name(&site.kind)
                .is_some_and(|kind| !self.not_woven.contains(&kind.family()));
            SiteRow {
                site,
                fired: is_known.then_some(0),
                also: BTreeMap::new(),
            }
        };
        let mut rows: HashMap<_, _> = table.into_iter().map(|site| (site.id, row(site))).collect();
        for (&(id, kind), (count, function)) in &self.counts {
            let found = rows.entry(id).or_insert_with(|| {
                // The table was lost, and records do not say which kind is the site's own.
                let function = function.as_deref().unwrap_or("").to_owned();
                row(SiteInfo {
                    id,
                    function,
                    ..SiteInfo::default()
                })
            });
            if found.site.kind == kind.name() {
                found.fired = Some(*count);
            } else {
                found.also.insert(kind, *count);
            }
        }
        let mut rows: Vec<_> = rows.into_values().collect();
        for SiteRow { site, also, .. } in &mut rows {
            site.aspects.retain_mut(|aspect| {
                let is_for_own_kind = aspect.only.is_empty();
                aspect
                    .only
                    .retain(|kind| also.keys().any(|seen| seen.name() == kind));
                is_for_own_kind || !aspect.only.is_empty()
            });
        }
        rows.sort_by_cached_key(|SiteRow { site, .. }| {
            let is_primitive = !Kind::from_name(&site.kind).is_some_and(Kind::lasts);
            (
                is_primitive,
                site.file.clone(),
                site.line,
                site.function.clone(),
                site.id,
            )
        });
        rows
    }
}

impl View for Sites {
    #[inline]
    fn entry(&mut self, entry: &Entry<'_>, _: &Society) {
        let shape = entry.shape;
        if let Some(site) = shape.site
            && (shape.outcome == Outcome::Begun || !shape.kind.lasts())
        {
            let counted = self.counts.entry((site, shape.kind));
            counted.or_insert_with(|| (0, shape.function.clone())).0 += 1;
        }
    }

    #[inline]
    fn fact(&mut self, fact: &Fact<'_>, _: &Society) {
        if let Fact::Notice(Notice::NotWoven(family)) = *fact {
            self.not_woven.push(family);
        }
    }

    fn reads_messages(&self) -> bool {
        false
    }
}
