//! One timer for all of an agent's waits in turn.

use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::task::coop::unconstrained;
use tokio::time::{Instant, Sleep, sleep_until};

use crate::runtime::cell::Cell;

/// None for no time-out, and for one too long for the clock.
#[inline]
pub(in crate::runtime) fn deadline_after(timeout: Option<Duration>) -> Option<Instant> {
    timeout.and_then(|timeout| Instant::now().checked_add(timeout))
}

/// Most waits end early, so the timer is left running and moved only when it goes off too soon.
#[derive(Default)]
pub(in crate::runtime) struct Alarm(Option<Pin<Box<Timer>>>);

pin_project_lite::pin_project! {
    struct Timer {
        #[pin]
        sleep: Sleep,
        wakes_task: bool,
    }
}

impl Alarm {
    #[inline]
    pub fn is_made(&self) -> bool {
        self.0.is_some()
    }

    #[inline(always)]
    pub fn poll(
        &mut self,
        deadline: &Option<Instant>,
        owner: &Cell,
        cx: &mut Context<'_>,
    ) -> Poll<()> {
        let Some(deadline) = *deadline else {
            return Poll::Pending;
        };
        let is_task = owner.is_task(cx.waker());
        match &self.0 {
            Some(timer)
                if is_task
                    && timer.wakes_task
                    && timer.sleep.deadline() <= deadline
                    && !timer.sleep.is_elapsed() =>
            {
                Poll::Pending
            }
            _ => self.arm(deadline, is_task, cx),
        }
    }

    fn arm(&mut self, deadline: Instant, is_task: bool, cx: &mut Context<'_>) -> Poll<()> {
        let new = || {
            Box::pin(Timer {
                sleep: sleep_until(deadline),
                wakes_task: false,
            })
        };
        let mut timer = self.0.get_or_insert_with(new).as_mut().project();
        *timer.wakes_task = is_task;
        if timer.sleep.deadline() > deadline {
            timer.sleep.as_mut().reset(deadline);
        }
        loop {
            // Out of budget, the timer would not take the waker that we count on it having.
            ready!(pin!(unconstrained(timer.sleep.as_mut())).poll(cx));
            if timer.sleep.deadline() == deadline {
                return Poll::Ready(());
            }
            timer.sleep.as_mut().reset(deadline);
        }
    }
}
