//! Experiments and TREC files, through the public API.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use bugsift_core::{Hit, Query, Ranking, Report, Result, Retriever, Whitespace};
use bugsift_eval::{
    Case, Collection, Experiment, Metric, Qrels, Run, Task, write_candidates, write_qrels,
};
use bugsift_index::{Index, Method, Snapshot};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Gives one ranking for every query.
#[derive(Clone)]
struct Always(Ranking);

impl Retriever for Always {
    fn retrieve(&self, _: &Query, top: usize) -> Result<Ranking> {
        Ok(self.0.clone().top(top))
    }
}

fn always(ids: &[&str]) -> impl Method + use<> {
    let ranking: Ranking =
        (1u8..).zip(ids).map(|(rank, id)| Hit::new(*id, 1.0 / f32::from(rank))).collect();
    move |_: &Snapshot| Ok(Always(ranking.clone()))
}

fn index(ids: &[&str]) -> Index {
    Index::of_reports(
        &ids.iter().map(|id| Report::new(*id, "x", "")).collect::<Vec<_>>(),
        Whitespace,
    )
    .unwrap()
}

fn collection(queries: usize) -> Collection {
    let empty = Collection::new(index(&["a", "b c"]).snapshot().unwrap());
    (0..queries).fold(empty, |task, n| task.query(Report::new(format!("q{n}"), "x", ""), ["b c"]))
}

fn run_of(text: &str) -> Result<Run> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Run::read(&file)
}

#[test]
fn a_real_gain_is_marked_and_an_equal_system_is_not() {
    let task = collection(40);
    let outcome = Experiment::new(&task)
        .system("base", always(&["a", "b c"]))
        .system("same", always(&["a", "b c"]))
        .system("better", always(&["b c"]))
        .metrics([Metric::Mrr])
        .run()
        .unwrap();
    let table = outcome.table().to_string();
    assert_eq!(
        table.lines().map(|line| line.split_whitespace().nth(2).unwrap()).collect::<Vec<_>>(),
        ["mrr", "0.500", "0.500", "1.000*"]
    );
    let lines = outcome.to_json_lines().unwrap();
    let last: serde_json::Value = serde_json::from_str(lines.lines().last().unwrap()).unwrap();
    assert_eq!(
        (&last["method"], &last["mrr"], &last["queries"]),
        (&"better".into(), &1.0.into(), &40.into())
    );
    assert!(
        outcome.plot("<recall>", Metric::Recall, 5).to_svg().unwrap().contains("&lt;recall&gt;")
    );
}

struct Timeline(Index);

impl Task for Timeline {
    fn case_count(&self) -> usize {
        self.0.len()
    }

    fn cases(&self) -> Box<dyn Iterator<Item = Result<Case>> + '_> {
        Box::new((0..self.0.len() as u32).map(|document| {
            Ok(Case {
                query: Query::new(Report::new(self.0.id(document)?, "x", "")),
                snapshot: self.0.snapshot_before(document)?,
                answers: vec!["0".into()],
                series: (document / 5).to_string(),
            })
        }))
    }
}

struct Costly<'a>(&'a Mutex<Vec<usize>>);

impl Method for Costly<'_> {
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>> {
        always(&[]).retriever(snapshot)
    }

    fn prepare(&self, snapshot: &Snapshot) -> Result<Option<Box<dyn Method>>> {
        self.0.lock().unwrap().push(snapshot.len());
        Ok(Some(Box::new(always(&["0"]))))
    }
}

#[test]
fn costly_models_are_fitted_to_the_start_of_each_block() {
    let (task, fitted) = (Timeline(index(&["0", "1", "2", "3", "4", "5", "6"])), Mutex::default());
    let experiment = Experiment::new(&task).system("costly", Costly(&fitted));
    let outcome = experiment.refit_every(NonZeroUsize::new(3).unwrap()).run().unwrap();
    assert_eq!(*fitted.lock().unwrap(), [0, 3, 5]);
    assert_eq!(outcome.systems()[0].mean(Metric::Top(1)), 1.0);
}

#[test]
fn an_outside_run_is_scored_but_may_not_use_the_future() {
    let task = Timeline(index(&["0", "1", "2", "3"]));
    let enter = |text| Experiment::new(&task).outside_run("theirs", run_of(text).unwrap()).run();
    let outcome = enter("\u{feff}2 Q0 1 1 9 t\r\n\r\n2 Q0 0 2 9 t\r\n").unwrap();
    assert_eq!(outcome.systems()[0].values(Metric::Mrr), [0.0, 0.0, 0.5, 0.0]);
    assert!(enter("2 Q0 3 1 9 t").unwrap_err().to_string().contains("not among its candidates"));
    assert!(enter("9 Q0 0 1 9 t").unwrap_err().to_string().contains("answers none"));
}

#[test]
fn a_bad_run_names_its_fault() {
    assert!(run_of("q Q0 a 1 2 t\nq Q0 a b 2 1 t").unwrap_err().to_string().contains("line 2"));
    assert!(run_of("q Q0 a 1 NaN t").unwrap_err().to_string().contains("line 1"));
    assert!(run_of("q Q0 a 1 1 t\nq Q0 b 2 5 t").unwrap_err().to_string().contains("disagree"));
}

#[test]
fn exports_hold_the_answers_and_the_candidates() {
    let (folder, task) = (tempfile::tempdir().unwrap(), collection(1));
    let path = folder.path().join("export");
    write_qrels(&task, &path).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "q0 0 b%20c 1\n");
    assert_eq!(Qrels::read(&path).unwrap().answers("q0"), ["b c"]);
    write_candidates(&task, &path).unwrap();
    let expected = r#"{"id":"q0","title":"x","body":"","candidates":["a","b c"]}"#;
    assert_eq!(std::fs::read_to_string(&path).unwrap().trim(), expected);
}

#[test]
fn metrics_parse_as_they_print() {
    for metric in [
        Metric::Top(3),
        Metric::Precision(1),
        Metric::Recall(20),
        Metric::Ndcg(10),
        Metric::Mrr,
        Metric::Map,
    ] {
        assert_eq!(metric.to_string().parse::<Metric>().unwrap(), metric);
    }
    assert!(["top", "top0", "map10", ""].iter().all(|text| text.parse::<Metric>().is_err()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

    #[test]
    fn a_written_run_reads_back_in_order(hits in prop::collection::btree_map("[a %/é\n]{1,4}", -1..2i8, 1..12)) {
        let ranking: Ranking = hits.into_iter().map(|(id, score)| Hit::new(id, score.into())).collect();
        let (task, file) = (collection(1), tempfile::NamedTempFile::new().unwrap());
        let experiment = Experiment::new(&task).system("my system", |_: &Snapshot| Ok(Always(ranking.clone())));
        experiment.keep_rankings(true).run().unwrap().systems()[0].write_run(&file).unwrap();

        let text = std::fs::read_to_string(&file).unwrap();
        let scores: Vec<f32> = text.lines().map(|line| line.split(' ').nth(4).unwrap().parse().unwrap()).collect();
        prop_assert!(scores.is_sorted_by(|a, b| a > b));
        let run = Run::read(&file).unwrap();
        prop_assert!(run.ranking("q0").unwrap().ids().eq(ranking.ids()));
    }
}
