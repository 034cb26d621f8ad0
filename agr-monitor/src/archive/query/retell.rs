//! The log's lines for records from the middle of a run.
//!
//! The [`Log`] writes each, in a society staged from the index as it was at that record.

use std::collections::BTreeMap;
use std::sync::Arc;

use agr_core::{AgentId, Family, Kind, MessageId, Outcome, Record};

use crate::archive::index::remarks::{self, Remark};
use crate::archive::index::{Cast, agent_in, cell_of, messages, tenures};
use crate::archive::store::Fetched;
use crate::views::{Happening, Log, LogLine};
use crate::{AgentInfo, Ending, Entry, Fact, Fate, Grant, Notice, Place, Shape, Society};
use crate::{Tracked, View};

/// A record that outlives its block.
pub(super) struct Kept {
    pub number: u64,
    time_ns: u64,
    agents: [AgentId; 2],
    /// Its message, conversation, the message that it answers, and its cause.
    ids: [MessageId; 4],
    shape: Arc<Shape>,
    place: Option<Arc<Place>>,
    text: Option<String>,
}

impl Kept {
    pub fn new(number: u64, entry: &Entry<'_>) -> Self {
        Self {
            number,
            time_ns: entry.time_ns(),
            agents: [entry.agent, entry.peer],
            ids: [
                entry.message,
                entry.conversation,
                entry.answers,
                entry.cause,
            ],
            shape: entry.shape.clone(),
            place: entry.place.cloned(),
            text: entry.text.map(str::to_owned),
        }
    }

    /// As much of it as the log reads.
    pub fn entry(&self) -> Entry<'_> {
        let ([agent, peer], [message, conversation, answers, cause]) = (self.agents, self.ids);
        Entry {
            real_ns: self.time_ns,
            simulated_ns: None,
            agent,
            peer,
            message,
            conversation,
            answers,
            cause,
            timeout_ms: None,
            shape: &self.shape,
            place: self.place.as_ref(),
            text: self.text.as_deref(),
        }
    }

    /// The earlier messages that its lines may draw on.
    pub fn messages(&self) -> impl Iterator<Item = MessageId> + use<> {
        let [message, _, answers, cause] = self.ids;
        let ids = match self.shape.kind {
            Kind::Send | Kind::Request => [answers, MessageId::NONE],
            kind if kind.family() == Family::Action => [cause, MessageId::NONE],
            _ => [message, answers],
        };
        ids.into_iter().filter_map(MessageId::some)
    }
}

/// What the index knows about some records.
pub(super) struct Context {
    pub remarks: BTreeMap<u64, Vec<Fetched<{ remarks::COLUMNS }>>>,
    pub messages: BTreeMap<u64, Fetched<{ messages::COLUMNS }>>,
    pub tenures: Vec<Fetched<{ tenures::COLUMNS }>>,
    pub cast: Cast,
    pub reasons: Vec<Outcome>,
}

/// The record that a gap at the very start of a run follows.
pub(super) const BEFORE_THE_FIRST: u64 = 0;

impl Context {
    /// The lines of the records, or those that are in one agent's log.
    pub fn retell(&self, records: &[Kept], agent: Option<AgentId>) -> Vec<LogLine> {
        let (mut society, mut opening) = (Society::new(), Log::default());
        for gap in self.remarks.get(&BEFORE_THE_FIRST).into_iter().flatten() {
            tell(gap, None, &mut opening, &society);
        }
        let mut all = opening.into_lines();
        for record in records {
            let remarks = self.remarks.get(&record.number).map_or(&[][..], |it| it);
            let concerns = |agent| {
                let mut rows = remarks.iter().filter(|it| is(it, Remark::Concerns));
                rows.any(|it| it.cells[remarks::AGENT] == cell_of(agent))
            };
            let is_kept = |line: &LogLine| match (agent, line.what) {
                (None, _) | (_, Happening::Gap) => true,
                (Some(agent), Happening::Did(_)) => line.agent_id == agent || concerns(agent),
                (Some(agent), _) => line.agent_id == agent,
            };
            let lines = self.lines(record, remarks, &mut society);
            all.extend(lines.into_iter().filter(is_kept));
        }
        all
    }

    fn lines(
        &self,
        record: &Kept,
        remarks: &[Fetched<{ remarks::COLUMNS }>],
        society: &mut Society,
    ) -> Vec<LogLine> {
        let entry = record.entry();
        let open: Vec<_> = record
            .messages()
            .filter_map(|id| self.open(id, &entry))
            .collect();
        let agents = open.iter().flat_map(|it| [it.sender, it.peer]);
        let others = remarks.iter().map(|it| agent_in(it.cells[remarks::AGENT]));
        let agents = agents.chain(record.agents).chain(others);
        society.stage(
            record.time_ns,
            agents.filter_map(|id| self.agent(id, record.number)),
        );
        society.stage_messages(open);
        let society = &*society;

        let mut log = Log::default();
        if entry.shape.kind.family() == Family::Action {
            self.remind(&mut log, record, society);
        }
        let own = log.lines().len();
        log.entry(&entry, society);
        let is_give_up = entry.shape.kind == Kind::GiveUp;
        let request = if is_give_up {
            entry.message
        } else {
            entry.answers
        };
        let request = self
            .messages
            .get(&request.0)
            .map(|row| (row, self.message(row)));
        if let Some((row, request)) = &request {
            let ended = Tracked {
                why: messages::why_at_first(&row.cells),
                ended_ns: record.time_ns,
                ..request.clone()
            };
            log.fact(&Fact::Ended(&ended), society);
        }
        for remark in remarks {
            tell(remark, request.as_ref().map(|it| &it.1), &mut log, society);
        }
        let mut lines = log.into_lines().split_off(own);
        if let Some((line, took)) = lines
            .first_mut()
            .zip(remarks.iter().find(|it| is(it, Remark::Took)))
        {
            line.duration_ns = Some(took.cells[remarks::DURATION]);
        }
        lines
    }

    fn message(&self, row: &Fetched<{ messages::COLUMNS }>) -> Tracked {
        messages::tracked(row, &self.reasons)
    }

    /// A message as the ledger had it just before `entry`, unless a gap had closed it.
    fn open(&self, id: MessageId, entry: &Entry<'_>) -> Option<Tracked> {
        let mut message = self.message(self.messages.get(&id.0)?);
        let ends_here = match entry.shape.kind {
            Kind::GiveUp => true,
            Kind::Receive => id == entry.answers,
            Kind::Refuse => message.ending.is_some(),
            _ => false,
        };
        if !ends_here {
            return (message.fate != Fate::Untracked).then_some(message);
        }
        let ending = message.ending.replace(Ending::Pending);
        ending
            .is_some_and(|it| it != Ending::Untracked)
            .then_some(message)
    }

    fn agent(&self, id: AgentId, record: u64) -> Option<AgentInfo> {
        let phase = self.cast.turn(id, record).and_then(|turn| turn.phase);
        Some(AgentInfo {
            phase,
            ..self.cast.info(id)?
        })
    }

    /// Tells the log which roles the agent of an action held, and which message it was handling.
    fn remind(&self, log: &mut Log, record: &Kept, society: &Society) {
        let entry = record.entry();
        let agent = entry.agent;
        let held = self.tenures.iter().filter(|it| {
            let records = it.cells[tenures::SINCE_RECORD]..it.cells[tenures::UNTIL_RECORD];
            it.cells[tenures::AGENT] == cell_of(agent) && records.contains(&record.number)
        });
        for role in held.filter_map(tenures::role_of) {
            let (kernel, role, how) = (entry.shape.kernel, &role, Grant::Request);
            log.fact(
                &Fact::RoleGranted {
                    kernel,
                    agent,
                    role,
                    how,
                },
                society,
            );
        }
        let turn = self.cast.turn(agent, record.number);
        if turn.is_none_or(|turn| turn.cause != entry.cause) {
            let receipt = Entry {
                message: entry.cause,
                shape: &Shape::of(&Record::new(Kind::Receive)).into(),
                ..entry
            };
            log.entry(&receipt, society);
        }
    }
}

fn is(row: &Fetched<{ remarks::COLUMNS }>, remark: Remark) -> bool {
    row.cells[remarks::WHAT] == remark as u64
}

/// Tells the log the fact that a remark stands for. `request` is the one that its record answers.
fn tell(
    remark: &Fetched<{ remarks::COLUMNS }>,
    request: Option<&Tracked>,
    log: &mut Log,
    society: &Society,
) {
    let (kernel, agent) = (remark.shape.kernel, agent_in(remark.cells[remarks::AGENT]));
    let role = tenures::role_of(remark);
    let fact = match (&role, request.and_then(|it| Some((it, it.why?)))) {
        (Some(role), _) if is(remark, Remark::MadeManager) => Fact::RoleGranted {
            kernel,
            agent,
            role,
            how: Grant::Succession,
        },
        (Some(role), _) => Fact::RoleReleased {
            kernel,
            agent,
            role,
            since_ns: 0,
        },
        (_, Some((request, was))) if is(remark, Remark::LateReply) => {
            Fact::LateReply { request, was }
        }
        _ if is(remark, Remark::Gap) => Fact::Notice(Notice::Gap { records: 0 }),
        _ => return,
    };
    log.fact(&fact, society);
}
