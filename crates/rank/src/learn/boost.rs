use bugsift_core::{Progress, Result};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::bins::Binned;
use super::grow::{Choice, Grower};
use super::model::Part;
use super::objective::Pull;
use super::table::{Lesson, instructive};
use super::{Example, Input, Model, Objective, check_settings};

/// Gradient-boosted trees for ranking (Burges, 2010), grown from histograms.
///
/// Set what you need and leave the rest: `LambdaMart { trees: 50, ..LambdaMart::default() }`.
#[derive(Clone, Debug, PartialEq)]
pub struct LambdaMart {
    /// The number of trees. Default 200.
    pub trees: usize,
    /// The most leaves of a tree, from 2 to 128. Default 16.
    pub leaves: usize,
    /// What each tree's output is multiplied by. Default 0.08.
    pub rate: f32,
    /// Draws leaves' outputs towards zero. Default 5.
    pub l2: f32,
    /// The least sum of second derivatives in a leaf; a query has about 1 in all. Default 1.
    pub least_leaf_weight: f32,
    /// The share of the inputs that each tree may use. Default 0.4.
    pub input_share: f32,
    /// The share of the examples that each tree sees. Default 0.7.
    pub example_share: f32,
    /// About how many candidates of an example each tree sees, those ranked worst being the
    /// likeliest. Default 24.
    pub candidates: usize,
    /// Tries one random threshold for each input instead of all, which gives smoother models.
    /// Default `false`.
    pub random_thresholds: bool,
    /// What is optimised. Default [`Objective::Ndcg`].
    pub objective: Objective,
    /// Seeds the sampling. Default 0.
    pub seed: u64,
}

impl Default for LambdaMart {
    fn default() -> Self {
        Self {
            trees: 200,
            leaves: 16,
            rate: 0.08,
            l2: 5.0,
            least_leaf_weight: 1.0,
            input_share: 0.4,
            example_share: 0.7,
            candidates: 24,
            random_thresholds: false,
            objective: Objective::default(),
            seed: 0,
        }
    }
}

impl LambdaMart {
    fit_from_nothing!();

    /// Adds trees that correct `base` on `examples`. They may read inputs that `base` does not.
    pub fn adapt(
        &self,
        base: &Model,
        inputs: &[Input],
        examples: &[Example],
        progress: &Progress,
    ) -> Result<Model> {
        self.check()?;
        let examples = instructive(examples)?;
        let labels: Vec<bool> = examples.iter().flat_map(|example| example.labels()).collect();
        let columns: Vec<_> =
            inputs.par_iter().map(|input| Binned::new(input, &examples, &labels)).collect();
        let mut scores: Vec<f32> =
            examples.par_iter().flat_map_iter(|example| base.score(&example.table)).collect();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut trees = Vec::new();
        for done in 0..self.trees {
            progress.report("growing trees", done as u64, Some(self.trees as u64))?;
            let rows = self.sample_rows(&examples, &scores, &labels, &mut random);
            let choices = self.sample_inputs(inputs.len(), &mut random);
            let grower = Grower { settings: self, inputs, columns: &columns, choices: &choices };
            trees.push(Part::Tree(grower.grow(rows, &mut scores)));
        }
        Ok(base.clone().plus(&Model::new(inputs.to_vec(), Vec::new(), trees), 1.0))
    }

    fn check(&self) -> Result<()> {
        let is_positive = |value: f32| value > 0.0 && value.is_finite();
        let is_share = |value: f32| value > 0.0 && value <= 1.0;
        check_settings([
            ("leaves", (2..=128).contains(&self.leaves), "it must be from 2 to 128"),
            ("rate", is_share(self.rate), "it must be above 0 and at most 1"),
            ("input_share", is_share(self.input_share), "it must be above 0 and at most 1"),
            ("example_share", is_share(self.example_share), "it must be above 0 and at most 1"),
            ("l2", is_positive(self.l2), "it must be positive"),
            ("least_leaf_weight", is_positive(self.least_leaf_weight), "it must be positive"),
            ("candidates", self.candidates > 0, "it must be positive"),
        ])
    }

    /// Most candidates are plainly wrong and pull on nothing. Each is kept with a chance that
    /// follows its pull and is scaled up to match, so that sums stay unbiased.
    fn sample_rows(
        &self,
        examples: &[&Example],
        scores: &[f32],
        labels: &[bool],
        random: &mut Xoshiro256PlusPlus,
    ) -> Vec<(u32, Pull)> {
        let (mut chosen, mut start) = (Vec::new(), 0);
        for example in examples {
            let rows = start..start + example.table.len();
            start = rows.end;
            if random.random::<f32>() < self.example_share {
                chosen.push((rows, example.weight, random.random::<f32>()));
            }
        }
        let sample = |(rows, weight, mut credit): (std::ops::Range<usize>, f32, f32)| {
            let mut pulls = vec![Pull::default(); rows.len()];
            self.objective.pulls(&scores[rows.clone()], &labels[rows.clone()], weight, &mut pulls);
            let total: f32 = pulls.iter().map(|pull| pull.force.abs()).sum();
            let scale = 2.0 * self.candidates as f32 / total.max(f32::EPSILON);
            rows.zip(pulls).filter_map(move |(row, Pull { force, stiffness })| {
                let chance = (force.abs() * scale).min(1.0);
                credit += chance;
                (credit >= 1.0).then(|| {
                    credit -= 1.0;
                    (row as u32, Pull { force: force / chance, stiffness: stiffness / chance })
                })
            })
        };
        chosen.into_par_iter().with_min_len(64).flat_map_iter(sample).collect()
    }

    fn sample_inputs(&self, count: usize, random: &mut Xoshiro256PlusPlus) -> Vec<Choice> {
        let wanted = ((count as f32 * self.input_share).ceil() as usize).min(count);
        let inputs = rand::seq::index::sample(random, count, wanted);
        inputs.into_iter().map(|input| Choice { input, seed: random.random() }).collect()
    }
}
