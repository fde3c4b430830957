//! Reads the text in batches, and counts its words.
//!
//! Only the calling thread can read the texts or change the counts. It tallies the last batch and
//! reads the next while the other threads encode the present one, and then joins them.

use std::mem::{swap, take};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use bugsift_core::{Analyzer, Progress};

use super::counter::Counter;
use super::encoder::{Encoded, Encoder};
use super::packed::Packed;
use super::{END, Stream};
use crate::Result;

/// The text read between two chances to forget words. It does not follow the number of threads, so
/// neither does the vocabulary.
const BATCH_BYTES: usize = 1 << 22;
/// The text that a thread takes at a time. With less it would spend its time learning tokens that
/// another already knows.
const RUN_BYTES: usize = 1 << 16;

/// Counts the forms in `texts`, forgetting the rarer half whenever there are more than `limit`.
pub(super) fn count(
    texts: impl Iterator<Item = Result<impl AsRef<str>>>,
    analyzer: &dyn Analyzer,
    limit: usize,
    progress: &Progress,
) -> Result<(Counter, Stream)> {
    let (mut texts, mut batch, mut next) = (texts.fuse(), Packed::new(), Packed::new());
    let mut encoders = vec![Encoder::default(); rayon::current_num_threads()];
    let (mut tally, mut pending) = (Tally::new(encoders.len()), Vec::new());
    read(&mut batch, &mut texts)?;
    while batch.len() + pending.len() > 0 {
        // Forgetting ends the encoders' numbering, so it cannot happen while they work.
        let new_forms = pending.iter().map(|part: &Part| part.encoded.new_forms.len());
        if tally.counter.forms() + new_forms.sum::<usize>() > limit {
            tally.add(take(&mut pending))?;
            if tally.counter.forms() > limit {
                tally.counter.keep_commonest(limit / 2);
                encoders.fill(Encoder::default());
            }
        }
        pending = encode(&batch, analyzer, &mut encoders, || {
            tally.add(pending)?;
            progress.report("counting words", tally.counter.tokens(), None)?;
            read(&mut next, &mut texts)
        })?;
        swap(&mut batch, &mut next);
    }
    Ok((tally.counter, tally.stream))
}

/// Replaces `batch` by the next of `texts`.
fn read(
    batch: &mut Packed,
    texts: &mut impl Iterator<Item = Result<impl AsRef<str>>>,
) -> Result<()> {
    batch.clear();
    while batch.bytes() + batch.len() < BATCH_BYTES
        && let Some(text) = texts.next()
    {
        batch.push(text?.as_ref());
    }
    Ok(())
}

/// The texts of `batch`, in runs of about [`RUN_BYTES`].
fn runs(batch: &Packed) -> Vec<Vec<&str>> {
    let (mut runs, mut start) = (vec![Vec::new(); batch.bytes() / RUN_BYTES + 1], 0);
    for text in batch.iter() {
        runs[start / RUN_BYTES].push(text);
        start += text.len();
    }
    runs.retain(|run| !run.is_empty());
    runs
}

/// A run of a batch's texts, in the numbers of whichever encoder took it.
struct Part {
    run: usize,
    encoder: usize,
    encoded: Encoded,
}

/// Gives the parts of `batch` in order. This thread does `first` before it takes any.
fn encode(
    batch: &Packed,
    analyzer: &dyn Analyzer,
    encoders: &mut [Encoder],
    first: impl FnOnce() -> Result<()>,
) -> Result<Vec<Part>> {
    let (runs, taken) = (runs(batch), AtomicUsize::new(0));
    let take_runs = |((encoder, own), parts): ((usize, &mut Encoder), &mut Vec<Part>)| {
        let next_run = || Some(taken.fetch_add(1, Relaxed)).filter(|&run| run < runs.len());
        for run in std::iter::from_fn(next_run) {
            parts.push(Part { run, encoder, encoded: own.encode(analyzer, &runs[run]) });
        }
    };
    let mut lists: Vec<_> = runs.iter().take(encoders.len()).map(|_| Vec::new()).collect();
    // Not on rayon's pool: its threads may all be waiting to hand over the next text.
    thread::scope(|scope| {
        let mut tasks = encoders.iter_mut().enumerate().zip(&mut lists);
        let own = tasks.next();
        for task in tasks {
            // If a thread cannot start, the others take its runs.
            let _ = thread::Builder::new().spawn_scoped(scope, || take_runs(task));
        }
        first().map(|()| own.map(take_runs))
    })?;
    let mut parts: Vec<_> = lists.into_iter().flatten().collect();
    parts.sort_unstable_by_key(|part| part.run);
    Ok(parts)
}

/// The text so far, in the counter's ids. Parts come in order, so those ids do not depend on which
/// encoder took which.
struct Tally {
    counter: Counter,
    stream: Stream,
    /// For each encoder, the counter's id of each of its forms.
    ids: Vec<Vec<u32>>,
}

impl Tally {
    fn new(encoders: usize) -> Self {
        Self { counter: Counter::default(), stream: Stream::new(), ids: vec![Vec::new(); encoders] }
    }

    fn add(&mut self, parts: Vec<Part>) -> Result<()> {
        for Part { encoder, encoded: Encoded { mut numbers, known_forms, new_forms }, .. } in parts
        {
            let ids = &mut self.ids[encoder];
            ids.truncate(known_forms);
            ids.extend(new_forms.iter().map(|key| self.counter.id(key, self.stream.len())));
            for number in numbers.iter_mut().filter(|number| **number != END) {
                *number = ids[*number as usize];
                self.counter.add(*number);
            }
            self.stream.append(&numbers)?;
        }
        Ok(())
    }
}
