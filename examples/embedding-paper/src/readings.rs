//! Every combination of training text, kind of neighbour, number of words and scoring.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use bugsift_core::{Query, Ranking, Retriever};
use bugsift_embed::Model;
use bugsift_eval::{Case, Experiment, Metric, Outcome, Table};
use bugsift_rank::Expansion;
use bugsift_retrieve::{Bm25, Method, Occurrences, Snapshot};

use crate::Cases;
use crate::vectors::Text;

const NEIGHBOURS: usize = 10;

/// One way to expand the queries.
struct Reading {
    labels: [&'static str; 3],
    /// By task, then by the report's id. Each is expanded once, and scored in several ways.
    queries: Vec<Arc<HashMap<String, Query>>>,
}

/// Answers a query as if it were its expansion.
struct Replay {
    scorer: Box<dyn Retriever>,
    queries: Arc<HashMap<String, Query>>,
}

impl Retriever for Replay {
    fn retrieve(&self, query: &Query, top: usize) -> bugsift_core::Result<Ranking> {
        self.scorer.retrieve(self.queries.get(&query.report.id).unwrap_or(query), top)
    }
}

fn expand(case: &Case, model: &Model, related: bool, per_report: bool) -> Result<(String, Query)> {
    let view = if related { model.related()? } else { model.similar() };
    let expansion = Expansion::new(Arc::new(view), Arc::clone(case.snapshot.schema().analyzer()));
    let expansion =
        if per_report { expansion.per_query(NEIGHBOURS) } else { expansion.per_word(NEIGHBOURS) };
    Ok((case.id().to_owned(), expansion.apply(&case.query)?))
}

fn readings(tasks: &[Cases], texts: &[(&'static str, Text)]) -> Result<Vec<Reading>> {
    let mut readings = Vec::new();
    for (name, text) in texts {
        let models = text.models(&tasks[0].cases)?;
        for (view, related) in [("similar", false), ("related", true)] {
            for (unit, per_report) in [("term", false), ("report", true)] {
                let expand_all = |task: &Cases| {
                    let known = task.cases.iter().zip(&models).filter_map(|(case, model)| {
                        Some(expand(case, model.as_ref()?, related, per_report))
                    });
                    known.collect::<Result<_>>().map(Arc::new)
                };
                let queries = tasks.iter().map(expand_all).collect::<Result<_>>()?;
                readings.push(Reading { labels: [name, view, unit], queries });
            }
        }
    }
    Ok(readings)
}

/// Prints a table of Top-10 and one of MAP. A `*` marks a significant difference from the first row.
pub(crate) fn compare(tasks: &[Cases], texts: &[(&'static str, Text)]) -> Result<()> {
    let unexpanded =
        Reading { labels: ["no expansion", "", ""], queries: vec![Arc::default(); tasks.len()] };
    let readings: Vec<_> = [unexpanded].into_iter().chain(readings(tasks, texts)?).collect();
    let scorings: [(&str, &dyn Method); 3] = [
        ("sum", &Occurrences::sum()),
        ("product", &Occurrences::log_product()),
        ("BM25", &Bm25::default()),
    ];

    let mut columns = Vec::new();
    for (number, task) in tasks.iter().enumerate() {
        for (name, scoring) in scorings {
            let experiment = readings.iter().fold(Experiment::new(task), |experiment, reading| {
                experiment.system(reading.labels.join(" "), move |snapshot: &Snapshot| {
                    let queries = Arc::clone(&reading.queries[number]);
                    Ok(Replay { scorer: scoring.retriever(snapshot)?, queries })
                })
            });
            columns.push((format!("{}: {name}", task.name), experiment.run()?));
        }
    }
    for metric in [Metric::Top(10), Metric::Map] {
        println!("## Readings: {metric}\n\n{}", table(&readings, &columns, metric).to_markdown());
    }
    Ok(())
}

fn table(readings: &[Reading], columns: &[(String, Outcome)], metric: Metric) -> Table {
    let headers = columns.iter().map(|(header, _)| header.as_str());
    let mut table = Table::new(["trained on", "words", "ten per"].into_iter().chain(headers));
    let estimates: Vec<_> = columns.iter().map(|(_, outcome)| outcome.estimates(metric)).collect();
    for (row, reading) in readings.iter().enumerate() {
        let cells = estimates.iter().map(|column| {
            let mark = if column[row].p_value.is_some_and(|p| p < 0.05) { "*" } else { "" };
            format!("{:.1}{mark}", 100.0 * column[row].mean)
        });
        table.push(reading.labels.map(String::from).into_iter().chain(cells));
    }
    table
}
