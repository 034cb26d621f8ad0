//! `#[aspect]`: its arguments, the advice in its `impl`, and the registration.

mod expression;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Error, Expr, ImplItem, ImplItemFn, ItemImpl, Result, ReturnType, Type, parse_quote};

use self::expression::Expression;
use crate::arguments::{CratePath, combined};
use crate::item::type_name;

const ADVICE: [&str; 3] = ["before", "around", "after"];

const IS_ANYTHING_WOVEN: bool = cfg!(any(
    feature = "monitor-lifecycle",
    feature = "monitor-messaging",
    feature = "monitor-organization",
    feature = "monitor-actions"
));

pub fn expand(arguments: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let head = |input: ParseStream<'_>| Ok((Expression::whole(input)?, input.parse()?));
    let (pointcut, rest) = head.parse2(arguments)?;
    let (mut core, mut is_explicit) = (CratePath::CORE, false);
    let mut precedence: Expr = parse_quote!(0);
    core.parse_among(rest, "`precedence = number`, `explicit`", |name, meta| {
        match name {
            "precedence" => precedence = meta.value()?.parse()?,
            "explicit" => is_explicit = true,
            _ if expression::is_term(name) => {
                let message = "join the terms of a pointcut with `and` or `or`, not with `,`";
                return Err(Error::new_spanned(&meta.path, message));
            }
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let block = syn::parse2::<ItemImpl>(tokens).ok();
    let Some(mut block) = block.filter(|block| block.trait_.is_none()) else {
        let message = "`#[aspect]` goes on an `impl` such as `impl Audit`, with a function `before`, `around` or `after`";
        return Err(Error::new(Span::call_site(), message));
    };
    validate(&mut block, is_explicit)?;
    advice(&mut block).for_each(free_sequel);

    let own_type = block.self_ty.clone();
    let forwards: TokenStream = advice(&mut block)
        .map(|it| forward(it, &own_type, &core))
        .collect();
    let (name, pointcut) = (type_name(&own_type), pointcut.compile(&core));
    let methods = quote! {
        fn declaration(&self) -> &'static #core::aspect::Declaration {
            static DECLARATION: #core::aspect::Declaration = #core::aspect::Declaration {
                name: #name,
                module: ::core::module_path!(),
                precedence: #precedence,
                pointcut: #pointcut,
            };
            &DECLARATION
        }
        #forwards
    };
    if is_explicit {
        let (generics, _, bounds) = block.generics.split_for_impl();
        return Ok(
            quote!(#block impl #generics #core::aspect::Aspect for #own_type #bounds { #methods }),
        );
    }
    let entry = quote!(#core::aspect::Submitted::of(&__AgrAspect));
    // With nothing woven it is still named, so that the advice is not dead code.
    let submit = match IS_ANYTHING_WOVEN {
        true => quote!(#core::__private::submit!(#entry);),
        false => quote!(const _: #core::aspect::Submitted = #entry;),
    };
    Ok(quote! {
        #block
        const _: () = {
            struct __AgrAspect;
            impl #core::aspect::Aspect for __AgrAspect { #methods }
            #submit
        };
    })
}

fn advice(block: &mut ItemImpl) -> impl Iterator<Item = &mut ImplItemFn> {
    block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(function) if ADVICE.iter().any(|name| function.sig.ident == name) => {
            Some(function)
        }
        _ => None,
    })
}

fn validate(block: &mut ItemImpl, is_explicit: bool) -> Result<()> {
    let mut errors = Vec::new();
    if advice(block).next().is_none() {
        let message = "this `impl` has no advice; add a function `before`, `around` or `after`";
        errors.push(Error::new_spanned(&block.self_ty, message));
    }
    if !is_explicit && !block.generics.params.is_empty() {
        let message =
            "a generic aspect cannot register itself; add `explicit`, and call `aspect::register`";
        errors.push(Error::new_spanned(&block.generics, message));
    }
    for function in advice(block) {
        let signature = &function.sig;
        let (name, receiver) = (&signature.ident, signature.receiver());
        let (span, message) = if let Some(keyword) = signature.asyncness {
            (
                keyword.span,
                "advice cannot be `async`, since it runs within the woven call; spawn a task from it",
            )
        } else if let Some(receiver) = receiver.filter(|_| !is_explicit) {
            (
                receiver.self_token.span,
                "an aspect that registers itself has no value; remove `self`, or add `explicit` and call `aspect::register`",
            )
        } else if signature.inputs.len() != 1 + usize::from(receiver.is_some()) {
            (
                name.span(),
                "advice takes one argument, `record: &Record<'_>`",
            )
        } else {
            match (&signature.output, name == "around") {
                (ReturnType::Default, true) => (
                    name.span(),
                    "`around` returns what is to run afterwards: `-> impl FnOnce(&Record<'_>)`",
                ),
                (ReturnType::Type(_, of), false) => {
                    (of.span(), "advice only observes, so it returns nothing")
                }
                _ => continue,
            }
        };
        errors.push(Error::new(span, message));
    }
    combined(errors)
}

/// What `around` returns outlives the record and the borrow of the aspect.
fn free_sequel(function: &mut ImplItemFn) {
    if let ReturnType::Type(_, returned) = &mut function.sig.output
        && let Type::ImplTrait(opaque) = &mut **returned
    {
        opaque.bounds.push(parse_quote!('static));
    }
}

/// The method of `Aspect` that calls this advice.
fn forward(function: &ImplItemFn, own_type: &Type, core: &CratePath) -> TokenStream {
    let name = &function.sig.ident;
    let (method, record) = (
        format_ident!("run_{name}"),
        crate::expand::local("__record"),
    );
    let this = function.sig.receiver().map(|_| quote!(self,));
    let conditions = function.attrs.iter().filter(|it| it.path().is_ident("cfg"));
    // A wrong signature is reported at the advice's name.
    let at_name = record.span().located_at(name.span());
    let call = quote_spanned!(at_name=> <#own_type>::#name(#this #record));
    let rest = match name == "around" {
        true => {
            let boxed = quote_spanned!(at_name=> ::core::option::Option::Some(#core::aspect::sequel(#call)));
            quote!(-> ::core::option::Option<#core::aspect::Sequel> { #boxed })
        }
        false => quote!({ #call; }),
    };
    quote!(#(#conditions)* fn #method(&self, #record: &#core::Record<'_>) #rest)
}
