//! The host's side of a script: a fresh kernel, and the steps that only the host may take.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use agr_core::prelude::*;
use agr_core::{AgentId, Caller, LaunchError, MessageId};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::puppet::{Cue, Puppet};
use crate::script::{Op, Script};

/// A step's result, or why the script makes no sense there.
pub type Answer = Result<Value, String>;

/// What the agents of one script share.
#[derive(Clone, Default)]
pub struct Stage(Arc<Mutex<Props>>);

#[derive(Default)]
pub struct Props {
    pub cast: HashMap<String, (AgentHandle, mpsc::UnboundedSender<Cue>)>,
    pub slots: HashMap<String, Address>,
    /// The tag of each message, by its id.
    pub tags: HashMap<MessageId, i64>,
}

pub async fn play(script: &Script) -> Result<(), String> {
    let (kernel, stage) = (Kernel::new(), Stage::default());
    for (number, step) in (1..).zip(&script.steps) {
        let found = match stage.step(&kernel, &step.agent, &step.op).await {
            Ok(answer) if answer == step.expect => continue,
            Ok(answer) => format!("expected {}, got {answer}", step.expect),
            Err(nonsense) => nonsense,
        };
        return Err(format!(
            "step {number}, {:?} by {:?}: {found}",
            step.op, step.agent
        ));
    }
    Ok(())
}

pub fn code<T>(result: Result<T, Refusal>) -> Value {
    json!(result.map_or_else(Refusal::name, |_| "SUCCESS"))
}

impl Stage {
    pub fn props(&self) -> MutexGuard<'_, Props> {
        self.0.lock().expect("no step panics under this lock")
    }

    pub fn name_of(&self, agent: AgentId) -> Option<String> {
        self.props()
            .cast
            .iter()
            .find(|(_, (handle, _))| handle.id() == agent)
            .map(|(name, _)| name.clone())
    }

    async fn step(&self, kernel: &Kernel, agent: &str, op: &Op) -> Answer {
        Ok(match op {
            Op::Launch { target, crash } if agent == "root" => {
                self.launch(kernel, target, *crash).await?
            }
            Op::Kill { target } => {
                let victim = self
                    .props()
                    .cast
                    .get(target)
                    .map(|(handle, _)| handle.clone());
                // There is no handle to an agent that was never launched.
                let Some(victim) = victim else {
                    return Ok(json!("NOT_YET_LAUNCHED"));
                };
                code(kernel.kill(&victim).await)
            }
            Op::DestroyRole(at) => code(kernel.destroy_role(&at.role()).await),
            Op::DestroyGroup(at) => code(kernel.destroy_group(&at.group()).await),
            Op::DestroyCommunity { community } => code(kernel.destroy_community(community).await),
            _ => {
                let (answer, answered) = oneshot::channel();
                if let Some((_, cues)) = self.props().cast.get(agent) {
                    let _ = cues.send((op.clone(), answer));
                } else {
                    return Err("that agent was never launched".into());
                }
                answered.await.map_err(|_| "that agent is dead")??
            }
        })
    }

    pub async fn launch(&self, launcher: &Caller, name: &String, crash: bool) -> Answer {
        // Launching moves the agent, so it cannot be launched twice.
        if self.props().cast.contains_key(name) {
            return Ok(json!("ALREADY_LAUNCHED"));
        }
        match launcher
            .launch(Puppet::new(name, crash, self))
            .named(name)
            .await
        {
            Ok(_) => Ok(json!("SUCCESS")),
            Err(LaunchError::Crashed(_)) => Ok(json!("AGENT_CRASH")),
            Err(error) => Err(error.to_string()),
        }
    }
}
