//! A network in the form in which it is trained.

use ndarray::{Array1, Array2, ArrayView1, s};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::network::{Network, Scale, Unit};

/// Weights are rounded to this many parts of 1, which halves their JSON.
const PRECISION: f32 = 1000.0;

/// A network's numbers, or something of their shape. The last column of `weights` is the plain sum's.
#[derive(Clone)]
pub(super) struct Layers {
    pub(super) weights: Array2<f32>,
    pub(super) biases: Array1<f32>,
    pub(super) outputs: Array1<f32>,
}

impl Layers {
    pub(super) fn of(Network { scales, weights, units }: &Network) -> Self {
        let weights = Array2::from_shape_vec((scales.len(), units.len() + 1), weights.clone());
        Self {
            weights: weights.expect("the network is sound"),
            biases: units.iter().map(|Unit(bias, _)| *bias).chain([0.0]).collect(),
            outputs: units.iter().map(|Unit(_, output)| *output).chain([1.0]).collect(),
        }
    }

    pub(super) fn random(inputs: usize, units: usize, random: &mut Xoshiro256PlusPlus) -> Self {
        let mut draw = |reach: f32| reach * (2.0 * random.random::<f32>() - 1.0);
        let reach = 0.9 / (inputs as f32).sqrt();
        let weight = |(_, unit)| if unit < units { draw(reach) } else { 0.0 };
        let weights = Array2::from_shape_fn((inputs, units + 1), weight);
        let outputs = (0..units).map(|_| draw(0.17)).chain([1.0]).collect();
        Self { weights, biases: Array1::zeros(units + 1), outputs }
    }

    /// Every number that is learned, which the plain sum's output of 1 is not.
    pub(super) fn numbers(&mut self) -> impl Iterator<Item = &mut f32> {
        let units = self.outputs.len() - 1;
        self.weights.iter_mut().chain(&mut self.biases).chain(self.outputs.iter_mut().take(units))
    }

    /// For each row, the value of each unit, and then of the plain sum.
    pub(super) fn hidden(&self, rows: &Array2<f32>) -> Array2<f32> {
        let mut hidden = rows.dot(&self.weights) + &self.biases;
        hidden.slice_mut(s![.., ..-1]).mapv_inplace(|sum| sum.max(0.0));
        hidden
    }
}

pub(super) fn round(weight: f32) -> f32 {
    (weight * PRECISION).round() / PRECISION
}

/// One network with the units of `all`, which gives the mean of their scores.
pub(super) fn mean(all: &[Layers], scales: Vec<Scale>) -> Network {
    let share = 1.0 / all.len() as f32;
    let of_units = |numbers: ArrayView1<'_, f32>| numbers.slice(s![..-1]).to_vec();
    let mut weights = Vec::new();
    for input in 0..scales.len() {
        let rows = all.iter().map(|layers| layers.weights.row(input));
        let in_the_sum = share * rows.clone().map(|row| row[row.len() - 1]).sum::<f32>();
        weights.extend(rows.flat_map(of_units).chain([in_the_sum]).map(round));
    }
    let units = all.iter().flat_map(|it| of_units(it.biases.view()).into_iter().zip(&it.outputs));
    let units = units.map(|(bias, output)| Unit(round(bias), share * output)).collect();
    Network { scales, weights, units }
}
