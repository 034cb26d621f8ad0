//! Which lifelines there are, and where.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use agr_core::{AgentId, Name, Origin};
use foldhash::{HashMap, HashSet};

use super::{SequenceOptions, group_of};
use crate::archive::{Lifeline, Tenure};
use crate::picture::style::Tone;
use crate::picture::text::{BODY, STRONG, counted, number};
use crate::picture::{Palette, palette};
use crate::views::{AgentRow, MessageRow};

/// Room for the times.
pub const MARGIN: i32 = 88;
const GAP: i32 = 8;
const SCREEN: i32 = 1050;
const WIDEST_PITCH: i32 = 240;
const WIDTHS: RangeInclusive<i32> = 84..=168;
/// At most so many types get a shared lifeline of their own.
const CROWDS: usize = 6;
const MANAGER: &str = "manager";

/// Whom a lifeline stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Who {
    Agent(AgentId),
    Role(Name),
    /// The agents of a type that have no other lifeline.
    Type(Name),
    Others,
}

#[derive(Debug)]
pub struct Lane<'a> {
    pub who: Who,
    pub name: Name,
    pub life: Option<&'a AgentRow>,
    pub roles: Vec<Name>,
    /// The roles that its agent held in the window.
    pub tenures: Vec<&'a Tenure>,
    /// The colours of its groups.
    pub tones: Vec<Tone>,
    pub members: HashSet<AgentId>,
    /// How many of them are unknown agents.
    pub unknown: usize,
    /// Its middle.
    pub x: i32,
    pub width: i32,
}

pub struct Lanes<'a> {
    pub lanes: Vec<Lane<'a>>,
    /// For each row, the lanes of its sender and its receiver.
    pub ends: Vec<(usize, Option<usize>)>,
    pub notes: Vec<String>,
}

/// One end of a message.
#[derive(Clone, Copy)]
struct End<'a> {
    id: AgentId,
    name: Option<&'a Name>,
    role: Option<&'a Name>,
}

fn ends(row: &MessageRow) -> impl Iterator<Item = End<'_>> {
    let sender = End {
        id: row.sender_id,
        name: Some(&row.sender),
        role: row.sender_role.as_ref(),
    };
    let receiver = row.receiver_id.map(|id| End {
        id,
        name: row.receiver.as_ref(),
        role: row.receiver_role.as_ref(),
    });
    [sender].into_iter().chain(receiver)
}

/// The `room` that occur most often; of equals, the earliest.
fn busiest(all: impl Iterator<Item = Who>, room: usize) -> (HashSet<Who>, usize) {
    let mut counts = HashMap::<Who, (Reverse<usize>, usize)>::default();
    for (index, who) in all.enumerate() {
        counts.entry(who).or_insert((Reverse(0), index)).0.0 += 1;
    }
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by_key(|(_, rank)| *rank);
    let total = ranked.len();
    (
        ranked.into_iter().take(room).map(|it| it.0).collect(),
        total,
    )
}

impl<'a> Lanes<'a> {
    pub fn new(
        rows: &'a [MessageRow],
        lives: &'a [Lifeline],
        span: &RangeInclusive<u64>,
        palette: &Palette,
        options: &SequenceOptions<'_>,
    ) -> Self {
        let known: HashMap<_, _> = lives.iter().map(|life| (life.agent.id, life)).collect();
        let (whose, mut notes) = assign(rows, &known, options);
        let mut lanes = BTreeMap::new();
        let all = rows
            .iter()
            .flat_map(|row| ends(row).map(move |end| (row, end)));
        for ((row, end), who) in all.zip(&whose) {
            let life = known.get(&end.id).copied();
            let lane = lanes.entry(who.clone());
            let lane =
                lane.or_insert_with(|| Lane::new(who.clone(), end.name, life, span, palette));
            if lane.admit(end.id, life) && matches!(who, Who::Type(_) | Who::Others) {
                for tenure in life.iter().flat_map(|it| &it.roles.rows) {
                    lane.note(None, Some(palette.tone(&palette::group_of(tenure))));
                }
            }
            lane.note(end.role, group_of(row).map(|group| palette.tone(&group)));
        }
        if !options.by_role {
            let talking: HashSet<_> = rows.iter().flat_map(ends).map(|end| end.id).collect();
            let is_silent = |life: &&Lifeline| {
                !talking.contains(&life.agent.id)
                    && overlaps(life.agent.entered_ns.unwrap_or(0), life.agent.left_ns, span)
            };
            let silent: Vec<_> = lives.iter().filter(is_silent).collect();
            if talking.len() + silent.len() <= options.max_lifelines {
                for life in silent {
                    let mut lane =
                        Lane::new(Who::Agent(life.agent.id), None, Some(life), span, palette);
                    lane.admit(life.agent.id, Some(life));
                    lanes.insert(lane.who.clone(), lane);
                }
            } else if !silent.is_empty() {
                let silent = counted(silent.len() as u64, "agent");
                notes.push(format!("Left out: {silent} with no message here."));
            }
        }
        let mut lanes: Vec<_> = lanes.into_values().collect();
        // Roles stand in the order of their oldest holders, as agents do.
        lanes.sort_by_cached_key(|lane| match lane.who {
            Who::Agent(_) | Who::Role(_) => (false, lane.members.iter().min().copied()),
            Who::Type(_) | Who::Others => (true, None),
        });
        // A few lifelines spread out, which lets labels fit between them.
        let pitch = (SCREEN / lanes.len().max(1) as i32).min(WIDEST_PITCH);
        let mut left = MARGIN;
        for lane in &mut lanes {
            lane.place(left);
            left += (lane.width + GAP).max(pitch);
        }
        let indexes: HashMap<_, _> = lanes.iter().map(|lane| lane.who.clone()).zip(0..).collect();
        let mut places = whose.iter().map(|who| indexes[who]);
        let ends = rows
            .iter()
            .filter_map(|row| Some((places.next()?, row.receiver_id.and_then(|_| places.next()))));
        Self {
            ends: ends.collect(),
            lanes,
            notes,
        }
    }
}

/// The lifeline of each end of each row, and a note if some had to share.
fn assign(
    rows: &[MessageRow],
    known: &HashMap<AgentId, &Lifeline>,
    options: &SequenceOptions<'_>,
) -> (Vec<Who>, Vec<String>) {
    let by_type = |end: End<'_>| {
        let type_name = known
            .get(&end.id)
            .and_then(|life| life.agent.type_name.clone());
        type_name.map_or(Who::Others, Who::Type)
    };
    let own = |end: End<'_>| match end.role {
        _ if !options.by_role || end.id == AgentId::HOST => Who::Agent(end.id),
        Some(role) => Who::Role(role.clone()),
        None => by_type(end),
    };
    let all = || rows.iter().flat_map(ends);
    // Once it is a summary anyway, it may as well be one that fits a screen.
    let (kept, total) = busiest(all().map(own), options.max_lifelines / 3);
    if total <= options.max_lifelines {
        return (all().map(own).collect(), Vec::new());
    }
    let is_kept = |end: &End<'_>| end.id == AgentId::HOST || kept.contains(&own(*end));
    let (crowds, _) = busiest(all().filter(|end| !is_kept(end)).map(by_type), CROWDS);
    let who = |end| match by_type(end) {
        _ if is_kept(&end) => own(end),
        crowd if crowds.contains(&crowd) => crowd,
        _ => Who::Others,
    };
    let note = format!(
        "Of {} {}, the busiest {} have their own lifelines; the rest share lifelines by type.",
        number(total as u64),
        if options.by_role { "roles" } else { "agents" },
        kept.len(),
    );
    (all().map(who).collect(), vec![note])
}

fn overlaps(since_ns: u64, until_ns: Option<u64>, span: &RangeInclusive<u64>) -> bool {
    since_ns <= *span.end() && until_ns.is_none_or(|until| until >= *span.start())
}

impl<'a> Lane<'a> {
    fn new(
        who: Who,
        name: Option<&Name>,
        life: Option<&'a Lifeline>,
        span: &RangeInclusive<u64>,
        palette: &Palette,
    ) -> Self {
        let life = life.filter(|_| matches!(who, Who::Agent(_)));
        let name = match &who {
            Who::Agent(id) => (name.or(life.map(|life| &life.agent.name)).cloned())
                .unwrap_or_else(|| format!("#{id}").into()),
            Who::Role(name) | Who::Type(name) => name.clone(),
            Who::Others => "(others)".into(),
        };
        let held = life.into_iter().flat_map(|life| &life.roles.rows);
        let tenures: Vec<_> = held
            .filter(|it| overlaps(it.since_ns, it.until_ns, span))
            .collect();
        let mut lane = Self {
            who,
            name,
            life: life.map(|it| &it.agent),
            roles: Vec::new(),
            tenures: tenures.clone(),
            tones: Vec::new(),
            members: HashSet::default(),
            unknown: 0,
            x: 0,
            width: 0,
        };
        for tenure in tenures {
            lane.note(
                Some(&tenure.role),
                Some(palette.tone(&palette::group_of(tenure))),
            );
        }
        lane
    }

    /// Whether the agent is new to it.
    fn admit(&mut self, id: AgentId, life: Option<&Lifeline>) -> bool {
        let is_new = self.members.insert(id);
        if is_new && life.is_some_and(|it| it.agent.origin == Some(Origin::Unknown)) {
            self.unknown += 1;
        }
        is_new
    }

    fn note(&mut self, role: Option<&Name>, tone: Option<Tone>) {
        /// More than any header has room for.
        const ROLES: usize = 16;
        let is_new = |role: &&Name| self.roles.len() < ROLES && !self.roles.contains(role);
        self.roles.extend(role.filter(is_new).cloned());
        self.tones
            .extend(tone.filter(|tone| !self.tones.contains(tone)));
    }

    fn place(&mut self, left: i32) {
        // Whoever makes a group manages it, which says the least about an agent.
        if self.roles.len() > 1 {
            self.roles.retain(|role| role != MANAGER);
        }
        let [first, second] = self.caption();
        let room = *WIDTHS.end() - 12;
        let text =
            (STRONG.width(&STRONG.fit(&first, room))).max(BODY.width(&BODY.fit(&second, room)));
        self.width = (text + 13).clamp(*WIDTHS.start(), *WIDTHS.end()) & !1;
        self.x = left + self.width / 2;
    }

    pub fn agent(&self) -> Option<AgentId> {
        match self.who {
            Who::Agent(id) => Some(id),
            _ => None,
        }
    }

    /// Its name in two lines: `agent` and `:role`.
    pub fn caption(&self) -> [String; 2] {
        let agents = counted(self.members.len() as u64, "agent");
        let roles: Vec<_> = self.roles.iter().map(Name::as_str).collect();
        match self.who {
            Who::Agent(_) if roles.is_empty() => [self.name.to_string(), String::new()],
            Who::Agent(_) => [self.name.to_string(), format!(":{}", roles.join(", "))],
            Who::Role(_) => [format!(":{}", self.name), agents],
            Who::Type(_) | Who::Others => [self.name.to_string(), agents],
        }
    }

    /// `«unknown»` or `«3 unknown»`, if any of its agents came after start-up.
    pub fn stereotype(&self) -> Option<String> {
        match self.unknown {
            0 => None,
            all if all == self.members.len() => Some("«unknown»".into()),
            some => Some(format!("«{} unknown»", number(some as u64))),
        }
    }

    /// Its name in one line.
    pub fn full_name(&self) -> String {
        let [first, second] = self.caption();
        match self.who {
            Who::Agent(_) => first + &second,
            _ => format!("{first} ({second})"),
        }
    }
}
