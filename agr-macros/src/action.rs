//! `#[action]`: which functions it covers, and what it shows of them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Result, Token, parenthesized, token};

use crate::agent::phase_of;
use crate::arguments::{CratePath, combined};
use crate::expand::{self, Activity, parameters};
use crate::item::{Container, Function, Item, has_attribute};
use crate::pattern;

#[derive(Default)]
struct Options {
    skip: bool,
    all_arguments: bool,
    arguments: Vec<Ident>,
    result: bool,
    error: bool,
    include: Vec<LitStr>,
    exclude: Vec<LitStr>,
}

/// A function that the attribute reaches, and its path below the attribute's item.
type Candidate<'a> = (String, &'a mut Function);

pub fn expand(arguments: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let mut core = CratePath::CORE;
    let options = Options::parse(arguments, &mut core)?;
    if options.skip {
        return Ok(tokens);
    }
    let mut item = Item::whole(tokens.clone());
    let is_last_macro = item.has_only_inert_attributes();
    let mut candidates = Vec::new();
    match &mut item {
        Item::Function(function) => {
            expand::refuse_const(function)?;
            if let Some(pattern) = options.patterns().next() {
                let message = "patterns choose among the functions of an `impl`, a `trait` or a `mod`; remove this one";
                return Err(Error::new(pattern.span(), message));
            }
            candidates.push((function.name(), &mut **function));
        }
        Item::Container(container) => collect(container, "", &mut candidates),
        Item::Other(_) => {
            let message = "`#[action]` goes on a function with a body, an `impl`, a `trait` or an inline `mod`";
            return Err(Error::new(Span::call_site(), message));
        }
    }
    options.validate(&candidates)?;
    if !cfg!(feature = "monitor-actions") {
        return Ok(tokens);
    }
    for (path, function) in candidates {
        if options.covers(&path) {
            let activity = Activity {
                kind: "Action",
                arguments: options.shown_arguments(function),
                result: options.result,
                error: options.error,
                may_desugar: is_last_macro && expand::is_plain_async(function),
            };
            activity.weave(function, &core);
        }
    }
    Ok(item.into_token_stream())
}

/// Finds the functions below `container`, but for those that cannot be woven or have their own attribute.
fn collect<'a>(container: &'a mut Container, outer: &str, found: &mut Vec<Candidate<'a>>) {
    let prefix = format!("{outer}{}::", container.name);
    let is_agent = has_attribute(&container.attributes, "agent");
    for item in &mut container.items {
        match item {
            Item::Function(function) => {
                let is_left_out = function.signature.constness.is_some()
                    || (is_agent && phase_of(function).is_some())
                    // `#[unsafe(naked)]` allows nothing but assembly in the body.
                    || function.attributes.iter().any(|a| a.parse_args::<Ident>().is_ok_and(|word| word == "naked"))
                    || ["action", "pointcut"].iter().any(|own| has_attribute(&function.attributes, own));
                if !is_left_out {
                    found.push((format!("{prefix}{}", function.name()), function));
                }
            }
            Item::Container(inner) if !has_attribute(&inner.attributes, "action") => {
                collect(inner, &prefix, found)
            }
            _ => {}
        }
    }
}

impl Options {
    fn parse(arguments: TokenStream, core: &mut CratePath) -> Result<Self> {
        let mut options = Self::default();
        let known = "`args`, `args(..)`, `result`, `error`, `include(..)`, `exclude(..)`, `skip`";
        core.parse_among(arguments, known, |name, meta| {
            match name {
                "args" if meta.input.peek(token::Paren) => {
                    options.arguments = list(meta, Ident::parse_any)?
                }
                "args" => options.all_arguments = true,
                "result" => options.result = true,
                "error" => options.error = true,
                "include" => options.include = patterns(meta)?,
                "exclude" => options.exclude = patterns(meta)?,
                "skip" => options.skip = true,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        Ok(options)
    }

    /// A misspelt name must not quietly record too much, or too little.
    fn validate(&self, candidates: &[Candidate<'_>]) -> Result<()> {
        let names: Vec<_> = candidates
            .iter()
            .flat_map(|(_, function)| parameters::names(&function.signature))
            .collect();
        let arguments = self
            .arguments
            .iter()
            .filter(|name| !names.contains(name))
            .map(|name| {
                Error::new(
                    name.span(),
                    format!(
                        "there is no parameter `{name}`; name a parameter, or write `args` for all"
                    ),
                )
            });
        let is_idle = |pattern: &&LitStr| {
            !candidates
                .iter()
                .any(|(path, _)| pattern::matches(&pattern.value(), path))
        };
        let patterns = self.patterns().filter(is_idle).map(|pattern| {
            Error::new(
                pattern.span(),
                "this matches no function here; patterns look like \"get_*\" or \"Type::*\"",
            )
        });
        combined(arguments.chain(patterns))
    }

    fn patterns(&self) -> impl Iterator<Item = &LitStr> {
        self.include.iter().chain(&self.exclude)
    }

    fn covers(&self, path: &str) -> bool {
        let matches = |pattern: &LitStr| pattern::matches(&pattern.value(), path);
        (self.include.is_empty() || self.include.iter().any(matches))
            && !self.exclude.iter().any(matches)
    }

    fn shown_arguments(&self, function: &Function) -> Vec<Ident> {
        let mut names = parameters::names(&function.signature);
        names
            .retain(|name| self.arguments.contains(name) || (self.all_arguments && name != "self"));
        names
    }
}

fn patterns(meta: &ParseNestedMeta<'_>) -> Result<Vec<LitStr>> {
    let advice = "expected quoted patterns in parentheses, such as `(\"get_*\", \"Type::*\")`";
    list(meta, <LitStr as Parse>::parse).map_err(|error| Error::new(error.span(), advice))
}

fn list<T>(
    meta: &ParseNestedMeta<'_>,
    element: fn(ParseStream<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let inside;
    parenthesized!(inside in meta.input);
    Ok(inside
        .parse_terminated(element, Token![,])?
        .into_iter()
        .collect())
}
