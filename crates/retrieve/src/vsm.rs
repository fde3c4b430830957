//! The vector space model: the cosine of weighted term vectors.

use std::sync::OnceLock;

use bugsift_core::{Explanation, Query, Result};
use bugsift_index::{Postings, QueryTerm, Snapshot};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::scorer::{require_positions, retrieve_by_scores};
use crate::settings::method_by_fit;
use crate::weighting::Tabulated;
use crate::{Idf, Scorer, Tf, by_term};

/// The norms that one thread works out at a time.
const BATCH: usize = 1024;
const SUMS: usize = 4;

/// The settings of the vector space model. Every combination of them is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vsm {
    /// The weight of a term's frequency, in documents and queries. Default [`Tf::Raw`].
    pub tf: Tf,
    /// Default [`Idf::Log`].
    pub idf: Idf,
    /// Whether the cosine is multiplied by `1/(1 + e^−x)`, where `x` is the document's length scaled
    /// from 0 for the shortest to 1 for the longest. Default false.
    pub favour_long: bool,
}

impl Default for Vsm {
    /// The textbook model: `f · ln(N/df)`.
    fn default() -> Self {
        Self { tf: Tf::Raw, idf: Idf::Log, favour_long: false }
    }
}

impl Vsm {
    /// scikit-learn's TF-IDF with `sublinear_tf`. A term that is in every document still counts.
    pub fn tfidf() -> Self {
        Self { tf: Tf::Log, idf: Idf::Smooth, favour_long: false }
    }

    /// BugLocator's rVSM, which dampens frequencies and favours long documents.
    pub fn revised() -> Self {
        Self { tf: Tf::Log, idf: Idf::Log, favour_long: true }
    }

    /// The model of `snapshot`. The documents' norms depend on the snapshot's own idf, so the first
    /// query reads every term vector, or only those that it asks to be scored.
    pub fn fit(&self, snapshot: &Snapshot) -> Result<VsmModel> {
        let idf = Tabulated::new(|df| self.idf.weight(df as usize, snapshot.len()).powi(2));
        let frequencies = snapshot.term_statistics()?.document_frequencies();
        Ok(VsmModel {
            settings: *self,
            snapshot: snapshot.clone(),
            idf_squares: frequencies.iter().map(|&frequency| idf.of(frequency)).collect(),
            priors: self.favour_long.then(|| length_priors(snapshot)),
            scales: OnceLock::new(),
        })
    }
}

method_by_fit!(Vsm);

fn length_priors(snapshot: &Snapshot) -> Vec<f32> {
    let lengths = by_term::document_lengths(snapshot);
    let shortest = lengths.iter().copied().fold(f32::INFINITY, f32::min);
    let range = (lengths.iter().copied().fold(0.0, f32::max) - shortest).max(1.0);
    lengths.iter().map(|length| 1.0 / (1.0 + ((shortest - length) / range).exp())).collect()
}

/// [`Vsm`] fitted to a snapshot.
#[derive(Clone, Debug)]
pub struct VsmModel {
    settings: Vsm,
    snapshot: Snapshot,
    /// By term.
    idf_squares: Vec<f32>,
    priors: Option<Vec<f32>>,
    /// By position: the document's prior over its norm.
    scales: OnceLock<Vec<f32>>,
}

impl VsmModel {
    /// [`Scorer::scores`] for a query that is already analysed, so that models can share that work.
    pub fn score_terms(&self, terms: &[QueryTerm]) -> Result<Vec<f32>> {
        let mut scores = self.products(terms)?;
        scores.iter_mut().zip(self.scales()?).for_each(|(score, scale)| *score *= scale);
        Ok(scores)
    }

    /// [`Scorer::scores_at`] for an analysed query. It needs the norms of just these documents.
    pub fn score_terms_at(&self, terms: &[QueryTerm], positions: &[usize]) -> Result<Vec<f32>> {
        require_positions(&self.snapshot, positions)?;
        let products = self.products(terms)?;
        let scales = self.scales_at(positions.iter().copied())?;
        Ok(positions.iter().zip(scales).map(|(&at, scale)| products[at] * scale).collect())
    }

    /// The product of the query's unit vector and each document's vector.
    fn products(&self, terms: &[QueryTerm]) -> Result<Vec<f32>> {
        by_term::scores(&self.snapshot, &self.unit_query(terms), self.parts())
    }

    /// Each term's entry in the query's unit vector, times the idf of the documents' side.
    fn unit_query(&self, terms: &[QueryTerm]) -> Vec<QueryTerm> {
        let idf_square = |term: &QueryTerm| self.idf_squares.get(term.term as usize).copied();
        let weighted: Vec<_> = by_term::bounded(terms)
            .iter()
            .filter_map(|term| {
                let tf = f64::from(self.settings.tf.weight(term.weight));
                Some((term.term, tf, f64::from(idf_square(term).filter(|&idf| idf > 0.0)?)))
            })
            .collect();
        let norm = weighted.iter().map(|(_, tf, square)| tf * tf * square).sum::<f64>().sqrt();
        let unit = |(term, tf, square)| QueryTerm { term, weight: (tf * square / norm) as f32 };
        weighted.into_iter().map(unit).collect()
    }

    fn parts(&self) -> impl FnMut(QueryTerm, &Postings, &mut Vec<f32>) {
        let tf = Tabulated::new(|count| self.settings.tf.weight(count as f32));
        let mut totals = Vec::new();
        move |term, postings, parts| {
            by_term::sum_fields(&self.snapshot, |field| postings.counts(field), &mut totals);
            parts.extend(totals.iter().map(|&total| term.weight * tf.of(total)));
        }
    }

    fn scales(&self) -> Result<&[f32]> {
        if let Some(scales) = self.scales.get() {
            return Ok(scales);
        }
        let count = self.snapshot.len();
        let batches: Vec<Vec<f32>> = (0..count)
            .into_par_iter()
            .step_by(BATCH)
            .map(|first| self.scales_at(first..count.min(first + BATCH)))
            .collect::<Result<_>>()?;
        Ok(self.scales.get_or_init(|| batches.concat()))
    }

    fn scales_at(&self, positions: impl Iterator<Item = usize>) -> Result<Vec<f32>> {
        let tf_square = Tabulated::new(|count| self.settings.tf.weight(count as f32).powi(2));
        let mut totals = Vec::new();
        let scale = |position| {
            let vector = self.snapshot.term_vector(position)?;
            by_term::sum_fields(&self.snapshot, |field| vector.counts(field), &mut totals);
            let square = |term: u32, total| tf_square.of(total) * self.idf_squares[term as usize];
            // Separate sums do not wait for each other.
            let mut sums = [0.0; SUMS];
            let (terms, last_terms) = vector.terms().as_chunks::<SUMS>();
            let (totals, last_totals) = totals.as_chunks::<SUMS>();
            for (terms, totals) in terms.iter().zip(totals) {
                (0..SUMS).for_each(|lane| sums[lane] += square(terms[lane], totals[lane]));
            }
            let rest =
                last_terms.iter().zip(last_totals).map(|(&term, &total)| square(term, total));
            let norm = rest.chain(sums).sum::<f32>().sqrt();
            let prior = self.priors.as_ref().map_or(1.0, |priors| priors[position]);
            Ok(if norm > 0.0 { prior / norm } else { 0.0 })
        };
        positions.map(scale).collect()
    }
}

impl Scorer for VsmModel {
    fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    fn scores(&self, query: &Query) -> Result<Vec<f32>> {
        self.score_terms(&self.snapshot.query_terms(query)?)
    }

    fn scores_at(&self, query: &Query, positions: &[usize]) -> Result<Vec<f32>> {
        self.score_terms_at(&self.snapshot.query_terms(query)?, positions)
    }

    fn explain_at(&self, query: &Query, position: usize) -> Result<Explanation> {
        let terms = self.unit_query(&self.snapshot.query_terms(query)?);
        let scale = self.scales_at(std::iter::once(position))?[0];
        by_term::explain(&self.snapshot, &terms, position, scale, self.parts())
    }
}

retrieve_by_scores!(VsmModel);
