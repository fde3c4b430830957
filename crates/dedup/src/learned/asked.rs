//! A query's words, read once for all its candidates.

use bugsift_core::{Query, Report, Result};
use bugsift_index::TermId;

use super::completion::{COMPLETION_WEIGHT, Unfinished};
use super::habits::{Habits, OPENING_TERMS, OPENING_TITLE_WEIGHT};
use super::lookup::Lookup;
use super::profile::{COSINES, Use};
use super::reader::{Counted, Known, Reader};
use crate::corpus::{Corpus, Horizon};
use crate::sketch::{line_hash, start_of};

/// The rest of a longer text is a log, and would only slow the query.
const MOST_BYTES: usize = 1 << 16;

/// The query's terms, without the template's.
pub(super) struct Asked {
    /// Weightiest first.
    pub(super) words: Vec<Word>,
    /// Each word's number.
    pub(super) by_term: Lookup<u32>,
    pub(super) has_body: bool,
    pub(super) has_guesses: bool,
}

/// A distinct term of the query.
pub(super) struct Word {
    /// `None` if no report has it.
    pub(super) term: Option<TermId>,
    pub(super) hash: u32,
    pub(super) topic_row: Option<u32>,
    pub(super) used: Use,
    /// Its weight in each of [`COSINES`].
    pub(super) weights: [f32; COSINES.len()],
    /// About one over the number of reports that have it.
    pub(super) scarcity: f32,
    /// Whether it is only what a half-typed word may become.
    pub(super) is_guess: bool,
}

impl Word {
    pub(super) fn weight(&self) -> f32 {
        self.weights[0]
    }

    pub(super) fn title_weight(&self) -> f32 {
        self.weights[1]
    }
}

impl Asked {
    pub(super) fn new(
        query: &Query,
        corpus: &Corpus,
        habits: &Habits,
        horizon: Horizon,
    ) -> Result<Self> {
        let (rarities, mut beyond_title) = (habits.rarities()?, 0);
        let unfinished = match query.report.body.trim() {
            "" => {
                Unfinished::of(start_of(&query.report.title, MOST_BYTES), corpus, habits, horizon)?
            }
            _ => Unfinished::default(),
        };
        let read = |reader: &mut Reader| read(query, &unfinished, corpus, habits, reader);
        let counted = habits.readers.count(corpus, rarities, read)?;
        let mut words = Vec::with_capacity(counted.len());
        for Counted { known: Known { term, hash, rarity, topic_row }, in_title, in_body } in counted
        {
            beyond_title += usize::from(in_title == 0.0);
            let opening = match in_title > 0.0 {
                true => OPENING_TITLE_WEIGHT * in_title.min(1.0),
                false => f32::from(beyond_title <= OPENING_TERMS) * in_body.min(1.0),
            };
            let used = Use { in_title, in_body, opening, rarity };
            let scarcity = (rarity - rarities.rarest()).exp();
            let (weights, is_guess) = (used.weights(), unfinished.is_guess(term, in_title));
            words.push(Word { term, hash, topic_row, used, weights, scarcity, is_guess });
        }
        // The bits of weights, which are not negative, sort as they do.
        words.sort_by_cached_key(|word| !word.weight().to_bits());
        let numbered =
            words.iter().zip(0..).filter_map(|(word, number)| Some((word.term?, number)));
        let has_body = words.iter().any(|word| word.used.in_body > 0.0);
        let has_guesses = words.iter().any(|word| word.is_guess);
        Ok(Self { by_term: numbered.collect(), words, has_body, has_guesses })
    }
}

fn read(
    query: &Query,
    unfinished: &Unfinished,
    corpus: &Corpus,
    habits: &Habits,
    reader: &mut Reader,
) -> Result<()> {
    for clause in &query.clauses {
        let (text, is_title) = (start_of(&clause.text, MOST_BYTES), clause.field == Report::TITLE);
        let mut own = String::with_capacity(text.len() + 1);
        for line in text.lines().filter(|line| is_title || !habits.template.has(line_hash(line))) {
            own.extend([line, "\n"]);
        }
        reader.add_text(corpus, &own, is_title, clause.weight);
    }
    for alternative in query.groups.iter().flat_map(|group| &group.alternatives) {
        reader.add_text(corpus, &alternative.word, false, alternative.score);
    }
    for &term in &unfinished.completions {
        reader.add_title_term(corpus.snapshot.term(term)?, COMPLETION_WEIGHT);
    }
    Ok(())
}
