//! Reading posts, and the questions that a model answers.

use std::ops::ControlFlow;

use bugsift_text::{Analyzer, Pipeline};
use bugsift_wordsim::{
    Builder, Error, Fitness, KnownPairs, Model, Neighbour, Progress, Settings, Synonyms,
    TagWeights, WordSimilarity,
};

use crate::{builder, every_word, model, post, posts};

#[test]
fn words_go_in_any_form_and_come_back_readable() {
    let model = model();
    assert_eq!(model.stem("Directories").as_deref(), Some("directori"));
    assert_eq!(model.stem("the"), None);
    for form in ["database", "DATABASES", "databas"] {
        assert_eq!(model.word(form).map(|word| (word.word, word.count)), Some(("database", 9)));
    }
    assert_eq!(model.most_similar("folders").unwrap().unwrap().word, "dir");
    assert_eq!(model.top("dir", 2).unwrap().unwrap()[1].word, "directory");
    assert_eq!(model.similarity("directory", "directories").unwrap(), Some(1.0));
}

#[test]
fn an_unknown_word_is_none() {
    let model = model();
    for word in ["unicorn", "", "the", "folder unicorn"] {
        assert!(!model.contains(word));
        assert_eq!(model.similarity("dir", word).unwrap(), None);
        assert_eq!(model.top(word, 3).unwrap(), None);
        assert_eq!(model.above(word, 0.1).unwrap(), None);
        assert_eq!(model.most_similar(word).unwrap(), None);
    }
    let lists = model.neighbours_of_each(&["unicorn", "dir"], 1).unwrap();
    assert_eq!(lists, [vec![], model.neighbours("dir", 1).unwrap()]);
}

#[test]
fn a_threshold_reaches_past_the_stored_neighbours() {
    let all = model().above("dir", 0.01).unwrap().unwrap();
    assert!(all.len() > 5 && all.iter().all(|it| it.score >= 0.01));
    let shallow = builder(Settings { neighbours: 2, ..every_word() }, &posts()).fit().unwrap();
    assert_eq!(shallow.above("dir", 0.01).unwrap().unwrap(), all);
    assert_eq!(shallow.above("dir", all[0].score).unwrap().unwrap(), all[..1]);
    assert!(shallow.above("dir", f32::NAN).is_err());
}

#[test]
fn code_loses_its_keywords_in_any_markup() {
    for body in [
        "<p>A static page</p><pre><code>public void readFile()</code></pre>",
        "A static page\n```\npublic void readFile()\n```",
        "A static page {code}public void readFile(){code}",
    ] {
        let model = builder(every_word(), &[post(0, body, &[])]).fit().unwrap();
        let words: Vec<_> = model.words().map(|word| word.word).collect();
        assert_eq!(words, ["file", "page", "read", "readfile", "static"]);
    }
}

#[test]
fn tags_are_terms_and_are_found_in_text() {
    let posts = [post(0, "crash", &["ruby-on-rails", "C#"]), post(1, "Ruby on Rails or C#", &[])];
    let model = builder(every_word(), &posts).fit().unwrap();
    let tag = model.word("Ruby on Rails").unwrap();
    assert_eq!((tag.word, tag.term, tag.count), ("ruby-on-rails", "rubi-rail", 2));
    assert_eq!(model.word("c#").unwrap().count, 2);
}

#[test]
fn a_report_counts_once() {
    assert_eq!(builder(every_word(), &[posts(), posts()].concat()).documents(), 30);
}

#[test]
fn tuning_climbs_to_the_fittest_weights() {
    let fitness = |model: &Model| {
        let TagWeights { alpha, beta, .. } = model.training().unwrap().weights;
        Ok(-(alpha - 2.8).abs() - (beta - 0.5).abs())
    };
    let mut builder = builder(every_word(), &posts());
    let weights = builder.tune(&fitness).unwrap();
    approx::assert_relative_eq!(
        &[weights.alpha, weights.beta][..],
        &[8f64.sqrt(), 0.5][..],
        epsilon = 1e-9
    );
    assert_eq!(builder.fit().unwrap().training().unwrap().weights, weights);
}

#[test]
fn known_pairs_are_scored_by_rank() {
    let score = |a, b| KnownPairs::new([(a, b), ("dir", "unicorn")]).score(&model()).unwrap();
    assert_eq!((score("dir", "folder"), score("dir", "db")), (1.0, 0.0));
}

#[test]
fn without_tags_it_is_plain_ppmi() {
    let mut builder = Builder::new(every_word()).unwrap();
    builder.add_text("open file\n\nclose file").unwrap();
    let training = builder.fit().unwrap().training().cloned().unwrap();
    assert_eq!((training.documents, training.weights), (2, TagWeights::EQUAL));
}

#[test]
fn clusters_and_best_scores_describe_the_model() {
    let model = model();
    let clusters = model.clusters(0.8).unwrap();
    let group = clusters.iter().find(|group| group[0].word == "directory").unwrap();
    assert_eq!(group.iter().map(|it| it.word).collect::<Vec<_>>(), ["directory", "dir", "folder"]);

    let best = model.words().map(|it| model.most_similar(it.word).unwrap().unwrap().score);
    let (best, stats): (Vec<_>, _) = (best.collect(), model.stats().unwrap());
    assert_eq!(stats.best_scores.histogram[9], best.iter().filter(|&&score| score >= 0.9).count());
    assert_eq!(stats.best_scores.quartiles[0], best.iter().copied().fold(1.0, f32::min));
    assert_eq!(builder(every_word(), &[]).fit().unwrap().stats().unwrap().words, 0);
}

#[test]
fn bad_settings_are_named() {
    let zeros = TagWeights { alpha: 0.0, beta: 0.0, gamma: 0.0 };
    for (name, settings) in [
        ("window", Settings { window: 0, ..every_word() }),
        ("smoothing", Settings { smoothing: f64::NAN, ..every_word() }),
        ("weights", Settings { weights: Some(zeros), ..every_word() }),
        ("svd_rank", Settings { svd_rank: Some(0), ..every_word() }),
    ] {
        assert!(Builder::new(settings).unwrap_err().to_string().contains(name));
    }
}

#[test]
fn progress_cancels() {
    let stop = Progress::new(|_| ControlFlow::Break(()));
    assert!(matches!(builder(every_word(), &posts()).progress(stop).fit(), Err(Error::Cancelled)));
}

#[test]
fn spelling_lifts_only_words_that_are_used_alike() {
    let model = model();
    let words = |list: Vec<Neighbour>| list.into_iter().map(|it| it.word).collect::<Vec<_>>();
    assert_eq!(words(model.top("dir", 2).unwrap().unwrap()), ["folder", "directory"]);
    let synonyms = model.synonyms("dir", 100).unwrap().unwrap();
    let score = |word| synonyms.iter().find(|it| it.word == word).map(|it| it.score);
    assert!(score("directory") > model.similarity("dir", "directory").unwrap());
    assert_eq!(score("folder"), model.similarity("dir", "folder").unwrap());
    assert_eq!(model.synonyms("unicorn", 3).unwrap(), None);

    let mut builder = builder(every_word(), &posts());
    builder.add_text("dirty laundry").unwrap();
    assert!(
        !words(builder.fit().unwrap().synonyms("dir", 100).unwrap().unwrap())
            .contains(&"dirty".into())
    );
}

#[test]
fn a_mined_dictionary_is_a_file_that_the_analyzer_applies() {
    let mut builder = Builder::new(Settings::default()).unwrap();
    let uses = [("database", 60), ("db", 30), ("databse", 5), ("datastore", 25)];
    for (word, times) in uses {
        builder.add_text(&format!("migrate {word} schema\n").repeat(times)).unwrap();
    }
    builder.add_text(&"parse quoted string\n".repeat(200)).unwrap();
    let mined = builder.fit().unwrap().mine_synonyms().unwrap();

    let dictionary: Synonyms = mined.to_string().parse().unwrap();
    assert_eq!(
        dictionary.iter().collect::<Vec<_>>(),
        [("databse", "database"), ("db", "database")]
    );
    assert!(dictionary.iter().eq(mined.dictionary().iter()));
    assert!(mined.to_string().contains("\n# datastore: database "));
    let pipeline = Pipeline::with_synonyms(dictionary);
    assert_eq!(pipeline.terms("DB locked"), pipeline.terms("database locked"));
}
