use bugsift_core::{Explanation, Query, Result, Retriever};
use bugsift_index::Snapshot;

/// A retriever that also gives its scores by snapshot position, as a learned ranker wants them.
///
/// Scores are finite. A document without evidence scores 0, and only positive scores are ranked.
pub trait Scorer: Retriever {
    /// The documents that it scores.
    fn snapshot(&self) -> &Snapshot;

    /// The score of every document, by position.
    fn scores(&self, query: &Query) -> Result<Vec<f32>>;

    /// The scores of the documents at `positions`, exactly as [`scores`](Self::scores) gives them.
    fn scores_at(&self, query: &Query, positions: &[usize]) -> Result<Vec<f32>> {
        require_positions(self.snapshot(), positions)?;
        let scores = self.scores(query)?;
        Ok(positions.iter().map(|&position| scores[position]).collect())
    }

    /// The parts that add up to the score of the document at `position`.
    fn explain_at(&self, query: &Query, position: usize) -> Result<Explanation>;
}

pub(crate) fn require_positions(snapshot: &Snapshot, positions: &[usize]) -> Result<()> {
    positions.iter().try_for_each(|&position| snapshot.document(position).map(drop))
}

/// Makes a [`Scorer`] a [`Retriever`]. A blanket implementation cannot, as the trait is foreign.
macro_rules! retrieve_by_scores {
    ($model:ty) => {
        impl bugsift_core::Retriever for $model {
            fn retrieve(
                &self,
                query: &bugsift_core::Query,
                top: usize,
            ) -> bugsift_core::Result<bugsift_core::Ranking> {
                self.snapshot().ranking(&self.scores(query)?, top)
            }

            fn explain(
                &self,
                query: &bugsift_core::Query,
                id: &str,
            ) -> bugsift_core::Result<bugsift_core::Explanation> {
                match self.snapshot().position(id)? {
                    Some(position) => self.explain_at(query, position),
                    None => Ok(bugsift_core::Explanation::default()),
                }
            }
        }
    };
}

pub(crate) use retrieve_by_scores;
