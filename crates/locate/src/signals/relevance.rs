//! How far a report is about this code at all.

use bugsift_core::Result;
use bugsift_index::Postings;

use super::Inquiry;
use super::paths::rarity;
use super::symbols::RARITY_OF_A_DROPPED_NAME;
use crate::clues::Usage;

/// It reaches 1 when one source file holds three fifths of the title's words or half of all words,
/// rare ones counting more.
pub(super) fn words_held(inquiry: &Inquiry) -> Result<f32> {
    let revision = inquiry.revision();
    let (mut held, mut totals) = ([inquiry.zeros(), inquiry.zeros()], [f32::MIN_POSITIVE; 2]);
    let mut count = |rarity: f32, usage: &Usage, holders: &[u32]| {
        for (part, weight) in [usage.title.min(1.0), usage.weight()].into_iter().enumerate() {
            totals[part] += rarity * weight;
            holders.iter().for_each(|&file| held[part][file as usize] += rarity * weight);
        }
    };
    let mut postings = Postings::default();
    for (term, usage) in inquiry.clues.terms() {
        let known = revision.files.term_id(term)?;
        known.map(|term| revision.files.read_postings(term, &mut postings)).transpose()?;
        // A word that no file has is as rare as can be, and counts against all of them.
        count(rarity(revision, term)?, usage, known.map_or(&[], |_| postings.positions()));
    }
    for (name, mention) in inquiry.clues.mentions().filter(|(name, it)| it.is_code(name)) {
        if revision.files.analyzer().terms(name).is_empty() {
            let definers = revision.code()?.definers(name)?;
            let definers: Vec<u32> = definers.iter().map(|&(file, _)| file as u32).collect();
            if !definers.is_empty() {
                count(RARITY_OF_A_DROPPED_NAME, &Usage::of(mention), &definers);
            }
        }
    }
    let [title, all] = [0, 1].map(|part| inquiry.best_code(&held[part]) / totals[part]);
    Ok((title / 0.6).max(all / 0.5).clamp(0.1, 1.0).powi(2))
}
