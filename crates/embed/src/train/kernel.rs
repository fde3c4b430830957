//! One step of gradient descent: two words against their contexts and their noise.
//!
//! Everything here is inlined into the caller's `dispatch!`, which is what gives it the wide
//! instructions. A closure would not be, so none of them computes with vectors.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::memory::prefetch_item;
use super::table::{Lanes, Row};

/// Two words against four targets give one vector of scores, and their update fits the registers.
pub(super) const TARGETS: usize = 4;
/// Beyond this power of two the sigmoid is within rounding of 0 or 1.
const SATURATED: f32 = 24.0;
/// A step's gradients are scaled down to sum to no more than this. Ordinary text stays below it;
/// a run of one word puts every gradient on the same two rows, which would overshoot without end.
pub(super) const MOST_GRADIENT: f32 = 40.0;

/// Four rows of the output table, and what they are to the two words of a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Group {
    pub(super) targets: [u32; TARGETS],
    /// How often each target counts for the first word, then for the second: above zero as its
    /// context, below zero as noise.
    pub(super) weights: Lanes,
    /// Room for the scores, and then for their gradients.
    pub(super) scratch: Lanes,
}

/// The input and output tables, whose rows are `width` vectors long.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    pub(super) inputs: &'a Row,
    pub(super) outputs: &'a Row,
    pub(super) width: usize,
}

impl<'a> Tables<'a> {
    #[inline(always)]
    pub(super) fn input(self, slot: u32) -> &'a Row {
        &self.inputs[slot as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub(super) fn output(self, slot: u32) -> &'a Row {
        &self.outputs[slot as usize * self.width..][..self.width]
    }

    #[inline(always)]
    fn targets(self, &Group { targets: [a, b, c, d], .. }: &Group) -> [&'a Row; TARGETS] {
        [self.output(a), self.output(b), self.output(c), self.output(d)]
    }
}

/// Moves the rows of `words` and `groups` down the gradient of their loss, and returns that loss
/// spread over the lanes. Any row may be named more than once.
///
/// All scores are taken first, and the rows then change group by group. Each pass over the rows
/// takes some from `coming` and prefetches them as it goes, where a burst would stall.
#[inline(always)]
pub(super) fn step<'a, S: Simd>(
    simd: S,
    tables: Tables<'a>,
    words: [u32; 2],
    groups: &mut [Group],
    rate: f32,
    coming: &mut impl Iterator<Item = &'a Row>,
) -> f32x8<S> {
    let rows = [tables.input(words[0]), tables.input(words[1])];
    for group in groups.iter_mut() {
        let ahead = coming.next().unwrap_or(rows[0]);
        group.scratch = score(simd, rows, tables.targets(group), ahead).to_array();
    }

    // In a loop of their own the sigmoids, each a long chain, overlap.
    let one = f32x8::splat(simd, 1.0);
    let [mut loss, mut total] = [f32x8::splat(simd, 0.0); 2];
    for group in groups.iter_mut() {
        let weights = f32x8::load_array(simd, group.weights);
        let power =
            f32x8::splat(simd, LOG2_E).copysign(weights) * f32x8::load_array(simd, group.scratch);
        let odds_against = exp2(-power.max(-SATURATED).min(SATURATED));
        let gradients = weights * odds_against / (one + odds_against);
        total += gradients.abs();
        group.scratch = (gradients * rate).to_array();
        loss = weights.abs().mul_add(log2(one + odds_against), loss);
    }
    let total = total.reduce_sum();
    if total > MOST_GRADIENT {
        for gradient in groups.iter_mut().flat_map(|group| &mut group.scratch) {
            *gradient *= MOST_GRADIENT / total;
        }
    }

    for group in groups.iter_mut() {
        let ahead = [coming.next().unwrap_or(rows[0]), coming.next().unwrap_or(rows[0])];
        if words[0] == words[1] {
            // Of two writes to one row only the later stays, so it has to carry both changes.
            let [a, b, c, d, e, f, g, h] = group.scratch;
            group.scratch = [0.0, 0.0, 0.0, 0.0, a + e, b + f, c + g, d + h];
        }
        update(simd, rows, tables.targets(group), &group.scratch, ahead);
    }
    loss * LN_2
}

/// The dot products of the first row with each target, then those of the second.
#[inline(always)]
fn score<S: Simd>(simd: S, rows: [&Row; 2], targets: [&Row; TARGETS], ahead: &Row) -> f32x8<S> {
    let mut sums = [[f32x8::splat(simd, 0.0); TARGETS]; 2];
    for column in 0..rows[0].len() {
        let first = f32x8::load_array(simd, rows[0][column].get());
        let second = f32x8::load_array(simd, rows[1][column].get());
        prefetch_item(ahead, column);
        for (index, target) in targets.iter().enumerate() {
            let target = f32x8::load_array(simd, target[column].get());
            sums[0][index] = first.mul_add(target, sums[0][index]);
            sums[1][index] = second.mul_add(target, sums[1][index]);
        }
    }
    let (first, second) = (half_totals(simd, sums[0]).split(), half_totals(simd, sums[1]).split());
    (first.0 + first.1).combine(second.0 + second.1)
}

/// The sums of the low halves of four vectors, then of their high halves.
#[inline(always)]
fn half_totals<S: Simd>(simd: S, [a, b, c, d]: [f32x8<S>; TARGETS]) -> f32x8<S> {
    add_neighbours(simd, add_neighbours(simd, a, b), add_neighbours(simd, c, d))
}

/// In each half, the sums of neighbouring lanes of `a` and then of `b`.
#[inline(always)]
fn add_neighbours<S: Simd>(simd: S, a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    let (a, b) = (a.to_array(), b.to_array());
    f32x8::load_array(simd, [a[0], a[2], b[0], b[2], a[4], a[6], b[4], b[6]])
        + f32x8::load_array(simd, [a[1], a[3], b[1], b[3], a[5], a[7], b[5], b[7]])
}

/// `2^x` for `x` within ±126, to a relative error of 1.1e-4.
#[inline(always)]
fn exp2<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    /// Adding this rounds to a whole number, and leaves it in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let rounded = x + ROUNDER;
    let fraction = x - (rounded - ROUNDER);
    let root = cubic(fraction, [1.0, 0.693_282_9, 0.242_210_96, 0.055_008_93]);
    (root.bitcast::<i32x8<S>>() + (rounded.bitcast::<i32x8<S>>() << 23)).bitcast()
}

/// The binary logarithm of a positive `x`, to an error of 1e-3.
#[inline(always)]
fn log2<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let bits: i32x8<S> = x.bitcast();
    let mantissa: f32x8<S> = (bits & 0x007f_ffff | 0x3f80_0000).bitcast();
    let exponent: f32x8<S> = ((bits >> 23) - 127).to_float();
    exponent + cubic(mantissa - 1.0, [0.0, 1.422_865, -0.582_085, 0.159_22])
}

/// The polynomial with these coefficients, lowest power first.
#[inline(always)]
fn cubic<S: Simd>(x: f32x8<S>, [c0, c1, c2, c3]: [f32; 4]) -> f32x8<S> {
    x.mul_add(c3, c2).mul_add(x * x, x.mul_add(c1, c0))
}

/// Changes two input rows and four targets together, column by column, with no copy of either.
#[inline(always)]
fn update<S: Simd>(
    simd: S,
    rows: [&Row; 2],
    targets: [&Row; TARGETS],
    gradients: &Lanes,
    ahead: [&Row; 2],
) {
    let mut steps = [[f32x8::splat(simd, 0.0); 2]; TARGETS];
    for (index, step) in steps.iter_mut().enumerate() {
        step[0] = f32x8::splat(simd, gradients[index]);
        step[1] = f32x8::splat(simd, gradients[TARGETS + index]);
    }
    for column in 0..rows[0].len() {
        let first = f32x8::load_array(simd, rows[0][column].get());
        let second = f32x8::load_array(simd, rows[1][column].get());
        prefetch_item(ahead[0], column);
        prefetch_item(ahead[1], column);
        let mut after = [first, second];
        for (target, step) in targets.iter().zip(&steps) {
            let output = f32x8::load_array(simd, target[column].get());
            after = [step[0].mul_add(output, after[0]), step[1].mul_add(output, after[1])];
            target[column].set(step[1].mul_add(second, step[0].mul_add(first, output)).to_array());
        }
        rows[0][column].set(after[0].to_array());
        rows[1][column].set(after[1].to_array());
    }
}
