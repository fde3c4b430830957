//! Scoring for the models in which each query term adds its own part to a document's score.

use bugsift_core::{Contribution, Explanation, Query, Result};
use bugsift_index::{Postings, QueryTerm, Snapshot, TermId};

/// A query weight above this counts as this, which keeps every score finite.
const HEAVIEST: f32 = 1e12;

/// Adds up what `parts` gives each posting of each term.
pub(crate) fn scores(
    snapshot: &Snapshot,
    terms: &[QueryTerm],
    mut parts: impl FnMut(QueryTerm, &Postings, &mut Vec<f32>),
) -> Result<Vec<f32>> {
    let mut scores = vec![0.0; snapshot.len()];
    let (mut postings, mut buffer) = (Postings::default(), Vec::new());
    for &term in terms {
        snapshot.read_postings(term.term, &mut postings)?;
        buffer.clear();
        parts(term, &postings, &mut buffer);
        for (&position, part) in postings.positions().iter().zip(&buffer) {
            scores[position as usize] += part;
        }
    }
    Ok(scores)
}

/// What `parts` gives the document at `position` for each term, times `scale`.
pub(crate) fn explain(
    snapshot: &Snapshot,
    terms: &[QueryTerm],
    position: usize,
    scale: f32,
    mut parts: impl FnMut(QueryTerm, &Postings, &mut Vec<f32>),
) -> Result<Explanation> {
    let held: foldhash::HashSet<_> = snapshot.term_vector(position)?.terms().iter().collect();
    let (mut postings, mut buffer) = (Postings::default(), Vec::new());
    let mut contributions = Vec::new();
    for &term in terms.iter().filter(|term| held.contains(&term.term)) {
        snapshot.read_postings(term.term, &mut postings)?;
        buffer.clear();
        parts(term, &postings, &mut buffer);
        let mut entries = postings.positions().iter().zip(&buffer);
        if let Some((_, part)) = entries.find(|&(&found, _)| found as usize == position) {
            contributions.push(Contribution::new(snapshot.spelling(term.term)?, part * scale));
        }
    }
    Ok(Explanation::new(contributions))
}

/// Those of `terms` that have a positive weight, with that weight kept within bounds.
pub(crate) fn bounded(terms: &[QueryTerm]) -> Vec<QueryTerm> {
    let positive = terms.iter().filter(|term| term.weight > 0.0);
    positive.map(|&term| QueryTerm { weight: term.weight.min(HEAVIEST), ..term }).collect()
}

/// The distinct terms of `query`, [`bounded`].
pub(crate) fn terms_of(snapshot: &Snapshot, query: &Query) -> Result<Vec<QueryTerm>> {
    Ok(bounded(&snapshot.query_terms(query)?))
}

/// Sets `totals` to the sums over all of a snapshot's fields of what `counts` gives for each.
#[inline]
pub(crate) fn sum_fields<'a>(
    snapshot: &Snapshot,
    counts: impl Fn(usize) -> &'a [u16],
    totals: &mut Vec<u32>,
) {
    totals.clear();
    totals.extend(counts(0).iter().map(|&count| u32::from(count)));
    for field in 1..snapshot.schema().fields().len() {
        totals.iter_mut().zip(counts(field)).for_each(|(total, &count)| *total += u32::from(count));
    }
}

/// How many terms each document has in all its fields.
pub(crate) fn document_lengths(snapshot: &Snapshot) -> Vec<f32> {
    let mut lengths = vec![0.0; snapshot.len()];
    for field in 0..snapshot.schema().fields().len() {
        lengths
            .iter_mut()
            .zip(snapshot.lengths(field))
            .for_each(|(sum, &part)| *sum += part as f32);
    }
    lengths
}

/// The term that stands for `word` as a whole, if the snapshot uses it. An identifier's parts follow
/// that term, and are left out.
pub(crate) fn term_of_word(snapshot: &Snapshot, word: &str) -> Result<Option<TermId>> {
    snapshot.analyzer().terms(word).first().map_or(Ok(None), |term| snapshot.term_id(term))
}
