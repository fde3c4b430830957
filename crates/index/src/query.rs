use bugsift_core::{Interner, Query, Result};

use crate::{Snapshot, TermId};

/// A term of a query that the snapshot's documents use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueryTerm {
    /// The term.
    pub term: TermId,
    /// The sum of the weights of its occurrences in the query.
    pub weight: f32,
}

impl Snapshot {
    /// The distinct terms of a query's clauses and alternatives, in the order of first use.
    pub fn query_terms(&self, query: &Query) -> Result<Vec<QueryTerm>> {
        self.weighted_query_terms(query, |_| 1.0)
    }

    /// As [`query_terms`](Self::query_terms), with each clause's weight times that of its field.
    pub fn weighted_query_terms(
        &self,
        query: &Query,
        field_weight: impl Fn(&str) -> f32,
    ) -> Result<Vec<QueryTerm>> {
        let clauses = query
            .clauses
            .iter()
            .map(|clause| (clause.text.as_str(), clause.weight * field_weight(&clause.field)));
        let alternatives = query.groups.iter().flat_map(|group| &group.alternatives);
        self.terms_of(
            clauses.chain(
                alternatives.map(|alternative| (alternative.word.as_str(), alternative.score)),
            ),
        )
    }

    /// The distinct terms of weighted texts. A text without a positive, finite weight is left out.
    pub fn terms_of<'a>(
        &self,
        texts: impl IntoIterator<Item = (&'a str, f32)>,
    ) -> Result<Vec<QueryTerm>> {
        let (mut terms, mut weights) = (Interner::default(), Vec::new());
        for (text, weight) in
            texts.into_iter().filter(|(_, weight)| weight.is_finite() && *weight > 0.0)
        {
            self.analyzer().analyze(text, &mut |term| {
                let place = terms.intern(term) as usize;
                weights.resize(terms.len(), 0.0);
                weights[place] += weight;
            });
        }
        let mut known = Vec::with_capacity(terms.len());
        for (text, weight) in terms.iter().zip(weights) {
            known.extend(self.term_id(text)?.map(|term| QueryTerm { term, weight }));
        }
        Ok(known)
    }
}
