use std::collections::{BTreeMap, BTreeSet};

use bugsift_core::Vocabulary;
use serde::{Deserialize, Serialize};

use super::lexicon::english_count;
use super::listed;
use crate::stage::Stage;
use crate::{Filter, StageSettings, split_identifier};

const LONGEST_COMPOUND: usize = 48;
const LONGEST_PART: usize = 16;
/// Almost any two letters are some corpus's word, so a part that short must be this common.
const SHORT_PART_SHARE: f64 = 2e-4;
/// The share of text assumed for each word of the built-in list of abbreviations.
const CODE_WORD_SHARE: f64 = 5e-4;
/// The share of text assumed for each time that WordNet's corpus holds a word.
const ENGLISH_SHARE: f64 = 2e-6;
/// An unknown word has this probability, times that of each of its letters.
const UNKNOWN_SHARE: f64 = 1e-4;
const LETTER_SHARE: f64 = 0.1;
/// Each cut makes a reading this much less likely.
const CUT_ODDS: f64 = 0.1;
/// They make derived words, not compounds.
const AFFIXES: [&str; 14] =
    ["able", "al", "ed", "er", "ers", "es", "ing", "ion", "less", "ly", "ment", "ness", "re", "un"];

/// Splits compounds whose spelling shows no boundary, such as `readfile`.
///
/// The split is the most probable sequence of known words. The default knows English and common
/// abbreviations; a project's own vocabulary adds its words, and must be unstemmed. As a [`Filter`]
/// it emits the compound and then its parts, and goes after lower-casing.
///
/// ```
/// use bugsift_text::Compounds;
///
/// assert_eq!(Compounds::default().split("MAX_FILESIZE"), ["MAX", "FILE", "SIZE"]);
///
/// let compounds = Compounds::new([("zk", 40), ("znode", 25), ("pro", 90), ("file", 90)]);
/// assert_eq!(compounds.split("zkznode"), ["zk", "znode"]);
/// assert_eq!(compounds.split("profile"), ["profile"]);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compounds {
    code_words: BTreeSet<String>,
    counts: BTreeMap<String, u64>,
    total: u64,
}

impl Default for Compounds {
    fn default() -> Self {
        let code_words =
            listed(include_str!("../../data/code_words.txt")).map(Into::into).collect();
        Self { code_words, counts: BTreeMap::new(), total: 0 }
    }
}

impl Compounds {
    /// From words and how often each occurs. Give a count of 1 to each word of a plain list.
    pub fn new(words: impl IntoIterator<Item = (impl AsRef<str>, u64)>) -> Self {
        let mut compounds = Self::default();
        for (word, count) in words.into_iter().filter(|&(_, count)| count > 0) {
            let sum = compounds.counts.entry(word.as_ref().to_lowercase()).or_default();
            *sum = sum.saturating_add(count);
            compounds.total = compounds.total.saturating_add(count);
        }
        compounds
    }

    /// The parts that [`split_identifier`] gives, with the compounds among them split further.
    pub fn split<'a>(&self, identifier: &'a str) -> Vec<&'a str> {
        split_identifier(identifier).flat_map(|word| self.split_word(word)).collect()
    }

    fn split_word<'a>(&self, word: &'a str) -> Vec<&'a str> {
        if word.len() > LONGEST_COMPOUND || !word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return vec![word];
        }
        let lower = word.to_ascii_lowercase();
        // Short words occur in English ones by chance: `his`, `to` and `gram`.
        let shortest_part = if english_count(&lower).is_some() { 4 } else { 2 };
        let unknown = UNKNOWN_SHARE * LETTER_SHARE.powi(word.len() as i32);

        // For each suffix: the probability of its best reading, and where its first part ends.
        let mut best = vec![(0.0, word.len()); word.len() + 1];
        best[0].0 = self.share(&lower).max(unknown);
        best[word.len()].0 = 1.0 / CUT_ODDS;
        for start in (0..word.len()).rev() {
            for end in start + shortest_part..=word.len().min(start + LONGEST_PART) {
                let (part, rest) = (&lower[start..end], best[end].0);
                if rest > 0.0 && !AFFIXES.contains(&part) {
                    let odds = self.share(part) * CUT_ODDS * rest;
                    if odds > best[start].0 {
                        best[start] = (odds, end);
                    }
                }
            }
        }
        let next = |&(_, end): &(usize, usize)| (end < word.len()).then(|| (end, best[end].1));
        let parts = std::iter::successors(Some((0, best[0].1)), next);
        parts.map(|(start, end)| &word[start..end]).collect()
    }

    /// How much of a text this word is thought to make up.
    fn share(&self, word: &str) -> f64 {
        let counted = self.counts.get(word).map_or(0.0, |&count| count as f64 / self.total as f64);
        let assumed = match english_count(word) {
            _ if self.code_words.contains(word) => CODE_WORD_SHARE,
            // WordNet lists many short words that nobody uses.
            Some(count) if word.len() > 3 || (word.len() == 3 && count > 0) => {
                ENGLISH_SHARE * f64::from(count + 1)
            }
            _ => 0.0,
        };
        if word.len() > 2 || counted >= SHORT_PART_SHARE { assumed.max(counted) } else { assumed }
    }
}

impl From<&Vocabulary> for Compounds {
    fn from(vocabulary: &Vocabulary) -> Self {
        Self::new(vocabulary.terms().map(|term| (term, vocabulary.count(term))))
    }
}

impl Filter for Compounds {
    fn apply(&self, word: &str, emit: &mut dyn FnMut(&str)) {
        emit(word);
        let parts = self.split_word(word);
        if parts.len() > 1 {
            parts.into_iter().for_each(emit);
        }
    }

    fn stage_settings(&self) -> StageSettings {
        StageSettings(Stage::Compounds(self.clone()))
    }
}
