//! The default method: every signal, weighed by a learned model.

use std::fmt;
use std::sync::{Arc, LazyLock};

use bugsift_core::{Error, Explanation, Hit, Query, Ranking, Result, Retriever, Signal};
use bugsift_index::{Method, Parameters, Snapshot};
use bugsift_rank::learn::{Input, Model, Readings, Table, TermMatches, TermWeights, Transform};

use crate::checkpoints::fingerprint;
use crate::lexicon::Lexicon;
use crate::signals::{Inquiry, terms};
use crate::training::Memory;
use crate::{Family, Role, Scene};

/// How many files each leading score proposes.
const PROPOSALS: usize = 12;
/// How many of the first guess's files are candidates: of the product's code, and others.
const GUESSED: (usize, usize) = (50, 12);

const WEIGHTS: &str = include_str!("../weights.json");
const TERM_WEIGHTS: &str = include_str!("../terms.json");

static SHIPPED: LazyLock<Arc<Model>> = LazyLock::new(|| {
    Arc::new(Model::from_json(WEIGHTS).expect("the tests open the shipped weights"))
});
static SHIPPED_FOR_TERMS: LazyLock<TermWeights> = LazyLock::new(|| {
    serde_json::from_str(TERM_WEIGHTS).expect("the tests open the shipped weights")
});

/// The default method. Signals propose candidates and score them, and a learned model ranks those.
///
/// It ranks the snapshots of a [`Locator`](crate::Locator) or a [`Benchmark`](crate::Benchmark).
#[derive(Clone)]
pub struct Ranker {
    /// `None` stands for the shipped weights, which are parsed on first use.
    model: Option<Arc<Model>>,
    term_weights: Option<Arc<TermWeights>>,
    pub(crate) lexicon: Option<Lexicon>,
    is_taught: bool,
    families: Vec<Family>,
    signals: Vec<(Arc<dyn Signal>, f32)>,
    /// Present if it adapts to each query's past.
    pub(crate) memory: Option<Memory>,
}

impl Default for Ranker {
    /// Every built-in signal, with the shipped weights.
    fn default() -> Self {
        Self {
            model: None,
            term_weights: None,
            lexicon: None,
            is_taught: false,
            families: Family::ALL.into(),
            signals: Vec::new(),
            memory: None,
        }
    }
}

impl Ranker {
    /// Replaces the shipped weights.
    #[must_use]
    pub fn with_model(self, model: impl Into<Arc<Model>>) -> Self {
        Self { model: Some(model.into()), ..self }.afresh()
    }

    /// Replaces the shipped weights of [`Family::Terms`]. The model should have learned under them.
    #[must_use]
    pub fn with_term_weights(self, weights: TermWeights) -> Self {
        Self { term_weights: Some(Arc::new(weights)), ..self }.afresh()
    }

    /// Leaves out a family of built-in signals, whose scores then count as missing.
    ///
    /// [`Family::Terms`] looks words up in paths, functions and definitions for itself, but reads
    /// commits, fixes and edits only while their families are in.
    #[must_use]
    pub fn without(mut self, family: Family) -> Self {
        self.families.retain(|&own| own != family);
        self.afresh()
    }

    /// Adds a signal of your own, whose candidates are paths.
    ///
    /// The file that it favours most gains `weight` in log odds for each of its scores, and others
    /// in proportion; 1 is a useful hint, and 5 nearly decides. Training refines the weight.
    #[must_use]
    pub fn with_signal(mut self, signal: impl Signal + 'static, weight: f32) -> Self {
        self.signals.push((Arc::new(signal), weight));
        self.afresh()
    }

    /// Whether to train on each query's own past first, as an evaluation does by default.
    #[must_use]
    pub fn training_in_time_order(self, trains: bool) -> Self {
        Self { memory: trains.then(Memory::default), ..self }
    }

    /// Its weights, without those of added signals.
    pub fn model(&self) -> &Arc<Model> {
        self.model.as_ref().unwrap_or_else(|| &SHIPPED)
    }

    /// The candidates for `query` and all their scores: what models are fitted to.
    pub fn table(&self, scene: &Scene, query: &Query) -> Result<Table> {
        Ok(self.read(scene, query)?.table)
    }

    /// [`table`](Self::table), and how its candidates match the report's words: what the weights of
    /// [`Family::Terms`] are fitted to. Leave that family out, and add it with
    /// [`weigh_terms`](Self::weigh_terms) once they are.
    pub fn table_and_matches(&self, scene: &Scene, query: &Query) -> Result<(Table, TermMatches)> {
        let Assessment { inquiry, files, table, .. } = self.read(scene, query)?;
        let files: Vec<_> = files.into_iter().map(Some).collect();
        Ok((table, terms::matches(&inquiry, &files)?))
    }

    /// Adds the scores of [`Family::Terms`] to a table that lacks them.
    pub fn weigh_terms(&self, table: &mut Table, matches: &TermMatches) -> Result<()> {
        let columns = terms::columns(self.term_weights(), matches)?;
        let mut named = Family::Terms.score_names().into_iter().zip(columns);
        named.try_for_each(|(name, column)| table.insert(name, column))
    }

    /// What a learner should read of [`table`](Self::table).
    pub fn inputs(&self) -> Vec<Input> {
        let added = self.added_weights().map(|(input, _)| input);
        self.families.iter().flat_map(|family| family.inputs()).chain(added).collect()
    }

    /// It with what training learned, in which the added signals already have their weights.
    pub(crate) fn taught(&self, model: Arc<Model>, lexicon: Option<Lexicon>) -> Self {
        let signals = self.signals.iter().map(|(signal, _)| (Arc::clone(signal), 0.0)).collect();
        Self { model: Some(model), lexicon, signals, is_taught: true, memory: None, ..self.clone() }
    }

    pub(crate) fn term_weights(&self) -> &TermWeights {
        self.term_weights.as_deref().unwrap_or_else(|| &SHIPPED_FOR_TERMS)
    }

    /// Parses the shipped weights now, if it has no others.
    pub(crate) fn load_weights(&self) {
        _ = (self.model(), self.term_weights());
    }

    /// Identifies its weights.
    pub(crate) fn fingerprint(&self) -> Result<u64> {
        let model = self.model.as_deref().map(Model::to_json).transpose()?;
        let terms = self.term_weights.as_deref().map(serde_json::to_string).transpose();
        let terms = terms.map_err(Error::other)?;
        let terms = self.uses(Family::Terms).then(|| terms.as_deref().unwrap_or(TERM_WEIGHTS));
        Ok(fingerprint((model.as_deref().unwrap_or(WEIGHTS), terms)))
    }

    pub(crate) fn uses(&self, family: Family) -> bool {
        self.families.contains(&family)
    }

    /// Whether it uses `family`, and has had the training that this needs.
    pub(crate) fn reads(&self, family: Family) -> bool {
        self.uses(family) && (self.is_trained() || !family.needs_training())
    }

    /// Indexes all that it reads of `scene`.
    pub(crate) fn prepare(&self, scene: &Scene) -> Result<()> {
        scene.prepare()?;
        if self.reads(Family::Edits) {
            scene.edits()?;
        }
        self.lexicon_for(scene).map(drop)
    }

    pub(crate) fn is_trained(&self) -> bool {
        self.is_taught || self.memory.is_some()
    }

    fn lexicon_for(&self, scene: &Scene) -> Result<Option<Lexicon>> {
        match &self.memory {
            Some(memory) if self.uses(Family::Words) => Lexicon::settled(scene, &memory.lexicons),
            _ => Ok(self.lexicon.clone()),
        }
    }

    /// Its model with the weights of the added signals.
    pub(crate) fn base_model(&self) -> Arc<Model> {
        if self.signals.is_empty() {
            return Arc::clone(self.model());
        }
        Arc::new(Model::clone(self.model()).plus(&Model::weighted_sum(self.added_weights()), 1.0))
    }

    pub(crate) fn read<'a>(&'a self, scene: &Scene, query: &'a Query) -> Result<Assessment<'a>> {
        let inquiry = Inquiry::new(scene, query, self.clone(), self.lexicon_for(scene)?);
        inquiry.read_all(&self.families)?;
        let mut readings = Readings::new(self.signals.iter().map(|(signal, _)| &**signal), query)?;
        let revision = scene.revision();
        let mut files = inquiry.leaders(inquiry.suspicion()?, GUESSED.0, GUESSED.1);
        // With nothing in common, the files that change most would be guesses, not answers.
        if !files.is_empty() {
            for &family in &self.families {
                readings.push(family.score_names(), inquiry.evidence(family)?);
            }
        }
        files.extend(
            readings.pool(PROPOSALS)?.iter().filter_map(|path| revision.tree.position(path)),
        );
        files.sort_unstable();
        files.dedup();
        let mut table =
            readings.table(files.iter().map(|&file| revision.path(file).to_owned()).collect())?;
        table.set_reference(|path| Role::of(path) == Role::Code);
        Ok(Assessment { inquiry, readings, files, table })
    }

    fn added_weights(&self) -> impl Iterator<Item = (Input, f32)> {
        self.signals.iter().flat_map(|(signal, weight)| {
            signal.names().into_iter().map(|name| (Input::new(name, Transform::OverBest), *weight))
        })
    }

    /// What was learned with other settings no longer applies.
    fn afresh(self) -> Self {
        let trains = self.memory.is_some();
        self.training_in_time_order(trains)
    }
}

/// All that the signals found for one query.
pub(crate) struct Assessment<'a> {
    pub(crate) inquiry: Arc<Inquiry>,
    readings: Readings<'a>,
    /// The positions of the table's candidates, rising.
    files: Vec<usize>,
    pub(crate) table: Table,
}

impl Assessment<'_> {
    /// The candidates by their estimated chances, then other files by the first guess.
    pub(crate) fn ranking(&self, model: &Model, top: usize) -> Result<Ranking> {
        let scores = model.score(&self.table);
        let best = scores.iter().copied().fold(f32::MIN, f32::max);
        let odds: Vec<f32> = scores.iter().map(|score| (score - best).max(-60.0).exp()).collect();
        let (total, least) = (odds.iter().sum::<f32>(), odds.iter().copied().fold(1.0, f32::min));
        // Shares alone would be sure of the one file that has a stray word of an unrelated report.
        let total = total / self.inquiry.relevance()?;
        let mut hits: Vec<Hit> = self
            .table
            .candidates()
            .iter()
            .zip(odds)
            .map(|(path, odds)| Hit::new(path, odds / total))
            .collect();
        if top > hits.len() {
            let mut rest = self.inquiry.suspicion()?.to_vec();
            self.files.iter().for_each(|&file| rest[file] = 0.0);
            let rest = self.inquiry.scene.revision().files.ranking(&rest, top - hits.len())?;
            let scale = 0.5 * least / total / rest.first().map_or(1.0, |first| first.score);
            hits.extend(rest.into_iter().map(|hit| Hit::new(hit.id, hit.score * scale)));
        }
        Ok(Ranking::new(hits).top(top))
    }

    /// What speaks for `path`, in words, each with what it adds to the log odds.
    pub(crate) fn reasons(&self, model: &Model, path: &str) -> Result<Explanation> {
        let reasons = self.readings.describe(path, &model.contributions(&self.table, path))?;
        Ok(Explanation::new(
            reasons.contributions().iter().filter(|reason| reason.score > 0.0).cloned(),
        ))
    }
}

impl Method for Ranker {
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>> {
        let scene = Scene::of(snapshot)?;
        let learned = self.memory.as_ref().map(|memory| memory.model_for(self, &scene));
        let (ranker, model) = match learned.transpose()?.flatten() {
            Some(model) => (self.clone(), model),
            None => (self.clone().training_in_time_order(false), self.base_model()),
        };
        // Indexing belongs to this step, not to the time of a query.
        ranker.prepare(&scene)?;
        Ok(Box::new(Fitted { ranker, scene, model }))
    }

    fn parameters(&self) -> Parameters {
        let added = self.added_weights().map(|(input, _)| input.name);
        let signals: Vec<String> =
            self.families.iter().map(Family::to_string).chain(added).collect();
        Parameters::from_iter([
            ("signals".to_owned(), signals.into()),
            ("train".to_owned(), self.memory.is_some().into()),
        ])
    }
}

impl fmt::Debug for Ranker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Ranker").field(&self.parameters()).finish()
    }
}

struct Fitted {
    ranker: Ranker,
    scene: Scene,
    model: Arc<Model>,
}

impl Retriever for Fitted {
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
        let assessment = self.ranker.read(&self.scene, query)?;
        if let Some(memory) = &self.ranker.memory {
            memory.remember(&self.scene, query, &assessment.table);
        }
        assessment.ranking(&self.model, top)
    }

    fn explain(&self, query: &Query, id: &str) -> Result<Explanation> {
        self.ranker.read(&self.scene, query)?.reasons(&self.model, id)
    }
}
