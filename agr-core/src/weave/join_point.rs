//! One call of a woven function, and the commit that turns it into a record.

use std::panic::Location;

use tracing::Span;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};

use super::{Observer, Scope, Site, WOVEN, receipt, sink};
use crate::{Kind, Name, Outcome, Record, aspect, record};

#[derive(Clone, Copy, Debug)]
struct Call {
    kind: Kind,
    site: &'static Site,
    location: &'static Location<'static>,
}

/// One call of a primitive. `#[pointcut(kind as point)]` binds it for [`commit!`](crate::commit).
///
/// With monitoring off it has no size, so it can be stored and passed on freely.
#[derive(Clone, Copy, Debug)]
pub struct JoinPoint([Call; WOVEN as usize]);

impl JoinPoint {
    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn called(kind: Kind, site: &'static Site) -> Self {
        Self(
            [Call {
                kind,
                site,
                location: Location::caller(),
            }; WOVEN as usize],
        )
    }

    /// The same call, for a record of another kind: the mail that a purge discards, say.
    #[inline(always)]
    pub fn also(self, kind: Kind) -> Self {
        Self(self.0.map(|call| Call { kind, ..call }))
    }

    /// Whether anyone may be listening. If not, no record need be built.
    #[inline(always)]
    pub fn is_heard(self) -> bool {
        self.heard_kind().is_some()
    }

    #[inline(always)]
    pub(super) fn heard_kind(self) -> Option<Kind> {
        let call = self.0.first()?;
        is_heard(call.kind, call.site).then_some(call.kind)
    }

    /// Runs `commit!`: `fill` gets the blank record and the observer, and hands both to [`Self::emit`].
    #[doc(hidden)]
    #[inline(always)]
    pub fn draft(self, observer: Option<&Observer>, fill: impl FnOnce(Record<'_>, &Observer)) {
        let scope = Scope::current();
        self.draft_in(
            Scope {
                observer: observer.copied().unwrap_or(scope.observer),
                ..scope
            },
            fill,
        );
    }

    #[inline(always)]
    pub(super) fn draft_in(self, scope: Scope, fill: impl FnOnce(Record<'_>, &Observer)) {
        let Some(call) = self.0.first() else { return };
        let file = Name::new(call.location.file());
        let record = Record {
            site: Some(call.site),
            function: Some(&call.site.name),
            file: Some(&file),
            line: Some(call.location.line()),
            ..scope.draft(call.kind)
        };
        fill(record, &scope.observer);
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn emit(record: &Record<'_>, observer: &Observer) {
        if let Some(sink) = observer.sink() {
            sink.record(record);
        }
        if is_receipt(record) {
            Scope::set_cause(record.agent, record.message);
        }
        if may_be_traced(record.kind) {
            trace(record);
        }
        if record.site.is_some_and(|site| site.is_advised(record.kind)) {
            aspect::instant(record);
        }
    }
}

#[inline(always)]
fn is_receipt(record: &Record<'_>) -> bool {
    record.kind == Kind::Receive
        && (record.message.some().is_some() || record.outcome == Outcome::Ok)
}

fn trace(record: &Record<'_>) {
    if is_receipt(record) {
        receipt::start(record.agent, || record::span(record, || None));
    } else {
        record::span(record, || Span::current().id());
    }
}

/// Whether anyone may be listening for `kind`.
#[inline(always)]
pub(super) fn is_heard(kind: Kind, site: &'static Site) -> bool {
    kind.family().is_woven() && (sink::any() || may_be_traced(kind) || site.is_advised(kind))
}

#[inline(always)]
pub(super) fn may_be_traced(kind: Kind) -> bool {
    let level = kind.family().level();
    // A constant first, so that even a debug build drops the rest when nothing is woven.
    WOVEN
        && kind.family().is_woven()
        && level <= STATIC_MAX_LEVEL
        && level <= LevelFilter::current()
        && record::is_of_interest(kind)
}

/// Commits one record of a [`JoinPoint`](crate::weave::JoinPoint). Call it before the effect is
/// visible to another thread, so that the order of records is causal.
///
/// Each `field = value` sets a field of [`Record`](crate::Record), through `Into`. The values are
/// evaluated only if someone listens. `agent` and `cause` default to those of the thread's
/// [`Scope`](crate::weave::Scope), and `outcome` to `ok`. `commit!(point => &observer, ..)` sends
/// the record to a kernel's own [`Observer`](crate::weave::Observer).
#[macro_export]
macro_rules! commit {
    (@ $point:expr, $observer:expr $(, $field:ident = $value:expr)*) => {{
        let point: $crate::weave::JoinPoint = $point;
        if $crate::weave::WOVEN && point.is_heard() {
            point.draft($observer, #[inline(always)] |draft, observer| {
                // A `match`, so that temporaries in the values outlive the record.
                match ($(::core::convert::Into::into($value),)*) {
                    ($($field,)*) => {
                        #[allow(unused_mut)]
                        let mut record = draft;
                        $(record.$field = $field;)*
                        $crate::weave::JoinPoint::emit(&record, observer);
                    }
                }
            });
        }
    }};
    ($point:expr => $observer:expr $(, $field:ident = $value:expr)* $(,)?) => {
        $crate::commit!(@ $point, ::core::option::Option::Some($observer) $(, $field = $value)*)
    };
    ($point:expr $(, $field:ident = $value:expr)* $(,)?) => {
        $crate::commit!(@ $point, ::core::option::Option::None $(, $field = $value)*)
    };
}
