//! Managers, gatekeepers and addresses, where agr chooses otherwise than MaDKit.

use agr_core::Refusal::{AccessDenied, InvalidAgentAddress, NotInGroup, RoleAlreadyHandled};
use agr_core::prelude::*;

use super::support::*;

async fn ask_for(agent: &Puppet, role: Role) -> Result<(), Refusal> {
    on!(agent, |cx| cx.request_role(&role).await).await
}

#[test]
fn manager_is_reserved_even_when_vacant() {
    simulate(async |kernel| {
        let (manager, member) = (
            Puppet::new(kernel, &[CLERK]).await,
            Puppet::new(kernel, &[CLERK]).await,
        );
        assert_eq!(
            ask_for(&manager, SHOP.manager()).await,
            Err(RoleAlreadyHandled)
        );
        assert_eq!(ask_for(&member, SHOP.manager()).await, Err(AccessDenied));
        let outsider = Puppet::new(kernel, &[]).await;
        assert_eq!(
            on!(outsider, |cx| cx.leave_role(&SHOP.manager()).await).await,
            Err(NotInGroup)
        );
        kernel.destroy_role(&SHOP.manager()).await.unwrap();
        assert_eq!(ask_for(&member, SHOP.manager()).await, Err(AccessDenied));
    });
}

#[test]
fn the_longest_standing_member_succeeds() {
    simulate(async |kernel| {
        let mut members = Vec::new();
        for _ in 0..4 {
            members.push(Puppet::new(kernel, &[CLERK]).await);
        }
        // Leaving loses seniority; changing roles without a break keeps it.
        on!(members[1], |cx| cx.leave_group(&SHOP).await.unwrap()).await;
        ask_for(&members[1], CLERK).await.unwrap();
        ask_for(&members[2], BUYER).await.unwrap();
        on!(members[2], |cx| cx.leave_role(&CLERK).await.unwrap()).await;
        for manager in [0, 2, 3, 1].map(|index| &members[index]) {
            kernel.send(&SHOP.manager(), 1).unwrap();
            assert_eq!(manager.numbers().await, [1]);
            kernel.kill(&manager.handle).await.unwrap();
        }
        assert!(!kernel.is_group(&SHOP));
    });
}

#[test]
fn a_reply_to_a_dead_candidate_is_refused() {
    simulate(async |kernel| {
        let (manager, outsider) = (
            Puppet::new(kernel, &[CLERK]).await,
            Puppet::new(kernel, &[]).await,
        );
        on!(outsider, |cx| cx.send(&SHOP.manager(), 1).unwrap()).await;
        kernel.kill(&outsider.handle).await.unwrap();
        let refused = on!(manager, |cx| {
            let mail = cx.receive().await;
            assert_eq!(mail.sender_role(), Some("candidate"));
            cx.reply(&mail, 2).unwrap_err().refusal()
        });
        assert_eq!(refused.await, InvalidAgentAddress);
    });
}

#[test]
fn a_stale_address_differs_from_the_new_one() {
    simulate(async |kernel| {
        let clerk = Puppet::new(kernel, &[CLERK]).await;
        on!(clerk, |cx| {
            let old = cx.my_address(&CLERK).unwrap();
            assert_eq!(cx.my_address(&CLERK).as_ref(), Some(&old));
            cx.send(&old, 1).unwrap();
            cx.leave_role(&CLERK).await.unwrap();
            cx.request_role(&CLERK).await.unwrap();
            let new = cx.my_address(&CLERK).unwrap();
            assert_ne!(old, new);
            cx.send(&new, 2).unwrap();
            assert_eq!(cx.send(&old, 3).unwrap_err().refusal(), InvalidAgentAddress);
        })
        .await;
        assert_eq!(clerk.numbers().await, [1, 2]);
    });
}

#[test]
fn a_gatekeeper_that_panics_denies_and_harms_nobody() {
    simulate(async |kernel| {
        let (manager, applicant) = (
            Puppet::new(kernel, &[]).await,
            Puppet::new(kernel, &[]).await,
        );
        on!(manager, |cx| {
            cx.create_secured_group(&SHOP, |applicant| applicant.key.unwrap() == "open")
                .await
                .unwrap()
        })
        .await;
        assert_eq!(ask_for(&applicant, CLERK).await, Err(AccessDenied));
        assert_eq!(
            on!(applicant, |cx| cx
                .request_role_with_key(&CLERK, "open")
                .await)
            .await,
            Ok(())
        );
    });
}

#[test]
fn a_gatekeeper_may_call_the_kernel_and_outlasts_its_founder() {
    simulate(async |kernel| {
        let (founder, powers) = (Puppet::new(kernel, &[]).await, kernel.clone());
        on!(founder, |cx| {
            let one_holder_each = move |applicant: &agr_core::Applicant<'_>| {
                !powers.is_role(&SHOP.role(applicant.role.to_owned()))
            };
            cx.create_secured_group(&SHOP, one_holder_each)
                .await
                .unwrap();
        })
        .await;
        let heir = Puppet::new(kernel, &[CLERK]).await;
        kernel.kill(&founder.handle).await.unwrap();
        let second = Puppet::new(kernel, &[]).await;
        assert_eq!(ask_for(&second, CLERK).await, Err(AccessDenied));
        kernel.kill(&heir.handle).await.unwrap();
        // Made anew, the group is open.
        kernel
            .launch_many([Script::default(), Script::default()])
            .role(&CLERK)
            .await
            .unwrap();
    });
}

#[test]
fn a_seed_replays_its_choices_and_every_holder_gets_its_share() {
    let choices = |seed| {
        let mut chosen = Vec::new();
        simulate_with(Kernel::builder().seed(seed), async |kernel| {
            let mut clerks = Vec::new();
            for _ in 0..4 {
                clerks.push(Puppet::new(kernel, &[CLERK]).await);
            }
            on!(clerks[1], |cx| for number in 0..900 {
                cx.send(&CLERK, number).unwrap();
                cx.receive_within(ms(1)).await;
            })
            .await;
            for clerk in clerks {
                chosen.push(clerk.numbers().await);
            }
        });
        chosen
    };
    let first = choices(1);
    assert_eq!(first, choices(1));
    assert_ne!(first, choices(2));
    assert!(
        [0, 2, 3]
            .iter()
            .all(|&clerk| (240..360).contains(&first[clerk].len()))
    );
}
