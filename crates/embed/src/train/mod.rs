//! Skip-gram training.
//!
//! An epoch reads the corpus into shuffled [`pool`]s, and deals each pool into [`shard`]s. In a
//! round every [`worker`] of the [`team`] [`claims`] the rows of one shard's words from the
//! [`table`]s, draws its [`noise`], and slides the [`window`] over it: [`taps`] choose the contexts
//! of each step, and the [`kernel`] takes it. Rows that several workers need are trained as
//! [`copies`], which are [`merge`]d. The threads take each part of a round [`abreast`].

mod abreast;
mod claims;
mod copies;
mod kernel;
mod memory;
mod merge;
mod noise;
mod pool;
mod run;
mod shard;
mod table;
mod taps;
mod team;
mod window;
mod worker;

#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bugsift_core::{Analyzer, Progress};
use bugsift_text::Pipeline;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use xxhash_rust::xxh3::xxh3_64;

use self::run::{Run, useful_workers};
use self::table::Table;
use crate::corpus::{Corpus, Lines, Start, Word};
use crate::model::Parts;
use crate::{Error, Model, Result, Settings, Training};

type EpochCallback = dyn Fn(&Training) + Send + Sync;

/// Trains a [`Model`]. It can be used any number of times.
///
/// ```
/// use bugsift_embed::{Settings, Trainer, Whitespace};
///
/// let settings = Settings { dimension: 16, min_count: 1, epochs: Some(3), ..Settings::default() };
/// let trainer = Trainer::new(settings).analyzer(Whitespace);
/// let model = trainer.train(["heap is full", "disk is full"])?;
///
/// let grown = trainer.continue_from(&model).train(["stack is full"])?;
/// assert_eq!((model.len(), grown.len()), (4, 5));
/// # Ok::<(), bugsift_embed::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Trainer {
    settings: Settings,
    analyzer: Option<Arc<dyn Analyzer>>,
    earlier: Option<Model>,
    /// The run that `earlier` is a checkpoint of, when resuming.
    unfinished: Option<Training>,
    checkpoint: Option<PathBuf>,
    progress: Progress,
    on_epoch: Option<Arc<EpochCallback>>,
}

impl Trainer {
    /// A trainer with these settings, which are checked when training starts.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// A trainer that finishes the run that wrote `checkpoint`, with that run's settings.
    ///
    /// It must be given the same text, and returns what the run would have.
    pub fn resume(checkpoint: &Model) -> Result<Self> {
        let Some(training) = checkpoint.training() else {
            return Err(Error::parameter("checkpoint", "imported vectors have no run to resume"));
        };
        let trainer = Self::new(training.settings.clone()).continue_from(checkpoint);
        Ok(Self { unfinished: Some(training.clone()), ..trainer })
    }

    /// Turns text into terms. The default is [`Pipeline::default`], which stems; use
    /// [`Whitespace`](crate::Whitespace) for text that is already tokenized.
    #[must_use]
    pub fn analyzer(self, analyzer: impl Analyzer + 'static) -> Self {
        Self { analyzer: Some(Arc::new(analyzer)), ..self }
    }

    /// Starts from the words, vectors, dimension and analyzer of `model`, and adds the new words of
    /// the text. The vectors of words that the text lacks do not change.
    #[must_use]
    pub fn continue_from(self, model: &Model) -> Self {
        let settings = Settings { dimension: model.dimension(), ..self.settings };
        Self { settings, earlier: Some(model.clone()), unfinished: None, ..self }
    }

    /// Saves the model to `path` after each epoch but the last, for [`resume`](Self::resume).
    #[must_use]
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// Follows or cancels the work.
    #[must_use]
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Calls `callback` after each epoch, with the losses so far.
    #[must_use]
    pub fn on_epoch(self, callback: impl Fn(&Training) + Send + Sync + 'static) -> Self {
        Self { on_epoch: Some(Arc::new(callback)), ..self }
    }

    /// Trains on `texts`, which are read once. A window never spans two of them.
    pub fn train(&self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Model> {
        self.try_train(texts.into_iter().map(Ok::<_, Error>))
    }

    /// Trains on files of UTF-8 text, plain or gzipped, with a sentence on each line. The path `-`
    /// is standard input.
    pub fn train_files(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Model> {
        self.try_train(paths.into_iter().flat_map(|path| {
            let (lines, error) = match Lines::open(path.as_ref()) {
                Ok(lines) => (Some(lines), None),
                Err(error) => (None, Some(Err(error))),
            };
            lines.into_iter().flatten().chain(error)
        }))
    }

    /// Trains on `texts` whose reading can fail, and stops at the first error.
    pub fn try_train(
        &self,
        texts: impl IntoIterator<Item = Result<impl AsRef<str>, impl Into<Error>>>,
    ) -> Result<Model> {
        self.settings.validate()?;
        let analyzer = self.choose_analyzer()?;
        let start = match (&self.earlier, &self.unfinished) {
            (None, _) => Start::Fresh,
            (Some(model), None) => Start::Extend(model),
            (Some(model), Some(_)) => Start::Resume(model),
        };
        let texts = texts.into_iter().map(|text| text.map_err(Into::into));
        let corpus = Corpus::read(texts, &analyzer, &self.settings, start, &self.progress)?;
        self.fit(corpus, analyzer)
    }

    fn choose_analyzer(&self) -> Result<Arc<dyn Analyzer>> {
        let Some(model) = &self.earlier else {
            return Ok(self.analyzer.clone().unwrap_or_else(|| Arc::new(Pipeline::default())));
        };
        if let Some(given) = &self.analyzer {
            model.analyzer().settings().require(given)?;
        }
        Ok(Arc::clone(model.analyzer()))
    }

    fn fit(&self, corpus: Corpus, analyzer: Arc<dyn Analyzer>) -> Result<Model> {
        let training = self.plan(&corpus)?;
        let mut run = Run::new(corpus, training, self.earlier.as_ref())?;
        while !run.is_finished() {
            // Inside the pool, a round starts without waking a thread and putting this one to sleep.
            rayon::scope(|_| run.epoch(&self.progress))?;
            if let Some(path) = self.checkpoint.as_ref().filter(|_| !run.is_finished()) {
                let matrices = run.matrices.clone();
                assemble(&run.corpus.words, matrices, &run.training, &analyzer)?.save(path)?;
            }
            if let Some(callback) = &self.on_epoch {
                callback(&run.training);
            }
        }
        // The rest of the run is freed first.
        let Run { corpus, matrices, training, .. } = { run };
        assemble(&corpus.words, matrices, &training, &analyzer)
    }

    fn plan(&self, corpus: &Corpus) -> Result<Training> {
        match &self.unfinished {
            Some(training) if training.digest == corpus.digest => Ok(training.clone()),
            Some(_) => Err(Error::parameter("checkpoint", "it was trained on another text")),
            None => {
                let workers = self.settings.workers.unwrap_or_else(rayon::current_num_threads);
                Ok(Training {
                    settings: self.settings.clone(),
                    tokens: corpus.tokens,
                    words: corpus.words.len(),
                    workers: useful_workers(workers, corpus),
                    epochs: self.settings.epochs_for(corpus.tokens),
                    losses: Vec::new(),
                    digest: corpus.digest,
                })
            }
        }
    }
}

fn assemble(
    words: &[Word],
    [inputs, outputs]: [Table; 2],
    training: &Training,
    analyzer: &Arc<dyn Analyzer>,
) -> Result<Model> {
    let (inputs, outputs) = rayon::join(|| inputs.into_numbers(), || outputs.into_numbers());
    Model::new(Parts {
        terms: words.iter().map(|word| &word.term).collect(),
        spellings: words.iter().map(|word| &word.spelling).collect(),
        counts: words.iter().map(|word| word.count).collect(),
        dimension: training.settings.dimension,
        inputs,
        outputs: Some(outputs),
        analyzer: Arc::clone(analyzer),
        training: Some(training.clone()),
    })
}

/// A generator whose sequence is fixed by its specification, and so by `keys` alone.
fn generator(keys: &[u64]) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(xxh3_64(bytemuck::cast_slice(keys)))
}

impl fmt::Debug for Trainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trainer").field("settings", &self.settings).finish_non_exhaustive()
    }
}
