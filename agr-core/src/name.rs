//! Names of communities, groups and roles.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;
use std::{cmp, fmt, ptr};

/// Any text, cheap to clone: a literal, or a shared string made at run time.
///
/// Clones point at the same bytes, and the bytes live as long as any clone. So whoever keeps a
/// clone can recognise the name again by its address and length alone.
#[derive(Clone)]
pub struct Name(Bytes);

#[derive(Clone)]
enum Bytes {
    Static(&'static str),
    Shared(Arc<str>),
}

impl Name {
    /// The role that a group's creator gets.
    pub const MANAGER: Self = Self::new("manager");
    /// The role under which an outsider writes to a manager. Nobody holds it.
    pub const CANDIDATE: Self = Self::new("candidate");

    /// A name that costs nothing to make or clone.
    #[inline]
    pub const fn new(text: &'static str) -> Self {
        Self(Bytes::Static(text))
    }

    /// A name from borrowed text.
    pub fn copied(text: &str) -> Self {
        Self(Bytes::Shared(text.into()))
    }

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        match &self.0 {
            Bytes::Static(text) => text,
            Bytes::Shared(text) => text,
        }
    }
}

impl From<&'static str> for Name {
    #[inline]
    fn from(text: &'static str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::copied(&text)
    }
}

impl From<&String> for Name {
    fn from(text: &String) -> Self {
        Self::copied(text)
    }
}

impl From<&Name> for Name {
    #[inline]
    fn from(name: &Name) -> Self {
        name.clone()
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq<str> for Name {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        ptr::eq(self.as_str(), other) || self.as_str() == other
    }
}

impl PartialEq<&str> for Name {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self == other.as_str()
    }
}

impl Eq for Name {}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.as_str().cmp(other)
    }
}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

/// The name of a group within its community. The group itself need not exist.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group {
    /// The community that holds it.
    pub community: Name,
    /// Its name there.
    pub name: Name,
}

impl Group {
    /// A group named by literals, fit for a `const`.
    pub const fn new(community: &'static str, name: &'static str) -> Self {
        Self {
            community: Name::new(community),
            name: Name::new(name),
        }
    }

    /// A group named at run time.
    pub fn named(community: impl Into<Name>, name: impl Into<Name>) -> Self {
        Self {
            community: community.into(),
            name: name.into(),
        }
    }

    /// A role in this group.
    #[inline]
    pub fn role(&self, name: impl Into<Name>) -> Role {
        Role {
            group: self.clone(),
            name: name.into(),
        }
    }

    /// The role of this group's manager.
    pub fn manager(&self) -> Role {
        self.role(Name::MANAGER)
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.community, self.name)
    }
}

/// The name of a role within its group. Nobody need hold it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Role {
    /// The group that holds it.
    pub group: Group,
    /// Its name there.
    pub name: Name,
}

impl Role {
    /// A role named by literals, fit for a `const`.
    pub const fn new(community: &'static str, group: &'static str, name: &'static str) -> Self {
        Self {
            group: Group::new(community, group),
            name: Name::new(name),
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.group, self.name)
    }
}
