use bugsift_core::{Error, Progress, Result};
use ndarray::{Array1, Array2, Axis, s};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::weights::Pass;
use super::{TermMatches, TermWeights};
use crate::learn::adam::Adam;
use crate::learn::layers::round;
use crate::learn::network::Scale;
use crate::learn::objective::Pull;
use crate::learn::table::{Lesson, instructive};
use crate::learn::{Objective, check_settings, rate_and_decay};

const EXAMPLES_IN_A_STEP: usize = 32;
/// While it learns, a candidate's score is a weighted sum of this times the logs of its ways' scores.
const STRETCH: f32 = 4.0;
/// The chance that a way is hidden from an example in one pass, so that each is of use alone.
const WAY_DROPOUT: f32 = 0.1;

/// One query for a [`TermNet`] to learn from.
#[derive(Clone, Debug)]
pub struct TermExample {
    /// Its terms. A few dozen strong candidates teach as much as all of them.
    pub matches: TermMatches,
    /// Whether each candidate is right.
    pub labels: Vec<bool>,
    /// How much it counts beside other examples.
    pub weight: f32,
}

impl Lesson for TermExample {
    fn labels(&self) -> Vec<bool> {
        self.labels.clone()
    }

    fn weight(&self) -> f32 {
        self.weight
    }
}

/// Learns [`TermWeights`] under which the right candidates match best.
#[derive(Clone, Debug, PartialEq)]
pub struct TermNet {
    /// The hidden units. Default 32.
    pub units: usize,
    /// The number of passes over the examples. Default 10.
    pub passes: usize,
    /// The first step's size; it falls to zero. Default 0.005.
    pub rate: f32,
    /// The share of each weight that a step removes, as a multiple of the step's size. Default 0.2.
    pub decay: f32,
    /// What is optimised. Default [`Objective::Softmax`].
    pub objective: Objective,
    /// Seeds the first weights and the order of the examples. Default 0.
    pub seed: u64,
}

impl Default for TermNet {
    fn default() -> Self {
        Self {
            units: 32,
            passes: 10,
            rate: 0.005,
            decay: 0.2,
            objective: Objective::Softmax,
            seed: 0,
        }
    }
}

impl TermNet {
    /// Learns from examples that all have the same facts and ways.
    pub fn fit(&self, examples: &[TermExample], progress: &Progress) -> Result<TermWeights> {
        check_settings([rate_and_decay(self.rate, self.decay)])?;
        let mut examples = instructive(examples)?;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut weights = self.first_weights(&examples, &mut random)?;
        let mut outputs = Array1::from_elem(weights.ways, 0.3);
        let (mut adam, mut step) = (Adam::for_batches(), 0);
        let steps = self.passes * examples.len().div_ceil(EXAMPLES_IN_A_STEP);
        for pass in 0..self.passes {
            progress.report("weighing terms", pass as u64, Some(self.passes as u64))?;
            examples.shuffle(&mut random);
            for batch in examples.chunks(EXAMPLES_IN_A_STEP) {
                let mut keep = |_| f32::from(random.random::<f32>() >= WAY_DROPOUT);
                let mut mask = || outputs.mapv(&mut keep) * (STRETCH / (1.0 - WAY_DROPOUT));
                let batch: Vec<_> = batch.iter().map(|&example| (example, mask())).collect();
                let forces: Vec<Array1<f32>> = batch
                    .par_iter()
                    .map(|(example, mask)| self.forces(&weights, &outputs, example, mask))
                    .collect();
                let forces = forces.into_iter().reduce(|sum, forces| sum + forces);
                let numbers = weights.numbers.iter_mut().chain(&mut outputs);
                let rate = self.rate * (1.0 - step as f32 / steps as f32);
                adam.step(numbers.zip(forces.unwrap_or_default()), rate, self.decay);
                step += 1;
            }
        }
        weights.numbers.iter_mut().for_each(|number| *number = round(*number));
        Ok(weights)
    }

    fn first_weights(
        &self,
        examples: &[&TermExample],
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<TermWeights> {
        let (shape, units) = (examples[0].matches.shape(), self.units);
        let size = TermWeights::size(shape.facts, units, shape.ways);
        let reach = 0.7 / (shape.facts as f32).sqrt();
        let mut weights = TermWeights {
            scales: vec![Scale(0, 0.0, 1.0); shape.facts],
            units,
            ways: shape.ways,
            numbers: (0..size).map(|_| reach * (2.0 * random.random::<f32>() - 1.0)).collect(),
        };
        for TermExample { matches, labels, .. } in examples {
            weights.check(matches)?;
            if labels.len() != matches.shape().candidates {
                return Err(Error::parameter("labels", "there must be one for each candidate"));
            }
        }
        for (fact, scale) in weights.scales.iter_mut().enumerate() {
            let of = |example: &&TermExample| example.matches.facts().column(fact).to_vec();
            *scale = Scale::of(fact, examples.iter().flat_map(of));
        }
        Ok(weights)
    }

    /// The loss's slope down each number of `weights`, and then of `outputs`.
    fn forces(
        &self,
        weights: &TermWeights,
        outputs: &Array1<f32>,
        TermExample { matches, labels, weight }: &TermExample,
        mask: &Array1<f32>,
    ) -> Array1<f32> {
        let Pass { signals, weights: of_terms } = weights.pass(matches);
        let (sums, masked) = (matches.by_candidate(&of_terms), outputs * mask);
        let logs = sums.mapv(f32::ln_1p);
        let mut pulls = vec![Pull::default(); labels.len()];
        self.objective.pulls(&logs.dot(&masked).to_vec(), labels, *weight, &mut pulls);
        let pulls: Array1<f32> = pulls.iter().map(|pull| pull.force).collect();

        let on_outputs = pulls.dot(&logs) * mask;
        let on_sums = pulls.insert_axis(Axis(1)) * masked.insert_axis(Axis(0)) / (sums + 1.0);
        let softplus_slopes = of_terms.mapv(|weight| 1.0 - (-weight).exp());
        let on_ways = matches.by_term(&on_sums) * softplus_slopes;
        let [first, second] = weights.layers();
        let (inputs, hidden) = signals.view().split_at(Axis(1), first.nrows());
        let is_active: Array2<f32> = hidden.mapv(|unit| f32::from(unit > 0.0));
        let on_units = on_ways.dot(&second.slice(s![first.nrows().., ..]).t()) * is_active;
        let layers = [inputs.t().dot(&on_units), signals.t().dot(&on_ways)];
        layers.iter().flatten().chain(&on_outputs).copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forces_are_the_slopes_of_the_likelihood() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
        let mut term = |_| (random.random::<[f32; 3]>(), random.random::<[[f32; 2]; 4]>().to_vec());
        let matches = TermMatches::new(4, (0..5).map(&mut term)).unwrap();
        let example = TermExample { matches, labels: vec![false, true, false, false], weight: 1.0 };
        let net = TermNet { units: 4, ..TermNet::default() };
        let weights = net.first_weights(&[&example], &mut random).unwrap();
        let (outputs, mask) = (ndarray::arr1(&[2.0, 3.0]), Array1::ones(2));
        let likelihood = |at: usize, by: f32| {
            let (mut weights, mut outputs) = (weights.clone(), outputs.clone());
            *weights.numbers.iter_mut().chain(&mut outputs).nth(at).unwrap() += by;
            let sums = example.matches.by_candidate(&weights.pass(&example.matches).weights);
            let odds = sums.mapv(f32::ln_1p).dot(&outputs).mapv(f32::exp);
            (odds[1] / odds.sum()).ln()
        };
        let forces = net.forces(&weights, &outputs, &example, &mask);
        assert!(forces.iter().filter(|force| force.abs() > 0.01).count() > forces.len() / 2);
        for (at, force) in forces.into_iter().enumerate() {
            let slope = (likelihood(at, 2e-3) - likelihood(at, -2e-3)) / 4e-3;
            assert!((slope - force).abs() < 2e-3, "{at}: {slope} and {force}");
        }
    }
}
