use std::cell::Cell;
use std::collections::TryReserveError;
use std::ops::Range;

use super::memory::{ROWS_AHEAD, prefetch, prefetch_to_write};
use super::table::{Line, Row, Table};

/// One worker's copies of the rows of some words.
pub(super) struct Copies {
    /// The word in each place, rising.
    words: Vec<u32>,
    /// How often each has occurred since it was copied. At zero its place holds no copy.
    occurrences: Vec<u32>,
    /// For each place, an input row and then an output row.
    rows: Table,
}

/// The copy of one word's rows.
pub(super) struct Copied<'a> {
    pub(super) word: u32,
    pub(super) occurrences: u32,
    pub(super) rows: [&'a [Line]; 2],
}

/// A place that holds no copy yet, and the rows that it is for.
pub(super) type Lack<'a> = (usize, [&'a [Line]; 2]);

impl Copies {
    /// Empty places for `words`.
    pub(super) fn new(words: Range<u32>, dimension: usize) -> Self {
        let occurrences = vec![0; words.len()];
        Self { words: words.collect(), occurrences, rows: Table::empty(dimension) }
    }

    /// Drops its copies.
    pub(super) fn vacate(&mut self) {
        self.occurrences.fill(0);
    }

    /// Drops its copies and their places.
    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.occurrences.clear();
    }

    /// Adds a place for a word above the others, and returns it.
    #[inline]
    pub(super) fn push(&mut self, word: u32) -> usize {
        self.words.push(word);
        self.occurrences.push(0);
        self.words.len() - 1
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.words
    }

    /// Notes that the word in `place` is about to occur so often. Returns whether it lacks a copy.
    #[inline]
    pub(super) fn count(&mut self, place: usize, occurrences: u32) -> bool {
        self.occurrences[place] += occurrences;
        self.occurrences[place] == occurrences
    }

    /// Makes the copies that it lacks. If it has gained places, that must be all of them.
    pub(super) fn fill(&mut self, lacks: &[Lack<'_>]) -> Result<(), TryReserveError> {
        self.rows.make_room(2 * self.words.len())?;
        for (index, &(place, sources)) in lacks.iter().enumerate() {
            if let Some(&(place, sources)) = lacks.get(index + ROWS_AHEAD) {
                sources.into_iter().for_each(prefetch);
                self.rows_at(place).into_iter().for_each(prefetch_to_write);
            }
            for (side, source) in sources.into_iter().enumerate() {
                self.rows.row_mut(2 * place + side).copy_from_slice(source);
            }
        }
        Ok(())
    }

    /// Gives the rows in a place, to be trained.
    pub(super) fn cells<'a>(&'a mut self) -> impl Fn(usize) -> [&'a Row; 2] {
        let width = self.rows.width();
        let cells = Cell::from_mut(self.rows.lines_mut()).as_slice_of_cells();
        move |place| cells[2 * place * width..][..2 * width].split_at(width).into()
    }

    /// Its copies of the words from `first` to before `end`.
    pub(super) fn between(&self, first: u32, end: u32) -> impl Iterator<Item = Copied<'_>> {
        let place = |from| self.words.partition_point(|&word| word < from);
        (place(first)..place(end)).filter(|&place| self.occurrences[place] > 0).map(|place| {
            let (word, occurrences) = (self.words[place], self.occurrences[place]);
            Copied { word, occurrences, rows: self.rows_at(place) }
        })
    }

    #[inline]
    fn rows_at(&self, place: usize) -> [&[Line]; 2] {
        [self.rows.row(2 * place), self.rows.row(2 * place + 1)]
    }
}
