//! Brings the workers' copies back into the matrices.
//!
//! A row that one worker held is copied back. For a row that several held, the sum of their changes
//! is right while each change is small. A common word's row, though, gets most of the way to its
//! optimum in every worker, and the sum would overshoot. So the sum is scaled to the distance that
//! one worker would have gone with all of the text.
//!
//! Reading another core's cache is slow, so each row is written by one of the workers that held it.

use std::ops::Range;

use bugsift_math::add_scaled;
use rayon::prelude::*;

use super::memory::{prefetch, prefetch_to_write};
use super::table::ROWS_AHEAD;
use super::worker::Worker;

/// A worker and its slot for a word.
type Holder = (usize, usize);

/// The input and output matrices, or the same rows of both.
type Both<'a> = [&'a mut [f32]; 2];

/// The writing of one word's two rows.
struct Task<'a> {
    rows: Both<'a>,
    /// A range of its part's holders.
    holders: Range<usize>,
    scale: f32,
}

/// The plan for a range of words.
struct Part<'a> {
    holders: Vec<Holder>,
    tasks_by_worker: Vec<Vec<Task<'a>>>,
}

/// Merges the tables of `workers` into `matrices`. One occurrence of a word is taken to leave
/// `e^-pull` of its rows' distance from their optimum.
pub(super) fn merge(mut matrices: Both<'_>, dimension: usize, workers: &[Worker], pull: f32) {
    let words = &workers[0].shard.words;
    let step = words.len().div_ceil(workers.len()).max(1);
    let mut ranges = Vec::new();
    for &first in words.iter().step_by(step).skip(1).rev().chain(&[0]) {
        let tails =
            matrices.each_mut().map(|rest| rest.split_off_mut(first as usize * dimension..));
        ranges.push((first, tails.map(Option::unwrap_or_default)));
    }
    let plans =
        ranges.into_par_iter().map(|(first, rows)| plan(first, rows, dimension, workers, pull));
    let mut parts: Vec<Part<'_>> = plans.collect();

    let mut shares: Vec<Vec<_>> = workers.iter().map(|_| Vec::new()).collect();
    for Part { holders, tasks_by_worker } in &mut parts {
        for (share, tasks) in shares.iter_mut().zip(tasks_by_worker) {
            share.push((tasks, holders.as_slice()));
        }
    }
    shares.into_par_iter().for_each(|share| {
        share.into_iter().for_each(|(tasks, holders)| write(tasks, holders, workers));
    });
}

/// Finds who holds each word of `rest`, which starts at the word `first`, and who will write it.
fn plan<'a>(
    mut first: u32,
    mut rest: Both<'a>,
    dimension: usize,
    workers: &[Worker],
    pull: f32,
) -> Part<'a> {
    let end = first + (rest[0].len() / dimension) as u32;
    let word_at = |worker: &Worker, slot: usize| *worker.shard.words.get(slot).unwrap_or(&end);
    let start = |worker: &Worker| worker.shard.words.partition_point(|&word| word < first);
    let mut slots: Vec<usize> = workers.iter().map(start).collect();
    // Each part has about an equal share of each worker's words.
    let expected = workers[0].shard.words.len() * 9 / 8;
    let mut holders = Vec::with_capacity(expected);
    let mut tasks_by_worker: Vec<Vec<_>> =
        workers.iter().map(|_| Vec::with_capacity(expected / workers.len())).collect();
    loop {
        let next = workers.iter().zip(&slots).map(|(worker, &slot)| word_at(worker, slot));
        let word = next.fold(end, u32::min);
        if word == end {
            return Part { holders, tasks_by_worker };
        }
        let before = holders.len();
        for (index, (worker, slot)) in workers.iter().zip(&mut slots).enumerate() {
            if word_at(worker, *slot) == word {
                holders.push((index, *slot));
                *slot += 1;
            }
        }
        let rows = rest.each_mut().map(|matrix| {
            let (row, after) = std::mem::take(matrix)[(word - first) as usize * dimension..]
                .split_at_mut(dimension);
            *matrix = after;
            row
        });
        first = word + 1;
        let own = &holders[before..];
        let (writer, scale) = match own {
            [(only, _)] => (*only, 1.0),
            _ => (own[word as usize % own.len()].0, damping(own, workers, pull)),
        };
        tasks_by_worker[writer].push(Task { rows, holders: before..holders.len(), scale });
    }
}

/// What the sum of the changes of several holders is scaled by.
fn damping(holders: &[Holder], workers: &[Worker], pull: f32) -> f32 {
    // The share of the distance to the optimum that so many occurrences leave.
    let left = |&(worker, slot): &Holder| {
        (-pull * workers[worker].shard.occurrences[slot].max(1) as f32).exp()
    };
    let (gone_apart, left_in_turn) = holders
        .iter()
        .map(left)
        .fold((0.0, 1.0), |(sum, product), left| (sum + 1.0 - left, product * left));
    let gone_in_turn = 1.0 - left_in_turn;
    if gone_apart > gone_in_turn { gone_in_turn / gone_apart } else { 1.0 }
}

fn write(tasks: &mut [Task<'_>], holders: &[Holder], workers: &[Worker]) {
    let copy = |&(worker, slot): &Holder, side: usize| workers[worker].tables[side].row(slot);
    for side in 0..2 {
        for index in 0..tasks.len() {
            if let Some(coming) = tasks.get(index + ROWS_AHEAD) {
                prefetch_to_write(coming.rows[side]);
                holders[coming.holders.clone()].iter().for_each(|held| prefetch(copy(held, side)));
            }
            let Task { rows, holders: own, scale } = &mut tasks[index];
            match &holders[own.clone()] {
                [only] => rows[side].copy_from_slice(copy(only, side)),
                several => {
                    let kept = 1.0 - *scale * several.len() as f32;
                    rows[side].iter_mut().for_each(|value| *value *= kept);
                    several
                        .iter()
                        .for_each(|held| add_scaled(rows[side], *scale, copy(held, side)));
                }
            }
        }
    }
}
