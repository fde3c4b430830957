use bugsift_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// How words are counted and compared. A database stores its settings, and updates follow them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// How many terms on each side of a word are its context: 1 to 100. Default 5.
    pub window: usize,
    /// Whether two words that meet several times in a document count once, which keeps a pasted
    /// log or listing from outweighing the rest. Default `true`.
    pub once_per_document: bool,
    /// Whether a document's tags are context for all its words. Default `true`.
    pub tags_as_context: bool,
    /// The fewest occurrences of a known word. Rarer ones are still counted, for updates. Default 5.
    pub min_count: u64,
    /// The most known words; the commonest stay. Time grows with its square. Default 100,000.
    pub max_words: usize,
    /// The power of the context counts in PMI: above 0 and at most 1 (no smoothing). Default 0.75.
    pub smoothing: f64,
    /// The PPMI of a pair seen `n` times is multiplied by `n / (n + discount)`. Default 3.
    pub discount: f64,
    /// The share of the tags, most used first, that count as popular: 0 to 1. Default 0.1.
    pub popular_share: f64,
    /// α, β and γ. The default, `None`, tunes them if there are tags.
    pub weights: Option<TagWeights>,
    /// Compares words in this many dimensions of a truncated SVD: 1 to 1,000. Default `None`.
    pub svd_rank: Option<usize>,
    /// How many neighbours of each word are found in advance and stored: at most 10,000. Longer
    /// lists are computed on demand. Default 100.
    pub neighbours: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            window: 5,
            once_per_document: true,
            tags_as_context: true,
            min_count: 5,
            max_words: 100_000,
            smoothing: 0.75,
            discount: 3.0,
            popular_share: 0.1,
            weights: None,
            svd_rank: None,
            neighbours: 100,
        }
    }
}

impl Settings {
    /// SEWordSim's own formula: every meeting counts, and PPMI is neither smoothed nor discounted.
    pub fn sewordsim() -> Self {
        Self {
            once_per_document: false,
            tags_as_context: false,
            smoothing: 1.0,
            discount: 0.0,
            ..Self::default()
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let require = |holds: bool, name: &str, reason: &str| {
            if holds { Ok(()) } else { Err(Error::parameter(name, reason)) }
        };
        require((1..=100).contains(&self.window), "window", "it must be from 1 to 100")?;
        require(self.max_words > 0, "max_words", "it must be at least 1")?;
        let is_power = self.smoothing > 0.0 && self.smoothing <= 1.0;
        require(is_power, "smoothing", "it must be above 0 and at most 1")?;
        require((0.0..=1e3).contains(&self.discount), "discount", "it must be from 0 to 1000")?;
        let is_share = (0.0..=1.0).contains(&self.popular_share);
        require(is_share, "popular_share", "it must be from 0 to 1")?;
        require(self.neighbours <= 10_000, "neighbours", "it must be at most 10000")?;
        if let Some(weights) = self.weights {
            let weights = weights.to_array();
            let in_range = weights.iter().all(|weight| (0.0..=1e6).contains(weight));
            let reason = "each must be from 0 to 1000000, and one must be above 0";
            require(in_range && weights != [0.0; 3], "weights", reason)?;
        }
        let is_rank = self.svd_rank.is_none_or(|rank| (1..=1000).contains(&rank));
        require(is_rank, "svd_rank", "it must be from 1 to 1000")
    }
}

/// What the PPMI of a context word is multiplied by. Only the ratios matter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TagWeights {
    /// For a popular tag.
    pub alpha: f64,
    /// For any other tag.
    pub beta: f64,
    /// For a word that is not a tag.
    pub gamma: f64,
}

impl TagWeights {
    /// Plain PPMI.
    pub const EQUAL: Self = Self { alpha: 1.0, beta: 1.0, gamma: 1.0 };

    pub(crate) fn to_array(self) -> [f64; 3] {
        [self.alpha, self.beta, self.gamma]
    }
}
