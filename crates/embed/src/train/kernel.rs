//! One step of gradient descent on a window: every context word against six targets at once.
//!
//! Everything here is inlined into the caller's `dispatch!`, which is what gives it the wide
//! instructions. Closures and iterator adapters that hold vectors are avoided for that reason.

use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::table::Lanes;

/// Six output rows and their six changes fit the sixteen registers of AVX2.
pub(super) const TARGETS: usize = 6;
pub(super) const MOST_CONTEXTS: usize = 10;
/// Beyond this score the sigmoid is within rounding of 0 or 1.
const SATURATED: f32 = 15.0;

/// The rows that one step reads and changes. Any row may be named more than once.
pub(super) struct Window<'a> {
    /// Up to [`MOST_CONTEXTS`] rows of the input table.
    pub(super) contexts: &'a [u32],
    /// Rows of the output table.
    pub(super) targets: [u32; TARGETS],
    /// For each target 1 if it is the centre word, -1 if it is noise and 0 to ignore it.
    pub(super) signs: [f32; 8],
}

/// A product of many probabilities, kept as mantissas and exponents so that it needs no logarithms.
pub(super) struct Likelihood<S: Simd> {
    mantissas: f32x8<S>,
    exponents: i32x8<S>,
}

impl<S: Simd> Likelihood<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self { mantissas: f32x8::splat(simd, 1.0), exponents: i32x8::splat(simd, 0) }
    }

    #[inline(always)]
    fn multiply(&mut self, probabilities: f32x8<S>) {
        let bits: i32x8<S> = (self.mantissas * probabilities).bitcast();
        self.exponents += (bits >> 23) - 127;
        self.mantissas = (bits & 0x007f_ffff | 0x3f80_0000).bitcast();
    }

    /// The negative natural logarithm of the product.
    pub(super) fn loss(&self) -> f64 {
        let lanes = self.mantissas.to_array().into_iter().zip(self.exponents.to_array());
        let bits =
            lanes.map(|(mantissa, exponent)| f64::from(mantissa).log2() + f64::from(exponent));
        -bits.sum::<f64>() * std::f64::consts::LN_2
    }
}

/// Moves the window's rows, each `width` vectors long, down the gradient of its loss.
#[inline(always)]
pub(super) fn step<S: Simd>(
    simd: S,
    (inputs, outputs): (&mut [Lanes], &mut [Lanes]),
    width: usize,
    window: &Window<'_>,
    rate: f32,
    likelihood: &mut Likelihood<S>,
) {
    // Cells let a row that is named twice be borrowed twice.
    let outputs = Cell::from_mut(outputs).as_slice_of_cells();
    let mut targets = [&outputs[..width]; TARGETS];
    for (target, row) in targets.iter_mut().zip(window.targets) {
        *target = &outputs[row as usize * width..][..width];
    }
    let count = window.contexts.len().min(MOST_CONTEXTS);
    let mut starts = [0; MOST_CONTEXTS];
    let mut gradients = [[0.0; 8]; MOST_CONTEXTS];
    for pair in 0..count.div_ceil(2) {
        let (first, second) = (2 * pair, 2 * pair + 1);
        starts[first] = window.contexts[first] as usize * width;
        starts[second] = window.contexts[second.min(count - 1)] as usize * width;
        let rows = [&inputs[starts[first]..][..width], &inputs[starts[second]..][..width]];
        [gradients[first], gradients[second]] = score(simd, rows, &targets, width);
    }

    let signs = f32x8::load_array(simd, window.signs);
    let ignored = f32x8::splat(simd, 1.0) - signs.abs();
    for gradient in &mut gradients[..count] {
        let right = sigmoid(simd, f32x8::load_array(simd, *gradient) * signs);
        likelihood.multiply(right.max(ignored));
        *gradient = (signs * rate * (f32x8::splat(simd, 1.0) - right)).to_array();
    }

    for column in 0..width {
        update(simd, inputs, &starts[..count], &gradients[..count], &targets, column);
    }
}

/// The dot products of two input rows with each target.
#[inline(always)]
fn score<S: Simd>(
    simd: S,
    rows: [&[Lanes]; 2],
    targets: &[&[Cell<Lanes>]; TARGETS],
    width: usize,
) -> [Lanes; 2] {
    let mut sums = [[f32x8::splat(simd, 0.0); TARGETS]; 2];
    for column in 0..width {
        let first = f32x8::load_array(simd, rows[0][column]);
        let second = f32x8::load_array(simd, rows[1][column]);
        for (index, target) in targets.iter().enumerate() {
            let target = f32x8::load_array(simd, target[column].get());
            sums[0][index] = first.mul_add(target, sums[0][index]);
            sums[1][index] = second.mul_add(target, sums[1][index]);
        }
    }
    [totals(simd, sums[0]).to_array(), totals(simd, sums[1]).to_array()]
}

/// The sum of each of six vectors, in the first six lanes.
#[inline(always)]
fn totals<S: Simd>(simd: S, [a, b, c, d, e, f]: [f32x8<S>; TARGETS]) -> f32x8<S> {
    let low = add_neighbours(simd, add_neighbours(simd, a, b), add_neighbours(simd, c, d));
    let high = add_neighbours(simd, e, f);
    let (low, high) = (low.split(), add_neighbours(simd, high, high).split());
    (low.0 + low.1).combine(high.0 + high.1)
}

/// In each half, the sums of neighbouring lanes of `a` and then of `b`.
#[inline(always)]
fn add_neighbours<S: Simd>(simd: S, a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    let (a, b) = (a.to_array(), b.to_array());
    f32x8::load_array(simd, [a[0], a[2], b[0], b[2], a[4], a[6], b[4], b[6]])
        + f32x8::load_array(simd, [a[1], a[3], b[1], b[3], a[5], a[7], b[5], b[7]])
}

/// `1 / (1 + e^-x)`, to a relative error of 1e-4.
#[inline(always)]
fn sigmoid<S: Simd>(simd: S, x: f32x8<S>) -> f32x8<S> {
    /// Adding this rounds to a whole number, and leaves it in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let power = x.max(-SATURATED).min(SATURATED) * -std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let fraction = power - (rounded - ROUNDER);
    // A cubic for 2^fraction between -1/2 and 1/2.
    let root = fraction
        .mul_add(0.055_008_93, 0.242_210_96)
        .mul_add(fraction, 0.693_282_93)
        .mul_add(fraction, 1.0);
    let exponential = root.bitcast::<i32x8<S>>() + (rounded.bitcast::<i32x8<S>>() << 23);
    f32x8::splat(simd, 1.0) / (exponential.bitcast::<f32x8<S>>() + 1.0)
}

/// Changes one column of every row, inputs and outputs together, with no copy of either.
#[inline(always)]
fn update<S: Simd>(
    simd: S,
    inputs: &mut [Lanes],
    starts: &[usize],
    gradients: &[Lanes],
    targets: &[&[Cell<Lanes>]; TARGETS],
    column: usize,
) {
    let mut changes = [f32x8::splat(simd, 0.0); TARGETS];
    let mut outputs = changes;
    for (output, target) in outputs.iter_mut().zip(targets) {
        *output = f32x8::load_array(simd, target[column].get());
    }
    for (start, gradient) in starts.iter().zip(gradients) {
        let input = &mut inputs[start + column];
        let before = f32x8::load_array(simd, *input);
        let mut after = before;
        for index in 0..TARGETS {
            let gradient = f32x8::splat(simd, gradient[index]);
            after = gradient.mul_add(outputs[index], after);
            changes[index] = gradient.mul_add(before, changes[index]);
        }
        *input = after.to_array();
    }
    for (change, target) in changes.into_iter().zip(targets) {
        let output = f32x8::load_array(simd, target[column].get());
        target[column].set((output + change).to_array());
    }
}
