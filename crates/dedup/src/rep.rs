//! REP (Sun, Lo, Khoo and Jiang, 2011).

use std::sync::Arc;

use bugsift_core::{Analyzer, Document, Hit, Progress, Query, Ranking, Report, Result, Retriever};
use bugsift_index::{DocId, Index, Method, Parameters, Snapshot};
use bugsift_math::top_k;
use bugsift_rank::learn::{Example, Input, Model, PairwiseLogistic, Table};
use bugsift_retrieve::{Bm25, Bm25Model, Idf, Scorer, parameters_of};
use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::corpus::Corpus;
use crate::tiers::put_last;

const TEXT_SCORES: [&str; 2] = ["unigrams", "bigrams"];
const STARTING_WEIGHTS: [(&str, f32); 7] = [
    (TEXT_SCORES[0], 0.9),
    (TEXT_SCORES[1], 0.2),
    ("product", 2.0),
    ("component", 0.0),
    ("type", 0.7),
    ("priority", 0.0),
    ("version", 0.0),
];
/// Bugzilla's and Jira's priorities, most urgent first.
const PRIORITIES: [[&str; 5]; 3] = [
    ["p1", "p2", "p3", "p4", "p5"],
    ["blocker", "critical", "major", "minor", "trivial"],
    ["highest", "high", "medium", "low", "lowest"],
];
/// The fields are compared for the best matches of each text score, this many unless more are wanted.
const CANDIDATES: usize = 200;
const TUNING_CANDIDATES: usize = 40;
const FEWEST_EXAMPLES: usize = 20;
const MOST_EXAMPLES: usize = 300;

/// A setting of BM25Fext, and the values that tuning tries for it.
type Dial = (fn(Bm25, f32) -> Bm25, [f32; 3]);
const DIALS: [Dial; 4] = [
    (|it, k3| Bm25 { k3: Some(k3), ..it }, [0.3, 1.0, 3.0]),
    (|it, w| it.weight(Report::TITLE, w).query_weight(Report::TITLE, w), [1.5, 5.0, 8.0]),
    (|it, b| it.b_of(Report::TITLE, b), [0.25, 0.75, 1.0]),
    (|it, b| Bm25 { b, ..it }, [0.5, 0.75, 0.9]),
];

/// REP: a weighted sum of BM25Fext on words and on pairs of words, of having the same product,
/// component and type, and of the nearness of priority and version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rep {
    /// Whether to tune it on the earlier duplicates: the seven weights by pairwise logistic
    /// descent, and the settings of BM25Fext by a search along each in turn. Default true.
    pub tune: bool,
}

impl Default for Rep {
    fn default() -> Self {
        Self { tune: true }
    }
}

impl Rep {
    fn fit(&self, snapshot: &Snapshot) -> Result<Tuned> {
        let corpus = Corpus::of(snapshot)?;
        let start = Bm25 { k1: 2.0, b: 1.0, k3: Some(0.0), idf: Idf::Log2, ..Bm25::fielded() }
            .b_of(Report::TITLE, 0.5)
            .query_weight(Report::TITLE, 3.0);
        let mut versions = Vec::new();
        for position in 0..corpus.len() {
            versions.extend(version(&corpus.head(position)?));
        }
        versions.sort_unstable();
        versions.dedup();
        let weights = Model::weighted_sum(STARTING_WEIGHTS.map(|(name, w)| (Input::raw(name), w)));
        let tuned = Tuned { text: [start.clone(), start], weights, versions: versions.into() };
        let duplicates = corpus.newest_duplicates(MOST_EXAMPLES)?;
        match self.tune && duplicates.len() >= FEWEST_EXAMPLES {
            true => tuned.tune(&corpus, &duplicates),
            false => Ok(tuned),
        }
    }
}

impl Method for Rep {
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>> {
        self.fit(snapshot)?.retriever(snapshot)
    }

    fn parameters(&self) -> Parameters {
        parameters_of(self)
    }

    fn prepare(&self, snapshot: &Snapshot) -> Result<Option<Box<dyn Method>>> {
        Ok(Some(Box::new(self.fit(snapshot)?)))
    }
}

#[derive(Clone)]
struct Tuned {
    text: [Bm25; 2],
    weights: Model,
    /// Every version that the tracker has, rising.
    versions: Arc<[Vec<u64>]>,
}

/// A past duplicate and the candidates that it had.
struct Trial {
    query: Query,
    candidates: Vec<usize>,
    example: Example,
}

impl Tuned {
    fn over(&self, corpus: &Corpus) -> Result<RepRetriever> {
        let text = [self.text[0].fit(&corpus.snapshot)?, self.text[1].fit(&bigrams(corpus)?)?];
        Ok(RepRetriever { corpus: corpus.clone(), tuned: self.clone(), text })
    }

    fn tune(mut self, corpus: &Corpus, duplicates: &[usize]) -> Result<Self> {
        let retriever = self.over(corpus)?;
        let trials = duplicates.par_iter().map(|&position| retriever.trial(position));
        let mut trials: Vec<Trial> = trials.collect::<Result<_>>()?;
        trials.retain(|trial| (1..trial.candidates.len()).contains(&trial.example.answers.len()));
        if trials.len() < FEWEST_EXAMPLES {
            return Ok(self);
        }
        let mut examples: Vec<_> = trials.iter().map(|trial| trial.example.clone()).collect();
        self.descend(&examples)?;
        for (kind, model) in retriever.text.iter().enumerate() {
            let terms = trials.iter().map(|trial| model.query_terms(&trial.query));
            let terms: Vec<_> = terms.collect::<Result<_>>()?;
            for (turn, values) in DIALS {
                for value in values {
                    let settings = turn(self.text[kind].clone(), value);
                    let model = settings.fit(model.snapshot())?;
                    let rescored = (&trials, &terms, &examples).into_par_iter().map(
                        |(trial, terms, example)| {
                            let scores = model.score_terms_at(terms, &trial.candidates)?;
                            let mut example = example.clone();
                            example.table.retain_columns(|name| name != TEXT_SCORES[kind]);
                            example
                                .table
                                .insert(TEXT_SCORES[kind], scores.into_iter().map(Some))?;
                            Ok(example)
                        },
                    );
                    let rescored: Vec<_> = rescored.collect::<Result<_>>()?;
                    if self.merit(&rescored) > self.merit(&examples) {
                        (self.text[kind], examples) = (settings, rescored);
                    }
                }
            }
        }
        self.descend(&examples)?;
        Ok(self)
    }

    fn descend(&mut self, examples: &[Example]) -> Result<()> {
        let inputs = STARTING_WEIGHTS.map(|(name, _)| Input::raw(name).rising());
        self.weights = PairwiseLogistic::default().fit(&inputs, examples, &Progress::default())?;
        Ok(())
    }

    fn merit(&self, examples: &[Example]) -> f64 {
        let judge = |example: &Example| self.weights.rank(&example.table).judge(&example.answers);
        examples.iter().map(|example| judge(example).reciprocal_rank()).sum()
    }
}

impl Method for Tuned {
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>> {
        Ok(Box::new(self.over(&Corpus::of(snapshot)?)?))
    }
}

struct RepRetriever {
    corpus: Corpus,
    tuned: Tuned,
    text: [Bm25Model; 2],
}

impl RepRetriever {
    /// The positions and scores of the `each` best by either text score before `end`.
    fn table(&self, query: &Query, end: usize, each: usize) -> Result<(Vec<usize>, Table)> {
        let scores = [self.text[0].scores(query)?, self.text[1].scores(query)?];
        let best = scores.iter().flat_map(|scores| top_k(&scores[..end], each));
        let matches = best.filter(|&(_, score)| score > 0.0).map(|(position, _)| position as usize);
        let mut candidates: Vec<usize> = matches.collect();
        candidates.sort_unstable();
        candidates.dedup();

        let heads = candidates.iter().map(|&position| self.corpus.head(position));
        let heads: Vec<Report> = heads.collect::<Result<_>>()?;
        let mut table = Table::new(heads.iter().map(|head| head.id.clone()).collect());
        for (name, scores) in TEXT_SCORES.into_iter().zip(&scores) {
            table.insert(name, candidates.iter().map(|&position| Some(scores[position])))?;
        }
        for name in ["product", "component", "type"] {
            let own = query.report.fields.get(name);
            let is_same = |head: &Report| own.is_some() && own == head.fields.get(name);
            table.insert(name, heads.iter().map(|head| Some(f32::from(is_same(head)))))?;
        }
        let versions = &self.tuned.versions;
        let age = |report: &Report| version(report).map(|v| versions.partition_point(|it| *it < v));
        for (name, rank) in [("priority", &priority as &dyn Fn(&Report) -> _), ("version", &age)] {
            let own = rank(&query.report);
            let nearness = |(a, b): (usize, usize)| 1.0 / (1.0 + a.abs_diff(b) as f32);
            table.insert(
                name,
                heads.iter().map(|it| Some(own.zip(rank(it)).map_or(0.0, nearness))),
            )?;
        }
        Ok((candidates, table))
    }

    fn trial(&self, position: usize) -> Result<Trial> {
        let (query, _) = self.corpus.replay(position)?;
        let mut answers = self.corpus.answers(position)?;
        let (candidates, table) = self.table(&query, position, TUNING_CANDIDATES)?;
        // Answers that the text did not find would teach that less alike is better.
        answers.retain(|answer| candidates.contains(answer));
        let answers = answers.iter().map(|&answer| self.corpus.snapshot.id(answer));
        let example = Example::new(table, &answers.collect::<Result<Vec<_>>>()?);
        Ok(Trial { query, candidates, example })
    }
}

impl Retriever for RepRetriever {
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
        let ranking = |each| -> Result<Ranking> {
            Ok(self.tuned.weights.rank(&self.table(query, self.corpus.len(), each)?.1))
        };
        let usual = ranking(CANDIDATES)?;
        if top <= usual.len().max(CANDIDATES) {
            return Ok(usual.top(top));
        }
        let (wider, known) = (ranking(top)?, HashSet::from_iter(usual.ids()));
        let hits = usual.iter().chain(wider.iter().filter(|hit| !known.contains(&*hit.id)));
        let (ids, mut scores): (Vec<_>, Vec<_>) = hits.map(|hit| (&hit.id, hit.score)).unzip();
        put_last(&mut scores, |place| place >= usual.len());
        Ok(ids.into_iter().zip(scores).take(top).map(|(id, score)| Hit::new(id, score)).collect())
    }
}

fn priority(report: &Report) -> Option<usize> {
    let priority = report.fields.get("priority")?;
    let place = |scale: &[&str; 5]| scale.iter().position(|it| it.eq_ignore_ascii_case(priority));
    PRIORITIES.iter().find_map(place)
}

fn version(report: &Report) -> Option<Vec<u64>> {
    let parts = report.fields.get("version")?.split(|c: char| !c.is_ascii_digit());
    Some(parts.filter_map(|part| part.parse().ok()).collect()).filter(|it: &Vec<_>| !it.is_empty())
}

/// Gives each term together with the next.
struct Bigrams(Arc<dyn Analyzer>);

impl Analyzer for Bigrams {
    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        let mut pair = String::new();
        self.0.analyze(text, &mut |term| {
            let first = pair.len();
            pair.push_str(term);
            if first > 0 {
                emit(&pair);
            }
            pair.drain(..first);
            pair.push(' ');
        });
    }
}

/// The corpus's reports, at the same positions, in an index of pairs of words.
fn bigrams(corpus: &Corpus) -> Result<Snapshot> {
    let index = match corpus.tracker.bigrams.get() {
        Some(index) => index,
        None => {
            let (view, analyzer) = (&corpus.view, corpus.snapshot.schema().analyzer().clone());
            let mut index = Index::new([Report::TITLE, Report::BODY], Bigrams(analyzer))?;
            let documents = Vec::from_iter(0..view.index().documents_added() as DocId);
            index.extend_with(&documents, |&document| {
                let titled =
                    Document::new(document.to_string()).field(Report::TITLE, view.title(document)?);
                Ok(Some(titled.field(Report::BODY, view.body(document)?)))
            })?;
            corpus.tracker.bigrams.get_or_init(|| index)
        }
    };
    let documents = (0..corpus.len()).map(|position| corpus.snapshot.document(position));
    index.snapshot_of(documents.collect::<Result<Vec<_>>>()?)
}
