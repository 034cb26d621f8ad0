//! An agent that does only what a step says. Cues come by a channel, so they add no mail.

use std::collections::HashMap;

use agr_core::prelude::*;
use agr_core::{Applicant, MessageId, SendError, To};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::script::Op;
use crate::stage::{Answer, Stage, code};

pub type Cue = (Op, oneshot::Sender<Answer>);

#[derive(Clone, Message)]
struct Tag(#[message(show)] i64);

pub struct Puppet {
    name: String,
    crashes: bool,
    stage: Stage,
    cues: Option<mpsc::UnboundedReceiver<Cue>>,
    read: HashMap<i64, Mail>,
}

#[agent]
impl Agent for Puppet {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        let (sender, cues) = mpsc::unbounded_channel();
        self.cues = Some(cues);
        self.stage
            .props()
            .cast
            .insert(self.name.clone(), (cx.handle(), sender));
        if self.crashes {
            Err("the script says to crash".into())
        } else {
            Ok(())
        }
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let mut cues = self.cues.take().ok_or("not activated")?;
        while let Some((op, answer)) = cues.recv().await {
            let _ = answer.send(self.perform(cx, op).await);
        }
        Ok(())
    }
}

/// Addresses `$recipient` under the script's sender role, if it names one.
macro_rules! under {
    ($recipient:expr, $sender_role:expr) => {
        $sender_role.map_or(To::from($recipient), |role| $recipient.sent_as(role))
    };
}

impl Puppet {
    pub fn new(name: &str, crashes: bool, stage: &Stage) -> Self {
        Self {
            name: name.into(),
            crashes,
            stage: stage.clone(),
            cues: None,
            read: HashMap::new(),
        }
    }

    async fn perform(&mut self, cx: &mut Context, op: Op) -> Answer {
        Ok(match op {
            Op::Launch { target, crash } => self.stage.launch(cx, &target, crash).await?,
            Op::CreateGroup { at, key: None } => code(cx.create_group(&at.group()).await),
            Op::CreateGroup { at, key: Some(key) } => {
                code(cx.create_secured_group(&at.group(), admits(key)).await)
            }
            Op::CreateGroupIfAbsent { at, key } => json!(
                match key {
                    None => cx.create_group_if_absent(&at.group()).await,
                    Some(key) =>
                        cx.create_secured_group_if_absent(&at.group(), admits(key))
                            .await,
                }
                .map_err(Refusal::name)?
            ),
            Op::RequestRole { at, key: None } => code(cx.request_role(&at.role()).await),
            Op::RequestRole { at, key: Some(key) } => {
                code(cx.request_role_with_key(&at.role(), &key).await)
            }
            Op::LeaveRole(at) => code(cx.leave_role(&at.role()).await),
            Op::LeaveGroup(at) => code(cx.leave_group(&at.group()).await),

            Op::Communities => json!(cx.communities()),
            Op::Groups { community } => json!(cx.groups(community)),
            Op::Roles(at) => json!(cx.roles(&at.group())),
            Op::MyGroups { community } => json!(cx.my_groups(community)),
            Op::MyRoles(at) => json!(cx.my_roles(&at.group())),
            Op::AgentsWithRole { at, include_self } => {
                let holders = holders(cx, &at.role(), include_self);
                let mut names: Vec<_> = holders
                    .map(|address| self.stage.name_of(address.agent()))
                    .collect();
                names.sort();
                json!(names)
            }
            Op::IsCommunity { community } => json!(cx.is_community(community)),
            Op::IsGroup(at) => json!(cx.is_group(&at.group())),
            Op::IsRole(at) => json!(cx.is_role(&at.role())),
            Op::HasRole(at) => json!(cx.has_role(&at.role())),

            Op::TakeAddress { at, holder, slot } => {
                let is_holder = |address: &Address| {
                    self.stage.name_of(address.agent()).as_ref() == Some(&holder)
                };
                let address = holders(cx, &at.role(), true).find(is_holder);
                json!(
                    address
                        .map(|address| self.stage.props().slots.insert(slot, address))
                        .is_some()
                )
            }
            Op::CheckAddress { slot } => json!(cx.check_address(&self.slot(&slot)?)),

            Op::SendToAddress {
                slot,
                sender_role,
                tag,
            } => {
                let address = self.slot(&slot)?;
                self.sent(tag, cx.send(under!(&address, sender_role), Tag(tag)))
            }
            Op::SendToRole {
                at,
                sender_role,
                tag,
            } => {
                let role = at.role();
                self.sent(tag, cx.send(under!(&role, sender_role), Tag(tag)))
            }
            Op::Broadcast {
                at,
                sender_role,
                tag,
            } => {
                let role = at.role();
                self.sent(
                    tag,
                    cx.broadcast(under!(&role, sender_role), Tag(tag))
                        .map(|sent| sent.conversation),
                )
            }
            // Only the kernel makes mail, so there is none that nobody sent.
            Op::Reply { to_tag: None, .. } => json!("CANT_REPLY"),
            Op::Reply {
                to_tag: Some(to_tag),
                sender_role,
                tag,
            } => {
                let mail = self
                    .read
                    .get(&to_tag)
                    .ok_or("the agent has read no message with that tag")?;
                self.sent(tag, cx.reply(under!(mail, sender_role), Tag(tag)))
            }
            Op::NextMessage => self.receipt(cx.try_receive())?,
            Op::PurgeMailbox => self.receipt(cx.purge())?,

            Op::Kill { .. }
            | Op::DestroyRole(_)
            | Op::DestroyGroup(_)
            | Op::DestroyCommunity { .. } => {
                unreachable!("the host takes these steps")
            }
        })
    }

    fn slot(&self, slot: &str) -> Result<Address, &'static str> {
        self.stage
            .props()
            .slots
            .get(slot)
            .cloned()
            .ok_or("that slot is empty")
    }

    fn sent(&self, tag: i64, result: Result<MessageId, SendError<Tag>>) -> Value {
        code(
            result
                .map(|id| self.stage.props().tags.insert(id, tag))
                .map_err(|error| error.refusal()),
        )
    }

    fn receipt(&mut self, mail: Option<Mail>) -> Answer {
        let Some(mail) = mail else {
            return Ok(Value::Null);
        };
        let &Tag(tag) = mail.get().ok_or("the mail holds no tag")?;
        let conversation = self.stage.props().tags.get(&mail.conversation()).copied();
        let receipt = json!({
            "tag": tag,
            "sender": self.stage.name_of(mail.sender()),
            "sender_role": mail.sender_role(),
            "receiver_role": mail.receiver_role(),
            "community": mail.group().map(|group| &group.community),
            "group": mail.group().map(|group| &group.name),
            "conversation": conversation,
        });
        self.read.insert(tag, mail);
        Ok(receipt)
    }
}

fn admits(key: String) -> impl Fn(&Applicant<'_>) -> bool {
    move |applicant| applicant.key == Some(&key)
}

fn holders(cx: &Context, role: &Role, include_self: bool) -> impl Iterator<Item = Address> + use<> {
    let own = if include_self {
        cx.my_address(role)
    } else {
        None
    };
    cx.agents_with_role(role).into_iter().chain(own)
}
