//! `#[agent]`: the phases of an agent's life.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Error, Result, parse_quote};

use crate::actor::Trait;
use crate::arguments::CratePath;
use crate::expand::{self, Activity};
use crate::item::{ContainerKind, Function, Item, has_attribute};

/// The variant of `Kind` for a method that is a phase.
pub fn phase_of(function: &Function) -> Option<&'static str> {
    let name = function.name();
    ["Activate", "Live", "End"]
        .into_iter()
        .find(|kind| kind.to_lowercase() == name)
}

pub fn expand(arguments: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let (mut core, mut error) = (CratePath::CORE, false);
    core.parse_among(arguments, "`error`", |name, _| {
        error |= name == "error";
        Ok(name == "error")
    })?;
    let mut block = match Item::whole(tokens) {
        Item::Container(block) if matches!(block.kind, ContainerKind::Impl { .. }) => block,
        Item::Function(mut function) if function.signature.asyncness.is_some() => {
            if expand::IS_WOVEN {
                expand::weave_task(&mut function, &core);
            }
            return Ok(function.into_token_stream());
        }
        _ => {
            let message = "`#[agent]` goes on an `impl`, such as `impl Agent for Broker`, or on an `async fn`";
            return Err(Error::new(Span::call_site(), message));
        }
    };
    let is_phase = |item: &Item| matches!(item, Item::Function(it) if phase_of(it).is_some());
    if let Some(of_actor) = Trait::of(&block).filter(|_| !block.items.iter().any(is_phase)) {
        return of_actor.weave(block, &core, error);
    }
    // An agent may leave all its phases to the trait's defaults.
    let mut is_agent =
        matches!(&block.kind, ContainerKind::Impl { of_trait: Some(name) } if name == "Agent");
    let has_actions = has_attribute(&block.attributes, "action");
    for item in &mut block.items {
        let Item::Function(function) = item else {
            continue;
        };
        let Some(kind) = phase_of(function) else {
            continue;
        };
        expand::refuse_const(function)?;
        is_agent = true;
        if has_actions {
            function
                .attributes
                .push(parse_quote!(#[#core::action(skip)]));
        }
        if cfg!(feature = "monitor-lifecycle") {
            Activity {
                kind,
                arguments: Vec::new(),
                result: false,
                error,
                may_desugar: false,
            }
            .weave(function, &core);
        }
    }
    if !is_agent {
        let message = "this `impl` has no method `activate`, `live` or `end`; for other methods, use `#[action]`";
        return Err(Error::new(Span::call_site(), message));
    }
    Ok(block.into_token_stream())
}
