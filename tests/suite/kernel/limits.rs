//! Who may kill, and who may destroy.

use agr_core::Refusal::{AccessDenied, AlreadyKilled};
use agr_core::prelude::*;
use agr_core::{Caller, Death};

use super::support::*;

async fn child_of(parent: &Puppet) -> Puppet {
    on!(parent, |cx| Puppet::new(cx, &[]).await).await
}

async fn kill(killer: &Puppet, victim: &Puppet) -> Result<(), Refusal> {
    let victim = victim.handle.clone();
    on!(killer, |cx| cx.kill(&victim).await).await
}

/// The manager and a clerk of a secured shop, and an outsider.
async fn secured_shop(kernel: &Kernel) -> [Puppet; 3] {
    let manager = Puppet::new(kernel, &[]).await;
    on!(manager, |cx| cx
        .create_secured_group(&SHOP, |_| true)
        .await
        .unwrap())
    .await;
    [
        manager,
        Puppet::new(kernel, &[CLERK]).await,
        Puppet::new(kernel, &[]).await,
    ]
}

async fn destroy(caller: &Caller, what: &str) -> Result<(), Refusal> {
    match what {
        "role" => caller.destroy_role(&CLERK).await,
        "group" => caller.destroy_group(&SHOP).await,
        _ => caller.destroy_community("town").await,
    }
}

const PLACES: [&str; 3] = ["role", "group", "community"];

#[test]
fn an_agent_may_not_kill_its_parent_its_sibling_or_a_stranger() {
    simulate(async |kernel| {
        let (parent, stranger) = (
            Puppet::new(kernel, &[]).await,
            Puppet::new(kernel, &[]).await,
        );
        let (child, sibling) = (child_of(&parent).await, child_of(&parent).await);
        for victim in [&parent, &sibling, &stranger] {
            assert_eq!(kill(&child, victim).await, Err(AccessDenied));
            assert!(victim.handle.is_alive());
        }
        assert_eq!(kernel.agent_count(), 4);
    });
}

#[test]
fn an_agent_may_kill_its_descendants_even_past_dead_ones() {
    simulate(async |kernel| {
        let elder = Puppet::new(kernel, &[]).await;
        let child = child_of(&elder).await;
        let grandchild = child_of(&child).await;
        assert_eq!(kill(&elder, &child).await, Ok(()));
        assert_eq!(kill(&elder, &child).await, Err(AlreadyKilled));
        let youngest = child_of(&grandchild).await;
        assert_eq!(kill(&elder, &youngest).await, Ok(()));
        assert_eq!(kill(&elder, &grandchild).await, Ok(()));
    });
}

#[test]
fn the_host_may_kill_anyone_and_may_hand_that_power_on() {
    simulate(async |kernel| {
        let (service, victim) = (
            Puppet::new(kernel, &[]).await,
            Puppet::new(kernel, &[]).await,
        );
        let (powers, victim) = (kernel.clone(), child_of(&victim).await.handle);
        assert_eq!(
            on!(service, [victim] | _ | powers.kill(&victim).await).await,
            Ok(())
        );
        assert!(matches!(victim.join().await, Err(Death::Killed)));
    });
}

#[test]
fn anyone_may_destroy_what_is_not_secured() {
    for what in PLACES {
        simulate(async |kernel| {
            let (clerk, outsider) = (
                Puppet::new(kernel, &[CLERK]).await,
                Puppet::new(kernel, &[]).await,
            );
            assert_eq!(on!(outsider, |cx| destroy(cx, what).await).await, Ok(()));
            assert!(!kernel.is_role(&CLERK) && clerk.handle.is_alive());
        });
    }
}

#[test]
fn only_its_manager_or_the_host_may_destroy_what_is_secured() {
    for (what, by_host) in PLACES
        .into_iter()
        .flat_map(|what| [(what, false), (what, true)])
    {
        simulate(async |kernel| {
            let [manager, clerk, outsider] = secured_shop(kernel).await;
            for agent in [clerk, outsider] {
                assert_eq!(
                    on!(agent, |cx| destroy(cx, what).await).await,
                    Err(AccessDenied)
                );
                assert!(kernel.is_role(&CLERK));
            }
            match by_host {
                true => destroy(kernel, what).await.unwrap(),
                false => on!(manager, |cx| destroy(cx, what).await).await.unwrap(),
            }
            assert!(!kernel.is_role(&CLERK));
        });
    }
}

#[test]
fn one_secured_group_saves_its_whole_community() {
    simulate(async |kernel| {
        let [manager, _, outsider] = secured_shop(kernel).await;
        on!(outsider, |cx| {
            cx.create_group(&Group::new("town", "park")).await.unwrap();
            cx.create_secured_group(&Group::new("town", "bank"), |_| false)
                .await
                .unwrap();
        })
        .await;
        assert_eq!(
            on!(manager, |cx| destroy(cx, "community").await).await,
            Err(AccessDenied)
        );
        assert_eq!(kernel.groups("town").len(), 3);
    });
}

#[test]
fn the_right_to_destroy_passes_to_the_next_manager() {
    simulate(async |kernel| {
        let [founder, heir, _] = secured_shop(kernel).await;
        on!(founder, |cx| cx.leave_group(&SHOP).await.unwrap()).await;
        assert_eq!(
            on!(founder, |cx| destroy(cx, "group").await).await,
            Err(AccessDenied)
        );
        assert_eq!(on!(heir, |cx| destroy(cx, "group").await).await, Ok(()));
    });
}

#[test]
fn a_dead_agent_has_no_powers() {
    simulate(async |kernel| {
        let (agent, _clerk) = (
            Puppet::new(kernel, &[]).await,
            Puppet::new(kernel, &[CLERK]).await,
        );
        let child = child_of(&agent).await;
        let ghost = on!(agent, |cx| Caller::clone(cx)).await;
        kernel.kill(&agent.handle).await.unwrap();
        assert_eq!(ghost.kill(&child.handle).await, Err(AccessDenied));
        assert_eq!(ghost.launch(Script::default()).start(), Err(AccessDenied));
        assert_eq!(destroy(&ghost, "group").await, Err(AccessDenied));
    });
}

#[test]
fn kernels_share_nothing() {
    simulate(async |kernel| {
        let other = Kernel::new();
        let (here, there) = (
            Puppet::new(kernel, &[CLERK]).await,
            Puppet::new(&other, &[CLERK]).await,
        );
        let address = other.agent_with_role(&CLERK).unwrap();
        assert_eq!(address.agent(), there.handle.id());
        assert_eq!(kernel.kill(&there.handle).await, Err(AccessDenied));
        for sent in [kernel.send(&there.handle, 1), kernel.send(&address, 1)] {
            assert_eq!(sent.unwrap_err().refusal(), Refusal::InvalidAgentAddress);
        }
        other.shutdown(Shutdown::Kill).await;
        assert!(here.handle.is_alive() && kernel.is_role(&CLERK));
    });
}
