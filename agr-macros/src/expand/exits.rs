//! Catches the ways out of a body that must stay in its function, and cannot go in a closure.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Lifetime, parse_quote};

use super::local;

/// Makes each `return` leave `block` only. Each operand of `?` goes through the function `tried`, if given.
/// An exit that a macro hides still leaves the function, unseen.
pub fn redirect(block: TokenStream, tried: Option<TokenStream>) -> TokenStream {
    let Ok(mut parsed) = syn::parse2::<Block>(block.clone()) else {
        return block;
    };
    let mut exits = Exits {
        label: Lifetime::new("'__body", Span::mixed_site()),
        tried,
        returns: false,
    };
    exits.visit_block_mut(&mut parsed);
    let label = exits.returns.then_some(exits.label).into_iter();
    quote!(#(#label:)* #parsed)
}

struct Exits {
    label: Lifetime,
    tried: Option<TokenStream>,
    returns: bool,
}

impl VisitMut for Exits {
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
                let (attributes, label, value) = (&exit.attrs, &self.label, &exit.expr);
                *expression = parse_quote!(#(#attributes)* break #label #value);
                self.returns = true;
            }
            Expr::Try(exit) if let Some(tried) = &self.tried => {
                let (call, operand) = (local("__call"), &exit.expr);
                *exit.expr = parse_quote!(#tried(#operand, &mut #call));
            }
            _ => {}
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
