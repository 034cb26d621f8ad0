//! Creating, joining, leaving and destroying.
//!
//! These are `async` so that an agent runs unchanged when a group spans machines. Each also lets
//! other tasks run now and then, so an agent that retries in a loop starves nobody.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::task::coop::consume_budget;

use super::registry::{Change, Gatekeeper, State};
use crate::organization::{Command, GroupState};
use crate::weave::JoinPoint;
use crate::{
    Address, AgentId, Caller, Context, Group, Kind, Name, Outcome, Refusal, Role, commit, pointcut,
};

/// A request for a role in a secured group, as its gatekeeper sees it.
#[non_exhaustive]
pub struct Applicant<'a> {
    /// Who asks.
    pub agent: AgentId,
    /// For which role.
    pub role: &'a str,
    /// The key that it shows. Keys are never recorded.
    pub key: Option<&'a str>,
}

type Answer<T = ()> = Result<T, Refusal>;

async fn in_turn<T>(operation: impl FnOnce() -> T) -> T {
    consume_budget().await;
    operation()
}

impl Context {
    /// Creates a group, and its community if need be. The caller becomes its `manager`.
    ///
    /// # Errors
    /// `ALREADY_GROUP`.
    #[pointcut(create_group as point)]
    pub fn create_group(&self, group: &Group) -> impl Future<Output = Answer> + Send {
        in_turn(move || self.found(point, group, None, Refusal::AlreadyGroup.into()))
    }

    /// Creates the group and gives `true`; if it exists, joins nothing and gives `false`.
    #[pointcut(create_group as point)]
    pub fn create_group_if_absent(
        &self,
        group: &Group,
    ) -> impl Future<Output = Answer<bool>> + Send {
        in_turn(move || self.found_if_absent(point, group, None))
    }

    /// Creates a group whose gatekeeper decides every request for a role, the manager's too.
    /// It runs on the requester's task; if it panics, the request is denied.
    ///
    /// # Errors
    /// `ALREADY_GROUP`.
    #[pointcut(create_group as point)]
    pub fn create_secured_group(
        &self,
        group: &Group,
        gatekeeper: impl Fn(&Applicant<'_>) -> bool + Send + Sync + 'static,
    ) -> impl Future<Output = Answer> + Send {
        in_turn(move || {
            self.found(
                point,
                group,
                Some(Arc::new(gatekeeper)),
                Refusal::AlreadyGroup.into(),
            )
        })
    }

    /// Creates the secured group and gives `true`; if the group exists, leaves it as it is.
    #[pointcut(create_group as point)]
    pub fn create_secured_group_if_absent(
        &self,
        group: &Group,
        gatekeeper: impl Fn(&Applicant<'_>) -> bool + Send + Sync + 'static,
    ) -> impl Future<Output = Answer<bool>> + Send {
        in_turn(move || self.found_if_absent(point, group, Some(Arc::new(gatekeeper))))
    }

    /// Takes a role in a group that exists.
    ///
    /// # Errors
    /// `NOT_COMMUNITY`, `NOT_GROUP`; `ACCESS_DENIED` from a gatekeeper, or for `manager` and
    /// `candidate`; `ROLE_ALREADY_HANDLED`.
    #[pointcut(request_role as point)]
    pub fn request_role(&self, role: &Role) -> impl Future<Output = Answer> + Send {
        in_turn(move || self.apply_for(point, role, None, || self.change()))
    }

    /// As [`request_role`](Self::request_role), showing a key to the gatekeeper.
    #[pointcut(request_role as point)]
    pub fn request_role_with_key(
        &self,
        role: &Role,
        key: &str,
    ) -> impl Future<Output = Answer> + Send {
        in_turn(move || self.apply_for(point, role, Some(key), || self.change()))
    }

    /// Gives up one role. The longest-standing other member succeeds a manager.
    ///
    /// # Errors
    /// `NOT_COMMUNITY`, `NOT_GROUP`, `NOT_ROLE`, `NOT_IN_GROUP`, `ROLE_NOT_HANDLED`.
    #[pointcut(leave_role as point)]
    pub fn leave_role(&self, role: &Role) -> impl Future<Output = Answer> + Send {
        in_turn(move || {
            self.carry_out(
                point,
                self.change(),
                Command::LeaveRole(self.id(), &role.group, &role.name),
            )
        })
    }

    /// Gives up all roles in a group.
    ///
    /// # Errors
    /// `NOT_COMMUNITY`, `NOT_GROUP`, `NOT_IN_GROUP`.
    #[pointcut(leave_group as point)]
    pub fn leave_group(&self, group: &Group) -> impl Future<Output = Answer> + Send {
        in_turn(move || self.carry_out(point, self.change(), Command::LeaveGroup(self.id(), group)))
    }
}

impl Caller {
    /// Takes a role from all its holders, who live on and are not told.
    ///
    /// # Errors
    /// `NOT_COMMUNITY`, `NOT_GROUP`, `NOT_ROLE`; `ACCESS_DENIED` if the group is secured and the
    /// caller is neither its manager nor the host.
    #[pointcut(destroy_role as point)]
    pub fn destroy_role(&self, role: &Role) -> impl Future<Output = Answer> + Send {
        in_turn(move || {
            self.carry_out(
                point,
                self.change(),
                Command::DestroyRole(&role.group, &role.name),
            )
        })
    }

    /// Removes a group with its roles, under the rule of [`destroy_role`](Self::destroy_role).
    #[pointcut(destroy_group as point)]
    pub fn destroy_group(&self, group: &Group) -> impl Future<Output = Answer> + Send {
        in_turn(move || self.carry_out(point, self.change(), Command::DestroyGroup(group)))
    }

    /// Removes a community with its groups, if the caller may destroy every one of them.
    #[pointcut(destroy_community as point)]
    pub fn destroy_community(
        &self,
        community: impl Into<Name>,
    ) -> impl Future<Output = Answer> + Send {
        let community = community.into();
        in_turn(move || self.carry_out(point, self.change(), Command::DestroyCommunity(&community)))
    }

    /// Founds a missing group under the same lock as the request, so that it cannot vanish between.
    pub(in crate::runtime) fn take_role_at_launch(
        &self,
        launch: JoinPoint,
        launcher: &Caller,
        role: &Role,
    ) -> Answer {
        self.apply_for(launch.also(Kind::RequestRole), role, None, || {
            let mut change = self.change();
            if change.state.organization.group(&role.group).is_err() {
                let can_manage = !launcher.cell.is_host() && !launcher.cell.is_gone();
                let founder = if can_manage { launcher } else { self };
                let point = launch.also(Kind::CreateGroup);
                let _ = founder.found_during(&mut change, point, &role.group, None, Outcome::Empty);
            }
            change
        })
    }

    pub(in crate::runtime) fn retire(&self, point: JoinPoint) {
        let change = self.change();
        if change
            .state
            .organization
            .groups_of(self.id())
            .next()
            .is_some()
        {
            let _ = self.carry_out(point, change, Command::Retire(self.id()));
        }
    }

    fn change(&self) -> Change<'_> {
        self.cell.kernel.registry.change()
    }

    fn found_if_absent(
        &self,
        point: JoinPoint,
        group: &Group,
        gatekeeper: Option<Gatekeeper>,
    ) -> Answer<bool> {
        match self.found(point, group, gatekeeper, Outcome::Empty) {
            Err(Refusal::AlreadyGroup) => Ok(false),
            result => result.map(|()| true),
        }
    }

    fn found(
        &self,
        point: JoinPoint,
        group: &Group,
        gatekeeper: Option<Gatekeeper>,
        if_present: Outcome,
    ) -> Answer {
        self.found_during(
            &mut self.change(),
            point,
            group,
            gatekeeper.as_ref(),
            if_present,
        )
    }

    fn found_during(
        &self,
        change: &mut Change<'_>,
        point: JoinPoint,
        group: &Group,
        gatekeeper: Option<&Gatekeeper>,
        if_present: Outcome,
    ) -> Answer {
        let result = change.apply(&self.cell, Command::CreateGroup(self.id(), group));
        if let (Ok(()), Some(gatekeeper)) = (result, gatekeeper) {
            change
                .state
                .gatekeepers
                .insert(group.clone(), gatekeeper.clone());
        }
        commit!(
            point => self.cell.observer(),
            agent = self.id(),
            community = &group.community,
            group = &group.name,
            label = gatekeeper.map(|_| Name::new("secured")).as_ref(),
            outcome = if result.is_ok() { Outcome::Ok } else { if_present },
        );
        result
    }

    fn apply_for<'a>(
        &self,
        point: JoinPoint,
        role: &Role,
        key: Option<&str>,
        begin: impl Fn() -> Change<'a>,
    ) -> Answer {
        let command = Command::RequestRole(self.id(), &role.group, &role.name);
        let applicant = Applicant {
            agent: self.id(),
            role: &role.name,
            key,
        };
        let mut admitted_by: Option<Gatekeeper> = None;
        loop {
            let change = begin();
            // A gatekeeper runs unlocked, so the group may have been made anew, with another.
            let gatekeeper = change.state.gatekeepers.get(&role.group);
            let unasked = gatekeeper.filter(|&now| {
                admitted_by
                    .as_ref()
                    .is_none_or(|asked| !Arc::ptr_eq(asked, now))
            });
            let Some(gatekeeper) = unasked.cloned() else {
                return self.carry_out(point, change, command);
            };
            drop(change);
            if !catch_unwind(AssertUnwindSafe(|| gatekeeper(&applicant))).unwrap_or(false) {
                return self.record(point, command, Err(Refusal::AccessDenied));
            }
            admitted_by = Some(gatekeeper);
        }
    }

    #[inline]
    fn carry_out(&self, point: JoinPoint, mut change: Change<'_>, command: Command<'_>) -> Answer {
        let result = self
            .may_destroy(&change.state, command)
            .and_then(|()| change.apply(&self.cell, command));
        self.record(point, command, result)
    }

    #[inline]
    fn record(&self, point: JoinPoint, command: Command<'_>, result: Answer) -> Answer {
        commit!(
            point => self.cell.observer(),
            agent = self.answerable(),
            community = command.community(),
            group = command.group().map(|group| &group.name),
            role = command.role(),
            outcome = &result,
        );
        result
    }

    /// Only its manager, or the host, may destroy a secured group or anything in it.
    #[inline]
    fn may_destroy(&self, state: &State, command: Command<'_>) -> Answer {
        let forbidden = |group: &GroupState<Address>| {
            state.gatekeepers.contains_key(group.name())
                && group.seat(self.id(), &Name::MANAGER).is_none()
        };
        let denied = match command {
            Command::DestroyRole(group, role) => {
                let group = state.organization.group(group)?;
                group.role(role)?;
                forbidden(group)
            }
            Command::DestroyGroup(group) => forbidden(state.organization.group(group)?),
            Command::DestroyCommunity(community) => {
                state.organization.groups_in(community).any(forbidden)
            }
            _ => return Ok(()),
        };
        if (denied && !self.cell.is_host()) || self.cell.is_gone() {
            Err(Refusal::AccessDenied)
        } else {
            Ok(())
        }
    }
}
