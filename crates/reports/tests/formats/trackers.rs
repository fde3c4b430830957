//! Each format's values reach the right fields.

use super::*;

fn read(name: &str) -> ReportSet {
    ReadOptions::new().load([fixture(name)]).unwrap()
}

fn comments(report: &Report) -> Vec<(&str, Option<Timestamp>)> {
    report.comments.iter().map(|comment| (comment.body.as_str(), comment.created)).collect()
}

#[test]
fn native_keeps_every_key_and_takes_numbers_and_nulls() {
    let reports = read("native.jsonl").reports;
    let file = std::fs::read_to_string(fixture("native.jsonl")).unwrap();
    assert_eq!(jsonl(&reports[..1]).lines().next(), file.lines().next());
    assert_eq!((ids(&reports), links(&reports)), (vec!["1", "2"], vec![None, Some("1")]));
    assert_eq!(reports[1].created, at("2024-01-15T08:00Z"));
    assert_eq!(Vec::from_iter(reports[1].fields.values()), ["2.0"]);

    // An unknown key takes the record off the fast path.
    let slow = load("a", file.replacen('{', r#"{"extra":{"issues":[]},"#, 1));
    assert_eq!(slow.reports, reports);
}

#[test]
fn github_graphql_pages() {
    let set = read("github-graphql.json");
    assert_eq!(links(&set.reports), [None, Some("1"), Some("2"), Some("acme/lib#1")]);
    let [fixed, duplicate, ..] = &set.reports[..] else { panic!() };
    assert_eq!(fixed.fields["closed_by"], "9,11");
    assert_eq!(fixed.fix_commit.as_deref(), Some("def456"));
    assert_eq!((fixed.repo.as_deref(), &fixed.tags[..]), (Some("acme/app"), &["bug".into()][..]));
    assert_eq!((fixed.fixed, duplicate.fixed), (at("2024-02-01T10:00Z"), None));
    assert_eq!(duplicate.status.as_deref(), Some("closed duplicate"));
    assert_eq!(set.summary.warnings, [""; 0]);
}

#[test]
fn github_rest_counts_pull_requests() {
    let set = read("github-rest.json");
    assert_eq!((ids(&set.reports), set.summary.pull_requests), (vec!["1"], 1));
    assert_eq!(set.summary.to_string(), "1 report, 1 pull request skipped");
    assert_warned(&set, "line 2: skipped a pull request");
}

#[test]
fn gh_list_names_closing_pull_requests() {
    let list = r#"[{"id":"I_1","number":3,"title":"Crash","state":"CLOSED",
        "closedByPullRequestsReferences":[{"number":4,"repository":{"name":"app","owner":{"login":"acme"}}}]}]"#;
    let reports = load("a", list).reports;
    assert_eq!((reports[0].id.as_str(), reports[0].fields["closed_by"].as_str()), ("3", "4"));
}

#[test]
fn incomplete_exports_are_pointed_out() {
    let list = |count| {
        let issues: Vec<_> =
            (0..count).map(|n| format!(r#"{{"number":{n},"title":"t"}}"#)).collect();
        load("a", format!("[{}]", issues.join(",")))
    };
    assert_warned(&list(30), "exactly 30");
    assert_warned(&list(1000), "exactly 1000");
    assert_eq!(list(31).summary.warnings, [""; 0]);
    let page = r#"{"total":9,"issues":[{"key":"A-1","fields":{"summary":"t"}}]}"#;
    assert_warned(&load("a", page), "1 of the 9");
    assert_warned(&load("a", page.replace(r#""total":9"#, r#""isLast":false"#)), "more follow");
}

#[test]
fn gitlab_rest() {
    let reports = read("gitlab.json").reports;
    assert_eq!((ids(&reports), links(&reports)), (vec!["7"], vec![Some("5")]));
    assert_eq!((reports[0].repo.as_deref(), reports[0].score), (Some("a/b"), Some(2)));
}

#[test]
fn jira_rich_text_becomes_markdown() {
    let report = &read("jira.json").reports[0];
    let body = "Call `start()`\nhttps://example.org/log\n\n- one\n- two\n\n\
        ```java\nat App.main(App.java:3)\n```";
    assert_eq!(report.body, body);
    assert_eq!((report.created, report.fixed), (at("2024-01-15T08:00Z"), None));
    assert_eq!(report.duplicate_of.as_deref(), Some("APP-1"));
    assert_eq!(report.url.as_deref(), Some("https://jira.example.org/browse/APP-2"));
    assert_eq!(report.fields["component"], "core, ui");
}

#[test]
fn jira_csv_has_repeated_columns_and_links_in_both_directions() {
    let reports = read("jira.csv").reports;
    assert_eq!(ids(&reports), ["APP-1", "APP-2", "APP-3"]);
    assert_eq!(links(&reports), [None, Some("APP-1"), Some("APP-1")]);
    assert_eq!(reports[0].tags, ["crash", "startup"]);
    assert_eq!(reports[0].body, "It exits, \"always\".\nEvery time.");
    assert_eq!(reports[0].fixed, at("2024-02-01T13:00Z"));
    assert_eq!(comments(&reports[0])[0], ("Seen; on Linux", at("2024-01-14T08:00Z")));
}

#[test]
fn jira_xml() {
    let report = &read("jira.xml").reports[0];
    assert_eq!(report.title, "Dies at launch 😀");
    assert_eq!(report.body, "<p>red</p> a && b <b>bold</b>");
    assert_eq!(report.status.as_deref(), Some("Open"));
    assert_eq!(report.duplicate_of.as_deref(), Some("APP-1"));
    assert_eq!(comments(report), [("Seen", at("2024-01-16T08:00Z"))]);
}

#[test]
fn bugzillas_first_comment_is_the_body() {
    for name in ["bugzilla.xml", "bugzilla.json"] {
        let reports = read(name).reports;
        assert_eq!((ids(&reports), links(&reports)), (vec!["2"], vec![Some("1")]));
        assert_eq!((&*reports[0].body, reports[0].created), ("It exits.", at("2024-01-15T08:00Z")));
        assert_eq!(comments(&reports[0]), [("Seen", at("2024-01-16T08:00Z"))]);
        assert!(reports[0].fields.is_empty());
    }
    assert_eq!(read("bugzilla.xml").summary.skipped, 1);
}

#[test]
fn stack_exchange_answers_and_links() {
    for names in [["Posts.xml", "PostLinks.xml"], ["PostLinks.xml", "Posts.xml"]] {
        let ReportSet { reports, summary, .. } =
            ReadOptions::new().load(names.map(fixture)).unwrap();
        assert_eq!((ids(&reports), links(&reports)), (vec!["2", "3"], vec![None, Some("2")]));
        assert_eq!([&reports[0].tags[..], &reports[1].tags].concat(), ["c#", "crash", "c++"]);
        assert_eq!((reports[0].comments.len(), reports[0].score), (2, Some(-3)));
        assert_eq!(summary.skipped, 2);
    }
    assert_warned(&read("PostLinks.xml"), "in no Posts.xml");
}

#[test]
fn benchmarks() {
    let report = &read("buglocator.xml").reports[0];
    assert_eq!((&*report.title, &*report.body), ("A \"final\" café", "return \"\";"));
    assert_eq!(report.created, at("2024-01-03T09:30Z"));
    assert_eq!(report.fixed_files, ["org.acme.App.java"]);

    let report = &read("ye.tsv").reports[0];
    assert_eq!(
        [&*report.id, &report.title, &report.body],
        ["42", "Crash on start", "\"Save\" exits"]
    );
    assert_eq!(
        (report.created, report.fixed),
        (at("2024-01-13T09:30:15Z"), at("2024-02-01T10:00Z"))
    );
    assert_eq!(report.fixed_files, ["App UI/src/App.java", "core/Main.java"]);

    let report = &read("swebench.jsonl").reports[0];
    assert_eq!(
        [&*report.id, &report.title, &report.body],
        ["acme__app-9", "Crash on start", "It exits."]
    );
    assert_eq!(report.fixed_files, ["app/main.py", "app/new.py"]);
}

#[cfg(feature = "xlsx")]
#[test]
fn workbook() {
    let reports = read("bugs.xlsx").reports;
    assert_eq!(ids(&reports), ["101", "102", "103", "104"]);
    assert_eq!((reports[0].created, links(&reports)[2]), (at("2024-01-10T09:30:15Z"), Some("101")));
    let bytes = std::fs::read(fixture("bugs.xlsx")).unwrap();
    let small = ReadOptions::new().max_record_bytes(bytes.len() / 10);
    assert_refused(&small, "a", &bytes, &["unpacks to more than the limit"]);
}

#[test]
fn one_report() {
    let options = ReadOptions::new();
    let event = options.read_one(fixture("github-event.json")).unwrap();
    assert_eq!((&*event.id, &*event.body), ("7", "It exits.\nAlways."));
    assert_eq!(
        options.read_one(fixture("report.md")).unwrap(),
        Report::new("", "Crash on start", "It exits.")
    );
    assert_eq!(ids(&read("report.md").reports), ["report"]);
    for (text, title) in [
        ("[Bug] Crash\nid,title\n1,a", "[Bug] Crash"),
        ("{code}\nx", "{code}"),
        ("<div> is not drawn", "<div> is not drawn"),
        ("#include fails", "#include fails"),
        ("---\ntitle: \"Crash\"\n---\nIt exits.", "Crash"),
        (r#"{"title": "Crash"}"#, "Crash"),
    ] {
        assert_eq!(options.parse_one(text).unwrap().title, title);
    }
    for (text, problem) in [
        (" \n", "empty"),
        (r#"[{"title":"a"},{"title":"b"}]"#, "several"),
        (r#"{"action":"opened","number":9,"pull_request":{"title":"Fix"}}"#, "pull request"),
    ] {
        let message = options.parse_one(text).unwrap_err().to_string();
        assert!(message.contains(problem), "{message}");
    }
}
