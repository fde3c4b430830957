//! The greedy search for α, β and γ.

use std::collections::BTreeMap;

use bugsift_core::{Progress, Result};
use foldhash::HashMap;

use crate::counts::Counts;
use crate::words::Words;
use crate::{Model, TagWeights};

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

    /// The default, which needs no labels: a sample of tags, each with the tag that it is most
    /// often used with, by the cosine of their sets of documents.
    pub(crate) fn of_tags_used_together(counts: &Counts, words: &Words) -> Self {
        const SAMPLE: usize = 128;
        const FEWEST_SHARED: u64 = 3;
        let known = |(tag, uses)| Some((tag, (words.terms.get(counts.terms.resolve(tag))?, uses)));
        let tags: HashMap<u32, (u32, u64)> = counts.tags().filter_map(known).collect();
        let mut partners = BTreeMap::new();
        for (&(a, b), &shared) in &counts.tag_pairs {
            let Some((&(a, uses_a), &(b, uses_b))) = tags.get(&a).zip(tags.get(&b)) else {
                continue;
            };
            if a != b && shared >= FEWEST_SHARED {
                let cosine = shared as f64 / (uses_a as f64 * uses_b as f64).sqrt();
                for (tag, partner) in [(a, b), (b, a)] {
                    let best = partners.entry(tag).or_insert((cosine, partner));
                    if cosine > best.0 {
                        *best = (cosine, partner);
                    }
                }
            }
        }
        let label = |id| words.labels.resolve(id).to_owned();
        let sample = partners.iter().step_by(partners.len().div_ceil(SAMPLE).max(1));
        Self { wanted: sample.map(|(&tag, &(_, partner))| (label(tag), label(partner))).collect() }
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

/// From equal weights, takes the best step up or down in one weight for as long as that helps,
/// first by a factor of 2 and then of √2. The result has γ = 1.
pub(crate) fn search(
    progress: &Progress,
    mut fitness: impl FnMut(TagWeights) -> Result<f64>,
) -> Result<TagWeights> {
    // A point is α and β in powers of √2. Cosines ignore scale, so a step in γ is one in both.
    const STEPS: [(i32, i32); 6] = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1)];
    const FARTHEST: i32 = 8;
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
                    if score > best_score {
                        (best, best_score) = (point, score);
                    }
                }
            }
        }
    }
    Ok(weights(best))
}
