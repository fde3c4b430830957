//! What commits and fixed reports have in common: a text, and the files that it led to.

use bugsift_core::{Report, Result};
use bugsift_index::Postings;
use bugsift_retrieve::{Bm25, Idf};

use super::findings::{best, raise};
use super::{Findings, Inquiry};
use crate::clues::Usage;
use crate::scene::Precedents;

const NEIGHBOURS: usize = 150;
/// A precedent this many places back counts half in `recent`.
const HALF_AGE: f32 = 300.0;

/// What one precedent gives to each of its files.
pub(super) fn share(precedents: &Precedents, entry: usize) -> f32 {
    1.0 / (precedents.entries[entry].size as f32).sqrt()
}

/// Scores each file by the precedents that resemble the report (`similar`, `nearest`, `recent`,
/// `title`) and by all that was ever said of it (`profile`, `votes`, `title_votes`).
///
/// Also gives each file's nearest precedent.
pub(super) fn compare(
    inquiry: &Inquiry,
    precedents: &Precedents,
) -> Result<(Findings, Vec<Option<usize>>)> {
    let terms = inquiry.clues.terms_in(&precedents.texts)?;
    let matcher =
        Bm25 { b: 0.6, ..Bm25::default() }.weight(Report::TITLE, 2.0).fit(&precedents.texts)?;
    let whole = matcher.score_terms(&terms.by(Usage::weight))?;
    let by_title = matcher.score_terms(&terms.by(|usage| usage.title.min(1.0)))?;

    let Resemblance { sum, nearest, recent, witnesses } = resemblance(inquiry, precedents, &whole);
    let [profile, votes, title_votes] = profiles(inquiry, precedents, &terms.0)?;
    // A resemblance counts for more when it is close, and not merely the closest.
    let ceiling = matcher.ceiling(&terms.by(Usage::weight))?.max(f32::MIN_POSITIVE);
    let findings = Findings::default()
        .with("folder", inquiry.by_folder(&sum))
        .with("closeness", nearest.iter().map(|score| score / ceiling).collect())
        .with("similar", sum)
        .with("nearest", nearest)
        .with("recent", recent)
        .with("title", resemblance(inquiry, precedents, &by_title).sum)
        .with("profile", profile)
        .with("votes", votes)
        .with("title_votes", title_votes);
    Ok((findings, witnesses))
}

/// What the precedents that are most like a report give to each file.
pub(super) struct Resemblance {
    pub(super) sum: Vec<f32>,
    pub(super) nearest: Vec<f32>,
    /// The sum, in which older precedents count less.
    pub(super) recent: Vec<f32>,
    /// Each file's nearest precedent.
    pub(super) witnesses: Vec<Option<usize>>,
}

/// Passes the best of `scores`, which are by precedent, on to their files.
pub(super) fn resemblance(
    inquiry: &Inquiry,
    precedents: &Precedents,
    scores: &[f32],
) -> Resemblance {
    let [mut sum, mut nearest, mut recent] = std::array::from_fn(|_| inquiry.zeros());
    let mut witnesses = vec![None; sum.len()];
    let neighbours = best(scores, NEIGHBOURS, |_| true);
    for &entry in &neighbours {
        let weight = (scores[entry] / scores[neighbours[0]]).powi(3) * share(precedents, entry);
        for file in precedents.files(entry) {
            sum[file] += weight;
            recent[file] += weight / (1.0 + entry as f32 / HALF_AGE);
            raise(&mut nearest[file], scores[entry] * share(precedents, entry).powf(0.3));
            witnesses[file].get_or_insert(entry);
        }
    }
    Resemblance { sum, nearest, recent, witnesses }
}

/// Treats all the texts of a file's precedents as one document. A term's votes are the share of its
/// precedents that changed the file.
fn profiles(
    inquiry: &Inquiry,
    precedents: &Precedents,
    terms: &[(u32, Usage)],
) -> Result<[Vec<f32>; 3]> {
    let mut activity = inquiry.zeros();
    for entry in 0..precedents.entries.len() {
        precedents.files(entry).for_each(|file| activity[file] += share(precedents, entry));
    }
    let active = activity.iter().filter(|&&activity| activity > 0.0).count();
    let mean = activity.iter().sum::<f32>() / active.max(1) as f32;
    let [mut profile, mut votes, mut title_votes, mut counts] =
        std::array::from_fn(|_| inquiry.zeros());
    let (mut postings, mut touched) = (Postings::default(), Vec::new());
    for (term, usage) in terms {
        precedents.texts.read_postings(*term, &mut postings)?;
        for entry in sorted(&postings) {
            let share = share(precedents, entry);
            for file in precedents.files(entry) {
                touched.extend((counts[file] == 0.0).then_some(file));
                counts[file] += share;
            }
        }
        let in_profiles = usage.weight() * Idf::Lucene.weight(touched.len(), active);
        let vote = Idf::Lucene.weight(postings.len(), precedents.entries.len())
            / (postings.len() as f32 + 3.0);
        let weight = usage.weight();
        for file in touched.drain(..) {
            let count = std::mem::take(&mut counts[file]);
            profile[file] += in_profiles * count / (count + 0.7 + 0.15 * activity[file] / mean);
            votes[file] += weight * vote * count;
            title_votes[file] += usage.title.min(1.0) * vote * count;
        }
    }
    Ok([profile, votes, title_votes])
}

/// The positions of `postings`, rising. Their stored order depends on what else was cached, and so
/// would a sum of floats that followed it.
pub(super) fn sorted(postings: &Postings) -> Vec<usize> {
    let mut positions: Vec<usize> =
        postings.positions().iter().map(|&position| position as usize).collect();
    positions.sort();
    positions
}
