//! The attributes of agr. Use them through `agr_core` and `agr_monitor`.

use proc_macro::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, ItemFn, Token, parse_macro_input, parse_quote};

/// Marks a primitive of a platform.
#[proc_macro_attribute]
pub fn pointcut(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut function = parse_macro_input!(item as ItemFn);
    let parser = |input: ParseStream| -> syn::Result<(Ident, Ident)> {
        let kind = input.parse()?;
        input.parse::<Token![as]>()?;
        Ok((kind, input.parse()?))
    };
    let (kind, point) = match parser.parse(arguments) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error().into(),
    };
    let (kind, name) = (kind.to_string(), function.sig.ident.to_string());
    function.attrs.push(parse_quote!(#[track_caller]));
    let binding = parse_quote! {
        let #point = ::agr_core::weave::JoinPoint::called(const { &::agr_core::weave::Site::new(
            ::agr_core::Kind::from_name(#kind).unwrap(), #name, module_path!(), file!(), line!(),
        ) });
    };
    function.block.stmts.insert(0, binding);
    quote!(#function).into()
}
