//! The trait of views, and the facts that they are told.

use agr_core::{AgentId, Group, KernelId, Outcome, Role};

use super::{AgentInfo, Society, Tracked, Why};
use crate::views::Filter;
use crate::{Entry, Notice};

/// A fold over a run, with no I/O and no clock, so that it gives the same live and from a file.
///
/// `()` is the empty view. Pairs, vectors, boxes and mutable references of views are views.
#[allow(unused_variables)]
pub trait View {
    /// Takes a record. The society already knows an agent that it launches and a phase that it
    /// begins; every other effect is yet to come, as facts.
    #[inline]
    fn entry(&mut self, entry: &Entry<'_>, society: &Society) {}

    /// Takes something that followed from the latest entry, at [`Society::now_ns`], or a notice.
    #[inline]
    fn fact(&mut self, fact: &Fact<'_>, society: &Society) {}

    /// Sees the end state, once, when the run or the file is over.
    fn finish(&mut self, society: &Society) {}

    /// Whether it reads the [shape](Tracked::shape) or group of messages. If not, they are not kept, which is faster.
    #[inline]
    fn reads_messages(&self) -> bool {
        true
    }

    /// A filter outside which it needs no messaging or action entry. Reading a file may then skip
    /// those, and the society that the view is shown will not know of them either.
    fn needs(&self) -> Option<&Filter> {
        None
    }
}

/// What the society derives from entries.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Fact<'a> {
    /// An agent was launched.
    AgentEntered(&'a AgentInfo),
    /// An agent that had entered is gone.
    AgentLeft {
        /// The agent.
        agent: &'a AgentInfo,
        /// Why.
        outcome: Outcome,
    },
    /// A group came to exist. Its creator's `manager` role follows.
    GroupCreated {
        /// Its kernel.
        kernel: KernelId,
        /// The group.
        group: &'a Group,
        /// Its creator.
        by: AgentId,
    },
    /// A group was destroyed or left empty. Its roles have been released.
    GroupDissolved {
        /// Its kernel.
        kernel: KernelId,
        /// The group.
        group: &'a Group,
        /// Who destroyed it, or left it last.
        by: AgentId,
    },
    /// An agent came to hold a role.
    RoleGranted {
        /// The role's kernel.
        kernel: KernelId,
        /// The holder.
        agent: AgentId,
        /// The role.
        role: &'a Role,
        /// On what grounds.
        how: Grant,
    },
    /// An agent holds a role no more.
    RoleReleased {
        /// The role's kernel.
        kernel: KernelId,
        /// The former holder.
        agent: AgentId,
        /// The role.
        role: &'a Role,
        /// When it was granted.
        since_ns: u64,
    },
    /// A message was sent. It counts as pending until `Settled`, and as a pending request until `Ended`.
    Sent {
        /// The message.
        message: &'a Tracked,
        /// What the user chose to show of it.
        text: Option<&'a str>,
    },
    /// A message met its fate. This is told once at most.
    Settled(&'a Tracked),
    /// A request ended. This is told once at most, before or after `Settled`.
    Ended(&'a Tracked),
    /// A request that had timed out was answered after all.
    LateReply {
        /// The request, whose `why` is now [`Why::AnsweredLate`].
        request: &'a Tracked,
        /// Its `why` until now.
        was: Why,
    },
    /// The run said something about itself.
    Notice(Notice),
}

impl<'a> Fact<'a> {
    /// The message that it is about.
    #[inline]
    pub fn message(&self) -> Option<&'a Tracked> {
        match *self {
            Self::Sent { message, .. } | Self::Settled(message) => Some(message),
            Self::Ended(request) | Self::LateReply { request, .. } => Some(request),
            _ => None,
        }
    }
}

/// How an agent came by a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// It asked.
    Request,
    /// It created the group, and so manages it.
    Creation,
    /// It succeeded the manager.
    Succession,
}

impl View for () {
    #[inline]
    fn reads_messages(&self) -> bool {
        false
    }
}

/// Implements `View` for a holder of views, given the lists of them to change and to read.
macro_rules! forward {
    ($([$($generics:tt)*] $holder:ty: |$this:ident| $($each:expr),+ => $reads:expr $(, $needs:expr)?;)*) => {$(
        impl<$($generics)*> View for $holder {
            #[inline]
            fn entry(&mut self, entry: &Entry<'_>, society: &Society) {
                let $this = self;
                $($each.into_iter().for_each(|view| view.entry(entry, society));)+
            }

            #[inline]
            fn fact(&mut self, fact: &Fact<'_>, society: &Society) {
                let $this = self;
                $($each.into_iter().for_each(|view| view.fact(fact, society));)+
            }

            fn finish(&mut self, society: &Society) {
                let $this = self;
                $($each.into_iter().for_each(|view| view.finish(society));)+
            }

            #[inline]
            fn reads_messages(&self) -> bool {
                let $this = self;
                $reads
            }

            $(fn needs(&self) -> Option<&Filter> {
                $needs(self)
            })?
        }
    )*};
}

forward! {
    [V: View + ?Sized] &mut V: |it| [&mut **it] => V::reads_messages(it), V::needs;
    [V: View + ?Sized] Box<V>: |it| [&mut **it] => V::reads_messages(it), V::needs;
    [V: View] Vec<V>: |it| it => it.iter().any(V::reads_messages);
    [A: View, B: View] (A, B): |it| [&mut it.0], [&mut it.1] => it.0.reads_messages() || it.1.reads_messages();
}
