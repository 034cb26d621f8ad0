//! The `.agr` file: a header, hash-chained blocks of entries, and a seal.
//!
//! [`Recording`] reads one. `docs/recording-format.md` specifies the bytes.

mod block;
mod chain;
mod decoder;
mod dictionary;
mod encoder;
mod error;
mod follower;
mod form;
mod frame;
mod glossary;
mod header;
mod integrity;
mod model;
mod reader;
mod replay;
mod scanner;
mod selection;
mod sites;
#[cfg(test)]
mod tests;
mod wire;
mod writer;

pub(crate) use block::RawBlock;
pub(crate) use encoder::{Encoder, Memo};
pub use error::{Error, ErrorKind};
pub(crate) use follower::{Follower, Rereader, Upcoming};
pub(crate) use glossary::Glossary;
pub use header::{FORMAT_VERSION, Header};
pub use integrity::{Finding, Integrity, Problem};
pub use reader::Recording;
pub use selection::Selection;
pub(crate) use sites::SiteJournal;
pub use sites::{SiteAspect, SiteInfo};
pub(crate) use writer::Writer;
