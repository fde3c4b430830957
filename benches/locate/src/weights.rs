//! The recipe of the shipped weights, and measurements of it on sets that it has not seen.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bugsift_core::{Judged, Progress};
use bugsift_eval::{Metric, Table};
use bugsift_locate::{Family, Ranker};
use bugsift_rank::learn::{
    Example, Model, NeuralNet, Objective, TermExample, TermMatches, TermNet, TermWeights,
};
use rayon::prelude::*;

use crate::examples::{Examples, Unweighed};
use crate::mining::Style;
use crate::sets::{Set, Use};

pub(crate) const METRICS: [Metric; 4] =
    [Metric::Top(1), Metric::Top(5), Metric::Top(10), Metric::Map];

const TRAINED: &[Family] = &[Family::Edits, Family::Words];
const HISTORY: &[Family] =
    &[Family::Commits, Family::Changes, Family::Fixes, Family::Edits, Family::Words];
/// Each group of sets is held out in turn.
const GROUPS: [usize; 2] = [1, 2];
const OBJECTIVE: Objective = Objective::FirstRight;
const LIKELY_FILES: usize = 40;

/// Issues from GitHub are few, and the most like those of today's users.
fn weight(set: &Set) -> f32 {
    match set.usage {
        Use::Mined(Style::Issue, _) => 0.8,
        _ if set.name.starts_with("mswe") => 2.0,
        _ => 0.7,
    }
}

/// Both parts of what is shipped.
#[derive(Clone)]
pub(crate) struct Weights {
    terms: TermWeights,
    model: Model,
}

impl Weights {
    /// Learns from all training sets but those of one group.
    pub(crate) fn fit(sets: &[Examples], held_out: Option<usize>) -> Result<Self> {
        let taught =
            sets.iter().filter(|it| it.set.is_learned_from() && Some(it.set.group) != held_out);
        let (mut examples, matches): (Vec<Example>, Vec<&TermMatches>) = taught
            .flat_map(|it| it.examples.iter().map(|example| (weight(&it.set), example)))
            .map(|(weight, (example, matches))| (Example { weight, ..example.clone() }, matches))
            .unzip();
        let terms = fit_terms(&examples, &matches)?;
        let ranker = Ranker::default().with_term_weights(terms.clone());
        (examples.par_iter_mut().zip(matches))
            .try_for_each(|(example, matches)| ranker.weigh_terms(&mut example.table, matches))?;
        // Most users have not trained, many have no past reports, and some no commits.
        let absences = [(TRAINED, 0.4), (&[Family::Fixes], 0.2), (HISTORY, 0.07)];
        let names = |families: &[Family]| families.iter().map(Family::to_string).collect();
        let absences = absences.map(|(families, chance)| (names(families), chance)).into();
        let learner = NeuralNet {
            absences,
            passes: 10,
            decay: 0.5,
            objective: OBJECTIVE,
            ..NeuralNet::default()
        };
        Ok(Self { terms, model: learner.fit(&ranker.inputs(), &examples, &Progress::default())? })
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        fs::write(folder.join("terms.json"), serde_json::to_string(&self.terms)?)?;
        Ok(fs::write(folder.join("weights.json"), self.model.to_json()?)?)
    }

    pub(crate) fn read(folder: &Path) -> Result<Self> {
        Ok(Self {
            terms: serde_json::from_slice(&fs::read(folder.join("terms.json"))?)?,
            model: Model::from_json(&fs::read_to_string(folder.join("weights.json"))?)?,
        })
    }

    pub(crate) fn ranker(self) -> Ranker {
        Ranker::default().with_term_weights(self.terms).with_model(self.model)
    }
}

/// Words should tell likely files apart, so each query keeps only those that a rough model favours.
fn fit_terms(examples: &[Example], matches: &[&TermMatches]) -> Result<TermWeights> {
    let sample: Vec<Example> = examples.iter().step_by(4).cloned().collect();
    let inputs = Ranker::default().without(Family::Terms).inputs();
    let rough = NeuralNet { networks: 1, units: 7, passes: 3, ..NeuralNet::default() };
    let rough = rough.fit(&inputs, &sample, &Progress::default())?;
    let narrowed = |(Example { table, answers, weight }, matches): (&Example, &&TermMatches)| {
        let (scores, mut rows) = (rough.score(table), Vec::from_iter(0..table.len()));
        rows.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        rows.truncate(LIKELY_FILES);
        let labels = rows.iter().map(|&row| answers.contains(&table.candidates()[row])).collect();
        TermExample { matches: matches.select(&rows), labels, weight: *weight }
    };
    let narrowed: Vec<_> = examples.par_iter().zip(matches).map(narrowed).collect();
    let learner = TermNet { objective: OBJECTIVE, ..TermNet::default() };
    Ok(learner.fit(&narrowed, &Progress::default())?)
}

fn judge(model: &Model, examples: &[Example], hidden: &[Family]) -> Vec<Judged> {
    let judge = |Example { table, answers, .. }: &Example| {
        let mut table = table.clone();
        table.retain_columns(|name| !hidden.iter().any(|family| family.owns(name)));
        model.rank(&table).judge(answers)
    };
    examples.par_iter().map(judge).collect()
}

/// Top-1/5/10 and MAP.
fn figures(judged: &[Judged]) -> String {
    let mean =
        |metric: Metric| judged.iter().map(|it| metric.of(it)).sum::<f64>() / judged.len() as f64;
    let [top1, top5, top10, map] = METRICS.map(mean);
    format!("{:.1} / {:.1} / {:.1}, {map:.3}", 100.0 * top1, 100.0 * top5, 100.0 * top10)
}

/// Sets of real reports, each with weights that never saw its repositories.
pub(crate) struct HeldOut(Vec<(Set, Vec<Example>, Arc<Model>)>);

impl HeldOut {
    pub(crate) fn of(sets: &[Examples], shipped: &Ranker) -> Result<Self> {
        let rankers = GROUPS.map(|group| Ok(Weights::fit(sets, Some(group))?.ranker()));
        let rankers: Vec<Ranker> = rankers.into_iter().collect::<Result<_>>()?;
        let mut held_out = Vec::new();
        for Examples { set, examples } in sets {
            let ranker = match (set.usage, GROUPS.iter().position(|&it| it == set.group)) {
                (Use::Development, _) => shipped,
                (Use::Training, Some(group)) => &rankers[group],
                _ => continue,
            };
            let weighed = |(example, matches): &Unweighed| {
                let mut example = example.clone();
                ranker.weigh_terms(&mut example.table, matches).map(|()| example)
            };
            let newest = &examples[examples.len().saturating_sub(set.measured)..];
            let newest = newest.iter().map(weighed).collect::<Result<_, _>>()?;
            held_out.push((*set, newest, Arc::clone(ranker.model())));
        }
        Ok(Self(held_out))
    }

    /// Each set without training.
    pub(crate) fn by_set(&self) -> Table {
        let mut table = Table::new(["Set", "Reports", "Without training"]);
        for (set, examples, model) in &self.0 {
            let figures = figures(&judge(model, examples, TRAINED));
            table.push([set.name.to_owned(), examples.len().to_string(), figures]);
        }
        table
    }

    /// What is lost when a family's scores are hidden.
    pub(crate) fn by_family(&self) -> Table {
        let mut table = Table::new(["Without", "Development set", "Held-out training sets"]);
        let alone = Family::ALL.iter().map(|family| (family.name(), std::slice::from_ref(family)));
        for (name, hidden) in [("nothing", &[][..])].into_iter().chain(alone) {
            let [development, training] = [Use::Development, Use::Training].map(|usage| {
                let sets = self.0.iter().filter(|(set, ..)| set.usage == usage);
                let judged = sets.flat_map(|(_, examples, model)| judge(model, examples, hidden));
                figures(&judged.collect::<Vec<_>>())
            });
            table.push([name.to_owned(), development, training]);
        }
        table
    }
}
