use foldhash::HashSet;
use serde::{Deserialize, Serialize, Serializer};

use super::listed;
use crate::stage::Stage;
use crate::{Filter, StageSettings};

/// Drops the words of a list. The built-in lists are in lower case.
#[derive(Clone, Debug, Deserialize)]
pub struct StopWords(HashSet<Box<str>>);

impl Default for StopWords {
    /// [`english`](Self::english) and NLTK's Russian list.
    fn default() -> Self {
        Self::english().with(stop_words::get("ru"))
    }
}

impl StopWords {
    /// Exactly these words.
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(HashSet::default()).with(words)
    }

    /// NLTK's English list, which spares `null`, `open`, `value` and their like, with `can't` and
    /// `cannot`.
    pub fn english() -> Self {
        Self::new(stop_words::get("en")).with(["can't", "cannot"])
    }

    /// Keywords of the common programming languages, apart from those that also name what a bug is
    /// about, such as `null`, `type` and `match`.
    pub fn keywords() -> Self {
        Self::new(listed(include_str!("../../data/keywords.txt")))
    }

    /// Also drops these words.
    pub fn with(mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.0.extend(words.into_iter().map(|word| word.as_ref().into()));
        self
    }

    /// Keeps these words after all.
    pub fn without(mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for word in words {
            self.0.remove(word.as_ref());
        }
        self
    }

    /// Whether it drops `word`.
    pub fn contains(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

impl Filter for StopWords {
    fn apply(&self, word: &str, emit: &mut dyn FnMut(&str)) {
        if !self.contains(word) {
            emit(word);
        }
    }

    fn stage_settings(&self) -> StageSettings {
        StageSettings(Stage::StopWords(self.clone()))
    }
}

impl Serialize for StopWords {
    /// In order, so that equal lists have equal settings.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut words: Vec<_> = self.0.iter().collect();
        words.sort_unstable();
        words.serialize(serializer)
    }
}
