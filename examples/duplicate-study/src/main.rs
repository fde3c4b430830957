//! Recall@k, precision and query time for k from 1 to 25: by algorithm, by part of the report, and
//! by normalisation.
//!
//! ```text
//! cargo run --release -p example-duplicate-study -- REPORTS OUT_FOLDER
//! ```
//!
//! It prints a table for each question, and writes a CSV file and three SVG plots.

mod parts;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use bugsift_core::Report;
use bugsift_dedup::{DuplicateTask, Experiment};
use bugsift_eval::{Metric, Plot, Table, Task};
use bugsift_retrieve::{Bm25, Method};
use bugsift_text::{Lemmatizer, PipelineBuilder, Stemmer};

use crate::parts::{PARTS, PartsTask};

const MOST_K: usize = 25;
const TIMED_QUERIES: usize = 40;
const MEASURES: [&str; 3] = ["recall", "precision", "milliseconds"];

/// One system's [`MEASURES`] at each k.
struct Curve {
    name: String,
    points: Vec<[f64; 3]>,
}

fn main() -> Result<()> {
    let [file, out] = &Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))[..] else {
        bail!("usage: example-duplicate-study REPORTS OUT_FOLDER");
    };
    let reports = bugsift_reports::read(file)?;
    let task = DuplicateTask::new(reports.clone())?;
    std::fs::create_dir_all(out)?;
    publish("algorithm", &by_algorithm(&task)?, out)?;
    publish("part", &by_part(&PartsTask::new(&task, &reports)?)?, out)?;
    publish("normalisation", &by_normalisation(&reports)?, out)
}

fn by_algorithm(task: &DuplicateTask) -> Result<Vec<Curve>> {
    let curve = |name| measure(name, task, || Ok(bugsift_dedup::method(name, &[])?));
    ["tfidf", "bm25f", "lda", "rep", "default"].into_iter().map(curve).collect()
}

/// BM25F on each part alone, and on more and more of them.
fn by_part(task: &PartsTask<'_>) -> Result<Vec<Curve>> {
    let alone = PARTS.chunks(1);
    let together = (2..=PARTS.len()).map(|count| &PARTS[..count]);
    let curve =
        |parts: &[&str]| measure(&parts.join(" + "), task, || Ok(Box::new(parts::search(parts))));
    alone.chain(together).map(curve).collect()
}

/// BM25F under each analyzer. The synonyms are mined from the older half, which holds no query.
fn by_normalisation(reports: &[Report]) -> Result<Vec<Curve>> {
    let mut builder = bugsift_wordsim::Builder::new(Default::default())?;
    builder.add_reports(reports[..reports.len() / 2].iter().map(Report::as_filed))?;
    let synonyms = builder.fit()?.mine_synonyms()?.dictionary();
    println!("{} synonyms were mined.\n", synonyms.len());

    let mut curves = Vec::new();
    let words = PipelineBuilder::words;
    for (suffix, words) in [("", words()), (" + synonyms", words().filter(synonyms))] {
        let stems = words.clone().filter(Stemmer::software());
        let lemmas = words.clone().filter(Lemmatizer::default());
        for (name, stages) in [("none", words), ("stems", stems), ("lemmas", lemmas)] {
            let task = DuplicateTask::with_analyzer(reports.to_vec(), stages.build())?;
            curves.push(measure(&format!("{name}{suffix}"), &task, || {
                Ok(Box::new(Bm25::fielded()))
            })?);
        }
    }
    Ok(curves)
}

fn measure(
    name: &str,
    task: &dyn Task,
    method: impl Fn() -> Result<Box<dyn Method>>,
) -> Result<Curve> {
    let outcome = Experiment::new(task).boxed_system(name, method()?).run()?;
    // An experiment asks for 100 results, so the time for each k is taken apart from it.
    let cases = task.cases().take(TIMED_QUERIES).collect::<Result<Vec<_>, _>>()?;
    let retriever =
        method()?.retriever(&cases.first().context("there are no queries")?.snapshot)?;
    let point = |k| {
        let mut times = Vec::new();
        for case in &cases {
            let start = Instant::now();
            retriever.retrieve(&case.query, k)?;
            times.push(start.elapsed());
        }
        times.sort_unstable();
        let [recall, precision] =
            [Metric::Top(k), Metric::Precision(k)].map(|it| outcome.systems()[0].mean(it));
        Ok([recall, precision, times[times.len() / 2].as_secs_f64() * 1e3])
    };
    Ok(Curve { name: name.to_owned(), points: (1..=MOST_K).map(point).collect::<Result<_>>()? })
}

fn publish(question: &str, curves: &[Curve], out: &Path) -> Result<()> {
    let mut brief = Table::new([question, "R@1", "R@5", "R@10", "R@25", "P@5", "ms at 10"]);
    let mut whole = Table::new([question, "k"].into_iter().chain(MEASURES));
    for Curve { name, points } in curves {
        let cells = [(1, 0), (5, 0), (10, 0), (25, 0), (5, 1), (10, 2)];
        let cells =
            cells.map(|(k, measure): (usize, usize)| format!("{:.3}", points[k - 1][measure]));
        brief.push([name.clone()].into_iter().chain(cells));
        for (k, point) in (1..).zip(points) {
            whole.push(
                [name.clone(), format!("{k}")]
                    .into_iter()
                    .chain(point.map(|it| format!("{it:.4}"))),
            );
        }
    }
    println!("{}", brief.to_markdown());
    std::fs::write(out.join(format!("{question}.csv")), whole.to_csv()?)?;
    for (measure, label) in MEASURES.into_iter().enumerate() {
        let plot = curves.iter().fold(Plot::new("k", label), |plot, Curve { name, points }| {
            plot.line(name, (1..).zip(points).map(|(k, point)| (f64::from(k), point[measure])))
        });
        plot.save(out.join(format!("{question}-{label}.svg")))?;
    }
    Ok(())
}
