//! Functions that are not `async` behave as their plain twins.

use std::cell::RefCell;
use std::fmt::Debug;
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;

use crate::harness::{Noisy, note, twins};

twins!(drop_order {
    struct Pair { left: Noisy, _right: Noisy }
    fn all(a: Noisy, _: Noisy, (b, _): (Noisy, Noisy), Pair { left, .. }: Pair, ref c: Noisy, mut d: Noisy, _e: Noisy) -> usize {
        let _local = Noisy("local");
        d.0 = "changed";
        a.size() + b.size() + left.size() + c.size() + d.size() + Noisy("temporary").size()
    }
    fn sometimes(a: Noisy, b: Noisy, _c: Noisy, take: bool) {
        if take { drop(b); drop(a); }
        note("end");
    }
} {
    let pair = Pair { left: Noisy("left"), _right: Noisy("right") };
    note(all(Noisy("a"), Noisy("_"), (Noisy("b"), Noisy("b_")), pair, Noisy("c"), Noisy("d"), Noisy("e")));
    for take in [false, true] { sometimes(Noisy("a"), Noisy("b"), Noisy("c"), take); }
});

twins!(drop_order_in_a_panic {
    fn fail(a: Noisy, _b: Noisy) -> Noisy {
        let _local = Noisy("local");
        assert!(a.size() > 9);
        a
    }
} { fail(Noisy("a"), Noisy("b")); });

twins!(receivers {
    struct Three { a: Noisy, b: Noisy, _c: Noisy }
    struct Permit(u8);
    impl Drop for Permit { fn drop(&mut self) { note(self.0); } }
    impl Permit {
        fn forget(mut self) { self.0 = 0; }
        async fn forget_later(mut self) { self.0 = 0; }
    }
    impl Three {
        fn new() -> Self { Self { a: Noisy("a"), b: Noisy("b"), _c: Noisy("c") } }
        fn part(self, _x: Noisy, take: bool) -> Option<Noisy> { if take { Some(self.b) } else { None } }
        fn unused(self, _x: Noisy) {}
        fn build(mut self) -> Self { self.a = Noisy("new"); self }
        fn borrow(&mut self) -> &mut Noisy { &mut self.a }
        fn boxed(self: Box<Self>, _x: Noisy) -> Noisy { self.a }
        fn counted(self: Rc<Self>) -> usize { Rc::strong_count(&self) }
        fn pinned(self: Pin<&mut Self>) -> &mut Noisy { &mut self.get_mut().b }
        fn typed<'a>(self: &'a mut Self) -> &'a mut Noisy { &mut self.b }
        fn walk(mut self: &mut Self, n: u8) -> &mut Self { for _ in 0..n { self = self.walk(0); } self }
        const fn constant() -> u8 { 3 }
    }
} {
    for take in [false, true] { note(Three::new().part(Noisy("x"), take)); }
    Three::new().unused(Noisy("x"));
    Permit(1).forget();
    crate::harness::finish(Permit(1).forget_later());
    note(Three::new().build().borrow());
    note(Box::new(Three::new()).boxed(Noisy("x")));
    note(Rc::new(Three::new()).counted());
    note(Pin::new(&mut Three::new()).pinned());
    note(Three::new().walk(2).typed());
    note(const { Three::constant() });
});

twins!(borrows {
    fn first<'a>(words: &mut &'a [&'a str]) -> Option<&'a str> { let (first, rest) = words.split_first()?; *words = rest; Some(first) }
    fn skip(mut text: &str) -> &str { text = &text[1..]; text }
    fn advance(mut bytes: &mut [u8]) -> &mut [u8] { bytes = &mut bytes[1..]; bytes }
    fn temporary(cell: RefCell<u8>) -> u8 { *cell.borrow() }
    fn unpack(&(a, ref b): &(u8, String)) -> (u8, &str) { (a, b) }
    fn lend(x: &u8) -> Box<dyn Fn() -> u8 + '_> { Box::new(move || *x) }
} {
    note((first(&mut &["a", "b"][..]), skip("abc"), advance(&mut [1, 2]), temporary(RefCell::new(4))));
    note((unpack(&(1, "b".into())), lend(&3)()));
});

twins!(return_types {
    fn coerce(early: bool) -> Box<dyn Debug> { if early { return Box::new(1); } Box::new("two") }
    fn slice(array: &[u8; 2]) -> &[u8] { array }
    fn opaque() -> impl Fn(&str) -> &str { |text| text.trim() }
    fn nested() -> Result<impl Fn(&str) -> &str, std::num::ParseIntError> { "1".parse::<u8>()?; Ok(str::trim) }
    fn opaque_error() -> Result<u8, impl Debug> { "x".parse() }
    fn generic<T: Default, E>(_: impl Sized) -> Result<T, E> { Ok(T::default()) }
    fn borrowed_error(text: &str) -> Result<(), Box<dyn std::error::Error + Send + Sync + '_>> { Err(text.into()) }
    fn early() -> u8 { return 1; }
    fn never() -> ! { panic!("never") }
    fn unfinished() -> u8 { todo!() }
} {
    note((coerce(true), coerce(false), slice(&[1, 2]), opaque()(" a"), nested().unwrap()(" b"), opaque_error()));
    note((generic::<u8, ()>(()), borrowed_error("e"), early()));
    if early() == 0 { unfinished(); }
    never()
});

twins!(signatures_and_bodies {
    extern "C" fn foreign(x: u8) -> u8 { x + 1 }
    #[allow(unsafe_code)]
    unsafe fn risky(x: *const u8) -> u8 { unsafe { *x } }
    fn r#type(r#in: u8, #[cfg(any())] gone: Missing, #[allow(unused_variables)] idle: u8) -> u8 { r#in }
    fn inner() -> u8 {
        #![allow(unused_mut)]
        fn helper() -> u8 { return 2; }
        struct Here;
        let (mut __call, __value, _) = (1, helper(), Here);
        __call + __value
    }
    fn recursive(n: u8) -> u8 { if n == 0 { 0 } else { n + recursive(n - 1) } }
    struct Grid<const N: usize, F>(F);
    impl<F: Fn() -> u8> Grid<{ 1 + 1 }, F> where F: Copy { const SIZE: u8 = if true { 2 } else { 3 }; fn get(&self) -> u8 { self.0() + Self::SIZE } }
    trait Speak { fn word(&self) -> u8; fn twice(&self) -> u8 { self.word() * 2 } }
    impl Speak for [u8] { fn word(&self) -> u8 { self[0] } }
} {
    #[allow(unsafe_code)]
    note(unsafe { risky(&5) });
    note((foreign(1), r#type(1, 2), inner(), recursive(3), Grid::<2, _>(|| 1).get(), [4][..].twice()));
});

twins!(callers {
    #[track_caller]
    fn line(way: u8, _a: Noisy) -> Result<u32, String> {
        let _local = Noisy("local");
        for _ in 0..2 { if way == 0 { return Ok(Location::caller().line()); } }
        let closure = || -> Option<u8> { return Some(Some(way)?); };
        Ok::<_, &str>(closure().filter(|way| *way > 1))?.ok_or("one")?;
        Ok(Location::caller().line() + Noisy("temporary").size() as u32)
    }
    #[track_caller]
    fn unit(early: bool) { if early { return; } note(Location::caller().line()) }
    #[track_caller]
    fn diverges() -> Box<dyn Debug> { return Box::new(1); }
} {
    for way in 0..3 { note(line(way, Noisy("a"))); unit(way == 0); }
    note(diverges());
});

macro_rules! generate {
    ($name:ident, $argument:ident: $type:ty, $body:block, $item:item) => {
        #[agr_core::action(args)]
        fn $name($argument: $type) -> $type $body

        #[agr_core::action]
        mod generated {
            $item
        }
    };
}
generate!(double, x: u8, { x * 2 }, pub fn one() -> u8 { 1 });

#[test]
fn functions_from_macros_are_woven() {
    let records = crate::harness::records(|| double(generated::one()));
    assert_eq!(double(generated::one()), 2);
    let expected = [
        "one begun",
        "one returned",
        "double begun x=1",
        "double returned",
    ];
    crate::harness::assert_woven(
        agr_core::Family::Action,
        &records,
        crate::harness::brief,
        &expected,
    );
}
