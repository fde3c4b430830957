use serde::{Deserialize, Serialize};

use crate::stage::Stage;
use crate::{Filter, StageSettings};

/// Replaces a word by its character n-grams, with `^` and `$` for its ends.
///
/// They match across misspellings, inflections and half-typed words.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ngrams {
    /// The fewest characters. The default is 3.
    pub min: u8,
    /// The most characters. The default is 4.
    pub max: u8,
}

impl Default for Ngrams {
    fn default() -> Self {
        Self { min: 3, max: 4 }
    }
}

impl Filter for Ngrams {
    fn apply(&self, word: &str, emit: &mut dyn FnMut(&str)) {
        let marked = ["^", word, "$"].concat();
        for (start, _) in marked.char_indices() {
            let rest = &marked[start..];
            let grams = rest.char_indices().map(|(at, last)| &rest[..at + last.len_utf8()]);
            grams
                .take(self.max.into())
                .skip(self.min.saturating_sub(1).into())
                .for_each(&mut *emit);
        }
    }

    fn is_readable(&self) -> bool {
        false
    }

    fn stage_settings(&self) -> StageSettings {
        StageSettings(Stage::Ngrams(*self))
    }
}
