//! Runs a test on a monitored kernel, with agents that do as the test says.

use std::collections::HashSet;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use agr_core::prelude::*;
use agr_core::{AgentId, KernelBuilder, Kind, MessageId, Outcome};
use agr_monitor::views::Summary;
use agr_monitor::{Entry, Monitor, Society, View};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};

pub const SHOP: Group = Group::new("town", "shop");
pub const CLERK: Role = Role::new("town", "shop", "clerk");
pub const BUYER: Role = Role::new("town", "shop", "buyer");

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// On a paused clock, returns once every other task is waiting.
pub async fn settle() {
    sleep(ms(1)).await;
}

pub fn paused_runtime() -> Runtime {
    let mut builder = Builder::new_current_thread();
    builder.enable_time().start_paused(true).build().unwrap()
}

pub fn threaded_runtime() -> Builder {
    let mut builder = Builder::new_multi_thread();
    builder.enable_time().worker_threads(4);
    builder
}

/// Runs `test` on a paused clock, shuts the kernel down, audits the records and gives their counts.
pub fn simulate(test: impl AsyncFnOnce(&Kernel)) -> Summary {
    simulate_with(Kernel::builder(), test)
}

pub fn simulate_with(settings: KernelBuilder, test: impl AsyncFnOnce(&Kernel)) -> Summary {
    audited(paused_runtime(), settings, test)
}

/// As [`simulate`], on four threads and the real clock.
pub fn in_parallel(test: impl AsyncFnOnce(&Kernel)) -> Summary {
    audited(threaded_runtime().build().unwrap(), Kernel::builder(), test)
}

/// Turns a hang into a failure.
pub fn guarded<T>(runtime: Runtime, test: impl Future<Output = T>) -> T {
    let result = runtime.block_on(async { timeout(Duration::from_secs(120), test).await });
    runtime.shutdown_timeout(Duration::from_secs(10));
    result.expect("the test hung")
}

fn audited(runtime: Runtime, settings: KernelBuilder, test: impl AsyncFnOnce(&Kernel)) -> Summary {
    let mut builder = Monitor::builder();
    let audit = builder.watch(Audit::default());
    let monitor = builder.start().unwrap();
    let attached = monitor.attach();
    guarded(runtime, async {
        let kernel = settings.build();
        test(&kernel).await;
        kernel.shutdown(Shutdown::Kill).await;
        assert!(kernel.communities().is_empty());
    });
    drop(attached);
    let summary = monitor.finish().unwrap();
    assert_eq!(audit.read(|audit| audit.faults.clone()).unwrap(), [""; 0]);
    assert_settled(&summary);
    summary
}

/// Once every agent has gone, each message has met one fate and each request one ending.
pub fn assert_settled(summary: &Summary) {
    let (messages, requests) = (summary.messages, summary.requests);
    let ended = requests.answered + requests.timed_out + requests.failed + requests.cancelled;
    assert!(summary.complete);
    assert_eq!(summary.agents.alive, 0);
    assert_eq!(
        messages.sent,
        messages.received + messages.refused + messages.lost,
        "{messages:?}"
    );
    assert_eq!(requests.total, ended, "{requests:?}");
    assert_eq!(summary.groups.created, summary.groups.destroyed);
}

/// Finds records that are out of order or repeated, which the ledger would pass over.
#[derive(Default)]
pub struct Audit {
    pub faults: Vec<String>,
    alive: HashSet<AgentId>,
    unsettled: HashSet<MessageId>,
    awaited: HashSet<MessageId>,
}

impl View for Audit {
    fn entry(&mut self, entry: &Entry<'_>, _: &Society) {
        let (kind, ok) = (entry.shape.kind, entry.shape.outcome == Outcome::Ok);
        let message = entry.message;
        // What a dead agent's clone tries is refused, on record.
        let may_act = entry.agent == AgentId::HOST
            || self.alive.contains(&entry.agent)
            || entry.shape.outcome == Refusal::AccessDenied.into();
        let in_order = match kind {
            Kind::Launch if ok => self.alive.insert(entry.peer),
            Kind::Exit => self.alive.remove(&entry.agent),
            Kind::Send if ok => self.unsettled.insert(message),
            Kind::Request if ok => self.unsettled.insert(message) && self.awaited.insert(message),
            Kind::Receive if ok => {
                let ends = entry.answers.some();
                self.unsettled.remove(&message) && ends.is_none_or(|id| self.awaited.remove(&id))
            }
            Kind::Refuse => {
                self.awaited.remove(&message);
                self.unsettled.remove(&message)
            }
            Kind::Discard => self.unsettled.remove(&message),
            Kind::GiveUp => self.awaited.remove(&message),
            _ => true,
        };
        if !(may_act && in_order) {
            self.faults.push(format!("{entry:?}"));
        }
    }
}

pub type Step<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
type Code<T> = Box<dyn for<'a> FnOnce(&'a mut Context) -> Step<'a, T> + Send>;

pub fn boxed<T>(
    code: impl for<'a> FnOnce(&'a mut Context) -> Step<'a, T> + Send + 'static,
) -> Code<T> {
    Box::new(code)
}

/// Code for an agent to run. It takes clones of the variables in brackets.
macro_rules! code {
    ($([$($shared:ident),*])? |$cx:pat_param| $body:expr) => {{
        $($(let $shared = $shared.clone();)*)?
        $crate::kernel::support::boxed(move |$cx| Box::pin(async move { $body }))
    }};
}

/// Has a [`Puppet`] start on some code, and gives the wait for its value.
macro_rules! on {
    ($puppet:expr, $($code:tt)*) => { $puppet.run(code!($($code)*)) };
}

/// An agent made of up to three pieces of code. Without a `live`, it waits to be killed.
#[derive(Default)]
pub struct Script {
    phases: [Option<Code<()>>; 3],
    failing: Option<&'static str>,
    diary: Diary,
}

impl Script {
    /// Notes in `diary` each phase that it begins.
    pub fn noting(diary: &Diary) -> Self {
        Self {
            diary: diary.clone(),
            ..Self::default()
        }
    }

    pub fn living(code: Code<()>) -> Self {
        Self::default().with("live", code)
    }

    pub fn with(mut self, phase: &str, code: Code<()>) -> Self {
        self.phases[PHASES.iter().position(|name| *name == phase).unwrap()] = Some(code);
        self
    }

    /// Returns an error at the close of `phase`.
    pub fn failing_in(self, phase: &'static str) -> Self {
        Self {
            failing: Some(phase),
            ..self
        }
    }

    async fn phase(&mut self, index: usize, cx: &mut Context) -> Result<()> {
        let name = PHASES[index];
        self.diary.note(name);
        match self.phases[index].take() {
            Some(code) => code(cx).await,
            None if name == "live" => std::future::pending().await,
            None => {}
        }
        if self.failing == Some(name) {
            Err(name.into())
        } else {
            Ok(())
        }
    }
}

pub const PHASES: [&str; 3] = ["activate", "live", "end"];

impl Agent for Script {
    async fn activate(&mut self, cx: &mut Context) -> Result<()> {
        self.phase(0, cx).await
    }

    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        self.phase(1, cx).await
    }

    async fn end(&mut self, cx: &mut Context) -> Result<()> {
        self.phase(2, cx).await
    }
}

#[derive(Clone, Default)]
pub struct Diary(Arc<Mutex<Vec<&'static str>>>);

impl Diary {
    pub fn note(&self, line: &'static str) {
        self.0.lock().unwrap().push(line);
    }

    pub fn lines(&self) -> Vec<&'static str> {
        self.0.lock().unwrap().clone()
    }
}

/// An agent that runs the code that it is given, one piece at a time.
pub struct Puppet {
    pub handle: AgentHandle,
    jobs: mpsc::UnboundedSender<Code<()>>,
}

impl Puppet {
    pub async fn new(launcher: &agr_core::Caller, roles: &[Role]) -> Self {
        Self::with_room(launcher, roles, 1 << 20).await
    }

    pub async fn with_room(launcher: &agr_core::Caller, roles: &[Role], capacity: u32) -> Self {
        let (jobs, mut queue) = mpsc::unbounded_channel::<Code<()>>();
        let script = Script::living(code!(|cx| {
            while let Some(job) = queue.recv().await {
                job(cx).await;
            }
            std::future::pending().await
        }));
        let launch = launcher.launch(script).mailbox_capacity(capacity);
        let handle = roles
            .iter()
            .fold(launch, |launch, role| launch.role(role))
            .await
            .unwrap();
        Self { handle, jobs }
    }

    pub fn run<T: Send + 'static>(&self, code: Code<T>) -> impl Future<Output = T> + use<T> {
        let (answer, answered) = oneshot::channel();
        let job = code!(|cx| drop(answer.send(code(cx).await)));
        assert!(self.jobs.send(job).is_ok(), "the puppet is dead");
        async { answered.await.expect("the puppet died on the job") }
    }

    /// The numbers in its mailbox, which this empties.
    pub async fn numbers(&self) -> Vec<i32> {
        on!(self, |cx| std::iter::from_fn(|| cx.try_receive())
            .map(number)
            .collect())
        .await
    }
}

pub fn number(mail: Mail) -> i32 {
    *mail.get().expect("a number")
}

/// A value whose destructor panics.
pub struct Bomb;

impl Message for Bomb {
    fn label(&self) -> &'static str {
        "Bomb"
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("a destructor panics");
    }
}
