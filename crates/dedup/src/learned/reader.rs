//! Turns a query's text into counted terms, and remembers what it looked up for each word.

use std::thread::{self, ThreadId};

use bugsift_core::{Interner, Result, TokenMemo};
use bugsift_index::TermId;
use parking_lot::Mutex;

use super::habits::Rarities;
use crate::corpus::Corpus;
use crate::sketch::word_hash;

/// A reader that has met more text than this in distinct terms is not used again.
const MOST_TERM_BYTES: usize = 4 << 20;

/// The idle readers of one [`Habits`](super::habits::Habits), each with its last user.
#[derive(Default)]
pub(super) struct Readers(Mutex<Vec<(ThreadId, Reader)>>);

impl Readers {
    /// The terms that `read` adds, in the order of first use.
    pub(super) fn count(
        &self,
        corpus: &Corpus,
        rarities: Rarities<'_>,
        read: impl FnOnce(&mut Reader) -> Result<()>,
    ) -> Result<Vec<Counted>> {
        let user = thread::current().id();
        let mut idle = self.0.lock();
        // A thread's own reader is likely to be in its core's cache.
        let own = idle.iter().position(|(last_user, _)| *last_user == user);
        let taken = own.map(|place| idle.swap_remove(place)).or_else(|| idle.pop());
        drop(idle);
        let mut reader = taken.map(|(_, reader)| reader).unwrap_or_default();
        read(&mut reader)?;
        let counted = reader.finish(corpus, rarities)?;
        if reader.term_bytes <= MOST_TERM_BYTES {
            self.0.lock().push((user, reader));
        }
        Ok(counted)
    }
}

/// What is known of a term whatever the query.
#[derive(Clone, Copy)]
pub(super) struct Known {
    /// `None` if no report has it.
    pub(super) term: Option<TermId>,
    pub(super) hash: u32,
    pub(super) rarity: f32,
    pub(super) topic_row: Option<u32>,
}

/// A distinct term of a query.
pub(super) struct Counted {
    pub(super) known: Known,
    pub(super) in_title: f32,
    pub(super) in_body: f32,
}

#[derive(Default)]
pub(super) struct Reader {
    tokens: TokenMemo,
    terms: Interner,
    term_bytes: usize,
    /// By number in `terms`. A term that the index lacks is not kept, as it may get it.
    known: Vec<Option<Known>>,
    /// The present query's occurrences: a number in `terms`, whether in the title, and a weight.
    occurrences: Vec<(u32, bool, f32)>,
}

impl Reader {
    pub(super) fn add_text(&mut self, corpus: &Corpus, text: &str, is_title: bool, weight: f32) {
        if weight.is_finite() && weight > 0.0 {
            let emit = |number| self.occurrences.push((number, is_title, weight));
            let number = |term: &str| {
                self.term_bytes += term.len();
                Some(self.terms.intern(term))
            };
            self.tokens.encode(corpus.snapshot.analyzer(), text, number, emit);
        }
    }

    pub(super) fn add_title_term(&mut self, term: &str, weight: f32) {
        self.occurrences.push((self.terms.intern(term), true, weight));
    }

    fn finish(&mut self, corpus: &Corpus, rarities: Rarities<'_>) -> Result<Vec<Counted>> {
        let mut places = foldhash::HashMap::default();
        places.reserve(self.occurrences.len());
        let mut counts: Vec<(u32, [f32; 2])> = Vec::with_capacity(self.occurrences.len());
        for (number, is_title, weight) in self.occurrences.drain(..) {
            let place = *places.entry(number).or_insert(counts.len() as u32) as usize;
            if place == counts.len() {
                counts.push((number, [0.0; 2]));
            }
            counts[place].1[usize::from(is_title)] += weight;
        }
        self.known.resize(self.terms.len(), None);
        let kept = Vec::from_iter(counts.iter().map(|&(number, _)| self.known[number as usize]));
        let mut counted = Vec::with_capacity(counts.len());
        for ((number, [in_body, in_title]), kept) in counts.into_iter().zip(kept) {
            let mut known = kept.map_or_else(|| self.look_up(number, corpus, rarities), Ok)?;
            // The index may have a rare term only from reports that the query must not see.
            if let Some(term) = known.term.filter(|_| known.rarity >= rarities.rarest())
                && corpus.snapshot.document_frequency(term)? == 0
            {
                known.term = None;
            }
            counted.push(Counted { known, in_title, in_body });
        }
        Ok(counted)
    }

    fn look_up(&mut self, number: u32, corpus: &Corpus, rarities: Rarities<'_>) -> Result<Known> {
        let text = self.terms.resolve(number);
        let term = corpus.view.index().term_id(text)?;
        let (rarity, topic_row) = rarities.of_term(term);
        let known = Known { term, hash: word_hash(text), rarity, topic_row };
        self.known[number as usize] = term.map(|_| known);
        Ok(known)
    }
}
