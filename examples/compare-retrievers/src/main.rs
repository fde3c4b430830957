//! Compares every retriever at finding a tracker's duplicates, and plots recall against k.
//!
//! `cargo run --release -p example-compare-retrievers -- REPORTS recall.svg`

use anyhow::{Result, bail};
use bugsift_dedup::DuplicateTask;
use bugsift_eval::{Experiment, Metric};
use bugsift_retrieve::{method, method_names};

fn main() -> Result<()> {
    let [reports, plot] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        bail!("give a file of reports with duplicate links, and an SVG file to write");
    };
    // Each duplicate sees only the reports before it. LSI and LDA are refitted every 100 queries.
    let task = DuplicateTask::new(bugsift_reports::read(reports)?)?;
    let metrics = [Metric::Top(1), Metric::Top(5), Metric::Top(10), Metric::Top(20), Metric::Mrr];
    let mut experiment = Experiment::new(&task).metrics(metrics);
    for name in method_names() {
        experiment = experiment.boxed_system(name, method(name, &[])?);
    }
    let outcome = experiment.run()?;
    println!("{}", outcome.table().to_markdown());
    // A query has one right answer, its bucket, so Top-k is its recall.
    Ok(outcome.plot("recall", Metric::Top, 20).save(plot)?)
}
