use bugsift_core::{Evidence, Progress, Query, Result, Signal};
use bugsift_rank::learn::{
    Example, Input, LambdaMart, Model, NeuralNet, Objective, PairwiseLogistic, Readings, Table,
};
use bugsift_testkit::{assert_damage_is_caught, assert_newer_version_is_named};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Queries of 12 candidates with scores `a` and `b`, whose answer has the highest `merit`.
fn examples(seed: u64, count: usize, merit: fn(f32, Option<f32>) -> f32) -> Vec<Example> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let example = |_| {
        let rows: Vec<(f32, Option<f32>)> = (0..12)
            .map(|_| (random.random(), Some(random.random()).filter(|b| *b > 0.2)))
            .collect();
        let merits: Vec<f32> = rows.iter().map(|&(a, b)| merit(a, b)).collect();
        let best = (0..12).max_by(|&x, &y| merits[x].total_cmp(&merits[y])).unwrap();
        let mut table = Table::new((0..12).map(|row| row.to_string()).collect());
        table.insert("a", rows.iter().map(|row| Some(row.0))).unwrap();
        table.insert("b", rows.iter().map(|row| row.1)).unwrap();
        Example::new(table, &[best.to_string()])
    };
    (0..count).map(example).collect()
}

fn top1(model: &Model, examples: &[Example]) -> f32 {
    let hits = examples.iter().filter(|e| model.rank(&e.table).judge(&e.answers).is_hit_at(1));
    hits.count() as f32 / examples.len() as f32
}

fn inputs() -> [Input; 2] {
    [Input::raw("a"), Input::raw("b")]
}

fn boosting() -> LambdaMart {
    LambdaMart { trees: 40, rate: 0.3, l2: 1.0, input_share: 1.0, ..LambdaMart::default() }
}

fn peaked(a: f32, b: Option<f32>) -> f32 {
    -(a - 0.5).abs() + if b.is_none() { 0.3 } else { 0.0 }
}

#[test]
fn trees_learn_a_peak_and_the_meaning_of_a_missing_score() {
    for objective in [Objective::Ndcg, Objective::Softmax, Objective::FirstRight] {
        let learner = LambdaMart { objective, ..boosting() };
        let model =
            learner.fit(&inputs(), &examples(1, 300, peaked), &Progress::default()).unwrap();
        assert!(top1(&model, &examples(2, 200, peaked)) > 0.75);
    }
}

fn network() -> NeuralNet {
    let plain = NeuralNet { input_dropout: 0.0, group_dropout: 0.0, ..NeuralNet::default() };
    NeuralNet { networks: 2, units: 8, passes: 8, rate: 0.05, decay: 0.0, ..plain }
}

#[test]
fn networks_learn_a_peak_and_their_contributions_add_up() {
    let merit = |a: f32, _| -(a - 0.5).abs();
    let model = network().fit(&inputs(), &examples(1, 300, merit), &Progress::default()).unwrap();
    let unseen = examples(2, 100, merit);
    assert!(top1(&model, &unseen) > 0.75);
    let (table, halved) = (&unseen[0].table, Model::default().plus(&model, 0.5));
    let rest = |row: usize| {
        model.score(table)[row] - model.contributions(table, &table.candidates()[row]).total()
    };
    for row in 0..table.len() {
        assert!((rest(row) - rest(0)).abs() < 1e-3);
        assert!((2.0 * halved.score(table)[row] - model.score(table)[row]).abs() < 1e-3);
    }
}

#[test]
fn a_network_learns_to_do_without_a_group_that_is_often_absent() {
    let with_noisy_copy = |seed| {
        let mut examples = examples(seed, 300, |a, _| a);
        for Example { table, .. } in &mut examples {
            let copy = |row| Some(table.get("a", row)? + 0.3 * table.get("b", row).unwrap_or(0.6));
            let copy: Vec<_> = (0..table.len()).map(copy).collect();
            table.insert("copy", copy).unwrap();
        }
        examples
    };
    let inputs = ["a", "b", "copy"].map(Input::raw);
    let mut unseen = with_noisy_copy(2);
    unseen.iter_mut().for_each(|example| example.table.retain_columns(|name| name != "a"));
    let [unprepared, prepared] = [0.0, 0.5].map(|chance| {
        let learner = NeuralNet { absences: vec![(vec!["a".into()], chance)], ..network() };
        top1(&learner.fit(&inputs, &with_noisy_copy(1), &Progress::default()).unwrap(), &unseen)
    });
    assert!(prepared > unprepared + 0.03, "{prepared} {unprepared}");
}

#[test]
fn answers_that_nothing_predicts_do_not_make_a_network_favour_the_weak() {
    let mut lessons = examples(1, 600, |a, _| a);
    lessons.iter_mut().step_by(2).for_each(|lesson| lesson.answers = vec!["0".into()]);
    let learner = NeuralNet { candidates: 2, ..network() };
    let model = learner.fit(&inputs()[..1], &lessons, &Progress::default()).unwrap();
    assert!(top1(&model, &examples(2, 100, |a, _| a)) > 0.9);
}

#[test]
fn tuning_starts_from_a_network_and_counts_on_the_rest_of_the_model() {
    let (lessons, quiet) = (examples(1, 300, |a, _| a), Progress::default());
    let base = network().fit(&inputs(), &lessons, &quiet).unwrap();
    let barely = NeuralNet { rate: 1e-6, ..network() }.tune(&base, &lessons, &quiet).unwrap();
    assert_eq!(barely.rank(&lessons[0].table)[0].id, base.rank(&lessons[0].table)[0].id);

    let misled = Model::weighted_sum([(Input::raw("b"), 8.0)]).plus(&base, 0.1);
    let (tuned, unseen) =
        (network().tune(&misled, &lessons, &quiet).unwrap(), examples(2, 100, |a, _| a));
    assert!(top1(&tuned, &unseen) > top1(&misled, &unseen) + 0.2);
}

/// A model with every kind of part.
fn mixture(examples: &[Example]) -> Model {
    let linear = PairwiseLogistic { passes: 10, ..PairwiseLogistic::default() };
    let base = linear.fit(&inputs(), examples, &Progress::default()).unwrap();
    let trees = LambdaMart { trees: 8, leaves: 6, ..boosting() };
    let trees = trees.adapt(&base, &inputs(), examples, &Progress::default()).unwrap();
    trees.plus(&network().fit(&inputs(), examples, &Progress::default()).unwrap(), 1.0)
}

#[test]
fn the_linear_ranker_finds_the_ratio_of_weights() {
    let merit = |a, b: Option<f32>| a - 2.0 * b.unwrap_or(0.6);
    let model = PairwiseLogistic::default()
        .fit(&inputs(), &examples(1, 300, merit), &Progress::default())
        .unwrap();
    let weights: Vec<f32> = model.weights().map(|(_, weight)| weight).collect();
    assert!((weights[1] / weights[0] + 2.0).abs() < 0.3, "{weights:?}");
}

#[test]
fn a_trend_holds_against_the_examples() {
    let (inputs, examples) =
        ([Input::raw("a").rising(), Input::raw("b")], examples(1, 200, peaked));
    let trees = boosting().fit(&inputs, &examples, &Progress::default()).unwrap();
    let linear = PairwiseLogistic::default().fit(&inputs, &examples, &Progress::default()).unwrap();
    for b in [None, Some(0.3), Some(0.9)] {
        let mut table = Table::new(vec![String::new(); 50]);
        table.insert("a", (0..50).map(|step| Some(step as f32 / 50.0))).unwrap();
        table.insert("b", [b; 50]).unwrap();
        assert!(trees.score(&table).is_sorted() && linear.score(&table).is_sorted());
    }
}

#[test]
fn adapting_corrects_a_model_and_contributions_add_up() {
    let base = Model::weighted_sum([(Input::raw("a"), 1.0)]);
    let model = boosting()
        .adapt(&base, &inputs(), &examples(1, 200, peaked), &Progress::default())
        .unwrap();
    let unseen = examples(2, 100, peaked);
    assert!(top1(&model, &unseen) > top1(&base, &unseen) + 0.5);
    for hit in model.rank(&unseen[0].table) {
        assert!((model.contributions(&unseen[0].table, &hit.id).total() - hit.score).abs() < 1e-3);
    }
}

#[test]
fn threads_do_not_change_a_model() {
    let examples = examples(1, 300, peaked);
    let fit = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| mixture(&examples))
    };
    assert_eq!(fit(1), fit(3));
}

#[test]
fn a_stored_model_is_read_whole_or_refused() {
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/model-v1.bin");
    if std::env::var_os("BUGSIFT_WRITE_FIXTURES").is_some() {
        mixture(&examples(1, 300, peaked)).save(fixture).unwrap();
    }
    let model = Model::open(fixture).unwrap();
    assert!(top1(&model, &examples(2, 200, peaked)) > 0.5);
    assert_eq!(Model::from_json(&model.to_json().unwrap()).unwrap(), model);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    model.save(&path).unwrap();
    assert_eq!(Model::open(&path).unwrap(), model);
    assert_damage_is_caught(&path, 200, || Model::open(&path));
    assert_newer_version_is_named(&path, || Model::open(&path));
}

#[test]
fn bad_input_is_refused() {
    let with_part = |part: &str| {
        let inputs = r#"[{"name":"a","transform":"Raw","trend":"Free"}]"#;
        Model::from_json(&format!(r#"{{"inputs":{inputs},"terms":[],"parts":[{part}]}}"#))
    };
    let tree = |child| format!(r#"{{"Tree":[[0,[0,0.5,false,{child}]],[1,null],[2,null]]}}"#);
    assert!(with_part(&tree(1)).is_ok() && with_part(&tree(0)).is_err());
    let net = |weights| {
        format!(r#"{{"Network":{{"scales":[[0,0,1]],"weights":{weights},"units":[[0,1]]}}}}"#)
    };
    assert!(with_part(&net("[1,2]")).is_ok() && with_part(&net("[1]")).is_err());
    let learner = NeuralNet { networks: 0, ..network() };
    assert!(learner.fit(&inputs(), &examples(1, 5, peaked), &Progress::default()).is_err());
    assert!(boosting().fit(&inputs(), &[], &Progress::default()).is_err());
    let learner = LambdaMart { leaves: 1, ..boosting() };
    assert!(learner.fit(&inputs(), &examples(1, 5, peaked), &Progress::default()).is_err());
    assert!(Table::new(vec!["x".into()]).insert("a", []).is_err());
}

struct Favours(&'static str, [&'static str; 2]);

impl Signal for Favours {
    fn names(&self) -> Vec<String> {
        vec![self.0.to_owned()]
    }

    fn read<'a>(&'a self, _: &'a Query) -> Result<Box<dyn Evidence + 'a>> {
        Ok(Box::new(Self(self.0, self.1)))
    }
}

impl Evidence for Favours {
    fn propose(&self, _: usize) -> Result<Vec<String>> {
        Ok(self.1.map(String::from).to_vec())
    }

    fn score(&self, candidates: &[&str]) -> Result<Vec<Vec<Option<f32>>>> {
        Ok(vec![candidates.iter().map(|id| self.1.contains(id).then_some(1.0)).collect()])
    }
}

#[test]
fn proposals_are_pooled_and_scored_by_every_signal() {
    let signals: [&dyn Signal; 2] = [&Favours("a", ["x", "y"]), &Favours("b", ["y", "z"])];
    let query = Query::from("crash");
    let readings = Readings::new(signals, &query).unwrap();
    let table = readings.table(readings.pool(2).unwrap()).unwrap();
    assert_eq!(table.candidates(), ["x", "y", "z"]);
    assert_eq!([table.get("a", 2), table.get("b", 2)], [None, Some(1.0)]);
}
