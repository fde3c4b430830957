//! What LSI and LDA share: a space that is learned from one snapshot, into which the documents of
//! any snapshot are folded.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use bugsift_core::{Query, Result, Retriever};
use bugsift_index::{Method, Parameters, Snapshot, TermId};
use bugsift_math::{SparseRows, dot};
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::by_term;

/// Turns counts of terms into a vector of length 1, or into zeros if there is nothing to go on.
pub(crate) trait Space: Send + Sync {
    /// `terms` holds columns of the [`Corpus`] and their frequencies.
    fn embed(&self, terms: &[(u32, f32)]) -> Vec<f32>;
}

/// The snapshot that a space is learned from, and the terms that it has columns for.
pub(crate) struct Corpus {
    snapshot: Snapshot,
    /// By column, commonest first. That order is the same in any index of these documents.
    pub(crate) terms: Vec<TermId>,
    /// By term.
    columns: Vec<Option<u32>>,
}

impl Corpus {
    pub(crate) fn new(snapshot: &Snapshot, max_terms: usize) -> Result<Self> {
        let statistics = snapshot.term_statistics()?;
        let mut terms = statistics.terms().to_vec();
        terms.sort_by_key(|&term| Reverse(statistics.document_frequencies()[term as usize]));
        terms.truncate(max_terms);
        let mut columns = vec![None; snapshot.term_id_limit()];
        (0..).zip(&terms).for_each(|(column, &term)| columns[term as usize] = Some(column));
        Ok(Self { snapshot: snapshot.clone(), terms, columns })
    }

    /// A row of counts for each of its own documents.
    pub(crate) fn counts(&self) -> Result<SparseRows<u32>> {
        let mut rows = SparseRows::new(self.terms.len());
        for position in 0..self.snapshot.len() {
            rows.push_row(self.row(&self.snapshot, self.snapshot.term_vector(position)?.totals())?);
        }
        Ok(rows)
    }

    /// Puts columns in place of the terms of `snapshot`, and leaves out those that have none.
    fn row<T>(
        &self,
        snapshot: &Snapshot,
        entries: impl ExactSizeIterator<Item = (TermId, T)>,
    ) -> Result<Vec<(u32, T)>> {
        let is_own = snapshot.is_same(&self.snapshot);
        let mut row = Vec::with_capacity(entries.len());
        for (term, value) in entries {
            // Another snapshot may be of another index, which numbers its terms otherwise.
            let own =
                if is_own { Some(term) } else { self.snapshot.term_id(snapshot.term(term)?)? };
            if let Some(&Some(column)) = own.and_then(|own| self.columns.get(own as usize)) {
                row.push((column, value));
            }
        }
        Ok(row)
    }
}

pub(crate) struct Learned<S> {
    pub(crate) space: S,
    corpus: Corpus,
    /// The documents last folded in. The next snapshot will share most of them.
    latest: Mutex<Option<Arc<Vectors>>>,
}

struct Vectors {
    snapshot: Snapshot,
    by_position: Vec<Arc<[f32]>>,
}

impl Vectors {
    /// Its vector of the document at `position` in `other`, if it has that very document.
    fn shared(&self, other: &Snapshot, position: usize) -> Result<Option<&Arc<[f32]>>> {
        let Some(own) = self.snapshot.position_of(other.document(position)?) else {
            return Ok(None);
        };
        // A number may mean another document in another index, but term vectors never change, and
        // both snapshots keep theirs alive: one address is one document.
        let (ours, theirs) = (self.snapshot.term_vector(own)?, other.term_vector(position)?);
        Ok(std::ptr::eq(ours.terms(), theirs.terms()).then(|| &self.by_position[own]))
    }
}

/// A snapshot's documents as vectors in a learned space.
pub(crate) struct Folded<S> {
    pub(crate) learned: Arc<Learned<S>>,
    vectors: Arc<Vectors>,
}

impl<S: Space> Folded<S> {
    /// The corpus's own documents.
    pub(crate) fn new(space: S, corpus: Corpus) -> Result<Self> {
        let snapshot = corpus.snapshot.clone();
        Self::of(Arc::new(Learned { space, corpus, latest: Mutex::default() }), snapshot)
    }

    /// The documents of `snapshot` in the same space.
    pub(crate) fn fold_in(&self, snapshot: &Snapshot) -> Result<Self> {
        self.snapshot().analyzer().settings().require(snapshot.analyzer())?;
        Self::of(Arc::clone(&self.learned), snapshot.clone())
    }

    fn of(learned: Arc<Learned<S>>, snapshot: Snapshot) -> Result<Self> {
        let earlier = learned.latest.lock().clone();
        let vector = |position| {
            if let Some(earlier) = &earlier
                && let Some(vector) = earlier.shared(&snapshot, position)?
            {
                return Ok(Arc::clone(vector));
            }
            let counts = snapshot.term_vector(position)?.totals();
            let row =
                learned.corpus.row(&snapshot, counts.map(|(term, count)| (term, count as f32)))?;
            Ok(learned.space.embed(&row).into())
        };
        let by_position = (0..snapshot.len()).into_par_iter().map(vector).collect::<Result<_>>()?;
        let vectors = Arc::new(Vectors { snapshot, by_position });
        learned.latest.lock().replace(Arc::clone(&vectors));
        Ok(Self { learned, vectors })
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.vectors.snapshot
    }

    /// The columns and frequencies of the query's terms that the space knows.
    pub(crate) fn query_row(&self, query: &Query) -> Result<Vec<(u32, f32)>> {
        let corpus = &self.learned.corpus;
        let terms = by_term::terms_of(&corpus.snapshot, query)?.into_iter();
        corpus.row(&corpus.snapshot, terms.map(|term| (term.term, term.weight)))
    }

    pub(crate) fn query_vector(&self, query: &Query) -> Result<Vec<f32>> {
        Ok(self.learned.space.embed(&self.query_row(query)?))
    }

    pub(crate) fn vector(&self, position: usize) -> Result<&[f32]> {
        self.snapshot().document(position)?;
        Ok(&self.vectors.by_position[position])
    }

    pub(crate) fn scores(&self, query: &Query) -> Result<Vec<f32>> {
        let query = self.query_vector(query)?;
        Ok(self.vectors.by_position.iter().map(|document| dot(document, &query)).collect())
    }

    /// A readable word for the term in `column`.
    pub(crate) fn word(&self, column: u32) -> Result<String> {
        let Corpus { snapshot, terms, .. } = &self.learned.corpus;
        snapshot.spelling(terms[column as usize])
    }
}

impl<S> fmt::Debug for Folded<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Folded")
            .field("learned_from", &self.learned.corpus.snapshot)
            .field("snapshot", &self.vectors.snapshot)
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
