//! Rewrites one function so that advice runs around it and nothing else changes.
//!
//! `activity` and `primitive` write the advice. This file places it, by the function's [`Shape`].

mod activity;
mod exits;
mod foreign;
pub mod parameters;
mod primitive;
mod shape;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, Result, parse_quote};

pub use self::activity::Activity;
pub use self::foreign::{Hook, IS_WOVEN, weave_task};
pub use self::primitive::{Primitive, bind_join_point};
pub use self::shape::is_plain_async;
use self::shape::{Output, Shape};
use crate::arguments::CratePath;
use crate::item::{Function, has_attribute};

/// A variable that the user's code can neither see nor shadow.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub fn refuse_const(function: &Function) -> Result<()> {
    match function.signature.constness {
        Some(keyword) => Err(Error::new(
            keyword.span,
            "a `const fn` cannot be recorded; remove `const`, or the attribute",
        )),
        None => Ok(()),
    }
}

/// An expression of the function's `&'static Site`, which is in the program's list if `is_woven`.
fn site(function: &Function, core: &CratePath, kind: &Ident, is_woven: bool) -> TokenStream {
    let name = function.name();
    // The span makes the line that of the function, wherever the attribute is.
    let place = quote_spanned!(function.signature.ident.span()=> module_path!(), file!(), line!());
    let list =
        is_woven.then(|| quote!(#core::__private::submit!(#core::__private::Listed(&__AGR_SITE));));
    quote!({
        struct Here;
        static __AGR_SITE: #core::weave::Site =
            #core::weave::Site::new(#core::Kind::#kind, #name, #place, ::core::any::type_name::<Here>);
        #list
        &__AGR_SITE
    })
}

/// What runs around a body.
struct Advice {
    /// An expression of a `Plan`, evaluated at the call, while the arguments are whole.
    plan: TokenStream,
    /// Statements that read `__result: &_`, for `__running: &mut impl Running`.
    inspect: TokenStream,
}

struct Weaver<'a> {
    function: &'a mut Function,
    /// The path of `agr_core::__private`.
    support: TokenStream,
    shape: Shape,
    /// Statements that move the arguments into a closure or an `async` block.
    rebind: TokenStream,
    /// The parameters as the advice sees them.
    bindings: parameters::Bindings,
    /// A closure would hide the caller from a `#[track_caller]` body.
    in_place: bool,
    /// The advice may read an argument afterwards, so a closure must take no more than it needs.
    lends_arguments: bool,
}

impl<'a> Weaver<'a> {
    fn new(function: &'a mut Function, core: &CratePath) -> Self {
        let tracks_caller = has_attribute(&function.attributes, "track_caller");
        let shape = match Shape::of(function) {
            // A `return` that we cannot see would hand back the bare future, of another type than ours.
            Shape::Future(_) if tracks_caller && exits::may_hide_return(function.block()) => {
                Shape::Plain(Output::Hidden)
            }
            shape => shape,
        };
        let in_place = match shape {
            Shape::Async(_) => false,
            Shape::Plain(Output::Hidden) => true,
            _ => tracks_caller,
        };
        let (rebind, bindings) = if in_place {
            Default::default()
        } else {
            parameters::rebind(&mut function.signature)
        };
        Self {
            function,
            support: quote!(#core::__private),
            shape,
            rebind,
            bindings,
            in_place,
            lends_arguments: false,
        }
    }

    /// The new body.
    fn body(&self, advice: &Advice) -> TokenStream {
        let (support, plan) = (&self.support, &advice.plan);
        let [call, value, body] = ["__call", "__value", "__body"].map(local);
        let planned = local("__plan");
        let begin = quote! {
            let #planned = #plan;
            let mut #call = #support::Blocking::idle(&#planned);
            #call.begin(#planned);
        };
        match &self.shape {
            Shape::Plain(Output::Hidden) => {
                let block = self.function.block();
                quote!(#begin #block)
            }
            Shape::Plain(output) => {
                let (run, conclude) = (self.run(Some(output)), self.conclude(advice, output));
                quote! {
                    #begin
                    #run
                    #[allow(unreachable_code)]
                    {
                        #support::conclude(&mut #call.running, &#value, #conclude);
                        #value
                    }
                }
            }
            Shape::Async(output) => {
                let (block, conclude) = (self.async_block(output), self.conclude(advice, output));
                let quiet = self.quiet();
                // Pinned where it is, the body is not copied into a wrapper, and drops before the advice.
                quote! {
                    let mut #call = #support::Plan::begin(#plan);
                    #quiet let #body = #block;
                    let #value = #support::Driven::new(&mut #call, ::core::pin::pin!(#body)).await;
                    #[allow(unreachable_code)]
                    {
                        #support::conclude(&mut #call, &#value, #conclude);
                        #value
                    }
                }
            }
            Shape::Future(output) => self.deferred(advice, &self.run(None), output),
            Shape::BoxedFuture(whole) => {
                let (run, conclude) = (
                    self.run(Some(whole)),
                    self.conclude(advice, &Output::Inferred),
                );
                quote! {
                    let #call = #plan;
                    #run
                    #[allow(unreachable_code)]
                    if #support::Plan::is_heard(&#call) {
                        #support::Deferred::new(#value, #call, #conclude).boxed()
                    } else {
                        #value
                    }
                }
            }
        }
    }

    /// Advice around the future that `run` leaves in `__value`.
    fn deferred(&self, advice: &Advice, run: &TokenStream, output: &Output) -> TokenStream {
        let (support, plan, conclude) =
            (&self.support, &advice.plan, self.conclude(advice, output));
        let [call, value] = ["__call", "__value"].map(local);
        quote! {
            let #call = #plan;
            #run
            #[allow(unreachable_code)]
            #support::Deferred::new(#value, #call, move #conclude)
        }
    }

    /// Statements that run the body to its end, by whatever way out, and leave `__value`.
    /// It has the function's own return type, if that is given.
    fn run(&self, output: Option<&Output>) -> TokenStream {
        let (support, rebind, block) = (&self.support, &self.rebind, self.function.block());
        let (value, written) = (local("__value"), output.and_then(Output::written));
        let of = written.map_or_else(|| quote!(_), |of| quote!(#of));
        if self.in_place {
            let is_plain = matches!(self.shape, Shape::Plain(_));
            let returns_result = written.is_some_and(shape::is_named_result);
            let block = exits::redirect(block, is_plain.then_some(support), returns_result);
            return quote!(let #value: #of = #block;);
        }
        let capture = (!self.lends_arguments).then(|| quote!(move));
        let quiet = self.quiet();
        quote!(#quiet let #value = #support::run::<#of>(#capture || { #rebind #block });)
    }

    /// The compiler does not count the destructor of a captured `self` as reading its fields.
    fn quiet(&self) -> Option<TokenStream> {
        let receiver = self.function.signature.receiver()?;
        receiver
            .mutability
            .map(|_| quote!(#[allow(unused_assignments)]))
    }

    /// The body of an `async fn` as a block that owns the arguments.
    fn async_block(&self, output: &Output) -> TokenStream {
        let (support, rebind, block) = (&self.support, &self.rebind, self.function.block());
        // The first `return` sets the type to which the others coerce.
        let infer = output
            .written()
            .map(|of| quote!(if false { return #support::never::<#of>(); }));
        quote!(async move { #infer #rebind #block })
    }

    /// A closure that tells the advice what the function returned.
    fn conclude(&self, advice: &Advice, output: &Output) -> TokenStream {
        let (support, inspect) = (&self.support, &advice.inspect);
        let [running, result] = ["__running", "__result"].map(local);
        let annotate = output
            .written()
            .map(|of| quote!(let #result: &#of = #result;));
        let verdict = match output {
            Output::Hidden => quote!(#support::Verdict::Value),
            Output::Written(of) if !shape::names_a_lifetime(of) => {
                quote!(#support::probe_owned(#result).agr_verdict())
            }
            _ => quote!(#support::probe(#result).agr_verdict()),
        };
        quote! {
            |#running, #result| {
                #annotate
                #support::Running::conclude(#running, #verdict);
                #inspect
            }
        }
    }

    /// Gives the function its caller's line. An `async fn` has none, so it becomes a plain function
    /// that returns a future; that future is handed back.
    fn track_caller(&mut self) -> Option<(TokenStream, Output)> {
        let future = self.return_future();
        if future.is_some() || !matches!(self.shape, Shape::Async(_)) {
            add_track_caller(self.function);
        }
        future
    }

    /// Makes an `async fn` a plain function that returns a future, and hands that future back.
    fn return_future(&mut self) -> Option<(TokenStream, Output)> {
        let mut future = None;
        if let Shape::Async(output) = &self.shape {
            // `Output = !` cannot be written on stable Rust.
            let returned = shape::nameable_output(&self.function.signature)?;
            future = Some((self.async_block(output), output.clone()));
            self.function.signature.asyncness = None;
            // With these tokens' edition, the type captures every lifetime, as an `async fn` does.
            self.function.signature.output =
                parse_quote!(-> impl ::core::future::Future<Output = #returned>);
            self.function
                .attributes
                .push(parse_quote!(#[allow(clippy::manual_async_fn)]));
        }
        future
    }
}

fn add_track_caller(function: &mut Function) {
    // Only the Rust ABI can carry the caller.
    if function.signature.abi.is_none() && !has_attribute(&function.attributes, "track_caller") {
        function.attributes.push(parse_quote!(#[track_caller]));
    }
}
