//! Chooses the words that get a vector.

use std::cmp::Reverse;

use bugsift_core::Interner;

use super::Start;
use super::counter::Counter;
use crate::{Model, Result, Settings};

/// A row of the model in training.
pub(crate) struct Word {
    pub(crate) term: String,
    /// Its commonest readable form.
    pub(crate) spelling: String,
    /// How often it occurs in this text.
    pub(crate) occurrences: u64,
    /// How often it occurred in this text and all earlier ones.
    pub(crate) count: u64,
    /// Its row in the model that training starts from.
    pub(crate) earlier_row: Option<usize>,
}

/// A term's forms taken together.
struct Tally<'a> {
    occurrences: u64,
    commonest: (Reverse<u64>, &'a str),
}

/// The words, commonest first, and the row of each of the counter's ids.
pub(super) fn choose(
    counter: &Counter,
    settings: &Settings,
    start: Start<'_>,
) -> Result<(Vec<Word>, Vec<Option<u32>>)> {
    let (mut terms, mut tallies) = (Interner::default(), Vec::new());
    let mut term_of_id = vec![None; counter.id_bound()];
    for (form, id, count) in counter.iter() {
        let (term, spelled) = (terms.intern(form.term), (Reverse(count), form.spelling));
        if term as usize == tallies.len() {
            tallies.push(Tally { occurrences: 0, commonest: spelled });
        }
        let tally = &mut tallies[term as usize];
        tally.occurrences += count;
        tally.commonest = tally.commonest.min(spelled);
        term_of_id[id as usize] = Some(term);
    }

    let occurrences = |term: &str| terms.get(term).map_or(0, |id| tallies[id as usize].occurrences);
    let words = match start {
        Start::Fresh => new_words(&terms, &tallies, settings, None)?,
        Start::Resume(model) => earlier_words(model, occurrences)?,
        Start::Extend(model) => {
            let mut words = earlier_words(model, occurrences)?;
            words.iter_mut().for_each(|word| word.count += word.occurrences);
            words.extend(new_words(&terms, &tallies, settings, Some(model))?);
            words.sort_by_key(|word| Reverse(word.count));
            words
        }
    };

    let mut row_of_term = vec![None; terms.len()];
    for (row, word) in (0..).zip(&words) {
        if let Some(term) = terms.get(&word.term) {
            row_of_term[term as usize] = Some(row);
        }
    }
    Ok((words, term_of_id.into_iter().map(|term| row_of_term[term? as usize]).collect()))
}

fn earlier_words(model: &Model, occurrences: impl Fn(&str) -> u64) -> Result<Vec<Word>> {
    let word = |row| {
        let term = model.terms.strings().get(row)?;
        Ok(Word {
            term: term.to_owned(),
            spelling: model.word(row)?.to_owned(),
            occurrences: occurrences(term),
            count: model.counts.get(row)?,
            earlier_row: Some(row),
        })
    };
    (0..model.len()).map(word).collect()
}

fn new_words(
    terms: &Interner,
    tallies: &[Tally<'_>],
    settings: &Settings,
    earlier: Option<&Model>,
) -> Result<Vec<Word>> {
    let mut words = Vec::new();
    for (term, &Tally { occurrences, commonest: (_, spelling) }) in terms.iter().zip(tallies) {
        if occurrences >= settings.min_count
            && earlier.map_or(Ok(None), |model| model.terms.find(term))?.is_none()
        {
            let (term, spelling) = (term.to_owned(), spelling.to_owned());
            words.push(Word { term, spelling, occurrences, count: occurrences, earlier_row: None });
        }
    }
    words.sort_unstable_by(|a, b| b.count.cmp(&a.count).then_with(|| a.term.cmp(&b.term)));
    words.truncate(settings.max_words.unwrap_or(usize::MAX));
    Ok(words)
}
