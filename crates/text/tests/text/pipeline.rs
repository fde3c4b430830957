//! Tokens, terms and stored settings.

use bugsift_text::{
    Analyzer, AnalyzerSettings, Compounds, DropNumbers, Filter, Identifiers, Lemmatizer, Length,
    Lowercase, PartOfSpeech, Pipeline, PipelineBuilder, Stemmer, StopWords, Whitespace, restore,
};

const SAMPLE: &str = "The readfile dirs of 2 HTTPServers crashed: public ошибки 内存 ran";

#[track_caller]
fn check(pipeline: &Pipeline, text: &str, terms: &str) {
    assert_eq!(pipeline.terms(text).join(" "), terms);
}

#[test]
fn software_tokens_stay_whole() {
    let tokens = Pipeline::builder().build();
    check(&tokens, "C++11, c#; F#. i++ a#b", "C++ 11 c# F# i a b");
    check(&tokens, ".NET, ASP.NET asp.net java.net.URL", ".NET ASP .NET asp .net java net URL");
    check(&tokens, "1.2.3. hadoop-2.7.jar 1..9", "1.2.3 hadoop 2.7 jar 1 9");
    check(&tokens, "don't isn’t Bob's we're b'text'", "don't isn’t Bob we b text");
    check(&tokens, r"a/b/Foo.java C:\dir non-null std::io", "a b Foo java C dir non null std io");
    check(&tokens, "naïve—हिन्दी 🙂x", "naïve हिन्दी x");
}

#[test]
fn identifiers_are_whole_and_split() {
    let words = PipelineBuilder::words().build();
    check(&words, "self.foo_bar fooBar __init__", "self foobar foo bar foobar foo bar init");
    check(&words, "django.db.models.Q", "django db models q");
    check(&words, "XMLHttpRequest URLs", "xmlhttprequest xml http request urls");
    check(&words, "utf8 v1.2.3 E0308", "utf8 utf v1.2.3 1.2.3 e0308 0308");
    check(&words, "3f9ca2be 0xFF ___", "3f9ca2be 0xff");
    check(&words, &"x".repeat(81), "");
    let parts = Pipeline::builder().filter(Identifiers::parts_only()).build();
    check(&parts, "readFile x", "read File x");
}

#[test]
fn ready_made_pipelines_differ_as_stated() {
    let text = "The static indices can't be added on iOS";
    check(&Pipeline::default(), text, "static index add ios os");
    check(&Pipeline::code(), text, "index add ios os");
    check(&Pipeline::lemmas(), "Directories ran", "directory run");
    check(&Pipeline::ngrams(), "Bug é", "^bu ^bug bug bug$ ug$ ^é$");
    assert_eq!(Pipeline::default().words("The openFiles"), ["openfiles", "open", "files"]);
}

#[test]
fn compounds_give_the_terms_of_their_camel_case() {
    let pipeline = Pipeline::default();
    for (compound, camel_case) in [
        ("readfile", "readFile"),
        ("MAX_FILESIZE", "maxFileSize"),
        ("userid", "userId"),
        ("getFailedtasks", "getFailedTasks"),
    ] {
        assert_eq!(pipeline.terms(compound), pipeline.terms(camel_case));
    }
    let words = "histogram notable carpets anything javascript timestamps testability heathrow";
    assert_eq!(pipeline.words(words).join(" "), words);
}

#[test]
fn other_languages_are_searchable() {
    let pipeline = Pipeline::default();
    for (query, report) in [
        ("内存泄漏", "关闭窗口后出现内存泄漏问题"),
        ("锁", "多线程死锁"),
        ("json 解析", "无法解析JSON文件"),
        ("メモリ", "起動時にメモリリークが発生する"),
        ("データ", "ﾃﾞｰﾀが壊れる"),
        ("ошибка отчет", "Ошибки при создании отчётов"),
        ("메모리", "메모리가 부족합니다"),
        ("café api", "cafe\u{301} ＡＰＩ"),
    ] {
        let (wanted, found) = (pipeline.terms(query), pipeline.terms(report));
        assert!(!wanted.is_empty() && wanted.iter().all(|term| found.contains(term)), "{found:?}");
    }
    check(&pipeline, "и при этом", "");
}

#[test]
fn lemmas_suit_software() {
    let lemmatizer = Lemmatizer::default();
    for word in
        "ios aws redis css string data status class kubernetes thread speed bit owner".split(' ')
    {
        assert_eq!(lemmatizer.lemma(word), word);
    }
    let forms = "ran=run found=find caches=cache classes=class queries=query logged=log \
                 hoping=hope refactored=refactor deserializing=deserialize iterators=iterator \
                 plugins=plugin urls=url thrown=throw larger=large was=be children=child";
    for (form, lemma) in forms.split(' ').filter_map(|pair| pair.split_once('=')) {
        assert_eq!(lemmatizer.lemma(form), lemma);
    }
    assert_eq!(lemmatizer.lemma_as("leaves", PartOfSpeech::Noun), "leaf");
    assert_eq!(lemmatizer.lemma_as("leaves", PartOfSpeech::Verb), "leave");
    assert_eq!(lemmatizer.lemma_as("is", PartOfSpeech::Verb), "be");
}

#[test]
fn settings_rebuild_each_built_in_stage() {
    let unusual = Pipeline::builder()
        .tokenizer(Whitespace)
        .filter(Identifiers::parts_only().compounds(Compounds::new([("ser", 3), ("adfile", 3)])))
        .filter(Lowercase)
        .filter(StopWords::new(["dirs", "the"]).without(["the"]))
        .filter(Length { min: 1, max: 8 })
        .filter(DropNumbers)
        .filter(Stemmer::porter().with_exceptions([("ran", "run")]))
        .build();
    let synonyms = Pipeline::with_synonyms("dir: folder".parse().unwrap());
    let (lemmas, ngrams) = (Pipeline::lemmas(), Pipeline::ngrams());
    let all: [&dyn Analyzer; 7] = [
        &Pipeline::default(),
        &Pipeline::code(),
        &lemmas,
        &ngrams,
        &synonyms,
        &unusual,
        &Whitespace,
    ];
    for analyzer in all {
        let restored = restore(&analyzer.settings(), None).unwrap();
        assert_eq!(restored.terms(SAMPLE), analyzer.terms(SAMPLE));
        assert_eq!(all.iter().filter(|it| it.settings() == restored.settings()).count(), 1);
    }
}

/// Stored models hold settings like these, so they must keep their meaning.
#[test]
fn stored_settings_stay_readable() {
    let json = r#"["software",{"identifiers":{"whole":true}},"lowercase",{"stop_words":["the"]},
                   {"stemmer":{"algorithm":"porter2_or_russian","exceptions":{"ran":"run"}}}]"#;
    let analyzer = restore(&AnalyzerSettings::Pipeline { json: json.into() }, None).unwrap();
    assert_eq!(analyzer.terms("The openFiles ran"), ["openfil", "open", "file", "run"]);

    for json in ["", "[]", r#"["lowercase"]"#, r#"["software","unheard_of"]"#] {
        let error = restore(&AnalyzerSettings::Pipeline { json: json.into() }, None).err().unwrap();
        assert!(error.to_string().contains("cannot rebuild the stored pipeline"));
    }
}

#[test]
fn an_own_stage_must_be_supplied_again() {
    struct Twice;
    impl Filter for Twice {
        fn apply(&self, word: &str, emit: &mut dyn FnMut(&str)) {
            emit(word);
            emit(word);
        }
    }
    let own = || Pipeline::builder().filter(Twice);
    let settings = own().build().settings();
    assert!(restore(&settings, None).err().unwrap().to_string().contains("Twice"));
    assert!(settings.require(&own().build()).is_ok());
    assert!(settings.require(&own().filter(Lowercase).build()).is_err());
}

#[test]
fn a_callback_may_use_the_same_pipeline() {
    let (pipeline, mut inner) = (Pipeline::default(), Vec::new());
    pipeline.analyze("files", &mut |_| inner = pipeline.terms("crashes"));
    assert_eq!(inner, ["crash"]);
}
