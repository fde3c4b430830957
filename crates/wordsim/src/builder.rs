use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use bugsift_core::{Analyzer, Error, Progress, Report, Result, TokenMemo};
use bugsift_math::SparseRows;
use bugsift_text::markup::{self, Markup};
use rayon::ThreadPoolBuilder;

use crate::analysis::{Spellings, default_analyzer};
use crate::counts::Counts;
use crate::source::InMemory;
use crate::weighting::{Weighting, reduce};
use crate::words::{Kind, Words};
use crate::{Fitness, Model, Settings, TagWeights, Training, nearest, tuning};

/// Counts documents as they come, and makes a [`Model`] of those so far.
///
/// It keeps counts, not text, and works on as many threads as rayon's current pool has. No result
/// depends on their number.
pub struct Builder {
    pub(crate) settings: Settings,
    pub(crate) analyzer: Arc<dyn Analyzer>,
    pub(crate) counts: Counts,
    pub(crate) progress: Progress,
    memo: TokenMemo,
    /// The database that the counts were read from.
    #[cfg(feature = "sqlite")]
    pub(crate) origin: Option<crate::sqlite::Origin>,
}

impl Builder {
    /// A builder that splits identifiers, drops stop words and numbers, and stems as Porter does.
    pub fn new(settings: Settings) -> Result<Self> {
        Self::with_analyzer(settings, default_analyzer())
    }

    /// A builder that makes terms with `analyzer`.
    pub fn with_analyzer(settings: Settings, analyzer: Arc<dyn Analyzer>) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            settings,
            analyzer,
            counts: Counts::new(),
            progress: Progress::default(),
            memo: TokenMemo::default(),
            #[cfg(feature = "sqlite")]
            origin: None,
        })
    }

    /// Follows or cancels the work.
    #[must_use]
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// The documents counted so far.
    pub fn documents(&self) -> u64 {
        self.counts.documents
    }

    /// Counts a report or post: its title, body, comments and tags.
    ///
    /// Code is told from prose in HTML, Markdown and Jira markup, and loses its language keywords.
    /// A report with the id, title and body of an earlier one is skipped, so exports may overlap.
    pub fn add_report(&mut self, report: &Report) -> Result<()> {
        if !report.id.is_empty() && !self.counts.reports.insert(fingerprint(report)) {
            return Ok(());
        }
        let number = |tag: &String| self.counts.number_tag(&*self.analyzer, tag);
        let tags: Vec<_> = report.tags.iter().filter_map(number).collect();
        let mut words = Vec::new();
        self.read(&report.title, false, &mut words);
        for text in [&report.body].into_iter().chain(report.comments.iter().map(|c| &c.body)) {
            Markup::detect(text).separate(text, &mut |kind, piece| {
                self.read(piece, kind == markup::Kind::Code, &mut words);
            });
        }
        self.add(&tags, &words)
    }

    /// Counts each of `reports`.
    pub fn add_reports(&mut self, reports: impl IntoIterator<Item: Borrow<Report>>) -> Result<()> {
        reports.into_iter().try_for_each(|report| self.add_report(report.borrow()))
    }

    /// Counts plain prose. Each line that is not blank is a document.
    pub fn add_text(&mut self, text: &str) -> Result<()> {
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let mut words = Vec::new();
            self.read(line, false, &mut words);
            self.add(&[], &words)?;
        }
        Ok(())
    }

    /// Searches greedily for the α, β and γ that `fitness` scores highest, and fixes them in the
    /// settings, for this model and for later updates.
    pub fn tune(&mut self, fitness: &dyn Fitness) -> Result<TagWeights> {
        let words = self.select_words()?;
        let weights = self.search(&words, fitness)?;
        self.settings.weights = Some(weights);
        Ok(weights)
    }

    /// The model of the documents so far, in memory. Without documents it knows no word.
    pub fn fit(&mut self) -> Result<Model> {
        let words = self.select_words()?;
        let weights = match self.settings.weights {
            Some(weights) => weights,
            None => self.search(&words, &tuning::TagAgreement::new(&self.counts, &words))?,
        };
        let mut vectors = self.vectors(&words, weights, &self.progress)?;
        if let Some(rank) = self.settings.svd_rank {
            vectors = reduce(&vectors, rank, &self.progress)?;
        }
        self.model(words, weights, vectors, self.settings.neighbours, &self.progress)
    }

    fn read(&mut self, text: &str, is_code: bool, words: &mut Vec<u32>) {
        let analyzer = &*self.analyzer;
        let spellings = Spellings { analyzer, skips_keywords: is_code };
        let number = |word: &str| self.counts.number_word(analyzer, word);
        self.memo.encode(&spellings, text, number, |word| words.push(word));
    }

    fn add(&mut self, tags: &[u32], words: &[u32]) -> Result<()> {
        self.counts.add(tags, words, &self.settings);
        if self.counts.is_batch_full() {
            // The current pool's threads may all be waiting to hand over the next document.
            let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
            let settle = || self.counts.settle(&self.settings, &self.progress);
            pool.build().map_err(Error::other)?.install(settle)?;
        }
        if self.counts.documents.is_multiple_of(256) {
            self.progress.report("reading documents", self.counts.documents, None)?;
        }
        Ok(())
    }

    fn select_words(&mut self) -> Result<Arc<Words>> {
        self.counts.settle(&self.settings, &self.progress)?;
        Ok(Arc::new(Words::select(&self.counts, &self.settings)))
    }

    fn search(&self, words: &Arc<Words>, fitness: &dyn Fitness) -> Result<TagWeights> {
        if words.facts.iter().all(|word| word.kind == Kind::Plain) {
            return Ok(TagWeights::EQUAL);
        }
        let silent = Progress::default();
        tuning::search(&self.progress, |weights| {
            let vectors = self.vectors(words, weights, &silent)?;
            fitness.score(&self.model(Arc::clone(words), weights, vectors, 0, &silent)?)
        })
    }

    fn vectors(
        &self,
        words: &Words,
        weights: TagWeights,
        progress: &Progress,
    ) -> Result<SparseRows> {
        let weighting = Weighting::new(words, &self.settings, weights);
        weighting.vectors(words, &self.counts.meetings, progress)
    }

    fn model(
        &self,
        words: Arc<Words>,
        weights: TagWeights,
        vectors: SparseRows,
        top: usize,
        progress: &Progress,
    ) -> Result<Model> {
        let neighbours = nearest::of_all(&vectors, top, progress)?;
        let training = Training {
            documents: self.counts.documents,
            tags: self.counts.tags().count(),
            weights,
            settings: Settings { neighbours: top, ..self.settings.clone() },
        };
        Ok(Model {
            analyzer: Arc::clone(&self.analyzer),
            words,
            source: Box::new(InMemory { neighbours, vectors: Some(vectors) }),
            training: Some(training),
        })
    }
}

fn fingerprint(report: &Report) -> u64 {
    let fields = [&report.id, &report.title, &report.body];
    fields
        .iter()
        .fold(0, |seed, field| xxhash_rust::xxh3::xxh3_64_with_seed(field.as_bytes(), seed))
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("settings", &self.settings)
            .field("documents", &self.counts.documents)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_may_come_from_the_threads_of_the_pool() {
        let report = |number| Report::new("", format!("word{number} common term"), "");
        let mut builder = Builder::new(Settings::default()).unwrap();
        builder.add_reports(bugsift_testkit::holding_the_pool((0..3000).map(report))).unwrap();
        assert!(builder.counts.meetings.entry_count() > 0, "no batch was full");
    }
}
