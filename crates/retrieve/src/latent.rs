//! What LSI and LDA share: a space that is learned from one snapshot, into which the documents of
//! any snapshot are folded.

use std::cmp::Reverse;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use bugsift_core::{Query, Result, Retriever};
use bugsift_index::{Method, Parameters, Snapshot, TermId};
use bugsift_math::{SparseRows, dot};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::by_term;

const ABSENT: u32 = u32::MAX;

/// Turns counts of terms into a vector of length 1, or into zeros if there is nothing to go on.
pub(crate) trait Space: Send + Sync {
    /// `terms` holds columns of the [`Corpus`] and their frequencies.
    fn embed(&self, terms: &[(u32, f32)]) -> Vec<f32>;
}

/// The snapshot that a space is learned from, and the terms that it has columns for.
pub(crate) struct Corpus {
    pub(crate) snapshot: Snapshot,
    /// By column, commonest first. That order is the same in any index of these documents.
    pub(crate) terms: Vec<TermId>,
}

impl Corpus {
    pub(crate) fn new(snapshot: &Snapshot, max_terms: usize) -> Result<Self> {
        let statistics = snapshot.term_statistics()?;
        let mut terms = statistics.terms().to_vec();
        terms.sort_by_key(|&term| Reverse(statistics.document_frequencies()[term as usize]));
        terms.truncate(max_terms);
        Ok(Self { snapshot: snapshot.clone(), terms })
    }

    /// The column of each of `snapshot`'s terms. They are matched by text, as it may be of another index.
    fn columns_in(&self, snapshot: &Snapshot) -> Result<Vec<u32>> {
        let is_own = snapshot.is_same(&self.snapshot);
        let mut columns = vec![ABSENT; snapshot.term_id_limit()];
        for (column, &term) in (0..).zip(&self.terms) {
            let there =
                if is_own { Some(term) } else { snapshot.term_id(self.snapshot.term(term)?)? };
            if let Some(term) = there {
                columns[term as usize] = column;
            }
        }
        Ok(columns)
    }

    /// A row of counts for each of its own documents.
    pub(crate) fn counts(&self) -> Result<SparseRows<u32>> {
        self.counts_in(&self.snapshot, &self.columns_in(&self.snapshot)?)
    }

    fn counts_in(&self, snapshot: &Snapshot, columns: &[u32]) -> Result<SparseRows<u32>> {
        let (mut rows, mut totals) = (SparseRows::new(self.terms.len()), Vec::new());
        for position in 0..snapshot.len() {
            let vector = snapshot.term_vector(position)?;
            by_term::sum_fields(snapshot, |field| vector.counts(field), &mut totals);
            let column = |&term: &TermId| columns.get(term as usize).copied().unwrap_or(ABSENT);
            let entries = vector.terms().iter().map(column).zip(totals.iter().copied());
            rows.push_row(entries.filter(|&(column, _)| column != ABSENT));
        }
        Ok(rows)
    }
}

pub(crate) struct Learned<S> {
    pub(crate) space: S,
    pub(crate) corpus: Corpus,
    /// The vectors of the documents last folded in, by their columns and counts. Successive
    /// snapshots share most documents.
    known: Mutex<HashMap<Vec<u32>, Arc<[f32]>>>,
}

/// A snapshot's documents as vectors in a learned space.
pub(crate) struct Folded<S> {
    pub(crate) learned: Arc<Learned<S>>,
    pub(crate) snapshot: Snapshot,
    pub(crate) vectors: Vec<Arc<[f32]>>,
    columns: Vec<u32>,
}

impl<S: Space> Folded<S> {
    /// The corpus's own documents.
    pub(crate) fn new(space: S, corpus: Corpus) -> Result<Self> {
        let snapshot = corpus.snapshot.clone();
        Self::of(Arc::new(Learned { space, corpus, known: Mutex::default() }), snapshot)
    }

    /// The documents of `snapshot` in the same space.
    pub(crate) fn fold_in(&self, snapshot: &Snapshot) -> Result<Self> {
        self.snapshot.analyzer().settings().require(snapshot.analyzer())?;
        Self::of(Arc::clone(&self.learned), snapshot.clone())
    }

    fn of(learned: Arc<Learned<S>>, snapshot: Snapshot) -> Result<Self> {
        let columns = learned.corpus.columns_in(&snapshot)?;
        let counts = learned.corpus.counts_in(&snapshot, &columns)?;
        let known = || learned.known.lock().unwrap_or_else(PoisonError::into_inner);
        let vector = |position| {
            let row = counts.row(position);
            let key = [row.columns, row.values].concat();
            let cached = known().get(&key).cloned();
            cached.unwrap_or_else(|| {
                let terms: Vec<_> =
                    row.iter().map(|(column, count)| (column, count as f32)).collect();
                let vector: Arc<[f32]> = learned.space.embed(&terms).into();
                Arc::clone(known().entry(key).or_insert(vector))
            })
        };
        let vectors: Vec<_> = (0..snapshot.len()).into_par_iter().map(vector).collect();
        if known().len() > 4 * vectors.len() {
            known().retain(|_, vector| Arc::strong_count(vector) > 1);
        }
        Ok(Self { learned, snapshot, vectors, columns })
    }

    /// The columns and frequencies of the query's terms that the space knows.
    pub(crate) fn query_row(&self, query: &Query) -> Result<Vec<(u32, f32)>> {
        let terms = by_term::terms_of(&self.snapshot, query)?.into_iter();
        let entries = terms.map(|term| (self.columns[term.term as usize], term.weight));
        Ok(entries.filter(|&(column, _)| column != ABSENT).collect())
    }

    pub(crate) fn query_vector(&self, query: &Query) -> Result<Vec<f32>> {
        Ok(self.learned.space.embed(&self.query_row(query)?))
    }

    pub(crate) fn vector(&self, position: usize) -> Result<&[f32]> {
        self.snapshot.document(position)?;
        Ok(&self.vectors[position])
    }

    pub(crate) fn scores(&self, query: &Query) -> Result<Vec<f32>> {
        let query = self.query_vector(query)?;
        Ok(self.vectors.iter().map(|document| dot(document, &query)).collect())
    }

    /// A readable word for the term in `column`.
    pub(crate) fn word(&self, column: u32) -> Result<String> {
        let Corpus { snapshot, terms } = &self.learned.corpus;
        snapshot.spelling(terms[column as usize])
    }
}

impl<S> fmt::Debug for Folded<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Folded")
            .field("learned_from", &self.learned.corpus.snapshot)
            .field("snapshot", &self.snapshot)
            .finish_non_exhaustive()
    }
}

/// The method that [`Method::prepare`] returns: it learns nothing more, and calls `fold_in`.
pub(crate) struct FoldIn<F> {
    pub(crate) parameters: Parameters,
    pub(crate) fold_in: F,
}

impl<F: Method> Method for FoldIn<F> {
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>> {
        self.fold_in.retriever(snapshot)
    }

    fn parameters(&self) -> Parameters {
        self.parameters.clone()
    }
}

/// Makes the settings of a model with a `fold_in` a [`Method`] that can be prepared.
macro_rules! method_by_folding {
    ($settings:ty) => {
        crate::settings::method_by_fit!(
            $settings,
            fn prepare(
                &self,
                snapshot: &Snapshot,
            ) -> Result<Option<Box<dyn bugsift_index::Method>>> {
                let model = self.fit(snapshot)?;
                let fold_in = move |later: &Snapshot| model.fold_in(later);
                Ok(Some(Box::new(crate::latent::FoldIn { parameters: self.parameters(), fold_in })))
            }
        );
    };
}

pub(crate) use method_by_folding;
