use bugsift_core::{Error, Result};

use crate::members::Members;
use crate::{DocId, Snapshot, TermId};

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
    /// Its terms and their document frequencies. The first call may read every term vector.
    pub fn term_statistics(&self) -> Result<&TermStatistics> {
        if let Some(statistics) = self.view.statistics.get() {
            return Ok(statistics);
        }
        let statistics = match self.view.members {
            Members::First(count) if 2 * count > self.view.index.documents_added() => {
                self.subtract_later_documents(count)?
            }
            _ => self.count_own_documents()?,
        };
        Ok(self.view.statistics.get_or_init(|| statistics))
    }

    fn count_own_documents(&self) -> Result<TermStatistics> {
        let (mut terms, mut document_frequencies) = (Vec::new(), vec![0u32; self.term_id_limit()]);
        for position in 0..self.len() {
            for &term in self.term_vector(position)?.terms() {
                let frequency = entry(&mut document_frequencies, term)?;
                if *frequency == 0 {
                    terms.push(term);
                }
                *frequency += 1;
            }
        }
        Ok(TermStatistics { terms, document_frequencies })
    }

    /// For the index's first `count` documents: the lengths of all postings, less the others' share.
    fn subtract_later_documents(&self, count: usize) -> Result<TermStatistics> {
        let index = &self.view.index;
        let mut document_frequencies = vec![0u32; self.term_id_limit()];
        for segment in index.segments() {
            for (term, length) in segment.posting_lengths()? {
                let frequency = entry(&mut document_frequencies, term)?;
                *frequency = frequency.saturating_add(length);
            }
        }
        for document in count..index.documents_added() {
            for &term in index.term_vector(document as DocId)?.terms() {
                let frequency = entry(&mut document_frequencies, term)?;
                *frequency = frequency.saturating_sub(1);
            }
        }
        // Terms are numbered by first use, so those of the first documents come first.
        let used = document_frequencies.partition_point(|&frequency| frequency > 0);
        Ok(TermStatistics { terms: (0..used as TermId).collect(), document_frequencies })
    }
}

#[inline]
fn entry(by_term: &mut [u32], term: TermId) -> Result<&mut u32> {
    by_term.get_mut(term as usize).ok_or_else(|| Error::input("a document uses an unknown term"))
}
