//! Counts the terms of documents on one thread, with term numbers of its own.

use bugsift_core::{Document, Interner, Result, TokenMemo};

use crate::Schema;

/// A longer token is not kept as an example, or its many terms would each hold a copy of it.
const LONGEST_EXAMPLE: usize = 64;

/// One analysed document.
pub(crate) struct Counted {
    pub(crate) id: String,
    /// Which counter numbered its terms.
    pub(crate) counter: usize,
    pub(crate) terms: Vec<u32>,
    pub(crate) counts: Vec<u16>,
    pub(crate) lengths: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Counter {
    memo: TokenMemo,
    terms: Interner,
    /// For each term, the first token that gave it, or nothing if that is the term itself.
    examples: Vec<Box<str>>,
    /// For each term, its place in the current document, from 1; 0 if it is not there.
    places: Vec<u32>,
    occurrences: Vec<u32>,
}

impl Counter {
    pub(crate) fn count(
        &mut self,
        number: usize,
        schema: &Schema,
        document: &Document<'_>,
    ) -> Result<Counted> {
        let mut runs = Vec::new();
        self.occurrences.clear();
        for (name, text) in document.fields() {
            let start = self.occurrences.len();
            self.encode(schema, text);
            runs.push((schema.field(name)?, start..self.occurrences.len()));
        }

        self.places.resize(self.terms.len(), 0);
        let mut terms = Vec::with_capacity(self.occurrences.len().min(1024));
        for occurrence in &mut self.occurrences {
            let place = &mut self.places[*occurrence as usize];
            if *place == 0 {
                terms.push(*occurrence);
                *place = terms.len() as u32;
            }
            *occurrence = *place - 1;
        }
        terms.iter().for_each(|&term| self.places[term as usize] = 0);

        let mut lengths = vec![0u32; schema.fields().len()];
        let mut counts = vec![0u16; terms.len() * lengths.len()];
        for (field, run) in runs {
            lengths[field] = lengths[field].saturating_add(run.len() as u32);
            let counts = &mut counts[field * terms.len()..];
            for &place in &self.occurrences[run] {
                counts[place as usize] = counts[place as usize].saturating_add(1);
            }
        }
        Ok(Counted { id: document.id().to_owned(), counter: number, terms, counts, lengths })
    }

    fn encode(&mut self, schema: &Schema, text: &str) {
        let number = |term: &str, token: &str| {
            let id = self.terms.intern(term);
            if id as usize == self.examples.len() {
                let is_useful = token != term && token.len() <= LONGEST_EXAMPLE;
                self.examples.push(if is_useful { token } else { "" }.into());
            }
            Some(id)
        };
        self.memo
            .encode_with_tokens(&**schema.analyzer(), text, number, |id| self.occurrences.push(id));
    }

    pub(crate) fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// A term and its example token.
    pub(crate) fn term(&self, id: u32) -> (&str, &str) {
        (self.terms.resolve(id), &self.examples[id as usize])
    }
}
