//! Launching agents: one, many at once, or a successor.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::time::Duration;

use tokio::time::Instant;

use super::task::{self, Enrolled};
use super::{Agent, Death};
use crate::runtime::cell::{Cell, Stage, Stop};
use crate::runtime::mail::{Mailbox, deadline_after};
use crate::weave::JoinPoint;
use crate::{
    AgentHandle, AgentId, Caller, Context, Kind, Name, Origin, Refusal, Role, Text, commit,
    pointcut,
};

/// Why a launch did not end with a living agent.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LaunchError {
    /// The kernel is shutting down, or refused a role given at the launch. The agent never ran.
    #[error("the launch was refused: {0}")]
    Refused(#[from] Refusal),
    /// It failed, panicked or was killed in `activate`, and is dead: MaDKit's `AGENT_CRASH`.
    #[error("activation did not finish: {0}")]
    Crashed(#[source] Death),
    /// `activate` outlasted the time-out. The agent carries on.
    #[error("agent {} is still activating", .0.id())]
    TimedOut(AgentHandle),
}

/// Some of the agents launched together did not start. The others live on.
#[derive(Debug, thiserror::Error)]
#[error("{} of {} launches failed; the first: {}", failed.len(), failed.len() + launched.len(), failed[0].1)]
#[non_exhaustive]
pub struct LaunchManyError {
    /// Those that started.
    pub launched: Vec<AgentHandle>,
    /// Those that did not, each with its position among the agents given.
    pub failed: Vec<(usize, LaunchError)>,
}

/// A launch and its options. Await it to start the agents and wait for their `activate`.
#[must_use = "nothing is launched until this is awaited or started"]
pub struct Launch<'a, T> {
    agents: T,
    plan: Plan<'a>,
}

pub struct One<A>(A);
pub struct Many<I>(I);

struct Plan<'a> {
    launcher: &'a Caller,
    point: JoinPoint,
    name: Option<Name>,
    roles: Vec<Role>,
    timeout: Option<Duration>,
    mailbox_capacity: u32,
}

impl Caller {
    /// Launches an agent.
    #[pointcut(launch as point)]
    pub fn launch<A: Agent>(&self, agent: A) -> Launch<'_, One<A>> {
        Launch {
            agents: One(agent),
            plan: Plan::new(self, point),
        }
    }

    /// Launches many agents, which activate side by side: MaDKit's bucket launch.
    #[pointcut(launch as point)]
    pub fn launch_many<I: IntoIterator<Item: Agent>>(&self, agents: I) -> Launch<'_, Many<I>> {
        Launch {
            agents: Many(agents),
            plan: Plan::new(self, point),
        }
    }
}

impl Context {
    /// Replaces this agent with a fresh one: MaDKit's `reload`. No state, role or mail carries over.
    ///
    /// The caller is killed at its next wait, unless it is in `end` already. The successor
    /// activates once the caller has exited.
    #[pointcut(restart as point)]
    pub fn restart<A: Agent>(&self, successor: A) -> Result<AgentHandle, Refusal> {
        let mut plan = Plan::new(self, point.also(Kind::Launch));
        plan.mailbox_capacity = self.cell.mailbox.capacity();
        let enrolled = plan.enrol(std::any::type_name::<A>());
        let handle = enrolled
            .as_ref()
            .map(|enrolled| enrolled.cx.handle())
            .map_err(|refusal| *refusal);
        let peer = handle.as_ref().map_or(AgentId::HOST, AgentHandle::id);
        commit!(point => self.cell.observer(), agent = self.id(), peer = peer, outcome = &handle);
        task::spawn(successor, enrolled?, Some(self.cell.clone()));
        self.cell.doomed.store(true, Relaxed);
        self.cell.stop(Stop::Kill);
        handle
    }
}

impl<T> Launch<'_, T> {
    /// Names the agent in records. Default: its type and a number.
    pub fn named(mut self, name: impl Into<Name>) -> Self {
        self.plan.name = Some(name.into());
        self
    }

    /// Has each agent request this role before it activates. A missing group is created first: by
    /// the launcher, or by the first of the agents if the launcher is the host.
    pub fn role(mut self, role: &Role) -> Self {
        self.plan.roles.push(role.clone());
        self
    }

    /// Waits this long for `activate`, at most. Default: for ever.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.plan.timeout = Some(timeout);
        self
    }

    /// Overrides the kernel's [mailbox capacity](crate::KernelBuilder::mailbox_capacity).
    pub fn mailbox_capacity(mut self, messages: u32) -> Self {
        self.plan.mailbox_capacity = messages;
        self
    }
}

impl<A: Agent> Launch<'_, One<A>> {
    /// Starts the agent without waiting for its `activate`.
    pub fn start(self) -> Result<AgentHandle, Refusal> {
        self.plan.start(self.agents.0)
    }
}

type Launched<T, E> = Pin<Box<dyn Future<Output = Result<T, E>> + Send>>;

impl<A: Agent> IntoFuture for Launch<'_, One<A>> {
    type Output = Result<AgentHandle, LaunchError>;
    type IntoFuture = Launched<AgentHandle, LaunchError>;

    fn into_future(self) -> Self::IntoFuture {
        let deadline = deadline_after(self.plan.timeout);
        Box::pin(activation(self.start(), deadline))
    }
}

impl<I: IntoIterator<Item: Agent>> IntoFuture for Launch<'_, Many<I>> {
    type Output = Result<Vec<AgentHandle>, LaunchManyError>;
    type IntoFuture = Launched<Vec<AgentHandle>, LaunchManyError>;

    fn into_future(self) -> Self::IntoFuture {
        let deadline = deadline_after(self.plan.timeout);
        let started: Vec<_> = self
            .agents
            .0
            .into_iter()
            .map(|agent| self.plan.start(agent))
            .collect();
        Box::pin(async move {
            let (mut launched, mut failed) = (Vec::with_capacity(started.len()), Vec::new());
            for (position, agent) in started.into_iter().enumerate() {
                match activation(agent, deadline).await {
                    Ok(handle) => launched.push(handle),
                    Err(error) => failed.push((position, error)),
                }
            }
            if failed.is_empty() {
                Ok(launched)
            } else {
                Err(LaunchManyError { launched, failed })
            }
        })
    }
}

async fn activation(
    started: Result<AgentHandle, Refusal>,
    deadline: Option<Instant>,
) -> Result<AgentHandle, LaunchError> {
    let agent = started?;
    let activated = agent.0.until(|cell| {
        let exit = cell.exit.get();
        if cell.activated.load(Acquire) {
            Some(Ok(()))
        } else {
            exit.cloned()
        }
    });
    let activated = match deadline {
        None => Some(activated.await),
        Some(deadline) => Box::pin(tokio::time::timeout_at(deadline, activated))
            .await
            .ok(),
    };
    match activated {
        Some(Ok(())) => Ok(agent),
        Some(Err(death)) => Err(LaunchError::Crashed(*death)),
        None => Err(LaunchError::TimedOut(agent)),
    }
}

impl<'a> Plan<'a> {
    fn new(launcher: &'a Caller, point: JoinPoint) -> Self {
        let mailbox_capacity = launcher.cell.kernel.settings.mailbox_capacity;
        Self {
            launcher,
            point,
            name: None,
            roles: Vec::new(),
            timeout: None,
            mailbox_capacity,
        }
    }

    fn start<A: Agent>(&self, agent: A) -> Result<AgentHandle, Refusal> {
        let enrolled = self.enrol(std::any::type_name::<A>())?;
        let handle = enrolled.cx.handle();
        task::spawn(agent, enrolled, None);
        Ok(handle)
    }

    /// Puts a new agent on the roster and gives it its roles.
    fn enrol(&self, type_name: &'static str) -> Result<Enrolled, Refusal> {
        let launcher = &self.launcher.cell;
        let elder = (!launcher.is_host()).then(|| {
            launcher.forget_dead_elders();
            launcher.clone()
        });
        let advice = crate::aspect::hold();
        let mut roster = launcher.kernel.roster.lock();
        let in_start_up = if launcher.is_host() {
            !roster.started
        } else {
            !launcher.has_reached(Stage::Living)
        };
        let origin = if in_start_up {
            launcher.origin
        } else {
            Origin::Unknown
        };
        let id = if roster.shutting_down {
            Err(Refusal::ShuttingDown)
        } else if launcher.is_gone() {
            Err(Refusal::AccessDenied)
        } else {
            Ok(AgentId::fresh())
        };
        commit!(
            self.point => launcher.observer(),
            agent = self.launcher.answerable(),
            peer = id.unwrap_or_default(),
            label = &Name::new(short_name(type_name)),
            text = self.name.as_deref().map(Text::cut).as_ref().and_then(Text::get),
            origin = origin,
            outcome = &id,
        );
        let mailbox = Mailbox::new(self.mailbox_capacity);
        let cell = Arc::new(Cell::new(
            id?,
            launcher.kernel.clone(),
            origin,
            mailbox,
            elder,
        ));
        let key = roster.agents.insert(cell.clone());
        drop(roster);
        drop(advice);

        let mut enrolled = Enrolled::new(cell, key);
        for role in &self.roles {
            if let Err(refusal) = enrolled
                .cx
                .take_role_at_launch(self.point, self.launcher, role)
            {
                enrolled.note(Err(Box::new(Death::RoleRefused(refusal))));
                return Err(refusal);
            }
        }
        Ok(enrolled)
    }
}

/// `Broker` for `shop::Broker<shop::Train>`.
fn short_name(type_name: &'static str) -> &'static str {
    let path = type_name.split('<').next().unwrap_or(type_name);
    path.rsplit(':').next().unwrap_or(path)
}
