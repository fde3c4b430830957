use bugsift_core::{Explanation, Query, Result};
use bugsift_index::{Postings, QueryTerm, Snapshot, TermId};
use foldhash::HashMap;

use super::{Bm25, Lengths};
use crate::scorer::retrieve_by_scores;
use crate::{Scorer, by_term};

/// [`Bm25`] fitted to a snapshot.
#[derive(Clone, Debug)]
pub struct Bm25Model {
    settings: Bm25,
    snapshot: Snapshot,
    fields: Vec<SearchedField>,
}

#[derive(Clone, Debug)]
struct SearchedField {
    number: usize,
    /// By position: what one occurrence in this field adds to `D`.
    worth: Vec<f32>,
}

impl Bm25Model {
    pub(super) fn new(settings: &Bm25, snapshot: &Snapshot) -> Self {
        let names = snapshot.schema().fields();
        let searched: Vec<(usize, f32)> = (0..names.len())
            .map(|number| (number, settings.weight_of(&names[number])))
            .filter(|&(_, weight)| weight > 0.0)
            .collect();
        let fields = searched.iter().map(|&(number, weight)| {
            let b = settings.field_b.get(&names[number]).copied().unwrap_or(settings.b);
            let worth = match settings.lengths {
                Lengths::Joined => occurrence_worth(snapshot, &searched, weight, b),
                Lengths::ByField => occurrence_worth(snapshot, &[(number, 1.0)], weight, b),
            };
            SearchedField { number, worth }
        });
        Self { settings: settings.clone(), snapshot: snapshot.clone(), fields: fields.collect() }
    }

    /// The terms of `query` with their frequencies under [`Bm25::query_weights`].
    pub fn query_terms(&self, query: &Query) -> Result<Vec<QueryTerm>> {
        let weight = |field: &str| self.settings.query_weights.get(field).copied().unwrap_or(1.0);
        self.snapshot.weighted_query_terms(query, weight)
    }

    /// [`Scorer::scores`] for a query that is already analysed, so that models can share that work.
    pub fn score_terms(&self, terms: &[QueryTerm]) -> Result<Vec<f32>> {
        let parts = |term, postings: &_, parts: &mut _| self.parts(term, postings, parts);
        by_term::scores(&self.snapshot, &by_term::bounded(terms), parts)
    }

    /// [`Scorer::scores_at`] for an analysed query. It reads just these documents' term vectors.
    pub fn score_terms_at(&self, terms: &[QueryTerm], positions: &[usize]) -> Result<Vec<f32>> {
        let terms = by_term::bounded(terms);
        let places: HashMap<TermId, usize> = terms.iter().map(|term| term.term).zip(0..).collect();
        // For each query term, the documents that hold it and their `D`.
        let mut matches = vec![Vec::new(); terms.len()];
        for (slot, &position) in positions.iter().enumerate() {
            let vector = self.snapshot.term_vector(position)?;
            for (entry, term) in vector.terms().iter().enumerate() {
                let Some(&place) = places.get(term) else { continue };
                let frequency = self.fields.iter().fold(0.0, |sum, field| {
                    sum + f32::from(vector.counts(field.number)[entry]) * field.worth[position]
                });
                matches[place].push((slot, frequency));
            }
        }
        let (mut scores, mut postings) = (vec![0.0; positions.len()], Postings::default());
        for term in terms {
            let matches = &matches[places[&term.term]];
            if !matches.is_empty() {
                let weight = self.weight(term, self.document_frequency(term.term, &mut postings)?);
                for &(slot, frequency) in matches {
                    scores[slot] += weight * self.saturate(frequency);
                }
            }
        }
        Ok(scores)
    }

    /// The highest score that these terms could give: each saturated. It makes queries comparable.
    pub fn ceiling(&self, terms: &[QueryTerm]) -> Result<f32> {
        let mut postings = Postings::default();
        by_term::bounded(terms).into_iter().try_fold(0.0, |sum, term| {
            Ok(sum + self.weight(term, self.document_frequency(term.term, &mut postings)?))
        })
    }

    fn parts(&self, term: QueryTerm, postings: &Postings, parts: &mut Vec<f32>) {
        parts.resize(postings.len(), 0.0);
        for field in &self.fields {
            let entries = postings.positions().iter().zip(postings.counts(field.number));
            for (frequency, (&position, &count)) in parts.iter_mut().zip(entries) {
                *frequency += f32::from(count) * field.worth[position as usize];
            }
        }
        let weight = self.weight(term, self.holders(postings));
        parts.iter_mut().for_each(|part| *part = weight * self.saturate(*part));
    }

    /// `idf · Q`.
    fn weight(&self, term: QueryTerm, document_frequency: usize) -> f32 {
        let Bm25 { idf, query_tf, k3, .. } = self.settings;
        let frequency = query_tf.weight(term.weight);
        let frequency = k3.map_or(frequency, |k3| (k3 + 1.0) * frequency / (k3 + frequency));
        idf.weight(document_frequency, self.snapshot.len()) * frequency
    }

    #[inline]
    fn saturate(&self, frequency: f32) -> f32 {
        // The floor gives 0 in place of 0/0 when `k1` is 0.
        frequency / (self.settings.k1.max(f32::MIN_POSITIVE) + frequency)
    }

    fn searches_all_fields(&self) -> bool {
        self.fields.len() == self.snapshot.schema().fields().len()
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
        match &self.fields[..] {
            _ if self.searches_all_fields() => postings.len(),
            [only] => postings.counts(only.number).iter().filter(|&&count| count > 0).count(),
            fields => {
                let mut any = vec![0; postings.len()];
                for field in fields {
                    any.iter_mut().zip(postings.counts(field.number)).for_each(|(a, b)| *a |= b);
                }
                any.iter().filter(|&&count| count > 0).count()
            }
        }
    }
}

/// `weight / (1 − b + b·length/average)` by position, where length is a weighted sum over `fields`.
fn occurrence_worth(snapshot: &Snapshot, fields: &[(usize, f32)], weight: f32, b: f32) -> Vec<f32> {
    let total =
        |&(field, weight): &(usize, f32)| f64::from(weight) * snapshot.total_length(field) as f64;
    let average = fields.iter().map(total).sum::<f64>() / snapshot.len() as f64;
    let mut norms = vec![1.0 - b; snapshot.len()];
    for &(field, field_weight) in fields.iter().filter(|field| total(field) > 0.0) {
        let slope = (f64::from(b) * f64::from(field_weight) / average) as f32;
        let lengths = snapshot.lengths(field);
        norms.iter_mut().zip(lengths).for_each(|(norm, &length)| *norm += slope * length as f32);
    }
    // An empty field has a norm of 0 when `b` is 1. Its counts are 0, so any finite worth will do.
    norms.into_iter().map(|norm| weight / norm.max(1e-12)).collect()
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
        let terms = by_term::bounded(&self.query_terms(query)?);
        let parts = |term, postings: &_, parts: &mut _| self.parts(term, postings, parts);
        by_term::explain(&self.snapshot, &terms, position, 1.0, parts)
    }
}

retrieve_by_scores!(Bm25Model);
