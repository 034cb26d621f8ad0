//! Names for agents that no two share in a run, in bounded memory.
//!
//! A name that is taken, or might be, gets `#ID` at its end. No other name ends so, and ids are unique.

use std::hash::BuildHasher;

use agr_core::{AgentId, Name};
use foldhash::{HashMap, HashSet};

/// How many given names, and how many types, are remembered.
const REMEMBERED: usize = 100_000;
const HOST: &str = "host";

#[derive(Debug, Default)]
pub(super) struct Names {
    /// Fingerprints will do: a collision costs only a needless `#ID`.
    given: HashSet<u64>,
    types: HashMap<u64, Launches>,
}

#[derive(Debug, Default)]
struct Launches {
    count: u64,
    /// The number in the latest name that was made up.
    last_numbered: u64,
}

impl Names {
    /// The name of an agent whose launch was not seen.
    pub fn of_stranger(id: AgentId) -> Name {
        match id {
            AgentId::HOST => Name::new(HOST),
            AgentId::UNKNOWN => Name::new("(unknown)"),
            _ => with_id("agent", id),
        }
    }

    pub fn assign(&mut self, id: AgentId, type_name: Option<&str>, given: Option<&str>) -> Name {
        let has_room = self.types.len() < REMEMBERED;
        let launches = type_name.map(fingerprint).and_then(|key| match has_room {
            true => Some(self.types.entry(key).or_default()),
            false => self.types.get_mut(&key),
        });
        let number = launches.map(|launches| {
            launches.count += 1;
            if given.is_none() {
                launches.last_numbered = launches.count;
            }
            launches.count
        });
        match (given, type_name, number) {
            (Some(given), ..) if self.claim(given) => Name::copied(given),
            (Some(given), ..) => with_id(given, id),
            (None, Some(type_name), Some(number)) => {
                let name = format!("{type_name}-{number}");
                match self.given.contains(&fingerprint(&name)) {
                    true => with_id(&name, id),
                    false => name.into(),
                }
            }
            (None, Some(type_name), None) => with_id(type_name, id),
            (None, None, _) => Self::of_stranger(id),
        }
    }

    fn claim(&mut self, name: &str) -> bool {
        let may_be_made_up = numbered(name, '-').is_some_and(|(type_name, number)| {
            let launches = self.types.get(&fingerprint(type_name));
            launches.is_some_and(|launches| (1..=launches.last_numbered).contains(&number))
        });
        let is_reserved = name == HOST || may_be_made_up || numbered(name, '#').is_some();
        !is_reserved && self.given.len() < REMEMBERED && self.given.insert(fingerprint(name))
    }
}

fn with_id(name: &str, id: AgentId) -> Name {
    format!("{name}#{id}").into()
}

fn numbered(name: &str, separator: char) -> Option<(&str, u64)> {
    let (stem, number) = name.rsplit_once(separator)?;
    Some((stem, number.parse().ok()?))
}

fn fingerprint(name: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(name)
}
