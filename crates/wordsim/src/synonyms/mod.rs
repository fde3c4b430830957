//! Synonyms: words that are used alike and whose spellings are related.

mod mining;
mod spelling;

use bugsift_core::{Neighbour, Result};
use bugsift_math::TopK;

pub use self::mining::{MinedSynonyms, SynonymPair};
pub use self::spelling::Evidence;
use crate::Model;

impl Model {
    /// The `count` likeliest synonyms of `word`; `None` if it is unknown.
    ///
    /// A candidate scores `1 − (1 − similarity)ᵐ`, where `m` is 1 for unrelated spellings and up to
    /// 4.5 for each kind of [`Evidence`]. So spelling lifts a word, but never one of similarity 0.
    pub fn synonyms(&self, word: &str, count: usize) -> Result<Option<Vec<Neighbour>>> {
        let Some(id) = self.id(word) else { return Ok(None) };
        let label = |id| self.words.labels.resolve(id);
        let evidence = |other| Evidence::between(label(id), label(other));
        let mut best = TopK::new(count);
        best.extend(
            self.nearest(id, count)?.into_iter().filter(|&(other, _)| evidence(other).is_none()),
        );
        for other in self.words.ids().filter(|&other| other != id) {
            let Some(evidence) = evidence(other) else { continue };
            let similarity = self.source.similarity(id, other)?;
            if similarity > 0.0 {
                let strength = evidence.strength(label(id), label(other));
                best.push(other, 1.0 - (1.0 - similarity).powf(strength));
            }
        }
        Ok(Some(self.readable(best.into_sorted())))
    }
}
