use std::collections::BTreeMap;

use bugsift_core::{Progress, Result};
use ndarray::{Array1, Array2, Axis, aview1, azip};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::adam::Adam;
use super::layers::{Layers, mean};
use super::model::Part;
use super::network::Scale;
use super::objective::Pull;
use super::table::{Lesson, instructive};
use super::{Example, Input, Model, Objective, check_settings, rate_and_decay};

const EXAMPLES_IN_A_STEP: usize = 32;
const ORDERING_PASSES: [usize; 4] = [0, 1, 3, 9];
/// Means and deviations are taken from about this many examples.
const EXAMPLES_SAMPLED: usize = 1000;

/// The mean of a few small neural networks, each with one hidden layer.
///
/// With some thousands of examples and smooth scores it carries over to new collections better than
/// trees do. It ignores [`Trend`](super::Trend)s, and a missing value counts as the mean.
#[derive(Clone, Debug, PartialEq)]
pub struct NeuralNet {
    /// How many networks are averaged. Default 3.
    pub networks: usize,
    /// The hidden units of each. Default 47.
    pub units: usize,
    /// The number of passes over the examples. Default 20.
    pub passes: usize,
    /// The first step's size; it falls to zero. Default 0.004.
    pub rate: f32,
    /// The share of each weight that a step removes, as a multiple of the step's size. Default 0.3.
    pub decay: f32,
    /// The chance that an input is hidden from an example in one pass. Default 0.2.
    pub input_dropout: f32,
    /// The same for a group: all inputs whose names agree up to the first dot. It teaches the
    /// networks to do without any one signal. Default 0.12.
    pub group_dropout: f32,
    /// Groups that are often absent together, each with the chance of hiding them all. Default none.
    pub absences: Vec<(Vec<String>, f32)>,
    /// How many of an example's wrong candidates every step learns from, the best ranked. Half as
    /// many are drawn at random to stand for the rest. Default 24.
    pub candidates: usize,
    /// What is optimised. Default [`Objective::Softmax`].
    pub objective: Objective,
    /// Seeds the first weights and the sampling. Default 0.
    pub seed: u64,
}

impl Default for NeuralNet {
    fn default() -> Self {
        Self {
            networks: 3,
            units: 47,
            passes: 20,
            rate: 0.004,
            decay: 0.3,
            input_dropout: 0.2,
            group_dropout: 0.12,
            absences: Vec::new(),
            candidates: 24,
            objective: Objective::Softmax,
            seed: 0,
        }
    }
}

/// One example with standardised inputs, a row for each candidate.
struct Prepared {
    rows: Array2<f32>,
    /// What the rest of the model scores.
    base_scores: Vec<f32>,
    labels: Vec<bool>,
    weight: f32,
}

/// All that a network learns from.
struct Course<'a> {
    examples: Vec<Prepared>,
    /// The group of each input.
    groups: Vec<&'a str>,
}

impl<'a> Course<'a> {
    fn new(inputs: &'a [Input], scales: &[Scale], rest: &Model, examples: &[&Example]) -> Self {
        let prepare = |example @ Example { table, weight, .. }: &Example| {
            let columns: Vec<_> = scales.iter().map(|it| inputs[it.0].values(table)).collect();
            let cell = |(row, input): (usize, usize)| scales[input].apply(columns[input][row]);
            let rows = Array2::from_shape_fn((table.len(), scales.len()), cell);
            Prepared {
                rows,
                base_scores: rest.score(table),
                labels: example.labels(),
                weight: *weight,
            }
        };
        let group = |scale: &Scale| inputs[scale.0].name.split('.').next().unwrap_or_default();
        Self {
            examples: examples.par_iter().copied().map(prepare).collect(),
            groups: scales.iter().map(group).collect(),
        }
    }
}

impl NeuralNet {
    /// Learns a model from nothing.
    pub fn fit(
        &self,
        inputs: &[Input],
        examples: &[Example],
        progress: &Progress,
    ) -> Result<Model> {
        self.check()?;
        let examples = instructive(examples)?;
        let scale = |(at, input): (usize, &Input)| {
            let sample = examples.iter().step_by(examples.len() / EXAMPLES_SAMPLED + 1);
            Scale::of(at, sample.flat_map(|example| input.values(&example.table)))
        };
        let scales: Vec<Scale> = inputs.par_iter().enumerate().map(scale).collect();
        let course = Course::new(inputs, &scales, &Model::default(), &examples);
        let descend = |number: usize| {
            let mut random =
                Xoshiro256PlusPlus::seed_from_u64(self.seed.wrapping_add(number as u64));
            let layers = Layers::random(inputs.len(), self.units, &mut random);
            self.descend(layers, &course, random, progress)
        };
        let all: Vec<Layers> =
            (0..self.networks).into_par_iter().map(descend).collect::<Result<_>>()?;
        Ok(Model::new(inputs.to_vec(), Vec::new(), vec![Part::Network(mean(&all, scales))]))
    }

    /// Goes on training the first network of `base`, if it has one, and leaves the rest as it is.
    ///
    /// It keeps its own size and inputs. With a low `rate` and no `decay` it stays near `base`.
    pub fn tune(&self, base: &Model, examples: &[Example], progress: &Progress) -> Result<Model> {
        self.check()?;
        let (mut rest, examples) = (base.clone(), instructive(examples)?);
        let Some(network) = rest.take_network() else { return Ok(rest) };
        let course = Course::new(base.inputs(), &network.scales, &rest, &examples);
        let random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let layers = self.descend(Layers::of(&network), &course, random, progress)?;
        let tuned = vec![Part::Network(mean(&[layers], network.scales.clone()))];
        Ok(rest.plus(&Model::new(base.inputs().to_vec(), Vec::new(), tuned), 1.0))
    }

    fn check(&self) -> Result<()> {
        let is_chance = |value: f32| (0.0..1.0).contains(&value);
        check_settings([
            ("networks", self.networks > 0, "it must be positive"),
            ("candidates", self.candidates > 0, "it must be positive"),
            rate_and_decay(self.rate, self.decay),
            ("input_dropout", is_chance(self.input_dropout), "it must be from 0 to below 1"),
            (
                "absences",
                self.absences.iter().all(|it| is_chance(it.1)),
                "a chance must be from 0 to below 1",
            ),
            ("group_dropout", is_chance(self.group_dropout), "it must be from 0 to below 1"),
        ])
    }

    fn descend(
        &self,
        mut layers: Layers,
        Course { examples, groups }: &Course<'_>,
        mut random: Xoshiro256PlusPlus,
        progress: &Progress,
    ) -> Result<Layers> {
        let mut adam = Adam::for_batches();
        let steps = self.passes * examples.len().div_ceil(EXAMPLES_IN_A_STEP);
        let (mut step, mut orders) = (0, Vec::new());
        for pass in 0..self.passes {
            progress.report("fitting a network", pass as u64, Some(self.passes as u64))?;
            // Most candidates are plainly wrong. Which ones are not soon stops changing.
            if ORDERING_PASSES.contains(&pass) {
                orders = examples.iter().map(|it| (it, Self::order(&layers, it))).collect();
            }
            orders.shuffle(&mut random);
            for batch in orders.chunks(EXAMPLES_IN_A_STEP) {
                let mut forces = self.forces(&layers, batch, groups, &mut random);
                let rate = self.rate * (1.0 - step as f32 / steps as f32);
                step += 1;
                let forces = forces.numbers().map(|force| *force);
                adam.step(layers.numbers().zip(forces), rate, self.decay);
            }
        }
        Ok(layers)
    }

    /// The example's rows: the right ones, and then the wrong ones as `layers` ranks them.
    fn order(layers: &Layers, example: &Prepared) -> Vec<usize> {
        let scores =
            layers.hidden(&example.rows).dot(&layers.outputs) + aview1(&example.base_scores);
        let (mut rows, labels): (Vec<usize>, _) = ((0..scores.len()).collect(), &example.labels);
        rows.sort_by(|&a, &b| labels[b].cmp(&labels[a]).then(scores[b].total_cmp(&scores[a])));
        rows
    }

    /// The rows that one step learns from, each with the log of how many it stands for.
    ///
    /// With only the best of the wrong ones, a network learns that a weak candidate must be right.
    fn sample(
        &self,
        (example, order): &(&Prepared, Vec<usize>),
        random: &mut Xoshiro256PlusPlus,
    ) -> Vec<(usize, f32)> {
        let right = order.partition_point(|&row| example.labels[row]);
        let (always, rest) = order.split_at(right.saturating_add(self.candidates).min(order.len()));
        let count = self.candidates.div_ceil(2).min(rest.len());
        let stands_for = (rest.len() as f32 / count as f32).ln();
        let drawn = rest.sample(random, count).map(|&row| (row, stands_for));
        always.iter().map(|&row| (row, 0.0)).chain(drawn).collect()
    }

    /// The loss's slope down each number of `layers`.
    fn forces(
        &self,
        layers: &Layers,
        batch: &[(&Prepared, Vec<usize>)],
        groups: &[&str],
        random: &mut Xoshiro256PlusPlus,
    ) -> Layers {
        let batch: Vec<_> = batch.iter().map(|it| (it.0, self.sample(it, random))).collect();
        let count = batch.iter().map(|(_, sample)| sample.len()).sum();
        let mut rows = Array2::zeros((count, groups.len()));
        let mut free_rows = rows.outer_iter_mut();
        for (example, sample) in &batch {
            let mask = self.mask(groups, random);
            for (&(candidate, _), mut row) in sample.iter().zip(&mut free_rows) {
                azip!((to in &mut row, from in example.rows.row(candidate), by in &mask) *to = from * by);
            }
        }
        let mut hidden = layers.hidden(&rows);
        let offsets = batch.iter().flat_map(|(example, sample)| {
            sample.iter().map(|&(row, stands_for)| example.base_scores[row] + stands_for)
        });
        let scores = hidden.dot(&layers.outputs).into_iter().zip(offsets);
        let scores: Vec<f32> = scores.map(|(score, offset)| score + offset).collect();
        let (mut pulls, mut start) = (vec![Pull::default(); count], 0);
        for (example, sample) in &batch {
            let own = start..start + sample.len();
            start = own.end;
            let labels: Vec<bool> = sample.iter().map(|it| example.labels[it.0]).collect();
            self.objective.pulls(&scores[own.clone()], &labels, example.weight, &mut pulls[own]);
        }
        let pulls: Array1<f32> = pulls.iter().map(|pull| pull.force).collect();
        let (mut outputs, sum) = (Array1::zeros(layers.outputs.len()), layers.outputs.len() - 1);
        // Each unit's value gives way to the pull on it.
        for (mut row, &pull) in hidden.outer_iter_mut().zip(&pulls) {
            outputs.scaled_add(pull, &row);
            row.zip_mut_with(&layers.outputs, |value, output| {
                *value = if *value > 0.0 { pull * output } else { 0.0 };
            });
            row[sum] = pull;
        }
        Layers { weights: rows.t().dot(&hidden), biases: hidden.sum_axis(Axis(0)), outputs }
    }

    /// What each input of one example is multiplied by.
    fn mask(&self, groups: &[&str], random: &mut Xoshiro256PlusPlus) -> Array1<f32> {
        let mut draw = |chance: f32| random.random::<f32>() < chance;
        let absent = self.absences.iter().filter(|(_, chance)| draw(*chance));
        let absent: Vec<&String> = absent.flat_map(|(names, _)| names).collect();
        let mut fates = BTreeMap::new();
        let mut mask = Vec::with_capacity(groups.len());
        for run in groups.chunk_by(|a, b| a == b) {
            let is_hidden = *fates.entry(run[0]).or_insert_with(|| draw(self.group_dropout))
                || absent.iter().any(|name| *name == run[0]);
            let is_kept = run.iter().map(|_| !is_hidden && !draw(self.input_dropout));
            mask.extend(is_kept.map(|is_kept| f32::from(is_kept) / (1.0 - self.input_dropout)));
        }
        mask.into()
    }
}
