//! The model against the definitions, computed directly on dense matrices.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bugsift_text::Whitespace;
use bugsift_wordsim::{Builder, Model, Report, Settings, TagWeights, WordSimilarity};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

fn corpus(words: &'static str) -> impl Strategy<Value = Vec<Report>> {
    let report = (vec(words, 0..25), vec(words, 0..3)).prop_map(|(text, tags)| Report {
        title: text.join(" "),
        tags,
        ..Report::default()
    });
    vec(report, 1..25)
}

prop_compose! {
    pub(crate) fn settings()(
        window in 1..7usize,
        once_per_document: bool,
        tags_as_context: bool,
        min_count in 1..4u64,
        smoothing in prop_oneof![Just(1.0), 0.3..1.0],
        discount in prop_oneof![Just(0.0), 0.0..4.0],
        popular_share in 0.0..1.0,
        [alpha, beta, gamma] in prop_oneof![Just([1.0; 3]), [0.1..5.0, 0.1..5.0, 0.1..5.0]],
        neighbours in 0..6usize,
    ) -> Settings {
        let weights = Some(TagWeights { alpha, beta, gamma });
        Settings {
            window, once_per_document, tags_as_context, min_count, smoothing, discount,
            popular_share, weights, neighbours, ..Settings::default()
        }
    }
}

fn fit(reports: &[Report], settings: &Settings) -> Model {
    let mut builder = Builder::with_analyzer(settings.clone(), Arc::new(Whitespace)).unwrap();
    builder.add_reports(reports).unwrap();
    builder.fit().unwrap()
}

/// Each known word's row of WPPMI.
fn wppmi<'a>(reports: &'a [Report], settings: &Settings) -> BTreeMap<&'a str, Vec<f64>> {
    let (mut seen, mut uses) = (BTreeMap::<&str, u64>::new(), BTreeMap::<&str, u64>::new());
    let mut met = BTreeMap::<(&str, &str), f64>::new();
    for report in reports {
        let tags: BTreeSet<_> = report.tags.iter().map(String::as_str).collect();
        tags.iter().for_each(|tag| *uses.entry(tag).or_default() += 1);
        let mut text: Vec<_> = tags.into_iter().filter(|_| settings.tags_as_context).collect();
        let tags = text.len();
        text.extend(report.title.split_whitespace());
        let mut pairs = Vec::new();
        for (i, &word) in text.iter().enumerate() {
            *seen.entry(word).or_default() += 1;
            let is_near =
                |j: usize| j != i && (i.min(j) < tags || i.abs_diff(j) <= settings.window);
            pairs.extend((0..text.len()).filter(|&j| is_near(j)).map(|j| (word, text[j])));
        }
        if settings.once_per_document {
            pairs.sort_unstable();
            pairs.dedup();
        }
        pairs.into_iter().for_each(|pair| *met.entry(pair).or_default() += 1.0);
    }

    let words: Vec<_> =
        seen.keys().copied().filter(|word| seen[word] >= settings.min_count).collect();
    let count = |a, b| met.get(&(a, b)).copied().unwrap_or(0.0);
    let totals: Vec<f64> = words.iter().map(|a| words.iter().map(|b| count(a, b)).sum()).collect();
    let all: f64 = totals.iter().map(|total| total.powf(settings.smoothing)).sum();
    let mut tags: Vec<_> = uses.keys().copied().collect();
    tags.sort_by_key(|tag| std::cmp::Reverse(uses[tag]));
    let TagWeights { alpha, beta, gamma } = settings.weights.unwrap();
    let weight = |word| match tags.iter().position(|&tag| tag == word) {
        Some(rank) if (rank as f64) < settings.popular_share * tags.len() as f64 => alpha,
        Some(_) => beta,
        None => gamma,
    };
    let cell = |i: usize, j: usize| {
        let n = count(words[i], words[j]);
        let pmi = ((n / totals[i]) / (totals[j].powf(settings.smoothing) / all)).ln();
        if n > 0.0 && pmi > 1e-9 {
            weight(words[j]) * pmi * n / (n + settings.discount)
        } else {
            0.0
        }
    };
    (0..words.len()).map(|i| (words[i], (0..words.len()).map(|j| cell(i, j)).collect())).collect()
}

fn cosine(a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    if dot(a, b) == 0.0 { 0.0 } else { dot(a, b) / (dot(a, a) * dot(b, b)).sqrt() }
}

/// Checks a word's lists, stored and computed on demand, against its pairs one by one.
fn assert_lists_follow_pairs(model: &Model, word: &str, stored: usize) {
    let score = |other| model.similarity(word, other).unwrap().unwrap();
    let others = model.words().filter(|other| other.word != word);
    let mut expected: Vec<_> = others.map(|other| (other.word, score(other.word))).collect();
    expected.retain(|&(_, score)| score > 0.0);
    expected.sort_by(|a, b| b.1.total_cmp(&a.1));
    for top in [stored, stored + 3] {
        let found = model.neighbours(word, top).unwrap();
        let found: Vec<_> = found.iter().map(|it| (it.word.as_str(), it.score)).collect();
        assert_eq!(found, expected[..top.min(expected.len())]);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn cosines_equal_the_definition(reports in corpus("[a-d][xyz]?"), settings in settings()) {
        let (model, rows) = (fit(&reports, &settings), wppmi(&reports, &settings));
        prop_assert!(model.words().map(|word| word.term).eq(rows.keys().copied()));
        for (a, row) in &rows {
            for (b, other) in rows.iter().filter(|(b, _)| a != *b) {
                let found = f64::from(model.similarity(a, b).unwrap().unwrap());
                prop_assert!((found - cosine(row, other)).abs() < 1e-5, "{a} and {b}: {found}");
            }
            assert_lists_follow_pairs(&model, a, settings.neighbours);
        }
    }
}

#[test]
fn lists_are_exact_for_hundreds_of_words_on_any_number_of_threads() {
    let word = |n: usize| format!("w{}", n * n / 7 % 641 % (1 + n % 900));
    let line = |first: usize| (first..first + 9).map(word).collect::<Vec<_>>().join(" ");
    let reports: Vec<_> = (0..500).map(|n| Report::new("", line(n * 9), "")).collect();
    let settings = Settings { neighbours: 7, ..crate::every_word() };
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let model = pool.install(|| fit(&reports, &settings));
        assert!(model.words().len() > 550);
        model.words().step_by(23).for_each(|it| assert_lists_follow_pairs(&model, it.word, 7));
    }
}

#[cfg(feature = "svd")]
#[test]
fn a_low_rank_keeps_topics_apart() {
    let settings = Settings { svd_rank: Some(6), ..crate::every_word() };
    let model = crate::builder(settings, &crate::posts()).fit().unwrap();
    assert!(model.similarity("dir", "folder").unwrap() > Some(0.99));
    assert!(model.similarity("dir", "db").unwrap() < Some(0.01));
    assert!(
        model.similarity("dir", "rename").unwrap()
            > crate::model().similarity("dir", "rename").unwrap()
    );

    let settings = Settings { svd_rank: Some(50), ..crate::every_word() };
    for text in ["", "alone", "two words"] {
        crate::builder(settings.clone(), &[crate::post(0, text, &[])]).fit().unwrap();
    }
}
