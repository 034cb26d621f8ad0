//! What a returned value says of success, whatever its type and with no bound on it.
//!
//! A [`probe`] dereferences to ever less demanding probes, and method lookup stops at the first that
//! fits the type. The methods' names are odd so that no trait of the user's can get there first.

use std::convert::Infallible;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::ops::{ControlFlow, Deref};
use std::task::Poll;

use crate::{Outcome, Refusal, Text};

/// What a function returned.
#[derive(Clone, Copy)]
pub enum Verdict {
    /// A `Result`, with this outcome.
    Result(Outcome),
    /// `None`.
    None,
    /// `false`.
    False,
    /// Anything else.
    Value,
}

/// Looks at `value`.
#[inline(always)]
pub fn probe<T>(value: &T) -> Specific<'_, T> {
    Specific(Shaped(Any(value)))
}

/// Also looks inside a boxed error. Method lookup ignores lifetimes, so the type must name none.
#[inline(always)]
pub fn probe_owned<T>(value: &T) -> Owned<'_, T> {
    Owned(probe(value))
}

pub struct Owned<'a, T>(Specific<'a, T>);
pub struct Specific<'a, T>(Shaped<'a, T>);
pub struct Shaped<'a, T>(Any<'a, T>);
pub struct Any<'a, T>(&'a T);

macro_rules! fall_back {
    ($($probe:ident => $next:ident),*) => {$(
        impl<'a, T> Deref for $probe<'a, T> {
            type Target = $next<'a, T>;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    )*};
}

fall_back!(Owned => Specific, Specific => Shaped, Shaped => Any);

impl From<&Refusal> for Outcome {
    #[inline]
    fn from(refusal: &Refusal) -> Self {
        Self::Refused(*refusal)
    }
}

#[cfg(feature = "runtime")]
impl<M> From<&crate::SendError<M>> for Outcome {
    fn from(error: &crate::SendError<M>) -> Self {
        error.refusal().into()
    }
}

#[cfg(feature = "runtime")]
impl<M> From<&crate::RequestError<M>> for Outcome {
    fn from(error: &crate::RequestError<M>) -> Self {
        match error {
            crate::RequestError::Refused(error) => error.into(),
            crate::RequestError::TimedOut => Self::TimedOut,
            crate::RequestError::ReceiverDied => Self::Died,
            crate::RequestError::RequesterDied => Self::Cancelled,
        }
    }
}

macro_rules! boxed_errors {
    ($($error:ty),*) => {$(
        impl<T> Owned<'_, Result<T, Box<$error>>> {
            #[inline(always)]
            pub fn agr_verdict(&self) -> Verdict {
                Verdict::Result(match self.agr_error() {
                    Some(error) => error.downcast_ref::<Refusal>().map_or(Outcome::Failed, Into::into),
                    None => Outcome::Ok,
                })
            }
        }
    )*};
}

boxed_errors!(dyn Error, dyn Error + Send + Sync);

impl<'a, T, E> Specific<'a, Result<T, E>>
where
    &'a E: Into<Outcome>,
{
    #[inline(always)]
    pub fn agr_verdict(&self) -> Verdict {
        Verdict::Result(self.agr_error().map_or(Outcome::Ok, Into::into))
    }
}

impl<T: Display> Specific<'_, T> {
    pub fn agr_show(&self, text: &mut Text, error: &T) {
        text.field("", &format_args!("{error}"));
    }
}

impl<'a, T, E> Shaped<'a, Result<T, E>> {
    #[inline(always)]
    pub fn agr_verdict(&self) -> Verdict {
        self.0.0.exit().unwrap_or(Verdict::Result(Outcome::Ok))
    }

    pub fn agr_value(&self) -> Option<&'a T> {
        self.0.0.as_ref().ok()
    }

    #[inline(always)]
    pub fn agr_error(&self) -> Option<&'a E> {
        self.0.0.as_ref().err()
    }
}

impl<T> Shaped<'_, Option<T>> {
    #[inline(always)]
    pub fn agr_verdict(&self) -> Verdict {
        self.0.0.exit().unwrap_or(Verdict::Value)
    }
}

impl Shaped<'_, bool> {
    #[inline(always)]
    pub fn agr_verdict(&self) -> Verdict {
        if *self.0.0 {
            Verdict::Value
        } else {
            Verdict::False
        }
    }
}

impl<'a, T> Any<'a, T> {
    #[inline(always)]
    pub fn agr_verdict(&self) -> Verdict {
        Verdict::Value
    }

    pub fn agr_value(&self) -> Option<&'a T> {
        Some(self.0)
    }

    pub fn agr_error(&self) -> Option<&'a Infallible> {
        None
    }

    pub fn agr_show(&self, text: &mut Text, error: &dyn Debug) {
        text.field("", error);
    }
}

/// A type that `?` takes.
pub trait Tried {
    /// What `?` returns for it, if it returns.
    fn exit(&self) -> Option<Verdict>;
}

macro_rules! tried {
    ($($type:ty where $($parameter:ident),+: $exit:pat => $verdict:expr;)*) => {$(
        impl<$($parameter),+> Tried for $type {
            #[inline(always)]
            fn exit(&self) -> Option<Verdict> {
                match self {
                    $exit => Some($verdict),
                    _ => None,
                }
            }
        }
    )*};
}

tried! {
    Result<T, E> where T, E: Err(_) => Verdict::Result(Outcome::Failed);
    Option<T> where T: None => Verdict::None;
    ControlFlow<B, C> where B, C: ControlFlow::Break(_) => Verdict::Value;
    Poll<Result<T, E>> where T, E: Poll::Ready(Err(_)) => Verdict::Result(Outcome::Failed);
    Poll<Option<Result<T, E>>> where T, E: Poll::Ready(Some(Err(_))) => Verdict::Result(Outcome::Failed);
}
