//! Latent Dirichlet allocation.

mod sampler;

use bugsift_core::{Contribution, Error, Explanation, Neighbour, Progress, Query, Result};
use bugsift_index::Snapshot;
use bugsift_math::{TopK, add_scaled, dot, normalize};
use serde::{Deserialize, Serialize};

use self::sampler::Sampler;
use crate::Scorer;
use crate::latent::{Corpus, Folded, Space, method_by_folding};
use crate::scorer::retrieve_by_scores;
use crate::settings::require;

/// The steps that infer one text's mixture of topics.
const INFERENCE_STEPS: usize = 16;
/// An explanation names this many topics, each by this many words.
const NAMED_TOPICS: usize = 5;
const NAMING_WORDS: usize = 4;

/// The settings of latent Dirichlet allocation.
///
/// Topics are learned by seeded Gibbs sampling. A text's mixture of them is then inferred without
/// any randomness, and a document scores the Bhattacharyya coefficient `Σ √(p·q)` of its mixture
/// and the query's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lda {
    /// The number of topics, from 1 to 2,000. Default 100.
    pub topics: usize,
    /// The prior count of each topic in a document. Default 0.1.
    pub alpha: f32,
    /// The prior count of each term in a topic. Default 0.01.
    pub beta: f32,
    /// The most terms; those in the most documents stay. Default 50,000.
    pub max_terms: usize,
    /// The sampler's passes over the corpus, from 1 to 100,000. Default 100.
    pub iterations: usize,
    /// Default 0.
    pub seed: u64,
}

impl Default for Lda {
    fn default() -> Self {
        Self { topics: 100, alpha: 0.1, beta: 0.01, max_terms: 50_000, iterations: 100, seed: 0 }
    }
}

impl Lda {
    /// Checks that every setting is in its range.
    pub fn check(&self) -> Result<()> {
        require("topics", self.topics, 1..=2000)?;
        require("alpha", self.alpha, 1e-6..=1e3)?;
        require("beta", self.beta, 1e-6..=1e3)?;
        require("max_terms", self.max_terms, 1..=usize::MAX)?;
        require("iterations", self.iterations, 1..=100_000)
    }

    /// Learns the topics of `snapshot`.
    pub fn fit(&self, snapshot: &Snapshot) -> Result<LdaModel> {
        self.fit_with(snapshot, &Progress::default())
    }

    /// [`fit`](Self::fit), with a callback that follows it and can cancel it.
    pub fn fit_with(&self, snapshot: &Snapshot, progress: &Progress) -> Result<LdaModel> {
        self.check()?;
        let fields = 0..snapshot.schema().fields().len();
        if fields.map(|field| snapshot.total_length(field)).sum::<u64>() > i32::MAX as u64 {
            return Err(Error::input("LDA takes at most 2,147,483,647 tokens"));
        }
        let corpus = Corpus::new(snapshot, self.max_terms)?;
        let mut sampler = Sampler::new(&corpus.counts()?, self);
        for done in 0..self.iterations as u64 {
            progress.report("sampling topics", done, Some(self.iterations as u64))?;
            sampler.sweep();
        }
        let topics = Topics {
            count: self.topics,
            alpha: self.alpha,
            probabilities: sampler.term_probabilities(),
            log_likelihood: sampler.log_likelihood_per_token(),
        };
        Folded::new(topics, corpus).map(LdaModel)
    }
}

method_by_folding!(Lda);

struct Topics {
    count: usize,
    alpha: f32,
    /// `P(term | topic)`, with a row of topics for each term.
    probabilities: Vec<f32>,
    log_likelihood: f64,
}

impl Space for Topics {
    /// The square roots of the text's mixture, found by expectation-maximisation.
    fn embed(&self, terms: &[(u32, f32)]) -> Vec<f32> {
        let (mut tokens, mut smoothed) = (vec![0.0; self.count], vec![0.0; self.count]);
        for _ in 0..INFERENCE_STEPS {
            smoothed.iter_mut().zip(&tokens).for_each(|(sum, tokens)| *sum = tokens + self.alpha);
            tokens.fill(0.0);
            for &(column, frequency) in terms {
                let by_topic = &self.probabilities[column as usize * self.count..][..self.count];
                add_scaled(&mut tokens, frequency / dot(by_topic, &smoothed), by_topic);
            }
            tokens.iter_mut().zip(&smoothed).for_each(|(tokens, sum)| *tokens *= sum);
        }
        tokens.iter_mut().for_each(|tokens| *tokens = tokens.sqrt());
        normalize(&mut tokens);
        tokens
    }
}

/// [`Lda`] fitted to a snapshot.
#[derive(Debug)]
pub struct LdaModel(Folded<Topics>);

impl LdaModel {
    /// A model of the documents of `snapshot` under this one's topics.
    pub fn fold_in(&self, snapshot: &Snapshot) -> Result<Self> {
        self.0.fold_in(snapshot).map(Self)
    }

    /// The `top` likeliest words of each topic, with their probabilities.
    pub fn topics(&self, top: usize) -> Result<Vec<Vec<Neighbour>>> {
        (0..self.0.learned.space.count).map(|topic| self.words_of(topic, top)).collect()
    }

    /// The share of each topic in `query`; zeros if it has no known term.
    pub fn infer(&self, query: &Query) -> Result<Vec<f32>> {
        Ok(squares(&self.0.query_vector(query)?))
    }

    /// The share of each topic in the document at `position`; zeros if it has no known term.
    pub fn mixture(&self, position: usize) -> Result<Vec<f32>> {
        self.0.vector(position).map(squares)
    }

    /// `ln P(terms, topics)` of the sampler's last state, divided by the number of tokens.
    pub fn log_likelihood(&self) -> f64 {
        self.0.learned.space.log_likelihood
    }

    fn words_of(&self, topic: usize, top: usize) -> Result<Vec<Neighbour>> {
        let Topics { count, probabilities, .. } = &self.0.learned.space;
        let mut best = TopK::new(top.min(probabilities.len() / count));
        for (column, by_topic) in (0..).zip(probabilities.chunks(*count)) {
            best.push(column, by_topic[topic]);
        }
        let spell = |(column, probability)| Ok(Neighbour::new(self.0.word(column)?, probability));
        best.into_sorted().into_iter().map(spell).collect()
    }
}

fn squares(roots: &[f32]) -> Vec<f32> {
    roots.iter().map(|root| root * root).collect()
}

impl Scorer for LdaModel {
    fn snapshot(&self) -> &Snapshot {
        self.0.snapshot()
    }

    fn scores(&self, query: &Query) -> Result<Vec<f32>> {
        self.0.scores(query)
    }

    fn explain_at(&self, query: &Query, position: usize) -> Result<Explanation> {
        let query = self.0.query_vector(query)?;
        let shared = query.iter().zip(self.0.vector(position)?).map(|(a, b)| a * b);
        let mut parts: Vec<(usize, f32)> = shared.enumerate().collect();
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (named, rest) = parts.split_at(NAMED_TOPICS.min(parts.len()));
        let mut contributions =
            vec![Contribution::new("other topics", rest.iter().map(|(_, part)| part).sum())];
        for &(topic, part) in named {
            let words = self.words_of(topic, NAMING_WORDS)?;
            let words: Vec<_> = words.into_iter().map(|neighbour| neighbour.word).collect();
            contributions
                .push(Contribution::new(format!("topic {topic} ({})", words.join(", ")), part));
        }
        Ok(Explanation::new(contributions))
    }
}

retrieve_by_scores!(LdaModel);
