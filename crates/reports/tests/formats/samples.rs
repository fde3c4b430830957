//! Real exports and benchmark sets, from the folder in `BUGSIFT_DATA`.

use super::*;

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("BUGSIFT_DATA").expect("BUGSIFT_DATA is set")).join(path)
}

/// A file, its count of reports, and one report's id, start of title, date and duplicate link.
#[rustfmt::skip]
const SAMPLES: &[(&str, usize, [&str; 4])] = &[
    ("bugzilla.csv", 5, ["17", "Bicho fail", "", ""]),
    ("bugzilla.xml", 1, ["92086", "Add Buseness", "2007-01-09T10:14:00Z", "91993"]),
    ("bugzilla-rest.json", 3, ["1389136", "Dark text", "2017-08-10T16:01:26Z", "1388761"]),
    ("jira.csv", 5, ["TES-23", "Need to discuss \"", "2025-09-19T09:22:00Z", ""]),
    ("jira-gitbugs.csv", 4, ["13404344", "JAR in conflict", "2021-09-30T17:20:00Z", ""]),
    ("jira.xml", 5, ["HSLC0-5", "Fix this!", "2024-09-05T15:12:18Z", ""]),
    ("jira-search.json", 2, ["HELP-6043", "[Fiware", "2016-03-03T13:40:01Z", ""]),
    ("jira-issue-duplicate.json", 1, ["HDFS-13809", "NPE", "2018-08-09T08:13:23.197Z", "HDFS-13721"]),
    ("gh-issue-list.json", 4, ["19", "docs: migrate", "", ""]),
    ("gh-issue-list-labels.json", 4, ["22", "feat(kb)", "", ""]),
    ("gitlab.csv", 4, ["34", "Dismiss Cipher", "2020-02-19T10:38:49Z", ""]),
    ("Posts.xml", 12, ["4", "When setting", "2008-07-31T21:42:52.667Z", ""]),
    ("Posts_pipe_tags.xml", 6, ["6", "Can we get", "2014-05-14T08:11:02.157Z", ""]),
    ("buglocator-aspectj.xml", 5, ["28974", "Compiler error", "2003-01-03T10:28:00Z", ""]),
    ("buglocator-swt.xml", 5, ["75739", "Variant has", "2004-10-06T17:02:00Z", ""]),
    ("ye-aspectj.tsv", 6, ["423257", "LTW - ", "2013-12-04T19:43:22Z", ""]),
    ("swebench.json", 5, ["django__django-16255", "Sitemaps", "2022-11-04T13:49:40Z", ""]),
];

#[test]
#[ignore = "needs BUGSIFT_DATA"]
fn real_exports_convert() {
    let read = |name: &str| ReadOptions::new().load([data("formats").join(name)]).unwrap();
    for &(name, count, [id, title, created, link]) in SAMPLES {
        let reports = read(name).reports;
        assert_eq!(reports.len(), count, "{name}");
        let report = reports.iter().find(|report| report.id == id).expect(name);
        assert!(report.title.starts_with(title), "{name}: {}", report.title);
        assert_eq!(report.created, created.parse().ok(), "{name}");
        assert_eq!(report.duplicate_of.as_deref().unwrap_or_default(), link, "{name}");
        assert_eq!(load("a", jsonl(&reports)).reports, reports, "{name}");
    }
    let summary = read("github-rest.json").summary;
    assert_eq!((summary.reports, summary.pull_requests), (0, 1));
    assert_eq!(read("jira-search.json").summary.blank, 1);
    assert_eq!(read("Posts.xml").reports.iter().flat_map(|r| &r.comments).count(), 8);
}

#[test]
#[ignore = "needs BUGSIFT_DATA"]
fn benchmark_sets_keep_their_order() {
    for (name, count) in [("duplicates/eclipse-jdt-titles", 10_814), ("locate/swebench-lite", 300)]
    {
        let path = data(&format!("{name}.jsonl.gz"));
        let streamed: Vec<_> =
            ReadOptions::new().open(&path).unwrap().map(Result::unwrap).collect();
        assert_eq!(streamed.len(), count);
        assert!(bugsift_reports::read(&path).unwrap() == streamed, "{name}");
    }
}
