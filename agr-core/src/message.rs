//! What agents send each other.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use crate::Text;

/// A value that agents can send. Derive it; common standard types have it already.
pub trait Message: Send + 'static {
    /// What records call it: the type's name, and for an enum the variant's.
    fn label(&self) -> &'static str;

    /// Writes the fields marked `#[message(show)]`. No other content is ever recorded.
    #[inline]
    fn show(&self, _text: &mut Text) {}

    /// Its field of type [`Stamp`](crate::Stamp), if it has one.
    #[inline]
    fn stamp(&mut self) -> Option<&mut crate::Stamp> {
        None
    }
}

macro_rules! labelled {
    ($($label:literal: $type:ty $(where $($parameter:ident),+)?;)*) => {$(
        impl<$($($parameter: Send + 'static),+)?> Message for $type {
            #[inline]
            fn label(&self) -> &'static str {
                $label
            }
        }
    )*};
}

labelled! {
    "()": (); "bool": bool; "char": char; "f32": f32; "f64": f64;
    "u8": u8; "u16": u16; "u32": u32; "u64": u64; "u128": u128; "usize": usize;
    "i8": i8; "i16": i16; "i32": i32; "i64": i64; "i128": i128; "isize": isize;
    "str": &'static str; "str": Box<str>; "str": Arc<str>; "String": String;
    "Duration": std::time::Duration; "PathBuf": std::path::PathBuf;
    "Name": crate::Name; "Group": crate::Group; "Role": crate::Role;
    "Vec": Vec<T> where T; "VecDeque": VecDeque<T> where T; "slice": Box<[T]> where T;
    "HashMap": HashMap<K, V, S> where K, V, S; "HashSet": HashSet<T, S> where T, S;
    "BTreeMap": BTreeMap<K, V> where K, V; "BTreeSet": BTreeSet<T> where T;
    "tuple": (A, B) where A, B; "tuple": (A, B, C) where A, B, C; "tuple": (A, B, C, D) where A, B, C, D;
}

impl<T: Send + 'static, const N: usize> Message for [T; N] {
    fn label(&self) -> &'static str {
        "array"
    }
}

impl<T: Send + Sync + 'static> Message for Arc<[T]> {
    fn label(&self) -> &'static str {
        "slice"
    }
}

impl<T: Send + 'static> Message for Option<T> {
    fn label(&self) -> &'static str {
        if self.is_some() {
            "Option::Some"
        } else {
            "Option::None"
        }
    }
}

impl<T: Send + 'static, E: Send + 'static> Message for Result<T, E> {
    fn label(&self) -> &'static str {
        if self.is_ok() {
            "Result::Ok"
        } else {
            "Result::Err"
        }
    }
}

macro_rules! transparent {
    ($($pointer:ident $(+ $bound:ident)?),*) => {$(
        impl<M: Message $(+ $bound)?> Message for $pointer<M> {
            #[inline]
            fn label(&self) -> &'static str {
                M::label(self)
            }

            #[inline]
            fn show(&self, text: &mut Text) {
                M::show(self, text);
            }
        }
    )*};
}

transparent!(Box, Arc + Sync);
