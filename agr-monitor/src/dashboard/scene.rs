//! All that one page is made from.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

use agr_core::{AgentId, Group, MessageId};

use super::address::{Address, Screen};
use crate::archive::{Archive, GroupQuery, Paging, Progress};
use crate::picture::Palette;
use crate::render;
use crate::views::{Filter, Summary};

/// A file that nothing has been added to for so long is not called live.
const SILENCE: Duration = Duration::from_secs(3);
/// An index that has this much of a growing file is only keeping up with it.
const NEARLY_ALL: f64 = 0.9;
/// As many as a [`Palette`] has.
const COLOURS: usize = 7;

/// Where a page is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Host,
    File,
    Report,
}

/// How the recording stands. The scripts and styles know these names too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Indexing,
    Live,
    Unsealed,
    Finished,
}

impl Standing {
    fn of(archive: &Archive, progress: &Progress, setting: Setting) -> Self {
        let is_fresh = || {
            let modified = archive.path().metadata().and_then(|file| file.modified());
            modified.is_ok_and(|time| time.elapsed().unwrap_or_default() < SILENCE)
        };
        if progress.sealed {
            Self::Finished
        } else if progress.failure.is_some() || setting == Setting::Report {
            Self::Unsealed
        } else if !progress.caught_up && progress.fraction < NEARLY_ALL {
            Self::Indexing
        } else if setting == Setting::Host || is_fresh() {
            Self::Live
        } else if progress.caught_up {
            Self::Unsealed
        } else {
            Self::Indexing
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Indexing => "indexing",
            Self::Live => "live",
            Self::Unsealed => "unsealed",
            Self::Finished => "finished",
        }
    }
}

pub struct Scene<'a> {
    pub archive: &'a Archive,
    pub here: Address,
    pub progress: Progress,
    pub standing: Standing,
    pub summary: Summary,
    /// The moment on the time slider; none follows the run.
    pub at_ns: Option<u64>,
    /// The address's filters, ending at that moment at the latest.
    pub filter: Filter,
    /// What could not be understood in the address.
    pub mistakes: Vec<String>,
    pub is_report: bool,
}

impl<'a> Scene<'a> {
    pub fn new(archive: &'a Archive, here: Address, setting: Setting) -> Self {
        let progress = archive.progress();
        let mut reader = Reader {
            address: &here,
            mistakes: Vec::new(),
        };
        let at_ns = reader.read("at", render::parse_end_time);
        let name = |text: &str| Ok::<_, &str>(text.to_owned());
        let id = |text: &str| {
            text.trim_start_matches('#')
                .parse()
                .map_err(|_| "expected a number")
        };
        let filter = Filter {
            agent: reader.read("agent", name),
            group: reader.read("group", name),
            role: reader.read("role", name),
            conversation: reader.read("conversation", id).map(MessageId),
            fate: reader.read("fate", str::parse),
            since_ns: reader.read("from", render::parse_time),
            until_ns: [reader.read("to", render::parse_end_time), at_ns]
                .into_iter()
                .flatten()
                .min(),
        };
        Self {
            mistakes: reader.mistakes,
            standing: Standing::of(archive, &progress, setting),
            summary: archive.summary(),
            is_report: setting == Setting::Report,
            archive,
            here,
            progress,
            at_ns,
            filter,
        }
    }

    /// Changes whenever a page may, as an entity tag.
    pub fn version(&self) -> String {
        let Progress {
            records,
            gaps,
            damage,
            failure,
            ..
        } = &self.progress;
        let troubles = gaps.count + damage.len() as u64 + u64::from(failure.is_some());
        format!("\"{}-{records}-{troubles}\"", self.standing.name())
    }

    /// The moment on show.
    pub fn now_ns(&self) -> u64 {
        self.at_ns.unwrap_or(u64::MAX).min(self.progress.end_ns)
    }

    /// Whether the page moves on with the run. A file that has fallen silent may grow again.
    pub fn is_following(&self) -> bool {
        self.at_ns.is_none() && self.standing != Standing::Finished && !self.is_report
    }

    /// This address, stopped at the moment on show, so that its rows stay where they are.
    pub fn pinned(&self) -> Address {
        match self.is_following() {
            true => self.here.with("at", render::time(self.progress.end_ns)),
            false => self.here.clone(),
        }
    }

    /// The page of a list that the parameter `key` asks for. A report has one page, and a longer one.
    pub fn paging(&self, key: &str, limit: usize) -> Paging {
        Paging {
            offset: self.here.number(key).unwrap_or(0),
            limit: if self.is_report { 5 * limit } else { limit },
        }
    }

    pub fn search(&self) -> String {
        self.here.get("search").unwrap_or_default().trim().into()
    }

    pub fn agent_page(&self, id: AgentId) -> Address {
        self.here.open(Screen::Agent).with("id", id)
    }

    /// Colours for the busiest groups, which hold from one window and screen to the next.
    pub fn palette(&self) -> Palette {
        let busiest = |roll_up| {
            let paging = Paging::first(COLOURS);
            self.archive.role_statistics(&GroupQuery {
                roll_up,
                paging,
                ..GroupQuery::default()
            })
        };
        let one_each = Some(busiest(false)).filter(|page| page.total <= COLOURS as u64);
        let rows = one_each.unwrap_or_else(|| busiest(true)).rows;
        let groups: BTreeSet<_> = rows
            .into_iter()
            .map(|row| Group::named(row.community, row.name))
            .collect();
        Palette::new(&groups)
    }

    pub fn file_name(&self) -> String {
        let name = self.archive.path().file_name().unwrap_or_default();
        render::safe(&name.to_string_lossy()).into()
    }
}

struct Reader<'a> {
    address: &'a Address,
    mistakes: Vec<String>,
}

impl Reader<'_> {
    fn read<T, E: Display>(
        &mut self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Option<T> {
        let is_obeyed = key == "at" || self.address.screen.filters().contains(&key);
        let text = self.address.get(key).filter(|_| is_obeyed)?;
        parse(text)
            .map_err(|why| self.mistakes.push(format!("ignored {key} {text:?}: {why}")))
            .ok()
    }
}
