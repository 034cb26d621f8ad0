//! Random societies on four threads, heard by two monitors at once: one the short way, one from
//! spans alone. `AGR_SOCIETIES=500` runs that many in place of a few.

mod member;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use agr_core::AgentId;
use agr_core::prelude::*;
use agr_monitor::recording::Recording;
use agr_monitor::views::{Agents, Graph, Groups, Log, Messages, State, Summary};
use agr_monitor::{Live, Monitor, MonitorBuilder};
use serde_json::{Value, json};
use tokio::time::sleep;
use tracing::Dispatch;
use tracing_subscriber::layer::SubscriberExt;

use crate::kernel::support::{Audit, Script, assert_settled, guarded, ms, threaded_runtime};
use member::{Member, RESIDENT, Tally, World};

/// How many members the host launches during start-up, and after it.
const FOUNDERS: u64 = 6;
const NEWCOMERS: u64 = 3;

type Views = ((Agents, Groups), ((Graph, Graph), (Messages, (State, Log))));

fn views() -> Views {
    let graphs = (Graph::by_agent(), Graph::by_role());
    (Default::default(), (graphs, Default::default()))
}

fn shown(views: &Views) -> [(&'static str, Value); 7] {
    let ((agents, groups), ((by_agent, by_role), (messages, (state, log)))) = views;
    let graph = |graph: &Graph| json!([graph.nodes(), graph.edges().collect::<Vec<_>>()]);
    [
        ("agents", json!(agents.rows())),
        ("groups", json!(groups.rows())),
        ("graph by agent", graph(by_agent)),
        ("graph by role", graph(by_role)),
        ("messages", json!(messages.rows().collect::<Vec<_>>())),
        ("state", json!(state.snapshot())),
        ("log", json!(log.lines())),
    ]
}

type Tenures = BTreeSet<(Role, AgentId)>;

struct Observer {
    monitor: Monitor,
    views: Live<Views>,
    audit: Live<Audit>,
}

impl Observer {
    fn start(builder: MonitorBuilder, path: &Path) -> Self {
        let mut builder = builder.record(path);
        let (views, audit) = (builder.watch(views()), builder.watch(Audit::default()));
        Self {
            monitor: builder.start().unwrap(),
            views,
            audit,
        }
    }

    fn tenures(&self) -> Tenures {
        let (society, _) = self.monitor.recording().unwrap().society().unwrap();
        let groups = society
            .organizations()
            .flat_map(|(_, organization)| organization.groups());
        let mut tenures = Tenures::new();
        for role in groups.flat_map(|group| group.roles()) {
            tenures.extend(
                role.holders()
                    .iter()
                    .map(|(agent, _)| (Role::clone(role.name()), *agent)),
            );
        }
        tenures
    }

    fn check(self, world: &World) -> Summary {
        let path = self.monitor.path().unwrap().to_owned();
        let summary = self.monitor.finish().unwrap();
        assert_eq!(
            self.audit.read(|audit| audit.faults.clone()).unwrap(),
            [""; 0]
        );
        assert_settled(&summary);
        assert_tallies(&summary, world);

        let rows = self.views.read(|((agents, _), _)| agents.rows()).unwrap();
        let counted: BTreeMap<_, _> = rows
            .iter()
            .map(|row| (row.id, (row.sent, row.received)))
            .collect();
        for tally in &*world.tallies.lock().unwrap() {
            assert_eq!(
                counted[&tally.agent],
                (tally.sent, tally.received),
                "{tally:?}"
            );
        }

        let file = Recording::open(&path).unwrap();
        assert_eq!(file.summary().unwrap(), summary);
        let live = self.views.read(shown).unwrap();
        for (live, filed) in live.iter().zip(&shown(&file.view(views()).unwrap())) {
            assert!(
                live == filed,
                "the live view and the file's differ: {}",
                live.0
            );
        }
        summary
    }
}

fn tenures_in(kernel: &Kernel) -> Tenures {
    let mut tenures = Tenures::new();
    for community in kernel.communities() {
        for group in kernel.groups(&community) {
            let group = Group::named(&community, group);
            for role in kernel
                .roles(&group)
                .into_iter()
                .map(|name| group.role(name))
            {
                let holders = kernel.agents_with_role(&role);
                tenures.extend(holders.iter().map(|holder| (role.clone(), holder.agent())));
            }
        }
    }
    tenures
}

fn assert_tallies(summary: &Summary, world: &World) {
    let tallies = world.tallies.lock().unwrap();
    let sum = |count: fn(&Tally) -> u64| tallies.iter().map(count).sum::<u64>();
    let Summary {
        agents,
        groups,
        roles,
        messages,
        requests,
        ..
    } = summary;
    let lost = world.unread.load(SeqCst) - sum(|it| it.refused + it.unsent);
    // The ones added are the keeper, its group, and the roles given at launch.
    let counts = [
        (
            "internal",
            agents.internal,
            sum(|it| it.internal.into()) + 1,
        ),
        ("unknown", agents.unknown, sum(|it| (!it.internal).into())),
        ("crashed", agents.crashed, sum(|it| it.crashed.into())),
        ("groups", groups.created, sum(|it| it.groups_created) + 1),
        (
            "accepted",
            roles.accepted,
            sum(|it| it.roles_accepted) + 1 + FOUNDERS,
        ),
        ("rejected", roles.rejected, sum(|it| it.roles_rejected)),
        ("sent", messages.sent, sum(|it| it.sent)),
        ("received", messages.received, sum(|it| it.received)),
        ("refused", messages.refused, sum(|it| it.refused)),
        ("lost", messages.lost, lost),
        ("answered", requests.answered, sum(|it| it.answered)),
        ("cancelled", requests.cancelled, sum(|it| it.cancelled)),
        (
            "in vain",
            requests.timed_out + requests.failed,
            sum(|it| it.timed_out + it.failed + it.unanswered),
        ),
    ];
    for (name, monitored, tallied) in counts {
        assert_eq!(monitored, tallied, "{name}");
    }
    // With their sum, this makes each exact in a society that collects no replies to broadcasts.
    assert!(requests.timed_out >= sum(|it| it.timed_out) && requests.failed >= sum(|it| it.failed));
}

async fn live_out(seed: u64, world: &Arc<World>, observers: &[Observer]) {
    let mut random = fastrand::Rng::with_seed(seed);
    let capacity = random.choice([1, 3, 10, 1 << 20]).unwrap();
    let kernel = Kernel::builder()
        .seed(seed)
        .mailbox_capacity(capacity)
        .build();
    let keeper = kernel
        .launch(Script::default())
        .role(&RESIDENT)
        .await
        .unwrap();
    let founders: Vec<_> = (0..FOUNDERS)
        .map(|_| Member::new(world, random.u64(..), true, 2))
        .collect();
    let _some_crash = kernel.launch_many(founders).role(&RESIDENT).await;
    kernel.started();
    for _ in 0..NEWCOMERS {
        sleep(ms(2)).await;
        kernel
            .launch(Member::new(world, random.u64(..), false, 2))
            .start()
            .unwrap();
    }
    let victim = random
        .choice(&*world.handles.lock().unwrap())
        .unwrap()
        .clone();
    let _may_be_dead = kernel.kill(&victim).await;

    // One society in four is shut down in full swing.
    if random.u8(..4) > 0 {
        while world.busy.load(SeqCst) > 0 {
            sleep(ms(2)).await;
        }
        for observer in observers {
            // Agents may still be leaving, so look until the kernel's organisation stands still.
            loop {
                let (before, monitored) = (tenures_in(&kernel), observer.tenures());
                if before == tenures_in(&kernel) {
                    assert_eq!(monitored, before);
                    assert!(before.contains(&(RESIDENT, keeper.id())));
                    break;
                }
            }
        }
    }
    kernel
        .shutdown(if random.bool() {
            Shutdown::Kill
        } else {
            Shutdown::Drain(ms(5))
        })
        .await;
}

fn run_society(seed: u64) -> Summary {
    let folder = tempfile::tempdir().unwrap();
    let observers = [
        Observer::start(Monitor::builder(), &folder.path().join("direct.agr")),
        Observer::start(
            Monitor::builder().from_spans(),
            &folder.path().join("spans.agr"),
        ),
    ];
    let world = Arc::new(World {
        collects_replies: seed.is_multiple_of(2),
        ..World::default()
    });
    {
        let spans =
            Dispatch::new(tracing_subscriber::registry().with(observers[1].monitor.layer()));
        let _guards = (
            tracing::dispatcher::set_default(&spans),
            observers[0].monitor.attach(),
        );
        let runtime = threaded_runtime()
            .on_thread_start(move || std::mem::forget(tracing::dispatcher::set_default(&spans)))
            .build();
        guarded(runtime.unwrap(), live_out(seed, &world, &observers));
    }
    let [direct, from_spans] = observers.map(|observer| observer.check(&world));
    let counts = |it: &Summary| {
        json!([
            it.records,
            it.requests,
            it.rejections,
            it.refusals,
            it.losses
        ])
    };
    assert_eq!(counts(&direct), counts(&from_spans));
    direct
}

#[test]
fn the_monitor_counts_what_the_agents_tally() {
    // With one dispatcher only, tracing lets another test's thread, which has none, turn our spans off.
    let _second = Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let societies = std::env::var("AGR_SOCIETIES").map_or(10, |count| count.parse().unwrap());
    let runs: Vec<_> = (0..societies)
        .inspect(|seed| println!("seed {seed}"))
        .map(run_society)
        .collect();
    let cases: [fn(&Summary) -> u64; 9] = [
        |run| run.agents.crashed,
        |run| run.roles.rejected,
        |run| run.requests.answered,
        |run| run.requests.cancelled,
        |run| run.requests.failed,
        |run| run.time_outs.answered_late,
        |run| run.losses.len() as u64 / 2,
        |run| {
            run.refusals
                .contains_key(&Refusal::MailboxFull.into())
                .into()
        },
        |run| {
            run.refusals
                .contains_key(&Refusal::InvalidAgentAddress.into())
                .into()
        },
    ];
    let seen = cases.map(|case| runs.iter().map(case).sum::<u64>());
    assert!(!seen.contains(&0), "the societies missed a case: {seen:?}");
}
