//! The advice of agents on other platforms: an actor's method, or an `async fn` that is an agent.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprClosure, FnArg, Item, Pat, PatIdent, Signature, parse_quote};

use super::shape::Shape;
use super::{Advice, Weaver, local};
use crate::arguments::CratePath;
use crate::item::Function;

/// Whether any family is woven. Each needs to know which agent is running.
pub const IS_WOVEN: bool = cfg!(any(
    feature = "monitor-lifecycle",
    feature = "monitor-messaging",
    feature = "monitor-organization",
    feature = "monitor-actions"
));

/// The variants of `Framework` and `Step`.
pub struct Hook {
    pub framework: Ident,
    pub step: Ident,
}

impl Hook {
    pub fn weave(&self, function: &mut Function, core: &CratePath) {
        let Self { framework, step } = self;
        let (is_actix, is_ractor, handles) = (
            framework == "Actix",
            framework == "Ractor",
            step == "Handle",
        );
        let count = function.signature.inputs.len();
        if count < 2 + usize::from(handles) {
            // The compiler says that it does not match its trait.
            return;
        }
        let support = quote!(#core::weave::foreign);
        carry_agent(function, &support, is_actix);
        let mut weaver = Weaver::new(function, core);
        let signature = &mut weaver.function.signature;
        let id = if is_actix {
            let context = name(signature, count - 1).ident.clone();
            quote!(::core::ptr::from_ref(&*#context).addr() as ::core::primitive::u64)
        } else if is_ractor {
            let myself = name(signature, 1).ident.clone();
            quote!(#myself.get_id().pid())
        } else {
            let actor = name(signature, 1 + usize::from(handles)).ident.clone();
            let of_context = handles.then(|| quote!(.actor_ref()));
            quote!(#actor #of_context.id().sequence_id())
        };
        let mut plan = quote!(#support::Hook::new::<Self>(#support::Framework::#framework, #id, #support::Step::#step));
        if handles {
            let (message, holder) = (
                name(signature, 1 + usize::from(is_ractor)),
                local("__holder"),
            );
            message.mutability = Some(parse_quote!(mut));
            let message = &message.ident;
            plan.extend(
                quote!(.opening(|#holder| #support::Opener::new(&mut #message).agr_open(#holder))),
            );
            if is_ractor && let Ok(FoundCrate::Name(ractor)) = crate_name("ractor") {
                let ractor = format_ident!("{ractor}");
                plan.extend(quote!(.boxed_as::<::#ractor::message::BoxedMessage>()));
            }
        }
        if is_actix {
            plan.extend(quote!(.at_once()));
            // The handler itself is the receipt, whatever future it returns.
            if let Shape::BoxedFuture(output) = &weaver.shape {
                weaver.shape = Shape::Plain(output.clone());
            }
        }
        let body = weaver.body(&Advice {
            plan,
            inspect: TokenStream::new(),
        });
        function.statements = body;
        function
            .attributes
            .push(parse_quote!(#[allow(clippy::used_underscore_binding)]));
    }
}

/// Makes each call of an `async fn` an agent.
pub fn weave_task(function: &mut Function, core: &CratePath) {
    let (support, name) = (quote!(#core::weave::foreign), function.name());
    let type_name = match function.signature.receiver() {
        Some(_) => quote!(::core::any::type_name::<Self>()),
        None => quote!(#name),
    };
    carry_agent(function, &support, false);
    let advice = Advice {
        plan: quote!(#support::Task::launch(#type_name)),
        inspect: TokenStream::new(),
    };
    let (mut weaver, value) = (Weaver::new(function, core), local("__value"));
    function.statements = match weaver.track_caller() {
        Some((future, output)) => weaver.deferred(&advice, &quote!(let #value = #future;), &output),
        None => weaver.body(&advice),
    };
}

/// The variable of a parameter. Once rebound, only an unused reference has none.
fn name(signature: &mut Signature, index: usize) -> &mut PatIdent {
    match &mut signature.inputs[index] {
        FnArg::Typed(typed) => variable(&mut typed.pat, index),
        FnArg::Receiver(_) => unreachable!("only the first parameter can be `self`"),
    }
}

fn variable(pattern: &mut Pat, index: usize) -> &mut PatIdent {
    match pattern {
        Pat::Ident(variable) => variable,
        Pat::Type(typed) => variable(&mut typed.pat, index),
        other => {
            let name = local(&format!("__unused{index}"));
            *other = parse_quote!(#name);
            variable(other, index)
        }
    }
}

/// Has the agent stay answerable for the code in a body that runs later.
fn carry_agent(function: &mut Function, support: &TokenStream, is_actix: bool) {
    let Ok(mut statements) = Block::parse_within.parse2(function.statements.clone()) else {
        return;
    };
    let mut carry = Carry {
        support,
        is_actix,
        has_changed: false,
    };
    statements
        .iter_mut()
        .for_each(|it| carry.visit_stmt_mut(it));
    if carry.has_changed {
        function.statements = quote!(#(#statements)*);
    }
}

struct Carry<'a> {
    support: &'a TokenStream,
    is_actix: bool,
    has_changed: bool,
}

impl Carry<'_> {
    /// actix calls such a closure with the actor's context last.
    fn enter_context(&mut self, closure: &mut ExprClosure) {
        let Some(context) = closure.inputs.last_mut() else {
            return;
        };
        let context = &variable(context, 0).ident;
        let (support, body, guard) = (self.support, &closure.body, local("__agent"));
        let statements = match &**body {
            Expr::Block(plain) if plain.label.is_none() => {
                let statements = &plain.block.stmts;
                quote!(#(#statements)*)
            }
            other => quote!(#other),
        };
        *closure.body =
            parse_quote!({ let #guard = #support::enter_context(&*#context); #statements });
        self.has_changed = true;
    }
}

impl VisitMut for Carry<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        match expression {
            Expr::Async(_) => {
                let support = self.support;
                *expression = parse_quote!(#support::carried(#expression));
                self.has_changed = true;
            }
            Expr::MethodCall(call) if self.is_actix => {
                let parameters = match call.method.to_string().as_str() {
                    "run_later" | "run_interval" | "run_interval_at" => 2,
                    "map" | "then" | "map_ok" | "map_err" | "and_then" => 3,
                    _ => return,
                };
                if let Some(Expr::Closure(closure)) = call.args.last_mut()
                    && closure.inputs.len() == parameters
                {
                    self.enter_context(closure);
                }
            }
            _ => {}
        }
    }
}
