//! The similarities of a few words to every term, which is all of the word-by-word matrix that
//! ever exists. A term's similarities share a cache line, so one pass over the documents serves
//! all the words.

use bugsift_core::Result;
use bugsift_index::{Postings, TermId};

use super::AssociationModel;

/// The most words in a panel.
pub(super) const LANES: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f32; LANES]);

pub(super) struct Panel<'a> {
    model: &'a AssociationModel,
    by_term: Vec<Line>,
}

impl<'a> Panel<'a> {
    pub(super) fn new(model: &'a AssociationModel) -> Self {
        Self { model, by_term: Vec::new() }
    }

    /// Fills the panel for up to [`LANES`] words, and tells `visit` each lane, term and positive
    /// similarity. Terms come in their order of first use.
    pub(super) fn measure(
        &mut self,
        words: impl Iterator<Item = TermId>,
        mut visit: impl FnMut(usize, TermId, f32),
    ) -> Result<()> {
        let word_frequencies = self.count_together(words)?;
        let statistics = self.model.snapshot.term_statistics()?;
        for &term in statistics.terms() {
            let frequency = statistics.document_frequencies()[term as usize];
            let Line(cells) = &mut self.by_term[term as usize];
            // Most cells are empty, and no branch could predict which.
            let mut filled =
                (0..LANES).fold(0u32, |mask, lane| mask | u32::from(cells[lane] > 0.0) << lane);
            while filled != 0 {
                let lane = filled.trailing_zeros() as usize;
                filled &= filled - 1;
                let both = cells[lane] as u32;
                cells[lane] = self.model.measure(both, word_frequencies[lane], frequency).max(0.0);
                if cells[lane] > 0.0 {
                    visit(lane, term, cells[lane]);
                }
            }
        }
        Ok(())
    }

    /// The similarity of the word in `lane` to `term`, or 0 if that is negative.
    pub(super) fn similarity(&self, lane: usize, term: TermId) -> f32 {
        self.by_term[term as usize].0[lane]
    }

    /// Adds to each document's score the best match of each word in it, times that word's weight.
    pub(super) fn add_best_matches(
        &self,
        weights: impl Iterator<Item = f32> + Clone,
        scores: &mut [f32],
    ) -> Result<()> {
        for (position, score) in scores.iter_mut().enumerate() {
            let mut best = [0.0; LANES];
            for &term in self.model.snapshot.term_vector(position)?.terms() {
                for (best, &cell) in best.iter_mut().zip(&self.by_term[term as usize].0) {
                    // Unlike `f32::max`, this is one vector instruction.
                    *best = if *best > cell { *best } else { cell };
                }
            }
            *score += weights.clone().zip(best).map(|(weight, best)| weight * best).sum::<f32>();
        }
        Ok(())
    }

    /// Counts the documents that each word shares with each term, and returns the words' own counts.
    fn count_together(&mut self, words: impl Iterator<Item = TermId>) -> Result<[u32; LANES]> {
        let snapshot = &self.model.snapshot;
        let (mut holds, mut frequencies) = (vec![0u16; snapshot.len()], [0; LANES]);
        let mut postings = Postings::default();
        for (lane, word) in words.enumerate() {
            snapshot.read_postings(word, &mut postings)?;
            frequencies[lane] = postings.len() as u32;
            postings.positions().iter().for_each(|&position| holds[position as usize] |= 1 << lane);
        }
        self.by_term.clear();
        self.by_term.resize(snapshot.term_id_limit(), Line::default());
        for (position, &mask) in holds.iter().enumerate().filter(|&(_, &mask)| mask != 0) {
            let ones: [f32; LANES] = std::array::from_fn(|lane| f32::from(mask >> lane & 1));
            for &term in snapshot.term_vector(position)?.terms() {
                let Line(cells) = &mut self.by_term[term as usize];
                cells.iter_mut().zip(ones).for_each(|(cell, one)| *cell += one);
            }
        }
        Ok(frequencies)
    }
}
