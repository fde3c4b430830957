use std::cmp::Reverse;

use crate::Interner;

/// The terms of a corpus, each with an id and its counts.
///
/// ```
/// use bugsift_core::{Pruning, Vocabulary};
///
/// let mut vocabulary = Vocabulary::default();
/// vocabulary.add_document(["heap", "full", "heap"]);
/// vocabulary.add_document(["disk", "full"]);
/// assert_eq!(vocabulary.bag_of_words(["full", "heap", "full", "new"]), [(0, 1), (1, 2)]);
///
/// vocabulary.prune(&Pruning { min_documents: 2, ..Pruning::default() });
/// assert_eq!(vocabulary.terms().collect::<Vec<_>>(), ["full"]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    terms: Interner,
    tallies: Vec<Tally>,
    documents: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    occurrences: u64,
    documents: u64,
    last_document: u64,
}

/// Which terms [`Vocabulary::prune`] keeps. The default keeps all.
#[derive(Clone, Debug, PartialEq)]
pub struct Pruning {
    /// The fewest occurrences.
    pub min_count: u64,
    /// The fewest documents.
    pub min_documents: u64,
    /// The largest share of the documents, from 0 to 1.
    pub max_document_share: f64,
    /// The most terms; the commonest stay.
    pub max_terms: usize,
}

impl Default for Pruning {
    fn default() -> Self {
        Self { min_count: 0, min_documents: 0, max_document_share: 1.0, max_terms: usize::MAX }
    }
}

impl Vocabulary {
    /// Counts the terms of one document, adding those that are new.
    pub fn add_document(&mut self, terms: impl IntoIterator<Item = impl AsRef<str>>) {
        self.documents += 1;
        for term in terms {
            let id = self.terms.intern(term.as_ref()) as usize;
            self.tallies.resize(self.terms.len(), Tally::default());
            let tally = &mut self.tallies[id];
            tally.occurrences += 1;
            tally.documents += u64::from(tally.last_document != self.documents);
            tally.last_document = self.documents;
        }
    }

    /// The id and count of each known term among `terms`, by rising id.
    pub fn bag_of_words(
        &self,
        terms: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Vec<(u32, u32)> {
        let mut ids: Vec<_> = terms.into_iter().filter_map(|term| self.id(term.as_ref())).collect();
        ids.sort_unstable();
        ids.chunk_by(u32::eq).map(|run| (run[0], run.len() as u32)).collect()
    }

    /// Drops terms and numbers the rest anew, commonest first. Returns the new id of each old one.
    pub fn prune(&mut self, rule: &Pruning) -> Vec<Option<u32>> {
        let most_documents = rule.max_document_share * self.documents as f64;
        let mut kept: Vec<u32> = (0..)
            .zip(&self.tallies)
            .filter(|(_, tally)| {
                tally.occurrences >= rule.min_count
                    && tally.documents >= rule.min_documents
                    && tally.documents as f64 <= most_documents
            })
            .map(|(id, _)| id)
            .collect();
        kept.sort_unstable_by_key(|&id| {
            (Reverse(self.tallies[id as usize].occurrences), self.terms.resolve(id))
        });
        kept.truncate(rule.max_terms);

        let mut new_ids = vec![None; self.len()];
        for (new, &old) in (0..).zip(&kept) {
            new_ids[old as usize] = Some(new);
        }
        self.terms = kept.iter().map(|&id| self.terms.resolve(id)).collect();
        self.tallies = kept.iter().map(|&id| self.tallies[id as usize]).collect();
        new_ids
    }

    /// The id of `term`.
    pub fn id(&self, term: &str) -> Option<u32> {
        self.terms.get(term)
    }

    /// The term with this id.
    pub fn term(&self, id: u32) -> Option<&str> {
        ((id as usize) < self.len()).then(|| self.terms.resolve(id))
    }

    /// The terms, by rising id.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = &str> {
        self.terms.iter()
    }

    /// How often `term` occurred.
    pub fn count(&self, term: &str) -> u64 {
        self.id(term).map_or(0, |id| self.tallies[id as usize].occurrences)
    }

    /// How many documents held `term`.
    pub fn document_frequency(&self, term: &str) -> u64 {
        self.id(term).map_or(0, |id| self.tallies[id as usize].documents)
    }

    /// How many documents were added.
    pub fn documents(&self) -> u64 {
        self.documents
    }

    /// How many terms it holds.
    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }
}
