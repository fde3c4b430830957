//! From counts to the rows that are compared: `WPPMI(i, j) = W(j) · PPMI(i, j)`.

use bugsift_core::{Progress, Result};
use bugsift_math::{Cooccurrence, SparseRow, SparseRows};

use crate::rows::build_rows;
use crate::words::Words;
use crate::{Settings, TagWeights};

/// Nearly all counts are below this, and have their logarithm and discount in a table.
const SMALL_COUNTS: u32 = 256;

#[derive(Debug)]
pub(crate) struct Weighting {
    /// By term id. Columns rise with it, so a sorted row of counts gives a sorted vector.
    contexts: Vec<Option<Context>>,
    width: usize,
    ln_total: f64,
    discount: f64,
    small_counts: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug)]
struct Context {
    column: u32,
    ln_smoothed: f64,
    weight: f64,
}

impl Weighting {
    pub(crate) fn new(words: &Words, settings: &Settings, weights: TagWeights) -> Self {
        let mut facts = words.facts.clone();
        facts.sort_unstable_by_key(|word| word.term_id);
        let mut contexts = vec![None; facts.last().map_or(0, |word| word.term_id as usize + 1)];
        let mut total = 0.0;
        for (column, word) in (0..).zip(&facts) {
            let smoothed = (word.meetings as f64).powf(settings.smoothing);
            total += smoothed;
            let weight = weights.to_array()[word.kind as usize];
            contexts[word.term_id as usize] =
                (smoothed > 0.0).then(|| Context { column, ln_smoothed: smoothed.ln(), weight });
        }
        let discount = settings.discount;
        let small_counts = (0..SMALL_COUNTS).map(|count| log_and_trust(count, discount)).collect();
        Self { contexts, width: facts.len(), ln_total: f64::ln(total), discount, small_counts }
    }

    /// The vector of a word with these `counts`, whose sum over known words is `meetings`.
    pub(crate) fn vector(
        &self,
        meetings: u64,
        counts: SparseRow<'_, u32>,
    ) -> impl Iterator<Item = (u32, f32)> {
        let ln_meetings = (meetings.max(1) as f64).ln();
        counts.iter().filter_map(move |(term_id, count)| {
            let context = self.contexts.get(term_id as usize)?.as_ref()?;
            let (ln_count, trust) = match self.small_counts.get(count as usize) {
                Some(&known) => known,
                None => log_and_trust(count, self.discount),
            };
            let pair =
                Cooccurrence::from_logs(ln_count, ln_meetings, context.ln_smoothed, self.ln_total);
            let pmi = pair.pmi();
            // Rounding leaves independent words a PMI near 1e-16, which scaling would blow up.
            let value = (pmi * trust * context.weight) as f32;
            (pmi > 1e-9 && value > 0.0).then_some((context.column, value))
        })
    }

    /// Each word's vector, of length 1.
    pub(crate) fn vectors(
        &self,
        words: &Words,
        meetings: &SparseRows<u32>,
        progress: &Progress,
    ) -> Result<SparseRows> {
        let push = |(): &mut (), id: usize, rows: &mut SparseRows| {
            let word = words.facts[id];
            rows.push_row(self.vector(word.meetings, meetings.row(word.term_id as usize)));
        };
        let mut vectors =
            build_rows((words.len(), self.width), "weighting", progress, || (), push)?;
        vectors.normalize_rows();
        Ok(vectors)
    }
}

fn log_and_trust(count: u32, discount: f64) -> (f64, f64) {
    let count = f64::from(count);
    (count.ln(), count / (count + discount))
}

/// The rows of `U·√Σ` in a truncated SVD of `vectors`, of length 1.
#[cfg(feature = "svd")]
pub(crate) fn reduce(vectors: &SparseRows, rank: usize, progress: &Progress) -> Result<SparseRows> {
    let method =
        bugsift_math::RandomizedSvd { iterations: 3, ..bugsift_math::RandomizedSvd::new(rank) };
    let svd = method.decompose(vectors, progress)?;
    let mut reduced = SparseRows::new(rank);
    for (id, original) in vectors.rows().enumerate() {
        // A word without context has only rounding noise here.
        let dimensions = if original.columns.is_empty() { 0 } else { svd.values.len() };
        reduced.push_row(
            (0..dimensions).map(|at| (at as u32, svd.left[[id, at]] * svd.values[at].sqrt())),
        );
    }
    reduced.normalize_rows();
    Ok(reduced)
}

#[cfg(not(feature = "svd"))]
pub(crate) fn reduce(_: &SparseRows, _: usize, _: &Progress) -> Result<SparseRows> {
    Err(bugsift_core::Error::parameter("svd_rank", "bugsift-wordsim lacks its `svd` feature"))
}
