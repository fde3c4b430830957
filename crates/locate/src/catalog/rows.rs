use bugsift_core::stored::{Array, Reader, Writer};
use bugsift_core::{Error, Result};

/// A growing list of rows of words, in immutable chunks that are read in place. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    chunks: Vec<Chunk>,
}

#[derive(Clone, Debug)]
struct Chunk {
    first_row: usize,
    bounds: Array<u64>,
    words: Array<u32>,
}

impl Rows {
    pub(super) fn get(&self, row: u32) -> Result<&[u32]> {
        let row = row as usize;
        let after = self.chunks.partition_point(|chunk| chunk.first_row <= row);
        let chunk =
            self.chunks[..after].last().ok_or_else(|| Error::input("the cache lacks a row"))?;
        chunk.words.slice(chunk.bounds.span(row - chunk.first_row)?)
    }

    /// A row that [`pack`] made.
    pub(super) fn text(&self, row: u32) -> Result<&str> {
        let text = str::from_utf8(bytemuck::cast_slice(self.get(row)?)).map_err(Error::other)?;
        Ok(text.trim_end_matches('\0'))
    }

    pub(super) fn extend(&mut self, rows: impl IntoIterator<Item = impl AsRef<[u32]>>) {
        let (mut bounds, mut words) = (vec![0], Vec::new());
        for row in rows {
            words.extend_from_slice(row.as_ref());
            bounds.push(words.len() as u64);
        }
        if bounds.len() > 1 {
            self.push(bounds.into(), words.into());
        }
    }

    pub(super) fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// Stores the chunks from number `first` on as one.
    pub(super) fn write(&self, first: usize, writer: &mut Writer, name: &str) -> Result<()> {
        let (mut bounds, mut words) = (vec![0], Vec::new());
        for chunk in &self.chunks[first..] {
            bounds
                .extend(chunk.bounds.all()?.iter().skip(1).map(|bound| bound + words.len() as u64));
            words.extend_from_slice(chunk.words.all()?);
        }
        writer.array(&format!("{name}.bounds"), &bounds)?;
        writer.array(&format!("{name}.words"), &words)
    }

    /// Appends what [`write`](Self::write) stored.
    pub(super) fn read(&mut self, reader: &Reader, name: &str) -> Result<()> {
        self.push(
            reader.array(&format!("{name}.bounds"))?,
            reader.array(&format!("{name}.words"))?,
        );
        Ok(())
    }

    fn push(&mut self, bounds: Array<u64>, words: Array<u32>) {
        let first_row = self
            .chunks
            .last()
            .map_or(0, |last| last.first_row + last.bounds.len().saturating_sub(1));
        self.chunks.push(Chunk { first_row, bounds, words });
    }
}

/// `text` as a row, padded with NULs.
pub(super) fn pack(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len().div_ceil(4)];
    bytemuck::cast_slice_mut(&mut words)[..text.len()].copy_from_slice(text.as_bytes());
    words
}
