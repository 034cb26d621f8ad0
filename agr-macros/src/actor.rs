//! `#[agent]` on the `impl`s of kameo, ractor and actix, which it knows by their items.
//!
//! Each method gets an attribute of its own, after all its others: so it is woven last, and an
//! `#[action]` or `#[instrument]` on the method runs inside the agent.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, GenericArgument, ItemImpl, PathArguments, Result, Token, parse_quote};

use crate::arguments::CratePath;
use crate::expand::{Activity, Hook, IS_WOVEN};
use crate::item::{Container, ContainerKind, Function, Item, has_attribute};

/// The traits that can be woven.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    KameoActor,
    KameoMessage,
    RactorActor,
    ActixActor,
    ActixHandler,
    /// `StreamHandler` and `Supervised`, whose methods handle no message.
    ActixOther,
}

impl Trait {
    /// By its items rather than its name, which users change to keep it apart from ours.
    pub fn of(block: &Container) -> Option<Self> {
        let ContainerKind::Impl {
            of_trait: Some(name),
        } = &block.kind
        else {
            return None;
        };
        let has = |method| has_method(block, method);
        Some(match () {
            () if has("on_start") && has_type(block, "Args") => Self::KameoActor,
            () if has("handle") && has_type(block, "Reply") => Self::KameoMessage,
            () if has("pre_start") && has_type(block, "Msg") => Self::RactorActor,
            () if has("handle") && has_type(block, "Result") => Self::ActixHandler,
            () if has_type(block, "Context") => Self::ActixActor,
            () if name == "StreamHandler" || name == "Supervised" => Self::ActixOther,
            () => return None,
        })
    }

    /// The variants of `Framework` and `Step` for a method, if it says which actor it runs for.
    fn step(self, method: &str) -> Option<(&'static str, &'static str)> {
        Some(match (self, method) {
            (Self::KameoActor, "on_start") => ("Kameo", "Start"),
            (Self::KameoActor, "on_stop") => ("Kameo", "Stop"),
            (Self::KameoActor, "on_panic" | "on_link_died") => ("Kameo", "Other"),
            (Self::KameoMessage, "handle") => ("Kameo", "Handle"),
            (Self::RactorActor, "pre_start") => ("Ractor", "Start"),
            (Self::RactorActor, "post_stop") => ("Ractor", "Stop"),
            (Self::RactorActor, "handle") => ("Ractor", "Handle"),
            (Self::RactorActor, "post_start" | "handle_supervisor_evt") => ("Ractor", "Other"),
            (Self::ActixActor, "started") => ("Actix", "Start"),
            (Self::ActixActor, "stopped") => ("Actix", "Stop"),
            (Self::ActixHandler, "handle") => ("Actix", "Handle"),
            (Self::ActixActor, "stopping")
            | (Self::ActixOther, "handle" | "started" | "finished") => ("Actix", "Other"),
            _ => return None,
        })
    }

    pub fn weave(self, mut block: Container, core: &CratePath, error: bool) -> Result<TokenStream> {
        let header = &block.header;
        let header: ItemImpl = syn::parse2(quote!(#header {}))?;
        let support = quote!(#core::weave::foreign);
        if IS_WOVEN {
            self.weave_methods(&mut block, core, error);
            self.complete(&mut block, &header, core);
        }
        // Checked with monitoring off too, so that turning it on breaks no build.
        let (parameters, _, bounds) = header.generics.split_for_impl();
        let own_type = &header.self_ty;
        let mark = (self == Self::ActixActor)
            .then(|| quote!(impl #parameters #support::WovenActor for #own_type #bounds {}));
        if matches!(self, Self::ActixHandler | Self::ActixOther)
            && let Some(function) = methods(&mut block).next()
        {
            let body = function.block();
            function.statements = quote!(#support::require_woven::<Self>(); #body);
        }
        Ok(quote!(#block #mark))
    }

    fn weave_methods(self, block: &mut Container, core: &CratePath, error: bool) {
        for function in methods(block) {
            let Some((framework, step)) = self.step(&function.name()) else {
                continue;
            };
            let phase = [("Start", "Activate"), ("Stop", "End")]
                .into_iter()
                .find(|it| it.0 == step);
            if let Some((_, kind)) = phase.filter(|_| cfg!(feature = "monitor-lifecycle")) {
                Activity {
                    kind,
                    arguments: Vec::new(),
                    result: false,
                    error,
                    may_desugar: false,
                }
                .weave(function, core);
            }
            function.attributes.push(hook(core, framework, step));
        }
    }

    /// Adds the methods that the user left to their defaults, and that we need called.
    fn complete(self, block: &mut Container, header: &ItemImpl, core: &CratePath) {
        let mut wanted = Vec::new();
        if self == Self::ActixActor {
            for (name, step) in [("started", "Start"), ("stopped", "Stop")] {
                let (method, hook) = (format_ident!("{name}"), hook(core, "Actix", step));
                wanted.push((
                    name,
                    quote!(#hook fn #method(&mut self, _: &mut Self::Context) {}),
                ));
            }
        } else if let (Self::KameoMessage, Some(message)) = (self, trait_argument(header)) {
            let name = quote!(#core::weave::foreign::announce_handler::<#message>());
            wanted.push((
                "name",
                quote!(fn name() -> &'static ::core::primitive::str { #name }),
            ));
        }
        wanted.retain(|(name, _)| !has_method(block, name));
        let skip =
            has_attribute(&block.attributes, "action").then(|| quote!(#[#core::action(skip)]));
        let methods = wanted
            .iter()
            .map(|(_, method)| Item::Other(quote!(#skip #method)));
        block.items.extend(methods);
    }
}

fn hook(core: &CratePath, framework: &str, step: &str) -> syn::Attribute {
    let (framework, step) = (format_ident!("{framework}"), format_ident!("{step}"));
    parse_quote!(#[#core::__private::actor_method(#framework, #step, crate = #core)])
}

/// The attribute that [`hook`] writes.
pub fn expand_method(arguments: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let parse = |input: ParseStream<'_>| {
        let (framework, _): (Ident, Token![,]) = (input.parse()?, input.parse()?);
        let (step, _): (Ident, Token![,]) = (input.parse()?, input.parse()?);
        Ok((Hook { framework, step }, input.parse()?))
    };
    let (hook, rest) = parse.parse2(arguments)?;
    let mut core = CratePath::CORE;
    core.parse_among(rest, "nothing", |_, _| Ok(false))?;
    let Item::Function(mut function) = Item::whole(tokens) else {
        return Err(Error::new(Span::call_site(), "expected a method"));
    };
    hook.weave(&mut function, &core);
    Ok(function.into_token_stream())
}

fn methods(block: &mut Container) -> impl Iterator<Item = &mut Function> {
    block.items.iter_mut().filter_map(|item| match item {
        Item::Function(function) => Some(&mut **function),
        _ => None,
    })
}

fn has_method(block: &Container, name: &str) -> bool {
    let is_it = |item: &Item| matches!(item, Item::Function(function) if function.name() == name);
    block.items.iter().any(is_it)
}

fn has_type(block: &Container, name: &str) -> bool {
    block.items.iter().any(|item| {
        let Item::Other(tokens) = item else {
            return false;
        };
        let mut words = tokens.clone().into_iter().filter_map(|tree| match tree {
            TokenTree::Ident(word) => Some(word),
            _ => None,
        });
        words.next().is_some_and(|it| it == "type") && words.next().is_some_and(|it| it == name)
    })
}

/// `M`, of `impl Message<M> for A`.
fn trait_argument(header: &ItemImpl) -> Option<&GenericArgument> {
    match &header.trait_.as_ref()?.0.segments.last()?.arguments {
        PathArguments::AngleBracketed(arguments) => arguments.args.first(),
        _ => None,
    }
}
