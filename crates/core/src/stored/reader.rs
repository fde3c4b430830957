use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;
use memmap2::Mmap;
use serde::de::DeserializeOwned;

use super::layout::{
    ALIGNMENT, BLOCK_BYTES, Entry, Format, HEADER_BYTES, TRAILER_BYTES, contents_checksum,
};
use super::{Array, codec, mapping};
use crate::{Error, Result};

/// An open stored file.
#[derive(Clone, Debug)]
pub struct Reader {
    file: Arc<MappedFile>,
    version: u32,
    sections: Vec<Arc<Section>>,
}

#[derive(Debug)]
struct MappedFile {
    path: PathBuf,
    bytes: Mmap,
}

impl Reader {
    /// Opens `path`, checking its kind, its version and its table of contents.
    pub fn open(path: impl AsRef<Path>, format: Format) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let bytes = mapping::map(&path).map_err(Error::io(&path))?;
        let Some(version) = format.version_in(&bytes) else {
            return Err(Error::WrongFormat { path, expected: format.name });
        };
        if version > format.version {
            return Err(Error::NewerVersion { path, found: version, supported: format.version });
        }
        let entries = read_contents(&bytes).ok_or_else(|| {
            Error::corrupt(&path, "it is cut short, or its table of contents is wrong")
        })?;
        let file = Arc::new(MappedFile { path, bytes });
        let sections = entries.into_iter().map(|entry| {
            let verified = entry.checksums.iter().map(|_| AtomicBool::new(false)).collect();
            Arc::new(Section { file: Arc::clone(&file), entry, verified })
        });
        Ok(Self { sections: sections.collect(), file, version })
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// The format version that the file was written in.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Whether it has a section of this name.
    pub fn has(&self, name: &str) -> bool {
        self.section(name).is_ok()
    }

    /// Decodes a section written by [`Writer::value`](super::Writer::value).
    pub fn value<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let section = self.section(name)?;
        codec::decode(section.read(0..section.len())?).map_err(|reason| section.damage(&reason))
    }

    /// A section written by [`Writer::array`](super::Writer::array). Nothing is read yet.
    pub fn array<T: Pod>(&self, name: &str) -> Result<Array<T>> {
        Array::mapped(Arc::clone(self.section(name)?))
    }

    /// Verifies every checksum now.
    pub fn verify(&self) -> Result<()> {
        self.sections.iter().try_for_each(|section| section.read(0..section.len()).map(drop))
    }

    /// An error that says this file is damaged, for checks that its owner makes.
    pub fn damage(&self, reason: impl Into<String>) -> Error {
        Error::corrupt(self.path(), reason)
    }

    fn section(&self, name: &str) -> Result<&Arc<Section>> {
        let found = self.sections.iter().find(|section| section.entry.name == name);
        found.ok_or_else(|| self.damage(format!("it has no section `{name}`")))
    }
}

fn read_contents(bytes: &[u8]) -> Option<Vec<Entry>> {
    let (body, trailer) = bytes.split_last_chunk::<TRAILER_BYTES>()?;
    let length = usize::try_from(u64::from_le_bytes(*trailer.first_chunk()?)).ok()?;
    let (data, contents) = body.split_at(body.len().checked_sub(length)?);
    if contents_checksum(data.get(..HEADER_BYTES)?, contents)
        != u32::from_le_bytes(*trailer.last_chunk()?)
    {
        return None;
    }
    let entries: Vec<Entry> = codec::decode(contents).ok()?;
    let fits = |entry: &Entry| {
        entry.offset.is_multiple_of(ALIGNMENT)
            && entry.offset.checked_add(entry.length).is_some_and(|end| end <= data.len())
            && entry.checksums.len() == entry.length.div_ceil(BLOCK_BYTES)
    };
    entries.iter().all(fits).then_some(entries)
}

/// A run of bytes in a mapped file that verifies each block once.
#[derive(Debug)]
pub(super) struct Section {
    file: Arc<MappedFile>,
    entry: Entry,
    verified: Vec<AtomicBool>,
}

impl Section {
    pub(super) fn len(&self) -> usize {
        self.entry.length
    }

    /// The bytes in `range`, which the caller has checked against [`Self::len`].
    #[inline]
    pub(super) fn read(&self, range: Range<usize>) -> Result<&[u8]> {
        let bytes = &self.file.bytes[self.entry.offset..][..self.entry.length];
        for block in range.start / BLOCK_BYTES..range.end.div_ceil(BLOCK_BYTES) {
            if !self.verified[block].load(Ordering::Relaxed) {
                self.verify_block(bytes, block)?;
            }
        }
        Ok(&bytes[range])
    }

    #[cold]
    fn verify_block(&self, bytes: &[u8], block: usize) -> Result<()> {
        if bytes.chunks(BLOCK_BYTES).nth(block).map(crc32fast::hash)
            != Some(self.entry.checksums[block])
        {
            return Err(self.damage("a checksum does not match"));
        }
        self.verified[block].store(true, Ordering::Relaxed);
        Ok(())
    }

    #[cold]
    pub(super) fn damage(&self, reason: &str) -> Error {
        Error::corrupt(&self.file.path, format!("{reason} in section `{}`", self.entry.name))
    }
}
