use std::fmt;
use std::sync::Arc;

use bugsift_core::{Analyzer, Error, Neighbour, Result, WordSimilarity};
use bugsift_math::SparseRows;

use crate::analysis::{phrase_term, whole_terms};
use crate::rows::in_both_orders;
use crate::source::Source;
use crate::words::Words;
use crate::{Training, Word, nearest};

/// Says how alike words are, from 0 to 1. It comes from a [`Builder`](crate::Builder) or a database.
///
/// Every call takes a word in any form (`Directories`, `directory` or the stem `directori`) and
/// returns readable words. Lists are best first, with ties in the order of the stems, and hold
/// neither the word itself nor words of similarity 0.
pub struct Model {
    pub(crate) analyzer: Arc<dyn Analyzer>,
    pub(crate) words: Arc<Words>,
    pub(crate) source: Box<dyn Source>,
    /// `None` for a database of the original schema.
    pub(crate) training: Option<Training>,
}

impl Model {
    /// The term that `word` is counted as, known or not; `None` for a stop word.
    pub fn stem(&self, word: &str) -> Option<String> {
        phrase_term(&whole_terms(&*self.analyzer, word))
    }

    /// Whether `word` is known.
    pub fn contains(&self, word: &str) -> bool {
        self.id(word).is_some()
    }

    /// The readable form, stem and count of `word`, if it is known.
    pub fn word(&self, word: &str) -> Option<Word<'_>> {
        self.id(word).map(|id| self.words.get(id))
    }

    /// All known words, in the order of their stems.
    pub fn words(&self) -> impl ExactSizeIterator<Item = Word<'_>> {
        self.words.ids().map(|id| self.words.get(id))
    }

    /// The similarity of two words, whether or not their pair is stored; `None` if either is unknown.
    pub fn similarity(&self, a: &str, b: &str) -> Result<Option<f32>> {
        match self.id(a).zip(self.id(b)) {
            None => Ok(None),
            Some((a, b)) if a == b => Ok(Some(1.0)),
            Some((a, b)) => self.source.similarity(a, b).map(Some),
        }
    }

    /// The word most like `word`; `None` if it is unknown or like no other.
    pub fn most_similar(&self, word: &str) -> Result<Option<Neighbour>> {
        Ok(self.top(word, 1)?.and_then(|mut best| best.pop()))
    }

    /// The `count` words most like `word`; `None` if it is unknown.
    pub fn top(&self, word: &str, count: usize) -> Result<Option<Vec<Neighbour>>> {
        self.id(word).map(|id| Ok(self.readable(self.nearest(id, count)?))).transpose()
    }

    /// All words whose similarity to `word` is at least `threshold`; `None` if it is unknown.
    pub fn above(&self, word: &str, threshold: f32) -> Result<Option<Vec<Neighbour>>> {
        if threshold.is_nan() {
            return Err(Error::parameter("threshold", "it must be a number"));
        }
        let Some(id) = self.id(word) else { return Ok(None) };
        let mut list = self.nearest(id, self.depth())?;
        if list.len() == self.depth() && list.last().is_none_or(|&(_, score)| score >= threshold) {
            list = self.nearest(id, usize::MAX)?;
        }
        list.retain(|&(_, score)| score >= threshold);
        Ok(Some(self.readable(list)))
    }

    /// How the model was made; `None` for a database of the original schema.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    pub(crate) fn id(&self, word: &str) -> Option<u32> {
        // Stemming a stem can shorten it again, so the word as it stands is tried too. Where the
        // labels are stems, it must come last: `experiment` is the stem of `experimental`.
        let labelled = self.training.as_ref().and_then(|_| self.words.labels.get(word));
        labelled
            .or_else(|| self.words.terms.get(&self.stem(word)?))
            .or_else(|| self.words.terms.get(word))
    }

    /// How far the stored lists are complete.
    pub(crate) fn depth(&self) -> usize {
        self.training.as_ref().map_or(usize::MAX, |training| training.settings.neighbours)
    }

    pub(crate) fn nearest(&self, id: u32, top: usize) -> Result<Vec<(u32, f32)>> {
        Ok(self.nearest_of_each(&[id], top)?.pop().unwrap_or_default())
    }

    pub(crate) fn nearest_of_each(&self, ids: &[u32], top: usize) -> Result<Vec<Vec<(u32, f32)>>> {
        if top > self.depth()
            && let Some(vectors) = self.source.vectors()?
        {
            return Ok(nearest::of_some(vectors, ids, top));
        }
        ids.iter().map(|&id| self.source.stored(id, top)).collect()
    }

    /// Every word's `top` neighbours.
    pub(crate) fn neighbour_table(&self, top: usize) -> Result<SparseRows> {
        let mut table = SparseRows::new(self.words.len());
        let ids: Vec<_> = self.words.ids().collect();
        for ids in ids.chunks(1024) {
            self.nearest_of_each(ids, top)?.into_iter().for_each(|list| table.push_row(list));
        }
        Ok(table)
    }

    /// The rows of `Word_Similarity`.
    pub(crate) fn pairs(&self) -> Result<SparseRows> {
        Ok(in_both_orders(&self.neighbour_table(self.depth())?))
    }

    pub(crate) fn readable(&self, list: Vec<(u32, f32)>) -> Vec<Neighbour> {
        let label = |(id, score)| Neighbour::new(self.words.labels.resolve(id), score);
        list.into_iter().map(label).collect()
    }
}

impl WordSimilarity for Model {
    fn similarity(&self, a: &str, b: &str) -> Result<Option<f32>> {
        Model::similarity(self, a, b)
    }

    fn neighbours(&self, word: &str, top: usize) -> Result<Vec<Neighbour>> {
        Ok(self.top(word, top)?.unwrap_or_default())
    }

    fn neighbours_of_each(&self, words: &[&str], top: usize) -> Result<Vec<Vec<Neighbour>>> {
        let ids: Vec<_> = words.iter().map(|word| self.id(word)).collect();
        let known: Vec<_> = ids.iter().flatten().copied().collect();
        let mut lists = self.nearest_of_each(&known, top)?.into_iter();
        let lists = ids.iter().map(|id| id.and_then(|_| lists.next()).unwrap_or_default());
        Ok(lists.map(|list| self.readable(list)).collect())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("words", &self.words.len())
            .field("training", &self.training)
            .finish_non_exhaustive()
    }
}
