//! An agent that does everything, at random. Refusals are part of the traffic, so it ignores them.

use std::sync::Arc;
use std::time::Duration;

use agr_core::prelude::*;
use fastrand::Rng;
use tokio::time::{Instant, sleep};

use crate::town::Town;

const PATIENCE: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Message)]
enum Note {
    Offer,
    Order,
    Invoice,
    Receipt,
    Complaint,
}

#[derive(Clone, Message)]
struct News;

#[derive(Message)]
struct Question;

#[derive(Message)]
enum Answer {
    Yes,
    No,
}

pub struct Member {
    town: Arc<Town>,
    random: Rng,
    /// The group that it never leaves.
    home: usize,
    /// A role that it holds for a while, and that role's group.
    visit: Option<(usize, Role)>,
    /// Whoever last sent it a note; at first, itself. The address may go stale.
    contact: Option<Address>,
}

#[agent]
impl Agent for Member {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        let role = self.town.any_role_in(self.home, &mut self.random);
        cx.create_group_if_absent(&role.group).await?;
        cx.request_role(role).await?;
        self.contact = cx.my_address(role);
        Ok(())
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        while self.town.is_open() {
            self.listen(cx).await;
            for _ in 0..self.random.u8(1..32) {
                if self.town.is_open() {
                    self.take_turn(cx).await?;
                }
            }
        }
        Ok(())
    }
}

impl Member {
    pub fn new(town: Arc<Town>, mut random: Rng) -> Self {
        Self {
            home: town.any_group(&mut random),
            town,
            random,
            visit: None,
            contact: None,
        }
    }

    /// Handles mail for a while.
    async fn listen(&mut self, cx: &mut Context) {
        let until = Instant::now() + Duration::from_millis(self.random.u64(1..200));
        while let Some(mail) = cx.receive_within(until - Instant::now()).await {
            if mail.is::<Note>() {
                self.contact = mail.sender_address().cloned();
            } else if mail.is::<Question>() {
                self.answer(cx, &mail).await;
            }
        }
    }

    async fn answer(&mut self, cx: &mut Context, question: &Mail) {
        match self.random.u8(..100) {
            0 => return,
            1 => sleep(2 * PATIENCE).await,
            _ => {}
        }
        let answer = if self.random.bool() {
            Answer::Yes
        } else {
            Answer::No
        };
        self.town.count(1);
        let _ = cx.reply(question, answer);
    }

    async fn take_turn(&mut self, cx: &mut Context) -> Result<()> {
        let group = match self.visit {
            Some((group, _)) if self.random.bool() => group,
            _ => self.home,
        };
        let role = self.town.any_role_in(group, &mut self.random);
        let notes = [
            Note::Offer,
            Note::Order,
            Note::Invoice,
            Note::Receipt,
            Note::Complaint,
        ];
        let note = notes[self.random.usize(..notes.len())];
        match self.random.u16(..1000) {
            0..5 => self.come_or_go(cx).await?,
            5..15 => self.forget_contact(),
            15..35 => {
                let delivered = cx.broadcast(role, News);
                self.town
                    .count(delivered.map_or(1, |it| it.copies + it.refused));
            }
            35..235 => {
                self.town.count(1);
                let answer = cx.request(role, Question, PATIENCE).await;
                if matches!(answer, Err(RequestError::TimedOut)) && self.random.u8(..4) == 0 {
                    cx.purge();
                }
            }
            roll => {
                self.town.count(1);
                let _ = match &self.contact {
                    Some(contact) if roll < 400 => cx.send(contact, note),
                    _ => cx.send(role, note),
                };
            }
        }
        Ok(())
    }

    async fn come_or_go(&mut self, cx: &mut Context) -> Result<()> {
        if let Some((_, role)) = self.visit.take() {
            return Ok(cx.leave_role(&role).await?);
        }
        let group = self.town.any_group(&mut self.random);
        let role = self.town.any_role_in(group, &mut self.random);
        if cx.request_role(role).await.is_ok() {
            self.visit = Some((group, role.clone()));
        }
        Ok(())
    }

    #[action]
    fn forget_contact(&mut self) {
        self.contact = None;
    }
}
