use bugsift_core::Ranking;
use bugsift_eval::{Experiment, Task};
use bugsift_locate::{Benchmark, Report, Scene, method};

use crate::shop::Shop;

const METHODS: [&str; 5] = ["default", "bm25", "similar-terms", "related-terms", "similar-reports"];

/// Each method's ranking for the report `id`.
fn rankings(task: &Benchmark, id: &str) -> Vec<Ranking> {
    let mut experiment = Experiment::new(task).keep_rankings(true);
    for name in METHODS {
        experiment = experiment.boxed_system(name, method(name, &[]).unwrap());
    }
    let outcome = experiment.run().unwrap();
    let of_report = |system: &bugsift_eval::SystemOutcome| {
        system.queries.iter().find(|query| query.id == id).unwrap().ranking.clone().unwrap()
    };
    outcome.systems().iter().map(of_report).collect()
}

fn three_fixes(shop: &Shop) -> Vec<Report> {
    (1..=3)
        .map(|id| {
            shop.fix(id, "The shop logs customers out, and the token expires", "shop/session.py")
        })
        .collect()
}

#[test]
fn later_commits_reports_and_the_own_fix_change_no_ranking() {
    let shop = Shop::new();
    let mut reports = three_fixes(&shop);
    let base_commit = Some(shop.git(&["rev-parse", "HEAD"]));
    let asked = Report::new("4", "The shop logs customers out with an item in the cart", "");
    reports.push(Report {
        created: Some(shop.now()),
        base_commit,
        fixed_files: vec!["shop/cart.py".into()],
        ..asked
    });
    let before = rankings(&Benchmark::in_repository(reports.clone(), shop.root()), "4");
    assert!(before.iter().all(|ranking| !ranking.is_empty()));

    shop.write("shop/money.py", "# The shop logs customers out with an item in the cart\n");
    let fix_commit =
        Some(shop.commit("Fix #4: the shop logs customers out with an item in the cart"));
    // Trackers do hold fixes that are dated before their reports.
    reports[3] = Report {
        fix_commit,
        fixed: reports[0].fixed,
        fixed_files: vec!["shop/money.py".into()],
        ..reports[3].clone()
    };
    let title = reports[3].title.clone();
    reports.extend((5..=7).map(|id| shop.fix(id, &title, "shop/stock.py")));
    let task = Benchmark::in_repository(reports, shop.root()).cache(shop.beside("cache"));
    assert_eq!([rankings(&task, "4"), rankings(&task, "4")], [before.clone(), before]);
}

#[test]
fn a_scene_ends_at_the_date_of_its_report() {
    let shop = Shop::new();
    let mut reports = three_fixes(&shop);
    // The second was filed early and fixed late.
    (reports[1].created, reports[1].fixed) = (reports[0].created, Some(shop.now()));
    let past = |reports: &[Report], without_history: bool| {
        let task = Benchmark::in_repository(reports.to_vec(), shop.root()).last(1);
        let task = if without_history { task.without_history() } else { task };
        let case = task.cases().next().unwrap().unwrap();
        assert!(case.query.report.fixed_files.is_empty() && case.query.report.fix_commit.is_none());
        let scene = Scene::of(&case.snapshot).unwrap();
        (
            scene.commit_messages().unwrap().len(),
            scene.earlier_reports().len(),
            scene.earlier_fixes().count(),
        )
    };
    assert_eq!(past(&reports, false), (3, 2, 1));
    assert_eq!(past(&reports, true), (0, 0, 0));
    reports[2].created = reports[0].created;
    assert_eq!(past(&reports, false), (1, 0, 0));
    reports[2].created = None;
    assert_eq!(past(&reports, false), (3, 0, 0));
}

#[test]
fn locating_at_a_revision_ranks_as_the_evaluation_does() {
    let shop = Shop::new();
    let reports = three_fixes(&shop);
    let evaluated = rankings(&Benchmark::in_repository(reports.clone(), shop.root()), "3");
    for (name, expected) in METHODS.into_iter().zip(evaluated) {
        let builder = shop
            .builder()
            .revision(reports[2].base_commit.as_ref().unwrap())
            .reports(reports.clone());
        let found =
            builder.method(name, [""; 0]).open().unwrap().locate(&reports[2], 1000).unwrap();
        let hits = found
            .results
            .into_iter()
            .map(|suspect| bugsift_core::Hit::new(suspect.path, suspect.score));
        assert_eq!(hits.collect::<Ranking>(), expected, "{name}");
    }
}

#[test]
fn a_bad_set_names_its_report() {
    let shop = Shop::new();
    let report = shop.fix(1, "Broken", "shop/cart.py");
    let error = |task: Benchmark| task.cases().next().unwrap().unwrap_err().to_string();
    let unknown = Report { base_commit: Some("abc1234".into()), ..report.clone() };
    assert!(error(Benchmark::in_repository(vec![unknown], shop.root())).starts_with("report 1: "));
    let outside = Report { repo: Some("../shop".into()), ..report };
    assert!(error(Benchmark::in_clones(vec![outside], shop.root())).contains("owner/name"));
}
