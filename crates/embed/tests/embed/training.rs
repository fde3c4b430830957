use std::io::Write;
use std::ops::ControlFlow;

use bugsift_core::Error as CoreError;
use bugsift_embed::{Error, Model, Pipeline, Progress, Settings, Trainer, WordSimilarity};

use crate::{bytes, class, model, sentences, settings, trainer, words};

fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn assert_learned(model: &Model) {
    for word in words(model) {
        let nearest = model.similar().neighbours(word, 4).unwrap();
        assert!(nearest.iter().all(|n| class(&n.word) == class(word)), "{word}: {nearest:?}");
    }
}

#[test]
fn the_loss_falls_and_words_find_their_class() {
    let model = model();
    let losses = &model.training().unwrap().losses;
    assert!(losses[0] < 2.7 && losses.is_sorted_by(|a, b| a > b), "{losses:?}");
    assert_learned(&model);
}

#[test]
fn several_workers_learn_and_repeat_themselves_on_any_pool() {
    let text = sentences(27_000);
    let train = |threads, seed| {
        let settings = Settings { workers: Some(3), epochs: Some(1), seed, ..settings() };
        in_pool(threads, || trainer(settings).train(&text).unwrap())
    };
    let model = train(3, 1);
    assert_eq!(model.training().unwrap().workers, 3);
    assert_learned(&model);
    assert!(bytes(&model) == bytes(&train(1, 1)));
    assert_ne!(model.input_vectors().unwrap(), train(3, 2).input_vectors().unwrap());
}

/// Every worker gives its few rows the same large change, which a plain sum would multiply.
#[test]
fn many_workers_are_stable_on_a_small_vocabulary() {
    let settings = Settings { workers: Some(8), window: 5, epochs: Some(1), ..settings() };
    let model = trainer(settings).train(sentences(70_000)).unwrap();
    assert_eq!(model.training().unwrap().workers, 8);
    assert!(model.input_vectors().unwrap().iter().all(|value| value.abs() < 10.0));
    for word in words(&model) {
        let nearest = model.similar().neighbours(word, 4).unwrap();
        assert!(nearest.iter().all(|n| n.word[4..5] == word[4..5]), "{word}: {nearest:?}");
    }
}

#[test]
fn a_cancelled_run_resumes_to_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint");
    let in_last_epoch = Progress::new(|step| match step.total {
        Some(total) if step.stage == "training" && 10 * step.done > 7 * total => {
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    let cancelled =
        trainer(settings()).checkpoint(&path).progress(in_last_epoch).train(sentences(1500));
    assert!(matches!(cancelled, Err(Error::Core(CoreError::Cancelled))));

    let checkpoint = Model::open(&path).unwrap();
    assert_eq!(checkpoint.training().unwrap().losses.len(), 2);
    let resumer = Trainer::resume(&checkpoint).unwrap();
    assert!(bytes(&resumer.train(sentences(1500)).unwrap()) == bytes(&model()));
    assert!(resumer.train(sentences(1499)).unwrap_err().to_string().contains("another text"));
}

#[test]
fn several_workers_resume_to_the_same_bytes() {
    let (checkpoint, text) = (tempfile::tempdir().unwrap(), sentences(18_000));
    let path = checkpoint.path().join("checkpoint");
    let settings = Settings { workers: Some(2), epochs: Some(2), ..settings() };
    let whole = trainer(settings).checkpoint(&path).train(&text).unwrap();
    assert_eq!(whole.training().unwrap().workers, 2);
    let resumed = Trainer::resume(&Model::open(&path).unwrap()).unwrap().train(&text).unwrap();
    assert!(bytes(&resumed) == bytes(&whole));
}

#[test]
fn training_goes_on_with_new_words_and_leaves_absent_ones_alone() {
    let folder = tempfile::tempdir().unwrap();
    model().save(folder.path().join("model")).unwrap();
    let earlier = Model::open(folder.path().join("model")).unwrap();
    let text = sentences(1500).into_iter().filter(|sentence| !sentence.starts_with("noun7"));
    let text = text.map(|sentence| sentence.replace("noun0x0", "noun0new"));
    let trainer = Trainer::new(Settings { dimension: 99, ..settings() }).continue_from(&earlier);
    let grown = trainer.train(text).unwrap();
    assert_eq!((grown.len(), grown.dimension()), (earlier.len() + 1, earlier.dimension()));
    assert_eq!(grown.count("verb0x0").unwrap(), 2 * earlier.count("verb0x0").unwrap());
    assert_eq!(grown.vector("noun7x0").unwrap(), earlier.vector("noun7x0").unwrap());
    assert_learned(&grown);

    let mismatch = trainer.analyzer(Pipeline::default()).train(["one two"]).unwrap_err();
    assert!(mismatch.to_string().contains("whitespace analyzer"), "{mismatch}");
}

#[test]
fn files_plain_or_gzipped_equal_their_lines() {
    let folder = tempfile::tempdir().unwrap();
    let (plain, zipped) = (folder.path().join("a"), folder.path().join("b"));
    let text = sentences(1500);
    std::fs::write(&plain, "\u{feff}".to_owned() + &text[..700].join("\r\n")).unwrap();
    let file = std::fs::File::create(&zipped).unwrap();
    let mut encoder = flate2::write::GzEncoder::new(file, flate2::Compression::fast());
    writeln!(encoder, "{}", text[700..].join("\n\n")).unwrap();
    encoder.finish().unwrap();
    assert!(bytes(&trainer(settings()).train_files([&plain, &zipped]).unwrap()) == bytes(&model()));

    std::fs::write(&plain, b"fine\nna\xefve\n").unwrap();
    let error = trainer(settings()).train_files([&plain]).unwrap_err();
    assert!(error.to_string().ends_with("a: line 2: the text is not UTF-8"), "{error}");
    let error = trainer(settings()).train_files([folder.path().join("absent")]).unwrap_err();
    assert!(matches!(error, Error::Core(CoreError::Io { .. })));
}

#[test]
fn a_very_long_line_is_trained_on_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("line");
    let filler = format!("{} ", "é".repeat(100)).repeat(6000);
    let mut text = sentences(1500);
    text.sort_by_key(|sentence| class(sentence).to_owned());
    std::fs::write(&path, filler + &text.join(" ")).unwrap();
    let model = trainer(settings()).train_files([&path]).unwrap();
    assert_eq!((model.len(), model.training().unwrap().tokens), (81, 21_000));
    assert_eq!(class(&model.similar().neighbours("verb7x0", 1).unwrap()[0].word), "verb7");
}

#[test]
fn forgetting_rare_words_keeps_the_common_ones_exact() {
    // Long unique words fill several batches, and their ids are reused after each.
    let junk = |from: usize| (from..from + 4500).map(|number| format!("{number:0>1000}"));
    let late = std::iter::repeat_n("late words".to_owned(), 20);
    let text = sentences(300).into_iter().chain(junk(0)).chain(late).chain(junk(5000));
    let train = |counting_limit, min_count, threads| {
        let settings = Settings { counting_limit, min_count, epochs: Some(1), ..settings() };
        in_pool(threads, || trainer(settings).train(text.clone()).unwrap())
    };
    assert!(bytes(&train(200, 1, 3)) == bytes(&train(200, 1, 1)), "threads chose what to forget");
    let (bounded, unbounded) = (train(200, 2, 3), train(100_000, 2, 1));
    assert_eq!(bounded.count("late").unwrap(), 20);
    assert_eq!(bounded.training().unwrap().tokens, unbounded.training().unwrap().tokens);
    assert_eq!(bounded.input_vectors().unwrap(), unbounded.input_vectors().unwrap());
}

#[test]
fn text_that_teaches_nothing_is_refused() {
    let train = |texts: &[&str]| trainer(settings()).train(texts);
    assert!(matches!(train(&[]), Err(Error::EmptyCorpus)));
    assert!(matches!(train(&["", " \n"]), Err(Error::EmptyCorpus)));
    assert!(matches!(train(&["one one one"]), Err(Error::TooFewWords { found: 1, .. })));
    assert!(matches!(train(&["one", "two"]), Err(Error::NoContexts)));
    assert_eq!(train(&["one two"]).unwrap().len(), 2);
}

#[test]
fn a_run_that_skips_every_pair_says_that_it_learned_nothing() {
    let skipped = trainer(Settings { sample: 1e-30, ..settings() }).train(sentences(50)).unwrap();
    assert!(!skipped.training().unwrap().has_learned());
    assert!(model().training().unwrap().has_learned());
}

#[test]
fn bad_settings_are_refused_by_name() {
    let cases = [
        ("dimension", Settings { dimension: 0, ..settings() }),
        ("dimension", Settings { dimension: usize::MAX, ..settings() }),
        ("window", Settings { window: 0, ..settings() }),
        ("negatives", Settings { negative: 0, ..settings() }),
        ("sample", Settings { sample: f64::NAN, ..settings() }),
        ("epochs", Settings { epochs: Some(0), ..settings() }),
        ("rate", Settings { rate: f32::INFINITY, ..settings() }),
        ("workers", Settings { workers: Some(0), ..settings() }),
    ];
    for (setting, settings) in cases {
        let error = trainer(settings).train(["one two"]).unwrap_err();
        assert!(
            matches!(&error, Error::Core(CoreError::Parameter { name, .. }) if name.contains(setting)),
            "{error}"
        );
    }
}

#[test]
fn a_rate_that_diverges_is_an_error() {
    for rate in [3.0, 1e4, f32::MAX] {
        let result = trainer(Settings { rate, ..settings() }).train(sentences(300));
        assert!(matches!(result, Err(Error::Diverged { epoch: 1, .. })), "{rate}: {result:?}");
    }
}

#[test]
fn the_default_rate_is_stable_on_repetitive_text_at_any_window() {
    let texts = ["0 ".repeat(1000) + "1", "at org at java ".repeat(250)];
    for (window, negative) in [(5, 5), (10, 25), (40, 100)] {
        for text in &texts {
            let settings = Settings { window, negative, epochs: Some(2), ..settings() };
            let model = trainer(settings).train([text]).unwrap();
            assert!(model.input_vectors().unwrap().iter().all(|value| value.abs() < 10.0));
        }
    }
}
