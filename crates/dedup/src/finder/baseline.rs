//! Searching with a method other than the default.

use std::sync::Arc;

use bugsift_core::{Error, Query, Result, Retriever};
use bugsift_retrieve::{Bm25, Scorer};
use foldhash::HashSet;

use super::filter::Sieve;
use super::search::{MATCHED_WORDS, USUAL_TOP};
use super::{Duplicate, Finder, Found, Search};
use crate::corpus::Corpus;

/// A method, fitted to the store as it once was.
#[derive(Clone)]
pub(super) struct Baseline {
    name: String,
    corpus: Corpus,
    retriever: Arc<dyn Retriever>,
}

impl Finder {
    pub(super) fn search_by_baseline(&self, query: &Query, search: &Search) -> Result<Found> {
        if search.threshold.is_some_and(f32::is_nan) {
            return Err(Error::parameter("threshold", "it is not a number"));
        }
        let baseline = self.baseline(&search.method)?;
        let top = search.top.unwrap_or(USUAL_TOP);
        // Buckets and filters thin the ranking, so go deeper until it is long enough.
        let mut depth = top.saturating_mul(4).max(USUAL_TOP);
        loop {
            let (results, is_exhausted) = baseline.results(query, search, top, depth)?;
            if results.len() == top || is_exhausted {
                return Ok(Found { results });
            }
            depth = depth.saturating_mul(16);
        }
    }

    fn baseline(&self, name: &str) -> Result<Baseline> {
        let view = self.store.view();
        let is_current = |it: &Baseline| it.name == name && Arc::ptr_eq(&it.corpus.view, &view);
        if let Some(baseline) = self.baseline.lock().clone().filter(is_current) {
            return Ok(baseline);
        }
        let (method, corpus) = (crate::method(name, &[])?, Corpus::live(view)?);
        let retriever = method.retriever(&corpus.snapshot)?.into();
        let baseline = Baseline { name: name.to_owned(), corpus, retriever };
        Ok(self.baseline.lock().insert(baseline).clone())
    }
}

impl Baseline {
    /// Up to `top` buckets from the best `depth` reports, and whether there are no more reports.
    fn results(
        &self,
        query: &Query,
        search: &Search,
        top: usize,
        depth: usize,
    ) -> Result<(Vec<Duplicate>, bool)> {
        let (corpus, snapshot) = (&self.corpus, &self.corpus.snapshot);
        let (sieve, own) =
            (Sieve::new(corpus, &search.filter)?, snapshot.position(&query.report.id)?);
        let ranking = self.retriever.retrieve(query, depth)?;
        let least = search.threshold.unwrap_or(f32::MIN);
        let hits = &ranking[..ranking.partition_point(|hit| hit.score >= least)];
        let words = Bm25::fielded().fit(snapshot)?;
        let (mut results, mut seen) = (Vec::new(), HashSet::from_iter(own));
        let result_at = |position, score, seen: &mut HashSet<usize>| {
            let mut members = corpus.bucket(position, corpus.len())?;
            seen.extend(&members);
            members.retain(|&member| Some(member) != own);
            sieve.result(&members, score)
        };
        for hit in hits {
            let position = snapshot.position(&hit.id)?.filter(|position| !seen.contains(position));
            let Some(position) = position.filter(|_| results.len() < top) else { continue };
            let Some(mut result) = result_at(position, hit.score, &mut seen)? else { continue };
            let matched = words.explain_at(query, position)?;
            let matched = matched.contributions().iter().take(MATCHED_WORDS);
            result.words = matched.map(|word| word.reason.clone()).collect();
            if search.explain {
                result.reasons = self.retriever.explain(query, &hit.id)?.contributions().to_vec();
            }
            results.push(result);
        }
        let is_exhausted = hits.len() < depth;
        if is_exhausted && search.top.is_some() && search.threshold.is_none() {
            // The newest of the reports that the method passed over make up the number.
            let score = results.last().map_or(0.0, |last| last.score.min(0.0));
            for position in (0..corpus.len()).rev() {
                if results.len() == top {
                    break;
                }
                if !seen.contains(&position) {
                    results.extend(result_at(position, score, &mut seen)?);
                }
            }
        }
        Ok((results, is_exhausted))
    }
}
