use std::sync::Arc;

use bugsift_core::{
    Hit, Neighbour, Query, Ranking, Result, Retriever, Signal, Whitespace, WordSimilarity,
};
use bugsift_rank::{Compose, Expansion, Fusion};

struct Fixed(&'static [(&'static str, f32)]);

impl Retriever for Fixed {
    fn retrieve(&self, _: &Query, top: usize) -> Result<Ranking> {
        Ok(Ranking::new(self.0.iter().map(|&(id, score)| Hit::new(id, score))).top(top))
    }
}

const FIRST: Fixed = Fixed(&[("d", 8.0), ("c", 4.0), ("b", 2.0), ("a", 1.0)]);
const SECOND: Fixed = Fixed(&[("a", 20.0), ("b", 10.0)]);

fn results(retriever: impl Retriever, top: usize) -> Vec<(String, f32)> {
    retriever
        .retrieve(&"x".into(), top)
        .unwrap()
        .into_iter()
        .map(|hit| (hit.id, hit.score))
        .collect()
}

fn order(retriever: impl Retriever, top: usize) -> String {
    results(retriever, top).into_iter().map(|(id, _)| id).collect()
}

#[test]
fn a_filter_applies_before_the_cut() {
    assert_eq!(order(FIRST.filter(|id| id != "d"), 2), "cb");
}

#[test]
fn reranking_keeps_the_first_order_where_the_second_has_none() {
    assert_eq!(order(FIRST.rerank(3, SECOND), 9), "bdc");
}

#[test]
fn fusions_match_worked_examples() {
    let sum = Fusion::weighted_sum().with("first", 1.0, FIRST).with("second", 2.0, SECOND);
    assert_eq!(sum.explain(&"x".into(), "b").unwrap().total(), 1.25);
    assert_eq!(results(sum, 2), [("a".into(), 2.125), ("b".into(), 1.25)]);
    let ranks = Fusion::reciprocal_rank().with("first", 1.0, FIRST).with("second", 1.0, SECOND);
    assert_eq!(results(ranks, 1), [("a".into(), 1.0 / 64.0 + 1.0 / 61.0)]);
}

#[test]
fn a_retriever_is_a_signal() {
    let (signal, query) = (SECOND.into_signal("second"), Query::from("x"));
    let evidence = signal.read(&query).unwrap();
    assert_eq!(evidence.propose(1).unwrap(), ["a"]);
    assert_eq!(evidence.score(&["z", "b"]).unwrap(), [[None, Some(10.0)]]);
}

struct Thesaurus;

impl WordSimilarity for Thesaurus {
    fn similarity(&self, a: &str, b: &str) -> Result<Option<f32>> {
        Ok(self
            .neighbours(a, usize::MAX)?
            .iter()
            .find(|near| near.word == b)
            .map(|near| near.score))
    }

    fn neighbours(&self, word: &str, top: usize) -> Result<Vec<Neighbour>> {
        let all: &[_] = match word {
            "memory" => &[("ram", 0.75), ("storage", 0.25)],
            "disk" => &[("memory", 1.0), ("storage", 0.625)],
            _ => &[],
        };
        Ok(all.iter().take(top).map(|&(word, score)| Neighbour::new(word, score)).collect())
    }
}

/// Ranks the query's alternatives, to show what a retriever is given.
struct Alternatives;

impl Retriever for Alternatives {
    fn retrieve(&self, query: &Query, _: usize) -> Result<Ranking> {
        let pairs = query
            .groups
            .iter()
            .flat_map(|group| group.alternatives.iter().map(move |near| (group, near)));
        Ok(pairs
            .map(|(group, near)| Hit::new(format!("{}>{}", group.word, near.word), near.score))
            .collect())
    }
}

#[test]
fn expansion_adds_words_per_word_or_per_query() {
    let expansion = Expansion::new(Arc::new(Thesaurus), Arc::new(Whitespace)).weight(0.5);
    let query = Query::from("memory full\ndisk memory");
    let added =
        |expansion: Expansion| Alternatives.expand(expansion).retrieve(&query, 9).unwrap().to_vec();
    assert_eq!(expansion.apply(&query).unwrap().groups.len(), 3);
    assert_eq!(
        added(expansion.clone().per_word(1)),
        [Hit::new("disk>memory", 0.5), Hit::new("memory>ram", 0.375)]
    );
    assert_eq!(added(expansion.clone().min_similarity(0.8)), [Hit::new("disk>memory", 0.5)]);
    assert_eq!(
        added(expansion.per_query(2)),
        [Hit::new("memory>ram", 0.375), Hit::new("disk>storage", 0.3125)]
    );
}
