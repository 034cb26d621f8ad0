use std::collections::{BTreeSet, VecDeque};

use agr_core::weave::Scope;
use agr_core::{AgentId, MessageId, Refusal, action, pointcut};

pub struct Letter {
    pub id: MessageId,
    pub subject: &'static str,
    pub body: usize,
}

/// Groups need no making and have no manager. A role has room for four.
#[derive(Default)]
pub struct Town {
    seats: BTreeSet<(&'static str, &'static str, AgentId)>,
    post: VecDeque<(AgentId, Letter)>,
}

impl Town {
    #[pointcut(launch, peer = result, label = trade)]
    pub fn settle(&mut self, trade: &'static str) -> AgentId {
        AgentId::fresh()
    }

    #[pointcut(request_role, agent, group, role)]
    pub fn join(
        &mut self,
        agent: AgentId,
        group: &'static str,
        role: &'static str,
    ) -> Result<(), Refusal> {
        if self.holders(group, role).count() == 4 {
            return Err(Refusal::AccessDenied);
        }
        let is_new = self.seats.insert((group, role, agent));
        is_new.then_some(()).ok_or(Refusal::RoleAlreadyHandled)
    }

    #[pointcut(leave_role, agent, group, role)]
    pub fn leave(&mut self, agent: AgentId, group: &'static str, role: &'static str) -> bool {
        self.seats.remove(&(group, role, agent))
    }

    pub fn holders(&self, group: &str, role: &str) -> impl Iterator<Item = AgentId> {
        let is_wanted = move |seat: &&(&str, &str, _)| (seat.0, seat.1) == (group, role);
        self.seats.iter().filter(is_wanted).map(|seat| seat.2)
    }

    #[pointcut(send, peer = to, message = letter.id, conversation = letter.id, label = letter.subject)]
    pub fn send(&mut self, to: AgentId, letter: Letter) {
        self.post.push_back((to, letter));
    }

    #[pointcut(receive, message = letter.id, label = letter.subject)]
    fn open(letter: Letter) -> Letter {
        letter
    }

    /// Has each letter's receiver take a step, until the post is empty.
    pub fn run(&mut self, mut step: impl FnMut(&mut Self, AgentId, Letter)) {
        while let Some((agent, letter)) = self.post.pop_front() {
            // Says who is answerable for the step's sends, receipts and actions.
            let _scope = Scope {
                agent,
                ..Scope::current()
            }
            .enter();
            step(self, agent, Self::open(letter));
        }
    }
}

pub fn letter(subject: &'static str, body: usize) -> Letter {
    let id = MessageId::fresh();
    Letter { id, subject, body }
}

#[action]
fn price(grams: usize) -> usize {
    10 * grams
}

#[agr_monitor::main]
fn main() -> Result<(), Refusal> {
    let mut town = Town::default();
    let (seller, buyer) = (town.settle("Seller"), town.settle("Buyer"));
    town.join(seller, "market", "seller")?;
    town.join(buyer, "market", "buyer")?;

    let mut total = 0;
    town.send(buyer, letter("Shop", 0));
    town.run(|town, _, mail| match mail.subject {
        "Shop" => [3, 6]
            .into_iter()
            .for_each(|grams| town.send(seller, letter("Order", grams))),
        "Order" => town.send(buyer, letter("Invoice", price(mail.body))),
        _ => total += mail.body,
    });
    town.leave(buyer, "market", "buyer");
    println!("paid {total}");
    Ok(())
}
