use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Turns text into terms.
///
/// The work has two steps so that indexes and trainers can remember the second for each distinct
/// token (see [`TokenMemo`](crate::TokenMemo)). An analyzer that needs context does everything in
/// the first.
pub trait Analyzer: Send + Sync {
    /// Emits the tokens of `text`, in order.
    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str));

    /// Emits the terms of one token: none, one or several. It must depend on the token alone.
    fn normalize(&self, token: &str, emit: &mut dyn FnMut(&str)) {
        emit(token);
    }

    /// Emits the readable words of one token, such as `directories` where
    /// [`normalize`](Self::normalize) gives `directori`. Analysing a word gives its term.
    fn spell(&self, token: &str, emit: &mut dyn FnMut(&str)) {
        self.normalize(token, emit);
    }

    /// What a stored model records about this analyzer.
    ///
    /// The default is the type's name. Override it if the type has options.
    fn settings(&self) -> AnalyzerSettings {
        AnalyzerSettings::Custom { fingerprint: std::any::type_name::<Self>().to_owned() }
    }

    /// Emits the terms of `text`, in order.
    fn analyze(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        self.tokenize(text, &mut |token| self.normalize(token, emit));
    }

    /// The terms of `text`.
    fn terms(&self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        self.analyze(text, &mut |term| terms.push(term.to_owned()));
        terms
    }

    /// The readable words of `text`: what to ask a [`WordSimilarity`](crate::WordSimilarity) about.
    fn words(&self, text: &str) -> Vec<String> {
        let mut words = Vec::new();
        self.tokenize(text, &mut |token| {
            self.spell(token, &mut |word| words.push(word.to_owned()))
        });
        words
    }
}

/// The record of an analyzer that is stored with everything built by it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AnalyzerSettings {
    /// The [`Whitespace`] analyzer.
    Whitespace,
    /// A pipeline of the stages in `bugsift-text`, which can rebuild it from this.
    Pipeline {
        /// The stages and their options, word lists included.
        json: String,
    },
    /// Someone's own analyzer, which has to be supplied again on opening.
    Custom {
        /// Equal for analyzers that give equal terms.
        fingerprint: String,
    },
}

impl AnalyzerSettings {
    /// Checks that `analyzer` is the one that these settings record.
    pub fn require(&self, analyzer: &dyn Analyzer) -> Result<()> {
        if *self == analyzer.settings() {
            return Ok(());
        }
        let stored = match self {
            Self::Whitespace => "the whitespace analyzer".to_owned(),
            Self::Pipeline { .. } => "another pipeline of built-in stages".to_owned(),
            Self::Custom { fingerprint } => format!("the custom analyzer `{fingerprint}`"),
        };
        Err(Error::parameter("analyzer", format!("the data was built with {stored}")))
    }
}

/// Splits at ASCII white space and changes nothing: for text that is already tokenized.
#[derive(Clone, Copy, Debug, Default)]
pub struct Whitespace;

impl Analyzer for Whitespace {
    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        text.split_ascii_whitespace().for_each(emit);
    }

    fn settings(&self) -> AnalyzerSettings {
        AnalyzerSettings::Whitespace
    }
}

impl<A: Analyzer + ?Sized> Analyzer for Arc<A> {
    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        (**self).tokenize(text, emit);
    }

    fn normalize(&self, token: &str, emit: &mut dyn FnMut(&str)) {
        (**self).normalize(token, emit);
    }

    fn spell(&self, token: &str, emit: &mut dyn FnMut(&str)) {
        (**self).spell(token, emit);
    }

    fn settings(&self) -> AnalyzerSettings {
        (**self).settings()
    }

    fn analyze(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        (**self).analyze(text, emit);
    }
}
