//! Replays the newer half of each set through a finder, as a service would meet it.

use anyhow::Result;
use bugsift_dedup::{Duplicate, Finder, Learned, Progress, Report, Search};
use bugsift_eval::Table;

use crate::sets::{Data, MEASURED};

/// Every duplicate is a query, and one in this many of the other reports, counted as often.
const OTHERS_STRIDE: usize = 5;
const THRESHOLDS: [f32; 5] = [0.05, 0.1, 0.2, 0.3, 0.5];

/// The likeliest result for one query.
struct Verdict {
    probability: f32,
    is_right: bool,
    is_duplicate: bool,
    /// Whether the likeliest of those that are listed by default is right, if there is one.
    by_default: Option<bool>,
}

impl Verdict {
    fn weight(&self) -> f64 {
        if self.is_duplicate { 1.0 } else { OTHERS_STRIDE as f64 }
    }
}

pub(crate) fn run(data: &Data) -> Result<()> {
    let (curriculum, folder) = (data.curriculum()?, tempfile::tempdir()?);
    let headers = THRESHOLDS.map(|threshold| format!("at {threshold}"));
    let mut table = Table::new(
        ["precision / recall", "by default", "as many flags"]
            .map(String::from)
            .into_iter()
            .chain(headers),
    );
    let mut all = Vec::new();
    for set in MEASURED {
        let verdicts = replay(data.measured(set)?, curriculum.method_for(set, folder.path())?)?;
        let at = |least: f32| {
            precision_and_recall(&verdicts, |it| (it.probability >= least).then_some(it.is_right))
        };
        let by_default = precision_and_recall(&verdicts, |verdict| verdict.by_default);
        let cells = [set.to_owned(), by_default, at(threshold_for_as_many(&verdicts))];
        table.push(cells.into_iter().chain(THRESHOLDS.map(at)));
        all.extend(verdicts);
    }
    println!("{}\n{}", table.to_markdown(), reliability(&all).to_markdown());
    Ok(())
}

fn replay(mut reports: Vec<Report>, method: Learned) -> Result<Vec<Verdict>> {
    let newer = reports.split_off(reports.len() / 2);
    let (finder, mut verdicts) =
        (Finder::unprepared(reports, &Progress::default())?.with_method(method)?, Vec::new());
    for (number, report) in newer.iter().enumerate() {
        let is_duplicate = report.duplicate_of.is_some();
        if (is_duplicate || number % OTHERS_STRIDE == 0) && !report.is_blank() {
            finder.prepare(&Progress::default())?;
            let mut results = finder.search(report, &Search::top(10))?.results;
            let probability = |result: &Duplicate| result.probability.unwrap_or(0.0);
            let is_right = |result: &Duplicate| report.duplicate_of.as_ref() == Some(&result.id);
            results.sort_by(|a, b| probability(b).total_cmp(&probability(a)));
            verdicts.push(Verdict {
                probability: results.first().map_or(0.0, probability),
                is_right: results.first().is_some_and(is_right),
                is_duplicate,
                by_default: results.iter().find(|result| result.likely).map(is_right),
            });
        }
        // Straight to the store: learning in the background would make the figures depend on timing.
        finder.store().put(report)?;
    }
    Ok(verdicts)
}

/// The plain threshold that flags as many queries as the default does.
fn threshold_for_as_many(verdicts: &[Verdict]) -> f32 {
    let mut left: f64 =
        verdicts.iter().filter(|it| it.by_default.is_some()).map(Verdict::weight).sum();
    let mut surest = Vec::from_iter(verdicts);
    surest.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let last = surest.into_iter().find(|verdict| {
        left -= verdict.weight();
        left <= 0.0
    });
    last.map_or(0.0, |verdict| verdict.probability)
}

/// `flag` says whether a query is flagged, and if so whether rightly.
fn precision_and_recall(verdicts: &[Verdict], flag: impl Fn(&Verdict) -> Option<bool>) -> String {
    let flagged = || verdicts.iter().filter(|verdict| flag(verdict).is_some());
    let right = verdicts.iter().filter(|verdict| flag(verdict) == Some(true)).count() as f64;
    let duplicates = verdicts.iter().filter(|verdict| verdict.is_duplicate).count() as f64;
    match flagged().map(Verdict::weight).sum::<f64>() {
        0.0 => "none".to_owned(),
        flagged => format!("{:.2} / {:.2}", right / flagged, right / duplicates),
    }
}

/// How often the results in each band of probability were right.
fn reliability(verdicts: &[Verdict]) -> Table {
    let mut table = Table::new(["probability", "reports", "mean probability", "share right"]);
    let edges = [&[0.0][..], &THRESHOLDS, &[1.0]].concat();
    for band in edges.windows(2) {
        let within =
            || verdicts.iter().filter(|it| it.probability > band[0] && it.probability <= band[1]);
        let total: f64 = within().map(Verdict::weight).sum();
        let stated: f64 = within().map(|it| it.weight() * f64::from(it.probability)).sum();
        let right = within().filter(|verdict| verdict.is_right).count() as f64;
        let means = [stated, right].map(|sum| format!("{:.2}", sum / total));
        table.push(
            [format!("{} to {}", band[0], band[1]), format!("{total:.0}")].into_iter().chain(means),
        );
    }
    table
}
