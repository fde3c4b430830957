//! The default method.
//!
//! Each of three stages looks more closely at fewer buckets. BM25F proposes hundreds (`pool`). A
//! weighted sum of signals that cost nanoseconds picks a few dozen (`glance`). Those are compared
//! with the query term by term (`compare`), and a second sum ranks them (`ranker`, `weights`).
//! Each then gets a probability, and is called likely or not (`verdict`).
//!
//! What is costly to learn about a tracker is learned now and then (`habits`), and serves for the
//! reports that come after. What follows from it for one report is worked out once (`profile`).

mod added;
mod asked;
mod bursts;
mod compare;
mod completion;
mod glance;
mod habits;
mod lessons;
mod lookup;
mod pool;
mod profile;
mod ranker;
mod reader;
mod rewording;
mod signals;
mod sums;
mod template;
mod titles;
mod topics;
mod verdict;
mod weights;

use std::path::PathBuf;
use std::sync::Arc;

use bugsift_core::stored::{Reader, Writer};
use bugsift_core::{Progress, Result, Retriever};
use bugsift_index::{Method, Parameters, Snapshot};
use serde::{Deserialize, Serialize};

pub use self::added::AddedSignal;
use self::habits::Habits;
pub use self::lessons::Lessons;
pub(crate) use self::pool::{Admits, Wanted};
pub(crate) use self::ranker::Ranker;
use self::rewording::Rewording;
pub use self::verdict::THRESHOLD;
pub use self::weights::Weights;
use crate::corpus::Corpus;

/// The settings of the method `default`, for an [`Experiment`](crate::Experiment).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learned {
    /// Whether the weights are adapted to the tracker and its earlier duplicates. Default true.
    pub adapt: bool,
    /// Whether duplicate links are read at all. Default true.
    pub links: bool,
    /// A file from [`Weights::save`] to start from. By default, the shipped weights.
    pub weights: Option<PathBuf>,
    /// Signals of your own, which are weighed with the built-in ones. Default none.
    #[serde(skip)]
    pub signals: Vec<AddedSignal>,
}

impl Default for Learned {
    fn default() -> Self {
        Self { adapt: true, links: true, weights: None, signals: Vec::new() }
    }
}

impl Learned {
    /// Whether it learns what a store's own model holds.
    pub(crate) fn is_default(&self) -> bool {
        self.adapt && self.links && self.weights.is_none() && self.signals.is_empty()
    }

    pub(crate) fn fit(&self, corpus: &Corpus, progress: &Progress) -> Result<Model> {
        let mut weights = self.weights.as_ref().map_or_else(Weights::shipped, Weights::open)?;
        for signal in &self.signals {
            weights =
                weights.with_signals(&(signal.make)(&corpus.snapshot)?.names(), signal.weight)?;
        }
        let corpus = corpus.with_links(self.links);
        let mut model = Model {
            habits: Arc::new(Habits::learn(&corpus, progress)?),
            rewording: Arc::new(Rewording::learn(&corpus)?),
            weights: Arc::new(weights),
            signals: self.signals.clone(),
            has_links: self.links,
        };
        if self.adapt {
            let ranker = Ranker::new(corpus, &model)?;
            model.weights = Arc::new(match Lessons::to_adapt(&ranker, progress)? {
                Some(lessons) => model.weights.adapt(&lessons, progress)?,
                None => model.weights.with_recency_times(bursts::burstiness(&ranker)?),
            });
        }
        Ok(model)
    }
}

impl Method for Learned {
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>> {
        self.fit(&Corpus::of(snapshot)?, &Progress::default())?.retriever(snapshot)
    }

    fn parameters(&self) -> Parameters {
        bugsift_retrieve::parameters_of(self)
    }

    fn prepare(&self, snapshot: &Snapshot) -> Result<Option<Box<dyn Method>>> {
        Ok(Some(Box::new(self.fit(&Corpus::of(snapshot)?, &Progress::default())?)))
    }
}

/// All that was learned from a tracker at one time. Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Model {
    habits: Arc<Habits>,
    rewording: Arc<Rewording>,
    weights: Arc<Weights>,
    signals: Vec<AddedSignal>,
    has_links: bool,
}

impl Model {
    pub(crate) fn write(&self, writer: &mut Writer) -> Result<()> {
        self.habits.write(writer)?;
        writer.value("rewording", &*self.rewording)?;
        writer.value("weights", &*self.weights)
    }

    /// `documents` is how many the store has numbered so far.
    pub(crate) fn read(reader: &Reader, documents: usize) -> Result<Self> {
        let (habits, weights) = (Habits::read(reader, documents)?, reader.value("weights")?);
        Ok(Self {
            habits: Arc::new(habits),
            rewording: reader.value("rewording")?,
            weights,
            signals: Vec::new(),
            has_links: true,
        })
    }
}

impl Method for Model {
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>> {
        Ok(Box::new(Ranker::new(Corpus::of(snapshot)?, self)?))
    }
}
