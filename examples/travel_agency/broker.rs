//! A broker serves one client at a time, and only ever the latest to ask.

use agr_core::Applicant;
use agr_core::prelude::*;
use fastrand::Rng;

use crate::market::*;

pub struct Broker {
    random: Rng,
}

#[agent]
impl Agent for Broker {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        let admits = |applicant: &Applicant<'_>| {
            applicant.role == "client" || applicant.key == Some(BROKER_LICENCE)
        };
        cx.create_secured_group_if_absent(&CLIENTS, admits).await?;
        cx.request_role_with_key(&CLIENTS.role("broker"), BROKER_LICENCE)
            .await?;
        cx.create_group_if_absent(&PROVIDERS).await?;
        cx.request_role(&PROVIDERS.role("broker")).await?;
        Ok(())
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        loop {
            // Whatever piled up during the last deal is thrown away, but for the newest.
            let mail = match cx.purge() {
                Some(mail) => mail,
                None => cx.receive().await,
            };
            if let Some(&Enquiry(product)) = mail.get() {
                // A deal that falls through is no reason to close the shop.
                let _ = self.serve(cx, &mail, product).await;
                pause(&mut self.random, 20..150).await;
            }
        }
    }
}

impl Broker {
    pub fn new(random: Rng) -> Self {
        Self { random }
    }

    #[action]
    async fn serve(&mut self, cx: &mut Context, enquiry: &Mail, product: Product) -> Result<()> {
        let bids = cx
            .broadcast_request(&product.providers(), CallForBids(product), ms(90))
            .await?;
        let priced = bids
            .iter()
            .filter_map(|mail| Some((mail.get::<Bid>()?.price, mail)));
        let (bid, winner) = priced
            .min_by_key(|(price, _)| *price)
            .ok_or("nobody bid in time")?;

        let price = self.add_commission(bid);
        let decision = cx.request(enquiry, Proposal { price }, ms(250)).await?;
        if let Some(Decision::Accept) = decision.get() {
            let contract: Option<Contract> =
                cx.request(winner, Award { price }, ms(150)).await?.take();
            cx.reply(&decision, contract.ok_or("the provider sent no contract")?)?;
        }
        Ok(())
    }

    #[action]
    fn add_commission(&mut self, bid: u32) -> u32 {
        bid + bid * self.random.u32(5..15) / 100
    }
}
