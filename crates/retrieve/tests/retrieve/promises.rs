//! What holds for every retriever, on any documents.

use bugsift_core::{Clause, Group, Neighbour};
use bugsift_retrieve::{Association, Bm25, Jsm, Lda, Occurrences, Query, Scorer, Snapshot, Vsm};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_close, index_of, snapshot_of};

fn models(snapshot: &Snapshot) -> Vec<Box<dyn Scorer>> {
    let one_field =
        Bm25 { k1: 0.0, b: 1.0, k3: Some(0.0), ..Bm25::fielded() }.only([("title", 2.0)]);
    vec![
        Box::new(Bm25::default().fit(snapshot).unwrap()),
        Box::new(Bm25::fielded().fit(snapshot).unwrap()),
        Box::new(one_field.fit(snapshot).unwrap()),
        Box::new(Vsm::default().fit(snapshot).unwrap()),
        Box::new(Vsm::tfidf().fit(snapshot).unwrap()),
        Box::new(Vsm::revised().fit(snapshot).unwrap()),
        Box::new(Jsm::default().fit(snapshot).unwrap()),
        Box::new(Association::pmi().fit(snapshot).unwrap()),
        Box::new(Association::ngd().fit(snapshot).unwrap()),
        Box::new(Occurrences::sum().fit(snapshot).unwrap()),
        Box::new(Occurrences::log_product().fit(snapshot).unwrap()),
        Box::new(Lda { topics: 6, iterations: 2, ..Lda::default() }.fit(snapshot).unwrap()),
        #[cfg(feature = "lsi")]
        Box::new(bugsift_retrieve::Lsi { rank: 3, ..Default::default() }.fit(snapshot).unwrap()),
    ]
}

fn words(most: usize) -> impl Strategy<Value = String> {
    let word = (0..24).prop_map(|number| format!("w{number}"));
    vec(word, 0..most).prop_map(|words| words.join(" "))
}

fn texts() -> impl Strategy<Value = Vec<String>> {
    vec((words(3), words(12)).prop_map(|(title, body)| format!("{title}|{body}")), 0..12)
}

fn query() -> impl Strategy<Value = Query> {
    words(48).prop_map(|text| {
        let alternatives = vec![Neighbour::new("w1", 0.4), Neighbour::new("w2", 0.2)];
        Query { groups: vec![Group { word: "w0".into(), alternatives }], ..text.as_str().into() }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_snapshot_scores_exactly_as_a_fresh_index(
        texts in texts(),
        deleted in vec(0..12usize, 0..4),
        end in 0..14u32,
        query in query(),
    ) {
        let mut index = index_of(&texts);
        for number in &deleted {
            index.delete(&number.to_string()).unwrap();
        }
        let is_kept = |number: &usize| *number < end as usize && !deleted.contains(number);
        let kept: Vec<_> = (0..texts.len()).filter(is_kept).map(|number| &texts[number]).collect();
        let fresh = models(&snapshot_of(&kept));
        for (model, fresh) in models(&index.snapshot_before(end).unwrap()).iter().zip(fresh) {
            prop_assert_eq!(model.scores(&query).unwrap(), fresh.scores(&query).unwrap());
        }
    }

    #[test]
    fn a_document_under_two_names_counts_twice(texts in texts(), picks in vec(0..12u32, 0..9), query in query()) {
        let picks: Vec<_> = picks.into_iter().filter(|&pick| (pick as usize) < texts.len()).collect();
        let named = picks.iter().enumerate().map(|(name, &pick)| (name.to_string(), pick));
        let copies: Vec<_> = picks.iter().map(|&pick| &texts[pick as usize]).collect();
        let fresh = models(&snapshot_of(&copies));
        for (model, fresh) in models(&index_of(&texts).snapshot_named(named).unwrap()).iter().zip(fresh) {
            prop_assert_eq!(model.retrieve(&query, 5).unwrap(), fresh.retrieve(&query, 5).unwrap());
        }
    }

    #[test]
    fn every_way_to_a_score_agrees(texts in texts(), query in query()) {
        for model in models(&snapshot_of(&texts)) {
            let backwards: Vec<_> = (0..texts.len()).rev().collect();
            let mut picked = model.scores_at(&query, &backwards).unwrap();
            picked.reverse();
            let scores = model.scores(&query).unwrap();
            prop_assert_eq!(&picked, &scores);

            let explain = |id: usize| model.explain(&query, &id.to_string()).unwrap().total();
            assert_close(&(0..texts.len()).map(explain).collect::<Vec<_>>(), &scores);
            let ranking = model.retrieve(&query, usize::MAX).unwrap();
            prop_assert_eq!(ranking.len(), scores.iter().filter(|&&score| score > 0.0).count());
        }
    }
}

#[test]
fn a_query_without_a_known_word_finds_nothing() {
    for texts in [&["a | b", "b c", ""][..], &["", ""], &[]] {
        for model in models(&snapshot_of(texts)) {
            for query in ["", "unknown"] {
                assert!(model.retrieve(&query.into(), 10).unwrap().is_empty());
            }
        }
    }
}

#[test]
fn scores_stay_finite_under_extreme_query_weights() {
    for model in models(&snapshot_of(&["a | b", "b c", "c | d", ""])) {
        for weight in [f32::MAX, f32::MIN_POSITIVE, 1e-44, f32::INFINITY, f32::NAN, -1.0] {
            let clauses = [Clause::new("body", "a a b", weight), Clause::new("body", "c", 1.0)];
            let scores = model.scores(&Query::from("").with_clauses(clauses)).unwrap();
            assert!(scores.iter().all(|score| score.is_finite()), "{weight}: {scores:?}");
        }
    }
}

#[test]
fn a_position_outside_the_snapshot_is_an_error() {
    for model in models(&snapshot_of(&["a | b", "b c"])) {
        assert!(model.scores_at(&"a".into(), &[2]).is_err());
        assert!(model.explain_at(&"a".into(), 2).is_err());
        assert!(model.explain(&"a".into(), "unknown").unwrap().contributions().is_empty());
    }
}
