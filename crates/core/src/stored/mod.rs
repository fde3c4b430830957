//! The envelope of every file that bugsift stores, apart from SQLite databases.
//!
//! A file is a header, named sections, a table of contents and a trailer. It is written beside its
//! destination and renamed over it, so a killed write leaves the earlier file. It is read through a
//! memory map, and each block's checksum is verified when the block is first read, so opening takes
//! the same time at any size.
//!
//! ```
//! use bugsift_core::stored::{Format, Reader, Writer};
//!
//! const SCORES: Format = Format { name: "score list", tag: *b"SCOR", version: 1 };
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("scores");
//! let mut writer = Writer::create(&path, SCORES)?;
//! writer.value("label", "run 1")?;
//! writer.array("scores", &[0.5f32, 0.25])?;
//! writer.commit()?;
//!
//! let reader = Reader::open(&path, SCORES)?;
//! assert_eq!(reader.value::<String>("label")?, "run 1");
//! assert_eq!(reader.array::<f32>("scores")?.all()?, [0.5, 0.25]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod array;
mod codec;
mod layout;
mod mapping;
mod reader;
mod strings;
mod writer;

pub use array::Array;
pub use layout::{Format, checksum};
pub use reader::Reader;
pub use strings::{StringTable, Strings};
pub use writer::{Writer, write_atomically};

#[cfg(target_endian = "big")]
compile_error!("stored arrays are little-endian and are read in place");
