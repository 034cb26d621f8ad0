//! Killing, shutting down, and losing the runtime.

use std::future::pending;

use agr_core::prelude::*;
use agr_core::{Death, KillError, LaunchError};
use agr_monitor::Monitor;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::support::*;

/// An agent whose `end` takes 100 ms.
fn slow_to_end(diary: &Diary) -> Script {
    let end = code!(
        [diary] | _ | {
            sleep(ms(100)).await;
            diary.note("ended");
        }
    );
    Script::noting(diary).with("end", end)
}

/// Spends 10 ms on each number, and passes it on less one until it is zero.
fn relay() -> Script {
    Script::living(code!(|cx| loop {
        let count = number(cx.receive().await);
        sleep(ms(10)).await;
        if count > 0 {
            cx.send(&CLERK, count - 1).unwrap();
        }
    }))
}

#[test]
fn a_kill_in_activate_skips_live_and_fails_the_launch() {
    simulate(async |kernel| {
        let (diary, (tell, told)) = (Diary::default(), oneshot::channel());
        let activate = code!(|cx| {
            tell.send(cx.handle()).unwrap();
            pending().await
        });
        let launch = kernel.launch(Script::noting(&diary).with("activate", activate));
        let (launched, killed) =
            tokio::join!(launch, async { kernel.kill(&told.await.unwrap()).await });
        assert!(matches!(
            (launched, killed),
            (Err(LaunchError::Crashed(Death::Killed)), Ok(()))
        ));
        assert_eq!(diary.lines(), ["activate", "end"]);
    });
}

#[test]
fn a_kill_waits_for_end_and_only_the_first_counts() {
    simulate(async |kernel| {
        let (diary, start) = (Diary::default(), Instant::now());
        let agent = kernel
            .launch(slow_to_end(&diary))
            .role(&CLERK)
            .await
            .unwrap();
        let killed = tokio::join!(biased; kernel.kill(&agent), kernel.kill(&agent));
        assert_eq!(killed, (Ok(()), Err(Refusal::AlreadyKilled)));
        assert_eq!(diary.lines(), ["activate", "live", "end", "ended"]);
        assert_eq!((start.elapsed(), kernel.is_role(&CLERK)), (ms(100), false));
    });
}

#[test]
fn a_kills_time_out_cuts_end_short_whoever_began_it() {
    for ends_by_itself in [false, true] {
        for (limit, result) in [
            (0, Err(KillError::TimedOut)),
            (40, Err(KillError::TimedOut)),
            (500, Ok(())),
        ] {
            simulate(async |kernel| {
                let (diary, start) = (Diary::default(), Instant::now());
                let live = code!(|_| if !ends_by_itself {
                    pending().await
                });
                let agent = kernel
                    .launch(slow_to_end(&diary).with("live", live))
                    .await
                    .unwrap();
                assert_eq!(kernel.kill_within(&agent, ms(limit)).await, result);
                assert_eq!(
                    (start.elapsed(), agent.is_alive()),
                    (ms(limit.min(100)), false)
                );
                let lines = ["activate", "live", "end", "ended"];
                assert_eq!(diary.lines(), lines[..3 + usize::from(result.is_ok())]);
            });
        }
    }
}

#[test]
fn a_self_kill_does_not_return_and_is_no_failed_launch() {
    for (phase, lines) in [("activate", &["activate", "end"][..]), ("live", &PHASES)] {
        simulate(async |kernel| {
            let diary = Diary::default();
            let suicide = code!(
                [diary] | cx | {
                    let _ = cx.kill(&cx.handle()).await;
                    diary.note("returned");
                }
            );
            let agent = kernel
                .launch(Script::noting(&diary).with(phase, suicide))
                .await
                .unwrap();
            assert!(matches!(agent.join().await, Err(Death::Killed)));
            assert_eq!(diary.lines(), lines);
        });
    }
}

#[test]
fn end_still_has_its_roles_and_its_mailbox() {
    simulate(async |kernel| {
        let buyer = Puppet::new(kernel, &[BUYER]).await;
        let end = code!(|cx| {
            assert_eq!(cx.kill(&cx.handle()).await, Err(Refusal::AlreadyKilled));
            cx.request(BUYER.sent_as("clerk"), 1, None).await.unwrap();
        });
        let clerk = kernel
            .launch(Script::default().with("end", end))
            .role(&CLERK)
            .await
            .unwrap();
        let answered = on!(buyer, |cx| {
            let mail = cx.receive().await;
            cx.reply(&mail, 2).unwrap();
        });
        kernel.kill(&clerk).await.unwrap();
        answered.await;
        assert!(matches!(clerk.join().await, Err(Death::Killed)));
    });
}

#[test]
fn a_shutdown_drains_until_its_limit_or_kills_at_once() {
    // Two numbers go back and forth: 5 takes six turns, and 0 one.
    for (how, received, lost) in [
        (Shutdown::Drain(ms(999)), 7, 0),
        (Shutdown::Drain(ms(25)), 4, 0),
        (Shutdown::Kill, 1, 1),
    ] {
        let summary = simulate(async |kernel| {
            let relays = kernel
                .launch_many([relay(), relay()])
                .role(&CLERK)
                .await
                .unwrap();
            for count in [5, 0] {
                kernel.send(&relays[0], count).unwrap();
            }
            settle().await;
            let start = Instant::now();
            kernel.shutdown(how).await;
            assert!(start.elapsed() < ms(70) && kernel.agent_count() == 0);
        });
        assert_eq!(
            (summary.messages.received, summary.messages.lost),
            (received, lost),
            "{how:?}"
        );
    }
}

#[test]
fn a_drain_on_many_threads_loses_no_mail_in_flight() {
    let summary = in_parallel(async |kernel| {
        let quick = |_| {
            Script::living(code!(|cx| loop {
                if let count @ 1.. = number(cx.receive().await) {
                    cx.send(&CLERK, count - 1).unwrap();
                }
            }))
        };
        kernel
            .launch_many((0..8).map(quick))
            .role(&CLERK)
            .await
            .unwrap();
        kernel.send(&CLERK, 20_000).unwrap();
        kernel.shutdown(Shutdown::Drain(ms(100_000))).await;
    });
    assert_eq!(summary.messages.received, 20_001);
}

#[test]
fn a_shutdown_refuses_launches_and_gives_end_its_grace() {
    simulate_with(Kernel::builder().grace(ms(300)), async |kernel| {
        let (diary, start) = (Diary::default(), Instant::now());
        let stubborn = code!(
            [diary] | cx | {
                assert_eq!(cx.restart(Script::default()), Err(Refusal::ShuttingDown));
                diary.note("refused");
                pending().await
            }
        );
        kernel
            .launch_many([slow_to_end(&diary), Script::default().with("end", stubborn)])
            .await
            .unwrap();
        kernel.shutdown(Shutdown::Kill).await;
        assert_eq!(start.elapsed(), ms(300));
        assert!(diary.lines().contains(&"refused") && diary.lines().contains(&"ended"));
        assert_eq!(
            kernel.launch(Script::default()).start(),
            Err(Refusal::ShuttingDown)
        );
    });
}

#[test]
fn an_agent_with_the_hosts_handle_can_shut_its_own_kernel_down() {
    simulate(async |kernel| {
        let powers = kernel.clone();
        let closer = Script::living(code!(|_| powers.shutdown(Shutdown::Kill).await));
        kernel.launch(Script::default()).await.unwrap();
        kernel.launch(closer).await.unwrap();
        kernel.run().await.unwrap();
    });
}

#[test]
fn dropping_the_runtime_accounts_for_every_agent() {
    let monitor = Monitor::builder().start().unwrap();
    let _attached = monitor.attach();
    let (kernel, agents) = guarded(paused_runtime(), async {
        let kernel = Kernel::new();
        let asker = Script::living(code!(|cx| drop(cx.request(&CLERK, 1, ms(500)).await)));
        let agents = kernel
            .launch_many([Script::default(), asker])
            .role(&CLERK)
            .await
            .unwrap();
        settle().await;
        (kernel, agents)
    });
    let too_late = kernel.launch(Script::default()).start().unwrap();
    for agent in agents.iter().chain([&too_late]) {
        assert!(matches!(
            guarded(paused_runtime(), agent.join()),
            Err(Death::Dropped)
        ));
    }
    let summary = monitor.finish().unwrap();
    assert_settled(&summary);
    assert_eq!((summary.messages.lost, summary.requests.cancelled), (1, 1));
}
