//! The kernel against a plain statement of the update, and that statement against the loss.

use std::cell::Cell;

use approx::assert_abs_diff_eq;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::kernel::{self, Group, MOST_GRADIENT, TARGETS, Tables};
use super::noise::Urn;
use super::pool::Piece;
use super::shard::{Odds, Shard};
use super::table::Lanes;
use super::window::Slider;
use crate::corpus::Word;

const ROWS: usize = 6;

/// The input rows, and then the output rows.
type Rows = [Vec<Vec<f64>>; 2];

/// An input row, an output row, and how often they are a pair (above zero) or noise (below).
type Term = (usize, usize, f64);

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn plain_loss([inputs, outputs]: &Rows, terms: &[Term]) -> f64 {
    let loss = |&(word, target, weight): &Term| {
        -weight.abs() * sigmoid(weight.signum() * dot(&inputs[word], &outputs[target])).ln()
    };
    terms.iter().map(loss).sum()
}

/// The update. Scores come from the rows as they were before it. Then for each target in turn, it
/// and the two words move towards or away from each other.
fn plain_step(before: &Rows, words: [u32; 2], groups: &[Group], rate: f64, most: f64) -> Rows {
    let gradient = |&(word, target, weight): &Term| {
        weight * sigmoid(-weight.signum() * dot(&before[0][word], &before[1][target]))
    };
    let total: f64 = terms(words, groups).iter().map(|term| gradient(term).abs()).sum();
    let rate = rate * (most / total).min(1.0);
    let [mut inputs, mut outputs] = before.clone();
    for group in groups {
        let inputs_at_start = inputs.clone();
        for pair in terms(words, &[*group]).chunks(2) {
            let output = outputs[pair[0].1].clone();
            for term @ &(word, target, _) in pair {
                let step = rate * gradient(term);
                for axis in 0..output.len() {
                    inputs[word][axis] += step * output[axis];
                    outputs[target][axis] += step * inputs_at_start[word][axis];
                }
            }
        }
    }
    [inputs, outputs]
}

fn terms(words: [u32; 2], groups: &[Group]) -> Vec<Term> {
    let mut terms = Vec::new();
    for group in groups {
        for (lane, &target) in group.targets.iter().enumerate() {
            for (side, &word) in words.iter().enumerate() {
                let weight = group.weights[side * TARGETS + lane];
                terms.push((word as usize, target as usize, weight.into()));
            }
        }
    }
    terms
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

/// Runs `work` on `rows` as tables, and returns what it leaves in them.
fn with_tables<T>(rows: &Rows, work: impl FnOnce(Tables<'_>) -> T) -> (Rows, T) {
    let width = rows[0][0].len() / 8;
    let cells = rows.each_ref().map(|matrix| {
        let values: Vec<f32> = matrix.iter().flatten().map(|&value| value as f32).collect();
        values.as_chunks().0.iter().copied().map(Cell::<Lanes>::new).collect::<Vec<_>>()
    });
    let result = work(Tables { inputs: &cells[0], outputs: &cells[1], width });
    let row = |row: &[Cell<Lanes>]| row.iter().flat_map(Cell::get).map(f64::from).collect();
    (cells.map(|table| table.chunks(width).map(row).collect()), result)
}

fn rows(largest: f64) -> impl Strategy<Value = Rows> {
    use prop::collection::vec;
    (1..4usize).prop_flat_map(move |width| {
        prop::array::uniform2(vec(vec(-largest..largest, 8 * width), ROWS))
    })
}

/// There are few rows, so most steps name some of them twice.
fn step() -> impl Strategy<Value = ([u32; 2], Vec<Group>)> {
    let slot = 0..ROWS as u32;
    let weights = prop::array::uniform8(prop_oneof![Just(0.0), -12f32..1.0]);
    let group = (prop::array::uniform4(slot.clone()), weights)
        .prop_map(|(targets, weights)| Group { targets, weights, ..Group::default() });
    (prop::array::uniform2(slot), prop::collection::vec(group, 1..6))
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
    fn each_instruction_set_makes_the_plain_update(before in rows(1.2), (words, groups) in step()) {
        let expected = plain_step(&before, words, &groups, 0.05, MOST_GRADIENT.into());
        for level in levels() {
            let (after, loss) = with_tables(&before, |tables| dispatch!(level, simd => {
                kernel::step(simd, tables, words, &mut groups.clone(), 0.05, &mut std::iter::empty()).reduce_sum()
            }));
            for (found, expected) in numbers(&after).zip(numbers(&expected)) {
                assert_abs_diff_eq!(found, expected, epsilon = 3e-4);
            }
            let expected = plain_loss(&before, &terms(words, &groups));
            approx::assert_relative_eq!(f64::from(loss), expected, epsilon = 2e-3, max_relative = 2e-3);
        }
    }

    #[test]
    fn the_plain_update_follows_the_gradient(before in rows(1.0), (words, groups) in step()) {
        const SMALL: f64 = 1e-7;
        let after = plain_step(&before, words, &groups, SMALL, f64::INFINITY);
        let terms = terms(words, &groups);
        for (side, row, axis) in (0..2 * ROWS).map(|n| (n / ROWS, n % ROWS, n % 8)) {
            let nudged = |by: f64| {
                let mut rows = before.clone();
                rows[side][row][axis] += by;
                plain_loss(&rows, &terms)
            };
            let slope = (nudged(SMALL) - nudged(-SMALL)) / (2.0 * SMALL);
            let moved = (after[side][row][axis] - before[side][row][axis]) / SMALL;
            assert_abs_diff_eq!(moved, -slope, epsilon = 1e-3);
        }
    }

    /// With one noise word the draws cannot vary, so the loss must be word2vec's own, averaged over
    /// the reaches that it draws from.
    #[test]
    fn sliding_weighs_pairs_as_word2vec_does(
        before in rows(0.6),
        text in prop::collection::vec(0..ROWS as u32, 2..40),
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
        let (cut, slider) = (cut.index(text.len()), Slider { window, negative, rate: 0.0 });
        let pieces = [0..cut, cut..text.len()].map(|centres| Piece { centres, reach: 0..text.len() });
        let noise = vec![0; slider.noise_needed(&pieces)];
        let (_, loss) = with_tables(&before, |tables| {
            dispatch!(Level::new(), simd => slider.slide(simd, tables, (&text, &pieces), &noise))
        });
        approx::assert_relative_eq!(loss.sum, plain_loss(&before, &terms), max_relative = 2e-3);
        let pairs: f64 = terms.iter().map(|term| term.2.max(0.0)).sum();
        approx::assert_relative_eq!(loss.pairs, pairs, max_relative = 1e-4);
    }
}

#[test]
fn noise_follows_the_counts_to_the_power_of_three_quarters() {
    let counts = [16_000, 3_000, 900, 100];
    let word = |occurrences| Word {
        term: String::new(),
        spelling: String::new(),
        occurrences,
        count: occurrences,
        earlier_row: None,
    };
    let odds = Odds::of_each(&counts.map(word), 0.02);
    let text: Vec<u32> = (0..).zip(counts).flat_map(|(id, n)| vec![id; n as usize]).collect();
    let whole = Piece { centres: 0..text.len(), reach: 0..text.len() };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut shard, mut urn, mut noise) = (Shard::new(4), Urn::default(), Vec::new());
    shard.prepare(&text, &[whole], &odds, &mut random);
    assert!(
        shard.occurrences[0] < 4_000 && shard.occurrences[3] == 100,
        "common words are skipped"
    );
    assert!(urn.fill(&shard, &shard.pieces, &odds, &mut random));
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
