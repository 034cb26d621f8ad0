//! A function's parameters, and how to move them into its nested body without changing when they drop.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, FnArg, Pat, PatIdent, PatType, Receiver, ReceiverKind, Signature, Type, parse_quote,
};

use super::local;
use crate::item::bare;

/// Every variable that the parameters bind, `self` included.
pub fn names(signature: &Signature) -> Vec<Ident> {
    let of_parameter = |parameter: &FnArg| match parameter {
        FnArg::Receiver(receiver) => vec![Ident::new("self", receiver.self_token.span)],
        FnArg::Typed(typed) => by_reference(&typed.pat).1,
    };
    signature.inputs.iter().flat_map(of_parameter).collect()
}

/// The `#[cfg]`s on the parameter that binds `name`.
pub fn conditions(signature: &Signature, name: &Ident) -> TokenStream {
    let of_parameter = |parameter: &FnArg| match parameter {
        FnArg::Typed(typed) if by_reference(&typed.pat).1.contains(name) => {
            Some(cfgs(&typed.attrs))
        }
        _ => None,
    };
    let conditions = signature
        .inputs
        .iter()
        .find_map(of_parameter)
        .unwrap_or_default();
    quote!(#(#conditions)*)
}

fn cfgs(attributes: &[Attribute]) -> Vec<Attribute> {
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"))
        .cloned()
        .collect()
}

/// The first use of the variable `name` in `code`.
pub fn mention(code: TokenStream, name: &str) -> Option<Ident> {
    let mut follows_dot = false;
    code.into_iter().find_map(|tree| {
        let is_dot = matches!(&tree, TokenTree::Punct(mark) if mark.as_char() == '.');
        let is_member = std::mem::replace(&mut follows_dot, is_dot);
        match tree {
            TokenTree::Ident(ident) if ident.unraw() == name && !is_member => Some(ident),
            TokenTree::Group(group) => mention(group.stream(), name),
            TokenTree::Literal(text) if is_formatted(&text.to_string(), name) => {
                Some(Ident::new(name, text.span()))
            }
            _ => None,
        }
    })
}

fn is_formatted(text: &str, name: &str) -> bool {
    text.contains(&format!("{{{name}}}")) || text.contains(&format!("{{{name}:"))
}

/// The patterns that [`rebind`] took out of the signature: their variables, and a `let` that borrows them.
#[derive(Default)]
pub struct Bindings(Vec<(Vec<Ident>, TokenStream)>);

impl Bindings {
    /// Statements that give `code`, outside the body, the variables that it names.
    pub fn for_code(&self, code: &TokenStream) -> TokenStream {
        let is_named = |name: &Ident| mention(code.clone(), &name.unraw().to_string()).is_some();
        let needed = self
            .0
            .iter()
            .filter(|(names, _)| names.iter().any(is_named));
        needed.map(|(_, statement)| statement.clone()).collect()
    }
}

/// Gives each parameter a plain name, and returns statements that bind it again as it was written.
///
/// As locals of the nested body, the arguments drop in reverse order, as parameters do. Captures
/// would not. `self` cannot be rebound, but as a capture it drops last, which is its turn.
pub fn rebind(signature: &mut Signature) -> (TokenStream, Bindings) {
    let (mut statements, mut bindings) = (TokenStream::new(), Bindings::default());
    for (index, parameter) in signature.inputs.iter_mut().enumerate() {
        statements.extend(match parameter {
            FnArg::Receiver(receiver) if is_borrowed(receiver) => continue,
            FnArg::Receiver(receiver) => {
                // Captures the whole of it, where the body may name only a field.
                let (conditions, this) = (cfgs(&receiver.attrs), receiver.self_token);
                quote!(#(#conditions)* let _ = &#this;)
            }
            FnArg::Typed(typed) if is_reference(&typed.ty) && !is_mutable(&typed.pat) => continue,
            FnArg::Typed(typed) => rebind_value(typed, index, &mut bindings),
        });
    }
    (statements, bindings)
}

fn is_borrowed(receiver: &Receiver) -> bool {
    match &receiver.kind {
        ReceiverKind::Typed(_, of) => is_reference(of),
        other => matches!(other, ReceiverKind::Reference(..)),
    }
}

fn is_reference(of: &Type) -> bool {
    matches!(bare(of), Type::Reference(_))
}

fn is_mutable(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Ident(variable) if variable.mutability.is_some())
}

fn rebind_value(parameter: &mut PatType, index: usize, bindings: &mut Bindings) -> TokenStream {
    let conditions = cfgs(&parameter.attrs);
    let attributes = std::mem::replace(&mut parameter.attrs, conditions.clone());
    let pattern = parameter.pat.clone();
    let quiet = quote!(#[allow(clippy::redundant_locals, clippy::used_underscore_binding, clippy::no_effect_underscore_binding)]);
    if let Pat::Ident(PatIdent {
        by_ref: None,
        subpat: None,
        ident,
        mutability,
        ..
    }) = &mut *parameter.pat
    {
        *mutability = None;
        return quote!(#(#attributes)* #quiet let #pattern = #ident;);
    }
    // What a pattern leaves unbound drops just after what it binds.
    let whole = local(&format!("__argument{index}"));
    *parameter.pat = parse_quote!(#whole);
    let (borrowing, names) = by_reference(&pattern);
    bindings.0.push((
        names,
        quote!(#(#conditions)* #[allow(unused_variables)] let #borrowing = &#whole;),
    ));
    quote! {
        #(#conditions)* let mut #whole = #whole;
        #(#attributes)* #quiet let #pattern = #whole;
    }
}

/// The pattern without `ref` or `mut`, fit to match a reference, and the variables that it binds.
fn by_reference(pattern: &Pat) -> (Pat, Vec<Ident>) {
    struct Variables(Vec<Ident>);

    impl VisitMut for Variables {
        fn visit_pat_ident_mut(&mut self, variable: &mut PatIdent) {
            (variable.by_ref, variable.mutability) = (None, None);
            self.0.push(variable.ident.clone());
            visit_mut::visit_pat_ident_mut(self, variable);
        }
    }

    let (mut pattern, mut variables) = (pattern.clone(), Variables(Vec::new()));
    variables.visit_pat_mut(&mut pattern);
    (pattern, variables.0)
}
