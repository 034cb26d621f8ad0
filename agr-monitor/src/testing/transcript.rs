//! The view behind a test's monitor.

use agr_core::{AgentId, MessageId, Name};
use foldhash::HashMap;

use super::Conversation;
use super::line::{Line, Party};
use crate::views::Messages;
use crate::{Entry, Fact, Fate, Society, View};

/// Every message, with what the message table leaves out.
#[derive(Default)]
pub(super) struct Transcript {
    messages: Messages,
    /// The place of each message among receipts, by its number.
    receipts: HashMap<u64, usize>,
    types: HashMap<AgentId, Option<Name>>,
    /// Agents that the society has no name for, numbered as they appear: their ids differ from run to run.
    strangers: HashMap<AgentId, usize>,
    gaps: bool,
}

impl Transcript {
    pub fn conversation(&self) -> Conversation {
        let party = |id, name: &Name, role: &Option<Name>| Party {
            name: match self.strangers.get(&id) {
                Some(number) => format!("agent#{number}").into(),
                None => name.clone(),
            },
            type_name: self.types.get(&id).cloned().flatten(),
            role: role.clone(),
        };
        let mut labels = HashMap::<MessageId, &Name>::default();
        let lines = self.messages.rows().zip(0..).map(|(row, number)| {
            labels.extend(row.id.zip(row.label.as_ref()));
            let receiver = row.receiver_id.zip(row.receiver.as_ref());
            Line {
                sender: party(row.sender_id, &row.sender, &row.sender_role),
                receiver: receiver.map(|(id, name)| party(id, name, &row.receiver_role)),
                answers: row
                    .reply_to
                    .and_then(|id| labels.get(&id).copied().cloned()),
                receipt: self.receipts.get(&number).copied(),
                row: row.clone(),
            }
        });
        Conversation {
            lines: lines.collect(),
            has_gaps: self.gaps,
        }
    }

    fn meet(&mut self, id: AgentId, society: &Society) {
        if let Some(agent) = society.agent(id) {
            self.types
                .entry(id)
                .or_insert_with(|| agent.type_name.clone());
        } else if id != AgentId::HOST
            && !self.types.contains_key(&id)
            && society.name(id).starts_with("agent#")
        {
            let number = self.strangers.len() + 1;
            self.strangers.entry(id).or_insert(number);
        }
    }
}

impl View for Transcript {
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
        self.messages.entry(entry, society);
    }

    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
        self.messages.fact(fact, society);
        match *fact {
            Fact::Sent { message, .. } => {
                for id in [Some(message.sender), message.receiver()]
                    .into_iter()
                    .flatten()
                {
                    self.meet(id, society);
                }
            }
            Fact::Settled(message) if message.fate == Fate::Received => {
                self.receipts.insert(message.number, self.receipts.len());
            }
            Fact::Notice(crate::Notice::Gap { .. }) => self.gaps = true,
            _ => {}
        }
    }
}
