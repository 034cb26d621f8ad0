//! The advice of an action or a phase: one record as it begins, and one as it finishes.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{Advice, Weaver, local, parameters, site};
use crate::arguments::CratePath;
use crate::item::Function;

pub struct Activity {
    /// The variant of `Kind`.
    pub kind: &'static str,
    pub arguments: Vec<Ident>,
    pub result: bool,
    pub error: bool,
    /// No other macro will read the function, so it need not stay an `async fn`.
    pub may_desugar: bool,
}

impl Activity {
    pub fn weave(&self, function: &mut Function, core: &CratePath) {
        let kind = format_ident!("{}", self.kind);
        let site = site(function, core, &kind, true);
        let inspect = self.show_returned(function, core);
        let text = local("__text");
        let fields = self.arguments.iter().map(|argument| {
            let (name, conditions) = (
                argument.unraw().to_string(),
                parameters::conditions(&function.signature, argument),
            );
            let value = quote_spanned!(local("_").span().located_at(argument.span())=> &#argument);
            quote!(#conditions #text.field(#name, #value);)
        });
        let fields: TokenStream = fields.collect();
        let mut weaver = Weaver::new(function, core);
        let (support, bindings) = (&weaver.support, weaver.bindings.for_code(&fields));
        let show = (!fields.is_empty()).then(|| quote!(.showing(|#text| { #bindings #fields })));
        let plan = quote!(#support::ActivityPlan::new(#core::Kind::#kind, #site)#show);
        let (advice, value) = (Advice { plan, inspect }, local("__value"));
        // One coroutine instead of two: the future is smaller, and the compiler's `recursion_limit` goes further.
        function.statements = match self.may_desugar.then(|| weaver.return_future()).flatten() {
            Some((future, output)) => {
                let quiet = weaver.quiet();
                weaver.deferred(&advice, &quote!(#quiet let #value = #future;), &output)
            }
            None => weaver.body(&advice),
        };
    }

    fn show_returned(&self, function: &Function, core: &CratePath) -> TokenStream {
        let [running, result, text, part] =
            ["__running", "__result", "__text", "__part"].map(local);
        // A missing `Debug` is reported on the return type.
        let at_output = Ident::new(
            "__part",
            part.span().located_at(function.signature.output.span()),
        );
        let probe = quote!(#core::__private::probe);
        let value = self.result.then(|| {
            quote! {
                if let ::core::option::Option::Some(#part) = #probe(#result).agr_value() {
                    #text.field("", #at_output);
                }
            }
        });
        let error = self.error.then(|| {
            quote! {
                if let ::core::option::Option::Some(#part) = #probe(#result).agr_error() {
                    #probe(#part).agr_show(#text, #at_output);
                }
            }
        });
        if self.result || self.error {
            quote!(#running.show(|#text| { #value #error });)
        } else {
            TokenStream::new()
        }
    }
}
