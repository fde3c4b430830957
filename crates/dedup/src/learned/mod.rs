//! The default method.
//!
//! BM25F proposes candidates (`pool`), each is compared with the query (`compare`), and a weighted
//! sum of the signals ranks their buckets (`ranker`, `weights`). What is costly to learn about a
//! tracker is learned now and then (`habits`), and serves for the reports that come after.

mod asked;
mod compare;
mod habits;
mod lessons;
mod pool;
mod ranker;
mod signals;
mod template;
mod topics;
mod weights;

use std::path::PathBuf;
use std::sync::Arc;

use bugsift_core::stored::{Reader, Writer};
use bugsift_core::{Progress, Result, Retriever};
use bugsift_index::{Method, Parameters, Snapshot};
use serde::{Deserialize, Serialize};

use self::habits::Habits;
pub use self::lessons::Lessons;
pub(crate) use self::pool::{Admits, Wanted};
pub(crate) use self::ranker::Ranker;
pub use self::weights::{THRESHOLD, Weights};
use crate::corpus::Corpus;

/// The settings of the method `default`, for an [`Experiment`](crate::Experiment).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learned {
    /// Whether the weights are adapted to the earlier duplicates. Default true.
    pub adapt: bool,
    /// Whether duplicate links are read at all. Default true.
    pub links: bool,
    /// A file from [`Weights::save`] to start from. By default, the shipped weights.
    pub weights: Option<PathBuf>,
}

impl Default for Learned {
    fn default() -> Self {
        Self { adapt: true, links: true, weights: None }
    }
}

impl Learned {
    pub(crate) fn fit(&self, corpus: &Corpus, progress: &Progress) -> Result<Model> {
        let weights = self.weights.as_ref().map_or_else(Weights::shipped, Weights::open)?;
        let corpus = corpus.with_links(self.links);
        let habits = Arc::new(Habits::learn(&corpus, progress)?);
        let mut model = Model { habits, weights: Arc::new(weights), has_links: self.links };
        if self.adapt
            && let Some(lessons) = Lessons::to_adapt(&Ranker::new(corpus, &model)?, progress)?
        {
            model.weights = Arc::new(model.weights.adapt(&lessons, progress)?);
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
    weights: Arc<Weights>,
    has_links: bool,
}

impl Model {
    pub(crate) fn write(&self, writer: &mut Writer) -> Result<()> {
        self.habits.write(writer)?;
        writer.value("weights", &*self.weights)
    }

    pub(crate) fn read(reader: &Reader) -> Result<Self> {
        let (habits, weights) = (Habits::read(reader)?, reader.value("weights")?);
        Ok(Self { habits: Arc::new(habits), weights, has_links: true })
    }
}

impl Method for Model {
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>> {
        Ok(Box::new(Ranker::new(Corpus::of(snapshot)?, self)?))
    }
}
