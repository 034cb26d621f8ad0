//! The type and roles of each living agent, learnt from records, so that it works on any platform.
//!
//! It is kept only while some pointcut asks about agents, groups or roles.

use std::sync::{Arc, LazyLock, RwLock};

use foldhash::HashMap;

use crate::organization::{Command, Organization, Witness};
use crate::{AgentId, Family, Group, KernelId, Kind, Name, Outcome, Record, Role};

pub(super) static CENSUS: LazyLock<RwLock<Census>> = LazyLock::new(RwLock::default);

#[derive(Default)]
pub(super) struct Census {
    types: HashMap<AgentId, Name>,
    kernels: HashMap<KernelId, Organization<()>>,
}

impl Census {
    pub fn learns_from(kind: Kind) -> bool {
        matches!(kind, Kind::Launch | Kind::Exit)
            || (kind.family() == Family::Organization && kind != Kind::Query)
    }

    pub fn type_of(&self, agent: AgentId) -> Option<&Name> {
        self.types.get(&agent)
    }

    /// The roles that the record's agent holds, among those that fit the group or role it names.
    pub fn seats<'a>(&'a self, record: &'a Record<'_>) -> impl Iterator<Item = &'a Arc<Role>> {
        let organization = self.kernels.get(&record.kernel).into_iter();
        let groups = organization.flat_map(|it| it.groups_of(record.agent));
        let roles = groups.flat_map(|group| group.seats(record.agent).map(|(role, ())| role));
        let fits = |named: Option<&Name>, name: &Name| named.is_none_or(|named| named == name);
        roles.filter(move |role| {
            fits(record.community, &role.group.community)
                && fits(record.group, &role.group.name)
                && fits(record.role, &role.name)
        })
    }

    pub fn learn(&mut self, record: &Record<'_>) {
        if record.kind == Kind::Exit {
            self.types.remove(&record.agent);
            return self.apply(record.kernel, Command::Retire(record.agent));
        }
        if !matches!(record.outcome, Outcome::Ok | Outcome::Returned) {
            return;
        }
        // Some platforms have groups and no communities.
        let community = record.community.cloned().unwrap_or(Name::new(""));
        let group = record.group.map(|name| Group::named(&community, name));
        if let (Kind::Launch, Some(label), Some(agent)) =
            (record.kind, record.label, record.peer.some())
        {
            self.types.insert(agent, label.clone());
        } else if let Some(command) = Command::of(
            record.kind,
            record.agent,
            Some(&community),
            group.as_ref(),
            record.role,
        ) {
            self.apply(record.kernel, command);
        }
    }

    fn apply(&mut self, kernel: KernelId, command: Command<'_>) {
        let organization = self.kernels.entry(kernel).or_default();
        // It fails for a group that is older than the census, which then stays unknown.
        let _ = organization.apply(command, &mut Unwatched);
        if organization.communities().next().is_none() {
            self.kernels.remove(&kernel);
        }
    }
}

struct Unwatched;

impl Witness<()> for Unwatched {
    fn granted(&mut self, _: AgentId, _: &Arc<Role>, _: Option<&()>) {}
    fn released(&mut self, _: AgentId, _: &Role, (): ()) {}
    fn dissolved(&mut self, _: &Group) {}
}
