//! Pointcut expressions: `kind(send, request) and not (role("guest") or name("try_*"))`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, LitStr, Result, Token, parenthesized, token};

use crate::arguments::CratePath;
use crate::pointcut::{kinds, variant};

/// The most parentheses and `not`s around any term.
const NESTING_LIMIT: usize = 32;
const TERMS: [&str; 8] = [
    "kind",
    "name",
    "module",
    "agent",
    "group",
    "role",
    "peer_role",
    "label",
];
const FAMILIES: [&str; 3] = ["lifecycle", "messaging", "organization"];

pub enum Expression {
    /// A kind, or a family of them.
    Kind(Ident),
    /// Any other term, with one pattern.
    Pattern(Ident, LitStr),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
}

pub fn is_term(name: &str) -> bool {
    TERMS.contains(&name)
}

impl Expression {
    /// Parses up to the end, or past the comma that follows it.
    pub fn whole(input: ParseStream<'_>) -> Result<Self> {
        let start = input.span();
        let expression = Self::or(input, 0)?;
        if input.parse::<Option<Token![,]>>()?.is_none() {
            expect_end(input)?;
        }
        if kinds().all(|(kind, family)| expression.takes(kind, family) == Some(false)) {
            let message = "this pointcut can match nothing, since a join point has one kind; for several, write `kind(send, receive)`";
            return Err(Error::new(start, message));
        }
        Ok(expression)
    }

    fn or(input: ParseStream<'_>, depth: usize) -> Result<Self> {
        let mut parts = vec![Self::and(input, depth)?];
        while take_word(input, "or") || input.parse::<Option<Token![||]>>()?.is_some() {
            parts.push(Self::and(input, depth)?);
        }
        Ok(joined(parts, Self::Or))
    }

    fn and(input: ParseStream<'_>, depth: usize) -> Result<Self> {
        let mut parts = vec![Self::operand(input, depth)?];
        while take_word(input, "and") || input.parse::<Option<Token![&&]>>()?.is_some() {
            parts.push(Self::operand(input, depth)?);
        }
        Ok(joined(parts, Self::And))
    }

    fn operand(input: ParseStream<'_>, depth: usize) -> Result<Self> {
        if depth > NESTING_LIMIT {
            return Err(input.error(format!(
                "a pointcut nests {NESTING_LIMIT} deep at most; flatten it, or split the aspect"
            )));
        }
        if take_word(input, "not") || input.parse::<Option<Token![!]>>()?.is_some() {
            return Ok(Self::Not(Box::new(Self::operand(input, depth + 1)?)));
        }
        if input.peek(token::Paren) {
            let inside;
            parenthesized!(inside in input);
            let expression = Self::or(&inside, depth + 1)?;
            return expect_end(&inside).map(|()| expression);
        }
        if input.peek(LitStr) {
            return Err(input.error(
                "a pointcut is not quoted; write it as in `kind(send) and name(\"get_*\")`",
            ));
        }
        if !input.peek(Ident::peek_any) {
            return Err(input.error("expected a term, such as `kind(send)` or `name(\"get_*\")`"));
        }
        Self::term(&input.call(Ident::parse_any)?, input)
    }

    fn term(term: &Ident, input: ParseStream<'_>) -> Result<Self> {
        let name = term.to_string();
        if !is_term(&name) {
            return Err(match kind_words().any(|kind| kind == name) {
                true => Error::new(
                    term.span(),
                    format!("`{name}` is a kind; write `kind({name})`"),
                ),
                false => unknown("term", term, &TERMS),
            });
        }
        let example = if name == "kind" { "send" } else { "\"text*\"" };
        let advise = |span: Span| Error::new(span, format!("write it as in `{name}({example})`"));
        if !input.peek(token::Paren) {
            return Err(advise(term.span()));
        }
        let inside;
        parenthesized!(inside in input);
        let mut choices = Vec::new();
        while !inside.is_empty() {
            let wrong = advise(inside.span());
            choices.push(match name.as_str() {
                "kind" => kind(inside.call(Ident::parse_any).map_err(|_| wrong)?)?,
                _ => pattern(term, inside.parse().map_err(|_| wrong)?)?,
            });
            if !inside.is_empty() {
                inside.parse::<Token![,]>()?;
            }
        }
        match choices.is_empty() {
            true => Err(advise(term.span())),
            false => Ok(joined(choices, Self::Or)),
        }
    }

    /// What the kind alone settles.
    fn takes(&self, kind: &str, family: &str) -> Option<bool> {
        match self {
            Self::Kind(wanted) => Some(wanted == kind || wanted == family),
            Self::Pattern(..) => None,
            Self::Not(inner) => inner.takes(kind, family).map(|takes| !takes),
            Self::And(parts) | Self::Or(parts) => {
                let decisive = matches!(self, Self::Or(_));
                let answers: Vec<_> = parts.iter().map(|part| part.takes(kind, family)).collect();
                match answers.contains(&Some(decisive)) {
                    true => Some(decisive),
                    false => (!answers.contains(&None)).then_some(!decisive),
                }
            }
        }
    }

    /// A constant of agr-core's `Pointcut`.
    pub fn compile(&self, core: &CratePath) -> TokenStream {
        let all = |parts: &[Self]| {
            let parts = parts.iter().map(|part| part.compile(core));
            quote!(&[#(#parts),*])
        };
        let (name, value) = match self {
            Self::Kind(kind) => {
                let is_family = FAMILIES.iter().any(|family| kind == family);
                let of = format_ident!("{}", if is_family { "Family" } else { "Kind" });
                let kind = variant(kind);
                (of.clone(), quote!(#core::#of::#kind))
            }
            Self::Pattern(term, pattern) => (variant(term), quote!(#pattern)),
            Self::Not(inner) => {
                let inner = inner.compile(core);
                (format_ident!("Not"), quote!(&#inner))
            }
            Self::And(parts) => (format_ident!("And"), all(parts)),
            Self::Or(parts) => (format_ident!("Or"), all(parts)),
        };
        quote!(#core::aspect::Pointcut::#name(#value))
    }
}

fn joined(mut parts: Vec<Expression>, join: fn(Vec<Expression>) -> Expression) -> Expression {
    match parts.len() {
        1 => parts.remove(0),
        _ => join(parts),
    }
}

fn take_word(input: ParseStream<'_>, word: &str) -> bool {
    let is_next = input.cursor().ident().is_some_and(|(next, _)| next == word);
    is_next && input.parse::<Ident>().is_ok()
}

fn expect_end(input: ParseStream<'_>) -> Result<()> {
    match input.is_empty() {
        true => Ok(()),
        false => Err(input.error("expected `and` or `or` between terms")),
    }
}

fn kind_words() -> impl Iterator<Item = &'static str> {
    kinds().map(|(kind, _)| kind).chain(FAMILIES)
}

fn kind(word: Ident) -> Result<Expression> {
    match kind_words().any(|kind| word == kind) {
        true => Ok(Expression::Kind(word)),
        false => Err(unknown("kind", &word, &kind_words().collect::<Vec<_>>())),
    }
}

fn pattern(term: &Ident, pattern: LitStr) -> Result<Expression> {
    let text = pattern.value();
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_*".contains(letter);
    let is_path = (text.split("::")).all(|part| !part.is_empty() && part.chars().all(is_in_name));
    let message = if text.is_empty() {
        "an empty pattern matches nothing; \"*\" matches any name"
    } else if (term == "name" || term == "module") && !is_path {
        "this matches no path; patterns look like \"get_*\" or \"shop::Till::*\", and only `*` is special"
    } else if term == "module"
        && ["crate", "self", "super"]
            .iter()
            .any(|word| text.split("::").next() == Some(word))
    {
        "a module's path starts with its crate's own name, as in \"shop::sales\" or \"*::sales\""
    } else {
        return Ok(Expression::Pattern(term.clone(), pattern));
    };
    Err(Error::new(pattern.span(), message))
}

fn unknown(what: &str, word: &Ident, known: &[&str]) -> Error {
    let typed = word.to_string().to_lowercase();
    let distance = |it: &&&str| strsim::damerau_levenshtein(it, &typed);
    let nearest = known
        .iter()
        .min_by_key(distance)
        .filter(|it| distance(it) <= typed.len().div_ceil(3));
    let advice = match nearest.or_else(|| known.iter().find(|it| typed.starts_with(**it))) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("expected one of {}", known.join(", ")),
    };
    Error::new(word.span(), format!("unknown {what} `{word}`; {advice}"))
}
