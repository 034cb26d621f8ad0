//! A message of any type, stored without allocation if it is small.

use std::any::Any;

use smallbox::{SmallBox, smallbox};

/// Makes a value `Sync` by lending it out only if it is `Sync` itself.
///
/// Messages need only be `Send`, yet agents hold `&Mail` across `await`s and return refused messages
/// inside errors. A `Mutex` would do that too, but could not lend a plain reference.
pub(super) struct Shareable<T>(T);

// SAFETY: nothing reaches the value through `&self` except `Payload::is`, which reads only the
// type id in the vtable, and `Payload::get`, which requires the value to be `Sync`.
#[expect(unsafe_code)]
unsafe impl<T> Sync for Shareable<T> {}

impl<T> Shareable<T> {
    pub fn new(value: T) -> Self {
        Self(value)
    }

    pub fn into_inner(self) -> T {
        self.0
    }
}

/// An `Option` of the message, so that it can be taken in place. Up to three words need no allocation.
pub(super) struct Payload(Shareable<SmallBox<dyn Any + Send, [usize; 4]>>);

impl Default for Payload {
    #[inline(always)]
    fn default() -> Self {
        Self(Shareable(smallbox!(())))
    }
}

impl Payload {
    #[inline(always)]
    pub fn new<M: Send + 'static>(message: M) -> Self {
        Self(Shareable(smallbox!(Some(message))))
    }

    /// Whether it was made of an `M`.
    #[inline]
    pub fn is<M: 'static>(&self) -> bool {
        self.0.0.is::<Option<M>>()
    }

    #[inline]
    pub fn get<M: Sync + 'static>(&self) -> Option<&M> {
        self.0.0.downcast_ref::<Option<M>>()?.as_ref()
    }

    #[inline]
    pub fn get_mut<M: 'static>(&mut self) -> Option<&mut M> {
        self.0.0.downcast_mut::<Option<M>>()?.as_mut()
    }

    #[inline(always)]
    pub fn take<M: 'static>(&mut self) -> Option<M> {
        self.0.0.downcast_mut::<Option<M>>()?.take()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::Payload;

    #[test]
    fn a_value_that_is_not_sync_can_be_shared_but_only_reached_exclusively() {
        let mut payload = Payload::new(Cell::new(7_u8));
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| assert!(payload.is::<Cell<u8>>() && payload.get::<u8>().is_none()));
            }
        });
        payload.get_mut::<Cell<u8>>().unwrap().set(8);
        assert_eq!(payload.take::<Cell<u8>>().map(Cell::into_inner), Some(8));
        assert!(payload.take::<Cell<u8>>().is_none());
    }
}
