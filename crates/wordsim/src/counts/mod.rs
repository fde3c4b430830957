//! Everything that is remembered of a corpus. Nothing is pruned, so an update equals a rebuild.

mod phrases;
mod windows;

use std::collections::{BTreeMap, BTreeSet};

use bugsift_core::{Analyzer, Interner, Progress, Result};
use bugsift_math::SparseRows;

pub(crate) use self::phrases::Phrases;
use self::windows::Passages;
use crate::Settings;
use crate::analysis::{phrase_term, whole_term, whole_terms};

/// Each tag pairs with every other tag and word, so a document's later tags are ignored.
const MOST_TAGS: usize = 32;
/// The fewest terms worth a pass over the matrix.
const SMALLEST_BATCH: usize = if cfg!(test) { 1 << 12 } else { 1 << 24 };

/// One way to write a term.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spelling {
    pub term: u32,
    pub count: u64,
}

/// Terms are numbered in the order in which they were first seen.
#[derive(Clone, Debug)]
pub(crate) struct Counts {
    pub documents: u64,
    /// The fingerprints of the reports among them.
    pub reports: BTreeSet<u64>,
    pub terms: Interner,
    /// By term.
    pub occurrences: Vec<u64>,
    pub spelled: Interner,
    /// By number in `spelled`.
    pub spellings: Vec<Spelling>,
    pub phrases: Phrases,
    /// The documents that carry both tags, lower term first. A tag with itself gives its own.
    pub tag_pairs: BTreeMap<(u32, u32), u64>,
    /// How often two terms met: symmetric, with rising columns. It lacks what is in `pending`.
    pub meetings: SparseRows<u32>,
    pending: Passages,
}

impl Counts {
    pub(crate) fn new() -> Self {
        Self {
            documents: 0,
            reports: BTreeSet::new(),
            terms: Interner::default(),
            occurrences: Vec::new(),
            spelled: Interner::default(),
            spellings: Vec::new(),
            phrases: Phrases::default(),
            tag_pairs: BTreeMap::new(),
            meetings: SparseRows::new(0),
            pending: Passages::default(),
        }
    }

    /// The number of a readable word, or `None` if it has no term.
    pub(crate) fn number_word(&mut self, analyzer: &dyn Analyzer, word: &str) -> Option<u32> {
        self.spelled.get(word).or_else(|| {
            let term = self.number_term(&whole_term(analyzer, word)?);
            Some(self.number_spelling(word, term))
        })
    }

    /// The number of a tag as a readable word. From now on, one of several words is found in text.
    pub(crate) fn number_tag(&mut self, analyzer: &dyn Analyzer, tag: &str) -> Option<u32> {
        let parts = whole_terms(analyzer, tag);
        if parts.len() < 2 {
            return self.number_word(analyzer, analyzer.words(tag).first()?);
        }
        let term = self.number_term(&phrase_term(&parts)?);
        let parts: Vec<_> = parts.iter().map(|part| self.number_term(part)).collect();
        self.phrases.insert(&parts, term);
        Some(self.number_spelling(&tag.trim().to_lowercase(), term))
    }

    /// Counts a document, given the numbers of its tags and words.
    pub(crate) fn add(&mut self, tags: &[u32], words: &[u32], settings: &Settings) {
        self.documents += 1;
        let mut tags = self.terms_of(&tags[..tags.len().min(MOST_TAGS)]);
        tags.sort_unstable();
        tags.dedup();
        for (position, &first) in tags.iter().enumerate() {
            for &second in &tags[position..] {
                *self.tag_pairs.entry((first, second)).or_default() += 1;
            }
        }
        if !settings.tags_as_context {
            tags.clear();
        }
        let terms = self.terms_of(words);
        let terms = self.phrases.mark(&terms);
        tags.iter().chain(&terms).for_each(|&term| self.occurrences[term as usize] += 1);
        self.pending.push(&tags, &terms, settings);
    }

    /// Whether it is time to [`settle`](Self::settle). Batches grow with the matrix that each one
    /// rewrites, which keeps the total work linear.
    pub(crate) fn is_batch_full(&self) -> bool {
        self.pending.len() >= SMALLEST_BATCH.max(self.meetings.entry_count() / 4)
    }

    /// Brings `meetings` up to date.
    pub(crate) fn settle(&mut self, settings: &Settings, progress: &Progress) -> Result<()> {
        if self.pending.len() > 0 || self.meetings.height() < self.terms.len() {
            self.meetings =
                self.pending.added_to(&self.meetings, self.terms.len(), settings, progress)?;
            self.pending = Passages::default();
        }
        Ok(())
    }

    /// Each tag's term and the number of documents that carry it.
    pub(crate) fn tags(&self) -> impl Iterator<Item = (u32, u64)> {
        self.tag_pairs.iter().filter(|((a, b), _)| a == b).map(|(&(tag, _), &uses)| (tag, uses))
    }

    fn terms_of(&mut self, words: &[u32]) -> Vec<u32> {
        let count = |&word: &u32| {
            let spelling = &mut self.spellings[word as usize];
            spelling.count += 1;
            spelling.term
        };
        words.iter().map(count).collect()
    }

    fn number_term(&mut self, term: &str) -> u32 {
        let id = self.terms.intern(term);
        self.occurrences.resize(self.terms.len(), 0);
        id
    }

    fn number_spelling(&mut self, word: &str, term: u32) -> u32 {
        let id = self.spelled.intern(word);
        self.spellings.resize(self.spelled.len(), Spelling { term, count: 0 });
        id
    }
}
