//! The labelled sets, and the repositories whose commits stand in for reports.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bugsift_core::Report;
use bugsift_locate::{Benchmark, Filter};

use crate::mining::{self, Style};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    /// Real reports that the shipped weights learn from.
    Training,
    /// Commits that they learn from, up to the one given. The name is that of a repository.
    Mined(Style, &'static str),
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
    /// How many of the newest of those are measured when it is held out.
    pub(crate) measured: usize,
    /// Sets of one group are left out together when weights are measured on one of them.
    /// Group 0 never is.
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
    Set { name, usage, include, last, measured: last, group }
}

/// These are searched whole, which teaches the weights about files that are not code.
const fn issues(name: &'static str, tip: &'static str, last: usize) -> Set {
    set(name, Use::Mined(Style::Issue, tip), &[], last, 0)
}

const fn records(name: &'static str, tip: &'static str, last: usize) -> Set {
    set(name, Use::Mined(Style::Record, tip), &["*.java", "*.cs", "*.go"], last, 0)
}

pub(crate) const SETS: &[Set] = &[
    set("swebench-dev", Use::Development, PYTHON, ALL, 0),
    set("mswe-rust", Use::Training, &["*.rs"], ALL, 1),
    set("mswe-js", Use::Training, &["*.js", "*.ts"], ALL, 1),
    set("mswe-cpp", Use::Training, &["*.cc", "*.cpp", "*.h", "*.hpp"], ALL, 2),
    Set { measured: 400, ..set("ye-eclipse-ui", Use::Training, JAVA, 3500, 1) },
    set("ye-tomcat", Use::Training, JAVA, ALL, 2),
    Set { measured: 400, ..set("ye-swt", Use::Training, JAVA, 1500, 2) },
    set("jira-commons-math", Use::Training, JAVA, ALL, 1),
    set("jira-commons-compress", Use::Training, JAVA, ALL, 0),
    set("jira-commons-configuration", Use::Training, JAVA, ALL, 0),
    set("jira-commons-io", Use::Training, JAVA, ALL, 0),
    set("jira-commons-lang", Use::Training, JAVA, ALL, 0),
    records("eclipse-jdt/eclipse.jdt.core", "d447d64200", 600),
    records("JamesNK/Newtonsoft.Json", "09bb545d72", 200),
    records("gohugoio/hugo", "7b5199fdef", 200),
    issues("celery/celery", "5dc781f0bd", 350),
    issues("scrapy/scrapy", "11079cb1c8", 150),
    issues("pypa/pip", "6d30920578", 150),
    issues("networkx/networkx", "cfc6b79fc5", 150),
    issues("pydantic/pydantic", "2151025aa5", 300),
    issues("sqlalchemy/sqlalchemy", "f35da7e2b9", 1500),
    issues("python/mypy", "8b3e7d8b9f", 900),
    issues("scipy/scipy", "3dbf660a91", 250),
    issues("dask/dask", "817e5ffc12", 250),
    issues("encode/django-rest-framework", "751a19fe1b", 200),
    issues("ipython/ipython", "7f0ee55684", 150),
    issues("wagtail/wagtail", "c2ae43b926", 300),
    issues("caddyserver/caddy", "0cf03d32f7", 100),
    issues("numpy/numpy", "1f90bbb55e", 500),
    issues("openstack/nova", "00a030403f", 900),
    records("apache/groovy", "18257e8a15", 700),
    issues("numba/numba", "5340f052d0", 400),
    issues("ibis-project/ibis", "02de318597", 400),
    issues("rails/rails", "2a2db1e8d6", 700),
    issues("pantsbuild/pants", "7f5db53ac9", 600),
    issues("statsmodels/statsmodels", "82c59e378b", 300),
    issues("cython/cython", "7c6185fbd9", 400),
    issues("sqlalchemy/alembic", "20e58db01c", 300),
    issues("rust-lang/cargo", "af373f761a", 250),
    issues("sequelize/sequelize", "c770094492", 300),
    issues("yt-project/yt", "e3fb8ab769", 150),
    issues("google/jax", "3bd8ca480a", 400),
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

    pub(crate) fn is_learned_from(&self) -> bool {
        matches!(self.usage, Use::Training | Use::Mined(..))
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
            Use::Mined(style, tip) => self.mine(set, style, tip)?,
            _ => bugsift_reports::read(self.data.join(format!("locate/{}.jsonl.gz", set.name)))?,
        };
        let benchmark = Benchmark::in_clones(reports, &self.repos).last(set.last);
        Ok(benchmark
            .filter(Filter::including(set.include)?)
            .cache(self.work.join("cache"))
            .cache_limit(u64::MAX))
    }

    fn mine(&self, set: &Set, style: Style, tip: &str) -> Result<Vec<Report>> {
        let path = self.file(set.name, "jsonl");
        if !path.exists() {
            let mut lines = String::new();
            for report in mining::reports(&self.repos.join(set.name), tip, style, set.last)? {
                let report = Report { repo: Some(set.name.to_owned()), ..report };
                lines.extend([&serde_json::to_string(&report)?, "\n"]);
            }
            std::fs::write(&path, lines)?;
        }
        Ok(bugsift_reports::read(path)?)
    }
}
