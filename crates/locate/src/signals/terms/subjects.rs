//! Picks the words of a report that are worth a close look.

use bugsift_core::Result;
use bugsift_index::Postings;
use foldhash::HashMap;

use super::super::{Inquiry, best};
use crate::catalog::SymbolKind;
use crate::clues::{Mention, Usage};

const MOST_SUBJECTS: usize = 48;

/// One word of the report, in all its spellings.
#[derive(Clone, Default)]
pub(super) struct Subject<'a> {
    /// Empty for a name that the analyzer drops, such as `Case` or `where`.
    pub(super) term: &'a str,
    pub(super) usage: Usage,
    /// How many distinct terms come before it.
    pub(super) order: usize,
    pub(super) spellings: Vec<&'a str>,
    pub(super) mention: Mention,
    /// For each spelling that any file defines, those files.
    pub(super) definers: Vec<Vec<(usize, SymbolKind)>>,
}

/// From 1 for what none of `all` documents holds to 0 for what they all do.
pub(super) fn rarity(holders: f32, all: usize) -> f32 {
    ((all as f32 + 1.0) / (holders + 0.5)).ln() / (all as f32 + 2.0).ln()
}

impl<'a> Subject<'a> {
    /// Those that are stressed most and are rarest in the product's code.
    pub(super) fn choose(inquiry: &'a Inquiry) -> Result<Vec<Self>> {
        let (revision, mut all) = (inquiry.revision(), Self::all(inquiry)?);
        let (code_files, mut postings) = (revision.code_files(), Postings::default());
        let mut promise = |subject: &Self| {
            let mut holders = 0;
            if let Some(term) = revision.files.term_id(subject.term)? {
                revision.files.read_postings(term, &mut postings)?;
                let files = postings.positions().iter();
                holders = files.filter(|&&file| revision.is_code(file as usize)).count();
            }
            let rarity = if holders > 0 { rarity(holders as f32, code_files) } else { 0.0 };
            let is_symbol = subject.mention.is_identifier && !subject.definers.is_empty();
            Ok((subject.usage.weight() + 0.5) * (0.1 + rarity + 0.5 * f32::from(is_symbol)))
        };
        if all.len() <= MOST_SUBJECTS {
            return Ok(all);
        }
        let promises: Vec<f32> = all.iter().map(&mut promise).collect::<Result<_>>()?;
        let chosen = best(&promises, MOST_SUBJECTS, |_| true);
        Ok(chosen.into_iter().map(|at| std::mem::take(&mut all[at])).collect())
    }

    fn all(inquiry: &'a Inquiry) -> Result<Vec<Self>> {
        let (revision, clues) = (inquiry.revision(), &inquiry.clues);
        let subject = |(order, (term, &usage))| Self { term, usage, order, ..Self::default() };
        let mut all: Vec<Self> = clues.terms().enumerate().map(subject).collect();
        let places: HashMap<&str, usize> = all.iter().map(|it| (it.term, it.order)).collect();
        for (name, mention) in clues.mentions() {
            let definers = revision.code()?.definers(name)?;
            let whole = revision.files.analyzer().terms(name).into_iter().next();
            let at = match whole.and_then(|whole| places.get(whole.as_str()).copied()) {
                Some(at) => at,
                None if mention.is_code(name)
                    && definers.iter().any(|it| revision.is_code(it.0)) =>
                {
                    let (usage, order) = (Usage::of(mention), places.len() / 2);
                    all.push(Self { usage, order, ..Self::default() });
                    all.len() - 1
                }
                None => continue,
            };
            all[at].spellings.push(name);
            all[at].mention.absorb(mention);
            all[at].definers.extend((!definers.is_empty()).then_some(definers));
        }
        Ok(all)
    }
}
