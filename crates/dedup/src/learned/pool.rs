//! Chooses the few buckets that are worth comparing with a query.

use std::ops::Range;

use bugsift_core::Result;
use bugsift_index::QueryTerm;
use bugsift_math::TopK;
use bugsift_retrieve::Bm25Model;
use foldhash::HashSet;

use super::asked::Word;
use super::compare::recency;
use crate::corpus::{Corpus, Horizon};

const MOST_TERMS: usize = 128;
/// Common terms are left out of the search once it would read about this many postings.
const MOST_POSTINGS: f32 = 1.5e6;
/// How many of the best matches are taken from all reports, and from those nearest in time.
const REACHES: [(usize, usize); 3] = [(usize::MAX, 600), (1_000, 60), (50, 15)];
/// How many buckets are compared, and how many of each one's reports.
const BUCKETS: usize = 240;
const COMPARED_MEMBERS: usize = 4;
/// What recency, the log of a bucket's size and the log of its votes add to a search score whose
/// best is 1, when buckets are chosen.
const PRIORS: [f32; 3] = [0.06, 0.13, 0.06];

/// Says whether the report at a position may be a result.
pub(crate) type Admits<'a> = &'a (dyn Fn(usize) -> Result<bool> + Sync);

/// Which results a caller wants.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) top: usize,
    /// By default, all.
    pub(crate) admits: Option<Admits<'a>>,
    /// Whether reports that share no word with the query make up the number.
    pub(crate) is_padded: bool,
}

impl Wanted<'_> {
    pub(crate) fn best(top: usize) -> Self {
        Self { top, admits: None, is_padded: false }
    }
}

pub(super) struct Candidate {
    /// The master first. The query's own report is not among them.
    pub(super) members: Vec<usize>,
    /// Those that are worth comparing.
    pub(super) compared: Vec<usize>,
    promise: f32,
}

/// The BM25F score of each report that the query may see, over the best.
pub(super) fn search(
    bm25: &Bm25Model,
    words: &[Word],
    reports: usize,
    horizon: Horizon,
) -> Result<Vec<f32>> {
    let mut known: Vec<&Word> = words.iter().filter(|word| word.term.is_some()).collect();
    known.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
    let (mut terms, mut postings) = (Vec::new(), 0.0);
    for word in known.into_iter().take(MOST_TERMS) {
        let expected = reports as f32 * (-word.rarity).exp();
        if terms.is_empty() || postings + expected <= MOST_POSTINGS {
            postings += expected;
            terms.extend(word.term.map(|term| QueryTerm { term, weight: word.frequency() }));
        }
    }
    let mut scores = bm25.score_terms(&terms)?;
    scores.truncate(horizon.end);
    if let Some(own) = horizon.own {
        scores[own] = 0.0;
    }
    Ok(scores)
}

/// The most promising buckets, and the best of `scores` among them.
pub(super) fn choose(
    corpus: &Corpus,
    scores: &[f32],
    horizon: Horizon,
    wanted: Wanted<'_>,
) -> Result<(Vec<Candidate>, f32)> {
    let admits = |position| wanted.admits.map_or(Ok(true), |admits| admits(position));
    let mut matches = Vec::new();
    for (reach, count) in REACHES {
        let near = horizon.place.saturating_sub(reach)
            ..horizon.place.saturating_add(reach).min(horizon.end);
        let count =
            if reach == usize::MAX { count.max(wanted.top.saturating_mul(2)) } else { count };
        matches.extend(best_in(scores, near, count, admits)?);
    }
    let best = matches.first().map_or(1.0, |&position| scores[position]);

    let (mut candidates, mut seen) = (Vec::new(), HashSet::default());
    let mut add = |position: usize, candidates: &mut Vec<Candidate>| -> Result<()> {
        if seen.insert(position) {
            let mut members = corpus.bucket(position, horizon.end)?;
            seen.extend(&members);
            members.retain(|&member| Some(member) != horizon.own);
            candidates.push(Candidate::new(corpus, members, scores, best, horizon)?);
        }
        Ok(())
    };
    matches.into_iter().try_for_each(|position| add(position, &mut candidates))?;
    if wanted.is_padded {
        for position in (0..horizon.end).rev().filter(|&position| Some(position) != horizon.own) {
            if candidates.len() >= wanted.top.max(BUCKETS) {
                break;
            }
            if admits(position)? {
                add(position, &mut candidates)?;
            }
        }
    }
    candidates.sort_by(|a, b| b.promise.total_cmp(&a.promise));
    candidates.truncate(wanted.top.max(BUCKETS));
    Ok((candidates, best))
}

impl Candidate {
    fn new(
        corpus: &Corpus,
        members: Vec<usize>,
        scores: &[f32],
        best: f32,
        horizon: Horizon,
    ) -> Result<Self> {
        let mut compared = members.clone();
        if members.len() > COMPARED_MEMBERS {
            // The master has the votes, and the nearest in time has the recency.
            compared[1..].sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
            let nearest =
                compared.drain(COMPARED_MEMBERS..).min_by_key(|it| it.abs_diff(horizon.place));
            compared.extend(nearest);
        }
        let near = |&member: &usize| scores[member] / best + PRIORS[0] * recency(member, horizon);
        let promise = compared.iter().map(near).fold(f32::MIN, f32::max)
            + PRIORS[1] * (members.len() as f32).ln()
            + PRIORS[2] * (corpus.votes(members[0])? as f32).ln_1p();
        Ok(Self { members, compared, promise })
    }
}

/// The positions of the `count` best positive scores in `range` that pass `admits`, best first.
fn best_in(
    scores: &[f32],
    range: Range<usize>,
    count: usize,
    admits: impl Fn(usize) -> Result<bool>,
) -> Result<Vec<usize>> {
    let (mut best, mut floor) = (TopK::new(count), 0.0);
    // Newest first, so that of many equal scores the newest are kept.
    for (position, &score) in range.clone().zip(&scores[range]).rev() {
        if score > floor && admits(position)? {
            best.push(!(position as u32), score);
            floor = best.threshold().max(0.0);
        }
    }
    Ok(best.into_sorted().into_iter().map(|(key, _)| !key as usize).collect())
}
