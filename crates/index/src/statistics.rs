use bugsift_core::{Error, Result};

use crate::{Snapshot, TermId};

/// The terms that a snapshot's documents use.
#[derive(Debug)]
pub struct TermStatistics {
    terms: Vec<TermId>,
    document_frequencies: Vec<u32>,
}

impl TermStatistics {
    /// The terms in the order of first use, which is the same in any index of these documents.
    pub fn terms(&self) -> &[TermId] {
        &self.terms
    }

    /// How many of the documents hold each term, addressed by [`TermId`].
    pub fn document_frequencies(&self) -> &[u32] {
        &self.document_frequencies
    }
}

impl Snapshot {
    /// Its terms and their document frequencies. The first call reads every term vector.
    pub fn term_statistics(&self) -> Result<&TermStatistics> {
        if let Some(statistics) = self.view.statistics.get() {
            return Ok(statistics);
        }
        let (mut terms, mut document_frequencies) = (Vec::new(), vec![0u32; self.term_id_limit()]);
        for position in 0..self.len() {
            for &term in self.term_vector(position)?.terms() {
                let frequency = document_frequencies
                    .get_mut(term as usize)
                    .ok_or_else(|| Error::input("a document uses an unknown term"))?;
                if *frequency == 0 {
                    terms.push(term);
                }
                *frequency += 1;
            }
        }
        Ok(self.view.statistics.get_or_init(|| TermStatistics { terms, document_frequencies }))
    }
}
