//! `#[agr_monitor::main]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Result, parse_quote};

use crate::arguments::CratePath;
use crate::expand::{local, refuse_const};
use crate::item::{Item, has_attribute};

pub fn expand(arguments: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let (mut monitor, mut summary) = (CratePath::MONITOR, false);
    monitor.parse_among(arguments.clone(), "`summary`", |name, _| {
        summary |= name == "summary";
        Ok(name == "summary")
    })?;
    let Item::Function(mut function) = Item::whole(tokens) else {
        return Err(Error::new(
            Span::call_site(),
            "`#[agr_monitor::main]` goes on a function, such as `main`",
        ));
    };
    refuse_const(&function)?;
    if function.signature.asyncness.is_some() && has_attribute(&function.attributes, "main") {
        // The runtime's attribute goes first, so that the monitor sees the runtime's tasks dropped.
        function
            .attributes
            .push(parse_quote!(#[#monitor::main(#arguments)]));
    } else {
        let (guard, block) = (local("_guard"), function.block());
        function.statements = quote! {
            let #guard = #monitor::__private::start_main(#summary);
            { #block }
        };
    }
    Ok(function.into_token_stream())
}
