//! An agent that uses the primitives at random, and keeps its own tally of what came of them.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use agr_core::prelude::*;
use agr_core::{AgentId, Delivered, Replies, Request, SendError};
use fastrand::Rng;
use futures_util::FutureExt;
use tokio::task::coop::unconstrained;
use tokio::time::{sleep, timeout};

use crate::kernel::support::ms;

/// Every agent of the start-up holds this role, in a community that nobody destroys.
pub const RESIDENT: Role = Role::new("home", "hall", "resident");

/// What the members of one society share.
#[derive(Default)]
pub struct World {
    /// A society either collects replies to broadcasts, or cuts `end` short. An agent that lost
    /// such a wait half-way could not know how many replies it had taken.
    pub collects_replies: bool,
    /// Members that exist and have steps left to take.
    pub busy: AtomicU64,
    /// Notes that were dropped unread, whether or not they were sent.
    pub unread: AtomicU64,
    pub handles: Mutex<Vec<AgentHandle>>,
    pub tallies: Mutex<Vec<Tally>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub agent: AgentId,
    pub internal: bool,
    pub crashed: bool,
    pub groups_created: u64,
    pub roles_accepted: u64,
    pub roles_rejected: u64,
    pub sent: u64,
    pub refused: u64,
    /// Notes for which it stopped waiting for room.
    pub unsent: u64,
    pub received: u64,
    pub answered: u64,
    pub timed_out: u64,
    pub failed: u64,
    pub cancelled: u64,
    /// Copies of a broadcast that timed out or whose receivers died: its sender is not told which.
    pub unanswered: u64,
}

#[derive(Clone, Message)]
struct Note {
    world: Arc<World>,
    was_read: bool,
}

impl Drop for Note {
    fn drop(&mut self) {
        self.world.unread.fetch_add((!self.was_read).into(), SeqCst);
    }
}

pub struct Member {
    world: Arc<World>,
    random: Rng,
    tally: Tally,
    /// How many more generations may follow it.
    heirs: u8,
    is_busy: bool,
    addresses: Vec<Address>,
    /// Mail that it has read, and may answer at any later time.
    desk: Vec<Mail>,
    collecting: Option<Replies<Note>>,
}

/// Evaluates `$body` with `$to` as a recipient of any kind.
macro_rules! to_anyone {
    ($member:ident, |$to:ident| $body:expr) => {
        match (
            $member.random.u8(..6),
            $member.desk.pop(),
            $member.addresses.last().cloned(),
        ) {
            (0..2, Some(mail), _) => {
                let $to = &mail;
                $body
            }
            (2, _, Some(address)) => {
                let $to = &address;
                $body
            }
            (3, ..) => {
                let $to = &$member.anyone();
                $body
            }
            (4, ..) => {
                let role = $member.role();
                let $to = role.sent_as("p");
                $body
            }
            _ => {
                let $to = &$member.role();
                $body
            }
        }
    };
}

impl Member {
    pub fn new(world: &Arc<World>, seed: u64, internal: bool, heirs: u8) -> Self {
        world.busy.fetch_add(1, SeqCst);
        Self {
            world: world.clone(),
            random: Rng::with_seed(seed),
            tally: Tally {
                internal,
                ..Tally::default()
            },
            heirs,
            is_busy: true,
            addresses: Vec::new(),
            desk: Vec::new(),
            collecting: None,
        }
    }

    fn heir(&mut self, internal: bool) -> Option<Self> {
        self.heirs = self.heirs.checked_sub(1)?;
        Some(Self::new(
            &self.world,
            self.random.u64(..),
            internal,
            self.heirs,
        ))
    }

    fn note(&self) -> Note {
        Note {
            world: self.world.clone(),
            was_read: false,
        }
    }

    fn anyone(&mut self) -> AgentHandle {
        self.random
            .choice(&*self.world.handles.lock().unwrap())
            .unwrap()
            .clone()
    }

    fn group(&mut self) -> Group {
        let (community, name) = self
            .random
            .choice([("a", "x"), ("a", "y"), ("b", "x")])
            .unwrap();
        Group::new(community, name)
    }

    fn role(&mut self) -> Role {
        match self
            .random
            .choice(["p", "p", "q", "manager", "resident"])
            .unwrap()
        {
            "resident" => RESIDENT,
            name => self.group().role(name),
        }
    }

    fn read(&mut self, mails: impl IntoIterator<Item = Mail>) {
        for mut mail in mails {
            mail.get_mut::<Note>().unwrap().was_read = true;
            self.tally.received += 1;
            self.desk.push(mail);
        }
    }

    fn count_send<T>(&mut self, sent: Result<T, SendError<Note>>) {
        self.tally.sent += 1;
        self.tally.refused += u64::from(sent.is_err());
    }

    /// Gives how many copies were accepted, and how many refused.
    fn count_broadcast(&mut self, delivered: Option<Delivered>) -> (u64, u64) {
        let (copies, refused) =
            delivered.map_or((0, 1), |it| (it.copies as u64, it.refused as u64));
        self.tally.sent += copies + refused;
        self.tally.refused += refused;
        (copies, refused)
    }

    fn rest(&mut self) {
        self.world
            .busy
            .fetch_sub(std::mem::take(&mut self.is_busy).into(), SeqCst);
    }

    async fn reorganize(&mut self, cx: &mut Context) {
        let (group, role) = (self.group(), self.role());
        let created = match self.random.u8(..40) {
            0..3 => cx.create_group(&group).await.is_ok(),
            3..6 => cx.create_group_if_absent(&group).await.unwrap(),
            6..9 => cx
                .create_secured_group(&group, |asker| asker.key == Some("yes"))
                .await
                .is_ok(),
            9..28 => {
                let key = if self.random.bool() { "yes" } else { "no" };
                match cx.request_role_with_key(&role, key).await {
                    Ok(()) => self.tally.roles_accepted += 1,
                    Err(_) => self.tally.roles_rejected += 1,
                }
                false
            }
            choice => {
                let _ = match choice {
                    28..32 => cx.leave_role(&role).await,
                    32..34 => cx.leave_group(&group).await,
                    34 => cx.destroy_role(&group.role(role.name)).await,
                    35 => cx.destroy_group(&group).await,
                    36 => cx.destroy_community("b").await,
                    _ => return self.addresses.extend(cx.agent_with_role(&role)),
                };
                false
            }
        };
        self.tally.groups_created += u64::from(created);
    }

    async fn send(&mut self, cx: &mut Context) {
        let note = self.note();
        match self.random.u8(..4) {
            0 => {
                let delivered = cx.broadcast(&self.role(), note).ok();
                self.count_broadcast(delivered);
            }
            1 => {
                // Counted first, because a kill may end the wait.
                self.tally.unsent += 1;
                if let Ok(sent) =
                    to_anyone!(self, |to| timeout(ms(1), cx.send_when_room(to, note)).await)
                {
                    self.tally.unsent -= 1;
                    self.count_send(sent);
                }
            }
            _ => {
                let sent = to_anyone!(self, |to| cx.send(to, note));
                self.count_send(sent);
            }
        }
    }

    async fn request(&mut self, cx: &mut Context) {
        let (note, limit) = (
            self.note(),
            self.random
                .choice([None, Some(ms(0)), Some(ms(1))])
                .unwrap(),
        );
        let mut request: Request<Note> = to_anyone!(self, |to| cx.request(to, note, limit));
        self.tally.sent += 1;
        // Cancelled until it is seen to end otherwise. A refusal is seen before a kill can strike.
        self.tally.cancelled += 1;
        let ended = match unconstrained(&mut request).now_or_never() {
            Some(ended) => ended,
            None if self.random.u8(..5) == 0 => return tokio::task::yield_now().await,
            None => match timeout(ms(2), request).await {
                Ok(ended) => ended,
                Err(_) => return,
            },
        };
        self.tally.cancelled -= 1;
        match ended {
            Ok(reply) => {
                self.tally.answered += 1;
                self.read([reply]);
            }
            Err(RequestError::TimedOut) => self.tally.timed_out += 1,
            Err(error) => {
                self.tally.failed += 1;
                self.tally.refused += u64::from(matches!(error, RequestError::Refused(_)));
            }
        }
    }

    async fn broadcast_request(&mut self, cx: &mut Context) {
        let replies = cx.broadcast_request(&self.role(), self.note(), ms(1));
        let (copies, refused) = self.count_broadcast(replies.delivered());
        self.tally.failed += refused;
        if self.random.u8(..4) == 0 {
            self.tally.cancelled += copies;
        } else {
            self.tally.unanswered += copies;
            self.collecting = Some(replies);
            self.collect().await;
        }
    }

    async fn collect(&mut self) {
        if let Some(replies) = &mut self.collecting {
            let replies = replies.await.unwrap_or_default();
            self.collecting = None;
            self.tally.answered += replies.len() as u64;
            self.tally.unanswered -= replies.len() as u64;
            self.read(replies);
        }
    }

    async fn receive(&mut self, cx: &mut Context) {
        let mail = match self.random.u8(..10) {
            0 => cx.purge(),
            1 => cx.try_receive_newest(Mail::is_request),
            2 => cx.try_receive_matching(|mail| mail.answers().is_some()),
            3 => return self.read(cx.try_receive_all(|_| true)),
            4 => cx.receive_within(ms(1)).await,
            5 => cx.receive_matching_within(Mail::is_request, ms(1)).await,
            6 => timeout(ms(0), cx.receive()).await.ok(),
            _ => cx.try_receive(),
        };
        self.read(mail);
        if self.random.bool() {
            self.answer(cx);
        }
    }

    fn answer(&mut self, cx: &mut Context) {
        if let Some(mail) = self.desk.pop().filter(Mail::is_request) {
            let sent = cx.reply(&mail, self.note());
            self.count_send(sent);
        }
    }

    async fn launch_or_kill(&mut self, cx: &mut Context) {
        let victim = self.anyone();
        match self.random.u8(..8) {
            0..3 => {
                if let Some(heir) = self.heir(false) {
                    let _ = cx.launch(heir).timeout(ms(self.random.u64(..2))).await;
                }
            }
            3 => drop(self.heir(false).map(|heir| cx.restart(heir))),
            4 | 5 if !self.world.collects_replies => drop(cx.kill_within(&victim, ms(0)).await),
            _ => drop(cx.kill(&victim).await),
        }
    }

    /// Fails or panics, one time in `odds`.
    fn tempt_fate(&mut self, odds: u32) -> Result<()> {
        if self.random.u32(..odds) > 0 {
            return Ok(());
        }
        self.tally.crashed = true;
        if self.random.bool() {
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new(()));
        }
        Err("bad luck".into())
    }
}

#[agent]
impl Agent for Member {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        self.tally.agent = cx.id();
        self.world.handles.lock().unwrap().push(cx.handle());
        if self.random.u8(..4) == 0
            && let Some(heir) = self.heir(self.tally.internal)
        {
            let _ = cx.launch(heir).await;
        }
        self.reorganize(cx).await;
        self.tempt_fate(20)
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        for _ in 0..self.random.u32(10..90) {
            match self.random.u8(..40) {
                0..10 => self.reorganize(cx).await,
                10..18 => self.send(cx).await,
                18 | 19 if self.world.collects_replies => self.broadcast_request(cx).await,
                18..25 => self.request(cx).await,
                25..38 => self.receive(cx).await,
                _ => self.launch_or_kill(cx).await,
            }
            self.tempt_fate(300)?;
        }
        self.rest();
        while self.random.u8(..8) > 0 {
            let mail = cx.receive().await;
            self.read([mail]);
            self.answer(cx);
        }
        Ok(())
    }

    async fn end(&mut self, cx: &mut Context) -> Result<()> {
        self.collect().await;
        self.send(cx).await;
        if self.random.bool() {
            sleep(ms(2)).await;
        }
        self.tempt_fate(20)
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        // One whose launch was refused never had an id.
        if self.tally.agent != AgentId::HOST {
            self.world.tallies.lock().unwrap().push(self.tally);
        }
        self.rest();
    }
}
