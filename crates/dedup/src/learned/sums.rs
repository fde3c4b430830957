//! The weights as plain arrays, so that a query scores its candidates without building a table.

use bugsift_core::{Error, Result};
use bugsift_math::{dot, top_k};
use bugsift_rank::learn::{Model, Transform};

use super::profile::ratio;
use super::signals::{Glance, Signal, Signals};

/// The columns of [`evidence`].
pub(super) const EVIDENCE: [&str; 8] = [
    "constant",
    "log share",
    "log odds",
    "words",
    "title covered",
    "title kept",
    "bucket size",
    "recent duplicates",
];
/// Added to the rivals' share, so that having no rivals is not endless evidence.
const LEAST_RIVALRY: f32 = 0.01;
/// Lessons are replayed with habits and weights that have seen them, which promises new reports too
/// much: by this, in log odds, on the older halves of the public sets.
const OPTIMISM: f32 = 0.2;

/// Each sum differs from its model's score by a constant, which changes no order or probability.
pub(super) struct Sums {
    glance: Signals,
    raw: Signals,
    over_best: Signals,
    calibration: [f32; EVIDENCE.len()],
}

impl Sums {
    pub(super) fn new(glance: &Model, ranking: &Model, calibration: &Model) -> Result<Self> {
        let ([glance, _], [raw, over_best]) = (by_signal(glance)?, by_signal(ranking)?);
        let weight = |name| {
            let named = calibration.weights().filter(|(input, _)| input.name == name);
            named.map(|(_, weight)| weight).sum()
        };
        Ok(Self { glance, raw, over_best, calibration: EVIDENCE.map(weight) })
    }

    /// What a glance makes of a bucket.
    pub(super) fn promise(&self, row: &Glance) -> f32 {
        dot(&self.glance.0[..row.0.len()], &row.0)
    }

    /// The score of each row, with what `added` signals give it.
    pub(super) fn scores(
        &self,
        rows: &[&Signals],
        shortlist: usize,
        added: Option<&[f32]>,
    ) -> Vec<f32> {
        let weights = self.weights(&rows[..shortlist]);
        let mut scores: Vec<f32> = rows.iter().map(|row| dot(&weights.0, &row.0)).collect();
        scores.iter_mut().zip(added.unwrap_or_default()).for_each(|(sum, added)| *sum += added);
        scores
    }

    /// The row that its text alone speaks for most, and its share by the text alone.
    pub(super) fn leader_by_text(&self, rows: &[&Signals]) -> Option<(usize, f32)> {
        let mut weights = self.weights(rows);
        Signal::CIRCUMSTANCES.iter().for_each(|&signal| weights[signal] = 0.0);
        let scores: Vec<f32> = rows.iter().map(|row| dot(&weights.0, &row.0)).collect();
        let (row, score) = *top_k(&scores, 1).first()?;
        Some((row as usize, (score - log_total(&scores)).exp()))
    }

    /// The weights for one query, whose shortlist has these `rows`.
    fn weights(&self, rows: &[&Signals]) -> Signals {
        let (mut best, mut weights) = (Signals::new(), self.raw);
        rows.iter().for_each(|row| best.raise_to(row));
        for &signal in Signal::ALL {
            weights[signal] += ratio(self.over_best[signal], best[signal]);
        }
        weights
    }

    /// The chance of each row being the query's bucket.
    pub(super) fn probabilities(
        &self,
        rows: &[&Signals],
        scores: &[f32],
        shortlist: usize,
    ) -> Vec<f32> {
        let total = log_total(&scores[..shortlist]);
        let probability = |(row, score): (&&Signals, &f32)| {
            let logit = dot(&self.calibration, &evidence(score - total, |signal| row[signal]));
            1.0 / (1.0 + (OPTIMISM - logit).exp())
        };
        rows.iter().zip(scores).map(probability).collect()
    }
}

/// The log of the sum of the scores' exponentials. A score less this is the log of its share.
pub(super) fn log_total(scores: &[f32]) -> f32 {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    best + scores.iter().map(|score| (score - best).exp()).sum::<f32>().ln()
}

/// What speaks for a bucket being the query's, given the log of its share.
pub(super) fn evidence(share: f32, value: impl Fn(Signal) -> f32) -> [f32; EVIDENCE.len()] {
    let odds = share - (1.0 + LEAST_RIVALRY - share.exp()).ln();
    let [words, covered, kept] = [Signal::Words, Signal::QueryTitle, Signal::KeptTitle].map(&value);
    [1.0, share, odds, words, covered, kept, value(Signal::Size).min(2.0), value(Signal::Heat)]
}

/// The weights of the built-in signals as they are, and over their best values.
fn by_signal(model: &Model) -> Result<[Signals; 2]> {
    let (mut raw, mut over_best) = (Signals::new(), Signals::new());
    for (input, weight) in model.weights() {
        let Some(&signal) = Signal::ALL.iter().find(|it| it.name() == input.name) else { continue };
        match input.transform {
            Transform::Raw => raw[signal] += weight,
            Transform::OverBest => over_best[signal] += weight,
            other => {
                return Err(Error::parameter("weights", format!("{other:?} is not supported")));
            }
        }
    }
    Ok([raw, over_best])
}
