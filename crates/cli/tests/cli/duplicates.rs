use crate::scratch::Scratch;

#[test]
fn a_store_answers_as_its_files_do_and_takes_changes() {
    let scratch = Scratch::with_tracker();
    let ask = |source| {
        scratch.results(&format!("duplicates 'token expires early' --top 1 {source}"), "id")
    };
    assert!(scratch.run("import bugs.csv --store store").starts_with("4 added"));
    assert_eq!([ask("--reports bugs.csv"), ask("--store store")], [["2"], ["2"]]);

    scratch.write("new.jsonl", r#"{"id": 5, "title": "Token expires too early"}"#);
    assert!(
        scratch.run("import new.jsonl --delete 2 --compact --store store").contains("1 deleted")
    );
    assert_eq!(ask("--store store"), ["5"]);
}

#[test]
fn filters_choose_what_is_listed() {
    let scratch = Scratch::with_tracker();
    let ask = |flags| {
        scratch
            .results(&format!("duplicates 'token icons' --reports bugs.csv --top 1 {flags}"), "id")
    };
    assert_eq!([ask("--status CLOSED"), ask("--since 2020-01-03")], [["2"], ["3"]]);
    assert_eq!(
        scratch.run("duplicates 'printer on fire' --reports bugs.csv"),
        "no likely duplicate\n"
    );
}

#[test]
fn a_copy_is_said_to_have_similar_text() {
    let line = "duplicates 'Blurry icons\nThe toolbar is hard to read.' --reports bugs.csv";
    assert!(Scratch::with_tracker().run(line).contains("Blurry icons\n         similar text\n"));
}

#[test]
fn a_scan_groups_reports_that_say_the_same() {
    let scratch = Scratch::with_tracker();
    scratch.write(
        "new.jsonl",
        r#"{"id": 5, "title": "Blurry icons", "body": "The toolbar is hard to read."}"#,
    );
    assert_eq!(scratch.results("scan --reports bugs.csv --reports new.jsonl", "id"), ["3"]);
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let scratch = Scratch::new();
    scratch
        .write("bugs.jsonl", r#"{"id": "1\u0007", "title": "crash \u009b2J\r on \u202e start"}"#);
    for format in ["", "--markdown", "--json"] {
        let output =
            scratch.run(&format!("duplicates crash --reports bugs.jsonl --top 1 {format}"));
        assert!(
            output.contains("crash") && !output.contains(['\u{7}', '\u{9b}', '\r', '\u{202e}']),
            "{output:?}"
        );
    }
}

#[test]
fn a_mistyped_store_is_not_made() {
    let scratch = Scratch::new();
    scratch.refuses("duplicates crash --store stoer", "stoer");
    scratch.refuses("import --delete 1 --store stoer", "stoer");
    assert!(!scratch.path("stoer").exists());
}

#[test]
fn a_report_is_not_replaced_by_a_stranger_with_its_id() {
    let scratch = Scratch::new();
    scratch.write("jan/export.csv", "title,description\nFirst crash,On start\n");
    scratch.write("feb/export.csv", "title,description\nSecond crash,On exit\n");
    scratch.write("a.jsonl", r#"{"id": 1, "title": "Slow", "repo": "shop/a"}"#);
    scratch.write("b.jsonl", r#"{"id": 1, "title": "Ugly", "repo": "shop/b"}"#);
    scratch.run("import jan/export.csv a.jsonl --store store");
    scratch.refuses("import feb/export.csv --store store", "different report");
    scratch.refuses("import b.jsonl --store store", "shop/a");
}

#[test]
fn a_stored_text_file_does_not_match_itself() {
    let scratch = Scratch::with_tracker();
    scratch.write("bug-9.md", "# Token is lost\n\nAfter a restart.");
    scratch.run("import bugs.csv bug-9.md --store store");
    assert_eq!(scratch.results("duplicates --report bug-9.md --store store --top 1", "id"), ["2"]);
}

#[test]
fn the_encoding_of_an_export_does_not_garble_the_report() {
    let scratch = Scratch::new();
    scratch.write("bugs.csv", b"id,title\n1,Gr\xf6\xdfe\n2,Farbe\n");
    scratch.write("utf8.md", "Größe");
    scratch.write("latin.md", b"Gr\xf6\xdfe");
    for report in ["utf8.md", "latin.md"] {
        let flags = "--reports bugs.csv --encoding windows-1252 --method bm25f";
        assert_eq!(scratch.results(&format!("duplicates --report {report} {flags}"), "id"), ["1"]);
    }
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    let scratch = Scratch::with_tracker();
    scratch.run("import bugs.csv --store store");
    for (line, cause) in [
        ("duplicates x --store store --encoding nonsense", "--encoding says how"),
        ("scan --store store --format csv", "--format says how"),
        ("import --compact --store store --column title=Name", "--column says how"),
        ("locate x --date-order dmy", "--date-order says how"),
        ("train --format csv", "--format says how"),
        ("duplicates x --store store --top 0", "at least 1"),
        ("locate x --top 0", "at least 1"),
        ("eval duplicates bugs.csv --run theirs.run --runs runs", "each --method"),
        ("eval duplicates bugs.csv --qrels qrels --plot plot.svg", "need a --method"),
    ] {
        scratch.refuses(line, cause);
    }
    assert!(!scratch.path("runs").exists());
}
