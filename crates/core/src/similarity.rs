use std::sync::Arc;

use serde::Serialize;

use crate::Result;

/// A word and how close it is to another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Neighbour {
    /// The word, in readable form.
    pub word: String,
    /// Higher is closer.
    pub score: f32,
}

impl Neighbour {
    /// A neighbour.
    pub fn new(word: impl Into<String>, score: f32) -> Self {
        Self { word: word.into(), score }
    }
}

/// Says how alike words are.
///
/// It takes and returns surface words, since one model holds lemmas and another stems.
pub trait WordSimilarity: Send + Sync {
    /// The similarity of two words, or `None` if either is unknown.
    fn similarity(&self, a: &str, b: &str) -> Result<Option<f32>>;

    /// The `top` words closest to `word`, best first and without itself; none if it is unknown.
    fn neighbours(&self, word: &str, top: usize) -> Result<Vec<Neighbour>>;

    /// The neighbours of each word. Override it where a batch is cheaper than its words one by one.
    fn neighbours_of_each(&self, words: &[&str], top: usize) -> Result<Vec<Vec<Neighbour>>> {
        words.iter().map(|word| self.neighbours(word, top)).collect()
    }
}

impl<S: WordSimilarity + ?Sized> WordSimilarity for Arc<S> {
    fn similarity(&self, a: &str, b: &str) -> Result<Option<f32>> {
        (**self).similarity(a, b)
    }

    fn neighbours(&self, word: &str, top: usize) -> Result<Vec<Neighbour>> {
        (**self).neighbours(word, top)
    }

    fn neighbours_of_each(&self, words: &[&str], top: usize) -> Result<Vec<Vec<Neighbour>>> {
        (**self).neighbours_of_each(words, top)
    }
}
