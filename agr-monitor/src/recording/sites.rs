//! The table of a program's woven functions, and its way into and out of a recording.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use agr_core::weave::Site;
use agr_core::{Kind, aspect};
use serde::{Deserialize, Serialize};

use super::block::{Section, Sections};
use super::chain::Chain;
use super::frame;
use super::scanner::Source;

/// The most of the table that one block carries, but for its last line.
const PART_BYTES: usize = 1 << 20;
/// The table may have changed at each function's first call, and seldom has.
const PAUSE: Duration = Duration::from_secs(1);

/// A woven function, as a recording lists it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SiteInfo {
    /// The number by which [shapes](crate::Shape::site) know it.
    pub id: u64,
    /// The name of its kind.
    pub kind: String,
    /// `Type::method`, or the bare name of a free function.
    pub function: String,
    /// The path of its module.
    pub module: Option<String>,
    /// Its source file: within the workspace, or else from its package's directory on.
    pub file: Option<String>,
    /// The line of its name.
    pub line: Option<u32>,
    /// The aspects that apply to it, outermost first.
    #[serde(default)]
    pub aspects: Vec<SiteAspect>,
}

/// An aspect at a site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SiteAspect {
    /// The name of its type.
    pub name: String,
    /// Whether it applies to every call. If not, its pointcut asks about the agent or the record.
    pub always: bool,
    /// If it does not apply to the site's own kind, the others that it does, should the site commit them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
}

impl SiteInfo {
    /// The woven functions of the running program, for a live [`Sites`](crate::views::Sites).
    pub fn of_this_program() -> Vec<Self> {
        aspect::sites().into_iter().map(Self::of).collect()
    }

    fn of(site: &Site) -> Self {
        let mut aspects = Vec::<SiteAspect>::new();
        let is_primitive = !site.kind().lasts();
        let others = (Kind::ALL.iter().copied())
            .filter(|&kind| is_primitive && kind != site.kind() && !kind.lasts());
        for kind in std::iter::once(site.kind()).chain(others) {
            let other = (kind != site.kind()).then(|| kind.to_string());
            for found in site.aspects(kind) {
                match aspects.iter_mut().find(|known| known.name == found.name) {
                    Some(known) if other.is_some() && known.only.is_empty() => {}
                    Some(known) if other.is_some() => {
                        known.only.extend(other.clone());
                        known.always &= found.always;
                    }
                    _ => aspects.push(SiteAspect {
                        name: found.name.into(),
                        always: found.always,
                        only: other.clone().into_iter().collect(),
                    }),
                }
            }
        }
        Self {
            id: site.id(),
            kind: site.kind().to_string(),
            function: site.function().to_string(),
            module: Some(site.module().into()),
            file: Some(site.file().into()),
            line: Some(site.line()),
            aspects,
        }
    }
}

/// Knows which lines of the table a recording has yet to be given.
#[derive(Default)]
pub(crate) struct SiteJournal {
    /// A hash of each site's latest line.
    written: foldhash::HashMap<u64, blake3::Hash>,
    /// The registry's generation when the recording last had it all, and when that was.
    current: Option<(u64, Instant)>,
}

impl SiteJournal {
    /// The next part of what is new, if anything is. Unless it `is_urgent`, it does not look often.
    pub fn news(&mut self, is_urgent: bool) -> Option<Vec<u8>> {
        let generation = aspect::generation();
        if (self.current)
            .is_some_and(|(known, at)| known == generation || !is_urgent && at.elapsed() < PAUSE)
        {
            return None;
        }
        let mut part = Vec::new();
        for site in aspect::sites() {
            let line = serde_json::to_vec(&SiteInfo::of(site)).ok()?;
            let hash = blake3::hash(&line);
            if self.written.insert(site.id(), hash) != Some(hash) {
                part.extend(line);
                part.push(b'\n');
            }
            if part.len() >= PART_BYTES {
                self.current = None;
                return Some(part);
            }
        }
        self.current = Some((generation, Instant::now()));
        (!part.is_empty()).then_some(part)
    }

    /// Has it start again, since a block that may have held a part did not reach the file.
    pub fn forget(&mut self) {
        *self = Self::default();
    }
}

/// The latest line for each site, from the good blocks.
pub(super) fn read(source: &Source) -> io::Result<Vec<SiteInfo>> {
    let (mut chain, mut sections) = (Chain::new(source)?, Sections::default());
    let mut table = BTreeMap::new();
    while let Some(link) = chain.next()? {
        let frame = link.frame;
        if frame.head.kind == frame::BLOCK
            && sections
                .unpack_only(frame.payload(), Section::Sites)
                .is_ok()
        {
            let lines = sections
                .input(Section::Sites)
                .0
                .split(|&byte| byte == b'\n');
            let sites = lines.filter_map(|line| serde_json::from_slice::<SiteInfo>(line).ok());
            table.extend(sites.map(|site| (site.id, site)));
        }
    }
    Ok(table.into_values().collect())
}
