//! Methods by name.

use bugsift_retrieve::{method, method_names};

use crate::snapshot_of;

#[test]
fn every_name_finds_the_obvious_document_and_records_settings_that_rebuild_it() {
    let snapshot = snapshot_of(&["heap | full", "disk | slow", "font | small"]);
    for name in method_names() {
        let made = method(name, &[]).unwrap();
        let ranking = made.retriever(&snapshot).unwrap().retrieve(&"slow disk".into(), 1).unwrap();
        assert_eq!(ranking[0].id, "1", "{name}");

        let pairs: Vec<_> =
            made.parameters().iter().map(|(key, value)| format!("{key}={value}")).collect();
        let pairs: Vec<_> = pairs.iter().map(String::as_str).collect();
        assert_eq!(method(name, &pairs).unwrap().parameters(), made.parameters());
    }
}

#[test]
fn overrides_are_recorded_as_typed() {
    let bm25f = method("bm25f", &["b=0.3", "k3 = 8", "weights.title=2", "idf=log2"]).unwrap();
    let recorded = serde_json::to_string(&bm25f.parameters()).unwrap();
    for part in [r#""b":0.3"#, r#""k3":8.0"#, r#"{"title":2.0}"#, r#""idf":"log2""#] {
        assert!(recorded.contains(part), "{recorded}");
    }
    let lda = method("lda", &["seed=18446744073709551615"]).unwrap();
    assert_eq!(lda.parameters()["seed"], u64::MAX);
}

#[test]
fn a_bad_name_or_setting_says_what_is_wrong() {
    let cases = [
        ("bm26", "k1=1", "`bm26` is not one of vsm, tfidf"),
        ("bm25", "k1", "`k1` is not of the form key=value"),
        ("bm25", "k2=1", "no `k2`; this method has"),
        ("jsm", "seed=1", "this method has none"),
        ("bm25", "b=1.5", "invalid b: 1.5 is not from 0 to 1"),
        ("bm25", "k1=high", "invalid k1: invalid type"),
        ("bm25", "k1=1e99", "invalid k1: inf is not from"),
        ("bm25", "k1.title=1", "`k1` has no entries"),
        ("bm25", "weights=2", "`weights.NAME=2`"),
        ("bm25", "weights.title=-1", "invalid weights.title"),
        ("bm25", "field_b.title=0.5", "needs `lengths`"),
        ("vsm", "tf=cube", "expected one of `raw`, `log`"),
        ("lda", "topics=0", "invalid topics: 0 is not from 1 to 2000"),
    ];
    for (name, pair, expected) in cases {
        let message = method(name, &[pair]).err().expect(pair).to_string();
        assert!(message.contains(expected), "{message}");
    }
    let misspelt = method("bm25f", &["weights.titel=2"]).unwrap().retriever(&snapshot_of(&["a"]));
    assert!(misspelt.err().unwrap().to_string().contains("title, body, not `titel`"));
}
