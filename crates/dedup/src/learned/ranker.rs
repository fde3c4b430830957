//! From a query to its ranked buckets.

use std::sync::{Arc, LazyLock};

use bugsift_core::{
    Contribution, Explanation, Hit, Query, Ranking, Report, Result, Retriever, Timestamp,
};
use bugsift_rank::learn::Table;
use bugsift_retrieve::{Bm25, Bm25Model};
use bugsift_store::Sketcher as _;
use bugsift_text::Whitespace;

use super::asked::{Word, words_of};
use super::compare::{Comparer, warm};
use super::pool::{self, Wanted};
use super::signals::{Signal, Signals};
use super::template::Form;
use super::{Model, THRESHOLD};
use crate::corpus::{Corpus, Horizon};
use crate::sketch::{Sketch, Sketcher};

/// From this cosine of their words, one report is a near copy of another.
const NEAR_COPY: f32 = 0.8;

/// A query's sketch has no comments, so any analyzer will do; one is kept for its memory of words.
static SKETCHER: LazyLock<Sketcher> = LazyLock::new(|| Sketcher::new(Arc::new(Whitespace)));

/// The default method over one snapshot.
pub(crate) struct Ranker {
    pub(crate) corpus: Corpus,
    pub(super) model: Model,
    bm25: Bm25Model,
}

/// The buckets that were compared with a query, and their signals.
pub(super) struct Compared {
    pub(super) buckets: Vec<Bucket>,
    /// A row for each bucket, under its master's id.
    pub(super) table: Table,
    words: Vec<Word>,
}

pub(super) struct Bucket {
    pub(super) members: Vec<usize>,
    /// The member whose words are closest to the query's.
    closest: usize,
    pub(super) is_plausible: bool,
}

/// A query's buckets, best first.
pub(crate) struct Ranked {
    compared: Compared,
    pub(crate) results: Vec<Placed>,
}

pub(crate) struct Placed {
    row: usize,
    pub(crate) score: f32,
    pub(crate) probability: f32,
    pub(crate) is_copy: bool,
}

impl Placed {
    /// Whether it reaches `threshold`; without one, whether it reaches [`THRESHOLD`] or is a copy.
    ///
    /// Some trackers seldom link even copies, which lowers their probability but not their use.
    pub(crate) fn is_likely(&self, threshold: Option<f32>) -> bool {
        self.probability >= threshold.unwrap_or(THRESHOLD) || (self.is_copy && threshold.is_none())
    }
}

impl Ranker {
    pub(crate) fn new(corpus: Corpus, model: &Model) -> Result<Self> {
        let settings = Bm25 { k1: 2.0, b: 0.9, k3: Some(2.0), ..Bm25::fielded() };
        let bm25 = settings.b_of(Report::TITLE, 0.5).fit(&corpus.snapshot)?;
        Ok(Self {
            corpus: corpus.with_links(model.has_links).note_links()?,
            model: model.clone(),
            bm25,
        })
    }

    pub(super) fn compare(
        &self,
        query: &Query,
        horizon: Horizon,
        wanted: Wanted<'_>,
    ) -> Result<Compared> {
        let (corpus, habits) = (&self.corpus, &*self.model.habits);
        let words = words_of(query, corpus, habits, horizon)?;
        let scores = pool::search(&self.bm25, &words, corpus.len(), horizon)?;
        let (candidates, best) = pool::choose(corpus, &scores, horizon, wanted)?;

        let sketch = SKETCHER.sketch(&query.report.as_filed());
        // The present is when the newest report was filed, so that results do not depend on a clock.
        let newest = horizon.place.checked_sub(1).map_or(Ok(None), |it| corpus.created(it))?;
        let created = query.time.map(Timestamp::as_second).or(newest);
        let mut comparer = Comparer::new(
            corpus,
            habits,
            horizon,
            &words,
            Sketch::read(&sketch)?,
            created,
            Form::of(&query.report),
        )?;
        let (mut buckets, mut rows, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        warm(corpus, candidates.iter().flat_map(|it| it.compared.iter().copied()))?;
        for candidate in candidates {
            let mut bucket = Bucket {
                closest: candidate.members[0],
                members: candidate.members,
                is_plausible: false,
            };
            let mut row: Option<Signals> = None;
            for member in candidate.compared {
                let comparison = comparer.compare(member)?;
                let row = row.get_or_insert(comparison.signals);
                if comparison.signals[Signal::Words] > row[Signal::Words] {
                    bucket.closest = member;
                }
                row.raise_to(&comparison.signals);
                bucket.is_plausible |= comparison.is_plausible;
            }
            let mut row = row.unwrap_or_else(Signals::new);
            let searched = || bucket.members.iter().map(|&member| scores[member] / best);
            let (size, sum) = (bucket.members.len() as f32, searched().sum::<f32>());
            row[Signal::Search] = searched().fold(0.0, f32::max);
            row[Signal::Support] = (sum - row[Signal::Search]).ln_1p();

            row[Signal::Size] = size.ln();
            ids.push(corpus.snapshot.id(bucket.members[0])?.to_owned());
            rows.push(row);
            buckets.push(bucket);
        }
        let mut table = Table::new(ids);
        for &signal in Signal::ALL {
            table.insert(signal.name(), rows.iter().map(|row| Some(row[signal])))?;
        }
        Ok(Compared { buckets, table, words })
    }

    pub(crate) fn rank(
        &self,
        query: &Query,
        horizon: Horizon,
        wanted: Wanted<'_>,
    ) -> Result<Ranked> {
        let compared = self.compare(query, horizon, wanted)?;
        let judged =
            self.model.weights.judge(&compared.table, |row| compared.buckets[row].is_plausible)?;
        let results = judged.into_iter().map(|(row, score, probability)| {
            let is_copy = compared.buckets[row].is_plausible
                && compared.table.get(Signal::Words.name(), row) >= Some(NEAR_COPY);
            Placed { row, score, probability, is_copy }
        });
        Ok(Ranked { results: results.collect(), compared })
    }

    /// The words that the query shares with a result, weightiest first.
    pub(crate) fn matched_words(
        &self,
        ranked: &Ranked,
        result: &Placed,
        most: usize,
    ) -> Result<Vec<String>> {
        let snapshot = &self.corpus.snapshot;
        let terms = snapshot.term_vector(ranked.compared.buckets[result.row].closest)?.terms();
        let mut words: Vec<&Word> = ranked.compared.words.iter().collect();
        words.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
        let shared = words.iter().filter_map(|word| word.term).filter(|term| terms.contains(term));
        shared.take(most).map(|term| snapshot.spelling(term)).collect()
    }

    /// What each signal adds to a result's score, beyond what it adds to the average candidate's.
    pub(crate) fn reasons(&self, ranked: &Ranked, result: &Placed) -> Vec<Contribution> {
        self.model.weights.reasons(&ranked.compared.table, result.row).contributions().to_vec()
    }
}

impl Ranked {
    /// The positions of a result's reports, the master first.
    pub(crate) fn members(&self, result: &Placed) -> &[usize] {
        &self.compared.buckets[result.row].members
    }
}

impl Retriever for Ranker {
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
        let ranked = self.rank(query, self.corpus.horizon(query)?, Wanted::best(top))?;
        let ids = ranked.compared.table.candidates();
        Ok(ranked.results.iter().take(top).map(|it| Hit::new(&ids[it.row], it.score)).collect())
    }

    fn explain(&self, query: &Query, id: &str) -> Result<Explanation> {
        let compared = self.compare(query, self.corpus.horizon(query)?, Wanted::best(0))?;
        let position = self.corpus.snapshot.position(id)?;
        let holds = |bucket: &Bucket| position.is_some_and(|it| bucket.members.contains(&it));
        let row = compared.buckets.iter().position(holds);
        Ok(row.map(|row| self.model.weights.reasons(&compared.table, row)).unwrap_or_default())
    }
}
