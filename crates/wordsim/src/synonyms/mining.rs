//! Mines a dictionary. An analyzer applies its entries blindly, so the rules are strict.

use std::fmt;
use std::path::Path;

use bugsift_core::stored::write_atomically;
use bugsift_core::{Result, terminal_text};
use bugsift_text::Synonyms;
use serde::Serialize;

use super::Evidence;
use crate::{Model, Word};

/// How far down a word's neighbours its right spelling may be, and its full form.
const MISSPELLING_DEPTH: usize = 30;
const SHORT_FORM_DEPTH: usize = 10;
/// Words are suggested if each is among this many nearest of the other.
const SUGGESTION_DEPTH: usize = 3;
/// A rarer word is mostly one author's identifier, and is never the preferred form.
const COMMON: u64 = 20;
/// `real` is no short form of `really`.
const ENDINGS: [&str; 9] = ["es", "ly", "er", "or", "ed", "ing", "ment", "ness", "able"];

/// A word, and the form to use in its place.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SynonymPair {
    /// The word to replace.
    pub word: String,
    /// What replaces it: one word or several.
    pub preferred: String,
    /// Their similarity.
    pub score: f32,
    /// How their spellings are related, if they are.
    pub evidence: Option<Evidence>,
}

/// What [`Model::mine_synonyms`] found. It displays as a dictionary file.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct MinedSynonyms {
    /// Short forms and misspellings of words that they are also used like, such as `db: database`.
    pub accepted: Vec<SynonymPair>,
    /// Words that are only used alike. `folder: directory` is, but so is `failure: success`, so
    /// the file holds these as comments for a person to switch on.
    pub suggested: Vec<SynonymPair>,
}

impl MinedSynonyms {
    /// The accepted pairs, as an analyzer's filter.
    pub fn dictionary(&self) -> Synonyms {
        Synonyms::new(self.accepted.iter().map(|pair| (&pair.word, &pair.preferred)))
    }

    /// Writes the file that [`Synonyms::read`] reads, replacing any earlier one in a single step.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, |file| write!(file, "{self}"))
    }
}

impl fmt::Display for MinedSynonyms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = |pair: &SynonymPair| {
            let entry = format!("{}: {}", pair.word, pair.preferred);
            format!("{:40} # {:.2}", terminal_text(&entry), pair.score)
        };
        writeln!(f, "# word: preferred form, then their similarity")?;
        self.accepted.iter().try_for_each(|pair| writeln!(f, "{}", entry(pair)))?;
        writeln!(
            f,
            "\n# Used alike, as opposites are too. Remove the first # of the true synonyms."
        )?;
        self.suggested.iter().try_for_each(|pair| writeln!(f, "# {}", entry(pair)))
    }
}

impl Model {
    /// Mines a synonym dictionary from each word's neighbours and their spellings.
    ///
    /// # Errors
    /// For a database of the original schema, which has neither readable words nor their counts.
    pub fn mine_synonyms(&self) -> Result<MinedSynonyms> {
        if self.training.is_none() {
            let reason = "the original SEWordSim schema has only stems, which make no dictionary";
            return Err(bugsift_core::Error::input(reason));
        }
        let nearest = self.neighbour_table(MISSPELLING_DEPTH)?;
        let mut mined = MinedSynonyms::default();
        for (id, neighbours) in self.words.ids().zip(nearest.rows()) {
            let word = self.words.get(id);
            if !word.word.chars().all(char::is_alphanumeric) {
                continue;
            }
            let candidates = neighbours.iter().enumerate().filter_map(|(rank, (other, score))| {
                let preferred = self.words.get(other);
                let is_plain =
                    preferred.word.chars().all(|c| c.is_alphabetic() || matches!(c, '-' | ' '));
                let is_mutual =
                    nearest.row(other as usize).iter().take(SUGGESTION_DEPTH).any(|it| it.0 == id);
                let evidence = Evidence::between(word.word, preferred.word);
                let candidate = Candidate { word, preferred, rank, score, is_mutual, evidence };
                (is_plain && preferred.count >= COMMON).then_some(candidate)
            });
            let candidates: Vec<_> = candidates.collect();
            if let Some(best) =
                candidates.iter().find(|it| it.is_misspelling() || it.is_short_form(self))
            {
                mined.accepted.push(best.pair());
            } else if let Some(best) = candidates.iter().find(|it| it.is_worth_a_look()) {
                mined.suggested.push(best.pair());
            }
        }
        Ok(mined)
    }
}

struct Candidate<'a> {
    word: Word<'a>,
    preferred: Word<'a>,
    /// How many words are nearer to `word`.
    rank: usize,
    score: f32,
    is_mutual: bool,
    evidence: Option<Evidence>,
}

impl Candidate<'_> {
    fn is_misspelling(&self) -> bool {
        let (word, right) = (self.word.word, self.preferred.word);
        // Another last letter is an inflection or a name, as in `larger` and `columnb`.
        self.evidence == Some(Evidence::Misspelling)
            && word.chars().count() > 5
            && word.chars().all(char::is_alphabetic)
            && word.chars().last() == right.chars().last()
            && self.word.count.saturating_mul(10) <= self.preferred.count
            && self.score >= 0.15
    }

    fn is_short_form(&self, model: &Model) -> bool {
        let (short, long) = (self.word.word, self.preferred.word);
        let length = short.chars().count();
        // Two letters fit many words by chance.
        let is_near = match length {
            2 => self.rank < SUGGESTION_DEPTH && self.score >= 0.35,
            _ => self.rank < SHORT_FORM_DEPTH && self.score >= 0.22,
        };
        if !is_near
            || long.chars().count() < length + 2
            || self.preferred.count < self.word.count / 3
        {
            return false;
        }
        // A piece of an identifier is near it, but meets more words than the whole does.
        let meetings = |word| model.id(word).map(|id| model.words.facts[id as usize].meetings);
        let is_rarer = meetings(short) <= meetings(long);
        let is_spelled_so = match self.evidence {
            Some(Evidence::Initials) => return true,
            // With its vowels, it is likely a word in its own right, as `send` is beside `second`.
            Some(Evidence::Abbreviation) => {
                (is_rarer || length > 2) && !short.chars().skip(1).any(|c| "aeiouy".contains(c))
            }
            Some(Evidence::Prefix) => {
                is_rarer
                    && length <= 6
                    && long.strip_prefix(short).is_none_or(|end| !ENDINGS.contains(&end))
            }
            _ => false,
        };
        is_spelled_so && !names_only_the_start(model, short, long)
    }

    fn is_worth_a_look(&self) -> bool {
        self.rank < SUGGESTION_DEPTH
            && self.is_mutual
            && self.evidence.is_none()
            && self.word.count >= COMMON
            && (self.word.count, self.word.word) < (self.preferred.count, self.preferred.word)
            && self.preferred.word.chars().all(char::is_alphabetic)
    }

    fn pair(&self) -> SynonymPair {
        let (word, preferred) = (self.word.word.to_owned(), self.preferred.word.replace('-', " "));
        SynonymPair { word, preferred, score: self.score, evidence: self.evidence }
    }
}

/// Whether `long` is a compound whose first word `short` stands for, as in `txt` and `textfield`.
fn names_only_the_start(model: &Model, short: &str, long: &str) -> bool {
    long.char_indices().map(|(at, _)| long.split_at(at)).any(|(head, tail)| {
        let is_related = || Evidence::between(short, head).is_some() && model.contains(head);
        if head == short {
            model.contains(tail) || starts_with_word(model, tail)
        } else {
            head.len() > short.len() && is_related() && starts_with_word(model, tail)
        }
    })
}

/// Whether `text` is a common word, or starts with one of four letters or more.
fn starts_with_word(model: &Model, text: &str) -> bool {
    let starts = text.char_indices().skip(4).map(|(end, _)| &text[..end]).chain([text]);
    let starts = starts.filter(|start| start.len() > 2);
    starts.filter_map(|start| model.word(start)).any(|word| word.count >= COMMON)
}
