use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use bytemuck::Pod;
use serde::Serialize;

use super::codec;
use super::layout::{ALIGNMENT, BLOCK_BYTES, Entry, Format, contents_checksum};
use crate::{Error, Result};

/// Writes a stored file. The destination does not change until [`commit`](Self::commit).
#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    format: Format,
    file: BufWriter<AtomicWriteFile>,
    position: usize,
    entries: Vec<Entry>,
}

impl Writer {
    /// Starts a file that will replace `path`.
    pub fn create(path: impl AsRef<Path>, format: Format) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let file = begin(&path).map_err(Error::io(&path))?;
        let mut writer = Self { path, format, file, position: 0, entries: Vec::new() };
        writer.write(&format.header())?;
        Ok(writer)
    }

    /// Adds a section that is decoded whole when read.
    ///
    /// The encoding is not self-describing: `T` may not skip, flatten or untag anything.
    pub fn value<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
        self.array(name, &codec::encode(value)?)
    }

    /// Adds a section that is read in place.
    pub fn array<T: Pod>(&mut self, name: &str, items: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        self.write(&[0; ALIGNMENT][..self.position.next_multiple_of(ALIGNMENT) - self.position])?;
        self.entries.push(Entry {
            name: name.to_owned(),
            offset: self.position,
            length: bytes.len(),
            checksums: bytes.chunks(BLOCK_BYTES).map(crc32fast::hash).collect(),
        });
        self.write(bytes)
    }

    /// Makes the file durable and puts it in place.
    pub fn commit(mut self) -> Result<()> {
        let contents = codec::encode(&self.entries)?;
        self.write(&contents)?;
        self.write(&(contents.len() as u64).to_le_bytes())?;
        self.write(&contents_checksum(&self.format.header(), &contents).to_le_bytes())?;
        finish(self.file).map_err(Error::io(&self.path))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.position += bytes.len();
        self.file.write_all(bytes).map_err(Error::io(&self.path))
    }
}

/// Writes any file so that a failure or a kill leaves what was at `path` before.
///
/// A device or a pipe has nothing to replace, and is written to directly.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    let attempt = || {
        if is_special(path) {
            let mut stream = BufWriter::new(std::fs::File::create(path)?);
            return write(&mut stream).and_then(|()| stream.flush());
        }
        let mut file = begin(path)?;
        write(&mut file)?;
        finish(file)
    };
    attempt().map_err(Error::io(path))
}

fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

fn begin(path: &Path) -> io::Result<BufWriter<AtomicWriteFile>> {
    if is_special(path) {
        return Err(io::Error::other("it exists and is not a regular file"));
    }
    // Replace the file that a link points to, not the link.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    AtomicWriteFile::open(target).map(BufWriter::new)
}

fn finish(file: BufWriter<AtomicWriteFile>) -> io::Result<()> {
    file.into_inner()?.commit()
}
