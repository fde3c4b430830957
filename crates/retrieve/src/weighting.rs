//! The usual weightings of term and document frequencies.

use serde::{Deserialize, Serialize};

/// What a term that occurs `f` times counts for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tf {
    /// `f`.
    Raw,
    /// `1 + ln f`.
    Log,
    /// `√f`.
    Sqrt,
    /// 1.
    Binary,
}

impl Tf {
    /// The weight of `frequency`. One below 1, as an expanded query has, stays as it is.
    #[inline]
    pub fn weight(self, frequency: f32) -> f32 {
        match self {
            _ if frequency <= 1.0 => frequency,
            Self::Raw => frequency,
            Self::Log => 1.0 + frequency.ln(),
            Self::Sqrt => frequency.sqrt(),
            Self::Binary => 1.0,
        }
    }
}

/// What a term that is in `df` of `N` documents counts for. No variant is ever negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Idf {
    /// `ln(N/df)`.
    Log,
    /// `log₂(N/df)`, as in gensim and REP.
    Log2,
    /// `1 + ln((1 + N)/(1 + df))`, as in scikit-learn.
    Smooth,
    /// `ln(1 + (N − df + ½)/(df + ½))`, as in Lucene's BM25.
    Lucene,
    /// `ln((N − df + ½)/(df + ½))`, or 0 where that is negative.
    Robertson,
    /// `N/df`.
    Ratio,
    /// 1.
    None,
}

impl Idf {
    /// The weight of a term that `frequency` of `documents` hold; 0 if none does.
    pub fn weight(self, frequency: usize, documents: usize) -> f32 {
        let (df, n) = (frequency as f64, documents.max(frequency) as f64);
        let odds = (n - df + 0.5) / (df + 0.5);
        let weight = match self {
            _ if frequency == 0 => 0.0,
            Self::Log => (n / df).ln(),
            Self::Log2 => (n / df).log2(),
            Self::Smooth => 1.0 + ((1.0 + n) / (1.0 + df)).ln(),
            Self::Lucene => odds.ln_1p(),
            Self::Robertson => odds.ln().max(0.0),
            Self::Ratio => n / df,
            Self::None => 1.0,
        };
        weight as f32
    }
}

/// A function of whole numbers, worked out ahead for the small ones that nearly all counts are.
#[derive(Clone, Debug)]
pub(crate) struct Tabulated<F> {
    table: [f32; 64],
    function: F,
}

impl<F: Fn(u32) -> f32> Tabulated<F> {
    pub(crate) fn new(function: F) -> Self {
        Self { table: std::array::from_fn(|count| function(count as u32)), function }
    }

    #[inline]
    pub(crate) fn of(&self, count: u32) -> f32 {
        self.table.get(count as usize).copied().unwrap_or_else(|| (self.function)(count))
    }
}
