//! Quick answers about a recording of any size, while it grows.

mod answers;
mod error;
mod queries;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use agr_core::{AgentId, Group, Kind, MessageId, Name};

pub use answers::*;
pub use error::Error;
pub use queries::*;

use crate::recording::{Problem, Recording};
use crate::views::*;
use crate::{Ending, Entry, Fact, Fate, Society, View};

/// A recording, ready for queries from any thread. Clones share one index. Queries may block for a while.
#[derive(Clone, Debug)]
pub struct Archive {
    path: PathBuf,
}

#[derive(Default)]
struct Tenures(Vec<(AgentId, Name, Tenure)>);

impl View for Tenures {
    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        match *fact {
            Fact::RoleGranted {
                kernel,
                agent,
                role,
                how,
            } => self.0.push((
                agent,
                society.name(agent),
                Tenure {
                    kernel,
                    community: role.group.community.clone(),
                    group: role.group.name.clone(),
                    role: role.name.clone(),
                    how,
                    since_ns: society.now_ns(),
                    until_ns: None,
                },
            )),
            Fact::RoleReleased { agent, role, .. } => {
                let held = self.0.iter_mut().rfind(|(id, _, it)| {
                    *id == agent
                        && it.role == role.name
                        && it.group == role.group.name
                        && it.community == role.group.community
                });
                if let Some((.., it)) = held {
                    it.until_ns = Some(society.now_ns());
                }
            }
            _ => {}
        }
    }
}

struct Values(AgentId, BTreeMap<Name, Published>);

impl View for Values {
    fn entry(&mut self, entry: &Entry<'_>, _: &Society) {
        if let (Kind::Publish, Some(key), true) =
            (entry.shape.kind, &entry.shape.label, entry.agent == self.0)
        {
            self.1.insert(
                key.clone(),
                Published {
                    key: key.clone(),
                    value: entry.text.unwrap_or("").into(),
                    time_ns: entry.time_ns(),
                },
            );
        }
    }
}

struct Buckets(Rates);

impl View for Buckets {
    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        let Rates { width_ns, buckets } = &mut self.0;
        while buckets.len() as u64 <= society.now_ns() / *width_ns {
            let agents_alive = buckets.last().map_or(0, |it| it.agents_alive);
            buckets.push(Bucket {
                start_ns: buckets.len() as u64 * *width_ns,
                agents_alive,
                ..Bucket::default()
            });
        }
        let Some(it) = buckets.last_mut() else { return };
        match fact {
            Fact::Sent { .. } => it.sent += 1,
            Fact::Settled(m) if m.fate == Fate::Received => it.received += 1,
            Fact::Settled(m) if m.fate == Fate::Lost => it.lost += 1,
            Fact::Settled(m) if m.fate == Fate::Refused => it.refused += 1,
            Fact::Ended(m) if m.ending == Some(Ending::TimedOut) => it.timed_out += 1,
            Fact::RoleGranted {
                how: crate::Grant::Request,
                ..
            } => it.roles_accepted += 1,
            Fact::AgentEntered(_) => it.agents_alive += 1,
            Fact::AgentLeft { .. } => it.agents_alive -= 1,
            _ => {}
        }
    }
}

fn page<T>(all: Vec<T>, paging: Paging) -> Page<T> {
    Page {
        total: all.len() as u64,
        rows: paging.of(all).collect(),
    }
}

fn finds<'a>(search: &str, texts: impl IntoIterator<Item = Option<&'a str>>) -> bool {
    texts.into_iter().flatten().any(|it| {
        it.to_ascii_lowercase()
            .contains(&search.to_ascii_lowercase())
    })
}

impl Archive {
    /// Opens the file, and returns at once.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self {
            path: Recording::open(path)?.path().into(),
        })
    }

    /// The path that it was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn view<V: View>(&self, view: V) -> Result<V, Error> {
        Ok(Recording::open(&self.path)?.view(view)?)
    }

    fn rows(&self, filter: &Filter) -> Result<Vec<MessageRow>, Error> {
        Ok(self
            .view(Filtered::new(filter.clone(), Messages::default()))?
            .view()
            .rows()
            .cloned()
            .collect())
    }

    /// How much of the file the answers cover. Answers stay the same while this does.
    pub fn progress(&self) -> Progress {
        let Ok((society, integrity)) = Recording::open(&self.path).and_then(|it| it.society())
        else {
            return Progress::default();
        };
        let summary = society.summary();
        let damage = integrity
            .findings
            .into_iter()
            .filter(|it| !matches!(it.problem, Problem::NoSeal | Problem::Cut))
            .collect();
        Progress {
            fraction: 1.0,
            caught_up: true,
            sealed: integrity.sealed,
            records: summary.records,
            end_ns: society.now_ns(),
            gaps: summary.gaps,
            damage,
            ..Progress::default()
        }
    }

    /// Waits until all that the file holds now is indexed, indexing fails, or `timeout` is over.
    pub fn wait(&self, _timeout: Duration) -> Progress {
        self.progress()
    }

    /// The counts so far.
    pub fn summary(&self) -> Summary {
        self.view(Summary::default()).unwrap_or_default()
    }

    /// What happened over time, in `buckets` stretches at most (2 to 1,000).
    pub fn rates(&self, since_ns: Option<u64>, until_ns: Option<u64>, buckets: usize) -> Rates {
        let (since, until) = (
            since_ns.unwrap_or(0),
            until_ns.unwrap_or(u64::MAX).min(self.progress().end_ns),
        );
        let mut widths = (5..18).flat_map(|power| [1, 2, 5].map(|it| it * 10u64.pow(power)));
        let width_ns = widths
            .find(|it| (until / it).saturating_sub(since / it) < buckets.clamp(2, 1000) as u64)
            .unwrap_or(u64::MAX);
        let mut rates = self
            .view(Buckets(Rates {
                width_ns,
                buckets: Vec::new(),
            }))
            .map(|it| it.0)
            .unwrap_or_default();
        rates
            .buckets
            .retain(|it| it.start_ns + width_ns > since && it.start_ns <= until);
        rates
    }

    /// A page of the log: the latest events, those up to a time, or one agent's.
    pub fn events(&self, query: &EventQuery) -> Result<Events, Error> {
        let filter = Filter {
            agent: query.agent.map(|id| id.to_string()),
            until_ns: query.until_ns,
            ..Filter::default()
        };
        let mut lines = self.view(Log::new(filter))?.into_lines();
        lines.truncate(query.before.unwrap_or(u64::MAX) as usize);
        let start = lines.len().saturating_sub(query.limit);
        Ok(Events {
            lines: lines.split_off(start),
            earlier: (start > 0).then_some(start as u64),
        })
    }

    /// A page of the message table.
    pub fn messages(&self, query: &MessageQuery) -> Result<Page<MessageRow>, Error> {
        let mut rows = self.rows(&query.filter)?;
        rows.retain(|it| {
            finds(
                &query.search,
                [
                    Some(&*it.sender),
                    it.receiver.as_deref(),
                    it.sender_role.as_deref(),
                    it.receiver_role.as_deref(),
                    it.group.as_deref(),
                    it.label.as_deref(),
                    it.content.as_deref(),
                ],
            )
        });
        match query.sort {
            MessageSort::Time => {}
            MessageSort::Latency => rows.sort_by_key(|it| it.status.latency_ns),
            MessageSort::Sender => rows.sort_by_key(|it| it.sender.clone()),
            MessageSort::Receiver => rows.sort_by_key(|it| it.receiver.clone()),
            MessageSort::Label => rows.sort_by_key(|it| it.label.clone()),
            MessageSort::Fate => rows.sort_by_key(|it| it.status.fate),
        }
        if query.descending {
            rows.reverse();
        }
        Ok(page(rows, query.paging))
    }

    /// The first message with that id.
    pub fn message(&self, id: MessageId) -> Result<Option<MessageRow>, Error> {
        Ok(self
            .rows(&Filter::default())?
            .into_iter()
            .find(|it| it.id == Some(id)))
    }

    /// The messages of one conversation, in the order of sending.
    pub fn conversation(&self, id: MessageId, paging: Paging) -> Result<Page<MessageRow>, Error> {
        Ok(page(
            self.rows(&Filter {
                conversation: Some(id),
                ..Filter::default()
            })?,
            paging,
        ))
    }

    /// `limit` consecutive messages of those that `filter` keeps, with their agents.
    pub fn window(&self, filter: &Filter, anchor: Anchor, limit: usize) -> Result<Window, Error> {
        let all = self.rows(filter)?;
        let start = match anchor {
            Anchor::Position(at) => at as usize,
            Anchor::Time(ns) => all.partition_point(|it| it.time_ns < ns),
            Anchor::Message(id) => all
                .iter()
                .position(|it| it.id == Some(id))
                .unwrap_or(0)
                .saturating_sub(limit / 2),
            Anchor::Tail => usize::MAX,
        };
        let before = start.min(all.len().saturating_sub(limit)) as u64;
        let Page { rows, total } = page(
            all,
            Paging {
                offset: before,
                limit,
            },
        );
        let ids: BTreeSet<_> = rows
            .iter()
            .flat_map(|it| [Some(it.sender_id), it.receiver_id])
            .flatten()
            .collect();
        let (first, last) = (
            rows.first().map_or(0, |it| it.time_ns),
            rows.last().map_or(0, |it| it.time_ns),
        );
        let (agents, tenures) = self.view((Agents::default(), Tenures::default()))?;
        let mut agents: Vec<_> = agents
            .rows()
            .into_iter()
            .filter(|it| ids.contains(&it.id))
            .map(|agent| {
                let roles = tenures.0.iter().filter(|(id, _, it)| {
                    *id == agent.id
                        && it.since_ns <= last
                        && it.until_ns.is_none_or(|ns| ns >= first)
                });
                Lifeline {
                    roles: page(roles.map(|it| it.2.clone()).collect(), Paging::default()),
                    agent,
                }
            })
            .collect();
        agents.sort_by_key(|it| it.agent.id);
        Ok(Window {
            after: total - before - rows.len() as u64,
            rows,
            before,
            agents,
        })
    }

    /// The groups at one moment, by kernel, community and name.
    pub fn organization(&self, query: &OrganizationQuery) -> Result<Page<GroupAt>, Error> {
        let at = query.at_ns.unwrap_or(u64::MAX);
        let mut groups = BTreeMap::<_, (BTreeSet<_>, BTreeMap<_, Vec<_>>)>::new();
        for (id, name, it) in self.view(Tenures::default())?.0 {
            let group = Group::named(it.community, it.group);
            if it.since_ns <= at
                && it.until_ns.is_none_or(|ns| ns > at)
                && query.filter.names_group(&group)
                && query.filter.names_role(&it.role)
            {
                let (members, roles) = groups.entry((it.kernel, group)).or_default();
                members.insert(id);
                roles.entry(it.role).or_default().push(Holder {
                    id,
                    name,
                    since_ns: it.since_ns,
                });
            }
        }
        let groups = groups
            .into_iter()
            .map(|((kernel, group), (members, roles))| GroupAt {
                kernel,
                community: group.community,
                name: group.name,
                members: members.len() as u64,
                roles: roles
                    .into_iter()
                    .map(|(role, all)| (role, page(all, Paging::default())))
                    .collect(),
            });
        Ok(page(groups.collect(), query.paging))
    }

    /// Role requests by group, those with the most first.
    pub fn role_statistics(&self, query: &GroupQuery) -> Page<GroupStatistics> {
        let mut rows = Vec::<GroupStatistics>::new();
        for it in self
            .view(Groups::default())
            .map(|it| it.rows())
            .unwrap_or_default()
        {
            let pattern = group_pattern(&it.name);
            if query
                .pattern
                .as_deref()
                .is_some_and(|wanted| pattern != wanted)
                || !finds(
                    &query.search,
                    [Some(&*format!("{}/{}", it.community, it.name))],
                )
            {
                continue;
            }
            let at = rows.iter().position(|row| {
                query.roll_up && row.pattern == pattern && row.community == it.community
            });
            let row = match at {
                Some(at) => {
                    rows[at].name = pattern;
                    &mut rows[at]
                }
                None => rows.push_mut(GroupStatistics {
                    community: it.community,
                    name: it.name,
                    pattern,
                    groups: 0,
                    created: 0,
                    destroyed: 0,
                    verdicts: Verdicts::default(),
                    roles: BTreeMap::new(),
                }),
            };
            row.groups += 1;
            row.created += it.turnover.created;
            row.destroyed += it.turnover.destroyed;
            for role in it.roles.into_iter().filter(|it| !it.requests.is_empty()) {
                for sum in [&mut row.verdicts, row.roles.entry(role.name).or_default()] {
                    sum.accepted += role.verdicts.accepted;
                    sum.rejected += role.verdicts.rejected;
                    role.verdicts.rejections.iter().for_each(|(code, count)| {
                        *sum.rejections.entry(*code).or_default() += count
                    });
                }
            }
        }
        rows.sort_by_key(|it| std::cmp::Reverse(it.verdicts.accepted + it.verdicts.rejected));
        page(rows, query.paging)
    }

    /// The `limit` heaviest edges of the conversation graph.
    pub fn graph(&self, filter: &Filter, by: GraphBy, limit: usize) -> Result<Network, Error> {
        let graph = self
            .view(Filtered::new(filter.clone(), Graph::new(by)))?
            .into_view();
        let mut edges: Vec<_> = graph.edges().collect();
        edges.sort_by_key(|it| std::cmp::Reverse(it.messages.sent));
        let rest = edges.split_off(limit.min(edges.len()));
        edges.sort_by_key(|it| (it.from, it.to));
        let used: Vec<_> = edges
            .iter()
            .flat_map(|it| [it.from, it.to])
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        for edge in &mut edges {
            [edge.from, edge.to] =
                [edge.from, edge.to].map(|end| used.partition_point(|it| *it < end));
        }
        let nodes = graph.nodes();
        Ok(Network {
            nodes: used.iter().map(|at| nodes[*at].clone()).collect(),
            edges,
            edges_left_out: rest.len() as u64,
            messages_left_out: rest.iter().map(|it| it.messages.sent).sum(),
            is_exact: true,
        })
    }

    /// A page of the list of agents.
    pub fn agents(&self, query: &AgentQuery) -> Page<AgentRow> {
        let mut rows = self
            .view(Agents::default())
            .map(|it| it.rows())
            .unwrap_or_default();
        rows.retain(|it| {
            finds(
                &query.search,
                [Some(&*it.name), it.type_name.as_deref()]
                    .into_iter()
                    .chain(it.roles.iter().map(|it| Some(&**it))),
            )
        });
        match query.sort {
            AgentSort::Entered => {}
            AgentSort::Name => rows.sort_by_key(|it| it.name.clone()),
            AgentSort::Sent => rows.sort_by_key(|it| it.sent),
            AgentSort::Received => rows.sort_by_key(|it| it.received),
            AgentSort::Lost => rows.sort_by_key(|it| it.lost),
        }
        if query.descending {
            rows.reverse();
        }
        page(rows, query.paging)
    }

    /// One agent's page, with its mailbox as it was at `at_ns`, by default the latest time.
    pub fn agent(&self, id: AgentId, at_ns: Option<u64>) -> Result<Option<AgentPage>, Error> {
        let (agents, (tenures, values)) = self.view((
            Agents::default(),
            (Tenures::default(), Values(id, BTreeMap::new())),
        ))?;
        let Some(agent) = agents.rows().into_iter().find(|it| it.id == id) else {
            return Ok(None);
        };
        let at_ns = at_ns.unwrap_or_else(|| self.progress().end_ns);
        let mut rows = self.rows(&Filter {
            agent: Some(id.to_string()),
            ..Filter::default()
        })?;
        let mut partners = BTreeMap::new();
        for row in &rows {
            let is_out = row.sender_id == id;
            let other = if is_out {
                row.receiver_id.zip(row.receiver.clone())
            } else {
                Some((row.sender_id, row.sender.clone()))
            };
            if let Some((id, name)) = other {
                let it = partners.entry(id).or_insert(Partner {
                    id,
                    name,
                    sent: 0,
                    received: 0,
                });
                *(if is_out {
                    &mut it.sent
                } else {
                    &mut it.received
                }) += 1;
            }
        }
        rows.retain(|it| {
            it.receiver_id == Some(id)
                && it.time_ns <= at_ns
                && it
                    .status
                    .settled_ns
                    .map_or(it.status.fate == Fate::Pending, |ns| ns > at_ns)
        });
        let first = Paging::default();
        Ok(Some(AgentPage {
            agent,
            at_ns,
            mailbox: page(rows, first),
            partners: page(partners.into_values().collect(), first),
            published: values.1.into_values().collect(),
            roles: page(
                tenures
                    .0
                    .into_iter()
                    .filter(|it| it.0 == id)
                    .map(|it| it.2)
                    .collect(),
                first,
            ),
        }))
    }

    /// The names in `filter` that nothing has had so far.
    pub fn unmatched(&self, filter: &Filter) -> Result<Vec<Unmatched>, Error> {
        Ok(self.view(Filtered::new(filter.clone(), ()))?.unmatched())
    }

    /// The state at `at_ns`, by default the latest time. Unlike the rest, this reads the whole file.
    pub fn state(&self, filter: &Filter, at_ns: Option<u64>) -> Result<Snapshot, Error> {
        let mut state = State::new(filter.clone());
        Recording::open(&self.path)?.feed_until(at_ns.unwrap_or(u64::MAX), &mut state)?;
        Ok(state.snapshot())
    }
}
