//! Sliding-window counts.
//!
//! The text is indexed by term, and each row of the matrix is then summed on its own in an array
//! that fits the cache. No pair is ever hashed.

use std::ops::Range;

use bugsift_core::{Progress, Result};
use bugsift_math::{SparseRow, SparseRows};

use crate::Settings;
use crate::rows::{build_rows, set_bits};

/// A pair counts once in each stretch of this many terms, so a book does not weigh as one post.
const LONGEST_PASSAGE: usize = 2000;

/// Documents that are still to be counted.
#[derive(Clone, Debug, Default)]
pub(super) struct Passages {
    terms: Vec<u32>,
    passages: Vec<Passage>,
}

/// Where a passage's tags start, where its words start, and where they end.
#[derive(Clone, Copy, Debug)]
struct Passage {
    start: usize,
    words: usize,
    end: usize,
}

impl Passages {
    pub(super) fn len(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn push(&mut self, tags: &[u32], words: &[u32], settings: &Settings) {
        let longest = if settings.once_per_document { LONGEST_PASSAGE } else { usize::MAX };
        let tags_alone = (words.is_empty() && !tags.is_empty()).then_some(words);
        for words in words.chunks(longest).chain(tags_alone) {
            let start = self.terms.len();
            self.terms.extend(tags.iter().chain(words));
            self.passages.push(Passage { start, words: start + tags.len(), end: self.terms.len() });
        }
    }

    /// `earlier` plus the meetings in these passages, as a square matrix of `size` terms.
    pub(super) fn added_to(
        &self,
        earlier: &SparseRows<u32>,
        size: usize,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<SparseRows<u32>> {
        let mut by_passage = SparseRows::new(size);
        for passage in &self.passages {
            by_passage.push_row(self.terms[passage.start..passage.end].iter().copied().zip(0u32..));
        }
        let places = by_passage.transpose();
        drop(by_passage);

        let sum_row = |sum: &mut RowSum, term: usize, rows: &mut SparseRows<u32>| {
            if term < earlier.height() {
                earlier.row(term).iter().for_each(|(other, count)| sum.add(other, count, NOWHERE));
            }
            self.add_contexts(places.row(term), settings, sum);
            sum.drain_into(rows);
        };
        build_rows((size, size), "counting", progress, || RowSum::new(size), sum_row)
    }

    /// Adds the context of each place, which is a passage and an offset in it.
    fn add_contexts(&self, places: SparseRow<'_, u32>, settings: &Settings, sum: &mut RowSum) {
        for (number, offset) in places.iter() {
            let Passage { start, words, end } = self.passages[number as usize];
            let centre = start + offset as usize;
            let context: [Range<usize>; 3] = if centre < words {
                [0..0, start..centre, centre + 1..end]
            } else {
                let first = centre.saturating_sub(settings.window).max(words);
                [start..words, first..centre, centre + 1..end.min(centre + 1 + settings.window)]
            };
            let passage = if settings.once_per_document { number } else { NOWHERE };
            for range in context {
                self.terms[range].iter().for_each(|&other| sum.add(other, 1, passage));
            }
        }
    }
}

/// Stands for the passage of a count that is always added.
const NOWHERE: u32 = u32::MAX;

/// One row in the making.
struct RowSum {
    cells: Vec<Cell>,
    /// A bit for each cell in use, and a bit for each word of those: they give sorted columns.
    used: Vec<u64>,
    used_words: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Cell {
    count: u32,
    last_passage: u32,
}

impl RowSum {
    const EMPTY: Cell = Cell { count: 0, last_passage: NOWHERE };

    fn new(width: usize) -> Self {
        let (used, used_words) = (vec![0; width.div_ceil(64)], vec![0; width.div_ceil(64 * 64)]);
        Self { cells: vec![Self::EMPTY; width], used, used_words }
    }

    #[inline]
    fn add(&mut self, column: u32, count: u32, passage: u32) {
        let column = column as usize;
        let cell = &mut self.cells[column];
        let is_new = (passage != cell.last_passage) | (passage == NOWHERE);
        cell.count = cell.count.saturating_add(count * u32::from(is_new));
        cell.last_passage = passage;
        self.used[column / 64] |= 1 << (column % 64);
        self.used_words[column / (64 * 64)] |= 1 << (column / 64 % 64);
    }

    fn drain_into(&mut self, rows: &mut SparseRows<u32>) {
        let words =
            self.used_words.iter_mut().enumerate().flat_map(|(at, bits)| take_bits(at, bits));
        let columns = words.flat_map(|at| take_bits(at, &mut self.used[at]));
        rows.push_row(columns.map(|column| {
            (column as u32, std::mem::replace(&mut self.cells[column], Self::EMPTY).count)
        }));
    }
}

/// Clears the word at index `at` of a bit set, and gives the positions that were set in it.
fn take_bits(at: usize, word: &mut u64) -> impl Iterator<Item = usize> + use<> {
    set_bits(std::mem::take(word)).map(move |bit| at * 64 + bit)
}
