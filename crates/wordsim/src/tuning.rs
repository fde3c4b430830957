//! The greedy search for α, β and γ.

use std::cmp::Reverse;

use bugsift_core::{Progress, Result};

use crate::counts::Counts;
use crate::words::Words;
use crate::{Model, TagWeights, nearest};

/// Judges a model for [`Builder::tune`](crate::Builder::tune). A closure will do.
pub trait Fitness {
    /// Higher is better. `model` stores no neighbours, so ask for them in batches, with
    /// [`neighbours_of_each`](crate::WordSimilarity::neighbours_of_each).
    fn score(&self, model: &Model) -> Result<f64>;
}

impl<F: Fn(&Model) -> Result<f64>> Fitness for F {
    fn score(&self, model: &Model) -> Result<f64> {
        self(model)
    }
}

/// A [`Fitness`] for words that are known to be alike.
///
/// It is the mean of `1 / log₂(1 + rank)` of each word among its partner's first 100 neighbours.
#[derive(Clone, Debug)]
pub struct KnownPairs {
    /// A word, and what should be near it.
    wanted: Vec<(String, String)>,
}

impl KnownPairs {
    /// Pairs with an unknown word are ignored.
    pub fn new(pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let both_ways = |(a, b): (String, String)| [(a.clone(), b.clone()), (b, a)];
        Self {
            wanted: pairs.into_iter().flat_map(|(a, b)| both_ways((a.into(), b.into()))).collect(),
        }
    }
}

impl Fitness for KnownPairs {
    fn score(&self, model: &Model) -> Result<f64> {
        let known = self.wanted.iter().filter_map(|(a, b)| model.id(a).zip(model.id(b)));
        let (words, partners): (Vec<_>, Vec<_>) = known.unzip();
        let lists = model.nearest_of_each(&words, 100)?;
        let gains = lists.iter().zip(partners).filter_map(|(list, partner)| {
            let above = list.iter().position(|&(id, _)| id == partner)?;
            Some(1.0 / (above as f64 + 2.0).log2())
        });
        Ok(gains.sum::<f64>() / words.len().max(1) as f64)
    }
}

/// The default [`Fitness`], which needs no labels: the correlation, over pairs of tags, between
/// their similarity and how they are used together (the cosine of their sets of documents).
pub(crate) struct TagAgreement {
    sample: Vec<u32>,
    tags: Vec<u32>,
    /// A row for each of `sample`, with a column for each of `tags`.
    together: Vec<f32>,
}

impl TagAgreement {
    pub(crate) fn new(counts: &Counts, words: &Words) -> Self {
        const FEWEST_USES: u64 = 3;
        const MOST_TAGS: usize = 4096;
        const SAMPLE: usize = 128;
        let known =
            counts.tags().filter(|&(_, uses)| uses >= FEWEST_USES).filter_map(|(term, uses)| {
                Some((Reverse(uses), words.terms.get(counts.terms.resolve(term))?, term))
            });
        let mut tags: Vec<_> = known.collect();
        tags.sort_unstable();
        tags.truncate(MOST_TAGS);
        let sample: Vec<_> = tags.iter().step_by(tags.len().div_ceil(SAMPLE).max(1)).collect();
        let together = sample.iter().flat_map(|&&(Reverse(uses_a), _, a)| {
            tags.iter().map(move |&(Reverse(uses_b), _, b)| {
                let shared = counts.tag_pairs.get(&(a.min(b), a.max(b))).copied().unwrap_or(0);
                shared as f32 / (uses_a as f32 * uses_b as f32).sqrt()
            })
        });
        Self {
            together: together.collect(),
            sample: sample.iter().map(|tag| tag.1).collect(),
            tags: tags.iter().map(|tag| tag.1).collect(),
        }
    }
}

impl Fitness for TagAgreement {
    fn score(&self, model: &Model) -> Result<f64> {
        let Some(vectors) = model.source.vectors()? else { return Ok(0.0) };
        let cosines = nearest::cosines(vectors, &self.sample, &self.tags);
        let differ = self.sample.iter().flat_map(|a| self.tags.iter().map(move |b| a != b));
        let centred = |values: &[f32]| -> Vec<f32> {
            let values = values.iter().zip(differ.clone()).filter(|(_, differ)| *differ);
            let values: Vec<_> = values.map(|(&value, _)| value).collect();
            let mean = values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64;
            values.iter().map(|value| value - mean as f32).collect()
        };
        Ok(bugsift_math::cosine(&centred(&cosines), &centred(&self.together)).into())
    }
}

/// From equal weights, takes the best step up or down in one weight for as long as that helps,
/// first by a factor of 2 and then of √2. The result has γ = 1.
pub(crate) fn search(
    progress: &Progress,
    mut fitness: impl FnMut(TagWeights) -> Result<f64>,
) -> Result<TagWeights> {
    // A point is α and β in powers of √2. Cosines ignore scale, so a step in γ is one in both.
    const STEPS: [(i32, i32); 6] = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1)];
    const FARTHEST: i32 = 8;
    // Less is noise, which would lead far across a flat stretch.
    const LEAST_GAIN: f64 = 1e-3;
    let weight = |power: i32| (f64::from(power) / 2.0).exp2();
    let weights =
        |(alpha, beta)| TagWeights { alpha: weight(alpha), beta: weight(beta), gamma: 1.0 };

    let mut tried = vec![(0, 0)];
    let (mut best, mut best_score) = ((0, 0), fitness(TagWeights::EQUAL)?);
    for stride in [2, 1] {
        let mut centre = None;
        while centre != Some(best) {
            let (alpha, beta) = *centre.insert(best);
            for point in STEPS.map(|(a, b)| (alpha + a * stride, beta + b * stride)) {
                if point.0.abs().max(point.1.abs()) <= FARTHEST && !tried.contains(&point) {
                    progress.report("tuning tag weights", tried.len() as u64, None)?;
                    tried.push(point);
                    let score = fitness(weights(point))?;
                    if score > best_score + LEAST_GAIN * score.abs() {
                        (best, best_score) = (point, score);
                    }
                }
            }
        }
    }
    Ok(weights(best))
}
