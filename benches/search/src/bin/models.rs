//! bugsift's side of `compare.py` and `reference.py`.
//!
//! It analyses a file of reports once. Then it answers each line of its input with a line of JSON:
//!
//! | Line | Answer |
//! |---|---|
//! | `terms` | Each report's terms, so that a peer gets the same tokens |
//! | `fit lsi\|lda [KEY=VALUE]...` | The seconds that fitting took, and the quality of the fit |
//! | `scores N METHOD [KEY=VALUE]...` | Every report's score for each of the first N as the query |
//! | `judge JSON` | The metrics of a `[ranked ids, answers]` pair |

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use bugsift_core::{Analyzer, Hit, Ranking, Report};
use bugsift_retrieve::{Index, Lda, Lsi, Pipeline, Snapshot, method, with_overrides};
use clap::Parser;
use serde_json::{Value, json};

#[derive(Parser)]
struct Options {
    /// A file of reports.
    set: PathBuf,
    /// Uses only the first so many.
    #[arg(long)]
    first: Option<usize>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut reports = bugsift_reports::read(&options.set)?;
    reports.truncate(options.first.unwrap_or(usize::MAX));
    let pipeline = Pipeline::default();
    let index = Index::of_reports(&reports, pipeline.clone())?;
    let terms =
        |report: &Report| [&report.title, &report.body].map(|text| pipeline.terms(text)).concat();

    for line in std::io::stdin().lines() {
        let (line, snapshot) = (line?, index.snapshot()?);
        let start = Instant::now();
        let answer = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["terms"] => reports.iter().map(terms).collect(),
            ["fit", "lsi", ref overrides @ ..] => {
                let model = with_overrides(Lsi::default(), overrides)?.fit(&snapshot)?;
                json!({"seconds": start.elapsed().as_secs_f64(), "singular_values": model.singular_values()})
            }
            ["fit", "lda", ref overrides @ ..] => {
                let model = with_overrides(Lda::default(), overrides)?.fit(&snapshot)?;
                json!({"seconds": start.elapsed().as_secs_f64(), "log_likelihood": model.log_likelihood()})
            }
            ["scores", count, name, ref overrides @ ..] => {
                scores(&snapshot, &reports[..reports.len().min(count.parse()?)], name, overrides)?
            }
            ["judge", ref pair @ ..] => judge(serde_json::from_str(&pair.join(" "))?),
            _ => bail!("unknown request `{line}`"),
        };
        println!("{answer}");
    }
    Ok(())
}

/// A report that is not ranked has the score 0.
fn scores(
    snapshot: &Snapshot,
    queries: &[Report],
    name: &str,
    overrides: &[&str],
) -> Result<Value> {
    let retriever = method(name, overrides)?.retriever(snapshot)?;
    let mut rows = vec![vec![0.0; snapshot.len()]; queries.len()];
    for (row, query) in rows.iter_mut().zip(queries) {
        for hit in retriever.retrieve(&query.into(), usize::MAX)? {
            if let Some(position) = snapshot.position(&hit.id)? {
                row[position] = hit.score;
            }
        }
    }
    Ok(rows.into())
}

/// The keys are the names that ir-measures gives the metrics.
fn judge((ranked, answers): (Vec<String>, Vec<String>)) -> Value {
    let hits = ranked.into_iter().enumerate().map(|(rank, id)| Hit::new(id, -(rank as f32)));
    let judged = Ranking::new(hits).judge(&answers);
    let mut metrics = json!({"RR": judged.reciprocal_rank(), "AP": judged.average_precision()});
    for k in [1, 3, 10, 100] {
        metrics[format!("Success@{k}")] = f64::from(judged.is_hit_at(k)).into();
        metrics[format!("P@{k}")] = judged.precision_at(k).into();
        metrics[format!("R@{k}")] = judged.recall_at(k).into();
        metrics[format!("nDCG@{k}")] = judged.ndcg_at(k).into();
    }
    metrics
}
