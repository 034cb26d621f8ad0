//! What a handler's message says of itself, whether or not it is a [`Message`] of ours.

use std::any::type_name;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Source;
use crate::{Message, Name, Text};

/// A message that is about to be handled.
pub struct Letter {
    pub(super) label: Name,
    pub(super) text: Text,
    pub(super) stamp: Option<Source>,
}

/// Reads a message. Method lookup finds the first `agr_open` if it can, and else dereferences.
pub struct Opener<'a, M>(Sealed<'a, M>);

/// A message of which only the type is known.
pub struct Sealed<'a, M>(&'a mut M);

impl<'a, M> Opener<'a, M> {
    /// For one call of `agr_open`.
    #[inline(always)]
    pub fn new(message: &'a mut M) -> Self {
        Self(Sealed(message))
    }
}

impl<M: Message> Opener<'_, M> {
    /// Reads it, and stamps it as `holder`'s in case that passes it on.
    #[inline]
    pub fn agr_open(&mut self, holder: Source) -> Letter {
        let (message, mut text) = (&mut *self.0.0, Text::default());
        message.show(&mut text);
        let stamp = message.stamp().and_then(|stamp| stamp.replace(holder));
        Letter {
            label: Name::new(message.label()),
            text,
            stamp,
        }
    }
}

impl<'a, M> std::ops::Deref for Opener<'a, M> {
    type Target = Sealed<'a, M>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<M> Sealed<'_, M> {
    /// Names its type.
    #[inline]
    pub fn agr_open(&self, _: Source) -> Letter {
        let label = Name::new(short_type(type_name::<M>()));
        Letter {
            label,
            text: Text::default(),
            stamp: None,
        }
    }
}

/// `shop::Cart<u8>` as `Cart`. A tuple, a reference or an array stays as it is.
#[inline]
pub fn short_type(path: &str) -> &str {
    if !path.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        return path;
    }
    let plain = path.split('<').next().unwrap_or(path);
    plain.rsplit(':').next().unwrap_or(plain)
}

/// Set for the names of kameo's messages that have a woven handler, and for a few others.
static HANDLED: [AtomicBool; 4096] = [const { AtomicBool::new(false) }; _];

#[inline]
fn flag_of(name: &str) -> &'static AtomicBool {
    let hash = foldhash::fast::FixedState::default().hash_one(name);
    &HANDLED[hash as usize % HANDLED.len()]
}

/// kameo's `Message::name`, which it calls at each send. It tells the reader of spans to leave the
/// receipt to the handler, which can look inside the message.
#[inline]
pub fn announce_handler<M>() -> &'static str {
    let flag = flag_of(type_name::<M>());
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
    type_name::<M>()
}

/// Whether a kameo message of this name may meet a woven handler.
#[inline]
pub fn may_have_handler(name: &str) -> bool {
    flag_of(name).load(Relaxed)
}

#[cfg(test)]
mod tests {
    #[test]
    fn types_lose_their_paths_and_parameters() {
        assert_eq!(super::short_type("a::b::Cart<c::Item>"), "Cart");
        assert_eq!(super::short_type("u32"), "u32");
        assert_eq!(super::short_type("(a::X, b::Y)"), "(a::X, b::Y)");
    }
}
