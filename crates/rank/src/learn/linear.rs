use bugsift_core::{Error, Progress, Result};
use rayon::prelude::*;

use super::adam::Adam;
use super::model::Term;
use super::network::Scale;
use super::objective::Pull;
use super::table::{Lesson, instructive};
use super::{Example, Input, Model, Objective};

/// Examples are summed in chunks of this many, so that the sum does not depend on the threads.
const CHUNK: usize = 32;

/// A weighted sum of the inputs, fitted by logistic descent on pairs of a right and a wrong
/// candidate. It needs fewer examples than trees do. A missing value counts as the mean.
#[derive(Clone, Debug, PartialEq)]
pub struct PairwiseLogistic {
    /// The number of passes over the examples. Default 100.
    pub passes: usize,
    /// The first step's size, in standard deviations of an input; it falls to zero. Default 0.1.
    pub rate: f32,
    /// Draws weights towards zero, against a loss that is summed over the examples. Default 1.
    pub l2: f32,
    /// How pairs are weighted. Default [`Objective::Ndcg`].
    pub objective: Objective,
}

impl Default for PairwiseLogistic {
    fn default() -> Self {
        Self { passes: 100, rate: 0.1, l2: 1.0, objective: Objective::default() }
    }
}

/// One example with standardised inputs.
struct Prepared {
    columns: Vec<Vec<f32>>,
    base_scores: Vec<f32>,
    labels: Vec<bool>,
    weight: f32,
}

impl PairwiseLogistic {
    fit_from_nothing!();

    /// Adds a weighted sum that corrects `base` on `examples`. With few of them it stays near `base`.
    pub fn adapt(
        &self,
        base: &Model,
        inputs: &[Input],
        examples: &[Example],
        progress: &Progress,
    ) -> Result<Model> {
        if !(self.rate > 0.0 && self.l2 >= 0.0 && (self.rate + self.l2).is_finite()) {
            return Err(Error::parameter(
                "rate or l2",
                "rate must be positive, and l2 not negative",
            ));
        }
        let prepare = |example: &Example| Prepared {
            columns: inputs.iter().map(|input| input.values(&example.table)).collect(),
            base_scores: base.score(&example.table),
            labels: example.labels(),
            weight: example.weight,
        };
        let mut examples: Vec<_> = instructive(examples)?.into_par_iter().map(prepare).collect();
        let scales: Vec<_> =
            (0..inputs.len()).map(|input| standardise(&mut examples, input)).collect();
        let weights = self.descend(inputs, &examples, progress)?;
        let term = |(input, (weight, (centre, deviation))): (usize, (f32, (f32, f32)))| Term {
            input,
            weight: weight / deviation,
            centre,
        };
        let terms = weights.into_iter().zip(scales).enumerate().map(term).collect();
        Ok(base.clone().plus(&Model::new(inputs.to_vec(), terms, Vec::new()), 1.0))
    }

    /// Adam on the whole batch, with each weight held to its input's trend.
    fn descend(
        &self,
        inputs: &[Input],
        examples: &[Prepared],
        progress: &Progress,
    ) -> Result<Vec<f32>> {
        let (mut weights, mut adam) = (vec![0.0; inputs.len()], Adam::new([0.8, 0.95], 1e-3));
        for pass in 0..self.passes {
            progress.report("fitting weights", pass as u64, Some(self.passes as u64))?;
            let parts: Vec<_> =
                examples.par_chunks(CHUNK).map(|chunk| self.forces(chunk, &weights)).collect();
            let rate = self.rate * (1.0 - pass as f32 / self.passes as f32);
            let pulled = weights.iter_mut().enumerate().map(|(input, weight)| {
                let force = parts.iter().map(|part| part[input]).sum::<f32>() - self.l2 * *weight;
                (weight, force)
            });
            adam.step(pulled, rate, 0.0);
            for (weight, input) in weights.iter_mut().zip(inputs) {
                if !input.trend.allows(f64::from(*weight)) {
                    *weight = 0.0;
                }
            }
        }
        Ok(weights)
    }

    /// The loss's slope down each weight.
    fn forces(&self, examples: &[Prepared], weights: &[f32]) -> Vec<f32> {
        let mut forces = vec![0.0; weights.len()];
        for example in examples {
            let mut scores = example.base_scores.clone();
            for (column, weight) in example.columns.iter().zip(weights) {
                scores.iter_mut().zip(column).for_each(|(score, value)| *score += weight * value);
            }
            let mut pulls = vec![Pull::default(); scores.len()];
            self.objective.pulls(&scores, &example.labels, example.weight, &mut pulls);
            let pulls: Vec<f32> = pulls.iter().map(|pull| pull.force).collect();
            for (force, column) in forces.iter_mut().zip(&example.columns) {
                *force += dot(column, &pulls);
            }
        }
        forces
    }
}

/// Eight running sums, which the compiler keeps in vectors; their order is the same on any CPU.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let sums = a
        .iter()
        .zip(b)
        .fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]));
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// Rescales one input in place, and gives its mean and deviation.
fn standardise(examples: &mut [Prepared], input: usize) -> (f32, f32) {
    let values = examples.iter().flat_map(|example| &example.columns[input]);
    let Scale(_, mean, deviation) = Scale::of(input, values.copied());
    for value in examples.iter_mut().flat_map(|example| &mut example.columns[input]) {
        *value = if value.is_nan() { 0.0 } else { (*value - mean) / deviation };
    }
    (mean, deviation)
}
