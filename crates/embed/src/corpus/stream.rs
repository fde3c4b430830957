use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use bugsift_core::Progress;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Result};

/// Follows the last word of each sentence.
pub(crate) const END: u32 = u32::MAX;
/// Marks a word that is about to be removed.
const REFUSED: u32 = END - 1;
/// The numbers read at a time.
pub(crate) const BLOCK: usize = 1 << 11;
const MOST_IN_MEMORY: usize = 1 << 21;
/// The blocks that are renumbered side by side.
const BLOCKS_A_REWRITE: usize = 256;

/// The corpus as word numbers: in memory while small, then in an unnamed temporary file.
pub(crate) struct Stream {
    storage: Storage,
    len: u64,
}

enum Storage {
    Memory(Vec<u32>),
    File(File),
}

/// What [`Stream::rewrite`] saw of its own output.
pub(super) struct Summary {
    pub(super) digest: u64,
    /// Whether any sentence has two words.
    pub(super) has_pair: bool,
}

impl Stream {
    pub(super) fn new() -> Self {
        Self { storage: Storage::Memory(Vec::new()), len: 0 }
    }

    /// How many numbers it holds, [`END`]s included.
    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn blocks(&self) -> usize {
        self.len.div_ceil(BLOCK as u64) as usize
    }

    pub(super) fn append(&mut self, numbers: &[u32]) -> Result<()> {
        if let Storage::Memory(held) = &mut self.storage {
            if held.len() + numbers.len() <= MOST_IN_MEMORY {
                held.resize(held.len() + numbers.len(), END);
            } else {
                let mut held = std::mem::take(held);
                self.storage = Storage::File(tempfile::tempfile().map_err(failed)?);
                self.write(0, &held)?;
                // Once a large block is freed whole, glibc lets every thread keep twice as much.
                held.clear();
                held.shrink_to(1);
            }
        }
        self.write(self.len, numbers)?;
        self.len += numbers.len() as u64;
        Ok(())
    }

    /// Reads one block into the start of `buffer`, and returns that part.
    pub(crate) fn read_block<'a>(&self, block: usize, buffer: &'a mut [u32]) -> Result<&'a [u32]> {
        let position = block as u64 * BLOCK as u64;
        let numbers = &mut buffer[..(self.len - position).min(BLOCK as u64) as usize];
        match &self.storage {
            Storage::Memory(held) => {
                numbers.copy_from_slice(&held[position as usize..][..numbers.len()])
            }
            Storage::File(file) => {
                read_at(file, bytemuck::cast_slice_mut(numbers), offset(position))
                    .map_err(failed)?;
            }
        }
        Ok(numbers)
    }

    /// Replaces each word by what `renumber` gives for its position and number, in place. Words
    /// that it refuses go, and so do the sentences left empty.
    pub(super) fn rewrite(
        &mut self,
        renumber: impl Fn(u64, u32) -> Option<u32> + Sync,
        progress: &Progress,
    ) -> Result<Summary> {
        let (mut written, mut previous, mut has_pair) = (0, END, false);
        let (mut digest, mut numbers) = (Xxh3::new(), Vec::new());
        for first in (0..self.blocks()).step_by(BLOCKS_A_REWRITE) {
            let start = first as u64 * BLOCK as u64;
            progress.report("numbering words", start, Some(self.len))?;
            numbers.resize((self.len - start).min((BLOCKS_A_REWRITE * BLOCK) as u64) as usize, END);
            numbers.par_chunks_mut(BLOCK).enumerate().try_for_each(|(index, block)| {
                self.read_block(first + index, block)?;
                let words = (start + (index * BLOCK) as u64..).zip(block);
                for (position, word) in words.filter(|(_, word)| **word != END) {
                    *word = renumber(position, *word).unwrap_or(REFUSED);
                }
                Ok::<_, Error>(())
            })?;
            // No branch: the processor could not predict it.
            let mut kept = 0;
            for index in 0..numbers.len() {
                let number = numbers[index];
                let is_kept = (number != REFUSED) & ((number != END) | (previous != END));
                has_pair |= (previous != END) & (number < REFUSED);
                previous = if is_kept { number } else { previous };
                numbers[kept] = number;
                kept += usize::from(is_kept);
            }
            self.write(written, &numbers[..kept])?;
            digest.update(bytemuck::cast_slice(&numbers[..kept]));
            written += kept as u64;
        }
        self.len = written;
        Ok(Summary { digest: digest.digest(), has_pair })
    }

    fn write(&mut self, position: u64, numbers: &[u32]) -> Result<()> {
        match &mut self.storage {
            Storage::Memory(held) => {
                held[position as usize..][..numbers.len()].copy_from_slice(numbers)
            }
            Storage::File(file) => {
                file.seek(SeekFrom::Start(offset(position))).map_err(failed)?;
                file.write_all(bytemuck::cast_slice(numbers)).map_err(failed)?;
            }
        }
        Ok(())
    }
}

fn offset(position: u64) -> u64 {
    position * size_of::<u32>() as u64
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

/// Threads take turns, since they share the file's cursor.
#[cfg(not(unix))]
fn read_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    file.seek(SeekFrom::Start(offset))?;
    io::Read::read_exact(&mut file, bytes)
}

fn failed(cause: io::Error) -> Error {
    bugsift_core::Error::Io { path: tempfile::env::temp_dir(), cause }.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewriting_drops_refused_words_and_empty_sentences_in_memory_and_on_disk() {
        for sentences in [1000, MOST_IN_MEMORY as u32 / 2] {
            let mut stream = Stream::new();
            let text: Vec<_> = (0..sentences).flat_map(|n| [n, n / 2, END]).collect();
            text.chunks(99_999).for_each(|part| stream.append(part).unwrap());
            assert_eq!(matches!(stream.storage, Storage::File(_)), sentences > 1000);

            let renumber = |word: u32| (!word.is_multiple_of(3)).then_some(word + 1);
            let at = |position, word| renumber(word).filter(|_| text[position as usize] == word);
            assert!(stream.rewrite(at, &Progress::default()).unwrap().has_pair);
            let (mut expected, mut found) = (Vec::new(), Vec::<u32>::new());
            for sentence in text.chunks(3) {
                let before = expected.len();
                expected.extend(sentence[..2].iter().filter_map(|&word| renumber(word)));
                expected.extend((expected.len() > before).then_some(END));
            }
            for block in 0..stream.blocks() {
                found.extend(stream.read_block(block, &mut [0; BLOCK]).unwrap());
            }
            assert!(found == expected);
        }
    }
}
