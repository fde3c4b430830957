use bugsift_core::{Contribution, Explanation, Query, Result};
use bugsift_index::{Postings, QueryTerm, Snapshot, TermId};
use foldhash::HashMap;

use super::Bm25;
use super::kernel::Kernel;
use crate::scorer::retrieve_by_scores;
use crate::{Scorer, by_term};

/// [`Bm25`] fitted to a snapshot.
#[derive(Clone, Debug)]
pub struct Bm25Model {
    settings: Bm25,
    snapshot: Snapshot,
    kernel: Kernel,
}

impl Bm25Model {
    pub(super) fn new(settings: &Bm25, snapshot: &Snapshot) -> Self {
        let kernel = Kernel::new(settings, snapshot);
        Self { settings: settings.clone(), snapshot: snapshot.clone(), kernel }
    }

    /// The terms of `query` with their frequencies under [`Bm25::query_weights`].
    pub fn query_terms(&self, query: &Query) -> Result<Vec<QueryTerm>> {
        let weight = |field: &str| self.settings.query_weights.get(field).copied().unwrap_or(1.0);
        self.snapshot.weighted_query_terms(query, weight)
    }

    /// [`Scorer::scores`] for a query that is already analysed, so that models can share that work.
    pub fn score_terms(&self, terms: &[QueryTerm]) -> Result<Vec<f32>> {
        let (mut scores, mut postings) = (vec![0.0; self.snapshot.len()], Postings::default());
        for term in by_term::bounded(terms) {
            self.snapshot.read_postings(term.term, &mut postings)?;
            self.kernel.add(self.weight(term, self.holders(&postings)), &postings, &mut scores);
        }
        Ok(scores)
    }

    /// [`Scorer::scores_at`] for an analysed query. It reads just these documents' term vectors.
    pub fn score_terms_at(&self, terms: &[QueryTerm], positions: &[usize]) -> Result<Vec<f32>> {
        let mut scores = vec![0.0; positions.len()];
        self.visit_matches(terms, positions, |_, slot, part| scores[slot] += part)?;
        Ok(scores)
    }

    /// The highest score that these terms could give: each saturated. It makes queries comparable.
    pub fn ceiling(&self, terms: &[QueryTerm]) -> Result<f32> {
        let mut postings = Postings::default();
        by_term::bounded(terms).into_iter().try_fold(0.0, |sum, term| {
            Ok(sum + self.weight(term, self.document_frequency(term.term, &mut postings)?))
        })
    }

    /// Tells `visit` each term, the place in `positions` of each document that holds it, and what it
    /// adds there. Terms come in the query's order, so that sums round as those from postings do.
    fn visit_matches(
        &self,
        terms: &[QueryTerm],
        positions: &[usize],
        mut visit: impl FnMut(TermId, usize, f32),
    ) -> Result<()> {
        let terms = by_term::bounded(terms);
        let mut matches: HashMap<_, _> = terms.iter().map(|term| (term.term, Vec::new())).collect();
        for (slot, &position) in positions.iter().enumerate() {
            let vector = self.snapshot.term_vector(position)?;
            for (entry, term) in vector.terms().iter().enumerate() {
                if let Some(holders) = matches.get_mut(term) {
                    let counts = |field| [vector.counts(field)[entry]];
                    holders.push((slot, self.kernel.saturated(&[position as u32], counts)[0]));
                }
            }
        }
        let mut postings = Postings::default();
        for term in terms.into_iter().filter(|term| !matches[&term.term].is_empty()) {
            let weight = self.weight(term, self.document_frequency(term.term, &mut postings)?);
            for &(slot, saturated) in &matches[&term.term] {
                visit(term.term, slot, weight * saturated);
            }
        }
        Ok(())
    }

    /// `idf · Q`.
    fn weight(&self, term: QueryTerm, document_frequency: usize) -> f32 {
        let Bm25 { idf, query_tf, k3, .. } = self.settings;
        let frequency = query_tf.weight(term.weight);
        let frequency = k3.map_or(frequency, |k3| (k3 + 1.0) * frequency / (k3 + frequency));
        idf.weight(document_frequency, self.snapshot.len()) * frequency
    }

    fn searches_all_fields(&self) -> bool {
        self.kernel.fields().count() == self.snapshot.schema().fields().len()
    }

    fn document_frequency(&self, term: TermId, postings: &mut Postings) -> Result<usize> {
        if self.searches_all_fields() {
            return self.snapshot.document_frequency(term);
        }
        self.snapshot.read_postings(term, postings)?;
        Ok(self.holders(postings))
    }

    /// How many of `postings` are in a searched field.
    fn holders(&self, postings: &Postings) -> usize {
        if self.searches_all_fields() {
            return postings.len();
        }
        let mut any = vec![0; postings.len()];
        for field in self.kernel.fields() {
            any.iter_mut().zip(postings.counts(field)).for_each(|(any, count)| *any |= count);
        }
        any.iter().map(|&count| u32::from(count > 0)).sum::<u32>() as usize
    }
}

impl Scorer for Bm25Model {
    fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    fn scores(&self, query: &Query) -> Result<Vec<f32>> {
        self.score_terms(&self.query_terms(query)?)
    }

    fn scores_at(&self, query: &Query, positions: &[usize]) -> Result<Vec<f32>> {
        self.score_terms_at(&self.query_terms(query)?, positions)
    }

    fn explain_at(&self, query: &Query, position: usize) -> Result<Explanation> {
        let mut parts = Vec::new();
        let terms = self.query_terms(query)?;
        self.visit_matches(&terms, &[position], |term, _, part| parts.push((term, part)))?;
        let spell = |(term, part)| Ok(Contribution::new(self.snapshot.spelling(term)?, part));
        Ok(Explanation::new(parts.into_iter().map(spell).collect::<Result<Vec<_>>>()?))
    }
}

retrieve_by_scores!(Bm25Model);
