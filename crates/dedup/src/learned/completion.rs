//! What the last word of a title that is still being typed may become.

use bugsift_core::Result;
use bugsift_index::TermId;

use super::habits::Habits;
use super::rewording::title_terms;
use crate::corpus::{Corpus, Horizon};

const SHORTEST_PREFIX: usize = 2;
const COMPLETIONS: usize = 3;
/// A completion counts for this much of a finished word.
pub(super) const COMPLETION_WEIGHT: f32 = 0.6;
/// Titles this new may have words that were not there when the habits were learned.
const NEWEST_TITLES: usize = 300;
/// A stem is shorter than the word that is being typed by at most this many letters.
const LONGEST_ENDING: usize = 5;
const SHORTEST_STEM: usize = 4;

/// A title's last word, if the tracker hardly uses it as it stands. The default is no such word.
#[derive(Default)]
pub(super) struct Unfinished {
    /// The commonest terms that it could become.
    pub(super) completions: Vec<TermId>,
    /// The term that it is as it stands, if it is also the start of a commoner one.
    fragment: Option<TermId>,
}

impl Unfinished {
    pub(super) fn of(
        title: &str,
        corpus: &Corpus,
        habits: &Habits,
        horizon: Horizon,
    ) -> Result<Self> {
        let snapshot = &corpus.snapshot;
        let typed = title.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
        let prefix = typed.unwrap_or_default().to_lowercase();
        let whole = snapshot.analyzer().terms(&prefix).into_iter().next();
        let Some(whole) = whole.filter(|_| prefix.chars().count() >= SHORTEST_PREFIX) else {
            return Ok(Self::default());
        };
        let as_typed = snapshot.term_id(&whole)?;
        let holders = as_typed.map_or(Ok(0), |term| snapshot.document_frequency(term))?;
        if holders > 1 + corpus.len() / 5_000 {
            return Ok(Self::default());
        }

        let rarities = habits.rarities()?;
        let rarity = |term: TermId| rarities.of_term(Some(term)).0;
        let text = |term: TermId| snapshot.term(term).unwrap_or_default();
        let mut completions = starting_with(&prefix, corpus, habits, horizon)?;
        let fragment =
            as_typed.filter(|&own| completions.iter().any(|&it| rarity(it) < rarity(own)));
        // `configurat` is on its way to `configuration`, whose stem is the shorter `configur`.
        let ends = Vec::from_iter(prefix.char_indices().skip(SHORTEST_STEM).map(|(end, _)| end));
        for &end in ends.iter().rev().take(LONGEST_ENDING) {
            if let Some(stem) = snapshot.term_id(&prefix[..end])? {
                completions.push(stem);
                break;
            }
        }
        completions
            .sort_by(|&a, &b| rarity(a).total_cmp(&rarity(b)).then_with(|| text(a).cmp(text(b))));
        completions.dedup();
        completions.retain(|&term| Some(term) != as_typed);
        completions.truncate(COMPLETIONS);
        Ok(Self { completions, fragment })
    }

    /// Whether the query has `term`, which its title holds `times`, only as a guess at this word.
    pub(super) fn is_guess(&self, term: Option<TermId>, times: f32) -> bool {
        term.is_some_and(|term| match self.fragment == Some(term) {
            true => times <= 1.0,
            false => times < 1.0 && self.completions.contains(&term),
        })
    }
}

/// The terms of titles that start with `prefix`. One may come twice.
fn starting_with(
    prefix: &str,
    corpus: &Corpus,
    habits: &Habits,
    horizon: Horizon,
) -> Result<Vec<TermId>> {
    let (snapshot, sorted, rarities) =
        (&corpus.snapshot, habits.title_terms.all()?, habits.rarities()?);
    let text = |term: TermId| snapshot.term(term).unwrap_or_default();
    let begins = |term: &&TermId| text(**term).starts_with(prefix);
    let first = sorted.partition_point(|&term| text(term) < prefix);
    let mut terms: Vec<TermId> = sorted[first..].iter().take_while(begins).copied().collect();
    let may_be_new = |term: &&TermId| rarities.of_term(Some(**term)).0 >= rarities.rarest();
    for position in horizon.end.saturating_sub(NEWEST_TITLES)..horizon.end {
        terms.extend(title_terms(snapshot, position)?.iter().filter(may_be_new).filter(begins));
    }
    Ok(terms)
}
