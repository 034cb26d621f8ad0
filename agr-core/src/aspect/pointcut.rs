//! A pointcut expression, as the attribute compiled it, and what it says of a site or a call.

use super::census::Census;
use crate::weave::Site;
use crate::{Family, Kind, Name, Record};

/// Chooses join points. The texts are patterns, in which `*` stands for any text.
#[allow(missing_docs)]
pub enum Pointcut {
    Kind(Kind),
    Family(Family),
    Name(&'static str),
    Module(&'static str),
    Agent(&'static str),
    Group(&'static str),
    Role(&'static str),
    PeerRole(&'static str),
    Label(&'static str),
    Not(&'static Self),
    And(&'static [Self]),
    Or(&'static [Self]),
}

/// One call, with what is known of its agent.
pub(super) type Call<'a> = (&'a Record<'a>, &'a Census);

impl Pointcut {
    /// Whether it takes a record of `kind` from `site`. With no `call`, `None` means that it depends.
    pub(super) fn takes(&self, site: &Site, kind: Kind, call: Option<Call<'_>>) -> Option<bool> {
        let named = |pattern, name: Option<&Name>| name.is_some_and(|name| glob(pattern, name));
        match *self {
            Self::Kind(wanted) => Some(kind == wanted),
            Self::Family(wanted) => Some(kind.family() == wanted),
            Self::Name(pattern) => {
                let path = (site.function().rsplit("::")).chain(site.module().rsplit("::"));
                Some(starts_with(pattern.rsplit("::"), path))
            }
            Self::Module(pattern) => {
                Some(starts_with(pattern.split("::"), site.module().split("::")))
            }
            Self::Agent(pattern) => {
                call.map(|(record, census)| named(pattern, census.type_of(record.agent)))
            }
            Self::Group(pattern) => call.map(|(record, census)| match record.group {
                Some(group) => glob(pattern, group),
                None => census
                    .seats(record)
                    .any(|role| glob(pattern, &role.group.name)),
            }),
            Self::Role(pattern) => call.map(|(record, census)| match record.role {
                Some(role) => glob(pattern, role),
                None => census.seats(record).any(|role| glob(pattern, &role.name)),
            }),
            Self::PeerRole(pattern) => call.map(|(record, _)| named(pattern, record.peer_role)),
            Self::Label(pattern) => call.map(|(record, _)| named(pattern, record.label)),
            Self::Not(inner) => inner.takes(site, kind, call).map(|takes| !takes),
            Self::And(parts) | Self::Or(parts) => {
                let decisive = matches!(self, Self::Or(_));
                let mut answer = Some(!decisive);
                for part in parts {
                    match part.takes(site, kind, call) {
                        Some(takes) if takes == decisive => return Some(decisive),
                        Some(_) => {}
                        None => answer = None,
                    }
                }
                answer
            }
        }
    }

    /// Whether it asks what a record may not say: its agent's type, groups or roles.
    pub(super) fn needs_census(&self) -> bool {
        match self {
            Self::Agent(_) | Self::Group(_) | Self::Role(_) => true,
            Self::Not(inner) => inner.needs_census(),
            Self::And(parts) | Self::Or(parts) => parts.iter().any(Self::needs_census),
            _ => false,
        }
    }
}

fn starts_with<'a>(
    mut patterns: impl Iterator<Item = &'a str>,
    mut names: impl Iterator<Item = &'a str>,
) -> bool {
    patterns.all(|pattern| names.next().is_some_and(|name| glob(pattern, name)))
}

/// Whether `pattern`, in which `*` stands for any text, matches the whole of `name`.
pub fn glob(pattern: &str, name: &str) -> bool {
    let Some((head, last)) = pattern.rsplit_once('*') else {
        return pattern == name;
    };
    let mut pieces = head.split('*');
    let inside = (name.strip_suffix(last)).and_then(|name| name.strip_prefix(pieces.next()?));
    inside.is_some_and(|inside| {
        (pieces.try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::glob;

    /// The definition, by trying every split.
    fn slowly(pattern: &[u8], name: &[u8]) -> bool {
        match pattern {
            [] => name.is_empty(),
            [b'*', rest @ ..] => (0..=name.len()).any(|at| slowly(rest, &name[at..])),
            [letter, rest @ ..] => name.first() == Some(letter) && slowly(rest, &name[1..]),
        }
    }

    #[test]
    fn a_star_stands_for_any_text() {
        let word = |number: u32| -> String {
            let digits = std::iter::successors(Some(number), |rest| Some(rest / 3));
            let digits = digits.take_while(|&rest| rest > 1);
            digits
                .map(|rest| ['a', 'b', '*'][rest as usize % 3])
                .collect()
        };
        for (pattern, name) in (0..300).flat_map(|a| (0..300).map(move |b| (word(a), word(b)))) {
            let expected = slowly(pattern.as_bytes(), name.as_bytes());
            assert_eq!(glob(&pattern, &name), expected, "{pattern} {name}");
        }
    }
}
