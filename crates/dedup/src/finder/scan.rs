use std::collections::BTreeMap;

use bugsift_core::{Progress, Result};
use foldhash::HashMap;
use rayon::prelude::*;

use super::filter::Sieve;
use super::search::require_probability;
use super::{Filter, Finder, Group, Scan, Suspect};
use crate::learned::{Ranker, Wanted};

const REPORTS_BETWEEN_STEPS: usize = 256;

impl Finder {
    /// The likely groups of duplicates that are not marked yet, surest first.
    ///
    /// Each report that passes `filter` is searched for among the earlier ones that do, and joins
    /// its likeliest bucket if that is likely, as for [`Search::threshold`](crate::Search::threshold).
    pub fn scan(
        &self,
        threshold: Option<f32>,
        filter: &Filter,
        progress: &Progress,
    ) -> Result<Scan> {
        let threshold = threshold.map(require_probability).transpose()?;
        self.prepare(progress)?;
        let ranker = self.upkeep.ranker()?;
        let corpus = &ranker.corpus;
        let sieve = Sieve::new(corpus, filter)?;

        let mut groups = BTreeMap::<usize, Vec<Suspect>>::new();
        let mut roots = HashMap::<usize, usize>::default();
        for start in (0..corpus.len()).step_by(REPORTS_BETWEEN_STEPS) {
            progress.report("scanning reports", start as u64, Some(corpus.len() as u64))?;
            let positions = start..corpus.len().min(start + REPORTS_BETWEEN_STEPS);
            let found = positions
                .clone()
                .into_par_iter()
                .map(|it| likeliest(&ranker, &sieve, it, threshold));
            for (position, found) in positions.zip(found.collect::<Result<Vec<_>>>()?) {
                let Some((like, suspect)) = found else {
                    continue;
                };
                let root = roots.get(&like).copied().unwrap_or(like);
                roots.insert(position, root);
                groups.entry(root).or_default().push(suspect);
            }
        }
        let groups = groups.into_iter().map(|(root, duplicates)| {
            let probability = duplicates.iter().map(|it| it.probability).fold(0.0, f32::max);
            Ok(Group { report: corpus.member(root)?, probability, duplicates })
        });
        let mut groups: Vec<Group> = groups.collect::<Result<_>>()?;
        groups.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        Ok(Scan { groups })
    }
}

/// The earlier report that the one at `position` most likely duplicates, unless that is known.
fn likeliest(
    ranker: &Ranker,
    sieve: &Sieve<'_>,
    position: usize,
    threshold: Option<f32>,
) -> Result<Option<(usize, Suspect)>> {
    let corpus = &ranker.corpus;
    if !sieve.passes(position)? || !corpus.targets(position)?.is_empty() {
        return Ok(None);
    }
    let (query, horizon) = corpus.replay(position)?;
    let admits = |position| sieve.admits(position);
    let wanted = Wanted { admits: sieve.unless_open(&admits), ..Wanted::best(1) };
    let ranked = ranker.rank(&query, horizon, wanted)?;
    let known = corpus.bucket(position, corpus.len())?;
    let unknown = ranked
        .results
        .iter()
        .filter(|it| it.verdict.is_likely(threshold) && !known.contains(&ranked.members(it)[0]));
    let Some(best) = unknown.min_by(|a, b| b.verdict.probability.total_cmp(&a.verdict.probability))
    else {
        return Ok(None);
    };
    let Some(like) = sieve.listed(ranked.members(best))? else { return Ok(None) };
    let suspect = Suspect {
        report: corpus.member(position)?,
        like: corpus.snapshot.id(like)?.to_owned(),
        probability: best.verdict.probability,
        similar_text: best.verdict.is_similar,
    };
    Ok(Some((like, suspect)))
}
