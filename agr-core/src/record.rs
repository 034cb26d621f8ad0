//! The record of one join point. One table defines its typed form and its span fields.

use std::fmt::{self, Write as _};
use std::panic::{AssertUnwindSafe, catch_unwind};

use tracing::field::{Field, Visit};
use tracing_core::callsite::DefaultCallsite;

use crate::kind::with_kinds;
use crate::weave::Site;
use crate::{AgentId, KernelId, Kind, MessageId, Name, Origin, Outcome, Via};

/// Hands `$then!` every field: its name, its type in a [`Record`] and in an [`OwnedRecord`].
macro_rules! with_fields {
    ($then:ident $($leading:tt)*) => {
        $then! { $($leading)*
            /// The agent answerable; [`AgentId::HOST`] outside any agent.
            agent: AgentId => AgentId,
            /// The other agent: the receiver, the one launched or killed.
            peer: AgentId => AgentId,
            /// The message concerned.
            message: MessageId => MessageId,
            /// The first message of its conversation.
            conversation: MessageId => MessageId,
            /// The message that it replies to.
            answers: MessageId => MessageId,
            /// The last message that `agent` had received.
            cause: MessageId => MessageId,
            /// The type of the message or agent, or a word that the kind defines.
            label: Option<&'a Name> => Option<Name>,
            /// The community concerned.
            community: Option<&'a Name> => Option<Name>,
            /// The group concerned.
            group: Option<&'a Name> => Option<Name>,
            /// The role that `agent` sends or receives under, or that it asks about.
            role: Option<&'a Name> => Option<Name>,
            /// The role in which `peer` is addressed.
            peer_role: Option<&'a Name> => Option<Name>,
            /// How the receiver was chosen.
            via: Option<Via> => Option<Via>,
            /// Whether the agent launched is internal.
            origin: Option<Origin> => Option<Origin>,
            /// How long `agent` will wait, in milliseconds, rounded up.
            timeout_ms: Option<u32> => Option<u32>,
            /// What the user chose to show, [`TEXT_LIMIT_BYTES`] at most.
            text: Option<&'a str> => Option<String>,
            /// The kernel on which it happened, if the platform has several.
            kernel: KernelId => KernelId,
            /// The time since the kernel was made, if it runs on tokio's paused clock.
            simulated_ns: Option<u64> => Option<u64>,
            /// The woven function that committed it. A span has its [id](Site::id).
            site: Option<&'static Site> => Option<&'static Site>,
            /// The woven function's name.
            function: Option<&'a Name> => Option<Name>,
            /// The source file of a primitive's caller, or of an action or phase itself.
            file: Option<&'a Name> => Option<Name>,
            /// The line in that file.
            line: Option<u32> => Option<u32>,
            /// How it ended.
            outcome: Outcome => Outcome,
        }
    };
}

macro_rules! records {
    ($($(#[$doc:meta])* $field:ident: $borrowed:ty => $owned:ty,)*) => {
        /// One join point, as woven code hands it to a [`Sink`](crate::weave::Sink).
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub struct Record<'a> {
            /// What happened; also the name of the span.
            pub kind: Kind,
            $($(#[$doc])* pub $field: $borrowed,)*
        }

        /// A [`Record`] that owns its names. As a [`Visit`]or it fills itself from a span's fields.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct OwnedRecord {
            /// What happened; also the name of the span.
            pub kind: Kind,
            $($(#[$doc])* pub $field: $owned,)*
        }

        impl Record<'_> {
            /// A successful record with no other field set.
            #[inline]
            pub fn new(kind: Kind) -> Self {
                Self { kind, $($field: Default::default(),)* }
            }

            /// Copies it.
            pub fn into_owned(self) -> OwnedRecord {
                OwnedRecord { kind: self.kind, $($field: Stored::own(self.$field),)* }
            }
        }

        impl OwnedRecord {
            /// Borrows it.
            #[inline]
            pub fn as_record(&self) -> Record<'_> {
                Record { kind: self.kind, $($field: self.$field.lend(),)* }
            }

            fn set(&mut self, field: &Field, wire: Wire<'_>) {
                match field.name() {
                    $(stringify!($field) => self.$field.read(wire),)*
                    _ => {}
                }
            }
        }
    };
}
with_fields!(records);

macro_rules! span_with_fields {
    ($record:ident $parent:ident $target:literal $level:ident $name:literal $($(#[$doc:meta])* $field:ident: $borrowed:ty => $owned:ty,)*) => {
        tracing::span!(
            target: $target, parent: $parent(), tracing::Level::$level, $name,
            $($field = <$owned as Stored>::write($record.$field),)*
            woven = tracing::field::Empty,
        )
    };
}

/// A call site that is described as the span's is, and so gets the same answer from every filter.
macro_rules! twin_with_fields {
    ($target:literal $level:ident $name:literal $($(#[$doc:meta])* $field:ident: $borrowed:ty => $owned:ty,)*) => {{
        static TWIN: DefaultCallsite = DefaultCallsite::new(&METADATA);
        static METADATA: tracing::Metadata<'static> = tracing_core::metadata! {
            name: $name,
            target: $target,
            level: tracing::Level::$level,
            fields: &[$(stringify!($field),)* "woven"],
            callsite: &TWIN,
            kind: tracing_core::Kind::SPAN,
        };
        &TWIN
    }};
}

macro_rules! spans {
    ($($family:ident $target:literal $level:ident { $($(#[$doc:meta])* $kind:ident = $name:literal,)* })*) => {
        /// Whether a subscriber may want spans of this kind. It takes one load; trying to make one does not.
        #[inline(always)]
        pub(crate) fn is_of_interest(kind: Kind) -> bool {
            let twin: &'static DefaultCallsite = match kind {
                $($(Kind::$kind if crate::Family::$family.is_woven() => {
                    with_fields!(twin_with_fields $target $level $name)
                })*)*
                _ => return false,
            };
            !twin.interest().is_never()
        }

        /// The record as a span, disabled unless a subscriber wants it.
        pub(crate) fn span(record: &Record<'_>, parent: fn() -> Option<tracing::Id>) -> tracing::Span {
            match record.kind {
                $($(Kind::$kind if crate::Family::$family.is_woven() => {
                    with_fields!(span_with_fields record parent $target $level $name)
                })*)*
                _ => tracing::Span::none(),
            }
        }

        impl OwnedRecord {
            /// The blank record of a span with agr's target and name, whoever emits it.
            /// Until a field says otherwise, it has only [begun](Outcome::Begun).
            pub fn for_span(span: &tracing::Metadata<'_>) -> Option<Self> {
                let kind = match (span.target(), span.name()) {
                    $($(($target, $name) => Kind::$kind,)*)*
                    _ => return None,
                };
                Some(Record { outcome: Outcome::Begun, ..Record::new(kind) }.into_owned())
            }

            /// Whether a span comes from woven code, which also hands its record to the sink.
            pub fn is_woven(span: &tracing::Metadata<'_>) -> bool {
                span.fields().field("woven").is_some()
            }
        }
    };
}
with_kinds!(spans);

/// Adds the finishing `record` to the span of its beginning. `outcome` goes last, since that is what
/// tells a layer that the span has finished.
pub(crate) fn finish_span(span: &tracing::Span, record: &Record<'_>) {
    if let Some(text) = record.text {
        span.record("text", text);
    }
    if let Some(simulated_ns) = record.simulated_ns {
        span.record("simulated_ns", simulated_ns);
    }
    span.record("outcome", record.outcome.name());
}

impl Visit for OwnedRecord {
    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, Wire::Number(value));
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        if let Ok(value) = value.try_into() {
            self.record_u64(field, value);
        }
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, Wire::Word(value));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}

/// The value of a span field.
#[derive(Clone, Copy)]
enum Wire<'a> {
    Number(u64),
    Word(&'a str),
}

impl Wire<'_> {
    fn number(self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Word(word) => word.parse().ok(),
        }
    }

    fn word<T>(self, read: impl FnOnce(&str) -> T) -> T {
        match self {
            Self::Number(number) => read(&number.to_string()),
            Self::Word(word) => read(word),
        }
    }
}

/// The owned form of a field, and the ways to its other two forms. An unset field is left off its span.
trait Stored {
    type Borrowed<'a>
    where
        Self: 'a;

    fn own(value: Self::Borrowed<'_>) -> Self;
    fn lend(&self) -> Self::Borrowed<'_>;
    fn write(value: Self::Borrowed<'_>) -> impl tracing::Value;
    fn read(&mut self, wire: Wire<'_>);
}

macro_rules! copied_values {
    ($($($type:ty),+ => $write:expr, $read:expr;)*) => {$($(
        impl Stored for $type {
            type Borrowed<'a> = Self;

            fn own(value: Self) -> Self {
                value
            }

            #[inline]
            fn lend(&self) -> Self {
                *self
            }

            fn write(value: Self::Borrowed<'_>) -> impl tracing::Value {
                Some(value).and_then($write)
            }

            fn read(&mut self, wire: Wire<'_>) {
                *self = Some(wire).map($read).unwrap_or_default();
            }
        }
    )+)*};
}

copied_values! {
    AgentId, KernelId, MessageId => |id| Some(id.some()?.0), |wire| Self(wire.number().unwrap_or(0));
    Option<u32> => |number| number, |wire| wire.number().and_then(|n| n.try_into().ok());
    Option<u64> => |number| number, Wire::number;
    Option<&'static Site> => |site| site.map(Site::id_for_span), |wire| wire.number().and_then(Site::called);
    Option<Via> => |via| via.map(Via::name), |wire| wire.word(Via::from_name);
    Option<Origin> => |origin| origin.map(Origin::name), |wire| wire.word(Origin::from_name);
    // A word that we do not know must not pass for success.
    Outcome => |outcome| (outcome != Self::Begun).then(|| outcome.name()),
        |wire| wire.word(Self::from_name).unwrap_or(Self::Failed);
}

impl Stored for Option<Name> {
    type Borrowed<'a> = Option<&'a Name>;

    fn own(value: Option<&Name>) -> Self {
        value.cloned()
    }

    #[inline]
    fn lend(&self) -> Option<&Name> {
        self.as_ref()
    }

    fn write(value: Self::Borrowed<'_>) -> impl tracing::Value {
        value.map(Name::as_str)
    }

    fn read(&mut self, wire: Wire<'_>) {
        *self = Some(wire.word(Name::copied));
    }
}

impl Stored for Option<String> {
    type Borrowed<'a> = Option<&'a str>;

    fn own(value: Option<&str>) -> Self {
        value.map(str::to_owned)
    }

    #[inline]
    fn lend(&self) -> Option<&str> {
        self.as_deref()
    }

    fn write(value: Self::Borrowed<'_>) -> impl tracing::Value {
        value
    }

    fn read(&mut self, wire: Wire<'_>) {
        *self = Some(wire.word(|word| Text::cut(word).0));
    }
}

/// The most text that one record holds. Longer text is cut, and ends in `…`.
pub const TEXT_LIMIT_BYTES: usize = 512;

/// What a user chose to show of a message, an argument or an error.
#[derive(Debug, Default)]
pub struct Text(String);

impl Text {
    const ELLIPSIS: &str = "…";

    /// As much of `text` as a record holds.
    pub fn cut(text: &str) -> Self {
        let mut cut = Self::default();
        let _ = cut.write_str(text);
        cut
    }

    /// Adds `name=value`, or the bare value if `name` is empty. A `Debug` impl that panics is contained.
    pub fn field(&mut self, name: &str, value: &dyn fmt::Debug) {
        let gap = if self.0.is_empty() { "" } else { " " };
        let equals = if name.is_empty() { "" } else { "=" };
        let write = AssertUnwindSafe(|| write!(self, "{gap}{name}{equals}{value:?}"));
        if catch_unwind(write).is_err() {
            let _ = self.write_str("<panicked>");
        }
    }

    /// The text, unless there is none.
    #[inline]
    pub fn get(&self) -> Option<&str> {
        (!self.0.is_empty()).then_some(&self.0)
    }
}

impl fmt::Write for Text {
    /// Fails once full, which spares formatting the rest of a huge value.
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        const KEPT: usize = TEXT_LIMIT_BYTES - Text::ELLIPSIS.len();
        let was_cut = self.0.len() > KEPT - char::MAX_LEN_UTF8 && self.0.ends_with(Self::ELLIPSIS);
        if was_cut {
            return Err(fmt::Error);
        }
        if self.0.len() + piece.len() <= TEXT_LIMIT_BYTES {
            self.0.push_str(piece);
            return Ok(());
        }
        self.0
            .push_str(&piece[..piece.ceil_char_boundary(TEXT_LIMIT_BYTES)]);
        self.0.truncate(self.0.floor_char_boundary(KEPT));
        self.0.push_str(Self::ELLIPSIS);
        Err(fmt::Error)
    }
}
