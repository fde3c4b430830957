//! One step of gradient descent: two words against their contexts and their noise.
//!
//! Everything here is inlined into the caller's `dispatch!`, which is what gives it the wide
//! instructions. A closure would not be, so none of them computes with vectors.
//!
//! Every width of vector adds in the same order, so all processors with a fused multiply-add give
//! the same bits.

use std::cell::Cell;
use std::f32::consts::{LN_2, LOG2_E};
use std::iter::zip;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x8};

use super::memory::prefetch_item_to_write;
use super::table::{LINE, Line, Row};

/// Two words against four targets give one vector of scores.
pub(super) const TARGETS: usize = 4;
/// Beyond this power of two the sigmoid is within rounding of 0 or 1.
const SATURATED: f32 = 24.0;
/// A step's gradients are scaled down to sum to no more than this. Ordinary text stays below it;
/// a run of one word puts every gradient on the same two rows, which would overshoot without end.
pub(super) const MOST_GRADIENT: f32 = 40.0;

/// A number for each target of a group in turn, with the first word and with the second.
pub(super) type Lanes = [f32; 2 * TARGETS];

/// Two input rows, and the output rows that they are scored against. Any row may be named more
/// than once.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub(super) words: [&'a Row; 2],
    pub(super) targets: &'a [[&'a Row; TARGETS]],
    /// For each target in turn, how often it counts for the first word and for the second: above
    /// zero as a context, below zero as noise.
    pub(super) weights: &'a [Lanes],
    /// What the rate of each target is multiplied by, given once for each word.
    pub(super) paces: &'a [Lanes],
    /// What is taken from each dot product to give the log odds of a context. Without it all input
    /// vectors would have to learn one shared direction to say how rare contexts are among targets.
    pub(super) prior: f32,
    pub(super) rate: f32,
}

/// Moves the rows of a step down the gradient of their loss, and returns that loss spread over the
/// lanes. `scratch` needs two vectors for each group of targets.
///
/// All scores are taken first, and the rows then change a few lines at a time. The same lines of
/// each row of `coming` are prefetched meanwhile, where a burst would stall.
#[inline(always)]
pub(super) fn descend<S: Simd>(
    simd: S,
    Step { words, targets, weights, paces, prior, rate }: Step<'_>,
    scratch: &mut [Lanes],
    coming: &[&Row],
) -> f32x8<S> {
    let (scratch, paced) = scratch[..2 * targets.len()].split_at_mut(targets.len());
    for (scores, group) in scratch.iter_mut().zip(targets) {
        *scores = score(simd, words, group).to_array();
    }

    // In a loop of their own the sigmoids, each a long chain, overlap.
    let one = f32x8::splat(simd, 1.0);
    let [mut loss, mut total] = [f32x8::splat(simd, 0.0); 2];
    for ((scores, paced), (&weights, &paces)) in
        zip(zip(&mut *scratch, &mut *paced), zip(weights, paces))
    {
        let weights = f32x8::load_array(simd, weights);
        let log_odds = f32x8::load_array(simd, *scores) - prior;
        let power = f32x8::splat(simd, LOG2_E).copysign(weights) * log_odds;
        let odds_against = exp2(-power.max(-SATURATED).min(SATURATED));
        let gradients = weights * odds_against / (one + odds_against);
        total += gradients.abs();
        let steps = gradients * rate;
        (*scores, *paced) = (steps.to_array(), (steps * f32x8::load_array(simd, paces)).to_array());
        loss = weights.abs().mul_add(log2(one + odds_against), loss);
    }
    let total = total.reduce_sum();
    if total > MOST_GRADIENT {
        for steps in scratch.iter_mut().chain(&mut *paced).flatten() {
            *steps *= MOST_GRADIENT / total;
        }
    }

    let [steps, paced] = [scratch, paced].map(|lanes| lanes.as_flattened().as_chunks().0);
    let change = Change { words, targets: targets.as_flattened(), steps, paced, coming };
    let mut start = 0;
    while start < words[0].len() {
        start += match if is_wide::<S>() { words[0].len() - start } else { 1 } {
            1 => change.apply::<S, 1>(simd, start),
            2 => change.apply::<S, 2>(simd, start),
            3 => change.apply::<S, 3>(simd, start),
            _ => change.apply::<S, 4>(simd, start),
        };
    }
    loss * LN_2
}

/// Whether a register holds a whole line.
#[inline(always)]
fn is_wide<S: Simd>() -> bool {
    S::f32s::LEN == LINE
}

/// For each target in turn, its dot product with each word.
#[inline(always)]
fn score<S: Simd>(simd: S, words: [&Row; 2], targets: &[&Row; TARGETS]) -> f32x8<S> {
    let mut sums = [f32x8::splat(simd, 0.0); 2 * TARGETS];
    if is_wide::<S>() {
        for (sum, whole) in zip(&mut sums, multiply::<S, f32x16<S>>(simd, words, targets, 0)) {
            let (low, high) = whole.split();
            *sum = low + high;
        }
    } else {
        sums = multiply(simd, words, targets, 0);
        for (sum, high) in zip(&mut sums, multiply::<S, f32x8<S>>(simd, words, targets, LINE / 2)) {
            *sum += high;
        }
    }
    let [a, b, c, d, e, f, g, h] = sums;
    let low = half_totals(simd, [a, b], [c, d]).split();
    let high = half_totals(simd, [e, f], [g, h]).split();
    low.0.combine(high.1) + low.1.combine(high.0)
}

/// For each target in turn, its products with each word, summed over the vector that starts at
/// `offset` in each line.
#[inline(always)]
fn multiply<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    words: [&Row; 2],
    &[a, b, c, d]: &[&Row; TARGETS],
    offset: usize,
) -> [V; 2 * TARGETS] {
    let mut sums = [V::splat(simd, 0.0); 2 * TARGETS];
    let targets = zip(zip(a, b), zip(c, d));
    for ((first, second), ((a, b), (c, d))) in zip(zip(words[0], words[1]), targets) {
        let (first, second): (V, V) = (load(simd, first, offset), load(simd, second, offset));
        for (sums, target) in zip(sums.as_chunks_mut().0, [a, b, c, d]) {
            let target: V = load(simd, target, offset);
            *sums = [first.mul_add(target, sums[0]), second.mul_add(target, sums[1])];
        }
    }
    sums
}

/// The sums of the low halves of four vectors, then of their high halves.
#[inline(always)]
fn half_totals<S: Simd>(simd: S, [a, b]: [f32x8<S>; 2], [c, d]: [f32x8<S>; 2]) -> f32x8<S> {
    let (left, right) = (pair_totals(simd, a, b), pair_totals(simd, c, d));
    let is_left = f32x8::load_array(simd, [1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0]).simd_eq(1.0);
    is_left.select(left, right) + left.slide_within_blocks::<2>(right)
}

/// In each half, the sums of two lanes of `a`, two of `b`, the rest of `a` and the rest of `b`.
#[inline(always)]
fn pair_totals<S: Simd>(simd: S, a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    let is_even = f32x8::load_array(simd, [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0]).simd_eq(1.0);
    let others = is_even.select(b, a);
    is_even.select(a, b) + others.slide_within_blocks::<1>(others)
}

#[inline(always)]
fn load<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, line: &Cell<Line>, offset: usize) -> V {
    V::from_slice(simd, &line.get()[offset..offset + V::LEN])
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

/// How far each target and the two words move towards each other.
struct Change<'a> {
    words: [&'a Row; 2],
    targets: &'a [&'a Row],
    /// For each target, the share of it that each word gains.
    steps: &'a [[f32; 2]],
    /// For each target, the share of each word that it gains.
    paced: &'a [[f32; 2]],
    coming: &'a [&'a Row],
}

impl Change<'_> {
    /// Changes `N` lines of each row, from the one at `start`, and returns `N`. Those of the two
    /// words stay in registers, so that each target costs one load and one store for four
    /// multiply-adds.
    #[inline(always)]
    fn apply<S: Simd, const N: usize>(&self, simd: S, start: usize) -> usize {
        for row in self.coming {
            (start..start + N).for_each(|line| prefetch_item_to_write(row, line));
        }
        let words = [&self.words[0][start..start + N], &self.words[1][start..start + N]];
        let mut before = [[f32x16::splat(simd, 0.0); 2]; N];
        for (line, both) in before.iter_mut().enumerate() {
            *both = [load(simd, &words[0][line], 0), load(simd, &words[1][line], 0)];
        }
        let mut gains = [[f32x16::splat(simd, 0.0); 2]; N];
        for (target, (steps, paced)) in zip(self.targets, zip(self.steps, self.paced)) {
            let (target, steps, paced) = (&target[start..start + N], *steps, *paced);
            for line in 0..N {
                let output: f32x16<S> = load(simd, &target[line], 0);
                let ([first, second], [one, other]) = (before[line], gains[line]);
                gains[line] = [output.mul_add(steps[0], one), output.mul_add(steps[1], other)];
                let moved = second.mul_add(paced[1], first.mul_add(paced[0], output));
                target[line].set(moved.to_array());
            }
        }
        // Each word is read again, since the two may be one.
        for (line, both) in gains.into_iter().enumerate() {
            for (word, gain) in zip(words, both) {
                word[line].set((gain + f32x16::load_array(simd, word[line].get())).to_array());
            }
        }
        N
    }
}
