//! The vocabulary pass: text is read once and kept as word numbers.

mod count;
mod counter;
mod encoder;
mod lines;
mod packed;
mod stream;
mod words;

use bugsift_core::{Analyzer, Progress};

use self::count::count;
pub(crate) use self::lines::{Lines, open};
pub(crate) use self::stream::{BLOCK, END, Stream};
pub(crate) use self::words::Word;
use crate::{Error, Model, Result, Settings};

/// A text as the rows of its words.
pub(crate) struct Corpus {
    pub(crate) words: Vec<Word>,
    pub(crate) stream: Stream,
    /// The terms read, rare ones included.
    pub(crate) tokens: u64,
    pub(crate) digest: u64,
}

/// Where the vocabulary comes from.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    /// The text alone.
    Fresh,
    /// A model's words and the text's.
    Extend(&'a Model),
    /// A checkpoint, which has counted this text already.
    Resume(&'a Model),
}

impl Corpus {
    pub(crate) fn read(
        texts: impl Iterator<Item = Result<impl AsRef<str>>>,
        analyzer: &dyn Analyzer,
        settings: &Settings,
        start: Start<'_>,
        progress: &Progress,
    ) -> Result<Self> {
        let (counter, mut stream) = count(texts, analyzer, settings.counting_limit, progress)?;
        let tokens = counter.tokens();
        if tokens == 0 {
            return Err(Error::EmptyCorpus);
        }
        let (words, rows) = words::choose(&counter, settings, start)?;
        let found = words.iter().filter(|word| word.occurrences > 0).count();
        if found < 2 {
            return Err(Error::TooFewWords { found, min_count: settings.min_count.max(1) });
        }
        let renumber =
            |position, id| rows[id as usize].filter(|_| counter.is_current(id, position));
        let summary = stream.rewrite(renumber, progress)?;
        if !summary.has_pair {
            return Err(Error::NoContexts);
        }
        Ok(Self { words, stream, tokens, digest: summary.digest })
    }
}
