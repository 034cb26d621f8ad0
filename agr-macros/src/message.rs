//! `#[derive(Message)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Fields, Member, Result, Type, parse_quote};

use crate::arguments::CratePath;
use crate::expand::local;
use crate::item::bare;

/// A struct, or one variant of an enum.
struct Case<'a> {
    path: TokenStream,
    label: String,
    shown: Vec<(Member, &'a Type)>,
    fields: &'a Fields,
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut core = CratePath::CORE;
    match cases(input, &mut core) {
        Ok(cases) => implement(input, &core, &cases),
        Err(error) => {
            // With an impl all the same, the type's uses add no errors of their own.
            let (error, fallback) = (error.into_compile_error(), implement(input, &core, &[]));
            quote!(#error #fallback)
        }
    }
}

fn cases<'a>(input: &'a DeriveInput, core: &mut CratePath) -> Result<Vec<Case<'a>>> {
    let show_all = is_shown(&input.attrs, core)?;
    let name = input.ident.unraw();
    match &input.data {
        Data::Struct(data) => {
            let shown = shown_fields(&data.fields, show_all, core)?;
            Ok(vec![Case {
                path: quote!(Self),
                label: name.to_string(),
                shown,
                fields: &data.fields,
            }])
        }
        Data::Enum(data) => data
            .variants
            .iter()
            .map(|variant| {
                let (ident, show_all) =
                    (&variant.ident, is_shown(&variant.attrs, core)? || show_all);
                let shown = shown_fields(&variant.fields, show_all, core)?;
                Ok(Case {
                    path: quote!(Self::#ident),
                    label: format!("{name}::{}", ident.unraw()),
                    shown,
                    fields: &variant.fields,
                })
            })
            .collect(),
        Data::Union(data) => Err(Error::new(
            data.union_token.span,
            "a union cannot derive `Message`; wrap it in a struct",
        )),
    }
}

fn shown_fields<'a>(
    fields: &'a Fields,
    show_all: bool,
    core: &mut CratePath,
) -> Result<Vec<(Member, &'a Type)>> {
    let mut shown = Vec::new();
    for (member, field) in fields.members().zip(fields) {
        if is_shown(&field.attrs, core)? || show_all && !is_stamp(&field.ty) {
            shown.push((member, &field.ty));
        }
    }
    Ok(shown)
}

fn is_shown(attributes: &[Attribute], core: &mut CratePath) -> Result<bool> {
    let mut show = false;
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("message"))
    {
        let list = attribute
            .meta
            .require_list()
            .map_err(|_| Error::new_spanned(attribute, "expected `#[message(show)]`"))?;
        core.parse_among(list.tokens.clone(), "`show`", |name, _| {
            show |= name == "show";
            Ok(name == "show")
        })?;
    }
    Ok(show)
}

fn implement(input: &DeriveInput, core: &CratePath, cases: &[Case<'_>]) -> TokenStream {
    let name = &input.ident;
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        let bounds = &mut generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: ::core::marker::Send + 'static));
        for (_, shown) in cases.iter().flat_map(|case| &case.shown) {
            bounds.push(parse_quote!(#shown: ::core::fmt::Debug));
        }
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let label = if cases.is_empty() {
        let label = name.unraw().to_string();
        quote!(#label)
    } else {
        let arms = cases
            .iter()
            .map(|Case { path, label, .. }| quote!(#path { .. } => #label));
        quote!(match self { #(#arms,)* })
    };
    let (show, stamp) = (show_method(core, cases), stamp_method(core, cases));
    quote! {
        #[automatically_derived]
        impl #parameters #core::Message for #name #arguments #bounds {
            #[inline]
            fn label(&self) -> &'static ::core::primitive::str {
                #label
            }

            #show
            #stamp
        }
    }
}

fn show_method(core: &CratePath, cases: &[Case<'_>]) -> Option<TokenStream> {
    let text = local("__text");
    let fields = cases.iter().flat_map(|Case { path, shown, .. }| {
        shown.iter().map(|(member, of)| {
            let name = match member {
                Member::Named(name) => name.unraw().to_string(),
                Member::Unnamed(_) => String::new(),
            };
            // A missing `Debug` is reported on the field's type.
            let mut value = local("__value");
            value.set_span(value.span().located_at(of.span()));
            let (path, text) = (path.clone(), &text);
            quote!(if let #path { #member: #value, .. } = self { #text.field(#name, #value); })
        })
    });
    let fields: Vec<_> = fields.collect();
    (!fields.is_empty()).then(|| {
        quote! {
            #[allow(irrefutable_let_patterns)]
            fn show(&self, #text: &mut #core::Text) {
                #(#fields)*
            }
        }
    })
}

/// Whether a type goes by the name of ours. The generated code checks that it is.
fn is_stamp(of: &Type) -> bool {
    let is_named = |last: &syn::PathSegment| last.ident == "Stamp" && last.arguments.is_none();
    matches!(bare(of), Type::Path(path) if path.path.segments.last().is_some_and(is_named))
}

fn stamp_method(core: &CratePath, cases: &[Case<'_>]) -> Option<TokenStream> {
    let stamp = local("__stamp");
    let arms = cases.iter().filter_map(|Case { path, fields, .. }| {
        let (member, _) = fields
            .members()
            .zip(*fields)
            .find(|(_, field)| is_stamp(&field.ty))?;
        Some(quote!(#path { #member: #stamp, .. } => <dyn ::core::any::Any>::downcast_mut(#stamp),))
    });
    let arms: Vec<_> = arms.collect();
    (!arms.is_empty()).then(|| {
        quote! {
            #[allow(unreachable_patterns)]
            fn stamp(&mut self) -> ::core::option::Option<&mut #core::Stamp> {
                match self { #(#arms)* _ => ::core::option::Option::None }
            }
        }
    })
}
