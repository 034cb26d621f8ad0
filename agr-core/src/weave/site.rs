//! A woven function: where it is written, and what records call it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;
use std::{fmt, ptr};

use crate::aspect::Decision;
use crate::{Kind, Name};

/// A woven function. There is one for each in the source, however generic it is.
pub struct Site {
    pub(super) kind: Kind,
    pub(super) name: Name,
    module: &'static str,
    pub(super) file: Name,
    pub(super) line: u32,
    /// The path of a type declared in the function. An attribute on a method cannot see its `impl`.
    inner_path: fn() -> &'static str,
    qualified: OnceLock<Name>,
    id: OnceLock<u64>,
    pub(crate) advice: Decision,
}

/// A site's entry in the program's list of them.
pub struct Listed(pub &'static Site);

inventory::collect!(Listed);

impl Site {
    /// For a `static` in the function's body.
    #[doc(hidden)]
    pub const fn new(
        kind: Kind,
        name: &'static str,
        module: &'static str,
        file: &'static str,
        line: u32,
        inner_path: fn() -> &'static str,
    ) -> Self {
        Self {
            kind,
            name: Name::new(name),
            module,
            file: Name::new(file),
            line,
            inner_path,
            qualified: OnceLock::new(),
            id: OnceLock::new(),
            advice: Decision::new(),
        }
    }

    /// The kind that its attribute gives it. A primitive may also commit records of other kinds.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// `Type::method`, or the bare name of a free function.
    #[inline]
    pub fn function(&self) -> &Name {
        self.qualified
            .get_or_init(|| match owner((self.inner_path)()) {
                Some(owner) => format!("{owner}::{}", self.name).into(),
                None => self.name.clone(),
            })
    }

    /// The path of its module, from the crate's name on.
    pub fn module(&self) -> &'static str {
        self.module
    }

    /// Its source file: within the workspace, or else from its package's directory on.
    pub fn file(&self) -> &str {
        let own_crate = self.module.split(':').next().unwrap_or_default();
        within_package(&self.file, own_crate)
    }

    /// The line of its name.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The number by which spans and recordings know it: the same in each run of one build.
    pub fn id(&self) -> u64 {
        *self.id.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            ((self.inner_path)(), self.file(), self.line).hash(&mut hasher);
            // Small enough for any reader of JSON, and never zero.
            hasher.finish() >> 16 | 1 << 47
        })
    }
}

impl PartialEq for Site {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Site {}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}:{}", self.function(), self.file(), self.line)
    }
}

/// Cargo gives the files of a package outside the workspace in full, with the builder's home directory.
fn within_package<'a>(file: &'a str, own_crate: &str) -> &'a str {
    if !std::path::Path::new(file).has_root() {
        return file;
    }
    let starts = file.rmatch_indices(['/', '\\']).map(|(at, _)| at + 1);
    let tails: Vec<&str> = starts.map(|start| &file[start..]).collect();
    let first = |tail: &str| {
        tail.split(['/', '\\'])
            .next()
            .unwrap_or("")
            .replace('-', "_")
    };
    let above_src = tails.windows(2).filter(|pair| first(pair[0]) == "src");
    let mut packages = above_src.map(|pair| pair[1]);
    let named = packages
        .clone()
        .find(|tail| first(tail).starts_with(own_crate));
    // Generated code has no `src` above it.
    (named.or_else(|| packages.next()).or(tails.first().copied())).unwrap_or(file)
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

#[cfg(test)]
mod tests {
    use super::within_package;

    #[test]
    fn a_path_keeps_nothing_of_the_machine() {
        for (file, kept) in [
            ("shop/src/main.rs", "shop/src/main.rs"),
            (
                "/home/ann/.cargo/registry/src/index/my-shop-1.2.0/src/a/b.rs",
                "my-shop-1.2.0/src/a/b.rs",
            ),
            (
                "/home/ann/src/my_shop/src/src/lib.rs",
                "my_shop/src/src/lib.rs",
            ),
            ("/home/ann/src/store/src/lib.rs", "store/src/lib.rs"),
            ("/home/ann/target/debug/build/out/made.rs", "made.rs"),
        ] {
            assert_eq!(within_package(file, "my_shop"), kept);
        }
    }
}
