//! Lends the rows of the matrices to the workers of a round.
//!
//! Most rare words are in one shard only, and their rows are lent to be changed in place. Those of
//! the other words are *shared*: they are lent only to be read, and each worker trains a copy.
//!
//! Contract: [`lend`] borrows the matrices and the workers' sets of words for as long as its
//! [`Lease`]s live, and itself works out which words are shared. A lease gives cells only for a word
//! that is in its own set and not shared, so no other lease gives that word's rows in any form. A
//! lease is not `Sync` and its cells borrow from it, so they stay on one thread.

#![allow(unsafe_code)]

use std::iter::zip;
use std::marker::PhantomData;
use std::slice;

use rayon::prelude::*;

use super::table::{Line, Row, Table};

/// With fewer blocks of all sets to compare, a second thread would not repay its start.
const LEAST_BLOCKS_A_TASK: usize = 1 << 13;

/// One bit for each word of the vocabulary.
pub(super) struct WordSet(Vec<u64>);

impl WordSet {
    pub(super) fn new(vocabulary: usize) -> Self {
        Self(vec![0; vocabulary.div_ceil(64)])
    }

    /// Makes it hold just `words`.
    pub(super) fn assign(&mut self, words: &[u32]) {
        self.0.fill(0);
        words.iter().for_each(|&word| self.0[word as usize / 64] |= 1 << (word % 64));
    }

    /// Calls `visit` with each word, rising.
    pub(super) fn for_each(&self, mut visit: impl FnMut(u32)) {
        for (first, mut bits) in zip((0..).step_by(64), self.0.iter().copied()) {
            while bits != 0 {
                visit(first + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
    }

    #[inline]
    fn contains(&self, word: u32) -> bool {
        self.0[word as usize / 64] >> (word % 64) & 1 == 1
    }

    /// Makes it hold the words that are in more than one of `sets`.
    fn assign_overlap(&mut self, sets: &[&Self]) {
        let blocks = self.0.par_iter_mut().with_min_len(LEAST_BLOCKS_A_TASK.div_ceil(sets.len()));
        blocks.enumerate().for_each(|(block, overlap)| {
            let bits = sets.iter().map(|set| set.0[block]);
            (_, *overlap) = bits.fold((0, 0), |(any, two), bits| (any | bits, two | any & bits));
        });
    }
}

/// One worker's access to the matrices.
pub(super) struct Lease<'a> {
    matrices: [*mut Line; 2],
    borrowed: PhantomData<&'a mut [Table; 2]>,
    rows: usize,
    width: usize,
    own: &'a WordSet,
    /// The shared words are those before `head` and those in `overlap`.
    head: u32,
    overlap: &'a WordSet,
}

// SAFETY: what a lease can change, no other can reach. See the contract.
unsafe impl Send for Lease<'_> {}

impl Lease<'_> {
    #[inline]
    pub(super) fn is_shared(&self, word: u32) -> bool {
        word < self.head || self.overlap.contains(word)
    }

    /// The input row and the output row of a shared word.
    #[inline]
    pub(super) fn shared_rows(&self, word: u32) -> [&[Line]; 2] {
        assert!(self.is_shared(word));
        // SAFETY: the rows lie in the matrices, and no lease gives cells for a shared word.
        self.starts(word).map(|row| unsafe { slice::from_raw_parts(row, self.width) })
    }

    /// The input row and the output row of a word that only this worker has.
    #[inline]
    pub(super) fn own_rows(&self, word: u32) -> [&Row; 2] {
        assert!(self.own.contains(word) && !self.is_shared(word));
        // SAFETY: the rows lie in the matrices, no other lease gives them, and a cell is laid out
        // as what it holds.
        self.starts(word).map(|row| unsafe { slice::from_raw_parts(row.cast(), self.width) })
    }

    #[inline]
    fn starts(&self, word: u32) -> [*mut Line; 2] {
        assert!((word as usize) < self.rows);
        self.matrices.map(|first| first.wrapping_add(word as usize * self.width))
    }
}

/// A lease for each of `sets`. The first `head` words count as shared even if only one set has
/// them. `overlap` is overwritten.
pub(super) fn lend<'a>(
    matrices: &'a mut [Table; 2],
    sets: &[&'a WordSet],
    head: u32,
    overlap: &'a mut WordSet,
) -> Vec<Lease<'a>> {
    overlap.assign_overlap(sets);
    let (overlap, width) = (&*overlap, matrices[0].width());
    assert_eq!(width, matrices[1].width());
    let rows = matrices[0].lines().len().min(matrices[1].lines().len()) / width;
    let matrices = matrices.each_mut().map(|matrix| matrix.lines_mut().as_mut_ptr());
    let lease = |&own| Lease { matrices, borrowed: PhantomData, rows, width, own, head, overlap };
    sets.iter().map(lease).collect()
}
