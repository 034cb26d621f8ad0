//! Catches the ways out of a body that must stay in its function, and cannot go in a closure.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Lifetime, Macro, Stmt, parse_quote};

use super::local;

/// Macros that, in every library that has them, return only errors.
const FAILING: [&str; 2] = ["bail", "ensure"];
/// Macros of the standard and the logging libraries, which have no `return` of their own.
const HARMLESS: &str = "assert assert_eq assert_ne cfg dbg debug debug_assert debug_assert_eq debug_assert_ne \
    eprint eprintln error file format format_args info line matches panic pin print println todo trace \
    unimplemented unreachable vec warn write writeln";

/// Makes each `return` leave `block` only. Given the path of `support`, it also notes exits by `?`, and
/// by [`FAILING`] macros if the function `returns_result`. Other exits that macros hide go unseen.
pub fn redirect(
    block: TokenStream,
    support: Option<&TokenStream>,
    returns_result: bool,
) -> TokenStream {
    let Ok(mut parsed) = syn::parse2::<Block>(block.clone()) else {
        return block;
    };
    let mut exits = Exits {
        support,
        returns_result,
        ..Exits::default()
    };
    exits.visit_block_mut(&mut parsed);
    let label = exits.returns.then(label).into_iter();
    quote!(#(#label:)* #parsed)
}

/// Whether a macro in `block` may leave the function.
pub fn may_hide_return(block: TokenStream) -> bool {
    let mut exits = Exits::default();
    if let Ok(mut parsed) = syn::parse2::<Block>(block) {
        exits.visit_block_mut(&mut parsed);
    }
    exits.may_hide_return
}

fn label() -> Lifetime {
    Lifetime::new("'__body", Span::mixed_site())
}

fn is_among<'a>(call: &Macro, mut names: impl Iterator<Item = &'a str>) -> bool {
    (call.path.segments.last()).is_some_and(|last| names.any(|name| last.ident == name))
}

#[derive(Default)]
struct Exits<'a> {
    support: Option<&'a TokenStream>,
    returns_result: bool,
    returns: bool,
    may_hide_return: bool,
}

impl Exits<'_> {
    /// Statements that say whether a way out is a failure from here on, if `call` is a [`FAILING`] macro.
    fn failing(&self, call: &Macro) -> Option<[TokenStream; 2]> {
        let is_failing = self.returns_result && is_among(call, FAILING.into_iter());
        let (support, running) = (self.support.filter(|_| is_failing)?, local("__call"));
        Some(
            [true, false].map(
                |is| quote!(#[allow(unreachable_code)] #support::failing(&mut #running, #is);),
            ),
        )
    }
}

impl VisitMut for Exits<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if matches!(
            expression,
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) | Expr::TryBlock(_)
        ) {
            return;
        }
        visit_mut::visit_expr_mut(self, expression);
        match expression {
            Expr::Return(exit) => {
                let (attributes, label, value) = (&exit.attrs, label(), &exit.expr);
                *expression = parse_quote!(#(#attributes)* break #label #value);
                self.returns = true;
            }
            Expr::Try(exit) if let Some(support) = self.support => {
                let (call, operand) = (local("__call"), &exit.expr);
                *exit.expr = parse_quote!(#support::tried(#operand, &mut #call));
            }
            Expr::Macro(call) if let Some([before, _]) = self.failing(&call.mac) => {
                *expression = Expr::Verbatim(quote!({ #before #call }));
            }
            _ => {}
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        visit_mut::visit_stmt_mut(self, statement);
        if let Stmt::Macro(call) = statement
            && let Some([before, after]) = self.failing(&call.mac)
        {
            // With no `;` it may be the block's value.
            let after = call.semi_token.map(|_| after);
            *statement = Stmt::Expr(Expr::Verbatim(quote!(#before #call #after)), None);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let holds_return = super::parameters::mention(call.tokens.clone(), "return").is_some();
        self.may_hide_return |= holds_return || !is_among(call, HARMLESS.split_whitespace());
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
