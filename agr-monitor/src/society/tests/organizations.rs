use agr_core::{Kind, Outcome, Refusal};

use crate::society::script::Script;
use crate::{Fact, Notice, Society, View};

fn facts(run: &Script) -> Vec<String> {
    struct Lines(Vec<String>);
    impl View for Lines {
        fn fact(&mut self, fact: &Fact<'_>, _: &Society) {
            self.0.push(match fact {
                Fact::GroupCreated { kernel, group, by } => {
                    format!("{by} made {group} on {kernel}")
                }
                Fact::GroupDissolved { kernel, group, by } => {
                    format!("{by} ended {group} on {kernel}")
                }
                Fact::RoleGranted {
                    agent, role, how, ..
                } => format!("{agent} +{} {how:?}", role.name),
                Fact::RoleReleased {
                    agent,
                    role,
                    since_ns,
                    ..
                } => format!("{agent} -{} {since_ns}", role.name),
                _ => return,
            });
        }
    }
    run.view(Lines(Vec::new())).0
}

#[test]
fn accepted_commands_give_roles_succession_and_vanishing() {
    let mut run = Script::default();
    run.add(Kind::CreateGroup, 1).group("c", "g");
    run.add(Kind::CreateGroup, 2)
        .group("c", "g")
        .outcome(Outcome::Empty);
    run.add(Kind::RequestRole, 2).group("c", "g").role("r");
    run.add(Kind::RequestRole, 3)
        .group("c", "g")
        .role("r")
        .outcome(Refusal::AccessDenied);
    run.add(Kind::Retire, 1);
    run.add(Kind::LeaveRole, 2).group("c", "g").role("r");
    run.add(Kind::LeaveGroup, 2).group("c", "g");
    assert_eq!(
        facts(&run),
        [
            "1 made c/g on 0",
            "1 +manager Creation",
            "2 +r Request",
            "1 -manager 10",
            "2 +manager Succession",
            "2 -r 30",
            "2 -manager 50",
            "2 ended c/g on 0"
        ]
    );
    let summary = run.society().summary();
    assert_eq!((summary.groups.created, summary.groups.destroyed), (1, 1));
    assert_eq!((summary.roles.accepted, summary.roles.rejected), (1, 1));
    assert_eq!(
        summary.rejections,
        [(Refusal::AccessDenied.into(), 1)].into()
    );
}

#[test]
fn kernels_keep_groups_of_one_name_apart() {
    let mut run = Script::default();
    run.add(Kind::CreateGroup, 1).kernel(1).group("c", "g");
    run.add(Kind::CreateGroup, 2).kernel(2).group("c", "g");
    run.add(Kind::DestroyCommunity, 0).kernel(1).community("c");
    assert_eq!(facts(&run)[4..], ["1 -manager 10", "0 ended c/g on 1"]);
    let kernels: Vec<_> = run.society().organizations().map(|(id, _)| id.0).collect();
    assert_eq!(kernels, [2]);
}

#[test]
fn missing_records_are_not_made_up() {
    let mut run = Script::default();
    run.add(Kind::RequestRole, 2).group("c", "older").role("r");
    run.add(Kind::LeaveGroup, 2).group("c", "older");
    run.add(Kind::CreateGroup, 1).group("c", "g");
    run.notice(Notice::Gap { records: 1 });
    run.add(Kind::CreateGroup, 3).group("c", "g");
    assert_eq!(
        facts(&run),
        [
            "2 +r Request",
            "2 -r 10",
            "1 made c/g on 0",
            "1 +manager Creation",
            "1 -manager 30",
            "3 ended c/g on 0",
            "3 made c/g on 0",
            "3 +manager Creation"
        ]
    );
}
