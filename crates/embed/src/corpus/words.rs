//! Chooses the words that get a vector.

use std::cmp::Reverse;

use bugsift_core::{Interner, commonest_spellings};
use rayon::prelude::*;

use super::Start;
use super::counter::{Counter, Form};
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

#[cfg(test)]
impl Word {
    pub(crate) fn unnamed(occurrences: u64) -> Self {
        let (term, spelling) = Default::default();
        Self { term, spelling, occurrences, count: occurrences, earlier_row: None }
    }
}

/// The counter's forms, taken together by term.
struct Tallies<'a> {
    terms: Interner,
    occurrences: Vec<u64>,
    spellings: Vec<Option<&'a str>>,
    /// The term of each of the counter's ids.
    term_of_id: Vec<Option<u32>>,
}

impl<'a> Tallies<'a> {
    fn new(counter: &'a Counter) -> Self {
        let (mut terms, mut occurrences) = (Interner::default(), vec![0; counter.forms()]);
        let mut term_of_id = vec![None; counter.id_bound()];
        let number = |(form, id, count): (Form<'a>, u32, u64)| {
            let term = terms.intern(form.term);
            occurrences[term as usize] += count;
            term_of_id[id as usize] = Some(term);
            (term, form.spelling, count)
        };
        let spellings = commonest_spellings(counter.forms(), counter.iter().map(number));
        Self { terms, occurrences, spellings, term_of_id }
    }
}

/// The words, commonest first, and the row of each of the counter's ids.
pub(super) fn choose(
    counter: &Counter,
    settings: &Settings,
    start: Start<'_>,
) -> Result<(Vec<Word>, Vec<Option<u32>>)> {
    let tallies = Tallies::new(counter);
    let Tallies { terms, term_of_id, .. } = &tallies;
    let occurrences = |term: &str| terms.get(term).map_or(0, |id| tallies.occurrences[id as usize]);
    let words = match start {
        Start::Fresh => new_words(&tallies, settings, None)?,
        Start::Resume(model) => earlier_words(model, occurrences)?,
        Start::Extend(model) => {
            let mut words = earlier_words(model, occurrences)?;
            words.iter_mut().for_each(|word| word.count += word.occurrences);
            words.extend(new_words(&tallies, settings, Some(model))?);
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
    Ok((words, term_of_id.iter().map(|&term| row_of_term[term? as usize]).collect()))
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
    tallies: &Tallies<'_>,
    settings: &Settings,
    earlier: Option<&Model>,
) -> Result<Vec<Word>> {
    let mut words = Vec::new();
    let Tallies { terms, occurrences, spellings, .. } = tallies;
    for ((term, &occurrences), spelling) in terms.iter().zip(occurrences).zip(spellings) {
        if occurrences >= settings.min_count
            && earlier.map_or(Ok(None), |model| model.terms.find(term))?.is_none()
        {
            let (term, spelling) = (term.to_owned(), spelling.unwrap_or(term).to_owned());
            words.push(Word { term, spelling, occurrences, count: occurrences, earlier_row: None });
        }
    }
    words.par_sort_unstable_by(|a, b| b.count.cmp(&a.count).then_with(|| a.term.cmp(&b.term)));
    words.truncate(settings.max_words.unwrap_or(usize::MAX));
    Ok(words)
}
