//! The kernel's own life: the end of start-up, waiting for its agents, and shutting down.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::Death;
use crate::runtime::cell::{Cell, Stage, Stop};
use crate::weave::JoinPoint;
use crate::{Kernel, Kind, Name, commit, pointcut};

/// What a shutdown does about mail that is still queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shutdown {
    /// Lets agents work until no mail is queued, being handled or awaited, for this long at most;
    /// then kills them. Mail that a waiting agent's filter passes over does not hold it up.
    Drain(Duration),
    /// Kills every agent now. Unread mail is lost, and recorded so.
    Kill,
}

impl Kernel {
    /// Ends start-up: agents launched from now on are *unknown*. [`run`](Self::run) does so too.
    #[pointcut(started as point)]
    pub fn started(&self) {
        self.end_start_up(point);
    }

    /// Ends start-up, and waits until no agent is left.
    ///
    /// # Errors
    /// The first error or panic that ended an agent, once all the others have ended too.
    #[pointcut(started as point)]
    pub fn run(&self) -> impl Future<Output = Result<(), Death>> + Send + use<> {
        let kernel = self.clone();
        async move {
            kernel.end_start_up(point);
            kernel.emptied().await;
            kernel
                .cell
                .kernel
                .roster
                .lock()
                .first_crash
                .clone()
                .map_or(Ok(()), Err)
        }
    }

    /// Refuses new launches, stops every agent, and waits until all have exited. An `end` that
    /// outlasts the kernel's [grace](crate::KernelBuilder::grace) is cut short.
    #[pointcut(shutdown as point)]
    pub fn shutdown(&self, how: Shutdown) -> impl Future<Output = ()> + Send + use<> {
        let kernel = self.clone();
        async move {
            let shared = &kernel.cell.kernel;
            let label = Name::new(if how == Shutdown::Kill {
                "kill"
            } else {
                "drain"
            });
            commit!(point => &shared.observer, agent = kernel.answerable(), label = &label);
            shared.roster.lock().shutting_down = true;
            // In a task of its own, because the caller may be one of the agents to kill.
            let stopping = shared
                .runtime
                .spawn(kernel.clone().stop_all(point.also(Kind::Kill), how));
            let _ = stopping.await;
        }
    }

    /// How many agents are alive.
    pub fn agent_count(&self) -> usize {
        self.cell.kernel.roster.lock().agents.len()
    }

    fn end_start_up(&self, point: JoinPoint) {
        let _advice = crate::aspect::hold();
        let mut roster = self.cell.kernel.roster.lock();
        if !roster.started {
            commit!(point => self.cell.observer());
            roster.started = true;
        }
    }

    async fn stop_all(self, point: JoinPoint, how: Shutdown) {
        if let Shutdown::Drain(limit) = how {
            let _ = timeout(limit, self.quiet()).await;
        }
        for agent in self.agents() {
            // Being killed already serves as well.
            let _ = self.doom(point, &agent);
        }
        if timeout(self.cell.kernel.settings.grace, self.emptied())
            .await
            .is_err()
        {
            self.agents()
                .iter()
                .for_each(|agent| agent.stop(Stop::CutShort));
            self.emptied().await;
        }
    }

    /// Waits until every agent is idle at one moment: two looks find all idle, with no work between.
    async fn quiet(&self) {
        let look = || -> Option<Vec<u32>> {
            let idle = |agent: &Arc<Cell>| {
                agent
                    .has_reached(Stage::Living)
                    .then(|| agent.mailbox.idle_at_turn())?
            };
            self.agents().iter().map(idle).collect()
        };
        while look().is_none_or(|first| Some(first) != look()) {
            sleep(Duration::from_millis(1)).await;
        }
    }

    async fn emptied(&self) {
        loop {
            let emptied = self.cell.kernel.emptied.notified();
            if self.agent_count() == 0 {
                return;
            }
            emptied.await;
        }
    }

    fn agents(&self) -> Vec<Arc<Cell>> {
        self.cell
            .kernel
            .roster
            .lock()
            .agents
            .iter()
            .map(|(_, agent)| agent.clone())
            .collect()
    }
}
