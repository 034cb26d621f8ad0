//! A client shops until it has a ticket, then brings in a newcomer or two and leaves.

use agr_core::prelude::*;
use fastrand::Rng;
use tokio::sync::mpsc::UnboundedSender;

use crate::market::*;

/// Up to about this many clients shop at once.
const CROWD: usize = 4;

pub struct Client {
    product: Product,
    random: Rng,
    /// Tells `main` of each sale.
    tickets: UnboundedSender<Ticket>,
}

#[agent]
impl Agent for Client {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        // Some would rather deal with the providers themselves, but have no licence.
        if self.random.u8(..4) == 0 {
            let _ = cx.request_role(&CLIENTS.role("broker")).await;
        }
        cx.request_role(&CLIENTS.role("client")).await?;
        Ok(())
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let ticket = loop {
            pause(&mut self.random, 30..300).await;
            match self.shop(cx).await {
                Ok(ticket) => break ticket,
                // As in the paper, a client that starts over asks for a role that it still has.
                Err(_) => drop(cx.request_role(&CLIENTS.role("client")).await),
            }
        };
        let _ = self.tickets.send(ticket);

        let others = cx.agents_with_role(&CLIENTS.role("client")).len();
        let newcomers = (0..if others + 1 < CROWD { 2 } else { 1 })
            .map(|_| Self::new(self.random.fork(), self.tickets.clone()));
        // Refused only once the agency is closing.
        let _ = cx.launch_many(newcomers).await;
        Ok(cx.leave_group(&CLIENTS).await?)
    }
}

impl Client {
    pub fn new(mut random: Rng, tickets: UnboundedSender<Ticket>) -> Self {
        Self {
            product: Product::ALL[random.usize(..Product::ALL.len())],
            random,
            tickets,
        }
    }
}

#[action]
impl Client {
    async fn shop(&mut self, cx: &mut Context) -> Result<Ticket> {
        let proposals = cx
            .broadcast_request(&CLIENTS.role("broker"), Enquiry(self.product), ms(200))
            .await?;
        let best = Self::choose(&proposals).ok_or("no broker answered in time")?;
        for other in proposals
            .iter()
            .filter(|proposal| proposal.id() != best.id())
        {
            cx.reply(other, Decision::Decline)?;
        }
        let contract = cx.request(best, Decision::Accept, ms(250)).await?.take();
        self.pay(cx, contract.ok_or("the broker sent no contract")?)
            .await
    }

    fn choose(proposals: &[Mail]) -> Option<&Mail> {
        proposals.iter().min_by_key(|mail| {
            mail.get::<Proposal>()
                .map_or(u32::MAX, |proposal| proposal.price)
        })
    }

    async fn pay(&mut self, cx: &mut Context, contract: Contract) -> Result<Ticket> {
        // One who looks for the card too long finds the contract gone.
        pause(&mut self.random, 10..360).await;
        let group = contract.group();
        cx.request_role_with_key(&group.role("buyer"), &contract.key)
            .await?;
        let payment = Payment {
            card_number: format!("{:016}", self.random.u64(..10_u64.pow(16))),
        };
        let answer = cx.request(&group.role("seller"), payment, ms(300)).await;
        let _ = cx.leave_group(&group).await;
        Ok(answer?.take().ok_or("the seller sent no ticket")?)
    }
}
