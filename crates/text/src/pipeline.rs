//! An analyzer made of swappable stages.

use std::fmt;
use std::sync::Arc;

use bugsift_core::{Analyzer, AnalyzerSettings, Error, Result, Whitespace};

use crate::cache::Cache;
use crate::stage::Stage;
use crate::{
    Compounds, Filter, Identifiers, Lemmatizer, Lowercase, Ngrams, SoftwareTokenizer, Stemmer,
    StopWords, Synonyms, Tokenizer,
};

/// An [`Analyzer`] made of a [`Tokenizer`] and [`Filter`] stages.
///
/// It remembers the terms of the tokens that it has seen, so make one and keep it. Clones share
/// that memory.
///
/// ```
/// use bugsift_text::{Analyzer, Filter, Lowercase, Pipeline};
///
/// struct American;
///
/// impl Filter for American {
///     fn apply(&self, word: &str, emit: &mut dyn FnMut(&str)) {
///         emit(&word.replace("colour", "color"));
///     }
/// }
///
/// let pipeline = Pipeline::builder().filter(Lowercase).filter(American).build();
/// assert_eq!(pipeline.terms("Wrong Colours"), ["wrong", "colors"]);
/// ```
#[derive(Clone)]
pub struct Pipeline {
    stages: PipelineBuilder,
    readable_filters: usize,
    cache: Arc<Cache>,
}

/// The stages of a [`Pipeline`] in the making.
#[derive(Clone)]
pub struct PipelineBuilder {
    tokenizer: Arc<dyn Tokenizer>,
    filters: Vec<Arc<dyn Filter>>,
}

impl Default for Pipeline {
    /// [`PipelineBuilder::words`], then [`Stemmer::software`].
    fn default() -> Self {
        PipelineBuilder::words().filter(Stemmer::software()).build()
    }
}

impl Pipeline {
    /// A builder with the [`SoftwareTokenizer`] and no filters.
    pub fn builder() -> PipelineBuilder {
        PipelineBuilder { tokenizer: Arc::new(SoftwareTokenizer), filters: Vec::new() }
    }

    /// The default with lemmas in place of stems, so that its terms are words.
    pub fn lemmas() -> Self {
        PipelineBuilder::words().filter(Lemmatizer::default()).build()
    }

    /// The default without the [keywords](StopWords::keywords) of programming languages.
    pub fn code() -> Self {
        PipelineBuilder::words().filter(StopWords::keywords()).filter(Stemmer::software()).build()
    }

    /// The default, with each word first replaced by its preferred synonym.
    pub fn with_synonyms(synonyms: Synonyms) -> Self {
        PipelineBuilder::words().filter(synonyms).filter(Stemmer::software()).build()
    }

    /// Character 3- and 4-grams of each lower-case token, for short text such as titles.
    pub fn ngrams() -> Self {
        Self::builder().filter(Lowercase).filter(Ngrams::default()).build()
    }

    fn from_json(json: &str) -> Result<Self> {
        let unknown = |reason: &dyn fmt::Display| {
            Error::parameter("analyzer", format!("cannot rebuild the stored pipeline: {reason}"))
        };
        let stages: Vec<Stage> = serde_json::from_str(json).map_err(|error| unknown(&error))?;
        let mut stages = stages.into_iter();
        let tokenizer = stages.next().and_then(Stage::into_tokenizer);
        let filters = stages.map(Stage::into_filter).collect();
        let (Some(tokenizer), Some(filters)) = (tokenizer, filters) else {
            return Err(unknown(&"it is not a tokenizer followed by filters"));
        };
        Ok(PipelineBuilder { tokenizer, filters }.build())
    }
}

impl PipelineBuilder {
    /// The stages that the ready-made pipelines share: [`SoftwareTokenizer`], [`Identifiers`] whole
    /// and split with the default [`Compounds`], [`Lowercase`] and the default [`StopWords`].
    pub fn words() -> Self {
        Pipeline::builder()
            .filter(Identifiers::default().compounds(Compounds::default()))
            .filter(Lowercase)
            .filter(StopWords::default())
    }

    /// Replaces the tokenizer.
    pub fn tokenizer(mut self, tokenizer: impl Tokenizer + 'static) -> Self {
        self.tokenizer = Arc::new(tokenizer);
        self
    }

    /// Appends a filter.
    pub fn filter(mut self, filter: impl Filter + 'static) -> Self {
        self.filters.push(Arc::new(filter));
        self
    }

    /// The pipeline of these stages.
    pub fn build(self) -> Pipeline {
        let readable_filters = self.filters.iter().take_while(|stage| stage.is_readable()).count();
        Pipeline { stages: self, readable_filters, cache: Arc::default() }
    }

    fn record(&self) -> Vec<Stage> {
        let filters = self.filters.iter().map(|filter| filter.stage_settings().0);
        std::iter::once(self.tokenizer.stage_settings().0).chain(filters).collect()
    }
}

impl Analyzer for Pipeline {
    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        self.stages.tokenizer.split(text, emit);
    }

    fn normalize(&self, token: &str, emit: &mut dyn FnMut(&str)) {
        apply_all(&self.stages.filters, token, emit);
    }

    fn spell(&self, token: &str, emit: &mut dyn FnMut(&str)) {
        apply_all(&self.stages.filters[..self.readable_filters], token, emit);
    }

    fn analyze(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        self.cache.analyze(self, text, emit);
    }

    fn settings(&self) -> AnalyzerSettings {
        let stages = self.stages.record();
        let json = serde_json::to_string(&stages).expect("stages hold only strings and numbers");
        let custom = stages.iter().filter_map(|stage| match stage {
            Stage::Custom(fingerprint) => Some(fingerprint.as_str()),
            _ => None,
        });
        let custom: Vec<_> = custom.collect();
        if custom.is_empty() {
            return AnalyzerSettings::Pipeline { json };
        }
        let digest = xxhash_rust::xxh3::xxh3_64(json.as_bytes());
        let fingerprint = format!("pipeline {digest:016x} with {}", custom.join(", "));
        AnalyzerSettings::Custom { fingerprint }
    }
}

fn apply_all(filters: &[Arc<dyn Filter>], word: &str, emit: &mut dyn FnMut(&str)) {
    match filters {
        [] => emit(word),
        [last] => last.apply(word, emit),
        [first, rest @ ..] => first.apply(word, &mut |word| apply_all(rest, word, emit)),
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Pipeline").field(&self.stages).finish()
    }
}

impl fmt::Debug for PipelineBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.record()).finish()
    }
}

/// The analyzer for stored data that records `settings`: the `given` one, or else one rebuilt from them.
///
/// # Errors
/// If the given one has other settings. Without one, if the data was built with someone's own
/// analyzer or stage, or with a stage that this version lacks.
pub fn restore(
    settings: &AnalyzerSettings,
    given: Option<Arc<dyn Analyzer>>,
) -> Result<Arc<dyn Analyzer>> {
    if let Some(analyzer) = given {
        return settings.require(&*analyzer).map(|()| analyzer);
    }
    match settings {
        AnalyzerSettings::Whitespace => Ok(Arc::new(Whitespace)),
        AnalyzerSettings::Pipeline { json } => Ok(Arc::new(Pipeline::from_json(json)?)),
        AnalyzerSettings::Custom { fingerprint } => Err(Error::parameter(
            "analyzer",
            format!(
                "the data was built with the custom analyzer `{fingerprint}`, \
                 which has to be supplied on opening"
            ),
        )),
    }
}
