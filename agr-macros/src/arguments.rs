//! What the arguments of all the attributes have in common.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Error, LitStr, Path, Result, Token};

/// Where a crate that expansions name is, as seen from the user's.
pub struct CratePath {
    package: &'static str,
    given: Option<Path>,
}

impl CratePath {
    pub const CORE: Self = Self {
        package: "agr-core",
        given: None,
    };
    pub const MONITOR: Self = Self {
        package: "agr-monitor",
        given: None,
    };
    pub const TOKIO: Self = Self {
        package: "tokio",
        given: None,
    };

    /// Parses `name`, `name(..)` and `name = ..` separated by commas. It takes `crate = path` itself
    /// and hands the others to `take`, which says whether it knows the name. `known` lists those.
    pub fn parse_among(
        &mut self,
        arguments: TokenStream,
        known: &str,
        mut take: impl FnMut(&str, &ParseNestedMeta<'_>) -> Result<bool>,
    ) -> Result<()> {
        let mut seen = Vec::new();
        let parser = syn::meta::parser(|meta| {
            let name = meta.path.to_token_stream().to_string();
            let refuse = |message| Err(Error::new_spanned(&meta.path, message));
            if seen.contains(&name) {
                return refuse(format!("`{name}` is given twice; keep one"));
            }
            if name == "crate" {
                let value = meta.value()?;
                self.given = Some(match value.parse::<Option<LitStr>>()? {
                    Some(quoted) => quoted.parse_with(Path::parse_mod_style)?,
                    None => value.call(Path::parse_mod_style)?,
                });
            } else if !take(&name, &meta)? {
                return refuse(format!(
                    "unknown argument `{name}`; expected {known} or `crate = path`"
                ));
            }
            if !meta.input.is_empty() && !meta.input.peek(Token![,]) {
                return Err(meta
                    .input
                    .error(format!("`{name}` takes nothing more; expected `,`")));
            }
            seen.push(name);
            Ok(())
        });
        parser.parse2(arguments)
    }
}

impl ToTokens for CratePath {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if let Some(path) = &self.given {
            return path.to_tokens(tokens);
        }
        let name = match crate_name(self.package) {
            Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
            // Our own crates know themselves by name, as their doctests do.
            Ok(FoundCrate::Itself) | Err(_) => format_ident!("{}", self.package.replace('-', "_")),
        };
        tokens.extend(quote!(::#name));
    }
}

/// All of `errors` as one, if there are any.
pub fn combined(errors: impl IntoIterator<Item = Error>) -> Result<()> {
    let all = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    });
    all.map_or(Ok(()), Err)
}
