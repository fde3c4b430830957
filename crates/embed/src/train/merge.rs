//! Brings the copies of the rows that several workers held back into the matrices.
//!
//! The sum of their changes is right while each change is small. A common word's row, though, gets
//! most of the way to its optimum in every worker, and the sum would overshoot. So the sum is scaled
//! to the distance that one worker would have gone with all of the text.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::abreast::abreast;
use super::copies::{Copied, Copies};
use super::memory::{ROWS_AHEAD, prefetch, prefetch_to_write};
use super::table::{Line, Table};

/// Merges each worker's `copies` into `matrices`. One occurrence of a word is taken to leave
/// `e^-pull` of a row's distance from its optimum, where `pulls` gives that of each of its rows.
pub(super) fn merge(
    matrices: &mut [Table; 2],
    copies: &[&Copies],
    pulls: impl Fn(u32) -> [f32; 2] + Sync,
) {
    // Any worker's words cut the vocabulary into ranges of about equal work.
    let (mut rest, words) = (Rest::new(matrices), copies[0].words());
    let ends = words.iter().step_by(words.len() / copies.len() + 1).skip(1);
    let mut ranges: Vec<_> = ends.map(|&end| rest.take_until(end)).collect();
    ranges.push(rest);
    abreast(ranges, |rows| {
        let in_range = copies.iter().flat_map(|copies| copies.between(rows.first, rows.end()));
        let mut copies: Vec<_> = in_range.collect();
        copies.sort_by_key(|copy| copy.word);
        dispatch!(Level::new(), simd => merge_range(simd, rows, &copies, &pulls));
    });
}

#[inline(always)]
fn merge_range<S: Simd>(
    simd: S,
    mut rest: Rest<'_>,
    copies: &[Copied<'_>],
    pulls: impl Fn(u32) -> [f32; 2],
) {
    let by_word = copies.chunk_by(|a, b| a.word == b.word);
    let mut words: Vec<_> = by_word.map(|copies| (rest.take(copies[0].word), copies)).collect();
    for index in 0..words.len() {
        if let Some((rows, copies)) = words.get(index + ROWS_AHEAD) {
            rows.iter().for_each(|row| prefetch_to_write(row));
            copies.iter().flat_map(|copy| copy.rows).for_each(prefetch);
        }
        let (rows, copies) = &mut words[index];
        for (side, pull) in pulls(copies[0].word).into_iter().enumerate() {
            let scale = damping(copies, pull);
            blend(simd, rows[side], copies.iter().map(|copy| copy.rows[side]), scale);
        }
    }
}

/// Adds to `row` the changes that `copies` made to it, times `scale`.
#[inline(always)]
pub(super) fn blend<'a, S: Simd>(
    simd: S,
    row: &mut [Line],
    copies: impl ExactSizeIterator<Item = &'a [Line]>,
    scale: f32,
) {
    let mut kept = 1.0 - scale * copies.len() as f32;
    for copy in copies {
        for (line, copy) in row.iter_mut().zip(copy) {
            let old = f32x16::load_array(simd, *line) * kept;
            *line = f32x16::load_array(simd, *copy).mul_add(scale, old).to_array();
        }
        kept = 1.0;
    }
}

/// What the sum of the changes to the `copies` of a word is scaled by.
fn damping(copies: &[Copied<'_>], pull: f32) -> f32 {
    // The share of the distance to the optimum that so many occurrences leave.
    let left = |copy: &Copied<'_>| (-pull * copy.occurrences as f32).exp();
    let (gone_apart, left_in_turn) = copies
        .iter()
        .map(left)
        .fold((0.0, 1.0), |(sum, product), left| (sum + 1.0 - left, product * left));
    let gone_in_turn = 1.0 - left_in_turn;
    if gone_apart > gone_in_turn { gone_in_turn / gone_apart } else { 1.0 }
}

/// The rows of both matrices from some word on, which are handed out in order.
struct Rest<'a> {
    first: u32,
    width: usize,
    matrices: [&'a mut [Line]; 2],
}

impl<'a> Rest<'a> {
    fn new(matrices: &'a mut [Table; 2]) -> Self {
        let width = matrices[0].width();
        Self { first: 0, width, matrices: matrices.each_mut().map(Table::lines_mut) }
    }

    /// Takes the rows of the words before `end`.
    #[inline]
    fn take_until(&mut self, end: u32) -> Self {
        let first = std::mem::replace(&mut self.first, end);
        let length = (end - first) as usize * self.width;
        let [inputs, outputs] = &mut self.matrices;
        let matrices = [inputs.split_off_mut(..length), outputs.split_off_mut(..length)];
        Self { first, width: self.width, matrices: matrices.map(Option::unwrap_or_default) }
    }

    /// Takes the rows of `word`, and drops those before it.
    #[inline]
    fn take(&mut self, word: u32) -> [&'a mut [Line]; 2] {
        self.take_until(word);
        self.take_until(word + 1).matrices
    }

    fn end(&self) -> u32 {
        self.first + (self.matrices[0].len() / self.width) as u32
    }
}
