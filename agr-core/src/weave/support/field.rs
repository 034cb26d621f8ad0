//! The values that the fields of a plain `#[pointcut]` accept.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use crate::{AgentId, KernelId, MessageId, Name, Origin, Outcome, Refusal, Text, Via};

/// Sets a field of a record.
#[inline(always)]
pub fn set_field<F, V: FieldValue<F> + ?Sized>(field: &mut F, value: &V) {
    value.set(field);
}

/// A value for a field of type `F`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the value of this field",
    note = "ids and names take text or an unsigned number; `via`, `origin` and `outcome` take their enums"
)]
pub trait FieldValue<F> {
    fn set(&self, field: &mut F);
}

macro_rules! pointers {
    ($($pointer:ty $(: $bound:ident)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<F, V: FieldValue<F> $(+ $bound)? + ?Sized> FieldValue<F> for $pointer {
            #[inline]
            fn set(&self, field: &mut F) {
                V::set(self, field);
            }
        }
    )*};
}

pointers!(&V, &mut V, Box<V>, Rc<V>, Arc<V>, Cow<'_, V>: ToOwned);

/// `None` leaves the field as it is.
impl<F, V: FieldValue<F>> FieldValue<F> for Option<V> {
    #[inline]
    fn set(&self, field: &mut F) {
        if let Some(value) = self {
            value.set(field);
        }
    }
}

/// `Err` leaves the field as it is.
impl<F, V: FieldValue<F>, E> FieldValue<F> for Result<V, E> {
    #[inline]
    fn set(&self, field: &mut F) {
        self.as_ref().ok().set(field);
    }
}

macro_rules! conversions {
    ($($field:ty: $($value:ty),+ => |$name:ident| $convert:expr;)*) => {$($(
        impl FieldValue<$field> for $value {
            #[inline]
            fn set(&self, field: &mut $field) {
                let $name = self;
                *field = $convert;
            }
        }
    )+)*};
}

macro_rules! ids {
    ($($id:ident),*) => {$(conversions! {
        $id: $id => |id| *id;
        $id: u8, u16, u32, u64 => |number| $id((*number).into());
        $id: usize => |number| $id(*number as u64);
        $id: str, String, Name => |name| $id(id_of(name));
    })*};
}

ids!(AgentId, MessageId, KernelId);

conversions! {
    Option<Name>: Name => |name| Some(name.clone());
    Option<Name>: str, String => |text| Some(Name::copied(text));
    Option<Name>: u8, u16, u32, u64, usize => |number| Some(number.to_string().into());
    Option<String>: str, String, Name => |text| Text::cut(text).get().map(str::to_owned);
    Option<String>: u8, u16, u32, u64, usize => |number| Some(number.to_string());
    Option<u32>: u32 => |ms| Some(*ms);
    Option<u32>: i32 => |ms| u32::try_from(*ms).ok();
    Option<u32>: u64, u128 => |ms| Some((*ms).try_into().unwrap_or(u32::MAX));
    Option<u32>: Duration => |time| Some(time.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(u32::MAX));
    Option<Via>: Via => |via| Some(*via);
    Option<Origin>: Origin => |origin| Some(*origin);
    Outcome: Outcome => |outcome| *outcome;
    Outcome: Refusal => |refusal| refusal.into();
}

/// The id of something that its platform knows by name: on node 0, far above any id that is counted out.
fn id_of(name: &str) -> u64 {
    const TOP_BIT: u64 = 1 << 47;
    let mut hasher = DefaultHasher::new();
    hasher.write(name.as_bytes());
    TOP_BIT | (hasher.finish() % TOP_BIT)
}
