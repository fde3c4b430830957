use bugsift_dedup::{Filter, Finder, Found, Progress, Report, Search, method_names};

use crate::{TITLES, backlog, finder, hour, ids, tracker};

fn likely(finder: &Finder, text: &str) -> Found {
    finder.search(&Report::from_text(text), &Search::default()).unwrap()
}

fn nearest(finder: &Finder, text: &str, top: usize) -> Found {
    finder.search(&Report::from_text(text), &Search::top(top)).unwrap()
}

fn linked(id: &str, title: &str, target: &str) -> Report {
    Report { duplicate_of: Some(target.into()), ..Report::new(id, title, "") }
}

#[test]
fn a_rewording_is_likely_and_a_new_problem_is_not() {
    let finder = finder(backlog());
    let found = likely(&finder, "Crash while saving large files");
    assert_eq!(ids(&found), ["0"]);
    assert!(found.results[0].likely && found.results[0].words.contains(&"saving".to_owned()));
    for (reworded, id) in [
        (
            "Login does not work behind the corporate proxy\nAuthentication times out at the office.",
            "2",
        ),
        ("Last page is missing when I print\nEvery document comes out one sheet short.", "5"),
    ] {
        assert_eq!(ids(&likely(&finder, reworded)), [id], "{reworded}");
    }
    for new in ["Bluetooth keyboard repeats letters", "Terminal ignores the chosen font size"] {
        assert_eq!(likely(&finder, new).to_markdown(), "No likely duplicate.\n");
        let found = nearest(&finder, new, 3);
        assert!(found.results.len() == 3 && found.results.iter().all(|result| !result.likely));
    }
}

#[test]
fn every_method_groups_by_bucket_and_never_matches_the_report_itself() {
    let mut reports = backlog();
    reports.push(linked("again", "Saving a large file crashes", "0"));
    reports.push(linked("chained", "Crash on saving", "again"));
    reports.push(Report::new("query", "Large file crashes on saving", ""));
    let (query, finder) = (reports[reports.len() - 1].clone(), finder(reports));
    for method in method_names() {
        let search = Search { method: method.into(), explain: true, ..Search::top(20) };
        let found = finder.search(&query, &search).unwrap();
        let bucket = found.results.iter().find(|result| result.id == "0").expect(method);
        let members: Vec<_> = bucket.members.iter().map(|member| member.id.as_str()).collect();
        assert_eq!(members, ["again", "chained"], "{method}");
        assert!(!bucket.words.is_empty() && !bucket.reasons.is_empty(), "{method}");
        assert!(
            ["again", "chained", "query"].iter().all(|id| !ids(&found).contains(id)),
            "{method}"
        );
    }
}

#[test]
fn every_method_lists_as_many_as_are_asked_for() {
    let finder = finder(backlog());
    for method in method_names() {
        for (text, top, count) in [("Printing", 5, 5), ("Printing", 50, 12), ("Bluetooth", 3, 3)] {
            let search = Search { method: method.into(), ..Search::top(top) };
            let results = finder.search(&Report::from_text(text), &search).unwrap().results;
            assert_eq!(results.len(), count, "{method} {text}");
            assert!(results.is_sorted_by(|a, b| a.score >= b.score), "{method} {text}");
        }
    }
}

#[test]
fn the_first_results_depend_neither_on_how_many_follow_nor_on_earlier_searches() {
    let reports = tracker(180, 1);
    let (used, text) = (finder(reports.clone()), reports[7].text());
    let many = nearest(&used, &text, 100).results;
    assert_eq!(many.len(), 100);
    assert_eq!(nearest(&used, &text, 10).results, many[..10]);
    assert_eq!(nearest(&finder(reports), &text, 40).results[..24], many[..24]);
}

#[test]
fn asking_for_very_many_does_not_change_the_first() {
    // The oldest report matches worst, so only a very long list reaches it. Its place would win.
    let place = [("product", "editor"), ("component", "gpu"), ("type", "bug"), ("version", "9")];
    let fields = place.map(|(name, value)| (name.into(), value.into())).into();
    let query = Report { fields, ..Report::new("", "Heap", "The heap.") };
    let worst = Report {
        id: "worst".into(),
        body: "Heap, with many other words around it.".into(),
        score: Some(1 << 30),
        ..query.clone()
    };
    let others = (100..800).map(|number| Report::new(number.to_string(), "Heap", "The heap."));
    let finder = finder(backlog().into_iter().chain([worst]).chain(others));
    for method in ["default", "rep", "bm25f"] {
        let search = |top| Search { method: method.into(), ..Search::top(top) };
        let [few, all] =
            [10, 1_000].map(|top| finder.search(&query, &search(top)).unwrap().results);
        assert_eq!((&few[..], all.len()), (&all[..10], 713), "{method}");
        assert!(all.is_sorted_by(|a, b| a.score >= b.score), "{method}");
    }
}

#[test]
fn links_that_form_a_cycle_or_lead_nowhere_do_no_harm() {
    let reports = [
        linked("a", "Heap full", "b"),
        linked("b", "Heap full", "a"),
        linked("c", "Heap", "c"),
        linked("d", "Heap", "gone"),
    ];
    let found = nearest(&finder(reports), "Heap full", 10);
    assert_eq!(found.results.iter().map(|result| result.size).collect::<Vec<_>>(), [2, 1, 1]);
}

#[test]
fn a_duplicate_of_two_reports_joins_their_buckets() {
    let both = Report { also_duplicate_of: vec!["3".into()], ..linked("both", "Lost", "7") };
    let found = nearest(&finder(backlog().into_iter().chain([both])), TITLES[7], 1);
    assert_eq!((ids(&found), found.results[0].size), (vec!["3"], 3));
}

#[test]
fn reports_that_differ_only_in_a_code_are_kept_apart() {
    let texts = [
        "Build fails with error E0277 after upgrading\nThe compiler stops at once.",
        "Upload is rejected by the gateway\nThe gateway answers with status 413 every time.",
        "TestSnapshotRestore fails on trunk",
    ];
    let others = [("E0277", "E0308"), ("413", "502"), ("Restore", "Delete")];
    let stored = texts.map(|text| Report { id: text.into(), ..Report::from_text(text) });
    let finder = finder(backlog().into_iter().chain(stored));
    for (text, (code, other)) in texts.into_iter().zip(others) {
        assert_eq!(ids(&likely(&finder, text)), [text]);
        assert_eq!(ids(&likely(&finder, &text.replace(code, other))), [""; 0]);
    }
}

#[test]
fn template_text_is_ignored() {
    let filled = |what: &str| {
        format!(
            "### What happened?\nPlease describe the problem as clearly as you can.\n{what}\n\
             ### Steps to reproduce\nOperating system and version:\n- [ ] I searched the open issues\n"
        )
    };
    let mut reports = backlog();
    reports.iter_mut().for_each(|report| report.body = filled(&report.title.to_lowercase()));
    reports.push(Report::new("unfilled", "Bug report", filled("")));
    let finder = finder(reports);
    assert_eq!(ids(&likely(&finder, &format!("Bug report\n{}", filled("")))), [""; 0]);
    assert_eq!(
        ids(&likely(&finder, &format!("Sound stutters\n{}", filled("Audio lags.")))),
        [""; 0]
    );
    let found =
        likely(&finder, &format!("Last page is not printed\n{}", filled("Printing drops it.")));
    assert_eq!(ids(&found), ["5"]);
    assert!(!found.results[0].words.contains(&"reproduce".to_owned()));
}

#[test]
fn a_template_that_only_one_stored_report_has_makes_no_duplicate() {
    let body = "**Describe the bug**\nSay clearly what went wrong.\n**Expected behavior**\nSay what you expected.";
    let stored = [Report::new("form", "[BUG]", body), Report::new("bare", "Bug report", "")];
    let finder = finder(backlog().into_iter().chain(stored));
    for text in [format!("[BUG]\n{body}"), format!("Sound stutters\n{body}"), "Bug report".into()] {
        assert_eq!(ids(&likely(&finder, &text)), [""; 0], "{text}");
    }
}

#[test]
fn a_symptom_that_many_reports_share_is_not_taken_for_a_template() {
    let body = "The connection was reset by the remote host";
    let outbreak =
        (0..6).map(|number| Report::new(format!("reset{number}"), "Sync stops with a reset", body));
    let found =
        nearest(&finder(backlog().into_iter().chain(outbreak)), &format!("Sync broken\n{body}"), 1);
    assert!(
        found.results[0].id.starts_with("reset")
            && found.results[0].words.contains(&"remote".to_owned())
    );
}

#[test]
fn closeness_in_time_and_component_is_not_enough() {
    let place = [("product", "editor"), ("component", "gpu"), ("version", "9")];
    let report = |id, title| Report {
        created: hour(100),
        fields: place.map(|(name, value)| (name.into(), value.into())).into(),
        tags: vec!["regression".into()],
        ..Report::new(id, title, "")
    };
    let finder =
        finder(backlog().into_iter().chain([report("near", "Cursor flickers in fullscreen")]));
    let found = finder.search(&report("", "Shadows are missing in fullscreen"), &Search::default());
    assert_eq!(ids(&found.unwrap()), [""; 0]);
}

#[test]
fn without_links_recency_counts_only_where_like_reports_come_together() {
    // Every title is used four times: in a row, or far apart.
    let lead_of_the_newer = |topic_of: fn(usize) -> usize| {
        let titles = tracker(300, 1);
        let report = |number: usize| Report {
            created: hour(number),
            ..Report::new(number.to_string(), &titles[topic_of(number)].title, "")
        };
        let mut reports = Vec::from_iter((0..1_200).map(report));
        (reports[0].title, reports[1_199].title) = (TITLES[0].into(), TITLES[0].into());
        let found = nearest(&finder(reports), TITLES[0], 2).results;
        let score = |id| found.iter().find(|result| result.id == id).unwrap().score;
        score("1199") - score("0")
    };
    let [together, apart] = [|number| number / 4, |number| number % 300].map(lead_of_the_newer);
    assert!(together > 1.0 && apart < together / 2.0, "{together} {apart}");
}

#[test]
fn a_half_typed_title_finds_its_report() {
    let finder = finder(backlog());
    for (typed, id) in [
        ("NullPoin", "10"),
        ("configurat", "9"),
        ("Spel", "4"),
        ("cannot log in thr", "2"),
        ("pri", "5"),
    ] {
        assert_eq!(ids(&nearest(&finder, typed, 1)), [id], "{typed}");
    }
}

#[test]
fn a_half_typed_word_does_not_outweigh_the_finished_ones() {
    let titles =
        ["Window freezes after sleep", "Window flickers", "Window is blank", "Window moves"];
    let guesses = ["Cursor current curve", "Cur", "Current time"];
    let more = titles.iter().chain(&guesses).map(|&title| Report::new(title, title, ""));
    let finder = finder(backlog().into_iter().chain(more));
    let found = nearest(&finder, "Window cur", 7);
    let (first, rest) = found.results.split_at(titles.len());
    assert!(first.iter().all(|result| titles.contains(&&*result.id)), "{:?}", ids(&found));
    assert!(rest.iter().all(|result| guesses.contains(&&*result.id)), "{:?}", ids(&found));
}

#[test]
fn a_status_matches_with_or_without_its_resolution() {
    let statuses = ["open", "open reopened", "Opened", "In Progress Won't Do", "In Review"];
    let finder = finder(statuses.map(|status| Report {
        status: Some(status.into()),
        ..Report::new(status, TITLES[0], "")
    }));
    for (wanted, expected) in [
        ("Open", &statuses[..2]),
        ("open reopened", &statuses[1..2]),
        ("in progress", &statuses[3..4]),
        ("progress", &[]),
    ] {
        let filter = Filter { statuses: vec![wanted.into()], ..Filter::default() };
        let search = Search { filter, ..Search::top(5) };
        let found = finder.search(&Report::from_text(TITLES[0]), &search).unwrap();
        let mut found = ids(&found);
        found.sort_unstable();
        assert_eq!(found, expected, "{wanted}");
    }
}

#[test]
fn filters_choose_by_status_tag_and_date() {
    let report = |number: usize, status: &str, tag: &str| Report {
        status: Some(status.into()),
        tags: vec![tag.into()],
        created: hour(number),
        ..Report::new(number.to_string(), TITLES[0], "")
    };
    let closed = Report { duplicate_of: Some("1".into()), ..report(3, "Closed", "io") };
    let finder = finder([
        report(0, "Closed", "ui"),
        report(1, "Open", "ui"),
        report(2, "Open", "io"),
        closed,
    ]);
    let cases = [
        (Filter { statuses: vec!["open".into()], ..Filter::default() }, &["1", "2"][..]),
        (Filter { tags: vec!["IO".into()], ..Filter::default() }, &["2", "3"]),
        (Filter { since: hour(1), until: hour(2), ..Filter::default() }, &["1"]),
    ];
    for ((filter, expected), method) in
        cases.iter().flat_map(|case| [(case, "default"), (case, "bm25f")])
    {
        let search = Search { filter: filter.clone(), method: method.into(), ..Search::top(5) };
        let found = finder.search(&Report::from_text(TITLES[0]), &search).unwrap();
        let mut found = ids(&found);
        found.sort_unstable();
        assert_eq!(found, *expected, "{method} {filter:?}");
    }
}

#[test]
fn a_filter_finds_a_bucket_through_a_report_that_does_not_pass() {
    let late = Report { created: hour(50), ..linked("late", "Papaya unreadable", "0") };
    let filter = Filter { since: hour(40), ..Filter::default() };
    let search = Search { filter, ..Search::default() };
    let found = finder(backlog().into_iter().chain([late]))
        .search(&Report::from_text(TITLES[0]), &search)
        .unwrap();
    assert_eq!(ids(&found), ["late"]);
}

#[test]
fn a_small_finder_follows_each_write_and_is_not_ready_until_it_has() {
    let (written, new) = (finder(backlog()), Report::new("new", "Printing a large file", ""));
    nearest(&written, "Printing", 3);
    assert!(written.is_ready());
    written.put(&new).unwrap();
    assert!(!written.is_ready());
    let fresh = finder(backlog().into_iter().chain([new]));
    assert_eq!(nearest(&written, "Printing", 3), nearest(&fresh, "Printing", 3));
}

#[test]
fn markdown_keeps_reports_text_as_text() {
    let report = |id: &str, url: &str| Report {
        url: Some(url.into()),
        ..Report::new(id, "@team <img src=x> `heap`\n# full", "")
    };
    let finder =
        finder([report("](1", "https://example.org/1"), report("2", "javascript:alert(1)")]);
    let markdown = nearest(&finder, "heap full", 2).to_markdown();
    assert!(
        markdown.contains("[`](1`](https://example.org/1) `` @team <img src=x> `heap` # full ``")
    );
    assert!(!markdown.contains("javascript"), "{markdown}");
}

#[test]
fn bad_searches_are_errors_and_extreme_ones_work() {
    let (full, query) = (finder(backlog()), Report::from_text(TITLES[0]));
    assert!(full.search(&Report::from_text(" "), &Search::default()).is_err());
    assert!(full.search(&query, &Search { threshold: Some(1.5), ..Search::default() }).is_err());
    assert!(full.search(&query, &Search { method: "magic".into(), ..Search::default() }).is_err());
    let filter = Filter { since: hour(2), until: hour(1), ..Filter::default() };
    assert!(full.search(&query, &Search { filter, ..Search::default() }).is_err());
    for method in method_names() {
        let search = |top| Search { method: method.into(), ..Search::top(top) };
        assert!(!full.search(&query, &search(usize::MAX)).unwrap().results.is_empty());
        assert!(full.search(&query, &search(0)).unwrap().results.is_empty());
        assert!(finder([]).search(&query, &search(3)).unwrap().results.is_empty(), "{method}");
    }
}

#[test]
fn a_scan_lists_the_groups_that_are_not_marked() {
    let mut reports = backlog();
    reports.push(Report::new("a", "The editor crashes on saving large files", ""));
    reports.push(Report::new("b", "Editor crashes when I save a large file", ""));
    reports.push(linked("known", TITLES[1], "1"));
    let scan = finder(reports).scan(None, &Filter::default(), &Progress::default()).unwrap();
    let [group] = &scan.groups[..] else { panic!("{scan:?}") };
    let duplicates: Vec<_> = group.duplicates.iter().map(|it| it.report.id.as_str()).collect();
    assert_eq!((group.report.id.as_str(), duplicates), ("0", vec!["a", "b"]));
}
