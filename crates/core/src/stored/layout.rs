use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};

const MAGIC: [u8; 8] = *b"bugsift\0";
/// The magic number, the tag and the version.
pub(super) const HEADER_BYTES: usize = 16;
/// The length of the table of contents, then the checksum of the header and that table.
pub(super) const TRAILER_BYTES: usize = 12;
/// Sections start on a cache line, which also suits every element type and SIMD width.
pub(super) const ALIGNMENT: usize = 64;
pub(super) const BLOCK_BYTES: usize = 1 << 15;

/// A kind of stored file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// What error messages call it.
    pub name: &'static str,
    /// The four bytes that tell it from other kinds.
    pub tag: [u8; 4],
    /// The version written, and the newest that can be read.
    pub version: u32,
}

impl Format {
    pub(super) fn header(&self) -> Vec<u8> {
        [&MAGIC[..], &self.tag, &self.version.to_le_bytes()].concat()
    }

    /// The version that `bytes` declare, if they start as a file of this kind.
    pub(super) fn version_in(&self, bytes: &[u8]) -> Option<u32> {
        let version = bytes.strip_prefix(&MAGIC)?.strip_prefix(&self.tag)?.first_chunk()?;
        Some(u32::from_le_bytes(*version))
    }
}

/// A checksum of all of the stored file at `path`, for telling whether it was replaced.
///
/// Only the trailer is read: it covers the table of contents, which has each block's checksum.
pub fn checksum(path: &Path) -> io::Result<u32> {
    let (mut file, mut checksum) = (File::open(path)?, [0; 4]);
    file.seek(SeekFrom::End(-4))?;
    file.read_exact(&mut checksum).map(|()| u32::from_le_bytes(checksum))
}

/// One line of the table of contents.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) offset: usize,
    pub(super) length: usize,
    pub(super) checksums: Vec<u32>,
}

pub(super) fn contents_checksum(header: &[u8], contents: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(header);
    hasher.update(contents);
    hasher.finalize()
}
