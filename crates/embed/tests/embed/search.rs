use approx::assert_abs_diff_eq;
use bugsift_embed::{KMeans, Settings, Trainer, WordSimilarity};

use crate::{TOPICS, class, model, settings, words};

#[test]
fn neighbours_are_exact_in_both_views_singly_or_in_a_batch() {
    let model = model();
    let words = words(&model);
    let asked = [&words[..20], &["unknown"], &words[20..]].concat();
    for view in [model.similar(), model.related().unwrap()] {
        for (word, found) in asked.iter().zip(view.neighbours_of_each(&asked, 7).unwrap()) {
            assert_eq!(found, view.neighbours(word, 7).unwrap());
            let others = words.iter().filter(|&other| other != word);
            let mut scores: Vec<_> =
                others.filter_map(|other| view.similarity(word, other).unwrap()).collect();
            scores.sort_by(|a, b| b.total_cmp(a));
            scores.truncate(7);
            assert_eq!(found.iter().map(|neighbour| neighbour.score).collect::<Vec<_>>(), scores);
        }
        assert_eq!(view.neighbours(words[0], usize::MAX).unwrap().len(), words.len() - 1);
    }
}

#[test]
fn related_words_are_those_that_stand_beside_it() {
    let related = model().related().unwrap().neighbours("noun2x0", 5).unwrap();
    assert!(related.iter().all(|neighbour| class(&neighbour.word) == "verb2"), "{related:?}");
}

#[test]
fn an_analogy_carries_a_difference_over() {
    let view = model().similar();
    let found = view.analogy("noun1x0", "verb4x0", "noun1x1", 4).unwrap();
    assert!(found.iter().all(|n| class(&n.word) == "verb4" && n.word != "verb4x0"), "{found:?}");
    assert_eq!(view.analogy("noun1x0", "unknown", "noun1x1", 4).unwrap(), []);
    assert!(view.nearest(&[1.0], 4).is_err());
}

#[test]
fn clusters_are_the_classes() {
    let clusters = model().clusters(&KMeans::new(2 * TOPICS), usize::MAX).unwrap();
    assert_eq!(clusters.len(), 2 * TOPICS);
    for cluster in clusters {
        assert!(cluster.iter().all(|member| class(&member.word) == class(&cluster[0].word)));
    }
}

#[test]
fn texts_on_one_topic_are_close_without_a_shared_word() {
    let texts = ["noun1x0 verb1x0", "noun1x1 verb1x1 unknown", "noun2x0 verb2x0", "unknown"];
    let vectors = model().text_vectors(&texts).unwrap();
    let cosine = |a, b| vectors.row(a).dot(&vectors.row(b));
    assert_abs_diff_eq!(cosine(0, 0), 1.0, epsilon = 1e-5);
    assert!(cosine(0, 1) > 0.9 && cosine(0, 2) < 0.5 && cosine(3, 3) == 0.0);
    assert_eq!(model().text_vector("unknown").unwrap(), None);
}

#[test]
fn words_go_in_and_come_out_unstemmed() {
    let texts = ["Directories crashed", "directories crashed", "directory crashes in readFile"];
    let model = Trainer::new(Settings { dimension: 4, ..settings() }).train(texts).unwrap();
    assert_eq!(words(&model), ["crashed", "directories", "file", "read", "readfile"]);
    assert_eq!(model.count("Directory").unwrap(), 3);
    assert_eq!(model.row("readFile()").unwrap(), Some(4));
    assert_eq!(model.row("readLine").unwrap(), None);
    assert_eq!(model.row("crashed directory").unwrap(), None);
}
