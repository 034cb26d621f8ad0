//! A user's own advice, run at the join points that a pointcut chooses.
//!
//! `#[aspect]` declares one. The `manager` decides once for each site which aspects may apply, by
//! their `pointcut`s. What depends on the call is asked of the record and the `census`, and then
//! the advice is `run`.

mod census;
mod manager;
mod panics;
mod pointcut;
mod run;

use std::sync::Arc;

pub(crate) use manager::Decision;
#[doc(hidden)]
pub use manager::Submitted;
pub use manager::{Applicable, Registration, generation, register, sites};
#[doc(hidden)]
pub use pointcut::{Pointcut, glob};
pub(crate) use run::{Entered, instant};
pub use run::{Hold, hold};

use crate::Record;

/// Advice, and where it applies. `#[aspect]` implements this.
#[diagnostic::on_unimplemented(
    note = "`register` takes a value of a type whose `impl` is under `#[aspect(.., explicit)]`"
)]
pub trait Aspect: Send + Sync + 'static {
    #[doc(hidden)]
    fn declaration(&self) -> &'static Declaration;

    #[doc(hidden)]
    fn run_before(&self, _: &Record<'_>) {}

    #[doc(hidden)]
    fn run_around(&self, _: &Record<'_>) -> Option<Sequel> {
        None
    }

    #[doc(hidden)]
    fn run_after(&self, _: &Record<'_>) {}
}

/// The second half of around advice.
#[doc(hidden)]
pub type Sequel = Box<dyn FnOnce(&Record<'_>) + Send>;

/// Boxes what `around` returned.
#[doc(hidden)]
pub fn sequel(run: impl FnOnce(&Record<'_>) + Send + 'static) -> Sequel {
    Box::new(run)
}

/// What the attribute says of an aspect.
#[doc(hidden)]
pub struct Declaration {
    pub name: &'static str,
    pub module: &'static str,
    pub precedence: i32,
    pub pointcut: Pointcut,
}

macro_rules! pointers {
    ($($(#[$doc:meta])* $pointer:ty,)*) => {$(
        $(#[$doc])*
        impl<A: Aspect + ?Sized> Aspect for $pointer {
            fn declaration(&self) -> &'static Declaration {
                A::declaration(self)
            }

            fn run_before(&self, record: &Record<'_>) {
                A::run_before(self, record);
            }

            fn run_around(&self, record: &Record<'_>) -> Option<Sequel> {
                A::run_around(self, record)
            }

            fn run_after(&self, record: &Record<'_>) {
                A::run_after(self, record);
            }
        }
    )*};
}

pointers! {
    /// Lets whoever registers an aspect keep a handle on its state.
    Arc<A>,
    /// Lets a `static` be registered.
    &'static A,
}
