//! The vocabulary pass: text is read once and kept as word numbers.

mod counter;
mod encoder;
mod lines;
mod stream;
mod words;

use bugsift_core::{Analyzer, Progress};
use rayon::prelude::*;

use self::counter::Counter;
use self::encoder::Encoder;
pub(crate) use self::lines::{Lines, open};
pub(crate) use self::stream::{BLOCK, END, Stream};
pub(crate) use self::words::Word;
use crate::{Error, Model, Result, Settings};

/// The text analysed between two merges of the threads' counts. It does not follow the number of
/// threads, so neither does the vocabulary.
const BATCH_BYTES: usize = 1 << 22;
/// A thread with less text than this spends its time learning tokens that another already knows.
const LEAST_BYTES_A_THREAD: usize = 1 << 16;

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

fn count(
    texts: impl Iterator<Item = Result<impl AsRef<str>>>,
    analyzer: &dyn Analyzer,
    limit: usize,
    progress: &Progress,
) -> Result<(Counter, Stream)> {
    let (mut counter, mut stream) = (Counter::default(), Stream::new());
    let mut encoders = vec![Encoder::default(); rayon::current_num_threads()];
    let (mut batch, mut ends) = (String::new(), Vec::new());
    let mut texts = texts.peekable();
    while texts.peek().is_some() {
        batch.clear();
        ends.clear();
        while batch.len() + ends.len() < BATCH_BYTES
            && let Some(text) = texts.next()
        {
            batch.push_str(text?.as_ref());
            ends.push(batch.len());
        }
        let shares = share(&batch, &ends, encoders.len());
        let work = encoders.par_iter_mut().zip(&shares);
        work.for_each(|(encoder, texts)| encoder.encode(analyzer, texts));
        for encoder in &mut encoders[..shares.len()] {
            stream.append(encoder.tally(&mut counter, stream.len()))?;
        }
        if counter.forms() > limit {
            counter.keep_commonest(limit / 2);
            encoders.fill(Encoder::default());
        }
        progress.report("counting words", counter.tokens(), None)?;
    }
    Ok((counter, stream))
}

/// Cuts the texts of a batch into at most `threads` runs of about equal length.
fn share<'a>(batch: &'a str, ends: &[usize], threads: usize) -> Vec<Vec<&'a str>> {
    let bytes_each = (batch.len() / threads + 1).max(LEAST_BYTES_A_THREAD);
    let mut shares = vec![Vec::new(); batch.len() / bytes_each + 1];
    for (start, &end) in std::iter::once(0).chain(ends.iter().copied()).zip(ends) {
        shares[start / bytes_each].push(&batch[start..end]);
    }
    shares
}
