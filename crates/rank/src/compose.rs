use bugsift_core::{Evidence, Explanation, Hit, Query, Ranking, Result, Retriever, Signal};
use foldhash::HashMap;

use crate::{Expanded, Expansion};

/// Combinators for every [`Retriever`]. Their results are retrievers too.
pub trait Compose: Retriever + Sized {
    /// Expands each query before searching.
    fn expand(self, expansion: Expansion) -> Expanded<Self> {
        Expanded { retriever: self, expansion }
    }

    /// Keeps the results whose id passes `keep`. It filters before it cuts, so `top` is still met.
    fn filter<F: Fn(&str) -> bool + Send + Sync>(self, keep: F) -> Filtered<Self, F> {
        Filtered { retriever: self, keep }
    }

    /// Orders the first `depth` results by the scores of `second`, and drops the rest.
    /// Those that `second` does not find come last, in their first order.
    fn rerank<S: Retriever>(self, depth: usize, second: S) -> Reranked<Self, S> {
        Reranked { first: self, depth, second }
    }

    /// Offers its scores to a learned ranker under `name`.
    fn into_signal(self, name: impl Into<String>) -> RetrieverSignal<Self> {
        RetrieverSignal { retriever: self, name: name.into() }
    }
}

impl<R: Retriever> Compose for R {}

/// See [`Compose::filter`].
#[derive(Clone, Debug)]
pub struct Filtered<R, F> {
    retriever: R,
    keep: F,
}

impl<R: Retriever, F: Fn(&str) -> bool + Send + Sync> Retriever for Filtered<R, F> {
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
        let all = self.retriever.retrieve(query, usize::MAX)?;
        Ok(all.into_iter().filter(|hit| (self.keep)(&hit.id)).take(top).collect())
    }

    fn explain(&self, query: &Query, id: &str) -> Result<Explanation> {
        if (self.keep)(id) { self.retriever.explain(query, id) } else { Ok(Explanation::default()) }
    }
}

/// See [`Compose::rerank`].
#[derive(Clone, Debug)]
pub struct Reranked<R, S> {
    first: R,
    depth: usize,
    second: S,
}

impl<R: Retriever, S: Retriever> Retriever for Reranked<R, S> {
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
        let second = Scores::of(&self.second, query)?;
        let mut floor = second.ranking.last().map_or(0.0, |hit| hit.score.min(0.0));
        let mut next_below = || {
            floor = (floor - 1.0).min(floor.next_down());
            floor
        };
        let first = self.first.retrieve(query, self.depth)?;
        let hits = first
            .into_iter()
            .map(|hit| Hit { score: second.get(&hit.id).unwrap_or_else(&mut next_below), ..hit });
        Ok(Ranking::new(hits).top(top))
    }

    fn explain(&self, query: &Query, id: &str) -> Result<Explanation> {
        let is_kept = self.first.retrieve(query, self.depth)?.ids().any(|kept| kept == id);
        if is_kept { self.second.explain(query, id) } else { Ok(Explanation::default()) }
    }
}

/// See [`Compose::into_signal`].
#[derive(Clone, Debug)]
pub struct RetrieverSignal<R> {
    retriever: R,
    name: String,
}

impl<R: Retriever> Signal for RetrieverSignal<R> {
    fn names(&self) -> Vec<String> {
        vec![self.name.clone()]
    }

    fn read<'a>(&'a self, query: &'a Query) -> Result<Box<dyn Evidence + 'a>> {
        Ok(Box::new(Scores::of(&self.retriever, query)?))
    }
}

/// All of a retriever's results for one query, by rank and by id.
struct Scores {
    ranking: Ranking,
    by_id: HashMap<String, f32>,
}

impl Scores {
    fn of(retriever: &dyn Retriever, query: &Query) -> Result<Self> {
        let ranking = retriever.retrieve(query, usize::MAX)?;
        Ok(Self { by_id: ranking.iter().map(|hit| (hit.id.clone(), hit.score)).collect(), ranking })
    }

    fn get(&self, id: &str) -> Option<f32> {
        self.by_id.get(id).copied()
    }
}

impl Evidence for Scores {
    fn propose(&self, top: usize) -> Result<Vec<String>> {
        Ok(self.ranking.ids().take(top).map(str::to_owned).collect())
    }

    fn score(&self, candidates: &[&str]) -> Result<Vec<Vec<Option<f32>>>> {
        Ok(vec![candidates.iter().map(|id| self.get(id)).collect()])
    }
}
