//! What the letters of two words say about them.

use serde::Serialize;

/// How the spellings of two words are related.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Evidence {
    /// They differ by a version or by punctuation: `sqlite3` and `sqlite`, `node.js` and `nodejs`.
    Variant,
    /// One letter is added, changed or moved: `retreive` and `retrieve`.
    Misspelling,
    /// One starts the other: `dir` and `directory`.
    Prefix,
    /// One keeps some letters of the other: `btn` and `button`, `i18n` and `internationalization`.
    Abbreviation,
    /// One is the initials of a tag: `gc` and `garbage-collection`.
    Initials,
    /// One is inside the other: `mail` and `email`.
    Part,
}

/// A longer word is not taken for an abbreviation.
const LONGEST_ABBREVIATION: usize = 5;
/// Among shorter words, one letter's difference usually makes another word.
const SHORTEST_MISSPELLING: usize = 5;

impl Evidence {
    /// The strongest relation between two different words, in either order.
    pub(super) fn between(a: &str, b: &str) -> Option<Self> {
        let (short, long) = if (a.len(), a) <= (b.len(), b) { (a, b) } else { (b, a) };
        let length = short.chars().count();
        if length < 2 {
            return None;
        }
        let singular = short.strip_suffix('s').filter(|_| length > 2).unwrap_or(short);
        let is_phrase = long.contains(['-', ' ']);
        if short.chars().next() != long.chars().next() {
            let is_part = !is_phrase && singular.chars().count() > 2 && long.contains(singular);
            return is_part.then_some(Self::Part);
        }
        let letters = |word| str::chars(word).filter(|c| !matches!(c, '-' | '.' | ' '));
        let unversioned = long.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if unversioned == short || letters(short).eq(letters(long)) {
            Some(Self::Variant)
        } else if is_phrase {
            let initials = long.split(['-', ' ']).filter_map(|part| part.chars().next());
            initials.eq(short.chars()).then_some(Self::Initials)
        } else if long.starts_with(singular) {
            Some(Self::Prefix)
        } else if length >= SHORTEST_MISSPELLING && is_one_edit_apart(short, long) {
            Some(Self::Misspelling)
        } else if length <= LONGEST_ABBREVIATION
            && [short, singular].iter().any(|it| abbreviates(it, long))
        {
            Some(Self::Abbreviation)
        } else {
            (length > 2 && long.contains(singular)).then_some(Self::Part)
        }
    }

    /// How many times over the similarity of `a` and `b` counts.
    ///
    /// The constants are rounded from a listwise logistic fit to half of Stack Overflow's tag
    /// synonyms. Those hold hardly any misspellings, which get a weight between the others.
    pub(super) fn strength(self, a: &str, b: &str) -> f32 {
        let coverage = a.len().min(b.len()) as f32 / a.len().max(b.len()) as f32;
        let base = match self {
            Self::Variant | Self::Prefix | Self::Abbreviation | Self::Initials => 3.6,
            Self::Misspelling => 2.5,
            Self::Part => 2.2,
        };
        base * (0.75 + 0.5 * coverage)
    }
}

fn is_one_edit_apart(short: &str, long: &str) -> bool {
    long.len() - short.len() <= char::MAX.len_utf8() && strsim::osa_distance(short, long) == 1
}

fn abbreviates(short: &str, long: &str) -> bool {
    // A number may stand for that many letters.
    let is_end = |c: char| c.is_alphabetic();
    let number = short.strip_prefix(is_end).and_then(|rest| rest.strip_suffix(is_end));
    if let Some(left_out) = number.and_then(|number| number.parse::<usize>().ok()) {
        return long.chars().count() == left_out + 2 && long.chars().last() == short.chars().last();
    }
    let mut letters = long.chars();
    short.chars().all(|wanted| letters.any(|letter| letter == wanted))
}

#[cfg(test)]
mod tests {
    use super::Evidence::{self, *};

    #[test]
    fn each_relation_is_found_in_either_order() {
        for (a, b, expected) in [
            ("sqlite", "sqlite3", Some(Variant)),
            ("nodejs", "node.js", Some(Variant)),
            ("retreive", "retrieve", Some(Misspelling)),
            ("params", "parameter", Some(Prefix)),
            ("док", "документ", Some(Prefix)),
            ("btn", "button", Some(Abbreviation)),
            ("k8s", "kubernetes", Some(Abbreviation)),
            ("gc", "garbage-collection", Some(Initials)),
            ("mail", "email", Some(Part)),
            ("k9s", "kubernetes", None),
            ("visual", "visual-studio", None),
            ("fork", "form", None),
            ("c", "code", None),
        ] {
            assert_eq!([Evidence::between(a, b), Evidence::between(b, a)], [expected; 2], "{a}");
        }
    }
}
