//! What [`#[agr_monitor::test]`](macro@crate::test) gives a test: a monitor of its own, and assertions on the run.

mod assertions;
mod conversation;
mod line;
mod pattern;
mod transcript;

use std::cell::{Cell, RefCell};
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use agr_core::Family;
use tracing::Dispatch;
use tracing::dispatcher::{self, DefaultGuard};
use tracing::subscriber::NoSubscriber;
use tracing_subscriber::layer::SubscriberExt;

pub use conversation::Conversation;

use self::transcript::Transcript;
use crate::views::Summary;
use crate::{AttachGuard, Live, Monitor};

/// One test's monitor. It hears that test's threads and kernels, and no other's.
///
/// Each call sees everything recorded before it. Clones are the same monitor.
#[derive(Clone)]
pub struct TestMonitor(Arc<Shared>);

struct Shared {
    monitor: Monitor,
    transcript: Live<Transcript>,
    subscriber: Dispatch,
}

thread_local! {
    /// The guard of a runtime's thread.
    static ENTERED: RefCell<Option<Entered>> = const { RefCell::new(None) };
    /// An assertion has failed here, and its panic holds the conversation.
    static HAS_TOLD: Cell<bool> = const { Cell::new(false) };
}

impl TestMonitor {
    /// Every message so far, in the order of sending.
    ///
    /// # Panics
    /// If messages are not woven into this build: no assertion could then fail.
    #[track_caller]
    pub fn conversation(&self) -> Conversation {
        assert!(
            Family::Messaging.is_woven(),
            "messages are not recorded in this build; turn on the feature `monitor` of agr-monitor"
        );
        match self.0.transcript.read(Transcript::conversation) {
            Ok(conversation) => conversation,
            Err(error) => panic!("cannot read the test's monitor: {error}"),
        }
    }

    /// The counts so far.
    pub fn summary(&self) -> Summary {
        self.0.monitor.summary()
    }

    /// Monitors this thread until the guard drops. The test's thread and its runtime's are
    /// monitored already; this is for a thread that the test spawns itself.
    pub fn enter(&self) -> Entered {
        Entered {
            _attached: self.0.monitor.attach(),
            _subscribed: dispatcher::set_default(&self.0.subscriber),
        }
    }

    #[doc(hidden)]
    pub fn start() -> Self {
        // While a process has one subscriber, tracing asks only the thread that first reaches a call
        // site whether it is wanted. That could be an unmonitored test's, so we keep a second one.
        static SECOND: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(NoSubscriber::new()));
        LazyLock::force(&SECOND);

        let mut builder = Monitor::builder();
        let transcript = builder.watch(Transcript::default());
        let monitor = builder.start().expect("cannot start the test's monitor");
        Self(Arc::new(Shared {
            subscriber: tracing_subscriber::registry().with(monitor.layer()).into(),
            monitor,
            transcript,
        }))
    }

    #[doc(hidden)]
    pub fn on_thread_start(&self) -> impl Fn() + Send + Sync + 'static {
        let this = self.clone();
        move || ENTERED.set(Some(this.enter()))
    }

    #[doc(hidden)]
    pub fn on_thread_stop() {
        drop(ENTERED.take());
    }

    #[doc(hidden)]
    pub fn report_failure(&self) -> Report<'_> {
        Report {
            monitor: self,
            has_passed: false,
        }
    }
}

impl std::fmt::Debug for TestMonitor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TestMonitor").finish_non_exhaustive()
    }
}

/// Keeps a thread [in](TestMonitor::enter) a test's monitor.
#[must_use = "the thread is monitored only until this guard drops"]
pub struct Entered {
    _attached: AttachGuard,
    _subscribed: DefaultGuard,
}

/// Prints the conversation when it drops, unless the test has passed.
#[doc(hidden)]
pub struct Report<'a> {
    monitor: &'a TestMonitor,
    has_passed: bool,
}

impl Report<'_> {
    pub fn judge<T: Returned>(mut self, returned: T) -> T {
        self.has_passed = returned.is_success();
        returned
    }
}

impl Drop for Report<'_> {
    fn drop(&mut self) {
        if !HAS_TOLD.take()
            && !self.has_passed
            && let Ok(conversation) = self.monitor.0.transcript.read(Transcript::conversation)
            && !conversation.is_empty()
        {
            // The test harness captures this macro's output, and not a write to stderr.
            eprintln!(
                "\n{}",
                conversation.explain("the conversation when the test failed:", &[])
            );
        }
    }
}

/// What a test may return.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "a monitored test returns nothing, a `Result` or an `ExitCode`"
)]
pub trait Returned {
    fn is_success(&self) -> bool;
}

impl Returned for () {
    fn is_success(&self) -> bool {
        true
    }
}

impl Returned for ExitCode {
    fn is_success(&self) -> bool {
        *self == Self::SUCCESS
    }
}

impl<T: Returned, E> Returned for Result<T, E> {
    fn is_success(&self) -> bool {
        self.as_ref().is_ok_and(T::is_success)
    }
}
