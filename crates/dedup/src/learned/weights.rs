//! What the signals count for, and how a ranking becomes probabilities.

use std::path::Path;

use bugsift_core::stored::{Format, Reader, Writer};
use bugsift_core::{Contribution, Error, Explanation, Progress, Result};
use bugsift_rank::learn::{Example, Input, Model, Objective, PairwiseLogistic, Table, Transform};
use serde::{Deserialize, Serialize};

use super::lessons::{Lesson, Lessons};
use super::signals::Signal;

/// The probability from which a result is called a likely duplicate.
pub const THRESHOLD: f32 = 0.1;
/// The most that a result gets whose text does not make it plausible.
const IMPLAUSIBLE: f32 = 0.02;

const FORMAT: Format = Format { name: "file of duplicate weights", tag: *b"DUPW", version: 1 };
const SHIPPED: &str = include_str!("../../data/weights.json");

/// How strongly ranking weights are drawn to zero when learned, and to those when adapted.
const LEARNING_L2: f32 = 40.0;
const ADAPTING_L2: f32 = 60.0;
/// Probabilities are fitted to this many of each query's best results.
const CALIBRATED_RESULTS: usize = 3;

/// The columns of [`evidence`].
const EVIDENCE: [&str; 5] = ["constant", "log share", "log odds", "words", "bucket size"];
/// Added to the rivals' share, so that having no rivals is not endless evidence.
const LEAST_RIVALRY: f32 = 0.01;

/// The weights of the default method.
///
/// One weighted sum ranks the buckets. A logistic model of a bucket's lead over the others, and of
/// how alike the texts are, gives its probability.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    ranking: Model,
    calibration: Model,
}

impl Weights {
    /// Those that come with the crate.
    pub fn shipped() -> Result<Self> {
        serde_json::from_str(SHIPPED).map_err(Error::other)
    }

    /// Learns weights from several trackers.
    pub fn learn(trackers: &[&Lessons], progress: &Progress) -> Result<Self> {
        let learner =
            |l2| PairwiseLogistic { l2, passes: 150, rate: 0.15, objective: Objective::Softmax };
        Self::default().fit(
            trackers,
            &ranking_inputs(),
            [learner(LEARNING_L2), learner(0.1)],
            progress,
        )
    }

    /// These weights, moved towards what one tracker teaches. Few lessons move them little.
    pub(super) fn adapt(&self, lessons: &Lessons, progress: &Progress) -> Result<Self> {
        let learner =
            |l2| PairwiseLogistic { l2, passes: 40, rate: 0.1, objective: Objective::Softmax };
        let inputs = Vec::from_iter(
            self.ranking.inputs().iter().map(|it| Input::new(&it.name, it.transform)),
        );
        self.fit(&[lessons], &inputs, [learner(ADAPTING_L2), learner(10.0)], progress)
    }

    fn fit(
        &self,
        trackers: &[&Lessons],
        inputs: &[Input],
        [ranker, calibrator]: [PairwiseLogistic; 2],
        progress: &Progress,
    ) -> Result<Self> {
        let duplicates = || trackers.iter().flat_map(|tracker| &tracker.duplicates);
        let examples: Vec<Example> = duplicates().map(|lesson| lesson.example.clone()).collect();
        let ranking = ranker.adapt(&self.ranking, inputs, &examples, progress)?;
        let mut fitted = Self { ranking, calibration: self.calibration.clone() };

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
        let (order, scores) = self.order(table);
        let evidence = evidence(table, &scores)?;
        let best = order.into_iter().take(CALIBRATED_RESULTS);
        for row in best.filter(|&row| lesson.is_plausible[row]) {
            let id = &table.candidates()[row];
            let answer = if answers.contains(id) { id } else { "" };
            let choice = Example::new(evidence.select(&[row, table.len()]), &[answer]);
            verdicts.push(Example { weight: *weight, ..choice });
        }
        Ok(())
    }

    /// The rows of `table`, best first, each with its score and probability.
    pub(super) fn judge(
        &self,
        table: &Table,
        is_plausible: impl Fn(usize) -> bool,
    ) -> Result<Vec<(usize, f32, f32)>> {
        let (order, scores) = self.order(table);
        let logits = self.calibration.score(&evidence(table, &scores)?);
        let judged = order.into_iter().map(|row| {
            let probability = 1.0 / (1.0 + (logits[table.len()] - logits[row]).exp());
            (row, scores[row], probability.min(if is_plausible(row) { 1.0 } else { IMPLAUSIBLE }))
        });
        Ok(judged.collect())
    }

    /// The rows by falling score, with ties by id, and the score of each row.
    fn order(&self, table: &Table) -> (Vec<usize>, Vec<f32>) {
        let (scores, ids) = (self.ranking.score(table), table.candidates());
        let mut order = Vec::from_iter(0..table.len());
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]).then_with(|| ids[a].cmp(&ids[b])));
        (order, scores)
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
fn ranking_inputs() -> Vec<Input> {
    use Signal::*;
    let raw = Signal::ALL.iter().filter_map(|&signal| match signal {
        Title | Opening => None,
        Length | Size => Some(Input::raw(signal.name())),
        _ => Some(Input::raw(signal.name()).rising()),
    });
    let over_best = [Words, Body, Letters, Lines, Frames].map(|it| (it, Transform::OverBest));
    let ranks = [Search, Words].map(|it| (it, Transform::LogRank));
    let relative = over_best.into_iter().chain(ranks);
    raw.chain(relative.map(|(signal, by)| Input::new(signal.name(), by).rising())).collect()
}

/// What speaks for each row being a duplicate, and a last row of zeros that stands for "it is not".
fn evidence(table: &Table, scores: &[f32]) -> Result<Table> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let total = best + scores.iter().map(|score| (score - best).exp()).sum::<f32>().ln();
    let values = |row: usize| {
        let share = scores[row] - total;
        let odds = share - (1.0 + LEAST_RIVALRY - share.exp()).ln();
        let signal = |signal: Signal| table.get(signal.name(), row).unwrap_or(0.0);
        [1.0, share, odds, signal(Signal::Words), signal(Signal::Size).min(2.0)]
    };
    let rows: Vec<_> = (0..table.len()).map(values).chain([[0.0; EVIDENCE.len()]]).collect();
    let mut evidence = Table::new([table.candidates(), &[String::new()]].concat());
    for (column, name) in EVIDENCE.into_iter().enumerate() {
        evidence.insert(name, rows.iter().map(|row| Some(row[column])))?;
    }
    Ok(evidence)
}
