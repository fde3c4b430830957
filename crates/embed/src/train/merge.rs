//! Brings the workers' copies back into a matrix.
//!
//! A row that one worker held is copied back. For a row that several held, the sum of their changes
//! is right while each change is small. A common word's row, though, gets most of the way to its
//! optimum in every worker, and the sum would overshoot. So the sum is scaled to the distance that
//! one worker would have gone with all of the text.

use bugsift_math::add_scaled;
use rayon::prelude::*;

use super::shard::Shard;
use super::table::{ROWS_AHEAD, Table, prefetch};

/// More parts than threads, since the parts differ in cost.
const PARTS_A_WORKER: usize = 4;

/// One worker's copies of the rows of one matrix.
pub(super) type Copies<'a> = (&'a Shard, &'a Table);

/// Merges `copies` into `matrix`. One occurrence of a word is taken to leave `e^-pull` of its row's
/// distance from the optimum.
pub(super) fn merge(matrix: &mut [f32], dimension: usize, copies: &[Copies<'_>], pull: f32) {
    let words = &copies[0].0.words;
    let step = words.len().div_ceil(PARTS_A_WORKER * copies.len()).max(1);
    let (mut parts, mut rest) = (Vec::new(), matrix);
    for &first in words.iter().step_by(step).skip(1).rev().chain(&[0]) {
        let part;
        (rest, part) = rest.split_at_mut(first as usize * dimension);
        parts.push((first, part));
    }
    let parts = parts.into_par_iter();
    parts.for_each(|(first, part)| merge_part(part, first, dimension, copies, pull));
}

/// Merges into the rows from word `first` on that `part` holds.
fn merge_part(part: &mut [f32], first: u32, dimension: usize, copies: &[Copies<'_>], pull: f32) {
    let end = first + (part.len() / dimension) as u32;
    let start_of = |word: u32| (word - first) as usize * dimension;
    let mut slots: Vec<usize> =
        copies.iter().map(|(shard, _)| shard.words.partition_point(|&word| word < first)).collect();
    let mut holders = Vec::new();
    loop {
        let next =
            copies.iter().zip(&slots).filter_map(|((shard, _), &slot)| shard.words.get(slot));
        let Some(&word) = next.min().filter(|&&word| word < end) else { return };
        holders.clear();
        for ((shard, table), slot) in copies.iter().zip(&mut slots) {
            if shard.words.get(*slot) == Some(&word) {
                holders.push((table.row(*slot), shard.occurrences[*slot]));
                if let Some(&coming) = shard.words.get(*slot + ROWS_AHEAD).filter(|&&w| w < end) {
                    prefetch(&part[start_of(coming)..][..dimension]);
                }
                *slot += 1;
            }
        }
        combine(&mut part[start_of(word)..][..dimension], &holders, pull);
    }
}

/// Applies the changes of the copies of `row`, each given with its word's occurrences.
fn combine(row: &mut [f32], holders: &[(&[f32], u32)], pull: f32) {
    if let [(copy, _)] = holders {
        return row.copy_from_slice(copy);
    }
    // The share of the way to the optimum that this many occurrences go.
    let way = |occurrences: u32| 1.0 - (-pull * occurrences.max(1) as f32).exp();
    let apart: f32 = holders.iter().map(|&(_, occurrences)| way(occurrences)).sum();
    let together = way(holders.iter().map(|&(_, occurrences)| occurrences.max(1)).sum());
    let scale = if apart > together { together / apart } else { 1.0 };
    let kept = 1.0 - scale * holders.len() as f32;
    row.iter_mut().for_each(|value| *value *= kept);
    for (copy, _) in holders {
        add_scaled(row, scale, copy);
    }
}
