//! Which group has which colour.

use agr_core::Group;
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::legend::Key;
use super::style::{LINE, SERIES, Tone};
use super::text::BODY;
use crate::archive::{Archive, GroupQuery, Paging, Tenure};
use crate::views::group_pattern;

/// So many groups that differ only in a number are a family, even with colours to spare.
const FAMILY_SIZE: usize = 4;

/// The colours of groups. Many groups that differ only in a number, such as `contract-17`, share one;
/// past seven colours, the rest are grey.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    /// By a group's name, or a family's pattern.
    tones: IndexMap<String, Tone, RandomState>,
}

impl Palette {
    /// Colours `groups` in the order given. Repeats do no harm.
    pub fn new<'a>(groups: impl IntoIterator<Item = &'a Group>) -> Self {
        let mut seen = HashSet::default();
        let groups: Vec<_> = groups.into_iter().filter(|it| seen.insert(*it)).collect();
        let mut tones = IndexMap::default();
        for name in family_names(&groups, SERIES.len()) {
            if let Some(&tone) = SERIES.get(tones.len()) {
                tones.entry(name).or_insert(tone);
            }
        }
        Self { tones }
    }

    /// Colours the busiest groups of a whole run, so that each keeps its colour from one picture to the next.
    pub fn of_run(archive: &Archive) -> Self {
        let query = GroupQuery {
            roll_up: true,
            paging: Paging::first(SERIES.len()),
            ..GroupQuery::default()
        };
        let mut names = Vec::new();
        for row in archive.role_statistics(&query).rows {
            let mut rows = vec![row];
            if (2..FAMILY_SIZE as u64).contains(&rows[0].groups) {
                let pattern = Some(rows[0].pattern.to_string());
                rows = archive
                    .role_statistics(&GroupQuery {
                        pattern,
                        roll_up: false,
                        ..query.clone()
                    })
                    .rows;
            }
            names.extend(
                rows.iter()
                    .map(|it| format!("{}/{}", it.community, it.name)),
            );
        }
        names.truncate(SERIES.len());
        // By name, since which is the busiest changes while a run goes on.
        names.sort_unstable();
        Self {
            tones: names.into_iter().zip(SERIES).collect(),
        }
    }

    pub(super) fn tone(&self, group: &Group) -> Tone {
        let name = group.to_string();
        let own = self.tones.get(&name);
        own.or_else(|| self.tones.get(&pattern(group)))
            .map_or(LINE, |tone| tone)
    }

    /// The keys of those colours that are in use.
    pub(super) fn keys(&self, is_used: impl Fn(Tone) -> bool) -> Vec<Key> {
        let named = self.tones.iter().map(|(name, tone)| (name.as_str(), *tone));
        named
            .chain([("other groups", LINE)])
            .filter(|(_, tone)| is_used(tone))
            .map(|(name, tone)| Key::swatch(tone, BODY.fit(name, 280)))
            .collect()
    }
}

/// For each of these distinct groups, its own name or its family's. With more than `room`, even two make a family.
pub(super) fn family_names(groups: &[&Group], room: usize) -> Vec<String> {
    let patterns: Vec<_> = groups.iter().map(|group| pattern(group)).collect();
    let mut sizes = HashMap::<&str, usize>::default();
    for pattern in &patterns {
        *sizes.entry(pattern).or_default() += 1;
    }
    let names = sizes.values().map(|&n| if n < FAMILY_SIZE { n } else { 1 });
    let least = if names.sum::<usize>() > room {
        2
    } else {
        FAMILY_SIZE
    };
    let name = |(group, pattern): (&&Group, &String)| match sizes[pattern.as_str()] >= least {
        true => pattern.clone(),
        false => group.to_string(),
    };
    groups.iter().zip(&patterns).map(name).collect()
}

pub(super) fn group_of(tenure: &Tenure) -> Group {
    Group::named(tenure.community.clone(), tenure.group.clone())
}

fn pattern(group: &Group) -> String {
    format!("{}/{}", group.community, group_pattern(&group.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(name: impl ToString) -> Group {
        Group::named("c", name.to_string())
    }

    #[test]
    fn a_thousand_contracts_share_a_colour_and_two_teams_do_not() {
        let mut groups = vec![group("team-1"), group("team-2")];
        groups.extend((0..1000).map(|n| group(format!("contract-{n}"))));
        let palette = Palette::new(&groups);
        let tones = ["team-1", "team-2", "contract-5", "contract-77777", "new"];
        assert_eq!(
            tones.map(|name| palette.tone(&group(name))),
            [SERIES[0], SERIES[1], SERIES[2], SERIES[2], LINE]
        );
    }
}
