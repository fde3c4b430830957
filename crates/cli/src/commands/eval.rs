use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail};
use bugsift::dedup::DuplicateTask;
use bugsift::eval::{Collection, Qrels, Task};
use bugsift::locate::{Benchmark, user_cache_folder};
use bugsift::text::Pipeline;
use clap::{ArgGroup, Args, Subcommand};

use super::contest::Contest;
use crate::console::Console;
use crate::input::{Globs, Reading};

#[derive(Subcommand)]
pub(crate) enum Eval {
    /// Rank each fixed report's files at its base commit, seeing only its past
    Locate(Locate),
    /// Replay a tracker: find each marked duplicate's bucket among the earlier reports
    Duplicates(Duplicates),
    /// Search fixed documents with queries that a TREC qrels file judges
    Collection(Judged),
}

impl Eval {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Locate(command) => command.run(console),
            Self::Duplicates(command) => command.run(console),
            Self::Collection(command) => command.run(console),
        }
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("clones").required(true))]
pub(crate) struct Locate {
    /// Reports with a base commit and fixed files, as `bugsift convert --repo` writes them
    #[arg(required = true)]
    set: Vec<PathBuf>,
    /// A folder with the clone of owner/name at DIR/owner/name
    #[arg(long, value_name = "DIR", group = "clones")]
    repos: Option<PathBuf>,
    /// The one clone that all reports are about
    #[arg(long, value_name = "DIR", group = "clones")]
    repo: Option<PathBuf>,
    #[command(flatten)]
    globs: Globs,
    /// Ask only the newest N reports; the older ones remain as history
    #[arg(long, value_name = "N")]
    last: Option<NonZeroUsize>,
    /// Drop every report's body
    #[arg(long)]
    title_only: bool,
    /// Hide all commits and other reports
    #[arg(long)]
    no_history: bool,
    /// Keep analysed files in the cache, so that later runs start sooner and index_s means less
    #[arg(long)]
    cache: bool,
    #[command(flatten)]
    contest: Contest,
    #[command(flatten)]
    reading: Reading,
}

impl Locate {
    fn run(self, console: &Console) -> Result<()> {
        let entries = self.contest.entries(&self.set, bugsift::locate::method)?;
        let task = self.benchmark(console)?;
        if task.case_count() == 0 {
            bail!(
                "no report has a base commit and fixed files; `bugsift convert FILE --repo DIR` adds them"
            );
        }
        if task.unlabelled() > 0 {
            console.warn([format_args!(
                "{} reports have no base commit or fixed files, and are only history",
                task.unlabelled()
            )]);
        }
        self.contest.run(&task, entries, console)
    }

    fn benchmark(&self, console: &Console) -> Result<Benchmark> {
        let reports = self.reading.load(&self.set, console)?;
        let mut task = match &self.repos {
            Some(folder) => Benchmark::in_clones(reports, folder),
            None => Benchmark::in_repository(reports, self.repo.clone().unwrap_or_default()),
        };
        if let Some(count) = self.last {
            task = task.last(count.get());
        }
        if self.title_only {
            task = task.title_only();
        }
        if self.no_history {
            task = task.without_history();
        }
        if let Some(folder) = user_cache_folder().filter(|_| self.cache) {
            task = task.cache(folder);
        }
        Ok(task.filter(self.globs.filter()?).progress(console.progress()))
    }
}

#[derive(Args)]
pub(crate) struct Duplicates {
    /// Reports with duplicate links, in any format
    #[arg(required = true)]
    set: Vec<PathBuf>,
    #[command(flatten)]
    contest: Contest,
    #[command(flatten)]
    reading: Reading,
}

impl Duplicates {
    fn run(self, console: &Console) -> Result<()> {
        let entries = self.contest.entries(&self.set, bugsift::dedup::method)?;
        let task = DuplicateTask::new(self.reading.load(&self.set, console)?)?;
        self.contest.run(&task, entries, console)
    }
}

#[derive(Args)]
pub(crate) struct Judged {
    /// The documents, as reports in any format
    documents: PathBuf,
    /// The queries, as reports in any format
    queries: PathBuf,
    /// The right answers, as TREC qrels
    #[arg(value_name = "QRELS")]
    judgements: PathBuf,
    #[command(flatten)]
    contest: Contest,
    #[command(flatten)]
    reading: Reading,
}

impl Judged {
    fn run(self, console: &Console) -> Result<()> {
        let make = |name: &str, overrides: &[&str]| {
            bugsift::retrieve::method(if name == "default" { "bm25f" } else { name }, overrides)
        };
        let entries =
            self.contest.entries(&[&self.documents, &self.queries, &self.judgements], make)?;
        let qrels = Qrels::read(&self.judgements)?;
        if qrels.is_graded() && self.contest.measures_ndcg() {
            bail!(
                "{} has grades above 1, and nDCG here knows only right and wrong",
                self.judgements.display()
            );
        }
        let queries = self.reading.load(&[&self.queries], console)?;
        let documents = self.reading.load(&[&self.documents], console)?;
        let task = Collection::index(&documents, Pipeline::default())?.queries(&queries, &qrels);
        if let count @ 1.. = qrels.queries().count() - task.case_count() {
            console.warn([format_args!(
                "{count} judged queries are not in {}",
                self.queries.display()
            )]);
        }
        self.contest.run(&task, entries, console)
    }
}
