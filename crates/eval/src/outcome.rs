use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use bugsift_core::{Error, Judged, Ranking, Result};
use bugsift_index::Parameters;
use serde::Serialize;

use crate::statistics::{holm, interval, mean, median, paired_p_value};
use crate::{Metric, Plot, Table, trec};

/// What an [`Experiment`](crate::Experiment) measured.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) systems: Vec<SystemOutcome>,
    pub(crate) unreachable_answers: usize,
    pub(crate) metrics: Vec<Metric>,
    pub(crate) seed: u64,
    pub(crate) refit_every: usize,
}

/// One system's results.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SystemOutcome {
    /// Its name.
    pub name: String,
    /// Its settings and seeds.
    pub parameters: Parameters,
    /// The task's indexing and this system's costly models; `None` for an outside run.
    pub index_time: Option<Duration>,
    /// The time to make a retriever of each distinct snapshot.
    pub fit_times: Vec<Duration>,
    /// Its result for each query, in the task's order.
    pub queries: Vec<QueryOutcome>,
}

/// One system's result for one query.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueryOutcome {
    /// The query's id.
    pub id: String,
    /// Where the answers stood.
    pub judged: Judged,
    /// The time to answer, analysis included; `None` for an outside run.
    pub time: Option<Duration>,
    /// The ranking, if the experiment was told to keep it.
    pub ranking: Option<Ranking>,
}

/// A metric's mean for one system, and how sure it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean over the queries.
    pub mean: f64,
    /// Its 95% bootstrap interval.
    pub interval: (f64, f64),
    /// The p-value of a paired randomisation test against the first system, with Holm's
    /// correction for the number of systems compared. `None` for the first system.
    pub p_value: Option<f64>,
}

/// One system's figures. It serialises to one flat JSON object.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The system's name.
    pub method: String,
    /// The number of queries.
    pub queries: usize,
    /// Each metric's mean.
    #[serde(flatten)]
    pub means: BTreeMap<String, f64>,
    /// Seconds from raw text to a searchable index.
    pub index_s: Option<f64>,
    /// The median milliseconds to make a retriever of a snapshot.
    pub fit_ms_median: Option<f64>,
    /// The median milliseconds to answer a query.
    pub query_ms_median: Option<f64>,
    /// Each metric's [`Estimate::interval`].
    pub intervals: BTreeMap<String, (f64, f64)>,
    /// Each metric's [`Estimate::p_value`].
    pub p_values: BTreeMap<String, f64>,
    /// The system's settings and seeds.
    pub parameters: Parameters,
    /// The seed of the intervals and the tests.
    pub seed: u64,
    /// How many queries shared a costly model.
    pub refit_every: usize,
}

impl SystemOutcome {
    /// A metric's value for each query.
    pub fn values(&self, metric: Metric) -> Vec<f64> {
        self.queries.iter().map(|query| metric.of(&query.judged)).collect()
    }

    /// A metric's mean over the queries.
    pub fn mean(&self, metric: Metric) -> f64 {
        mean(&self.values(metric))
    }

    /// The median milliseconds to answer a query.
    pub fn query_ms_median(&self) -> Option<f64> {
        median(self.queries.iter().filter_map(|query| query.time).map(milliseconds).collect())
    }

    /// Writes its rankings as a TREC run, with percent-encoded ids and strictly falling scores.
    pub fn write_run(&self, path: impl AsRef<Path>) -> Result<()> {
        let rankings =
            self.queries.iter().map(|query| Some((query.id.as_str(), query.ranking.as_ref()?)));
        let rankings = rankings.collect::<Option<Vec<_>>>();
        let rankings =
            rankings.ok_or_else(|| Error::parameter("keep_rankings", "writing a run needs it"))?;
        trec::write_run(path.as_ref(), &self.name, &rankings)
    }
}

impl Outcome {
    /// The systems, in the order entered.
    pub fn systems(&self) -> &[SystemOutcome] {
        &self.systems
    }

    /// How many right answers were not among their query's candidates. They count as missed.
    pub fn unreachable_answers(&self) -> usize {
        self.unreachable_answers
    }

    /// Each system's estimate of a metric.
    pub fn estimates(&self, metric: Metric) -> Vec<Estimate> {
        let values: Vec<_> = self.systems.iter().map(|system| system.values(metric)).collect();
        let p_values: Vec<_> =
            values[1..].iter().map(|other| paired_p_value(other, &values[0], self.seed)).collect();
        let p_values = std::iter::once(None).chain(holm(&p_values).into_iter().map(Some));
        let estimate = |(values, p_value): (&Vec<f64>, _)| Estimate {
            mean: mean(values),
            interval: interval(values, self.seed),
            p_value,
        };
        values.iter().zip(p_values).map(estimate).collect()
    }

    /// Each system's figures.
    pub fn summaries(&self) -> Vec<Summary> {
        let estimates: Vec<_> = self
            .metrics
            .iter()
            .map(|&metric| (metric.to_string(), self.estimates(metric)))
            .collect();
        let summarise = |(number, system): (usize, &SystemOutcome)| {
            let own =
                || estimates.iter().map(|(name, estimates)| (name.clone(), estimates[number]));
            Summary {
                method: system.name.clone(),
                queries: system.queries.len(),
                means: own().map(|(name, estimate)| (name, estimate.mean)).collect(),
                index_s: system.index_time.map(|time| time.as_secs_f64()),
                fit_ms_median: median(system.fit_times.iter().copied().map(milliseconds).collect()),
                query_ms_median: system.query_ms_median(),
                intervals: own().map(|(name, estimate)| (name, estimate.interval)).collect(),
                p_values: own()
                    .filter_map(|(name, estimate)| Some((name, estimate.p_value?)))
                    .collect(),
                parameters: system.parameters.clone(),
                seed: self.seed,
                refit_every: self.refit_every,
            }
        };
        self.systems.iter().enumerate().map(summarise).collect()
    }

    /// The [`summaries`](Self::summaries) as JSON Lines.
    pub fn to_json_lines(&self) -> Result<String> {
        let line = |summary: &Summary| {
            serde_json::to_string(summary).map(|json| json + "\n").map_err(Error::other)
        };
        self.summaries().iter().map(line).collect()
    }

    /// A row for each system. A `*` marks a difference from the first with a p-value under 0.05.
    pub fn table(&self) -> Table {
        let mut table = Table::new(self.headers(&["method", "queries"], &["index s", "query ms"]));
        for summary in self.summaries() {
            let figures = self.metrics.iter().map(Metric::to_string).map(|name| {
                let is_significant =
                    summary.p_values.get(&name).is_some_and(|&p_value| p_value < 0.05);
                format!("{:.3}{}", summary.means[&name], if is_significant { "*" } else { "" })
            });
            let times = [summary.index_s, summary.query_ms_median].map(|time| decimal(time, 2));
            table.push(
                [summary.method.clone(), summary.queries.to_string()]
                    .into_iter()
                    .chain(figures)
                    .chain(times),
            );
        }
        table
    }

    /// A row for each system and metric, with its interval and p-value.
    pub fn estimates_table(&self) -> Table {
        let mut table = Table::new(["method", "metric", "mean", "low", "high", "p"]);
        for &metric in &self.metrics {
            for (system, Estimate { mean, interval, p_value }) in
                self.systems.iter().zip(self.estimates(metric))
            {
                let figures = [Some(mean), Some(interval.0), Some(interval.1), p_value]
                    .map(|figure| decimal(figure, 4));
                table.push([system.name.clone(), metric.to_string()].into_iter().chain(figures));
            }
        }
        table
    }

    /// A row for each system and query.
    pub fn queries_table(&self) -> Table {
        let mut table =
            Table::new(self.headers(&["method", "query", "first answer"], &["query ms"]));
        for system in &self.systems {
            for query in &system.queries {
                let first = query.judged.ranks().first().map(usize::to_string).unwrap_or_default();
                let figures = self.metrics.iter().map(|metric| Some(metric.of(&query.judged)));
                let figures =
                    figures.chain([query.time.map(milliseconds)]).map(|figure| decimal(figure, 4));
                table.push(
                    [system.name.clone(), query.id.clone(), first].into_iter().chain(figures),
                );
            }
        }
        table
    }

    /// Each system's metric against k from 1 to `most`, as in `plot("recall", Metric::Recall, 25)`.
    pub fn plot(&self, label: &str, metric: impl Fn(usize) -> Metric, most: usize) -> Plot {
        self.systems.iter().fold(Plot::new("k", label), |plot, system| {
            plot.line(&system.name, (1..=most).map(|k| (k as f64, system.mean(metric(k)))))
        })
    }

    fn headers(&self, before: &[&str], after: &[&str]) -> Vec<String> {
        let metrics = self.metrics.iter().map(Metric::to_string);
        before
            .iter()
            .map(ToString::to_string)
            .chain(metrics)
            .chain(after.iter().map(ToString::to_string))
            .collect()
    }
}

fn milliseconds(time: Duration) -> f64 {
    1000.0 * time.as_secs_f64()
}

fn decimal(value: Option<f64>, places: usize) -> String {
    value.map(|value| format!("{value:.places$}")).unwrap_or_default()
}
