//! bugsift's side of `compare.py` and `reference.py`.
//!
//! It analyses a file of reports once. Then it answers each line of its input with a line of JSON:
//!
//! | Line | Answer |
//! |---|---|
//! | `terms` | Each report's terms, so that a peer gets the same tokens |
//! | `fit lsi\|lda [KEY=VALUE]...` | The seconds that fitting took, and the quality of the fit |
//! | `fresh METHOD [KEY=VALUE]...` | The median milliseconds to fit and query a new snapshot |
//! | `scores N METHOD [KEY=VALUE]...` | Every report's score for each of the first N as the query |
//! | `judge JSON` | The metrics of a `[ranked ids, answers]` pair |

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use bugsift_core::{Analyzer, Hit, Ranking, Report};
use bugsift_retrieve::{Index, Lda, Lsi, Pipeline, Snapshot, method, with_overrides};
use clap::Parser;
use serde_json::{Value, json};

const FRESH_QUERIES: usize = 25;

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
            ["fresh", name, ref overrides @ ..] => fresh(&index, &reports, name, overrides)?,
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

/// Each of the last reports searches those before it, as in an evaluation in time order.
fn fresh(index: &Index, reports: &[Report], name: &str, overrides: &[&str]) -> Result<Value> {
    let first = reports.len().saturating_sub(FRESH_QUERIES);
    let (method, start) = (method(name, overrides)?, Instant::now());
    let method = method.prepare(&index.snapshot_before(first as u32)?)?.unwrap_or(method);
    let prepare_s = start.elapsed().as_secs_f64();
    let mut times = Vec::new();
    for (number, report) in (0..).zip(reports).skip(first) {
        let start = Instant::now();
        method.retriever(&index.snapshot_before(number)?)?.retrieve(&report.into(), 20)?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok(json!({"method": name, "prepare_s": prepare_s, "ms_median": times.get(times.len() / 2)}))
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
