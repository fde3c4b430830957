//! Small cases worked out from each model's formula.

use std::f32::consts::{E, LN_2};

use bugsift_core::{Group, Neighbour};
use bugsift_retrieve::{
    Association, Bm25, Idf, Jsm, Occurrences, Query, Retriever, Scorer, Tf, Vsm, WordSimilarity,
};

use crate::{assert_close, snapshot_of};

#[track_caller]
fn assert_scores(model: &impl Scorer, query: impl Into<Query>, expected: &[f32]) {
    assert_close(&model.scores(&query.into()).unwrap(), expected);
}

#[test]
fn bm25_joins_the_fields() {
    let model = Bm25::default().fit(&snapshot_of(&["a | a b c", "b c", "| a d e f g h"])).unwrap();
    let idf = (1.0f32 + 1.5 / 2.5).ln();
    assert_scores(&model, "a a", &[2.0 * idf * 2.0 / 3.2, 0.0, 2.0 * idf / (1.0 + 1.2 * 1.375)]);
    let terms = model.query_terms(&"a a".into()).unwrap();
    assert_close(&[model.ceiling(&terms).unwrap()], &[2.0 * idf]);
}

#[test]
fn bm25f_combines_frequencies_before_they_saturate() {
    let snapshot = snapshot_of(&["a b | a a", "| a c c c", "d |"]);
    let settings = Bm25 { k1: 2.0, b: 1.0, k3: Some(1.0), idf: Idf::Log2, ..Bm25::fielded() };
    let model = settings.b_of("title", 0.5).query_weight("title", 3.0).fit(&snapshot).unwrap();
    // Titles average 1 term and bodies 2. In the query, `a` weighs 3 + 1.
    let (first, second) = (3.0 / (0.5 + 0.5 * 2.0) + 2.0 / 1.0, 1.0 / 2.0);
    let weight = 1.5f32.log2() * (2.0 * 4.0 / 5.0);
    let expected = [first, second, 0.0].map(|d: f32| weight * d / (2.0 + d));
    assert_scores(&model, "a\na", &expected);
}

#[test]
fn searching_one_field_equals_indexing_it_alone() {
    let whole = snapshot_of(&["a b | c", "b | a a", "c | a"]);
    let titles = Bm25::default().fit(&snapshot_of(&["a b", "b", "c"])).unwrap();
    for settings in [Bm25::default(), Bm25::fielded()] {
        let model = settings.only([("title", 1.0)]).fit(&whole).unwrap();
        assert_scores(&model, "a b", &titles.scores(&"a b".into()).unwrap());
    }
}

#[test]
fn bm25_without_saturation_counts_presence() {
    let settings = Bm25 { k1: 0.0, idf: Idf::None, query_tf: Tf::Log, ..Bm25::default() };
    let model = settings.fit(&snapshot_of(&["a a a", "a b", "c"])).unwrap();
    assert_scores(&model, "a b b", &[1.0, 2.0 + LN_2, 0.0]);
}

#[test]
fn vsm_is_the_cosine_and_rvsm_favours_long_documents() {
    let snapshot = snapshot_of(&["a a b", "b", "c", "d d"]);
    // The idf of `a` is twice that of `b`.
    let cosines = |tf: f32| {
        [(4.0 * tf + 1.0) / (5.0 * (4.0 * tf * tf + 1.0)).sqrt(), 1.0 / 5f32.sqrt(), 0.0, 0.0]
    };
    assert_scores(&Vsm::default().fit(&snapshot).unwrap(), "a b", &cosines(2.0));
    let [longest, shortest, ..] = cosines(1.0 + LN_2);
    let expected = [longest / (1.0 + 1.0 / E), shortest / 2.0, 0.0, 0.0];
    assert_scores(&Vsm::revised().fit(&snapshot).unwrap(), "a b", &expected);
}

#[test]
fn jsm_is_one_less_the_divergence() {
    let model = Jsm::default().fit(&snapshot_of(&["a b", "a", "c", "a c"])).unwrap();
    let entropy_of_a_quarter = 2.0 - 0.75 * 3f32.log2();
    assert_scores(&model, "a b", &[1.0, 1.0 - (entropy_of_a_quarter - 0.5), 0.0, 0.5]);
}

const FILES: [&str; 4] = ["all a b", "all b", "all c", "all c"];

#[test]
fn association_averages_the_best_matches_both_ways() {
    // `a` has twice the idf of `b`. Their normalised PMI is ½, and so is their distance.
    for (settings, a_to_b) in [(Association::pmi(), 0.5), (Association::ngd(), 1.0 / E)] {
        let model = settings.fit(&snapshot_of(&FILES)).unwrap();
        let first = (1.0 + (2.0 + a_to_b) / 3.0) / 2.0;
        assert_scores(&model, "a all", &[first, a_to_b, 0.0, 0.0]);
        let explanation = model.explain(&"a".into(), "1").unwrap();
        assert_eq!(explanation.contributions()[0].reason, "a ~ b");
    }
}

#[test]
fn association_is_a_word_similarity() {
    let model = Association::pmi().fit(&snapshot_of(&FILES)).unwrap();
    let similarity = |a, b| model.similarity(a, b).unwrap();
    assert_eq!([similarity("a", "b"), similarity("a", "c")], [Some(0.5), Some(-1.0)]);
    assert_eq!([similarity("all", "all"), similarity("a", "unknown")], [Some(0.0), None]);
    let lists = model.neighbours_of_each(&["unknown", "a", "c"], 5).unwrap();
    assert_eq!(lists, [vec![], vec![Neighbour::new("b", 0.5)], vec![]]);
}

#[test]
fn occurrences_add_up_or_multiply_over_groups() {
    let snapshot = snapshot_of(&["memory ram ram | leak", "ram ram ram ram ram", "disk", "none"]);
    let group = |word: &str, others: &[&str]| Group {
        word: word.into(),
        alternatives: others.iter().map(|&other| Neighbour::new(other, 0.5)).collect(),
    };
    let mut query = Query::from("memory leak leak drive");
    query.groups = vec![group("memory", &["ram", "ram"]), group("drive", &["disk"])];
    assert_scores(
        &Occurrences::sum().fit(&snapshot).unwrap(),
        query.clone(),
        &[4.0, 5.0, 1.0, 0.0],
    );
    let products = [4.0 * 2.0, 6.0, 2.0, 1.0];
    assert_scores(
        &Occurrences::log_product().fit(&snapshot).unwrap(),
        query,
        &products.map(f32::ln),
    );
}
