//! What the signals count for, and how a ranking becomes probabilities.

use std::path::Path;

use bugsift_core::stored::{Format, Reader, Writer};
use bugsift_core::{Contribution, Error, Explanation, Progress, Result};
use bugsift_math::top_k;
use bugsift_rank::learn::{Example, Input, Model, Objective, PairwiseLogistic, Table, Transform};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::lessons::{Lesson, Lessons};
use super::signals::Signal;
use super::sums::{EVIDENCE, Sums, evidence, log_total};

const FORMAT: Format = Format { name: "file of duplicate weights", tag: *b"DUPW", version: 1 };
const SHIPPED: &str = include_str!("../../data/weights.json");

/// How strongly ranking weights are drawn to zero when learned, and to those when adapted.
const LEARNING_L2: f32 = 40.0;
const ADAPTING_L2: f32 = 60.0;
/// Probabilities are fitted to this many of each query's best results.
const CALIBRATED_RESULTS: usize = 3;

/// The weights of the default method.
///
/// One weighted sum picks the buckets to compare, and another ranks them. A logistic model of a
/// bucket's lead over the others, and of how alike the texts are, gives its probability.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    glance: Model,
    ranking: Model,
    calibration: Model,
}

impl Weights {
    /// Those that come with the crate.
    pub fn shipped() -> Result<Self> {
        serde_json::from_str(SHIPPED).map_err(Error::other)
    }

    /// Changes with the crate's version and with the shipped weights.
    pub(crate) fn edition() -> u64 {
        xxh3_64([env!("CARGO_PKG_VERSION"), SHIPPED].concat().as_bytes())
    }

    /// A glance that favours good, recent matches and large buckets: enough to gather lessons with.
    pub(super) fn untaught() -> Self {
        let glance = [
            (Signal::Search, 5.0),
            (Signal::Topic, 3.0),
            (Signal::Recency, 0.3),
            (Signal::Size, 0.7),
        ];
        let glance = glance.map(|(signal, weight)| (Input::raw(signal.name()), weight));
        Self { glance: Model::weighted_sum(glance), ..Self::default() }
    }

    /// These weights, with `weight` for the scores of an added signal.
    pub(super) fn with_signals(self, names: &[String], weight: f32) -> Result<Self> {
        if !weight.is_finite() {
            return Err(Error::parameter("signal", "its weight is not finite"));
        }
        let is_taken = |name: &&String| Signal::ALL.iter().any(|signal| signal.name() == *name);
        if let Some(name) = names.iter().find(is_taken) {
            return Err(Error::parameter(
                "signal",
                format!("`{name}` is a built-in signal's name"),
            ));
        }
        let added = Model::weighted_sum(names.iter().map(|name| (Input::raw(name), weight)));
        Ok(Self { ranking: self.ranking.plus(&added, 1.0), ..self })
    }

    /// These weights, with those of closeness in time multiplied by `factor`.
    pub(super) fn with_recency_times(&self, factor: f32) -> Self {
        let names = [Signal::Recency, Signal::Days, Signal::Era].map(Signal::name);
        let [glance, ranking] = [&self.glance, &self.ranking].map(|model| {
            let of_time = model.weights().filter(|(input, _)| names.contains(&&*input.name));
            let of_time = of_time.map(|(input, weight)| (input.clone(), weight));
            model.clone().plus(&Model::weighted_sum(of_time), factor - 1.0)
        });
        Self { glance, ranking, calibration: self.calibration.clone() }
    }

    /// Learns weights from several trackers.
    pub fn learn(trackers: &[&Lessons], progress: &Progress) -> Result<Self> {
        let learner =
            |l2| PairwiseLogistic { l2, passes: 150, rate: 0.15, objective: Objective::Softmax };
        Self::default().fit(
            trackers,
            [&glance_inputs(), &ranking_inputs()],
            [learner(LEARNING_L2), learner(0.1)],
            progress,
        )
    }

    /// These weights, moved towards what one tracker teaches. Few lessons move them little.
    pub(super) fn adapt(&self, lessons: &Lessons, progress: &Progress) -> Result<Self> {
        let learner =
            |l2| PairwiseLogistic { l2, passes: 40, rate: 0.1, objective: Objective::Softmax };
        let [glance, ranking] = [&self.glance, &self.ranking].map(|model| {
            Vec::from_iter(model.inputs().iter().map(|it| Input::new(&it.name, it.transform)))
        });
        self.fit(&[lessons], [&glance, &ranking], [learner(ADAPTING_L2), learner(10.0)], progress)
    }

    fn fit(
        &self,
        trackers: &[&Lessons],
        [glanced, inputs]: [&[Input]; 2],
        [ranker, calibrator]: [PairwiseLogistic; 2],
        progress: &Progress,
    ) -> Result<Self> {
        let pools: Vec<Example> = trackers.iter().flat_map(|it| &it.pools).cloned().collect();
        let glance = ranker.adapt(&self.glance, glanced, &pools, progress)?;
        let duplicates = || trackers.iter().flat_map(|tracker| &tracker.duplicates);
        let examples: Vec<Example> = duplicates().map(|lesson| lesson.example.clone()).collect();
        let ranking = ranker.adapt(&self.ranking, inputs, &examples, progress)?;
        let mut fitted = Self { glance, ranking, calibration: self.calibration.clone() };

        let mut verdicts = Vec::new();
        for lesson in duplicates().chain(trackers.iter().flat_map(|tracker| &tracker.others)) {
            fitted.add_verdicts(lesson, &mut verdicts)?;
        }
        if !verdicts.is_empty() {
            let inputs = EVIDENCE.map(Input::raw);
            fitted.calibration =
                calibrator.adapt(&self.calibration, &inputs, &verdicts, progress)?;
        }
        Ok(fitted)
    }

    /// Adds an example for each of the lesson's best results: a choice between it and nothing.
    fn add_verdicts(&self, lesson: &Lesson, verdicts: &mut Vec<Example>) -> Result<()> {
        let Example { table, answers, weight } = &lesson.example;
        let mut scores = self.score(table);
        scores.truncate(lesson.shortlist);
        let total = log_total(&scores);
        let best = top_k(&scores, CALIBRATED_RESULTS).into_iter().map(|(row, _)| row as usize);
        for row in best.filter(|&row| lesson.is_plausible[row]) {
            let value = |signal: Signal| table.get(signal.name(), row).unwrap_or(0.0);
            let mut choice = Table::new(vec!["it".into(), "nothing".into()]);
            for (name, value) in EVIDENCE.into_iter().zip(evidence(scores[row] - total, value)) {
                choice.insert(name, [Some(value), Some(0.0)])?;
            }
            let answer = if answers.contains(&table.candidates()[row]) { "it" } else { "nothing" };
            verdicts.push(Example { weight: *weight, ..Example::new(choice, &[answer]) });
        }
        Ok(())
    }

    /// What the columns of `table` add to each row's score.
    pub(super) fn score(&self, table: &Table) -> Vec<f32> {
        self.ranking.score(table)
    }

    pub(super) fn sums(&self) -> Result<Sums> {
        Sums::new(&self.glance, &self.ranking, &self.calibration)
    }

    /// What each signal adds to a row's score. A signal that is the same for all rows is left out.
    pub(super) fn reasons(&self, table: &Table, row: usize) -> Explanation {
        let parts = self.ranking.contributions(table, &table.candidates()[row]);
        let varies = |part: &&Contribution| {
            (0..table.len())
                .any(|other| table.get(&part.reason, other) != table.get(&part.reason, row))
        };
        Explanation::new(parts.contributions().iter().filter(varies).cloned())
    }

    /// Writes them to a file, for [`Learned::weights`](crate::Learned::weights).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut writer = Writer::create(path, FORMAT)?;
        writer.value("weights", self)?;
        writer.commit()
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Reader::open(path, FORMAT)?.value("weights")
    }
}

/// Holding most weights above zero is what lets them carry over to a tracker of another kind.
fn raw_input(signal: Signal) -> Input {
    let input = Input::raw(signal.name());
    if matches!(signal, Signal::Length | Signal::Size) { input } else { input.rising() }
}

fn glance_inputs() -> Vec<Input> {
    Signal::GLANCED.iter().copied().map(raw_input).collect()
}

fn ranking_inputs() -> Vec<Input> {
    use Signal::*;
    let unweighted = [Title, Body, Opening, Letters, RoughLetters, RoughTags];
    let raw = Signal::ALL.iter().filter(|signal| !unweighted.contains(signal));
    let over_best = [Body, Letters, Lines];
    let over_best = over_best.map(|signal| Input::new(signal.name(), Transform::OverBest).rising());
    raw.copied().map(raw_input).chain(over_best).collect()
}
