//! Near names, for a filter that matches nothing.

use std::collections::BTreeSet;

use agr_monitor::recording::{Error, Recording};
use agr_monitor::views::{Agents, Filter, Groups, Matcher, Unmatched};

const SUGGESTIONS: usize = 3;
/// By Jaro's measure; clap suggests options from the same mark.
const NEAR: f64 = 0.7;

/// What to tell the user, if the whole file confirms that a name in `filter` is not in it.
pub fn unmatched(recording: &Recording, filter: &Filter) -> Result<Option<String>, Error> {
    let views = (
        Matcher::new(filter.clone()),
        (Agents::default(), Groups::default()),
    );
    let (matcher, (agents, groups)) = recording.view(views)?;
    let Some(unmatched) = matcher.unmatched().into_iter().next() else {
        return Ok(None);
    };
    let (agents, groups) = (agents.rows().into_iter(), groups.rows().into_iter());
    let (names, lister): (BTreeSet<String>, _) = match unmatched.what {
        "agent" => {
            let names = agents
                .flat_map(|row| [Some(row.name), row.type_name])
                .flatten();
            (names.map(|name| name.to_string()).collect(), "agents")
        }
        "group" => {
            let names = groups.flat_map(|row| {
                [
                    format!("{}/{}", row.community, row.name),
                    row.name.to_string(),
                ]
            });
            (names.collect(), "groups")
        }
        "role" => (
            groups
                .flat_map(|row| row.roles)
                .map(|role| role.name.to_string())
                .collect(),
            "groups",
        ),
        _ => (BTreeSet::new(), "messages"),
    };
    Ok(Some(advice(&unmatched, &names, lister)))
}

fn advice(unmatched: &Unmatched, names: &BTreeSet<String>, lister: &str) -> String {
    let wanted = unmatched.name.to_lowercase();
    let scored = names
        .iter()
        .map(|name| (strsim::jaro(&wanted, &name.to_lowercase()), name));
    let mut near: Vec<_> = scored.filter(|(score, _)| *score > NEAR).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let near: Vec<_> = near
        .iter()
        .take(SUGGESTIONS)
        .map(|(_, name)| format!("{name:?}"))
        .collect();
    match near.is_empty() {
        true => format!("{unmatched}; `agr {lister}` lists them"),
        false => format!("{unmatched}; did you mean {}?", near.join(" or ")),
    }
}
