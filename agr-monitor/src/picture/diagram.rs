//! A diagram of a recording, for a file: what to ask the archive, and what to say about the answer.

use agr_core::MessageId;
use foldhash::HashSet;

use super::text::{counted, quoted};
use super::{Palette, Sequence, SequenceOptions, Svg, graph};
use crate::archive::{AgentQuery, Anchor, Archive, Error, Lifeline, Network, Paging, Window};
use crate::render::phrases::join;
use crate::render::time;
use crate::views::{Filter, GraphBy, MessageRow};

/// What a [`Diagram`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The first messages, in order.
    Sequence {
        /// One lifeline for each role instead of each agent.
        by_role: bool,
    },
    /// The busiest edges of the conversation graph.
    Graph(GraphBy),
}

/// A sequence diagram or a graph that stands alone: it names its filter, and says what it leaves out.
#[derive(Debug)]
pub struct Diagram {
    content: Content,
    notes: Vec<String>,
}

#[derive(Debug)]
enum Content {
    Sequence {
        window: Window,
        earlier: Vec<MessageRow>,
        palette: Option<Palette>,
        options: SequenceOptions<'static>,
    },
    Graph(Network),
}

impl Diagram {
    /// Takes `limit` messages or edges at most of those that `filter` keeps. The default is 200 messages, or 40 edges.
    pub fn new(
        archive: &Archive,
        filter: &Filter,
        subject: Subject,
        limit: Option<usize>,
    ) -> Result<Self, Error> {
        let mut notes = caveats(archive, filter);
        let content = match subject {
            Subject::Graph(by) => {
                let network = archive.graph(filter, by, limit.unwrap_or(40))?;
                notes.extend(graph::notes(&network));
                Content::Graph(network)
            }
            Subject::Sequence { by_role } => {
                let mut window =
                    archive.window(filter, Anchor::Position(0), limit.unwrap_or(200))?;
                let last_ns = window
                    .rows
                    .last()
                    .filter(|_| window.after > 0)
                    .map(|it| it.time_ns);
                let mut options = SequenceOptions {
                    by_role,
                    span_ns: Some(
                        filter.since_ns.unwrap_or(0)
                            ..=last_ns.or(filter.until_ns).unwrap_or(u64::MAX),
                    ),
                    notes: std::mem::take(&mut notes),
                    ..SequenceOptions::default()
                };
                let timeless = Filter {
                    since_ns: None,
                    until_ns: None,
                    ..filter.clone()
                };
                if timeless.is_empty() && !by_role {
                    add_silent_agents(archive, &mut window, &mut options)?;
                }
                let earlier = earlier_requests(archive, &window)?;
                notes = Sequence::new(&window, &options).notes().to_vec();
                // Two contracts in this window may be two of thousands. A filter may show none of the run's busiest groups.
                let palette = filter.is_empty().then(|| Palette::of_run(archive));
                Content::Sequence {
                    window,
                    earlier,
                    palette,
                    options,
                }
            }
        };
        Ok(Self { content, notes })
    }

    /// Whether it has no message.
    pub fn is_empty(&self) -> bool {
        match &self.content {
            Content::Sequence { window, .. } => window.rows.is_empty(),
            Content::Graph(network) => network.edges.is_empty(),
        }
    }

    /// Whether the limit cut it short.
    pub fn has_more(&self) -> bool {
        match &self.content {
            Content::Sequence { window, .. } => window.after > 0,
            Content::Graph(network) => network.edges_left_out > 0,
        }
    }

    /// The sentences above it.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// As SVG.
    pub fn svg(&self) -> Svg {
        self.write(|it| it.svg(), graph::with_notes)
    }

    /// As Mermaid.
    pub fn mermaid(&self) -> String {
        self.write(|it| it.mermaid(), graph::source::mermaid)
    }

    /// As PlantUML.
    pub fn plantuml(&self) -> String {
        self.write(|it| it.plantuml(), graph::source::plantuml)
    }

    fn write<T>(
        &self,
        of_sequence: fn(&Sequence<'_>) -> T,
        of_graph: fn(&Network, &[String]) -> T,
    ) -> T {
        match &self.content {
            Content::Sequence {
                window,
                earlier,
                palette,
                options,
            } => of_sequence(&Sequence::new(
                window,
                &SequenceOptions {
                    earlier,
                    palette: palette.as_ref(),
                    ..options.clone()
                },
            )),
            Content::Graph(network) => of_graph(network, &self.notes),
        }
    }
}

/// The messages outside `window` that its replies answer, for [`SequenceOptions::earlier`].
pub fn earlier_requests(archive: &Archive, window: &Window) -> Result<Vec<MessageRow>, Error> {
    let mut known: HashSet<MessageId> = window.rows.iter().filter_map(|row| row.id).collect();
    let wanted = window
        .rows
        .iter()
        .filter_map(|row| row.reply_to)
        .filter(|id| known.insert(*id));
    wanted
        .filter_map(|id| archive.message(id).transpose())
        .collect()
}

/// An agent to which nobody talks is worth seeing. Of a large society they would fill the picture.
fn add_silent_agents(
    archive: &Archive,
    window: &mut Window,
    options: &mut SequenceOptions<'_>,
) -> Result<(), Error> {
    let query = AgentQuery {
        paging: Paging::first(options.max_lifelines),
        ..AgentQuery::default()
    };
    let agents = archive.agents(&query);
    // Silence in a small part of a run says little, and is worth less room.
    let room = options.max_lifelines / if window.after > 0 { 3 } else { 1 };
    if agents.total > room as u64 {
        let rest = agents.total.saturating_sub(window.agents.len() as u64);
        options.notes.extend(
            (rest > 0)
                .then(|| format!("Left out: {} with no message here.", counted(rest, "agent"))),
        );
        return Ok(());
    }
    for agent in agents.rows {
        if !window.agents.iter().any(|it| it.agent.id == agent.id)
            && let Some(page) = archive.agent(agent.id, None)?
        {
            window.agents.push(Lifeline {
                agent,
                roles: page.roles,
            });
        }
    }
    Ok(())
}

/// What a reader who has only the picture must know.
fn caveats(archive: &Archive, filter: &Filter) -> Vec<String> {
    let named =
        |what, name: &Option<String>| name.as_deref().map(|it| format!("{what} {}", quoted(it)));
    let conditions = [
        named("agent", &filter.agent),
        named("group", &filter.group),
        named("role", &filter.role),
        filter.conversation.map(|id| format!("conversation {id}")),
        filter.fate.map(|fate| format!("fate {fate}")),
        filter.since_ns.map(|ns| format!("from {}", time(ns))),
        filter.until_ns.map(|ns| format!("to {}", time(ns))),
    ];
    let progress = archive.progress();
    let forgotten = progress.forgotten.messages;
    let notes = [
        (!filter.is_empty()).then(|| format!("Filtered: {}.", join(", ", conditions))),
        (progress.gaps.count > 0 || !progress.damage.is_empty())
            .then(|| "The recording has gaps or damage: messages may be missing.".into()),
        (!progress.sealed)
            .then(|| "The recording is not sealed: the run was cut short, or goes on.".into()),
        (forgotten > 0).then(|| {
            format!(
                "Left out: the oldest {}, which the index has no room for.",
                counted(forgotten, "message")
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}
