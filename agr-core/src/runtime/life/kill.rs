//! Killing an agent.

use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::Duration;

use crate::runtime::cell::{Cell, Stage, Stop};
use crate::weave::JoinPoint;
use crate::{AgentHandle, Caller, Refusal, commit, pointcut};

/// Why a kill with a time-out did not go smoothly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KillError {
    /// Nothing was done.
    #[error("the kill was refused: {0}")]
    Refused(#[from] Refusal),
    /// `end` outlasted the time-out and was cut short. The agent is dead all the same.
    #[error("the agent's `end` was cut short")]
    TimedOut,
}

impl Caller {
    /// Stops an agent at its next `await`, and waits until it has run `end` and left its groups.
    /// Agents that it launched live on. An agent that kills itself does not return from this.
    ///
    /// # Errors
    /// `ACCESS_DENIED` unless the caller is the host, the agent itself or one of its ancestors;
    /// `ALREADY_KILLED` if it is dead or being killed.
    #[pointcut(kill as point)]
    pub fn kill(&self, agent: &AgentHandle) -> impl Future<Output = Result<(), Refusal>> + Send {
        async move {
            self.doom(point, &agent.0)?;
            let _ = agent.join().await;
            Ok(())
        }
    }

    /// As [`kill`](Self::kill), but cuts the agent's `end` short after `timeout`.
    #[pointcut(kill as point)]
    pub fn kill_within(
        &self,
        agent: &AgentHandle,
        timeout: Duration,
    ) -> impl Future<Output = Result<(), KillError>> + Send {
        async move {
            self.doom(point, &agent.0)?;
            // In a task of its own, because the killer may be stopped first: it may be the victim.
            let victim = agent.clone();
            let cut_short = self.cell.kernel.runtime.spawn(async move {
                let overran = tokio::time::timeout(timeout, victim.join()).await.is_err();
                victim.0.stop(Stop::CutShort);
                overran
            });
            let _ = agent.join().await;
            if cut_short.await.unwrap_or(false) {
                Err(KillError::TimedOut)
            } else {
                Ok(())
            }
        }
    }

    pub(super) fn doom(&self, point: JoinPoint, victim: &Cell) -> Result<(), Refusal> {
        let is_self = victim.id == self.id();
        let allowed = !self.cell.is_gone()
            && self.cell.shares_kernel_with(victim)
            && (self.cell.is_host() || victim.descends_from(self.id()));
        // An agent in `end` that waited for its own death would wait for ever.
        let too_late = victim.has_reached(if is_self { Stage::Ending } else { Stage::Gone });
        let result = if !allowed && !too_late {
            Err(Refusal::AccessDenied)
        } else if too_late || victim.doomed.swap(true, Relaxed) {
            Err(Refusal::AlreadyKilled)
        } else {
            Ok(())
        };
        commit!(point => self.cell.observer(), agent = self.answerable(), peer = victim.id, outcome = &result);
        result?;
        if is_self {
            // Leaving of its own will during `activate` is no crash.
            victim.activated.store(true, Release);
        }
        victim.stop(Stop::Kill);
        Ok(())
    }
}
