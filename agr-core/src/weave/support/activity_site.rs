//! Where an action or a phase is written, and what records call it.

use std::sync::OnceLock;

use crate::{Kind, Name};

/// A function under `#[action]` or `#[agent]`.
pub struct ActivitySite {
    pub(super) kind: Kind,
    pub(super) file: Name,
    pub(super) line: u32,
    name: &'static str,
    /// The path of a type declared in the function. An attribute on a method cannot see its `impl`.
    inner_path: fn() -> &'static str,
    qualified: OnceLock<Name>,
}

impl ActivitySite {
    /// For a `static` in the function's body.
    pub const fn new(
        kind: Kind,
        name: &'static str,
        _module: &'static str,
        file: &'static str,
        line: u32,
        inner_path: fn() -> &'static str,
    ) -> Self {
        Self {
            kind,
            file: Name::new(file),
            line,
            name,
            inner_path,
            qualified: OnceLock::new(),
        }
    }

    /// `Type::method`, or the bare name of a free function.
    #[inline]
    pub(super) fn function(&self) -> &Name {
        self.qualified
            .get_or_init(|| match owner((self.inner_path)()) {
                Some(owner) => format!("{owner}::{}", self.name).into(),
                None => Name::new(self.name),
            })
    }
}

/// The type or trait of the function in `path`, with no module path or generics.
fn owner(path: &str) -> Option<String> {
    let function = path.rsplit_once("::")?.0.trim_end_matches("::{{closure}}");
    let parent = *split_outside_brackets(function.rsplit_once("::")?.0, "::").last()?;
    let Some(qualified) = parent
        .strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'))
    else {
        // Only its capital tells a type from a module, or from a function around this one.
        return parent
            .starts_with(char::is_uppercase)
            .then(|| short(parent));
    };
    // `<Type as Trait>`, `<impl Trait for Type>` or `<impl Type>`.
    let own_type = split_outside_brackets(qualified.trim_start_matches("impl "), " as ")[0];
    Some(short(split_outside_brackets(own_type, " for ").last()?))
}

/// `&shop::Cart<u8>` as `Cart`, and `[shop::Cart]` as `[Cart]`.
fn short(own_type: &str) -> String {
    let own_type = own_type.trim_start_matches('&').trim_start_matches("mut ");
    let plain = own_type
        .split_once('<')
        .filter(|_| own_type.ends_with('>'))
        .map_or(own_type, |(plain, _)| plain);
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (paths, last) = plain.rsplit_once("::").unwrap_or(("", plain));
    paths
        .split("::")
        .map(|piece| piece.trim_end_matches(is_in_name))
        .chain([last])
        .collect()
}

fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in text.char_indices() {
        match letter {
            '<' => depth += 1,
            '>' if !text[..at].ends_with('-') => depth -= 1,
            _ if depth == 0 && at >= start && text[at..].starts_with(separator) => {
                pieces.push(&text[start..at]);
                start = at + separator.len();
            }
            _ => {}
        }
    }
    pieces.push(&text[start..]);
    pieces
}
