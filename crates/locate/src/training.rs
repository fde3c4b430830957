//! Adapts the ranker to one repository, from its fixed reports or else from its commits.

use std::collections::VecDeque;
use std::sync::Arc;

use bugsift_core::{Progress, Query, Report, Result, Timestamp};
use bugsift_rank::learn::{Example, Model, NeuralNet, Objective, PairwiseLogistic, Table};
use bugsift_repo::Id;
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::checkpoints::{Checkpoints, fingerprint, settled};
use crate::lexicon::Lexicon;
use crate::mining::fixes_among;
use crate::scene::{Horizon, known_from};
use crate::{Family, Ranker, Scene};

const FEWEST_LESSONS: usize = 30;
const MOST_REPORTS: usize = 600;
const MOST_COMMITS: usize = 200;
/// One lesson in this many, the latest, is held out to judge the adaptation.
const HELD_OUT: usize = 4;
/// This many revisions are listed and analysed together.
pub(crate) const REVISIONS_IN_A_BATCH: usize = 48;

/// What training did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Training {
    /// What it learned from.
    pub source: LessonSource,
    /// How many fixes it found. Under 30 are too few to learn from.
    pub fixes: usize,
    /// When the latest of them was made, if that is known.
    pub latest_fix: Option<Timestamp>,
    /// How many of them, the latest, were held out to compare the two rankers.
    pub held_out: usize,
    /// The mean reciprocal rank of those without the adaptation.
    pub mrr_before: f64,
    /// The same with it.
    pub mrr_after: f64,
    /// Whether the adaptation won, and so is used.
    pub kept: bool,
}

/// Where training found its fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LessonSource {
    /// Reports with their fixed files.
    Reports,
    /// Commits whose messages say that they fix something.
    Commits,
}

/// Fixes to learn from, oldest first, each with the commit that still had its bug.
struct Lessons {
    source: LessonSource,
    fixes: Vec<(Report, Id)>,
}

impl Lessons {
    /// Only fixes whose base is itself in the past of `scene` count, so all that they see is too.
    fn of(scene: &Scene, in_steps: bool) -> Result<Self> {
        let (history, ancestry) = scene.ancestry()?;
        let mut is_past = vec![false; history.len()];
        ancestry.iter().for_each(|(number, _)| is_past[number as usize] = true);
        let with_base = |report: &Report| {
            let base: Id = report.base_commit.as_ref()?.parse().ok()?;
            is_past[history.find(base)?.number() as usize].then(|| (report.clone(), base))
        };
        let reports: Vec<&Report> = scene.earlier_fixes().collect();
        let reports = if in_steps { settled(&reports) } else { &reports };
        let mut fixes: Vec<_> =
            reports.iter().rev().copied().filter_map(with_base).take(MOST_REPORTS).collect();
        fixes.reverse();
        if fixes.len() >= FEWEST_LESSONS {
            return Ok(Self { source: LessonSource::Reports, fixes });
        }
        let all = || ancestry.iter().rev().map(|(number, _)| number).collect();
        let commits = if in_steps { scene.settled_commits()? } else { all() };
        let newest_first = commits.iter().rev().map(|&number| history.commit(number));
        let mined = fixes_among(
            newest_first,
            history,
            &scene.revision().project.sources.filter,
            MOST_COMMITS,
        )?;
        Ok(Self {
            source: LessonSource::Commits,
            fixes: mined.iter().filter_map(with_base).collect(),
        })
    }

    /// Asks about each fix as it was asked at the time.
    fn examples(&self, ranker: &Ranker, scene: &Scene) -> Result<Vec<Example>> {
        let project = &scene.revision().project;
        let recall = |(report, base): &(Report, Id)| {
            ranker.memory.as_ref()?.recall(table_key(report, Some(*base), &Horizon::strict(report)))
        };
        let mut tables: Vec<Option<Table>> = self.fixes.iter().map(recall).collect();
        let unknown: Vec<usize> = (0..tables.len()).filter(|&at| tables[at].is_none()).collect();
        for (number, batch) in unknown.chunks(REVISIONS_IN_A_BATCH).enumerate() {
            project.sources.progress.report(
                "replaying fixes",
                (number * REVISIONS_IN_A_BATCH) as u64,
                Some(unknown.len() as u64),
            )?;
            let revisions =
                project.revisions(&batch.iter().map(|&at| self.fixes[at].1).collect::<Vec<_>>())?;
            let replay = |(&at, revision): (&usize, _)| {
                let report = &self.fixes[at].0;
                let (scene, query) =
                    (Scene::new(revision, Horizon::strict(report)), Query::new(report.as_filed()));
                let table = ranker.table(&scene, &query)?;
                ranker.memory.iter().for_each(|memory| memory.remember(&scene, &query, &table));
                Ok((at, table))
            };
            for (at, table) in
                batch.par_iter().zip(revisions).map(replay).collect::<Result<Vec<_>>>()?
            {
                tables[at] = Some(table);
            }
        }
        let example =
            |(table, (report, _)): (Table, &(Report, Id))| Example::new(table, &report.fixed_files);
        Ok(tables.into_iter().flatten().zip(&self.fixes).map(example).collect())
    }

    fn teach(&self, ranker: &Ranker, scene: &Scene) -> Result<(Training, Option<Model>)> {
        let (source, fixes) = (self.source, self.fixes.len());
        let latest_fix = self.fixes.iter().filter_map(|(report, _)| known_from(report)).max();
        let untrained = Training {
            source,
            fixes,
            latest_fix,
            held_out: 0,
            mrr_before: 0.0,
            mrr_after: 0.0,
            kept: false,
        };
        if fixes < FEWEST_LESSONS {
            return Ok((untrained, None));
        }
        let (examples, base) = (self.examples(ranker, scene)?, ranker.base_model());
        let (earlier, latest) = examples.split_at(fixes - fixes / HELD_OUT);
        let is_answered = |example: &Example| {
            example.table.len() > example.answers.len()
                && example.table.candidates().iter().any(|path| example.answers.contains(path))
        };
        if !earlier.iter().any(is_answered) {
            return Ok((untrained, None));
        }
        let progress = &scene.revision().project.sources.progress;
        let mut as_before = latest.to_vec();
        let needs_training =
            |name: &str| Family::ALL.iter().any(|it| it.needs_training() && it.owns(name));
        as_before.iter_mut().for_each(|it| it.table.retain_columns(|name| !needs_training(name)));
        let mrr_before = mean_reciprocal_rank(&base, &as_before);
        let corrected = mean_reciprocal_rank(&ranker.adapt(earlier, source, progress)?, latest);
        let (mrr_after, model) = if corrected > mrr_before {
            (corrected, ranker.adapt(&examples, source, progress)?)
        } else {
            // The signals that training adds may still win under the old weights.
            (corrected.max(mean_reciprocal_rank(&base, latest)), Model::clone(&base))
        };
        let (held_out, kept) = (latest.len(), mrr_after > mrr_before);
        Ok((Training { held_out, mrr_before, mrr_after, kept, ..untrained }, kept.then_some(model)))
    }
}

impl Ranker {
    /// Learns from the past of `scene`. It gives a new ranker only if that wins on the latest fixes.
    pub fn train(&self, scene: &Scene) -> Result<(Training, Option<Self>)> {
        // Each fix is replayed with the words that were known before it.
        let replaying = self.clone().training_in_time_order(true);
        let (training, model) = Lessons::of(scene, false)?.teach(&replaying, scene)?;
        let Some(model) = model else { return Ok((training, None)) };
        let (history, ancestry) = scene.ancestry()?;
        let commits: Vec<u32> = ancestry
            .iter()
            .rev()
            .map(|(number, _)| number)
            .filter(|_| self.uses(Family::Words))
            .collect();
        let lexicon = Lexicon::learn(&scene.revision().project, history, &commits)?;
        Ok((training, Some(self.taught(Arc::new(model), lexicon))))
    }

    /// Its model, corrected on one repository's `examples`.
    fn adapt(
        &self,
        examples: &[Example],
        source: LessonSource,
        progress: &Progress,
    ) -> Result<Model> {
        let mut model = self.base_model();
        // Commit messages are not reports, so they may not change the network itself.
        if source == LessonSource::Reports {
            let gently = NeuralNet {
                passes: 40,
                rate: 0.0004,
                decay: 0.0,
                input_dropout: 0.4,
                group_dropout: 0.05,
                objective: Objective::FirstRight,
                ..NeuralNet::default()
            };
            model = gently.tune(&model, examples, progress)?.into();
        }
        let linear =
            PairwiseLogistic { passes: 30, rate: 0.03, l2: 1200.0, objective: Objective::Softmax };
        linear.adapt(&model, &self.inputs(), examples, progress)
    }
}

fn mean_reciprocal_rank(model: &Model, examples: &[Example]) -> f64 {
    let ranks = examples
        .iter()
        .map(|example| model.rank(&example.table).judge(&example.answers).reciprocal_rank());
    ranks.sum::<f64>() / examples.len() as f64
}

/// What a ranker that trains in time order has worked out so far. It saves work and changes no result.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    models: Checkpoints<Option<Arc<Model>>>,
    pub(crate) lexicons: Checkpoints<Option<Lexicon>>,
    /// The latest queries' tables, which become lessons once their fixes are known.
    tables: Arc<Mutex<VecDeque<(u64, Table)>>>,
}

impl Memory {
    /// What training on the past of `scene` gives, if that wins.
    pub(crate) fn model_for(&self, ranker: &Ranker, scene: &Scene) -> Result<Option<Arc<Model>>> {
        let lessons = Lessons::of(scene, true)?;
        let key = fingerprint(
            lessons.fixes.iter().map(|(report, base)| (&report.id, base)).collect::<Vec<_>>(),
        );
        let fit = || Ok(lessons.teach(ranker, scene)?.1.map(Arc::new));
        Ok(Option::clone(&*self.models.get(key, fit)?))
    }

    pub(crate) fn remember(&self, scene: &Scene, query: &Query, table: &Table) {
        if query.groups.is_empty() {
            let mut tables = self.tables.lock();
            tables.push_front((
                table_key(&query.report, scene.commit(), scene.horizon()),
                table.clone(),
            ));
            tables.truncate(3 * MOST_REPORTS);
        }
    }

    fn recall(&self, key: u64) -> Option<Table> {
        self.tables.lock().iter().find(|(known, _)| *known == key).map(|(_, table)| table.clone())
    }
}

fn table_key(report: &Report, commit: Option<Id>, horizon: &Horizon) -> u64 {
    fingerprint((&report.title, &report.body, commit, horizon))
}
