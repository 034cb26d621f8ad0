//! Tables of numbers, kept by column in a temporary file. They know nothing of agents.

mod by_id;
mod chunk;
mod interner;
mod reader;
mod spill;
mod table;

pub use by_id::ById;
pub use chunk::Chunk;
pub use reader::{Fetched, Reader};
pub use spill::{Extent, Spill};
pub use table::{Snapshot, Table, TableLimits};

/// In every table, the row's shape: its position in the chunk's glossary.
pub const SHAPE: usize = 0;
/// In every table, the row's place: its position in the glossary from 1, or zero.
pub const PLACE: usize = 1;
/// In every table, where the row's text ends among the chunk's.
pub const TEXT_END: usize = 2;
/// Follows each text. It is not UTF-8, so no search matches across it.
const TEXT_TERMINATOR: u8 = 0xff;
