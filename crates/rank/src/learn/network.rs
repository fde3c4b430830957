use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::input::mean_and_deviation;

/// No input counts for more than this many standard deviations.
const MOST_DEVIATIONS: f32 = 5.0;

/// One hidden layer of rectified units, beside a weighted sum of the same inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Network {
    pub(super) scales: Vec<Scale>,
    /// For each of `scales`: its weight in each unit, and then in the sum.
    pub(super) weights: Vec<f32>,
    pub(super) units: Vec<Unit>,
}

/// One of the model's inputs, with its mean and its standard deviation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scale(pub(super) usize, pub(super) f32, pub(super) f32);

/// A unit's bias, and the weight of its output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Unit(pub(super) f32, pub(super) f32);

impl Scale {
    /// The scale of the input at `position`, from a sample of its `values`.
    pub(super) fn of(position: usize, values: impl Iterator<Item = f32>) -> Self {
        let (mean, deviation) = mean_and_deviation(values.filter(|value| value.is_finite()));
        Self(position, mean, if deviation > f32::EPSILON { deviation } else { 1.0 })
    }

    pub(super) fn is_sound(self, inputs: usize) -> bool {
        self.0 < inputs && (self.1 + self.2).is_finite() && self.2 > 0.0
    }

    /// A missing value counts as the mean.
    pub(super) fn apply(self, value: f32) -> f32 {
        let scaled = (value - self.1) / self.2;
        if scaled.is_nan() { 0.0 } else { scaled.clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS) }
    }
}

impl Network {
    /// The output for each of `rows`, which are `width` wide.
    pub(super) fn outputs(&self, rows: &[f32], width: usize) -> Vec<f32> {
        let output = |sums: ArrayView1<'_, f32>| {
            let units = self.units.iter().zip(sums);
            let outputs = units.map(|(Unit(bias, weight), sum)| weight * (bias + sum).max(0.0));
            outputs.sum::<f32>() + sums[self.units.len()]
        };
        self.sums(rows, width).outer_iter().map(output).collect()
    }

    /// Shares out what `row` scores above a row of means. Each unit's change is split among the
    /// inputs as its sum is.
    pub(super) fn attribute(&self, row: &[f32], mut credit: impl FnMut(usize, f32)) {
        let slope = |(Unit(bias, weight), sum): (&Unit, f32)| {
            let change = (bias + sum).max(0.0) - bias.max(0.0);
            if sum == 0.0 { 0.0 } else { weight * change / sum }
        };
        let slopes: Vec<f32> = self
            .units
            .iter()
            .zip(self.sums(row, row.len().max(1)))
            .map(slope)
            .chain([1.0])
            .collect();
        for (scale, weights) in self.scales.iter().zip(self.weights.chunks(slopes.len())) {
            let slope: f32 =
                weights.iter().zip(&slopes).map(|(weight, slope)| weight * slope).sum();
            credit(scale.0, slope * scale.apply(row[scale.0]));
        }
    }

    /// Whether its parts fit together and its numbers are finite.
    pub(super) fn is_sound(&self, inputs: usize) -> bool {
        self.scales.len().checked_mul(self.units.len() + 1) == Some(self.weights.len())
            && self.scales.iter().all(|scale| scale.is_sound(inputs))
            && self.weights.iter().all(|weight| weight.is_finite())
            && self.units.iter().all(|Unit(bias, weight)| (bias + weight).is_finite())
    }

    /// Moves each input to `position[input]` and multiplies the output by `scale`.
    pub(super) fn remap(&mut self, position: &[usize], scale: f32) {
        self.scales.iter_mut().for_each(|Scale(input, ..)| *input = position[*input]);
        self.units.iter_mut().for_each(|Unit(_, weight)| *weight *= scale);
        let in_the_sum = self.weights.iter_mut().skip(self.units.len());
        in_the_sum.step_by(self.units.len() + 1).for_each(|weight| *weight *= scale);
    }

    /// For each row, what each unit receives, and then the weighted sum.
    fn sums(&self, rows: &[f32], width: usize) -> Array2<f32> {
        let cell = |(row, input): (usize, usize)| {
            let scale = self.scales[input];
            scale.apply(rows[row * width + scale.0])
        };
        let scaled = Array2::from_shape_fn((rows.len() / width, self.scales.len()), cell);
        let shape = (self.scales.len(), self.units.len() + 1);
        scaled.dot(&ArrayView2::from_shape(shape, &self.weights).expect("the network is sound"))
    }
}
