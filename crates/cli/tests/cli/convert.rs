use crate::scratch::Scratch;

#[test]
fn stray_quotes_never_swallow_rows() {
    let scratch = Scratch::new();
    scratch
        .write("dump.tsv", "id\ttitle\tbody\n1\t\"Open fails\ta\n2\tother\tb\n3\tscreen 27\"\tc\n");
    scratch.refuses("convert dump.tsv", "line 2");
    scratch.write("trace.tsv", "id\ttitle\tbody\n1\tCrash\t\"Error\n\tat a\tb\"\n");
    assert_eq!(scratch.json_lines("convert trace.tsv")[0]["body"], "Error\n\tat a\tb");
}

#[test]
fn a_reopened_report_is_no_longer_fixed() {
    let scratch = Scratch::new();
    scratch.write(
        "old.jsonl",
        r#"{"id": 1, "title": "Crash", "status": "closed", "fixed": "2024-02-01T00:00:01Z"}"#,
    );
    scratch.write("new.jsonl", r#"{"id": 1, "title": "Crash", "status": "open"}"#);
    let merged = scratch.json_lines("convert old.jsonl new.jsonl");
    assert!(merged.len() == 1 && merged[0]["fixed"].is_null(), "{merged:?}");
}

#[test]
fn globs_without_a_repository_are_refused() {
    Scratch::with_tracker().refuses("convert bugs.csv --include '*.py'", "--repo");
}
