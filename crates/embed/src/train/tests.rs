//! The kernel against a plain statement of the update, and that statement against the loss.

use std::cell::Cell;

use approx::assert_abs_diff_eq;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::kernel::{self, Lanes, MOST_GRADIENT, Step, TARGETS};
use super::merge::blend;
use super::noise::Urn;
use super::pool::Piece;
use super::shard::{Odds, Shard};
use super::table::{LINE, Line, Row};
use super::taps::PHASES;
use super::window::{Loss, Pass, Slider, Slot};
use crate::corpus::Word;

const ROWS: usize = 6;

/// The input rows, and then the output rows.
type Rows = [Vec<Vec<f64>>; 2];

/// An input row, an output row, and how often they are a pair (above zero) or noise (below).
type Term = (usize, usize, f64);

/// An output row, and its weight for each of a step's two words.
type Target = (usize, [f32; 2]);

const PRIOR: f32 = 0.7;
/// What the rate of each output row is multiplied by.
const PACES: [f32; ROWS] = [1.0, 0.1, 0.5, 2.0, 1.5, 0.8];

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The chance that the rows give to a term being what it is: a pair, or noise.
fn chance([inputs, outputs]: &Rows, &(word, target, weight): &Term, prior: f32) -> f64 {
    let log_odds = dot(&inputs[word], &outputs[target]) - f64::from(prior);
    1.0 / (1.0 + (-weight.signum() * log_odds).exp())
}

fn plain_loss(rows: &Rows, terms: &[Term], prior: f32) -> f64 {
    terms.iter().map(|term| -term.2.abs() * chance(rows, term, prior).ln()).sum()
}

/// The update. Scores come from the rows as they were before it. Then for each target in turn, it
/// and the two words move towards or away from each other.
fn plain_step(before: &Rows, terms: &[Term], rate: f64, most: f64) -> Rows {
    let gradient = |term: &Term| term.2 * (1.0 - chance(before, term, PRIOR));
    let total: f64 = terms.iter().map(|term| gradient(term).abs()).sum();
    let rate = rate * (most / total).min(1.0);
    let [mut inputs, mut outputs] = before.clone();
    for pair in terms.chunks(2) {
        let output = outputs[pair[0].1].clone();
        for term @ &(word, target, _) in pair {
            let step = rate * gradient(term);
            for axis in 0..output.len() {
                inputs[word][axis] += step * output[axis];
                outputs[target][axis] += f64::from(PACES[target]) * step * before[0][word][axis];
            }
        }
    }
    [inputs, outputs]
}

fn terms(words: [usize; 2], targets: &[Target]) -> Vec<Term> {
    let both = |&(target, weights): &Target| {
        [0, 1].map(|side| (words[side], target, weights[side].into()))
    };
    targets.iter().flat_map(both).collect()
}

/// Every instruction set that this processor runs.
fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        best.as_sse4_2().map(Level::Sse4_2).into_iter().chain(best.as_avx2().map(Level::Avx2)),
    );
    levels.push(Level::fallback());
    levels
}

/// Whether a multiply-add is rounded only once.
fn is_fused(level: Level) -> bool {
    let (above, below) = (1.0 + f32::EPSILON, 1.0 - f32::EPSILON);
    dispatch!(level, simd => f32x8::splat(simd, above).mul_add(below, -1.0)[0] != 0.0)
}

/// Runs `work` on the input and output rows as vectors, and returns what it leaves in them.
fn with_vectors<T>(rows: &Rows, work: impl FnOnce(&[&Row], &[&Row]) -> T) -> (Rows, T) {
    let width = rows[0][0].len() / LINE;
    let cells = rows.each_ref().map(|matrix| {
        let values: Vec<f32> = matrix.iter().flatten().map(|&value| value as f32).collect();
        values.as_chunks().0.iter().copied().map(Cell::<Line>::new).collect::<Vec<_>>()
    });
    let [inputs, outputs] = cells.each_ref().map(|table| table.chunks(width).collect::<Vec<_>>());
    let result = work(&inputs, &outputs);
    let row = |row: &[Cell<Line>]| row.iter().flat_map(Cell::get).map(f64::from).collect();
    (cells.map(|table| table.chunks(width).map(row).collect()), result)
}

fn rows(largest: f64) -> impl Strategy<Value = Rows> {
    use prop::collection::vec;
    (1..10usize).prop_flat_map(move |width| {
        prop::array::uniform2(vec(vec(-largest..largest, LINE * width), ROWS))
    })
}

/// There are few rows, so most steps name some of them twice.
fn step() -> impl Strategy<Value = ([usize; 2], Vec<Target>)> {
    use prop::array::uniform2;
    let target = (0..ROWS, uniform2(prop_oneof![Just(0.0), -12f32..1.0]));
    let targets = (1..6usize)
        .prop_flat_map(move |groups| prop::collection::vec(target.clone(), groups * TARGETS));
    (uniform2(0..ROWS), targets)
}

fn numbers(rows: &Rows) -> impl Iterator<Item = f64> {
    rows.iter().flatten().flatten().copied()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_instruction_set_makes_the_plain_update(before in rows(0.7), (words, targets) in step()) {
        let terms = terms(words, &targets);
        let expected = plain_step(&before, &terms, 0.05, MOST_GRADIENT.into());
        let weights: Vec<_> = targets.iter().flat_map(|target| target.1).collect();
        let paces: Vec<_> = targets.iter().flat_map(|target| [PACES[target.0]; 2]).collect();
        let mut fused = Vec::new();
        for level in levels() {
            let (after, loss) = with_vectors(&before, |inputs, outputs| {
                let rows: Vec<_> = targets.iter().map(|target| outputs[target.0]).collect();
                let (targets, weights) = (rows.as_chunks().0, weights.as_chunks().0);
                let words = words.map(|word| inputs[word]);
                let paces = paces.as_chunks().0;
                let step = Step { words, targets, weights, paces, prior: PRIOR, rate: 0.05 };
                let scratch = &mut [Lanes::default(); 10];
                dispatch!(level, simd => kernel::descend(simd, step, scratch, outputs).reduce_sum())
            });
            for (found, expected) in numbers(&after).zip(numbers(&expected)) {
                assert_abs_diff_eq!(found, expected, epsilon = 3e-4);
            }
            let expected = plain_loss(&before, &terms, PRIOR);
            approx::assert_relative_eq!(f64::from(loss), expected, epsilon = 2e-3, max_relative = 2e-3);
            if is_fused(level) {
                fused.push((after, loss));
            }
        }
        prop_assert!(fused.iter().all(|result| *result == fused[0]), "their bits differ");
    }

    #[test]
    fn the_plain_update_follows_the_gradient(before in rows(1.0), (words, targets) in step()) {
        const SMALL: f64 = 1e-7;
        let terms = terms(words, &targets);
        let after = plain_step(&before, &terms, SMALL, f64::INFINITY);
        for (side, row, axis) in (0..2 * ROWS).map(|n| (n / ROWS, n % ROWS, n % 8)) {
            let nudged = |by: f64| {
                let mut rows = before.clone();
                rows[side][row][axis] += by;
                plain_loss(&rows, &terms, PRIOR)
            };
            let slope = (nudged(SMALL) - nudged(-SMALL)) / (2.0 * SMALL);
            let moved = (after[side][row][axis] - before[side][row][axis]) / SMALL;
            let pace = [1.0, PACES[row].into()][side];
            assert_abs_diff_eq!(moved, -slope * pace, epsilon = 1e-3);
        }
    }

    /// With one noise word the draws cannot vary, so the loss over all turns must be word2vec's own,
    /// averaged over the reaches that it draws from.
    #[test]
    fn sliding_weighs_pairs_as_word2vec_does(
        before in rows(0.4),
        text in prop::collection::vec(0..ROWS as u32, 4..40),
        cut in any::<prop::sample::Index>(),
        (window, negative) in (1..15usize, 1..12usize),
    ) {
        let mut terms = Vec::new();
        for reach in 1..=window {
            for (centre, &word) in text.iter().enumerate() {
                let near = centre.saturating_sub(reach)..text.len().min(centre + reach + 1);
                for context in near.filter(|&context| context != centre) {
                    terms.push((word as usize, text[context] as usize, 1.0 / window as f64));
                    terms.push((word as usize, 0, -(negative as f64) / window as f64));
                }
            }
        }
        let (cut, slider) = (2 + cut.index(text.len() - 3), Slider::new(window, negative));
        let pieces = [0..cut, cut..text.len()].map(|centres| Piece { centres, reach: 0..text.len() });
        let (text, pieces, noise) = (&text, &pieces, &vec![0; slider.noise_needed(&pieces)]);
        let (mut loss, turns) = (Loss::default(), 2 * PHASES);
        with_vectors(&before, |inputs, outputs| {
            let slots = &[0, 1, 2, 3, 4, 5].map(|row| Slot { input: inputs[row], output: outputs[row], pace: 1.0 });
            for turn in 0..turns {
                let pass = Pass { slots, text, pieces, noise, turn, rate: 0.0 };
                loss += dispatch!(Level::new(), simd => slider.slide(simd, pass));
            }
        });
        let expected = plain_loss(&before, &terms, (negative as f32).ln());
        approx::assert_relative_eq!(loss.sum / turns as f64, expected, max_relative = 2e-3);
        let pairs: f64 = terms.iter().map(|term| term.2.max(0.0)).sum();
        approx::assert_relative_eq!(loss.pairs / turns as f64, pairs, max_relative = 1e-4);
    }

    #[test]
    fn each_instruction_set_merges_to_the_scaled_sum_of_the_changes(
        rows in prop::collection::vec(prop::array::uniform2(prop::array::uniform16(-2f32..2.0)), 3..9),
        scale in 0f32..1.0,
    ) {
        let (before, copies) = (rows[0].as_flattened(), &rows[1..]);
        for level in levels() {
            let (mut after, slices) = (rows[0], copies.iter().map(|copy| copy.as_slice()));
            dispatch!(level, simd => blend(simd, &mut after, slices, scale));
            for (axis, &found) in after.as_flattened().iter().enumerate() {
                let changes = copies.iter().map(|copy| copy.as_flattened()[axis] - before[axis]);
                assert_abs_diff_eq!(found, before[axis] + scale * changes.sum::<f32>(), epsilon = 1e-4);
            }
        }
    }
}

#[test]
fn noise_follows_the_counts_to_the_power_of_three_quarters() {
    let counts = [16_000, 3_000, 900, 100];
    let odds = Odds::of_each(&counts.map(Word::unnamed), 0.02);
    let text: Vec<u32> = (0..).zip(counts).flat_map(|(id, n)| vec![id; n as usize]).collect();
    let whole = Piece { centres: 0..text.len(), reach: 0..text.len() };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut shard, mut urn, mut noise) = (Shard::new(4), Urn::default(), Vec::new());
    shard.prepare(&text, &[whole], &odds, &mut random);
    assert!(
        shard.occurrences[1][0] < 4_000 && shard.occurrences[1][3] == 100,
        "common words are skipped"
    );
    assert!(urn.fill(&shard, 1, &odds, &mut random));
    urn.draw(10_000, &mut noise, &mut random);

    let weights = counts.map(|count| (count as f64).powf(0.75));
    for (slot, weight) in (0..).zip(weights) {
        let share = noise.iter().filter(|&&drawn| drawn == slot).count() as f64 / 10_000.0;
        approx::assert_relative_eq!(
            share,
            weight / weights.iter().sum::<f64>(),
            max_relative = 0.05
        );
    }
}
