//! `#[pointcut]`: the kind of a primitive, and either a name for its join point or its fields.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Result, Token};

use crate::arguments::{CratePath, combined};
use crate::expand::{self, Primitive, parameters};
use crate::item::{Function, Item};

/// The kinds of primitive, by family, and whether that family is woven.
const KINDS: [(&[&str], bool); 4] = [
    (
        &["launch", "kill", "restart", "exit", "started", "shutdown"],
        cfg!(feature = "monitor-lifecycle"),
    ),
    (
        &[
            "send", "request", "receive", "give_up", "refuse", "discard", "contact",
        ],
        cfg!(feature = "monitor-messaging"),
    ),
    (
        &[
            "create_group",
            "request_role",
            "leave_role",
            "leave_group",
            "retire",
            "destroy_role",
            "destroy_group",
            "destroy_community",
            "query",
        ],
        cfg!(feature = "monitor-organization"),
    ),
    (&["event", "publish"], cfg!(feature = "monitor-actions")),
];

/// The families of [`KINDS`], in its order.
const FAMILIES: [&str; 4] = ["lifecycle", "messaging", "organization", "actions"];

/// Kinds that begin and finish. Only a body that commits its own records can give both.
const LASTING_KINDS: [&str; 4] = ["activate", "live", "end", "action"];

const FIELDS: [&str; 17] = [
    "agent",
    "peer",
    "message",
    "conversation",
    "answers",
    "cause",
    "label",
    "community",
    "group",
    "role",
    "peer_role",
    "via",
    "origin",
    "timeout_ms",
    "text",
    "kernel",
    "outcome",
];

pub fn expand(arguments: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let (kind, point, rest) = head.parse2(arguments)?;
    let Item::Function(mut function) = Item::whole(tokens) else {
        return Err(Error::new(
            Span::call_site(),
            "`#[pointcut]` goes on a function with a body",
        ));
    };
    let mut core = CratePath::CORE;
    let Some(point) = point else {
        let is_woven = is_woven(&kind)?;
        expand::refuse_const(&function)?;
        let primitive = primitive(&kind, rest, &function, &mut core)?;
        if is_woven {
            primitive.weave(&mut function, &core);
        } else {
            primitive.check_only(&mut function, &core);
        }
        return Ok(function.into_token_stream());
    };
    let checked = validate_explicit(&kind, rest, &function, &mut core);
    // The body uses the name, so it is bound even after an error.
    let kind = if checked.is_ok() {
        variant(&kind)
    } else {
        format_ident!("Query")
    };
    function.signature.constness = None;
    expand::bind_join_point(&mut function, &core, &kind, &point);
    let error = checked.err().map(Error::into_compile_error);
    Ok(quote!(#error #function))
}

/// Parses `kind` or `kind as point`, and leaves the rest.
fn head(input: ParseStream<'_>) -> Result<(Ident, Option<Ident>, TokenStream)> {
    let advice = "expected a kind first, as in `#[pointcut(send, peer = to)]` or `#[pointcut(send as point)]`";
    let advise = |error: Error| Error::new(error.span(), advice);
    let kind = input.parse().map_err(advise)?;
    let point = input
        .parse::<Option<Token![as]>>()?
        .map(|_| input.parse())
        .transpose()
        .map_err(advise)?;
    if !input.is_empty() {
        input.parse::<Token![,]>().map_err(advise)?;
    }
    Ok((kind, point, input.parse()?))
}

fn is_woven(kind: &Ident) -> Result<bool> {
    let name = kind.to_string();
    if let Some((_, is_woven)) = KINDS
        .iter()
        .find(|(kinds, _)| kinds.contains(&name.as_str()))
    {
        return Ok(*is_woven);
    }
    let message = if LASTING_KINDS.contains(&name.as_str()) {
        format!(
            "`{name}` is not a primitive; use `#[agent]` for phases and `#[action]` for actions"
        )
    } else {
        let kinds = KINDS.map(|(kinds, _)| kinds.join(", ")).join(", ");
        format!("unknown kind `{name}`; expected one of {kinds}")
    };
    Err(Error::new(kind.span(), message))
}

/// Every kind of record, with its family.
pub fn kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
    let primitives = KINDS.iter().zip(FAMILIES);
    let primitives =
        primitives.flat_map(|((kinds, _), family)| kinds.iter().map(move |&kind| (kind, family)));
    primitives.chain(LASTING_KINDS.map(|kind| {
        (
            kind,
            if kind == "action" {
                "actions"
            } else {
                "lifecycle"
            },
        )
    }))
}

/// Whether the family of this variant of `Kind` is woven.
pub fn is_variant_woven(wanted: &Ident) -> bool {
    let family = kinds().find(|(kind, _)| variant(&format_ident!("{kind}")) == *wanted);
    let mut families = KINDS.iter().zip(FAMILIES);
    families.any(|((_, is_woven), name)| *is_woven && family.is_some_and(|(_, its)| its == name))
}

/// `give_up` as `GiveUp`.
pub fn variant(kind: &Ident) -> Ident {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    format_ident!(
        "{}",
        kind.to_string()
            .split('_')
            .map(capitalised)
            .collect::<String>()
    )
}

fn validate_explicit(
    kind: &Ident,
    rest: TokenStream,
    function: &Function,
    core: &mut CratePath,
) -> Result<()> {
    if !LASTING_KINDS.iter().any(|lasting| kind == lasting) {
        is_woven(kind)?;
    }
    core.parse_among(rest, "nothing", |name, meta| {
        let message = format!(
            "with `as`, fields go in the body's `commit!`; move `{name}` there, or remove `as`"
        );
        Err(Error::new_spanned(&meta.path, message))
    })?;
    expand::refuse_const(function)
}

fn primitive(
    kind: &Ident,
    fields: TokenStream,
    function: &Function,
    core: &mut CratePath,
) -> Result<Primitive> {
    let mut primitive = Primitive {
        kind: variant(kind),
        before: Vec::new(),
        after: Vec::new(),
        result: None,
    };
    let is_shadowed = parameters::names(&function.signature)
        .iter()
        .any(|name| name == "result");
    let mut errors = Vec::new();
    core.parse_among(fields, &format!("a field ({})", FIELDS.join(", ")), |name, meta| {
        let Some(field) = meta.path.get_ident().filter(|_| FIELDS.contains(&name)) else {
            return Ok(false);
        };
        // `role` alone is short for `role = role`.
        let value: Expr = if meta.input.peek(Token![=]) { meta.value()?.parse()? } else { syn::parse_quote!(#field) };
        let result = parameters::mention(value.to_token_stream(), "result").filter(|_| !is_shadowed);
        if let Some(result) = &result && name != "outcome" && (kind == "send" || kind == "request") {
            let message = format!("a `{kind}` is recorded before the body runs, so only `outcome` may use `result`; for more, write `{kind} as point` and `commit!`");
            errors.push(Error::new(result.span(), message));
        }
        let stage = if result.is_some() || name == "outcome" { &mut primitive.after } else { &mut primitive.before };
        stage.push((field.clone(), value));
        primitive.result = primitive.result.take().or(result);
        Ok(true)
    })?;
    combined(errors).map(|()| primitive)
}
