use agr_core::Refusal;

use super::*;
use crate::society::script::Script;

fn run() -> Script {
    let mut run = Script::default();
    run.launch(1, "A");
    run.launch(2, "B").origin(Origin::Unknown);
    run.add(Kind::RequestRole, 2)
        .group("c", "nowhere")
        .role("r")
        .outcome(Refusal::NotCommunity);
    run.add(Kind::CreateGroup, 1)
        .group("c", "g")
        .label("secured");
    for role in ["r", "s"] {
        run.add(Kind::RequestRole, 2).group("c", "g").role(role);
        run.add(Kind::RequestRole, 1)
            .group("c", "g")
            .role("r")
            .outcome(Refusal::AccessDenied);
    }
    run.add(Kind::LeaveGroup, 1).group("c", "g").at(1_000);
    run.add(Kind::DestroyGroup, 2).group("c", "g").at(2_000);
    run
}

#[test]
fn a_group_that_never_existed_shows_its_rejections() {
    let nowhere = run().view(Groups::default()).rows().remove(0);
    assert_eq!(nowhere.turnover, Turnover::default());
    assert_eq!(
        nowhere.verdicts.rejections,
        [(Refusal::NotCommunity.into(), 1)].into()
    );
}

#[test]
fn an_agent_with_two_roles_enters_and_leaves_once() {
    let group = run().view(Groups::default()).rows().remove(1);
    let turnover = Turnover {
        created: 1,
        destroyed: 1,
        entered: 2,
        internal: 1,
        unknown: 1,
        left: 2,
    };
    assert_eq!(group.turnover, turnover);
    assert_eq!((group.verdicts.accepted, group.verdicts.rejected), (2, 2));
    assert_eq!(
        (group.members, group.manager, group.kernel, group.secured),
        (0, None, None, true)
    );
    assert_eq!(group.roles[0].former_holders, ["A-1", "B-1"]);
    assert_eq!(group.roles[1].requests[1].count, 2);
}

#[test]
fn members_are_those_at_the_end_of_the_range_and_counts_those_within_it() {
    let filter = Filter {
        since_ns: Some(900),
        until_ns: Some(1_500),
        ..Filter::default()
    };
    let [group] = &run().view(Groups::new(filter)).rows()[..] else {
        panic!("expected one group")
    };
    assert_eq!((group.members, group.manager.as_deref()), (1, Some("B-1")));
    assert_eq!(
        group.turnover,
        Turnover {
            left: 1,
            ..Turnover::default()
        }
    );
}

#[test]
fn equal_names_on_two_kernels_are_two_groups() {
    let mut run = Script::default();
    run.add(Kind::CreateGroup, 1).group("c", "g").kernel(1);
    run.add(Kind::CreateGroup, 2).group("c", "g").kernel(2);
    let kernels: Vec<_> = run
        .view(Groups::default())
        .rows()
        .iter()
        .map(|row| row.kernel)
        .collect();
    assert_eq!(kernels, [Some(KernelId(1)), Some(KernelId(2))]);
}
