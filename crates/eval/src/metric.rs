use std::fmt;
use std::str::FromStr;

use bugsift_core::{Error, Judged};

/// A measure of one ranking. A system's figure is its mean over the queries.
///
/// It is written and parsed as `top10`, `precision10`, `recall10`, `ndcg10`, `mrr` or `map`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// Whether an answer is among the first k.
    Top(usize),
    /// The share of the first k places that hold an answer.
    Precision(usize),
    /// The share of the answers that are among the first k.
    Recall(usize),
    /// Normalised discounted cumulative gain of the first k.
    Ndcg(usize),
    /// Reciprocal rank of the first answer.
    Mrr,
    /// Average precision.
    Map,
}

impl Metric {
    /// What an experiment reports unless told otherwise.
    pub const USUAL: [Self; 7] = [
        Self::Top(1),
        Self::Top(3),
        Self::Top(5),
        Self::Top(10),
        Self::Top(20),
        Self::Mrr,
        Self::Map,
    ];

    /// Its value for one query.
    pub fn of(self, judged: &Judged) -> f64 {
        match self {
            Self::Top(k) => f64::from(u8::from(judged.is_hit_at(k))),
            Self::Precision(k) => judged.precision_at(k),
            Self::Recall(k) => judged.recall_at(k),
            Self::Ndcg(k) => judged.ndcg_at(k),
            Self::Mrr => judged.reciprocal_rank(),
            Self::Map => judged.average_precision(),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Top(k) => write!(f, "top{k}"),
            Self::Precision(k) => write!(f, "precision{k}"),
            Self::Recall(k) => write!(f, "recall{k}"),
            Self::Ndcg(k) => write!(f, "ndcg{k}"),
            Self::Mrr => f.write_str("mrr"),
            Self::Map => f.write_str("map"),
        }
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let depth = &text[name.len()..];
        match (name.trim_end_matches(['@', '-']).to_lowercase().as_str(), depth.parse()) {
            ("top", Ok(k @ 1..)) => Ok(Self::Top(k)),
            ("precision", Ok(k @ 1..)) => Ok(Self::Precision(k)),
            ("recall", Ok(k @ 1..)) => Ok(Self::Recall(k)),
            ("ndcg", Ok(k @ 1..)) => Ok(Self::Ndcg(k)),
            ("mrr", _) if depth.is_empty() => Ok(Self::Mrr),
            ("map", _) if depth.is_empty() => Ok(Self::Map),
            _ => Err(Error::parameter(
                "metric",
                format!("`{text}` is none of topK, precisionK, recallK, ndcgK, mrr and map"),
            )),
        }
    }
}
