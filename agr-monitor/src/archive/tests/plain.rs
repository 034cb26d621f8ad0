//! Compares each query with the plain fold of the whole file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use agr_core::{AgentId, Kind};

use crate::archive::*;
use crate::recording::Recording;
use crate::views::*;
use crate::{Fate, Society};

const ALL: Paging = Paging {
    offset: 0,
    limit: ROW_LIMIT,
};

pub struct Plain<'a> {
    archive: &'a Archive,
    file: Recording,
    rows: Vec<MessageRow>,
    end_ns: u64,
}

impl<'a> Plain<'a> {
    pub fn new(archive: &'a Archive) -> Self {
        let progress = archive.wait(std::time::Duration::MAX);
        assert_eq!((progress.caught_up, progress.failure), (true, None));
        let file = Recording::open(archive.path()).unwrap();
        assert_eq!(archive.summary(), file.summary().unwrap());
        let rows = file
            .view(Messages::default())
            .unwrap()
            .rows()
            .cloned()
            .collect();
        Self {
            archive,
            file,
            rows,
            end_ns: progress.end_ns,
        }
    }

    pub fn check_all(&self) {
        self.check_messages();
        self.check_log();
        self.check_agents();
        self.check_moments();
        self.check_statistics();
    }

    fn filters(&self) -> Vec<Filter> {
        let mut filters = vec![Filter::default(); 9];
        filters[1].agent = Some("Trader-3".into());
        filters[2].group = Some("bazaar/stall-1".into());
        filters[3].role = Some("seller".into());
        filters[4].role = Some("Idler".into());
        filters[5].fate = Some(Fate::Lost);
        filters[6].conversation = self.rows.iter().rev().find_map(|it| it.reply_to);
        (filters[7].since_ns, filters[7].until_ns) = (Some(self.end_ns / 4), Some(self.end_ns / 2));
        (filters[8].agent, filters[8].group) = (Some("Trader".into()), Some("hall".into()));
        filters[8].fate = Some(Fate::Received);
        filters
    }

    fn check_messages(&self) {
        let archive = self.archive;
        for filter in self.filters() {
            let view = self
                .file
                .view(Filtered::new(filter.clone(), Messages::default()))
                .unwrap();
            let rows: Vec<_> = view.view().rows().cloned().collect();
            self.check_table(&filter, &rows);
            self.check_windows(&filter, &rows);
            assert_eq!(archive.unmatched(&filter).unwrap(), view.unmatched());
            for by in [GraphBy::Agent, GraphBy::Role, GraphBy::Group] {
                self.check_graph(&filter, by);
            }
        }
        for row in self.rows.iter().step_by(17) {
            assert_eq!(
                archive.message(row.id.unwrap()).unwrap().as_ref(),
                Some(row)
            );
        }
    }

    fn check_table(&self, filter: &Filter, rows: &[MessageRow]) {
        use MessageSort::*;
        let searches = [
            "", "", "", "", "DER-1", "sell", "stall-2", "quest", "7", "nothing",
        ];
        let mut random = fastrand::Rng::with_seed(rows.len() as u64);
        for sort in [Time, Latency, Sender, Receiver, Label, MessageSort::Fate].repeat(4) {
            let (search, descending) = (random.choice(searches).unwrap(), random.bool());
            let is_found = |row: &MessageRow| {
                let names = [
                    &row.receiver,
                    &row.sender_role,
                    &row.receiver_role,
                    &row.group,
                    &row.label,
                ];
                let texts = names.map(|it| it.as_deref()).into_iter();
                let mut texts = texts
                    .chain([Some(&*row.sender), row.content.as_deref()])
                    .flatten();
                texts.any(|it| it.to_lowercase().contains(&search.to_lowercase()))
            };
            let key = |(at, row): &(usize, &MessageRow)| match sort {
                Time => Some(format!("{at:020}")),
                Latency => row.status.latency_ns.map(|ns| format!("{ns:020}")),
                Sender => Some(row.sender.to_string()),
                Receiver => row.receiver.as_ref().map(|it| it.to_string()),
                Label => row.label.as_ref().map(|it| it.to_string()),
                MessageSort::Fate => Some((row.status.fate as u8).to_string()),
            };
            let mut found: Vec<_> = rows.iter().filter(|it| is_found(it)).enumerate().collect();
            match descending {
                true => found.sort_by_cached_key(|it| Reverse(key(it))),
                false => found.sort_by_cached_key(|it| (key(it).is_none(), key(it))),
            }
            let offset = random.usize(..found.len() + 3) * usize::from(random.bool());
            let paging = Paging {
                offset: offset as u64,
                limit: 25,
            };
            let query = MessageQuery {
                filter: filter.clone(),
                search: search.into(),
                sort,
                descending,
                paging,
            };
            let page = self.archive.messages(&query).unwrap();
            let expected: Vec<_> = found
                .iter()
                .skip(offset)
                .take(25)
                .map(|it| it.1.clone())
                .collect();
            assert_eq!(
                (page.total as usize, page.rows),
                (found.len(), expected),
                "{query:?}"
            );
        }
    }

    fn check_windows(&self, filter: &Filter, rows: &[MessageRow]) {
        let middle = rows.len() / 2;
        let Some(row) = rows.get(middle) else { return };
        for (anchor, start) in [
            (Anchor::Tail, rows.len()),
            (Anchor::Position(3), 3),
            (
                Anchor::Time(row.time_ns),
                rows.partition_point(|it| it.time_ns < row.time_ns),
            ),
            (Anchor::Message(row.id.unwrap()), middle.saturating_sub(5)),
        ] {
            let window = self.archive.window(filter, anchor, 10).unwrap();
            let start = start.min(rows.len().saturating_sub(10));
            let end = rows.len().min(start + 10);
            assert_eq!(window.rows, rows[start..end]);
            assert_eq!(
                [window.before, window.after],
                [start, rows.len() - end].map(|it| it as u64)
            );
            let agents = window
                .rows
                .iter()
                .flat_map(|it| [Some(it.sender_id), it.receiver_id]);
            let agents: BTreeSet<_> = agents.flatten().collect();
            assert!(window.agents.iter().map(|it| it.agent.id).eq(agents));
            for lifeline in window.agents {
                let page = self.archive.agent(lifeline.agent.id, None).unwrap();
                let mut roles = page.map(|it| it.roles.rows).unwrap_or_default();
                roles.retain(|it| it.since_ns <= rows[end - 1].time_ns);
                roles.retain(|it| it.until_ns.is_none_or(|ns| ns >= rows[start].time_ns));
                assert_eq!(lifeline.roles.rows, roles);
            }
        }
    }

    fn check_graph(&self, filter: &Filter, by: GraphBy) {
        let view = Filtered::new(filter.clone(), Graph::new(by));
        let graph = self.file.view(view).unwrap().into_view();
        let whole = self.archive.graph(filter, by, ROW_LIMIT).unwrap();
        // Under a fate the fold learns of a message late, when its agents may have joined groups.
        if filter.fate.is_none() || by == GraphBy::Agent {
            assert_eq!(
                whole.edges,
                graph.edges().collect::<Vec<_>>(),
                "{by:?} {filter:?}"
            );
            assert_eq!(whole.nodes.iter().collect::<Vec<_>>(), graph.nodes());
        }
        let weights = |edges: &[Edge]| {
            let mut weights: Vec<_> = edges.iter().map(|it| it.messages.sent).collect();
            weights.sort_by_key(|it| Reverse(*it));
            weights
        };
        let (part, all) = (
            self.archive.graph(filter, by, 3).unwrap(),
            weights(&whole.edges),
        );
        let (heaviest, rest) = all.split_at(all.len().min(3));
        assert_eq!(weights(&part.edges), heaviest);
        assert_eq!(
            (part.edges_left_out as usize, part.messages_left_out),
            (rest.len(), rest.iter().sum())
        );
    }

    fn check_log(&self) {
        let agents = self.archive.agents(&AgentQuery::default()).rows;
        let agents = agents.iter().step_by(4).map(|it| Some(it.id));
        let has_gaps = self.archive.summary().gaps.count > 0;
        for (agent, until_ns) in agents
            .chain([None])
            .flat_map(|it| [(it, None), (it, Some(self.end_ns / 3))])
        {
            let filter = Filter {
                agent: agent.map(|id| id.to_string()),
                until_ns,
                ..Filter::default()
            };
            let (mut society, mut log) = (Society::new(), Log::new(filter));
            self.file.replay(&mut society.feeding(&mut log)).unwrap();
            // The filter dates a late reply by its request, and a page by its own time.
            let mut plain = log.into_lines();
            plain.retain(|line| until_ns.is_none_or(|ns| line.time_ns <= ns));
            let mut query = EventQuery {
                agent,
                until_ns,
                before: None,
                limit: 70,
            };
            let mut lines = Vec::new();
            loop {
                let page = self.archive.events(&query).unwrap();
                lines.splice(..0, page.lines);
                query.before = page.earlier;
                if page.earlier.is_none() {
                    break;
                }
            }
            for (mut line, mut expected) in lines.iter().cloned().zip(plain.iter().cloned()) {
                // Past a gap the fold forgets which message an action handles, and the index does not.
                if has_gaps && matches!(line.what, Happening::Did(Kind::Action | Kind::Publish)) {
                    for it in [&mut line, &mut expected] {
                        (it.roles, it.community, it.group) = Default::default();
                    }
                }
                assert_eq!(line, expected, "{query:?}");
            }
            assert_eq!(lines.len(), plain.len(), "{query:?}");
        }
    }

    fn check_agents(&self) {
        let (agents, log) = self.file.view((Agents::default(), Log::default())).unwrap();
        let (mut rows, mut query) = (
            agents.rows(),
            AgentQuery {
                paging: ALL,
                ..Default::default()
            },
        );
        assert_eq!(self.archive.agents(&query).rows, rows);
        for row in &rows {
            let page = self.archive.agent(row.id, None).unwrap().unwrap();
            assert_eq!(page.agent, *row);
            let mut partners = BTreeMap::<AgentId, [u64; 2]>::new();
            for (from, to) in self
                .rows
                .iter()
                .filter_map(|it| Some((it.sender_id, it.receiver_id?)))
            {
                for (side, own, other) in [(0, from, to), (1, to, from)] {
                    if own == row.id {
                        partners.entry(other).or_default()[side] += 1;
                    }
                }
            }
            let found = page
                .partners
                .rows
                .iter()
                .map(|it| (it.id, [it.sent, it.received]));
            assert_eq!(found.collect::<BTreeMap<_, _>>(), partners);
            let lines = log.lines().iter().filter(|it| it.agent_id == row.id);
            let lines = lines.filter(|it| it.what == Happening::Did(Kind::Publish));
            let values: BTreeMap<_, _> = lines
                .map(|it| (it.label.clone(), it.text.clone()))
                .collect();
            let found = page
                .published
                .into_iter()
                .map(|it| (Some(it.key), Some(it.value)));
            assert_eq!(found.collect::<BTreeMap<_, _>>(), values);
        }
        (query.search, query.sort, query.descending) = ("trader".into(), AgentSort::Sent, true);
        query.paging = Paging {
            offset: 2,
            limit: 4,
        };
        rows.retain(|it| it.name.starts_with("Trader"));
        rows.sort_by_key(|it| Reverse(it.sent));
        assert!(
            self.archive
                .agents(&query)
                .rows
                .iter()
                .eq(rows.iter().skip(2).take(4))
        );
    }

    /// The organisation, the mailboxes and the rates, against folds that stop early.
    fn check_moments(&self) {
        let (rates, mut sum) = (self.archive.rates(None, None, 6), [0; 7]);
        assert!((1..=6).contains(&rates.buckets.len()));
        for it in &rates.buckets {
            let at_ns = it.start_ns + rates.width_ns - 1;
            let mut views = ((Summary::default(), Groups::default()), Messages::default());
            self.file.feed_until(at_ns, &mut views).unwrap();
            let ((summary, groups), messages) = views;

            let counts = [
                it.sent,
                it.received,
                it.lost,
                it.refused,
                it.timed_out,
                it.roles_accepted,
                it.roles_rejected,
            ];
            sum = std::array::from_fn(|at| sum[at] + counts[at]);
            let Summary {
                messages: m,
                requests,
                roles,
                ..
            } = summary;
            let totals = [
                m.sent,
                m.received,
                m.lost,
                m.refused,
                requests.timed_out,
                roles.accepted,
                roles.rejected,
            ];
            assert_eq!((sum, it.agents_alive), (totals, summary.agents.alive));

            let (mut seats, mut found) = (BTreeSet::new(), BTreeSet::new());
            for group in groups.rows() {
                for role in &group.roles {
                    let seat =
                        |holder| (group.name.clone(), group.members, role.name.clone(), holder);
                    seats.extend(role.holders.iter().cloned().map(seat));
                }
            }
            let query = OrganizationQuery {
                at_ns: Some(at_ns),
                ..Default::default()
            };
            for group in self.archive.organization(&query).unwrap().rows {
                for (role, holders) in group.roles {
                    let seat =
                        |it: Holder| (group.name.clone(), group.members, role.clone(), it.name);
                    found.extend(holders.rows.into_iter().map(seat));
                }
            }
            assert_eq!(found, seats);

            for agent in self.archive.agents(&AgentQuery::default()).rows {
                let unread = messages.rows().zip(&self.rows).filter(|(then, last)| {
                    (then.status.fate, then.receiver_id) == (Fate::Pending, Some(agent.id))
                        && last.status.fate != Fate::Untracked
                });
                let page = self.archive.agent(agent.id, Some(at_ns)).unwrap().unwrap();
                assert!(page.mailbox.rows.iter().eq(unread.map(|(_, last)| last)));
            }
        }
    }

    fn check_statistics(&self) {
        let groups = self.file.view(Groups::default()).unwrap().rows();
        let rows = self.archive.role_statistics(&GroupQuery::default()).rows;
        let found = rows
            .into_iter()
            .map(|it| (it.name, (it.created, it.destroyed, it.verdicts, it.roles)));
        let expected = groups.into_iter().map(|it| {
            let asked = it
                .roles
                .into_iter()
                .filter(|role| !role.requests.is_empty());
            let roles = asked.map(|role| (role.name, role.verdicts)).collect();
            (
                it.name,
                (
                    it.turnover.created,
                    it.turnover.destroyed,
                    it.verdicts,
                    roles,
                ),
            )
        });
        assert_eq!(found.collect::<BTreeMap<_, _>>(), expected.collect());
        let state = self.file.view(State::default()).unwrap().snapshot();
        assert_eq!(self.archive.state(&Filter::default(), None).unwrap(), state);
    }
}
