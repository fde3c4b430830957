//! From a query to its ranked buckets.

use std::sync::{Arc, LazyLock};

use bugsift_core::{
    Explanation, Hit, Query, Ranking, Report, Result, Retriever, Signal as UsersSignal,
};
use bugsift_math::top_k;
use bugsift_rank::learn::{Readings, Table};
use bugsift_retrieve::{Bm25, Bm25Model};
use bugsift_text::Whitespace;

use super::asked::Asked;
use super::compare::{Comparer, Comparison};
use super::glance::Glancer;
use super::habits::Habits;
use super::pool::{self, Pool, Wanted};
use super::profile::Profile;
use super::rewording::Rewording;
use super::signals::{Glance, Signal, Signals};
use super::sums::Sums;
use super::verdict::{self, Verdict};
use super::{Model, added};
use crate::corpus::{Corpus, Horizon};
use crate::sketch::{Sketch, Sketcher};
use crate::tiers::put_last;

/// How many reports each added signal may propose.
const PROPOSALS: usize = 10;

/// A query's comments are not read, so any analyzer will do; one is kept for its memory of words.
static SKETCHER: LazyLock<Sketcher> = LazyLock::new(|| Sketcher::new(Arc::new(Whitespace)));

/// How many reports the search proposes, and how many buckets are compared.
#[derive(Clone, Copy)]
struct Breadth {
    matches: usize,
    shortlist: usize,
}

impl Breadth {
    /// A title alone says less about which reports matter, and other bare titles are quick to
    /// compare. A glance does not read comments, so where there are any its order is trusted less.
    fn of(asked: &Asked, corpus: &Corpus, habits: &Habits) -> Self {
        let [in_titles, in_bodies] = [0, 1].map(|field| corpus.snapshot.total_length(field));
        if !asked.has_body && in_bodies < in_titles {
            Self { matches: 1200, shortlist: 128 }
        } else if habits.has_comments {
            Self { matches: 400, shortlist: 80 }
        } else if !asked.has_body {
            Self { matches: 400, shortlist: 48 }
        } else {
            Self { matches: 256, shortlist: 28 }
        }
    }
}

/// The default method over one snapshot.
pub(crate) struct Ranker {
    pub(crate) corpus: Corpus,
    model: Model,
    sums: Sums,
    bm25: Bm25Model,
    added: Vec<Box<dyn UsersSignal>>,
}

/// All that was found out about one query's candidates.
pub(super) struct Compared {
    pub(super) asked: Asked,
    pub(super) pool: Pool,
    /// For each of the pool's candidates.
    pub(super) glances: Vec<Glance>,
    /// Those that were compared, most promising first.
    pub(super) buckets: Vec<Bucket>,
    /// So many of the first `buckets` are compared however few results are wanted.
    pub(super) shortlist: usize,
    /// The scores of added signals for `buckets`, if there are such signals.
    added: Option<Table>,
}

pub(super) struct Bucket {
    /// Its number in the pool.
    pub(super) candidate: usize,
    pub(super) comparison: Comparison,
}

/// A query's buckets, best first.
pub(crate) struct Ranked {
    compared: Compared,
    pub(crate) results: Vec<Placed>,
}

pub(crate) struct Placed {
    row: usize,
    pub(crate) score: f32,
    pub(crate) verdict: Verdict,
}

impl Ranker {
    pub(crate) fn new(corpus: Corpus, model: &Model) -> Result<Self> {
        let added = model.signals.iter().map(|signal| (signal.make)(&corpus.snapshot));
        let added = added.collect::<Result<_>>()?;
        let settings = Bm25 { k1: 2.0, b: 0.9, k3: Some(2.0), ..Bm25::fielded() };
        Ok(Self {
            bm25: settings.b_of(Report::TITLE, 0.5).fit(&corpus.snapshot)?,
            corpus: corpus.with_links(model.has_links).note_links()?,
            sums: model.weights.sums()?,
            model: model.clone(),
            added,
        })
    }

    /// `rewording` must know no duplicate from `horizon` on.
    pub(super) fn compare(
        &self,
        query: &Query,
        rewording: &Rewording,
        horizon: Horizon,
        wanted: Wanted<'_>,
    ) -> Result<Compared> {
        let (corpus, habits) = (&self.corpus, &*self.model.habits);
        let asked = Asked::new(query, corpus, habits, horizon)?;
        let breadth = Breadth::of(&asked, corpus, habits);
        let readings = Readings::new(self.added.iter().map(|signal| &**signal), query)?;
        let mut named = Vec::new();
        for id in readings.pool(PROPOSALS)? {
            named.extend(corpus.snapshot.position(&id)?);
        }
        let scores = pool::search(&self.bm25, &asked.words, corpus.len(), horizon)?;
        let pool = Pool::gather(corpus, scores, &named, breadth.matches, horizon, wanted)?;

        let sketch = SKETCHER.of_query(&query.report);
        let sketch = Sketch::read(&sketch)?;
        let created = match query.time {
            Some(time) => Some(time.as_second()),
            None => corpus.present(horizon)?,
        };
        let uses = asked.words.iter().map(|word| (word.used, word.topic_row));
        let own = Profile::new(uses, &sketch, created, habits)?;
        let glances = Glancer::new(corpus, habits, &own, horizon)?.glance(&pool)?;
        let mut promises: Vec<f32> = glances.iter().map(|row| self.sums.promise(row)).collect();
        promises[..pool.named].fill(f32::MAX);

        let shortlist = (pool.named + breadth.shortlist).min(pool.usual);
        let (own, report) = ((&own, sketch), &query.report);
        let mut comparer = Comparer::new(corpus, habits, rewording, &asked, own, report, horizon)?;
        let chosen = most_promising(&promises, pool.usual, shortlist.max(wanted.top));
        let reports = Vec::from_iter(chosen.iter().map(|&it| pool.compared(&pool.candidates[it])));
        comparer.fetch(&reports.concat())?;
        let mut buckets = Vec::with_capacity(chosen.len());
        for candidate in chosen {
            let bucket = &pool.candidates[candidate];
            let comparison = comparer.compare(pool.compared(bucket), &glances[candidate])?;
            buckets.push(Bucket { candidate, comparison });
        }

        let mut compared = Compared { asked, pool, glances, buckets, shortlist, added: None };
        if !self.added.is_empty() {
            let members =
                Vec::from_iter((0..compared.buckets.len()).map(|it| compared.members(it)));
            compared.added = Some(added::table_of(&readings, &corpus.snapshot, &members)?);
        }
        Ok(compared)
    }

    /// The search score of each report before the one at `position`, with that as the query.
    pub(super) fn search_scores(&self, position: usize) -> Result<Vec<f32>> {
        let (query, horizon) = self.corpus.replay(position)?;
        let asked = Asked::new(&query, &self.corpus, &self.model.habits, horizon)?;
        pool::search(&self.bm25, &asked.words, self.corpus.len(), horizon)
    }

    /// Results past the shortlist follow it, so wanting more never changes those on it.
    pub(crate) fn rank(
        &self,
        query: &Query,
        horizon: Horizon,
        wanted: Wanted<'_>,
    ) -> Result<Ranked> {
        let compared = self.compare(query, &self.model.rewording, horizon, wanted)?;
        let rows: Vec<&Signals> = compared.rows().collect();
        let added = compared.added.as_ref().map(|table| self.model.weights.score(table));
        let mut scores = self.sums.scores(&rows, compared.shortlist, added.as_deref());
        let buckets = Vec::from_iter(compared.buckets.iter().map(|it| &it.comparison));
        put_last(&mut scores[..compared.shortlist], |row| buckets[row].lacks_finished);
        put_last(&mut scores, |row| row >= compared.shortlist);
        let verdicts =
            verdict::of_each(&self.sums, &buckets, &scores, compared.shortlist, self.corpus.len());
        let placed = |(row, verdict)| Placed { row, score: scores[row], verdict };
        let mut results = Vec::from_iter(verdicts.into_iter().enumerate().map(placed));
        let id = |placed: &Placed| self.corpus.snapshot.id(compared.members(placed.row)[0]).ok();
        results.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| id(a).cmp(&id(b))));
        Ok(Ranked { results, compared })
    }

    /// The words that the query shares with a result, weightiest first.
    pub(crate) fn matched_words(
        &self,
        ranked: &Ranked,
        result: &Placed,
        most: usize,
    ) -> Result<Vec<String>> {
        let (Compared { asked, buckets, .. }, snapshot) = (&ranked.compared, &self.corpus.snapshot);
        let terms = snapshot.term_vector(buckets[result.row].comparison.closest)?.terms();
        let mut shared = Vec::with_capacity(asked.words.len());
        asked.by_term.for_each_among(terms, |place, number| shared.push((number, terms[place])));
        shared.sort_unstable();
        let spell = |&(_, term): &(u32, _)| self.model.habits.spelling(snapshot, term);
        let mut words = Vec::with_capacity(most.min(shared.len()));
        for term in shared.iter().take(most) {
            words.push(spell(term)?);
        }
        Ok(words)
    }

    /// What each signal adds to a result's score, beyond what it adds to the average candidate's.
    pub(crate) fn reasons(&self, ranked: &Ranked, result: &Placed) -> Result<Explanation> {
        Ok(self.model.weights.reasons(&ranked.compared.table(&self.corpus)?, result.row))
    }
}

/// The best `count` candidates, of which those among the first `usual` come before any other.
fn most_promising(promises: &[f32], usual: usize, count: usize) -> Vec<usize> {
    let best = |from: usize, promises, count| {
        top_k(promises, count).into_iter().map(move |(place, _)| from + place as usize)
    };
    let (first, more) = promises.split_at(usual);
    best(0, first, count).chain(best(usual, more, count.saturating_sub(usual))).collect()
}

impl Compared {
    /// The signals of each of `buckets`.
    pub(super) fn rows(&self) -> impl Iterator<Item = &Signals> {
        self.buckets.iter().map(|bucket| &bucket.comparison.signals)
    }

    pub(super) fn members(&self, row: usize) -> &[usize] {
        self.pool.members(&self.pool.candidates[self.buckets[row].candidate])
    }

    /// A row for each of `buckets`, under its master's id.
    pub(super) fn table(&self, corpus: &Corpus) -> Result<Table> {
        let id = |row| corpus.snapshot.id(self.members(row)[0]).map(str::to_owned);
        let mut table = match &self.added {
            Some(added) => added.clone(),
            None => Table::new((0..self.buckets.len()).map(id).collect::<Result<_>>()?),
        };
        for &signal in Signal::ALL {
            table.insert(signal.name(), self.rows().map(|row| Some(row[signal])))?;
        }
        Ok(table)
    }
}

impl Ranked {
    /// The positions of a result's reports, the master first.
    pub(crate) fn members(&self, result: &Placed) -> &[usize] {
        self.compared.members(result.row)
    }
}

impl Retriever for Ranker {
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
        let ranked = self.rank(query, self.corpus.horizon(query)?, Wanted::best(top))?;
        let hit =
            |it: &Placed| Ok(Hit::new(self.corpus.snapshot.id(ranked.members(it)[0])?, it.score));
        ranked.results.iter().take(top).map(hit).collect()
    }

    fn explain(&self, query: &Query, id: &str) -> Result<Explanation> {
        let (horizon, position) = (self.corpus.horizon(query)?, self.corpus.snapshot.position(id)?);
        for top in [0, usize::MAX] {
            let ranked = self.rank(query, horizon, Wanted::best(top))?;
            let holds = |it: &&Placed| position.is_some_and(|at| ranked.members(it).contains(&at));
            if let Some(result) = ranked.results.iter().find(holds) {
                return self.reasons(&ranked, result);
            }
        }
        Ok(Explanation::default())
    }
}
