//! The advice of a platform's primitive, in both forms of `#[pointcut]`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit};

use super::{Advice, Weaver, local, shape, site};
use crate::arguments::CratePath;
use crate::item::Function;

pub struct Primitive {
    /// The variant of `Kind`.
    pub kind: Ident,
    /// Fields to evaluate at the call, before the body can consume an argument.
    pub before: Vec<(Ident, Expr)>,
    /// Fields to evaluate once the body has returned.
    pub after: Vec<(Ident, Expr)>,
    /// The name `result`, as the user wrote it.
    pub result: Option<Ident>,
}

impl Primitive {
    pub fn weave(&self, function: &mut Function, core: &CratePath) {
        let point = join_point(function, core, &self.kind);
        let (before, after) = (
            assignments(&self.before, core),
            assignments(&self.after, core),
        );
        let [record, running, result, value] =
            ["__record", "__running", "__result", "__value"].map(local);
        let mut weaver = Weaver::new(function, core);
        weaver.lends_arguments = !self.after.is_empty();
        let bindings = weaver.bindings.for_code(&before);
        let name_result = self
            .result
            .as_ref()
            .map(|name| quote!(let #name = #result;));
        let advice = Advice {
            plan: quote!(#core::__private::PrimitivePlan::new(#point, |#record| { #bindings #before })),
            inspect: quote!(#running.amend(|#record| { #name_result #after });),
        };
        function.statements = match weaver.track_caller() {
            Some((future, output)) => {
                weaver.deferred(&advice, &quote!(let #value = #future;), &output)
            }
            None => weaver.body(&advice),
        };
    }

    /// With the family off, the fields never run. They still compile, so that what only they use is not unused.
    pub fn check_only(&self, function: &mut Function, core: &CratePath) {
        let (record, block) = (local("__record"), function.block());
        let mut fields = assignments(&self.before, core);
        match (&self.result, shape::exact_output(function)) {
            (None, _) => fields.extend(assignments(&self.after, core)),
            (Some(name), Some(output)) => {
                let after = assignments(&self.after, core);
                fields.extend(quote!(let #name: &#output = #core::__private::never(); #after));
            }
            (Some(_), None) => {}
        }
        function.statements = quote! {
            if false {
                let #record: &mut #core::OwnedRecord = #core::__private::never();
                #fields
            }
            { #block }
        };
    }
}

/// Binds `name` to the join point, for a body that commits its own records.
pub fn bind_join_point(function: &mut Function, core: &CratePath, kind: &Ident, name: &Ident) {
    let (point, block) = (join_point(function, core, kind), function.block());
    let body = if function.signature.asyncness.is_some() {
        let mut weaver = Weaver::new(function, core);
        let future = weaver.track_caller();
        let rebind = &weaver.rebind;
        future.map_or_else(|| quote!(#rebind #block), |(future, _)| future)
    } else {
        super::add_track_caller(function);
        block
    };
    function.statements = quote!(let #name = #point; #body);
}

fn join_point(function: &Function, core: &CratePath, kind: &Ident) -> TokenStream {
    let site = site(
        function,
        core,
        kind,
        crate::pointcut::is_variant_woven(kind),
    );
    quote!(#core::weave::JoinPoint::called(#core::Kind::#kind, #site))
}

fn assignments(fields: &[(Ident, Expr)], core: &CratePath) -> TokenStream {
    let record = local("__record");
    let assign = |(field, value): &(Ident, Expr)| {
        let span = record.span().located_at(value.span());
        let value = match value {
            // A literal need not be copied.
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => quote!(#core::Name::new(#text)),
            _ => quote!(#value),
        };
        let value = quote_spanned!(span=> &(#value));
        quote!(#core::__private::set_field(&mut #record.#field, #value);)
    };
    fields.iter().map(assign).collect()
}
