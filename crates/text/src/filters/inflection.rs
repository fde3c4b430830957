//! The regular inflections of English.

/// The word classes that English inflects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartOfSpeech {
    /// `leaves` gives `leaf`.
    Noun,
    /// `found` gives `find`.
    Verb,
    /// `larger` gives `large`.
    Adjective,
    /// `better` gives `well`.
    Adverb,
}

impl PartOfSpeech {
    pub(super) const ALL: [Self; 4] = [Self::Noun, Self::Verb, Self::Adjective, Self::Adverb];

    /// Regular endings, and what stands in their place in the lemma.
    fn endings(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Noun => &[("s", ""), ("es", ""), ("ies", "y"), ("men", "man")],
            Self::Verb => &[
                ("s", ""),
                ("es", ""),
                ("ies", "y"),
                ("ed", "e"),
                ("ed", ""),
                ("ied", "y"),
                ("ing", "e"),
                ("ing", ""),
            ],
            Self::Adjective => &[("er", "e"), ("er", ""), ("est", "e"), ("est", "")],
            Self::Adverb => &[],
        }
    }
}

/// The strings of which `word` could be a regular form.
pub(super) fn undo_endings(word: &str, part: PartOfSpeech) -> Vec<String> {
    let mut lemmas = Vec::new();
    for &(ending, replacement) in part.endings() {
        let Some(base) = word.strip_suffix(ending) else { continue };
        let takes_es = || base.ends_with(['s', 'x', 'z', 'h', 'o']);
        if (ending == "s" && base.ends_with('s')) || (ending == "es" && !takes_es()) {
            continue;
        }
        let may_double = replacement.is_empty() && !ending.ends_with('s');
        // `hoped` cannot come from `hop`, which would give `hopped`.
        if !(may_double && is_short_syllable(base)) {
            lemmas.push([base, replacement].concat());
        }
        if may_double && matches!(base.as_bytes(), [.., a, b] if a == b) {
            lemmas.push(base[..base.len() - 1].to_owned());
        }
    }
    lemmas
}

/// Whether the word is consonants, one vowel and one consonant that doubles.
fn is_short_syllable(word: &str) -> bool {
    const VOWELS: [char; 5] = ['a', 'e', 'i', 'o', 'u'];
    word.find(VOWELS).is_some_and(|at| at + 2 == word.len())
        && !word.ends_with(VOWELS)
        && !word.ends_with(['w', 'x', 'y'])
}
