//! What an agent is, and how one can end.

use std::sync::Arc;

use crate::{Context, Outcome, Refusal};

/// Any error. One that a phase returns ends its agent.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The result of a phase.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An agent: a tokio task that runs `activate`, `live` and `end` in turn.
///
/// A kill stops `activate` or `live` at an `await`. An error or a panic ends this agent alone.
/// In every case `end` runs next, with the agent's roles still held.
pub trait Agent: Send + 'static {
    /// Takes roles and sets things up. Its launcher waits for this to return.
    fn activate(&mut self, _cx: &mut Context) -> impl Future<Output = Result<()>> + Send {
        std::future::ready(Ok(()))
    }

    /// The agent's work; it ends when this returns. Without one, it exists until it is killed.
    fn live(&mut self, _cx: &mut Context) -> impl Future<Output = Result<()>> + Send {
        std::future::pending()
    }

    /// Says goodbye.
    fn end(&mut self, _cx: &mut Context) -> impl Future<Output = Result<()>> + Send {
        std::future::ready(Ok(()))
    }
}

/// Why an agent ended other than by returning from `live`.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Death {
    /// It was killed, restarted or shut down.
    #[error("the agent was killed")]
    Killed,
    /// A phase returned this error.
    #[error("the agent failed: {0}")]
    Failed(#[source] Arc<dyn std::error::Error + Send + Sync>),
    /// A phase panicked.
    #[error("the agent panicked")]
    Panicked,
    /// A role given at its launch was refused, so it never ran.
    #[error("a role given to the agent at its launch was refused: {0}")]
    RoleRefused(Refusal),
    /// Its tokio runtime was dropped, so `end` could not run.
    #[error("the agent's runtime was dropped")]
    Dropped,
}

impl Death {
    pub(super) fn is_crash(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Panicked)
    }

    pub(super) fn outcome(&self) -> Outcome {
        match self {
            Self::Killed => Outcome::Killed,
            Self::Failed(_) => Outcome::Failed,
            Self::Panicked => Outcome::Panicked,
            Self::RoleRefused(refusal) => Outcome::Refused(*refusal),
            Self::Dropped => Outcome::Cancelled,
        }
    }
}
