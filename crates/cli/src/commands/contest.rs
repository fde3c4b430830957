//! What `eval locate` and `eval duplicates` share: the systems entered and the results written.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bugsift::eval::{Experiment, Metric, Outcome, Run, Task, write_candidates, write_qrels};
use bugsift::index::Method;
use bugsift::stored::write_atomically;
use clap::{Args, ValueEnum};

use crate::console::Console;
use crate::input::MethodSpec;
use crate::output::check_destination;

const PLOT_DEPTH: usize = 25;

#[derive(Args)]
pub(crate) struct Contest {
    /// A method to enter, as bm25 or bm25:k1=2,b=0.5; the first is the baseline [default: default]
    #[arg(long = "method", value_name = "NAME")]
    methods: Vec<MethodSpec>,
    /// An outside system's TREC run to enter, named after its file
    #[arg(long = "run", value_name = "FILE")]
    outside_runs: Vec<PathBuf>,
    /// topK, precisionK, recallK, ndcgK, mrr or map [default: top 1, 3, 5, 10 and 20, mrr, map]
    #[arg(long = "metric", value_name = "NAME", value_delimiter = ',')]
    metrics: Vec<Metric>,
    /// How many queries share one fit of a costly model, such as LSI or LDA
    #[arg(long, value_name = "N", default_value = "100")]
    refit_every: NonZeroUsize,
    /// The seed of the intervals and the significance tests
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    results: Results,
}

#[derive(Args)]
#[command(next_help_heading = "Results")]
struct Results {
    /// Print a line of JSON for each system
    #[arg(long, conflicts_with_all = ["table", "intervals"])]
    json: bool,
    /// The table's format
    #[arg(long, default_value = "text")]
    table: TableFormat,
    /// Print a row for each metric, with its 95% interval and p-value
    #[arg(long)]
    intervals: bool,
    /// Write each method's TREC run to DIR/METHOD.run
    #[arg(long, value_name = "DIR")]
    runs: Option<PathBuf>,
    /// Write each query's figures as CSV
    #[arg(long, value_name = "FILE")]
    per_query: Option<PathBuf>,
    /// Write an SVG plot of recall against k
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Write the right answers as TREC qrels
    #[arg(long, value_name = "FILE")]
    qrels: Option<PathBuf>,
    /// Write each query and its candidates as JSON Lines, for an outside system
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum TableFormat {
    Text,
    Markdown,
    Csv,
}

/// The systems of a contest, checked before its task is built.
pub(crate) struct Entries {
    methods: Vec<(String, Box<dyn Method>)>,
    runs: Vec<(String, Run)>,
}

impl Contest {
    /// The methods named; `default` if there is nothing else to do.
    fn methods(&self) -> Vec<MethodSpec> {
        let is_idle = self.outside_runs.is_empty()
            && self.results.qrels.is_none()
            && self.results.candidates.is_none();
        if self.methods.is_empty() && is_idle {
            vec!["default".into()]
        } else {
            self.methods.clone()
        }
    }

    fn refuse_empty_results(&self) -> Result<()> {
        let Results { runs, per_query, plot, .. } = &self.results;
        if self.methods().is_empty() {
            if runs.is_some() {
                bail!("--runs writes the run of each --method, but none is given");
            }
            if self.outside_runs.is_empty() && (per_query.is_some() || plot.is_some()) {
                bail!("--per-query and --plot need a --method or a --run to measure");
            }
        }
        Ok(())
    }

    pub(crate) fn measures_ndcg(&self) -> bool {
        self.metrics.iter().any(|metric| matches!(metric, Metric::Ndcg(_)))
    }

    pub(crate) fn entries(
        &self,
        inputs: &[impl AsRef<Path>],
        make: impl Fn(&str, &[&str]) -> bugsift::Result<Box<dyn Method>>,
    ) -> Result<Entries> {
        self.refuse_empty_results()?;
        let Results { runs, per_query, plot, qrels, candidates, .. } = &self.results;
        let inputs = || {
            inputs.iter().map(AsRef::as_ref).chain(self.outside_runs.iter().map(PathBuf::as_path))
        };
        let mut destinations: Vec<PathBuf> =
            [per_query, plot, qrels, candidates].into_iter().flatten().cloned().collect();
        if let Some(folder) = runs {
            std::fs::create_dir_all(folder).map_err(bugsift::Error::io(folder))?;
            destinations.extend(self.methods().iter().map(|spec| run_path(folder, spec.label())));
        }
        let mut seen = HashSet::new();
        for destination in &destinations {
            check_destination(destination, inputs())?;
            if !seen.insert(destination) {
                bail!("{} would be written twice", destination.display());
            }
        }
        let method =
            |spec: MethodSpec| Ok((spec.label().to_owned(), make(spec.name(), &spec.overrides())?));
        let run = |path: &PathBuf| {
            Ok((path.file_stem().unwrap_or_default().to_string_lossy().into(), Run::read(path)?))
        };
        Ok(Entries {
            methods: self.methods().into_iter().map(method).collect::<Result<_>>()?,
            runs: self.outside_runs.iter().map(run).collect::<Result<_>>()?,
        })
    }

    pub(crate) fn run(&self, task: &dyn Task, entries: Entries, console: &Console) -> Result<()> {
        self.results.qrels.iter().try_for_each(|path| write_qrels(task, path))?;
        self.results.candidates.iter().try_for_each(|path| write_candidates(task, path))?;
        let methods = entries.methods.len();
        if methods + entries.runs.len() == 0 {
            return Ok(());
        }
        let mut experiment = Experiment::new(task)
            .refit_every(self.refit_every)
            .seed(self.seed)
            .keep_rankings(self.results.runs.is_some())
            .progress(console.progress());
        if !self.metrics.is_empty() {
            experiment = experiment.metrics(self.metrics.iter().copied());
        }
        for (name, method) in entries.methods {
            experiment = experiment.boxed_system(name, method);
        }
        for (name, run) in entries.runs {
            experiment = experiment.outside_run(name, run);
        }
        let outcome = experiment.run()?;
        if let count @ 1.. = outcome.unreachable_answers() {
            console.warn([format_args!(
                "{count} right answers are not among their query's candidates, and count as missed"
            )]);
        }
        self.results.save(&outcome, methods)?;
        let text = self.results.render(&outcome)?;
        console.write(|out| out.write_all(text.as_bytes()))
    }
}

impl Results {
    fn save(&self, outcome: &Outcome, methods: usize) -> Result<()> {
        if let Some(folder) = &self.runs {
            outcome.systems()[..methods]
                .iter()
                .try_for_each(|system| system.write_run(run_path(folder, &system.name)))?;
        }
        if let Some(path) = &self.per_query {
            let csv = outcome.queries_table().to_csv()?;
            write_atomically(path, |file| file.write_all(csv.as_bytes()))?;
        }
        if let Some(path) = &self.plot {
            outcome.plot("recall at k", Metric::Recall, PLOT_DEPTH).save(path)?;
        }
        Ok(())
    }

    fn render(&self, outcome: &Outcome) -> bugsift::Result<String> {
        if self.json {
            return outcome.to_json_lines();
        }
        let table = if self.intervals { outcome.estimates_table() } else { outcome.table() };
        match self.table {
            TableFormat::Text => Ok(table.to_string()),
            TableFormat::Markdown => Ok(table.to_markdown()),
            TableFormat::Csv => table.to_csv(),
        }
    }
}

/// `bm25:k1=2` is written as `bm25_k1=2.run`, which every file system takes.
fn run_path(folder: &Path, method: &str) -> PathBuf {
    folder.join(
        method.replace(|c: char| !c.is_ascii_alphanumeric() && !"-=.,".contains(c), "_") + ".run",
    )
}
