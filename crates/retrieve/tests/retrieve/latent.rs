//! LSI and LDA: what they learn, and folding in.

use std::ops::ControlFlow;

use bugsift_retrieve::{Error, Index, Lda, Method, Pipeline, Progress, Scorer};

use crate::{assert_close, index_of, snapshot_of};

const THEMES: [[&str; 4]; 2] =
    [["heap", "leak", "memory", "ram"], ["bold", "font", "glyph", "size"]];

/// Even documents have one theme and odd ones the other. Each lacks one of its theme's words.
fn themed(count: usize) -> Vec<String> {
    let text = |number: usize| {
        let words = THEMES[number % 2].iter().cycle().skip(number / 2 % 4).take(3);
        words.map(|word| format!("{word} ").repeat(4)).collect()
    };
    (0..count).map(text).collect()
}

fn two_topics() -> Lda {
    Lda { topics: 2, iterations: 30, ..Lda::default() }
}

fn methods() -> Vec<Box<dyn Method>> {
    vec![
        Box::new(two_topics()),
        #[cfg(feature = "lsi")]
        Box::new(bugsift_retrieve::Lsi { rank: 2, ..Default::default() }),
    ]
}

#[test]
fn lda_finds_planted_topics() {
    // Enough tokens for the sampler to take several streams.
    let model = two_topics().fit(&snapshot_of(&themed(400))).unwrap();
    let sorted = |topic: Vec<bugsift_core::Neighbour>| {
        assert_close(&[topic.iter().map(|word| word.score).sum()], &[1.0]);
        let mut words: Vec<_> = topic.into_iter().map(|word| word.word).collect();
        words.sort();
        words
    };
    let mut topics: Vec<_> = model.topics(4).unwrap().into_iter().map(sorted).collect();
    topics.sort_by(|a, b| b.cmp(a));
    assert_eq!(topics, THEMES);
    assert_close(&model.infer(&"heap font".into()).unwrap(), &[0.5, 0.5]);
    assert_close(&[model.mixture(0).unwrap().into_iter().fold(0.0, f32::max)], &[1.0]);
}

#[test]
fn the_seed_alone_decides_what_lda_learns() {
    let snapshot = snapshot_of(&themed(16));
    let scores = |seed, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let settings = Lda { topics: 9, iterations: 3, seed, ..Lda::default() };
        pool.install(|| settings.fit(&snapshot).unwrap().scores(&"heap".into()).unwrap())
    };
    assert_eq!(scores(1, 1), scores(1, 3));
    assert_ne!(scores(1, 1), scores(2, 1));
}

#[test]
fn later_documents_are_folded_in_without_teaching_anything() {
    let mut texts = themed(16);
    texts.extend(["novel ram", "novel glyph"].map(String::from));
    let index = index_of(&texts);
    let (earlier, later) = (index.snapshot_before(16).unwrap(), index.snapshot().unwrap());
    for method in methods() {
        let prepared = method.prepare(&earlier).unwrap().expect("it has something to learn");
        assert_eq!(prepared.parameters(), method.parameters());
        let search = |snapshot, text: &str| {
            prepared.retriever(snapshot).unwrap().retrieve(&text.into(), usize::MAX).unwrap()
        };
        let ranking = search(&later, "heap");
        let close: Vec<_> =
            ranking.iter().filter(|hit| hit.score > 0.9).map(|hit| &hit.id).collect();
        assert!(close.len() == 9 && close.contains(&&"16".to_owned()), "{ranking:?}");
        assert!(search(&later, "novel").is_empty());

        // Another index numbers its terms otherwise.
        let reversed = snapshot_of(&texts.iter().rev().collect::<Vec<_>>());
        let scores = |ranking: bugsift_core::Ranking| {
            ranking.iter().map(|hit| hit.score).collect::<Vec<_>>()
        };
        assert_eq!(scores(search(&reversed, "heap")), scores(ranking));

        let stemmed = Index::new(["body"], Pipeline::default()).unwrap().snapshot().unwrap();
        assert!(matches!(prepared.retriever(&stemmed), Err(Error::Parameter { .. })));
    }
}

#[test]
fn fitting_can_be_cancelled() {
    let (snapshot, stop) = (snapshot_of(&themed(4)), Progress::new(|_| ControlFlow::Break(())));
    assert!(matches!(two_topics().fit_with(&snapshot, &stop), Err(Error::Cancelled)));
    #[cfg(feature = "lsi")]
    assert!(matches!(
        bugsift_retrieve::Lsi::default().fit_with(&snapshot, &stop),
        Err(Error::Cancelled)
    ));
}

#[cfg(feature = "lsi")]
#[test]
fn lsi_of_full_rank_gives_the_plain_cosines_between_documents() {
    let texts = ["a a b", "b c", "c d d d", "a e"];
    let snapshot = snapshot_of(&texts);
    let lsi = bugsift_retrieve::Lsi::default().fit(&snapshot).unwrap();
    let tfidf = bugsift_retrieve::Vsm::tfidf().fit(&snapshot).unwrap();
    assert_eq!(lsi.singular_values().len(), 4);
    for text in texts {
        assert_close(&lsi.scores(&text.into()).unwrap(), &tfidf.scores(&text.into()).unwrap());
    }
}
