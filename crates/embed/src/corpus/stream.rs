use std::io::{self, Read, Seek, SeekFrom, Write};

use bugsift_core::Progress;
use tempfile::SpooledTempFile;
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Result};

/// Follows the last word of each sentence.
pub(crate) const END: u32 = u32::MAX;
/// The numbers read at a time.
pub(crate) const BLOCK: usize = 1 << 11;
const MOST_BYTES_IN_MEMORY: usize = 1 << 23;

/// The corpus as word numbers: in memory while small, then in an unnamed temporary file.
pub(crate) struct Stream {
    storage: SpooledTempFile,
    len: u64,
}

/// What [`Stream::rewrite`] saw of its own output.
pub(super) struct Summary {
    pub(super) digest: u64,
    /// Whether any sentence has two words.
    pub(super) has_pair: bool,
}

impl Stream {
    pub(super) fn new() -> Self {
        Self { storage: SpooledTempFile::new(MOST_BYTES_IN_MEMORY), len: 0 }
    }

    /// How many numbers it holds, [`END`]s included.
    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn blocks(&self) -> usize {
        self.len.div_ceil(BLOCK as u64) as usize
    }

    pub(super) fn append(&mut self, numbers: &[u32]) -> Result<()> {
        self.write(self.len, numbers)?;
        self.len += numbers.len() as u64;
        Ok(())
    }

    /// Adds the numbers of one block to `numbers`.
    pub(crate) fn read_block(&mut self, block: usize, numbers: &mut Vec<u32>) -> Result<()> {
        let (position, start) = (block as u64 * BLOCK as u64, numbers.len());
        numbers.resize(start + (self.len - position).min(BLOCK as u64) as usize, 0);
        self.seek(position)?;
        self.storage.read_exact(bytemuck::cast_slice_mut(&mut numbers[start..])).map_err(failed)
    }

    /// Replaces each word by what `renumber` gives for its position and number, in place. Words
    /// that it refuses go, and so do the sentences left empty.
    pub(super) fn rewrite(
        &mut self,
        renumber: impl Fn(u64, u32) -> Option<u32>,
        progress: &Progress,
    ) -> Result<Summary> {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        let (mut written, mut previous, mut has_pair) = (0, END, false);
        let mut digest = Xxh3::new();
        for block in 0..self.blocks() {
            let start = block as u64 * BLOCK as u64;
            progress.report("numbering words", start, Some(self.len))?;
            old.clear();
            new.clear();
            self.read_block(block, &mut old)?;
            for (position, &number) in (start..).zip(&old) {
                let kept = match number {
                    END => (previous != END).then_some(END),
                    word => renumber(position, word),
                };
                if let Some(number) = kept {
                    has_pair |= previous != END && number != END;
                    previous = number;
                    new.push(number);
                }
            }
            self.write(written, &new)?;
            digest.update(bytemuck::cast_slice(&new));
            written += new.len() as u64;
        }
        self.len = written;
        Ok(Summary { digest: digest.digest(), has_pair })
    }

    fn write(&mut self, position: u64, numbers: &[u32]) -> Result<()> {
        self.seek(position)?;
        self.storage.write_all(bytemuck::cast_slice(numbers)).map_err(failed)
    }

    fn seek(&mut self, position: u64) -> Result<()> {
        let offset = position * size_of::<u32>() as u64;
        self.storage.seek(SeekFrom::Start(offset)).map(drop).map_err(failed)
    }
}

fn failed(cause: io::Error) -> Error {
    bugsift_core::Error::Io { path: tempfile::env::temp_dir(), cause }.into()
}
