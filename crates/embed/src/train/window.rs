//! Slides the window over a shard, two neighbouring centres at a time.
//!
//! The gradient is word2vec's in expectation, with two changes that save work. word2vec draws each
//! window's reach at random; here each pair is weighted by its chance of being within reach. And
//! word2vec draws noise for each pair; here a step's pairs share a few draws, weighted so that
//! each pair still weighs against `negative` noise words.

use std::ops::{AddAssign, Range};

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::kernel::{self, Group, TARGETS, Tables};
use super::memory::prefetch;
use super::pool::Piece;

/// A wider window is trained in parts, each with noise of its own, so that no step grows too long.
const MOST_CONTEXTS: usize = 12;
/// A step draws `negative` noise words for this many contexts, and never fewer.
const CONTEXTS_A_DRAW: usize = 8;
/// How many draws ahead the rows of noise words are asked for.
const NOISE_AHEAD: usize = 8;

/// The summed loss of some word pairs, and their summed weight.
#[derive(Clone, Copy, Default)]
pub(super) struct Loss {
    pub(super) sum: f64,
    pub(super) pairs: f64,
}

impl AddAssign for Loss {
    fn add_assign(&mut self, other: Self) {
        self.sum += other.sum;
        self.pairs += other.pairs;
    }
}

/// What decides the steps taken on a text.
#[derive(Clone, Copy)]
pub(super) struct Slider {
    pub(super) window: usize,
    pub(super) negative: usize,
    pub(super) rate: f32,
}

impl Slider {
    /// The most noise words that training on `pieces` can use.
    pub(super) fn noise_needed(self, pieces: &[Piece]) -> usize {
        let centre_pairs: usize = pieces.iter().map(|piece| piece.centres.len().div_ceil(2)).sum();
        let most_draws = (1..=MOST_CONTEXTS).map(|contexts| self.draws(contexts)).max();
        centre_pairs * self.parts() * most_draws.unwrap_or(0)
    }

    /// Trains on `pieces` of `text`, taking noise words in turn from `noise`.
    #[inline(always)]
    pub(super) fn slide<S: Simd>(
        self,
        simd: S,
        tables: Tables<'_>,
        (text, pieces): (&[u32], &[Piece]),
        mut noise: &[u32],
    ) -> Loss {
        let mut steps = vec![Step::default(); self.parts()];
        let (mut loss, mut coming) = (Loss::default(), Vec::new());
        for Piece { centres, reach } in pieces {
            let (mut sum, mut pairs) = (f32x8::splat(simd, 0.0), 0.0);
            for first in centres.clone().step_by(2) {
                let last = (first + 1).min(centres.end - 1);
                let mut start = reach.start.max(first.saturating_sub(self.window));
                let end = reach.end.min(last + self.window + 1);
                // The two words that the step after next adds to the window.
                let mut entering =
                    text.get(last + self.window + 3..last + self.window + 5).unwrap_or_default();
                for step in &mut steps[..(end - start).div_ceil(MOST_CONTEXTS)] {
                    let contexts = start..end.min(start + MOST_CONTEXTS);
                    start = contexts.end;
                    step.weigh(self, Shape::new(first, last, &contexts));
                    let drawn;
                    (drawn, noise) = noise.split_at(step.draws);
                    step.aim(&text[contexts], drawn);

                    coming.clear();
                    for &slot in
                        noise.get(NOISE_AHEAD..NOISE_AHEAD + drawn.len()).unwrap_or_default()
                    {
                        coming.push(tables.output(slot));
                    }
                    for &slot in std::mem::take(&mut entering) {
                        coming.extend([tables.input(slot), tables.output(slot)]);
                    }
                    let (words, mut coming) = ([text[first], text[last]], coming.iter().copied());
                    sum +=
                        kernel::step(simd, tables, words, &mut step.groups, self.rate, &mut coming);
                    coming.for_each(prefetch);
                    pairs += step.pairs;
                }
            }
            loss += Loss { sum: sum.reduce_sum().into(), pairs: pairs.into() };
        }
        loss
    }

    /// The steps that a whole window takes.
    fn parts(self) -> usize {
        (2 * self.window + 2).div_ceil(MOST_CONTEXTS)
    }

    /// The noise words of a step, rounded up to fill its last group.
    fn draws(self, contexts: usize) -> usize {
        let least = self.negative.max(self.negative * contexts / CONTEXTS_A_DRAW);
        (contexts + least).next_multiple_of(TARGETS) - contexts
    }
}

/// Where the contexts of a step stand around its centres.
#[derive(Clone, Copy, Default, PartialEq)]
struct Shape {
    /// The position of the first context less that of the first centre.
    offset: isize,
    contexts: usize,
    has_two_centres: bool,
}

impl Shape {
    #[inline(always)]
    fn new(first: usize, last: usize, contexts: &Range<usize>) -> Self {
        let offset = contexts.start as isize - first as isize;
        Self { offset, contexts: contexts.len(), has_two_centres: first != last }
    }
}

/// The groups of one step: its contexts, and then its noise.
#[derive(Clone, Default)]
struct Step {
    shape: Shape,
    groups: Vec<Group>,
    draws: usize,
    /// The summed weight of its word pairs.
    pairs: f32,
}

impl Step {
    /// Sets the weights, which within a sentence are those of the step before.
    #[inline(always)]
    fn weigh(&mut self, slider: Slider, shape: Shape) {
        if shape == self.shape {
            return;
        }
        (self.shape, self.draws) = (shape, slider.draws(shape.contexts));
        self.groups.resize((shape.contexts + self.draws) / TARGETS, Group::default());
        let (window, share) = (slider.window, (slider.window as f32).recip());
        let weight = |distance: isize| match distance.unsigned_abs() {
            0 => 0.0,
            distance => (window + 1).saturating_sub(distance) as u8 as f32 * share,
        };
        let mut totals = [0.0; 2];
        for (lane, distance) in (0..shape.contexts).zip(shape.offset..) {
            let second = if shape.has_two_centres { weight(distance - 1) } else { 0.0 };
            let weights = [weight(distance), second];
            totals = [totals[0] + weights[0], totals[1] + weights[1]];
            self.set_weights(lane, weights);
        }
        let noise_a_pair = -(slider.negative as f32) / self.draws as f32;
        for lane in shape.contexts..shape.contexts + self.draws {
            self.set_weights(lane, [totals[0] * noise_a_pair, totals[1] * noise_a_pair]);
        }
        self.pairs = totals[0] + totals[1];
    }

    #[inline(always)]
    fn set_weights(&mut self, lane: usize, [first, second]: [f32; 2]) {
        let weights = &mut self.groups[lane / TARGETS].weights;
        (weights[lane % TARGETS], weights[TARGETS + lane % TARGETS]) = (first, second);
    }

    /// Sets the targets.
    #[inline(always)]
    fn aim(&mut self, contexts: &[u32], noise: &[u32]) {
        let ((whole, rest), (odd_noise, whole_noise)) = (contexts.as_chunks(), noise.as_rchunks());
        let mixed = (!rest.is_empty()).then(|| {
            std::array::from_fn(|lane| {
                *rest.get(lane).unwrap_or_else(|| &odd_noise[lane - rest.len()])
            })
        });
        let mut groups = self.groups.iter_mut();
        for targets in [whole, mixed.as_slice(), whole_noise] {
            targets.iter().zip(&mut groups).for_each(|(targets, group)| group.targets = *targets);
        }
    }
}
