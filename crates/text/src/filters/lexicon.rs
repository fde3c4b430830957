//! WordNet's words, searched where they lie in the binary, so that nothing is loaded at start.

use std::cmp::Ordering;

use super::inflection::{PartOfSpeech, undo_endings};

/// Sorted lines of a word and its readings, as `data/wordnet.py` describes.
static WORDNET: &str = include_str!("../../data/wordnet.txt");

/// What WordNet says about one word.
#[derive(Clone, Copy)]
pub(super) struct Entry(&'static str);

impl Entry {
    /// The entry of an unknown word has no readings.
    pub(super) fn of(word: &str) -> Self {
        let mut lines = WORDNET;
        while !lines.is_empty() {
            let start = lines[..lines.len() / 2].rfind('\n').map_or(0, |at| at + 1);
            let (line, later) = lines[start..].split_once('\n').unwrap_or((&lines[start..], ""));
            let (listed, readings) = line.split_once(' ').unwrap_or((line, ""));
            lines = match word.cmp(listed) {
                Ordering::Less => &lines[..start],
                Ordering::Equal => return Self(readings),
                Ordering::Greater => later,
            };
        }
        Self("")
    }

    /// How often the word was tagged as this part of speech, if it can be one.
    pub(super) fn count(self, part: PartOfSpeech) -> Option<u32> {
        self.readings(part).find(|it| !it.starts_with('=')).map(|it| it.parse().unwrap_or(0))
    }

    /// The words of which this is an irregular form.
    pub(super) fn irregular(self, part: PartOfSpeech) -> impl Iterator<Item = &'static str> {
        self.readings(part).filter_map(|reading| reading.strip_prefix('='))
    }

    fn readings(self, part: PartOfSpeech) -> impl Iterator<Item = &'static str> {
        let letter = match part {
            PartOfSpeech::Noun => 'n',
            PartOfSpeech::Verb => 'v',
            PartOfSpeech::Adjective => 'a',
            PartOfSpeech::Adverb => 'r',
        };
        self.0.split_ascii_whitespace().filter_map(move |reading| reading.strip_prefix(letter))
    }
}

/// How often WordNet's corpus holds a word or its lemma, if it is English.
pub(super) fn english_count(word: &str) -> Option<u32> {
    let entry = Entry::of(word);
    let as_part = |part| {
        let regular = undo_endings(word, part);
        let lemmas = regular.iter().map(String::as_str).filter(|lemma| lemma.len() > 2);
        let counts = lemmas.chain(entry.irregular(part).map(|lemma| -> &str { lemma }));
        counts.map(|lemma| Entry::of(lemma).count(part)).max().flatten().max(entry.count(part))
    };
    PartOfSpeech::ALL.into_iter().filter_map(as_part).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn listed_words_are_found() {
        assert!(WORDNET.is_ascii() && WORDNET.lines().is_sorted());
        for line in WORDNET.lines().step_by(97).chain(WORDNET.lines().next_back()) {
            let (word, readings) = line.split_once(' ').unwrap();
            assert_eq!(Entry::of(word).0.trim_end(), readings);
        }
        assert_eq!(Entry::of("zzzz").0, "");
    }
}
