use bugsift_core::{Error, Query, Report, Result};

use super::filter::Sieve;
use super::{Duplicate, Filter, Finder, Found};
use crate::learned::Wanted;
use crate::methods::DEFAULT;

/// How many results are listed unless a number is asked for.
pub(super) const USUAL_TOP: usize = 10;
pub(super) const MATCHED_WORDS: usize = 8;

/// What to search for. The default lists the likely duplicates, of which there may be none.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    /// One of [`method_names`](crate::method_names). Default `default`.
    pub method: String,
    /// Lists this many of the nearest buckets, likely or not. By default, up to ten likely ones.
    pub top: Option<usize>,
    /// The least probability to list. By default it is [`THRESHOLD`](crate::THRESHOLD), less for
    /// similar text, and none for a copy. For a method without probabilities, the least score.
    pub threshold: Option<f32>,
    /// Which reports may be listed.
    pub filter: Filter,
    /// Whether to give each result's [`reasons`](Duplicate::reasons). Default false.
    pub explain: bool,
}

impl Default for Search {
    fn default() -> Self {
        let (method, filter) = (DEFAULT.to_owned(), Filter::default());
        Self { method, top: None, threshold: None, filter, explain: false }
    }
}

impl Search {
    /// The `top` nearest buckets, likely or not.
    pub fn top(top: usize) -> Self {
        Self { top: Some(top), ..Self::default() }
    }
}

pub(super) fn require_probability(threshold: f32) -> Result<f32> {
    match (0.0..=1.0).contains(&threshold) {
        true => Ok(threshold),
        false => Err(Error::parameter("threshold", format!("{threshold} is not from 0 to 1"))),
    }
}

impl Finder {
    /// The buckets that `report` may duplicate, best first.
    ///
    /// If a stored report has its id, that one is never a result. Its own status, comments and link
    /// are not read.
    pub fn search(&self, report: &Report, search: &Search) -> Result<Found> {
        if report.is_blank() {
            return Err(Error::input("the report to search for has no title and no body"));
        }
        let query = Query::new(report.as_filed());
        if search.method != DEFAULT {
            return self.search_by_baseline(&query, search);
        }
        let threshold = search.threshold.map(require_probability).transpose()?;
        let is_nearest = search.top.is_some() && search.threshold.is_none();
        let top = search.top.unwrap_or(USUAL_TOP);

        let ranker = self.upkeep.ranker()?;
        let sieve = Sieve::new(&ranker.corpus, &search.filter)?;
        let admits = |position| sieve.admits(position);
        let wanted = Wanted { top, admits: sieve.unless_open(&admits) };
        let ranked = ranker.rank(&query, ranker.corpus.horizon(&query)?, wanted)?;
        let mut results = Vec::with_capacity(top.min(ranked.results.len()));
        for placed in
            ranked.results.iter().filter(|placed| is_nearest || placed.verdict.is_likely(threshold))
        {
            if results.len() == top {
                break;
            }
            let Some(result) = sieve.result(ranked.members(placed), placed.score)? else {
                continue;
            };
            results.push(Duplicate {
                probability: Some(placed.verdict.probability),
                likely: placed.verdict.is_likely(threshold),
                similar_text: placed.verdict.is_similar,
                words: ranker.matched_words(&ranked, placed, MATCHED_WORDS)?,
                reasons: match search.explain {
                    true => ranker.reasons(&ranked, placed)?.contributions().to_vec(),
                    false => Vec::new(),
                },
                ..result
            });
        }
        Ok(Found { results })
    }
}
