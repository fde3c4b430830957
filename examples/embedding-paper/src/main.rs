//! Reproduces a study of fault localization by word embeddings, and tries other readings of it.
//!
//! `docs/embedding-paper.md` gives the command, the results and what they mean.

mod readings;
mod vectors;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use bugsift_core::{Query, Report};
use bugsift_eval::{Case, Experiment, Metric, Task};
use bugsift_locate::{Benchmark, Embedding, ExpandedTerms, Filter, WordView, method};
use bugsift_repo::Repository;
use clap::Parser;

use crate::vectors::Text;

const BASELINES: [&str; 5] = ["vsm", "lsi", "pmi", "ngd", "bm25"];

#[derive(Parser)]
struct Options {
    /// Dated reports with their fixed files, all against one release.
    set: PathBuf,
    /// A clone of their repository.
    clone: PathBuf,
    /// For `--readings`, more files of reports to train on. A query sees only those of earlier years.
    more: Vec<PathBuf>,
    /// Tries the other readings, in place of the study's own comparison.
    #[arg(long)]
    readings: bool,
}

/// Cases that are made once and asked many times.
struct Cases {
    name: &'static str,
    cases: Vec<Case>,
}

impl Cases {
    /// The same cases with the queries' bodies removed. Earlier reports keep theirs.
    fn titles(&self) -> Self {
        let title = |case: &Case| {
            let report = Report { body: String::new(), ..Report::clone(&case.query.report) };
            Case { query: Query::new(report), ..case.clone() }
        };
        Self { name: "title", cases: self.cases.iter().map(title).collect() }
    }

    /// The mean of what `count` gives for each query's text.
    fn mean(&self, count: impl Fn(&Case, &str) -> usize) -> f64 {
        let counts = self.cases.iter().map(|case| count(case, &case.query.report.text()));
        counts.sum::<usize>() as f64 / self.cases.len() as f64
    }
}

impl Task for Cases {
    fn case_count(&self) -> usize {
        self.cases.len()
    }

    fn cases(&self) -> Box<dyn Iterator<Item = bugsift_core::Result<Case>> + '_> {
        Box::new(self.cases.iter().cloned().map(Ok))
    }
}

fn compare(task: &Cases, embedding: &Embedding) -> Result<()> {
    let words = task.mean(|_, text| text.split_whitespace().count());
    let terms = task.mean(|case, text| case.snapshot.analyzer().terms(text).len());
    println!("## Query: {} ({words:.1} words, {terms:.1} terms on average)\n", task.name);

    let at = |k| [Metric::Top(k), Metric::Recall(k), Metric::Precision(k)];
    let metrics = [at(3), at(10)].concat().into_iter().chain([Metric::Map]);
    // The files never change, so LSI is fitted once.
    let mut experiment = Experiment::new(task).metrics(metrics).refit_every(NonZeroUsize::MAX);
    for name in BASELINES {
        experiment = experiment.boxed_system(name, method(name, &[])?);
    }
    for (name, view) in [("similar-terms", WordView::Similar), ("related-terms", WordView::Related)]
    {
        let terms = ExpandedTerms { embedding: embedding.clone(), ..ExpandedTerms::new(view) };
        experiment = experiment.system(name, terms);
    }
    println!("{}", experiment.run()?.table().to_markdown());
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    let (mut reports, java) =
        (bugsift_reports::read(&options.set)?, Filter::including(["*.java"])?);
    let benchmark = Benchmark::in_repository(reports.clone(), &options.clone).filter(java.clone());
    let whole =
        Cases { name: "title and body", cases: benchmark.cases().collect::<Result<_, _>>()? };
    let tasks = [whole.titles(), whole];
    if !options.readings {
        // Clones share their vectors, so these are trained once.
        let embedding = Embedding::default();
        return tasks.iter().try_for_each(|task| compare(task, &embedding));
    }

    let mut texts = vec![("reports", Text::past(false)), ("reports, commits", Text::past(true))];
    if !options.more.is_empty() {
        for path in &options.more {
            reports.extend(bugsift_reports::read(path)?);
        }
        texts.push(("more reports", Text::EarlierYears(reports)));
    }
    texts.push(("source code", Text::Source(Repository::open(&options.clone)?, java)));
    readings::compare(&tasks, &texts)
}
