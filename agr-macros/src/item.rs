//! The items that attributes sit on. Bodies stay raw tokens, so half-typed code passes through.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt, quote};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Block, ItemImpl, Result, Signature, Token, Type, Visibility, braced, token};

pub enum Item {
    Function(Box<Function>),
    Container(Container),
    /// Anything else, or a piece of it.
    Other(TokenStream),
}

/// A function with a body.
pub struct Function {
    pub attributes: Vec<Attribute>,
    visibility: Visibility,
    pub signature: Signature,
    /// The body as it was written.
    written: Group,
    inner_attributes: Vec<Attribute>,
    pub statements: TokenStream,
}

/// An `impl`, a `trait` or an inline `mod`.
pub struct Container {
    pub attributes: Vec<Attribute>,
    pub header: TokenStream,
    pub kind: ContainerKind,
    /// The name of the type, trait or module, without its path or generics.
    pub name: String,
    braces: Span,
    inner_attributes: Vec<Attribute>,
    pub items: Vec<Item>,
}

pub enum ContainerKind {
    Impl { of_trait: Option<Ident> },
    Trait,
    Module,
}

impl Item {
    /// Parses all that an attribute is given.
    pub fn whole(tokens: TokenStream) -> Self {
        syn::parse2(tokens.clone()).unwrap_or(Self::Other(tokens))
    }

    /// Whether no attribute on it or, if it is a container, on the containers within, may be a macro.
    pub fn has_only_inert_attributes(&self) -> bool {
        match self {
            Self::Container(container) => {
                are_inert(&container.attributes)
                    && container.items.iter().all(Self::has_only_inert_attributes)
            }
            _ => true,
        }
    }
}

impl Parse for Item {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if let Some(function) = attempt(input) {
            return Ok(Self::Function(function));
        }
        if let Some(container) = attempt(input) {
            return Ok(Self::Container(container));
        }
        // Every item ends in `;` or braces. Cutting one short at earlier braces does no harm.
        let mut tokens = TokenStream::new();
        loop {
            let is_last = input.peek(Token![;]) || input.peek(token::Brace);
            let tree = input.parse::<TokenTree>()?;
            let is_fragment =
                matches!(&tree, TokenTree::Group(group) if group.delimiter() == Delimiter::None);
            tokens.append(tree);
            if is_last || is_fragment || input.is_empty() {
                return Ok(Self::Other(tokens));
            }
        }
    }
}

fn attempt<T: Parse>(input: ParseStream<'_>) -> Option<T> {
    let fork = input.fork();
    let parsed = fork.parse().ok()?;
    input.advance_to(&fork);
    Some(parsed)
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (attributes, visibility, signature) = (
            input.call(Attribute::parse_outer)?,
            input.parse()?,
            input.parse()?,
        );
        let written = input.fork().step(|cursor| {
            // Through a macro's invisible group, if there is one.
            let mut at = *cursor;
            while let Some((inside, ..)) = at.group(Delimiter::None) {
                at = inside;
            }
            match at.token_tree() {
                Some((TokenTree::Group(group), _)) => Ok((group, *cursor)),
                _ => Err(cursor.error("not a body")),
            }
        })?;
        let body;
        braced!(body in input);
        Ok(Self {
            attributes,
            visibility,
            signature,
            written,
            inner_attributes: body.call(Attribute::parse_inner)?,
            statements: body.parse()?,
        })
    }
}

impl Parse for Container {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let ahead = input.fork();
        ahead.parse::<Visibility>()?;
        ahead.parse::<Option<Token![unsafe]>>()?;
        let keyword = ahead.call(Ident::parse_any)?.to_string();
        if !["impl", "trait", "mod"].contains(&keyword.as_str()) {
            return Err(input.error("not a container"));
        }
        let header = input.call(header)?;
        let (kind, name) = match keyword.as_str() {
            "impl" => {
                let block: ItemImpl = syn::parse2(quote!(#header {}))?;
                let of_trait = block
                    .trait_
                    .and_then(|(path, _)| Some(path.segments.last()?.ident.clone()));
                (ContainerKind::Impl { of_trait }, type_name(&block.self_ty))
            }
            "trait" => (
                ContainerKind::Trait,
                ahead.parse::<Ident>()?.unraw().to_string(),
            ),
            _ => (
                ContainerKind::Module,
                ahead.parse::<Ident>()?.unraw().to_string(),
            ),
        };
        let body;
        let braces = braced!(body in input).span.join();
        let inner_attributes = body.call(Attribute::parse_inner)?;
        let mut items = Vec::new();
        while !body.is_empty() {
            items.push(body.parse()?);
        }
        Ok(Self {
            attributes,
            header,
            kind,
            name,
            braces,
            inner_attributes,
            items,
        })
    }
}

/// The tokens before a container's body. Braces within `<..>` are a const argument.
fn header(input: ParseStream<'_>) -> Result<TokenStream> {
    let (mut tokens, mut depth) = (TokenStream::new(), 0);
    while depth > 0 || !(input.peek(token::Brace) || input.peek(Token![;])) {
        if let Some(arrow) = input.parse::<Option<Token![->]>>()? {
            arrow.to_tokens(&mut tokens);
        }
        let tree = input.parse()?;
        if let TokenTree::Punct(mark) = &tree {
            depth += i32::from(mark.as_char() == '<') - i32::from(mark.as_char() == '>');
        }
        tokens.append(tree);
    }
    Ok(tokens)
}

pub fn type_name(of: &Type) -> String {
    match bare(of) {
        Type::Reference(reference) => type_name(&reference.elem),
        Type::Path(path) if let Some(last) = path.path.segments.last() => {
            last.ident.unraw().to_string()
        }
        other => other.to_token_stream().to_string(),
    }
}

/// A type without the parentheses, or a macro's invisible group, around it.
pub fn bare(of: &Type) -> &Type {
    match of {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(parenthesized) => bare(&parenthesized.elem),
        other => other,
    }
}

/// Whether all are known to leave their item as it is, and to mean the same on any kind of function.
pub fn are_inert(attributes: &[Attribute]) -> bool {
    let inert = [
        "doc",
        "cfg",
        "inline",
        "cold",
        "allow",
        "warn",
        "deny",
        "forbid",
        "deprecated",
    ];
    (attributes.iter()).all(|attribute| inert.iter().any(|name| attribute.path().is_ident(name)))
}

/// Whether one of `attributes` is `name`, under whatever path.
pub fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    let is_named = |attribute: &Attribute| {
        attribute
            .path()
            .segments
            .last()
            .is_some_and(|last| last.ident == name)
    };
    attributes.iter().any(is_named)
}

impl Function {
    pub fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    /// The statements as a block to nest in a new body. Its braces keep the user's edition.
    pub fn block(&self) -> TokenStream {
        let statements = &self.statements;
        if Block::parse_within.parse2(statements.clone()).is_err() {
            // Untouched, it gives the compiler the same syntax error again, which is then shown once.
            return self.written.to_token_stream();
        }
        // The item keeps `unused_braces` quiet, where a statement would wake `items_after_statements`.
        in_braces(self.written.span(), quote!(const _: () = (); #statements))
    }
}

fn in_braces(span: Span, tokens: TokenStream) -> TokenStream {
    let mut group = Group::new(Delimiter::Brace, tokens);
    group.set_span(span);
    group.into_token_stream()
}

impl ToTokens for Item {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Function(function) => function.to_tokens(tokens),
            Self::Container(container) => container.to_tokens(tokens),
            Self::Other(other) => other.to_tokens(tokens),
        }
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attributes,
            visibility,
            signature,
            written,
            inner_attributes,
            statements,
        } = self;
        let body = in_braces(written.span(), quote!(#(#inner_attributes)* #statements));
        tokens.extend(quote!(#(#attributes)* #visibility #signature #body));
    }
}

impl ToTokens for Container {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attributes,
            header,
            braces,
            inner_attributes,
            items,
            ..
        } = self;
        let body = in_braces(*braces, quote!(#(#inner_attributes)* #(#items)*));
        tokens.extend(quote!(#(#attributes)* #header #body));
    }
}
