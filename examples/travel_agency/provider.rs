//! A provider bids, and sells each ticket in a contract group made for that sale.

use std::collections::VecDeque;

use agr_core::prelude::*;
use fastrand::Rng;
use tokio::time::Instant;

use crate::market::*;

pub struct Provider {
    product: Product,
    random: Rng,
    /// Oldest first.
    unpaid: VecDeque<Sale>,
    sales: u32,
}

struct Sale {
    group: Group,
    price: u32,
    lapses: Instant,
}

#[agent]
impl Agent for Provider {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        cx.create_group_if_absent(&PROVIDERS).await?;
        cx.request_role(&self.product.providers()).await?;
        Ok(())
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            let mail = match self.unpaid.front() {
                Some(sale) => {
                    cx.receive_within(sale.lapses.saturating_duration_since(Instant::now()))
                        .await
                }
                None => Some(cx.receive().await),
            };
            // The other party may be gone by now; that costs one sale at most.
            let _ = match mail {
                None => self.cancel_oldest_sale(cx).await,
                Some(mail) if mail.is::<CallForBids>() => self.bid(cx, &mail).await,
                Some(mail) => match (mail.get::<Award>(), mail.get::<Payment>()) {
                    (Some(award), _) => self.draw_up_contract(cx, &mail, award.price).await,
                    (_, Some(payment)) => self.issue_ticket(cx, &mail, payment).await,
                    _ => Ok(()),
                },
            };
        }
    }
}

impl Provider {
    pub fn new(product: Product, random: Rng) -> Self {
        Self {
            product,
            random,
            unpaid: VecDeque::new(),
            sales: 0,
        }
    }
}

#[action]
impl Provider {
    async fn bid(&mut self, cx: &mut Context, call: &Mail) -> Result<()> {
        let is_slow = self.random.u8(..10) == 0;
        pause(&mut self.random, if is_slow { 80..140 } else { 2..20 }).await;
        cx.reply(
            call,
            Bid {
                price: self.random.u32(50..500),
            },
        )?;
        Ok(())
    }

    async fn draw_up_contract(&mut self, cx: &mut Context, award: &Mail, price: u32) -> Result<()> {
        self.sales += 1;
        cx.publish("sales", self.sales);
        let key = format!("{:016x}", self.random.u64(..));
        let contract = Contract {
            name: format!("contract-{}-{}", cx.id(), self.sales),
            key: key.clone(),
        };
        let group = contract.group();
        cx.create_secured_group(&group, move |applicant| applicant.key == Some(&key))
            .await?;
        cx.request_role_with_key(&group.role("seller"), &contract.key)
            .await?;
        self.unpaid.push_back(Sale {
            group,
            price,
            lapses: Instant::now() + ms(300),
        });
        cx.reply(award, contract)?;
        Ok(())
    }

    async fn issue_ticket(
        &mut self,
        cx: &mut Context,
        mail: &Mail,
        payment: &Payment,
    ) -> Result<()> {
        let position = self
            .unpaid
            .iter()
            .position(|sale| Some(&sale.group) == mail.group());
        let sale = position
            .and_then(|position| self.unpaid.remove(position))
            .ok_or("the contract has lapsed")?;
        if payment.card_number.len() == 16 {
            let _ = cx.reply(
                mail,
                Ticket {
                    product: self.product,
                    price: sale.price,
                },
            );
        }
        Ok(cx.leave_group(&sale.group).await?)
    }

    async fn cancel_oldest_sale(&mut self, cx: &mut Context) -> Result<()> {
        let sale = self.unpaid.pop_front().ok_or("no sale is open")?;
        Ok(cx.destroy_group(&sale.group).await?)
    }
}
