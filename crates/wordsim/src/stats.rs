use bugsift_core::Result;
use serde::{Deserialize, Serialize};

use crate::{Model, Settings, TagWeights};

/// How a model was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// The documents counted.
    pub documents: u64,
    /// Their distinct tags.
    pub tags: usize,
    /// The α, β and γ in use, whether tuned or given.
    pub weights: TagWeights,
    /// The settings.
    pub settings: Settings,
}

/// A summary of a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stats {
    /// The known words.
    pub words: usize,
    /// The rows of `Word_Similarity`, which holds each pair in both orders.
    pub pairs: u64,
    /// How close words are to their most similar word.
    pub best_scores: BestScores,
    /// `None` for a database of the original schema.
    #[serde(flatten)]
    pub training: Option<Training>,
}

/// The distribution of each word's similarity to its most similar word.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct BestScores {
    /// The mean.
    pub mean: f32,
    /// The minimum, the three quartiles and the maximum.
    pub quartiles: [f32; 5],
    /// The words in each tenth of the range, from `0 ≤ s < 0.1` to `0.9 ≤ s ≤ 1`.
    pub histogram: [usize; 10],
}

impl Model {
    /// The model's size, settings and [best scores](Self::best_scores).
    pub fn stats(&self) -> Result<Stats> {
        Ok(Stats {
            words: self.words.len(),
            pairs: self.source.pair_count(),
            best_scores: self.best_scores()?,
            training: self.training.clone(),
        })
    }

    /// The distribution of each word's best score. A word that is like no other has 0.
    pub fn best_scores(&self) -> Result<BestScores> {
        let table = self.neighbour_table(1)?;
        let mut scores: Vec<_> =
            table.rows().map(|row| *row.values.first().unwrap_or(&0.0)).collect();
        scores.sort_unstable_by(f32::total_cmp);
        let Some(last) = scores.len().checked_sub(1) else { return Ok(BestScores::default()) };
        let mut histogram = [0; 10];
        scores.iter().for_each(|score| histogram[((score * 10.0) as usize).min(9)] += 1);
        let sum: f64 = scores.iter().copied().map(f64::from).sum();
        Ok(BestScores {
            mean: (sum / scores.len() as f64) as f32,
            quartiles: std::array::from_fn(|quarter| scores[last * quarter / 4]),
            histogram,
        })
    }
}
