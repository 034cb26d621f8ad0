//! Launching, crashing, restarting, and whom the monitor counts as internal.

use std::future::pending;

use agr_core::prelude::*;
use agr_core::{Death, LaunchError};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::support::*;

#[test]
fn an_agent_carries_on_past_its_launchs_time_out() {
    for limit in [0, 30] {
        simulate(async |kernel| {
            let (diary, start) = (Diary::default(), Instant::now());
            let slow = Script::noting(&diary).with("activate", code!(|_| sleep(ms(100)).await));
            let launch = kernel
                .launch(slow.with("live", code!(|_| ())))
                .timeout(ms(limit));
            let Err(LaunchError::TimedOut(agent)) = launch.await else {
                panic!("no time-out")
            };
            assert_eq!(start.elapsed(), ms(limit));
            agent.join().await.unwrap();
            assert_eq!(diary.lines(), PHASES);
        });
    }
}

#[test]
fn a_crash_in_any_phase_ends_one_agent_and_end_runs_once() {
    for (phase, panics) in PHASES
        .into_iter()
        .flat_map(|phase| [(phase, false), (phase, true)])
    {
        let summary = simulate(async |kernel| {
            let (diary, bystander) = (Diary::default(), Puppet::new(kernel, &[BUYER]).await);
            let script = Script::noting(&diary).with("live", code!(|_| ()));
            let script = match panics {
                true => script.with(phase, code!(|_| panic!("on purpose"))),
                false => script.failing_in(phase),
            };
            let death = match kernel.launch(script).role(&CLERK).await {
                Err(LaunchError::Crashed(death)) => {
                    assert_eq!(
                        (phase, &*diary.lines()),
                        ("activate", &["activate", "end"][..])
                    );
                    death
                }
                launched => {
                    let death = launched.unwrap().join().await.unwrap_err();
                    assert_eq!(diary.lines(), PHASES);
                    death
                }
            };
            match death {
                Death::Failed(error) => assert_eq!((panics, &*error.to_string()), (false, phase)),
                death => assert!(panics && matches!(death, Death::Panicked)),
            }
            assert!(bystander.handle.is_alive() && !kernel.is_role(&CLERK));
        });
        assert_eq!((summary.agents.total, summary.agents.crashed), (2, 1));
    }
}

#[test]
fn a_panic_in_an_agents_own_destructors_is_its_crash() {
    struct Holder {
        _field: Bomb,
    }
    impl Agent for Holder {}

    simulate(async |kernel| {
        let in_a_phase = Script::living(code!(|_| {
            let _held = Bomb;
            pending().await
        }));
        let in_a_phase = kernel.launch(in_a_phase).role(&CLERK).await.unwrap();
        let in_a_field = kernel
            .launch(Holder { _field: Bomb })
            .role(&CLERK)
            .await
            .unwrap();
        for agent in [in_a_phase, in_a_field] {
            kernel.kill(&agent).await.unwrap();
            assert!(matches!(agent.join().await, Err(Death::Panicked)));
        }
        assert!(!kernel.is_role(&CLERK));
    });
}

#[test]
fn panics_in_the_destructors_of_mail_and_gatekeepers_do_not_stop_an_exit() {
    let summary = simulate(async |kernel| {
        let agent = Puppet::new(kernel, &[]).await;
        on!(agent, |cx| {
            let bomb = Bomb;
            cx.create_secured_group(&SHOP, move |_| bomb.label().is_empty())
                .await
                .unwrap();
        })
        .await;
        for _ in 0..2 {
            kernel.send(&agent.handle, Bomb).unwrap();
        }
        kernel.kill(&agent.handle).await.unwrap();
        assert_eq!(kernel.agent_count(), 0);
    });
    assert_eq!(summary.messages.lost, 2);
}

#[test]
fn agents_launched_together_activate_side_by_side_with_their_roles() {
    let summary = simulate(async |kernel| {
        let (launcher, start) = (Puppet::new(kernel, &[]).await, Instant::now());
        on!(launcher, |cx| {
            let clerk = |_| {
                let activate = code!(|cx| {
                    assert!(cx.has_role(&CLERK));
                    // No primitive is ignored in a bulk launch.
                    assert_eq!(cx.create_group(&SHOP).await, Err(Refusal::AlreadyGroup));
                    cx.request_role(&BUYER).await.unwrap();
                    sleep(ms(10)).await;
                });
                Script::default().with("activate", activate)
            };
            assert_eq!(
                cx.launch_many((0..50).map(clerk))
                    .role(&CLERK)
                    .await
                    .unwrap()
                    .len(),
                50
            );
            assert!(cx.has_role(&SHOP.manager()));
        })
        .await;
        assert_eq!(start.elapsed(), ms(10));
    });
    assert_eq!(summary.roles.accepted, 100);
}

#[test]
fn a_bulk_launch_names_those_that_failed_and_keeps_the_rest() {
    simulate(async |kernel| {
        let stuck = Script::default().with("activate", code!(|_| pending().await));
        let agents = [
            stuck,
            Script::default(),
            Script::default().failing_in("activate"),
        ];
        let error = kernel.launch_many(agents).timeout(ms(5)).await.unwrap_err();
        let failed = &error.failed[..];
        assert!(matches!(
            failed,
            [(0, LaunchError::TimedOut(_)), (2, LaunchError::Crashed(_))]
        ));
        assert_eq!((error.launched.len(), kernel.agent_count()), (1, 2));
    });
}

#[test]
fn a_role_given_at_launch_goes_through_the_gatekeeper() {
    let summary = simulate(async |kernel| {
        let (manager, diary) = (Puppet::new(kernel, &[]).await, Diary::default());
        on!(manager, |cx| cx
            .create_secured_group(&SHOP, |asker| asker.role == "buyer")
            .await
            .unwrap())
        .await;
        let launched = kernel
            .launch(Script::noting(&diary))
            .role(&BUYER)
            .role(&CLERK)
            .await;
        assert!(matches!(
            launched,
            Err(LaunchError::Refused(Refusal::AccessDenied))
        ));
        assert!(diary.lines().is_empty() && !kernel.is_role(&BUYER));
    });
    assert_eq!((summary.roles.accepted, summary.roles.rejected), (1, 1));
}

#[test]
fn a_role_given_at_launch_is_granted_though_its_group_keeps_vanishing() {
    in_parallel(async |kernel| {
        for _ in 0..3000 {
            kernel
                .launch(Script::living(code!(|_| ())))
                .role(&CLERK)
                .start()
                .unwrap();
        }
    });
}

#[test]
fn a_successor_starts_after_the_exit_with_no_role_or_mail() {
    simulate(async |kernel| {
        let diary = Diary::default();
        let successor = Script::noting(&diary).with(
            "live",
            code!(|cx| {
                assert!(!cx.is_group(&SHOP) && cx.try_receive().is_none());
            }),
        );
        let live = code!(|cx| {
            cx.send(&cx.handle(), 1).unwrap();
            cx.restart(successor).unwrap();
            pending().await
        });
        let end = code!(
            [diary] | _ | {
                sleep(ms(10)).await;
                diary.note("goodbye");
            }
        );
        kernel
            .launch(Script::living(live).with("end", end))
            .role(&CLERK)
            .await
            .unwrap();
        kernel.run().await.unwrap();
        assert_eq!(diary.lines(), ["goodbye", "activate", "live", "end"]);
    });
}

#[test]
fn run_waits_for_all_descendants_and_gives_the_first_crash() {
    guarded(paused_runtime(), async {
        let start = Instant::now();
        let parent = Script::living(code!(
            |cx| for (delay, phase) in [(20, "end"), (10, "live")] {
                let child = Script::living(code!(|_| sleep(ms(delay)).await)).failing_in(phase);
                cx.launch(child).await.unwrap();
            }
        ));
        let error = agr_core::run(parent).await.unwrap_err();
        assert_eq!(
            (&*error.to_string(), start.elapsed()),
            ("the agent failed: live", ms(20))
        );
        agr_core::run(Script::living(code!(|_| ()))).await.unwrap();
    });
}

#[test]
fn a_spawned_task_ends_with_its_agent() {
    simulate(async |kernel| {
        let (agent, (held, dropped)) = (Puppet::new(kernel, &[]).await, oneshot::channel::<()>());
        on!(agent, |cx| {
            cx.spawn(async move {
                let _held = held;
                pending::<()>().await;
            });
            for number in 0..20 {
                assert_eq!(cx.spawn(async move { number }).await.unwrap(), number);
            }
        })
        .await;
        kernel.kill(&agent.handle).await.unwrap();
        dropped.await.unwrap_err();
    });
}

/// Launches the next in line, and ends or stays.
struct Heir {
    left: u32,
    stays: bool,
    last: Option<oneshot::Sender<AgentHandle>>,
}

impl Agent for Heir {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let last = self.last.take();
        match self.left.checked_sub(1) {
            Some(left) => drop(
                cx.launch(Heir {
                    left,
                    last,
                    ..*self
                })
                .start()?,
            ),
            None => last.unwrap().send(cx.handle()).unwrap(),
        }
        if self.stays { pending().await } else { Ok(()) }
    }
}

#[test]
fn a_long_line_of_heirs_drops_without_overflowing_the_stack() {
    for stays in [false, true] {
        guarded(paused_runtime(), async {
            let (kernel, (last, youngest)) = (Kernel::new(), oneshot::channel());
            kernel
                .launch(Heir {
                    left: 30_000,
                    stays,
                    last: Some(last),
                })
                .await
                .unwrap();
            let youngest = youngest.await.unwrap();
            settle().await;
            assert_eq!(kernel.agent_count(), if stays { 30_001 } else { 0 });
            kernel.shutdown(Shutdown::Kill).await;
            assert!(!youngest.is_alive());
        });
    }
}

#[test]
fn the_agents_of_start_up_are_internal_and_later_ones_unknown() {
    let breeder = || {
        let breed = || code!(|cx| drop(cx.launch(Script::default()).await.unwrap()));
        Script::living(breed()).with("activate", breed())
    };
    let early = simulate(async |kernel| {
        kernel
            .launch(breeder())
            .await
            .unwrap()
            .join()
            .await
            .unwrap();
        kernel
            .launch(Script::default().failing_in("activate"))
            .await
            .unwrap_err();
    });
    assert_eq!((early.agents.internal, early.agents.unknown), (3, 1));
    for says_so in [false, true] {
        let late = simulate(async |kernel| {
            if says_so {
                kernel.started()
            } else {
                kernel.run().await.unwrap()
            }
            kernel
                .launch(breeder())
                .await
                .unwrap()
                .join()
                .await
                .unwrap();
        });
        assert_eq!((late.agents.internal, late.agents.unknown), (0, 3));
    }
}
