//! Functions that are `async`, or return a future, behave as their plain twins.

use std::cell::Cell;
use std::fmt::Debug;
use std::panic::{Location, UnwindSafe};
use std::pin::Pin;

use agr_core::{Family, action};
use async_trait::async_trait;

use crate::harness::{
    Noisy, assert_woven, brief, cancel, effects, finish, note, pause, records, twins,
};

twins!(drop_order {
    struct Two(Noisy, #[allow(dead_code)] Noisy);
    impl Two {
        async fn all(self, a: Noisy, _: Noisy, (b, _): (Noisy, Noisy), _c: Noisy) -> usize {
            let _local = Noisy("local");
            pause().await;
            self.0.size() + b.size() + a.size() + Noisy("temporary").size()
        }
    }
} {
    let call = || Two(Noisy("0"), Noisy("1")).all(Noisy("a"), Noisy("_"), (Noisy("b"), Noisy("b_")), Noisy("c"));
    note(finish(call()));
    cancel(call());
    drop(call());
});

twins!(drop_order_in_a_panic {
    async fn fail(_a: Noisy, _b: Noisy) { let _local = Noisy("local"); pause().await; panic!("failed") }
} { finish(fail(Noisy("a"), Noisy("b"))); });

twins!(return_types {
    async fn coerce(early: bool) -> Box<dyn Debug> { if early { return Box::new(1); } Box::new("two") }
    async fn convert() -> Result<u8, Box<dyn std::error::Error>> { Ok("x".parse()?) }
    async fn borrow(pair: &mut (u8, u8)) -> &mut u8 { pause().await; &mut pair.1 }
    async fn opaque() -> impl Debug { 1 }
    async fn nested() -> Option<impl Debug> { Some(Some(1)?) }
    async fn recursive(n: u8) -> u8 { if n == 0 { 0 } else { n + Box::pin(recursive(n - 1)).await } }
    async fn never() -> ! { panic!("never") }
} {
    note((finish(coerce(true)), finish(coerce(false)), finish(convert()), finish(borrow(&mut (1, 2)))));
    note((finish(opaque()), finish(nested()), finish(recursive(3))));
    finish(never());
});

twins!(auto_traits {
    struct Counter(Cell<u8>);
    impl Counter {
        async fn read(&mut self, other: Cell<u8>) -> u8 { pause().await; self.0.get() + other.get() }
    }
    async fn simple(x: u8) -> u8 { x }
    fn ready() -> impl Future<Output = u8> + Unpin + Send { std::future::ready(1) }
    fn cloneable() -> impl Future<Output = u8> + Clone { std::future::ready(1) }
} {
    fn send<T: Send>(value: T) -> T { value }
    fn safe<T: UnwindSafe + Sync>(value: T) -> T { value }
    note(finish(send(Counter(Cell::new(1)).read(Cell::new(2)))));
    note((finish(safe(simple(1))), finish(safe(ready())), finish(cloneable().clone())));
});

twins!(returned_futures {
    type Task<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
    fn opaque(a: Noisy, _b: Noisy) -> impl Future<Output = Result<u8, std::num::ParseIntError>> {
        note("made");
        async move { pause().await; note(&a); Ok(a.0.parse()?) }
    }
    fn boxed(text: &str) -> Pin<Box<dyn Future<Output = &str> + '_>> {
        if text.is_empty() { return Box::pin(std::future::ready("none")); }
        Box::pin(async move { pause().await; text })
    }
    fn aliased<T: Debug>(value: T) -> Task<'static, Result<u8, String>> {
        let text = format!("{value:?}");
        Box::pin(async move { pause().await; Err(text)? })
    }
    #[track_caller]
    fn line(early: bool) -> impl Future<Output = u32> {
        if early { return std::future::ready(0); }
        std::future::ready(Location::caller().line())
    }
} {
    note(finish(opaque(Noisy("1"), Noisy("b"))));
    cancel(opaque(Noisy("1"), Noisy("b")));
    drop(opaque(Noisy("1"), Noisy("b")));
    note((finish(boxed("")), finish(boxed("a")), finish(aliased(&Noisy("n"))), finish(line(true)), finish(line(false))));
});

twins!(a_return_that_a_macro_hides {
    macro_rules! give { ($value:expr) => { return std::future::ready($value) } }
    #[track_caller]
    fn line(early: bool) -> impl Future<Output = u32> {
        if early { give!(0); }
        std::future::ready(Location::caller().line())
    }
} { note((finish(line(true)), finish(line(false)))); });

twins!(async_methods_of_traits {
    trait Store {
        async fn get<T: Debug>(&self, key: &T, _: Noisy) -> String { format!("{key:?}") }
        async fn first<'a>(&self, keys: &'a [&str]) -> &'a str;
        fn sent(&mut self, key: impl Into<u8> + Send) -> impl Future<Output = u8> + Send;
        async fn consume(self: Box<Self>, (a, _): (Noisy, Noisy)) -> Self where Self: Sized { note(&a); *self }
    }
    #[derive(Debug)]
    struct Shelf(u8);
    impl Store for Shelf {
        async fn first<'a>(&self, keys: &'a [&str]) -> &'a str { pause().await; keys[0] }
        async fn sent(&mut self, key: impl Into<u8> + Send) -> u8 { self.0 += key.into(); self.0 }
    }
    async fn length(text: &str) -> usize { text.len() }
    async fn apply(call: impl AsyncFn(&str) -> usize) -> usize { call(&String::from("abc")).await }
} {
    note((finish(Shelf(0).get(&1, Noisy("n"))), finish(Shelf(0).first(&["a"])), finish(Shelf(1).sent(2))));
    note((finish(Box::new(Shelf(3)).consume((Noisy("a"), Noisy("b")))), finish(apply(length))));
    drop(Box::new(Shelf(3)).consume((Noisy("a"), Noisy("b"))));
});

#[async_trait]
trait Service {
    async fn call(&mut self, a: Noisy, _: Noisy, fail: bool) -> Result<u8, u8>;
}

macro_rules! service {
    ($name:ident $(#[$outer:meta])* { $(#[$inner:meta])* }) => {
        struct $name(u8);

        $(#[$outer])*
        impl Service for $name {
            $(#[$inner])*
            async fn call(&mut self, a: Noisy, _: Noisy, fail: bool) -> Result<u8, u8> {
                fn next(n: u8) -> u8 { n + 1 }
                pause().await;
                self.0 = next(self.0);
                note(&a);
                if fail { Err(self.0) } else { Ok(self.0) }
            }
        }
    };
}
service!(Plain #[async_trait] {});
service!(Above #[action] #[async_trait] {});
service!(Below #[async_trait] #[action] {});
service!(Within #[async_trait] { #[action] });

#[test]
fn async_trait_works_in_any_order() {
    fn drive(service: &mut dyn Service) {
        note(finish(service.call(Noisy("a"), Noisy("b"), false)));
        note(finish(service.call(Noisy("a"), Noisy("b"), true)));
        cancel(service.call(Noisy("a"), Noisy("b"), true));
    }
    let expected = effects(|| drive(&mut Plain(0)));
    let cases: [(_, fn()); 3] = [
        ("Above", || drive(&mut Above(0))),
        ("Below", || drive(&mut Below(0))),
        ("Within", || drive(&mut Within(0))),
    ];
    for (name, run) in cases {
        let mut seen = None;
        let records = records(|| seen = Some(effects(run)));
        assert_eq!(seen.as_ref(), Some(&expected), "{name}");
        let lines = ["begun", "ok", "begun", "failed", "begun", "cancelled"]
            .map(|outcome| format!("{name}::call {outcome}"));
        assert_woven(
            Family::Action,
            &records,
            brief,
            &lines.each_ref().map(String::as_str),
        );
    }
}

macro_rules! levels {
    ($(#[$attribute:meta])* $last:ident) => {
        async fn $last() -> u8 {
            let buffer = [1; 4096];
            pause().await;
            std::hint::black_box(&buffer)[0]
        }
    };
    ($(#[$attribute:meta])* $first:ident $next:ident $($rest:ident)*) => {
        $(#[$attribute])*
        async fn $first() -> u8 { $next().await + 1 }
        levels!($(#[$attribute])* $next $($rest)*);
    };
}

#[test]
fn nested_futures_grow_little() {
    levels!(p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11 p12 p13 p14 p15 p16 p17 p18 p19 p20 p21 p22 p23 p24);
    levels!(#[action] w0 w1 w2 w3 w4 w5 w6 w7 w8 w9 w10 w11 w12 w13 w14 w15 w16 w17 w18 w19 w20 w21 w22 w23 w24);
    let growth = (size_of_val(&w0()) - size_of_val(&p0())) / 24;
    assert!(
        growth <= if Family::Action.is_woven() { 112 } else { 0 },
        "{growth} bytes a level"
    );
    let small_stack = std::thread::Builder::new().stack_size(1 << 20);
    assert_eq!(
        small_stack.spawn(|| finish(w0())).unwrap().join().unwrap(),
        25
    );
}
