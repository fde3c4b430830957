use crate::scratch::Scratch;

/// `folders` and `directories` share their contexts, and so do `buttons` and `menus`.
fn with_corpus() -> Scratch {
    let scratch = Scratch::new();
    let lines = [
        "create folders path",
        "create directories path",
        "click buttons mouse",
        "click menus mouse",
    ];
    scratch.write("corpus/text.txt", (lines.join("\n") + "\n").repeat(300));
    scratch
}

#[test]
fn vectors_are_trained_repeatably_and_survive_an_export() {
    let scratch = with_corpus();
    for model in ["a", "b"] {
        scratch.run(&format!(
            "embed train corpus --out {model} --dim 16 --sample 0 --epochs 5 --threads 2"
        ));
    }
    assert_eq!(
        std::fs::read(scratch.path("a")).unwrap(),
        std::fs::read(scratch.path("b")).unwrap()
    );
    assert_eq!(scratch.results("words a Folder --top 1", "word"), ["directories"]);
    assert_eq!(scratch.run("words a zzyzx --json"), "{\"results\":[]}\n");

    scratch.run("embed export a --format word2vec --out a.bin");
    scratch.run("embed import a.bin --format word2vec --out imported");
    assert_eq!(scratch.results("words imported folders --top 1", "word"), ["directories"]);
    scratch.refuses("words imported folders --related", "output vectors");
    scratch.refuses("words a folders --synonyms", "word database");
}

#[test]
fn a_database_is_built_updated_and_exported() {
    let scratch = with_corpus();
    scratch.run("wordsim build corpus --out words.db");
    assert_eq!(scratch.results("words words.db folder --top 1", "word"), ["directories"]);
    assert_eq!(
        scratch.results("words words.db folder --top 1 --synonyms", "word"),
        ["directories"]
    );

    scratch.write("more.txt", "click links mouse\n".repeat(300));
    scratch.run("wordsim update words.db more.txt");
    assert!(scratch.results("words words.db button --top 2", "word").contains(&"links".into()));
    scratch.run("wordsim export words.db --format csv --out pairs.csv");
    assert!(scratch.read("pairs.csv").contains("\nfolder,directori,"));
}

#[test]
fn bad_input_names_its_cause_and_destroys_nothing() {
    let scratch = with_corpus();
    scratch.write("empty.txt", "the of\n");
    scratch.refuses("embed train empty.txt --out model", "no ");
    scratch.refuses("embed train corpus --out model --dim 0", "dimension");
    scratch.refuses("embed train corpus --out missing/model", "does not exist");
    scratch.refuses("embed train corpus --out corpus/text.txt", "also an input");
    scratch.refuses("wordsim build corpus --out corpus/text.txt", "also an input");
    scratch.refuses("words empty.txt folder", "not a bugsift embedding model or word database");
    scratch.refuses("words model folder --threshold nan", "not a number");
    assert!(!scratch.path("model").exists());
}

#[test]
fn imported_text_may_have_a_byte_order_mark_but_is_never_read_as_binary() {
    let scratch = Scratch::new();
    scratch.write("glove.txt", "\u{feff}cat 0.1 0.2\ndog 0.2 0.1\n");
    scratch.run("embed import glove.txt --format glove --out model");
    assert_eq!(scratch.results("words model cat", "word"), ["dog"]);
    scratch.write("text.vec", "2 2\ncat 0.1 0.2\ndog 0.2 0.1\n");
    scratch.refuses("embed import text.vec --format word2vec --out model", "`text`");
    scratch.write("twice.txt", "cat 0.1 0.2\ncat 0.2 0.1\n");
    scratch.refuses("embed import twice.txt --format glove --out model", "given twice");
    scratch.run("embed import twice.txt --format glove --out model --rename");
    assert_eq!(scratch.results("words model cat", "word"), ["cat_1"]);
}

#[test]
fn a_failed_training_is_not_advised_to_do_what_it_did() {
    let scratch = Scratch::new();
    scratch.write("text.txt", "cats chase mice\n");
    for (flag, advice) in [("", "try --sample 0"), ("--sample 0", "try more --epochs")] {
        let line = format!("embed train text.txt --out model --min-count 1 --epochs 1 {flag}");
        let warnings = String::from_utf8(scratch.command(&line).output().unwrap().stderr).unwrap();
        assert!(warnings.contains(advice), "{warnings}");
    }
}
