//! The Jensen-Shannon model.

use std::f32::consts::LN_2;

use bugsift_core::{Explanation, Query, Result};
use bugsift_index::{Postings, QueryTerm, Snapshot};
use serde::{Deserialize, Serialize};

use crate::scorer::retrieve_by_scores;
use crate::settings::method_by_fit;
use crate::{Scorer, by_term};

/// The Jensen-Shannon model, which has no settings.
///
/// The query and the document are each a distribution over terms. The score is 1 less their
/// Jensen-Shannon divergence in bits: 0 if they share no term, and 1 if they are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Jsm {}

impl Jsm {
    /// The model of `snapshot`. It reads only the documents' lengths, so it is cheap to make.
    pub fn fit(&self, snapshot: &Snapshot) -> Result<JsmModel> {
        Ok(JsmModel { snapshot: snapshot.clone(), lengths: by_term::document_lengths(snapshot) })
    }
}

method_by_fit!(Jsm);

/// [`Jsm`] fitted to a snapshot.
#[derive(Clone, Debug)]
pub struct JsmModel {
    snapshot: Snapshot,
    lengths: Vec<f32>,
}

impl JsmModel {
    fn distribution(&self, query: &Query) -> Result<Vec<QueryTerm>> {
        let mut terms = by_term::terms_of(&self.snapshot, query)?;
        let total: f32 = terms.iter().map(|term| term.weight).sum();
        terms.iter_mut().for_each(|term| term.weight /= total);
        terms.retain(|term| term.weight.is_normal());
        Ok(terms)
    }

    /// A term that only one side has adds exactly its share to the divergence, so the similarity
    /// is a sum over the shared terms alone.
    fn parts(&self) -> impl FnMut(QueryTerm, &Postings, &mut Vec<f32>) {
        let mut totals = Vec::new();
        move |QueryTerm { weight: q, .. }, postings, parts| {
            by_term::sum_fields(&self.snapshot, |field| postings.counts(field), &mut totals);
            parts.extend(postings.positions().iter().zip(&totals).map(|(&position, &total)| {
                let p = total as f32 / self.lengths[position as usize];
                (p * (q / p).ln_1p() + q * (p / q).ln_1p()) / (2.0 * LN_2)
            }));
        }
    }
}

impl Scorer for JsmModel {
    fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    fn scores(&self, query: &Query) -> Result<Vec<f32>> {
        by_term::scores(&self.snapshot, &self.distribution(query)?, self.parts())
    }

    fn explain_at(&self, query: &Query, position: usize) -> Result<Explanation> {
        by_term::explain(&self.snapshot, &self.distribution(query)?, position, 1.0, self.parts())
    }
}

retrieve_by_scores!(JsmModel);
