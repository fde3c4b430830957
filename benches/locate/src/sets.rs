//! The labelled sets, and the repositories whose commits stand in for reports.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bugsift_core::{Progress, Report};
use bugsift_locate::{Benchmark, Filter, fixes_in_history};
use bugsift_repo::{History, Repository};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    /// Real reports that the shipped weights learn from.
    Training,
    /// Commits that they learn from. The name is that of a repository.
    Mined,
    /// Never learned from, but signals and settings are chosen on it.
    Development,
    /// Only measured.
    Test,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Set {
    pub(crate) name: &'static str,
    pub(crate) usage: Use,
    pub(crate) include: &'static [&'static str],
    /// How many of its newest reports are asked.
    pub(crate) last: usize,
    /// Sets of one group are left out together when weights are measured on one of them.
    pub(crate) group: usize,
}

const ALL: usize = usize::MAX;
const JAVA: &[&str] = &["*.java"];
const PYTHON: &[&str] = &["*.py"];

const fn set(
    name: &'static str,
    usage: Use,
    include: &'static [&'static str],
    last: usize,
    group: usize,
) -> Set {
    Set { name, usage, include, last, group }
}

/// Mined repositories are searched whole, which teaches the weights about files that are not code.
const fn mined(name: &'static str) -> Set {
    set(name, Use::Mined, &[], 120, 0)
}

pub(crate) const SETS: &[Set] = &[
    set("swebench-dev", Use::Development, PYTHON, ALL, 0),
    set("mswe-rust", Use::Training, &["*.rs"], ALL, 1),
    set("mswe-js", Use::Training, &["*.js", "*.ts"], ALL, 2),
    set("mswe-cpp", Use::Training, &["*.cc", "*.cpp", "*.h", "*.hpp"], ALL, 3),
    set("ye-eclipse-ui", Use::Training, JAVA, 400, 1),
    set("ye-tomcat", Use::Training, JAVA, ALL, 2),
    set("ye-swt", Use::Training, JAVA, 400, 3),
    set("jira-commons-math", Use::Training, JAVA, ALL, 3),
    mined("celery/celery"),
    mined("scrapy/scrapy"),
    mined("pypa/pip"),
    mined("networkx/networkx"),
    mined("pydantic/pydantic"),
    mined("sqlalchemy/sqlalchemy"),
    mined("python/mypy"),
    set("swebench-lite", Use::Test, PYTHON, ALL, 0),
    set("ye-aspectj", Use::Test, JAVA, ALL, 0),
];

impl Set {
    pub(crate) fn named(name: &str) -> Result<Self> {
        SETS.iter()
            .copied()
            .find(|set| set.name == name)
            .with_context(|| format!("there is no set `{name}`"))
    }

    /// Whether its examples also have the scores that need training, which are slow to extract.
    pub(crate) fn has_words(&self) -> bool {
        ["swebench-dev", "ye-eclipse-ui", "celery/celery", "scrapy/scrapy", "sqlalchemy/sqlalchemy"]
            .contains(&self.name)
    }

    pub(crate) fn is_learned_from(&self) -> bool {
        matches!(self.usage, Use::Training | Use::Mined)
    }
}

/// Where the data is.
#[derive(Debug, clap::Args)]
pub(crate) struct Places {
    /// The folder that holds locate/SET.jsonl.gz.
    #[arg(long, env = "BUGSIFT_DATA")]
    data: PathBuf,
    /// The folder that holds the clones, as OWNER/NAME.
    #[arg(long, env = "REPOS")]
    repos: PathBuf,
    /// Where caches and extracted examples are kept between runs.
    #[arg(long, env = "BUGSIFT_WORK", default_value = "target/locate")]
    work: PathBuf,
}

impl Places {
    /// Where something about the set called `name` is kept.
    pub(crate) fn file(&self, name: &str, extension: &str) -> PathBuf {
        self.work.join(format!("{}.{extension}", name.replace('/', "-")))
    }

    pub(crate) fn benchmark(&self, set: &Set) -> Result<Benchmark> {
        std::fs::create_dir_all(&self.work)?;
        let reports = match set.usage {
            Use::Mined => self.mine(set)?,
            _ => bugsift_reports::read(self.data.join(format!("locate/{}.jsonl.gz", set.name)))?,
        };
        let benchmark = Benchmark::in_clones(reports, &self.repos).last(set.last);
        Ok(benchmark.filter(Filter::including(set.include)?).cache(self.work.join("cache")))
    }

    fn mine(&self, set: &Set) -> Result<Vec<Report>> {
        let path = self.file(set.name, "jsonl");
        if !path.exists() {
            let repository = Repository::open(self.repos.join(set.name))?;
            let tip = repository.resolve("HEAD")?;
            let history = History::read(&repository, &[tip], &Progress::default())?;
            let mut lines = String::new();
            for report in fixes_in_history(&history, tip, &Filter::default(), set.last)? {
                // Without a date of fixing, they are not each other's past reports as well as commits.
                let report = Report { repo: Some(set.name.to_owned()), fixed: None, ..report };
                lines.extend([&serde_json::to_string(&report)?, "\n"]);
            }
            std::fs::write(&path, lines)?;
        }
        Ok(bugsift_reports::read(path)?)
    }
}
