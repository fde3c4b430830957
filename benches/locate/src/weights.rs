//! The recipe of the shipped weights, and what each family of signals adds to them.

use anyhow::Result;
use bugsift_core::{Judged, Progress};
use bugsift_eval::{Metric, Table};
use bugsift_locate::Family;
use bugsift_rank::learn::{Example, Input, LambdaMart, Model, Objective, PairwiseLogistic};

use crate::examples::Examples;
use crate::sets::Use;

/// No set gives more than its newest so many, or the largest would decide everything.
const MOST_OF_A_SET: usize = 450;
const HISTORY: [Family; 4] = [Family::Commits, Family::Changes, Family::Fixes, Family::Words];

/// The examples to learn from, without the sets of one group.
pub(crate) fn lessons(sets: &[Examples], held_out: Option<usize>) -> Vec<Example> {
    let mut lessons = Vec::new();
    for Examples { set, examples, .. } in sets {
        if set.is_learned_from() && Some(set.group) != held_out {
            // Issues from GitHub are few, and the most like those of today's users.
            let weight = match set.usage {
                Use::Mined => 0.5,
                _ if set.name.starts_with("mswe") => 2.0,
                _ => 1.0,
            };
            let newest = examples.iter().rev().take(MOST_OF_A_SET);
            lessons.extend(newest.map(|example| Example { weight, ..example.clone() }));
        }
    }
    // Many users have no past reports, and some no commits.
    for (number, lesson) in lessons.iter_mut().enumerate() {
        match number % 10 {
            0 => hide(lesson, &HISTORY),
            1..=4 => hide(lesson, &[Family::Fixes]),
            _ => {}
        }
    }
    lessons
}

fn hide(example: &mut Example, families: &[Family]) {
    example.table.retain_columns(|name| !families.iter().any(|family| family.owns(name)));
}

fn inputs_without(left_out: &[Family]) -> Vec<Input> {
    Family::ALL
        .iter()
        .filter(|family| !left_out.contains(family))
        .flat_map(|family| family.inputs())
        .collect()
}

fn linear() -> PairwiseLogistic {
    PairwiseLogistic { passes: 40, rate: 0.05, l2: 30.0, objective: Objective::Softmax }
}

/// A weighted sum, which carries over to other repositories best, corrected by small trees.
pub(crate) fn fit(lessons: &[Example]) -> Result<Model> {
    let (inputs, progress) = (inputs_without(&[Family::Words]), Progress::default());
    let sum = Model::default().plus(&linear().fit(&inputs, lessons, &progress)?, 0.7);
    let trees = LambdaMart {
        trees: 150,
        leaves: 8,
        l2: 10.0,
        least_leaf_weight: 3.0,
        input_share: 0.2,
        candidates: 12,
        objective: Objective::Softmax,
        ..LambdaMart::default()
    };
    let model = trees.adapt(&sum, &inputs, lessons, &progress)?;
    // Only training gives `words` any scores. As a correction, their absence disturbs nothing.
    Ok(linear().adapt(&model, &Family::Words.inputs(), lessons, &progress)?)
}

pub(crate) const METRICS: [Metric; 4] =
    [Metric::Top(1), Metric::Top(5), Metric::Top(10), Metric::Map];

/// Top-1/5/10 and MAP.
fn figures<'a>(model: &Model, examples: impl IntoIterator<Item = &'a Example>) -> String {
    let judged: Vec<Judged> =
        examples.into_iter().map(|it| model.rank(&it.table).judge(&it.answers)).collect();
    let mean =
        |metric: Metric| judged.iter().map(|it| metric.of(it)).sum::<f64>() / judged.len() as f64;
    let [top1, top5, top10, map] = METRICS.map(mean);
    format!("{:.1} / {:.1} / {:.1}, {map:.3}", 100.0 * top1, 100.0 * top5, 100.0 * top10)
}

/// Each set under weights that never saw its group, with its history and without.
pub(crate) fn cross_validate(sets: &[Examples]) -> Result<Table> {
    let mut table = Table::new(["Set", "Other repositories' weights", "With no history"]);
    for group in 1..=sets.iter().map(|it| it.set.group).max().unwrap_or(0) {
        let model = fit(&lessons(sets, Some(group)))?;
        for Examples { set, examples, .. } in sets.iter().filter(|it| it.set.group == group) {
            let without = |families: &[Family]| {
                let mut examples = examples.clone();
                examples.iter_mut().for_each(|example| hide(example, families));
                figures(&model, &examples)
            };
            table.push([set.name.to_owned(), without(&[Family::Words]), without(&HISTORY)]);
        }
    }
    Ok(table)
}

/// Fits the weighted sum again without each family, and measures it on sets that it never saw.
pub(crate) fn ablate(sets: &[Examples]) -> Result<Table> {
    const HELD_OUT: usize = 1;
    let lessons = lessons(sets, Some(HELD_OUT));
    let of = |keep: fn(&Examples) -> bool| {
        sets.iter().filter(move |it| keep(it)).flat_map(|it| &it.examples)
    };
    let mut table = Table::new(["Without", "Development set", "Held-out training sets"]);
    let alone = Family::ALL.map(|family| (family.name(), vec![family]));
    for (name, left_out) in
        [("nothing", Vec::new())].into_iter().chain(alone).chain([("all history", HISTORY.into())])
    {
        let model = linear().fit(&inputs_without(&left_out), &lessons, &Progress::default())?;
        let development = figures(&model, of(|it| it.set.usage == Use::Development));
        table.push([
            name.to_owned(),
            development,
            figures(&model, of(|it| it.set.group == HELD_OUT)),
        ]);
    }
    Ok(table)
}
