use std::sync::Arc;

use serde::Serialize;

use crate::{Query, Ranking, Result};

/// Ranks documents for a query.
pub trait Retriever: Send + Sync {
    /// The best `top` documents. Those with no evidence at all are left out.
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking>;

    /// Why the document `id` scores as it does. The default gives the score alone.
    fn explain(&self, query: &Query, id: &str) -> Result<Explanation> {
        let hit = self.retrieve(query, usize::MAX)?.into_iter().find(|hit| hit.id == id);
        Ok(Explanation::new(hit.map(|hit| Contribution::new("score", hit.score))))
    }
}

/// One reason for a score.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contribution {
    /// A matching term, or a phrase that a person can read.
    pub reason: String,
    /// How much it adds to the score.
    pub score: f32,
}

impl Contribution {
    /// A contribution.
    pub fn new(reason: impl Into<String>, score: f32) -> Self {
        Self { reason: reason.into(), score }
    }
}

/// The reasons for one result's score, strongest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Explanation(Vec<Contribution>);

impl Explanation {
    /// Sorts `contributions`, leaving out those that add nothing.
    pub fn new(contributions: impl IntoIterator<Item = Contribution>) -> Self {
        let mut parts: Vec<_> =
            contributions.into_iter().filter(|part| part.score != 0.0).collect();
        parts.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.reason.cmp(&b.reason)));
        Self(parts)
    }

    /// The contributions.
    pub fn contributions(&self) -> &[Contribution] {
        &self.0
    }

    /// Their sum.
    pub fn total(&self) -> f32 {
        self.0.iter().map(|part| part.score).sum()
    }
}

macro_rules! forward_retriever {
    ($($pointer:ty),*) => {$(
        impl<R: Retriever + ?Sized> Retriever for $pointer {
            fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
                (**self).retrieve(query, top)
            }

            fn explain(&self, query: &Query, id: &str) -> Result<Explanation> {
                (**self).explain(query, id)
            }
        }
    )*};
}

forward_retriever!(&R, Box<R>, Arc<R>);
